//! The fields of an op's struct, read into one table.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Error, Expr, Ident, LitStr, Meta, Result, Type};

use crate::arguments::{Arguments, advice, plain, split_type};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Operand,
    Result,
    Property,
    Region,
    Successor,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arity {
    One,
    Optional,
    Many,
}

pub struct Field {
    pub ident: Ident,
    pub docs: Vec<Attribute>,
    /// The name in the text and in messages.
    pub name: String,
    pub role: Role,
    pub arity: Arity,
    /// The position among the fields of this role; for a property, its slot.
    pub index: u8,
    /// The constraint or the property's kind.
    pub parameter: Option<Type>,
    pub is_flag: bool,
    pub default: Option<Expr>,
    /// The field that the type follows from, and the function that derives it.
    pub rule: Option<(Ident, Option<Expr>)>,
    pub inferred: bool,
    pub printed_name: String,
    pub effects: Vec<Ident>,
    pub single_block: bool,
}

impl Field {
    fn read(mut field: syn::Field) -> Result<Self> {
        let ident = field.ident.clone().ok_or_else(|| Error::new_spanned(&field, "the fields of an op have names"))?;
        let (arity, inner) = match split_type(&field.ty) {
            Some((outer, Some(inner))) if outer == "Option" => (Arity::Optional, inner),
            Some((outer, Some(inner))) if outer == "Vec" => (Arity::Many, inner),
            _ => (Arity::One, &field.ty),
        };
        let (outer, parameter) = split_type(inner).unwrap_or_default();
        let role = match (outer.as_str(), parameter, arity) {
            ("Operand", Some(_), _) => Role::Operand,
            ("Output", Some(_), _) => Role::Result,
            ("Property", Some(_), Arity::One | Arity::Optional) => Role::Property,
            ("Region", None, Arity::One | Arity::Many) => Role::Region,
            ("Successor", None, Arity::One | Arity::Many) => Role::Successor,
            _ => {
                let message = "a field of an op is an `Operand<C>`, `Output<C>`, `Property<P>`, `Region` or `Successor`; \
                    the first three may be in an `Option`, and all but a property in a `Vec`";
                return Err(Error::new_spanned(&field.ty, message));
            }
        };
        let is_flag = role == Role::Property && parameter.and_then(split_type).is_some_and(|(name, _)| name == "Flag");
        let parameter = parameter.cloned();
        let marks = Arguments::marks(&mut field.attrs);
        let mut this = Self::plain(ident, role, if is_flag { Arity::Optional } else { arity }, parameter);
        (this.docs, this.is_flag) = (field.attrs, is_flag);
        this.apply(marks)?;
        Ok(this)
    }

    fn plain(ident: Ident, role: Role, arity: Arity, parameter: Option<Type>) -> Self {
        let (docs, index, is_flag, default, rule, inferred, printed_name, effects, single_block) = Default::default();
        Self {
            name: plain(&ident),
            ident,
            docs,
            role,
            arity,
            index,
            parameter,
            is_flag,
            default,
            rule,
            inferred,
            printed_name,
            effects,
            single_block,
        }
    }

    fn apply(&mut self, mut marks: Arguments) -> Result<()> {
        if self.role == Role::Property {
            self.name = marks.value::<LitStr>("name")?.map_or(self.name.clone(), |name| name.value());
            self.default = marks.value("default")?;
        }
        self.single_block = self.role == Role::Region && marks.flag("single_block")?;
        if self.is_value() {
            self.rule = marks.value("same_type")?.map(|source| (source, None));
            match marks.list::<Expr>("type_from")?.as_slice() {
                [] => {}
                [source, derive] => self.rule = Some((syn::parse2(source.to_token_stream())?, Some(derive.clone()))),
                [first, ..] => return Err(Error::new_spanned(first, "write `#[type_from(field, function)]`")),
            }
            for (mark, effect) in [("allocates", "Allocate"), ("frees", "Free"), ("reads", "Read"), ("writes", "Write")]
            {
                self.effects.extend(marks.flag(mark)?.then(|| Ident::new(effect, Span::call_site())));
            }
        }
        if self.role == Role::Result {
            self.inferred = marks.flag("inferred")?;
            self.printed_name = match marks.take("named") {
                Some(Meta::Path(_)) => self.name.clone(),
                Some(mark) => mark.require_list()?.parse_args::<LitStr>()?.value(),
                None => String::new(),
            };
        }
        marks.finish()
    }

