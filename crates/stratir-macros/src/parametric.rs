//! `#[ty]` and `#[attribute]`: a struct that is interned by value, with its syntax compiled to code.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Error, Expr, Ident, ItemStruct, LitStr, Result};

use crate::arguments::{Arguments, advice, doc_text, plain, split_type};
use crate::format::{Format, Kind, Node, Spacing};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Type,
    Attribute,
}

/// One field, as the syntax sees it.
pub struct Parameter {
    pub ident: Ident,
    pub name: String,
    /// Where it is in `self`.
    pub place: TokenStream,
    /// Its value when the text leaves it out.
    pub default: Option<TokenStream>,
    pub parse: TokenStream,
    pub print: TokenStream,
}

impl Parameter {
    fn slot(&self) -> Ident {
        format_ident!("read_{}", plain(&self.ident))
    }

    fn is_present(&self) -> TokenStream {
        let place = &self.place;
        self.default.as_ref().map_or(quote!(true), |default| quote!(#place != #default))
    }
}

pub fn generate(arguments: &mut Arguments, mut item: ItemStruct, role: Role) -> Result<TokenStream> {
    let (mut parameters, mut walked, mut value_type) = (Vec::new(), Vec::new(), None);
    for field in &mut item.fields {
        let ident = field.ident.clone().ok_or_else(|| Error::new_spanned(&field.ty, "the fields must have names"))?;
        let (mut marks, ty) = (Arguments::marks(&mut field.attrs), &field.ty);
        let name = marks.value::<LitStr>("name")?.map_or(plain(&ident), |name| name.value());
        let may_be_empty = split_type(ty).is_some_and(|(outer, _)| outer == "Option" || outer == "Vec");
        let default = marks
            .value::<Expr>("default")?
            .map(|value| quote!(#value))
            .or(may_be_empty.then(|| quote!(<#ty>::default())));
        walked.extend((!marks.flag("opaque")?).then(|| ident.clone()));
        if role == Role::Attribute && marks.flag("value_type")? {
            value_type = Some(quote!(fn value_type(&self) -> Option<__::Type> { Some(self.#ident) }));
        }
        marks.finish()?;
        let (parse, print) = (quote!(<#ty as __::Parameter>::parse), quote!(<#ty as __::Parameter>::print));
        parameters.push(Parameter { place: quote!(self.#ident), ident, name, default, parse, print });
    }
    let names = parameters.iter().map(|parameter| &parameter.ident);
    let syntax = syntax(arguments, &parameters, quote!(Self { #(#names),* }))?;
    let methods = quote! {
        #syntax
        #value_type
        fn visit_children(&mut self, visit: &mut dyn FnMut(__::Child)) {
            #(__::Parameter::visit_children(&mut self.#walked, visit);)*
        }
    };
    let (ident, name) = (&item.ident, arguments.name()?);
    let parametric = implement(arguments, ident, &name, doc_text(&item.attrs), methods)?;
    let rest = match role {
        Role::Type => type_impls(ident, parameters.is_empty().then(|| quote!(#ident {}))),
        Role::Attribute => {
            let property = attribute_impls(ident);
            quote! {
                #property
                impl __::Parameter for #ident {
                    fn parse(parser: &mut __::Parser) -> __::Result<Self> {
                        parser.stripped_attribute()
                    }
                    fn print(&self, printer: &mut __::Printer) {
                        printer.stripped_attribute::<Self>(__::DialectAttribute::intern(self.clone(), printer.context()));
                    }
                    fn visit_children(&mut self, visit: &mut dyn FnMut(__::Child)) {
                        __::Parametric::visit_children(self, visit);
                    }
                }
            }
        }
    };
    Ok(quote! {
        #[derive(Clone, PartialEq, Eq, Hash, Debug)]
        #item

        #[allow(unused, clippy::all)]
        const _: () = {
            use ::stratir::__private as __;
            #parametric
            #rest
        };
    })
}

pub fn implement(
    arguments: &mut Arguments,
    ident: &Ident,
    name: &Expr,
    doc: TokenStream,
    methods: TokenStream,
) -> Result<TokenStream> {
    let (verify, alias) =
        (arguments.value::<Expr>("verify")?.into_iter(), arguments.value::<Expr>("alias")?.into_iter());
    Ok(quote! {
        impl __::Parametric for #ident {
            const NAME: &'static str = #name;
            const DOC: &'static str = #doc;

            #methods
            #(fn verify(&self, context: &__::Context) -> __::Result<()> { #verify(self, context) })*
            #(fn alias(&self) -> Option<&'static str> { Some(#alias) })*
        }
    })
}

fn type_impls(ident: &Ident, only_value: Option<TokenStream>) -> TokenStream {
    let only_value = only_value.into_iter();
    quote! {
        impl __::DialectType for #ident {}

        impl __::Constraint for #ident {
            #(const EXACT: Option<fn(&__::Context) -> __::Type> = Some(|context| __::DialectType::intern(#only_value, context));)*

            fn accepts(context: &__::Context, ty: __::Type) -> bool {
                ty.is::<Self>(context)
            }
            fn describe() -> String {
                format!("a `!{}`", <Self as __::Parametric>::NAME)
            }
        }
    }
}

pub fn attribute_impls(ident: &Ident) -> TokenStream {
    quote! {
        impl __::DialectAttribute for #ident {}

        impl __::PropertyKind for #ident {
            type Value = Self;

            fn decode(context: &__::Context, attribute: __::Attribute) -> Option<Self> {
                attribute.downcast(context).cloned()
            }
            fn encode(context: &__::Context, value: Self) -> __::Attribute {
                __::DialectAttribute::intern(value, context)
            }
            fn describe() -> String {
                format!("a `#{}`", <Self as __::Parametric>::NAME)
            }
            fn parse(parser: &mut __::Parser) -> __::Result<__::Attribute> {
                Ok(__::DialectAttribute::intern(parser.stripped_attribute::<Self>()?, parser.context()))
            }
            fn print(printer: &mut __::Printer, attribute: __::Attribute) {
                printer.stripped_attribute::<Self>(attribute);
            }
        }
    }
}

/// The `parse` and `print` methods. `value` makes `Self` from variables named after the parameters.
pub fn syntax(arguments: &mut Arguments, parameters: &[Parameter], value: TokenStream) -> Result<TokenStream> {
    let (parse, print) =
        match (arguments.value("format")?, arguments.value::<Expr>("parse")?, arguments.value::<Expr>("print")?) {
            (None, Some(parse), Some(print)) => (quote!(#parse(parser)), quote!(#print(self, printer);)),
            (format, None, None) => {
                let default =
                    || LitStr::new(if parameters.is_empty() { "" } else { "`<` params `>`" }, Span::call_site());
                compile(format.unwrap_or_else(default), parameters, value)?
            }
            _ => return Err(Error::new(Span::call_site(), "give either `format`, or both `parse` and `print`")),
        };
    Ok(quote! {
        fn parse(parser: &mut __::Parser) -> __::Result<Self> { #parse }
        fn print(&self, printer: &mut __::Printer) { #print }
    })
}

fn compile(literal: LitStr, parameters: &[Parameter], value: TokenStream) -> Result<(TokenStream, TokenStream)> {
    let (format, nodes) = Format::parse(literal)?;
    let mut compiler = Compiler { format: &format, parameters, spacing: Spacing::new(), shown: Vec::new() };
    let (parse, print) = compiler.sequence(&nodes)?;
    if let Some(missing) = parameters.iter().find(|parameter| !compiler.shown.contains(&parameter.ident)) {
        return Err(format.error_at_end(format!("the format does not show `${}`", missing.ident)));
    }
    let slots: Vec<_> = parameters.iter().map(Parameter::slot).collect();
    let bindings = parameters.iter().zip(&slots).map(|(Parameter { ident, name, default, .. }, slot)| {
        let missing = format!("`{name}` is missing");
        let otherwise = default.clone().unwrap_or(quote!(return Err(parser.error_at(__start, #missing))));
        quote!(let #ident = match #slot { Some(value) => value, None => #otherwise };)
    });
    Ok((quote!(let __start = parser.position(); #(let mut #slots = None;)* #parse #(#bindings)* Ok(#value)), print))
}

struct Compiler<'a> {
    format: &'a Format,
    parameters: &'a [Parameter],
    spacing: Spacing,
    shown: Vec<Ident>,
}

/// Statements that read something, and statements that write it.
type Code = (TokenStream, TokenStream);

impl<'a> Compiler<'a> {
    fn sequence(&mut self, nodes: &[Node]) -> Result<Code> {
        nodes.iter().map(|node| self.element(node)).collect()
    }

    fn named(&self, node: &Node) -> Result<Vec<&'a Parameter>> {
        let error = |message| self.format.error(node.span.clone(), message);
        match &node.kind {
            Kind::Variable(name) => {
                self.parameters.iter().find(|known| plain(&known.ident) == *name).map(|found| vec![found]).ok_or_else(
                    || {
                        let known: Vec<_> = self.parameters.iter().map(|known| plain(&known.ident)).collect();
                        error(format!(
                            "there is no field `{name}`{}",
                            advice(name, known.iter().map(String::as_str).collect())
                        ))
                    },
                )
            }
            Kind::Directive { name, .. } if name == "params" => Ok(self.parameters.iter().collect()),
            Kind::Directive { name, arguments, .. } if name == "struct" || name == "qualified" => {
                Ok(arguments.iter().map(|argument| self.named(argument)).collect::<Result<Vec<_>>>()?.concat())
            }
            _ => Err(error("expected a `literal`, a $field, `params`, `struct(…)` or an optional group".to_owned())),
        }
    }

    fn element(&mut self, node: &Node) -> Result<Code> {
        match &node.kind {
            Kind::Literal(text) => {
                let (space, token) = self.spacing.literal(text);
                let (printed, token) = (format!("{space}{}", token.unwrap_or_default()), token.into_iter());
                Ok((quote!(#(parser.expect(#token)?;)*), quote!(printer.put(#printed);)))
            }
            Kind::Optional { then, otherwise } => self.group(node, then, otherwise),
            kind => {
                let (named, space) = (self.named(node)?, self.spacing.value());
                self.shown.extend(named.iter().map(|parameter| parameter.ident.clone()));
                let is_struct = matches!(kind, Kind::Directive { name, .. } if name == "struct");
                let (parse, print) = if is_struct { pairs(&named) } else { values(&named) };
                Ok((parse, quote!(printer.put(#space); #print)))
            }
        }
    }

    fn group(&mut self, node: &Node, then: &[Node], otherwise: &[Node]) -> Result<Code> {
        let anchors = then.iter().find(|node| node.is_anchor).map(|anchor| self.named(anchor)).transpose()?;
        let Some(anchors) = anchors.filter(|anchors| anchors.iter().all(|anchor| anchor.default.is_some())) else {
            let message =
                "an optional group needs an anchor, marked `^`: an `Option`, a `Vec` or a field with a default";
            return Err(self.format.error(node.span.clone(), message));
        };
        let present = anchors.iter().map(|anchor| anchor.is_present());
        let ((parse, print), (parse_else, print_else)) = (self.sequence(then)?, self.sequence(otherwise)?);
        let parse = quote! {
            let before = parser.position();
            parser.optional(|parser| { #parse Ok(()) })?;
            if parser.position() == before { #parse_else }
        };
        Ok((parse, quote!(if #(#present)||* { #print } else { #print_else })))
    }
}

/// `a, b, c`
fn values(parameters: &[&Parameter]) -> Code {
    let each = parameters.iter().enumerate().map(|(index, parameter)| {
        let (Parameter { parse, print, place, .. }, slot) = (parameter, parameter.slot());
        let commas = (index > 0).then(|| (quote!(parser.expect(",")?;), quote!(printer.put(", ");)));
        let (read_comma, write_comma) = commas.unzip();
        (quote!(#read_comma #slot = Some(#parse(parser)?);), quote!(#write_comma #print(&#place, printer);))
    });
    each.collect()
}

/// `a = 1, c = 3`, in any order and without those at their default.
fn pairs(parameters: &[&Parameter]) -> Code {
    let names = parameters.iter().map(|parameter| &parameter.name);
    let arms = parameters.iter().enumerate().map(|(index, parameter)| {
        let (parse, slot) = (&parameter.parse, parameter.slot());
        quote!(#index => #slot.replace(#parse(parser)?).is_some(),)
    });
    let parse = quote! {
        let mut more = !(parser.at(">") || parser.at(")") || parser.at("}") || parser.at("]"));
        while more {
            let (position, index) = (parser.position(), parser.one_of(&[#(#names),*])?);
            parser.expect("=")?;
            if match index { #(#arms)* _ => false } {
                return Err(parser.error_at(position, "this parameter is given twice"));
            }
            more = parser.eat(",");
        }
    };
    let prints = parameters.iter().map(|parameter| {
        let (Parameter { name, print, place, .. }, present) = (parameter, parameter.is_present());
        quote!(if #present { printer.put((::std::mem::replace(&mut comma, ", "), #name, " = ")); #print(&#place, printer); })
    });
    (parse, quote!(let mut comma = ""; #(#prints)*))
}