    pub fn is_value(&self) -> bool {
        matches!(self.role, Role::Operand | Role::Result)
    }

    /// Whether a builder must be given this property.
    pub fn is_required(&self) -> bool {
        self.arity == Arity::One && self.default.is_none()
    }
}

/// The field as a constant of type `Field`.
impl ToTokens for Field {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let index = self.index;
        tokens.extend(match self.role {
            Role::Operand => quote!(__::Field::Operand(#index)),
            Role::Result => quote!(__::Field::Result(#index)),
            Role::Property => quote!(__::Field::Property(#index)),
            Role::Region => quote!(__::Field::Region(#index)),
            Role::Successor => quote!(__::Field::Successor(#index)),
        });
    }
}

const SEGMENTS: &str = "operandSegmentSizes";

pub struct Fields(pub Vec<Field>);

impl Fields {
    pub fn read(fields: syn::Fields, equal_lists: bool, same_type: bool) -> Result<Self> {
        let mut this = Self(fields.into_iter().map(Field::read).collect::<Result<_>>()?);
        let varying = |role| this.of(role).filter(|field| field.arity != Arity::One).collect::<Vec<_>>();
        if let [_, second, ..] = varying(Role::Result)[..]
            && !equal_lists
        {
            return Err(Error::new(
                second.ident.span(),
                "without `equal_lists`, only one result field may vary in size",
            ));
        }
        for role in [Role::Region, Role::Successor] {
            if let Some(list) =
                varying(role).first().filter(|list| this.of(role).last().is_some_and(|last| last.ident != list.ident))
            {
                return Err(Error::new(list.ident.span(), "only the last region or successor field may be a `Vec`"));
            }
        }
        if varying(Role::Operand).len() > 1 && !equal_lists {
            let ident = Ident::new("operand_segment_sizes", Span::call_site());
            let sizes = Field::plain(ident, Role::Property, Arity::Optional, Some(syn::parse_quote!(Vec<i32>)));
            this.0.push(Field { name: SEGMENTS.to_owned(), ..sizes });
        }
        this.number()?;
        if same_type {
            let first = this.of(Role::Operand).chain(this.of(Role::Result)).next().map(|field| field.ident.clone());
            for field in this.0.iter_mut().filter(|field| field.is_value() && Some(&field.ident) != first.as_ref()) {
                field.rule = first.clone().map(|first| (first, None));
            }
        }
        for (source, _) in this.0.iter().filter_map(|field| field.rule.as_ref()) {
            this.find(&plain(source)).map_err(|message| Error::new(source.span(), message))?;
        }
        Ok(this)
    }

    fn number(&mut self) -> Result<()> {
        for position in 0..self.0.len() {
            let field = &self.0[position];
            let index = match field.role {
                Role::Property => self.of(Role::Property).filter(|other| other.name < field.name).count(),
                role => self.0[..position].iter().filter(|other| other.role == role).count(),
            };
            let too_many = || Error::new(field.ident.span(), "an op has at most 128 fields of each kind");
            self.0[position].index = u8::try_from(index).ok().filter(|&index| index < 128).ok_or_else(too_many)?;
        }
        Ok(())
    }

    pub fn of(&self, role: Role) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(move |field| field.role == role)
    }

    /// The fields that the user wrote.
    pub fn declared(&self) -> impl Iterator<Item = &Field> {
        self.0.iter().filter(|field| field.name != SEGMENTS)
    }

    pub fn segments(&self) -> Option<&Field> {
        self.0.iter().find(|field| field.name == SEGMENTS)
    }

    pub fn find(&self, name: &str) -> std::result::Result<&Field, String> {
        self.declared().find(|field| plain(&field.ident) == name).ok_or_else(|| {
            let known: Vec<_> = self.declared().map(|field| plain(&field.ident)).collect();
            format!("the op has no field `{name}`{}", advice(name, known.iter().map(String::as_str).collect()))
        })
    }

    /// The field that the type of `field` follows from.
    pub fn source(&self, field: &Field) -> Option<&Field> {
        self.find(&plain(&field.rule.as_ref()?.0)).ok()
    }
}
