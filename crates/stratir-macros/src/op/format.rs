//! Checks an op's assembly format against its fields, and compiles it to the elements that the core interprets.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{LitStr, Result};

use super::fields::{Arity, Field, Fields, Role};
use crate::arguments::advice;
use crate::format::{Format, Kind, Node, Spacing};

const DIRECTIVES: [&str; 10] = [
    "attr-dict",
    "attr-dict-with-keyword",
    "custom",
    "functional-type",
    "oilist",
    "operands",
    "qualified",
    "ref",
    "results",
    "type",
];

/// The elements, and constant assertions that the types which the format leaves out are fixed by constraints.
pub fn compile(literal: LitStr, fields: &Fields, infers_results: bool) -> Result<(TokenStream, TokenStream)> {
    let (format, nodes) = Format::parse(literal)?;
    let (shown, typed, mentioned) = Default::default();
    let mut compiler =
        Compiler { format: &format, fields, spacing: Spacing::new(), shown, typed, mentioned, has_dictionary: false };
    let elements = compiler.sequence(&nodes, false)?;
    if !compiler.has_dictionary {
        return Err(format.error_at_end("the format needs `attr-dict`, or the op would lose its attributes"));
    }
    let is_missing =
        |field: &&Field| !matches!(field.role, Role::Result | Role::Property) && !has(&compiler.shown, field);
    if let Some(field) = fields.declared().find(is_missing) {
        return Err(format.error_at_end(format!("the format does not show `${}`", field.ident)));
    }
    let elided = compiler
        .shown
        .iter()
        .filter(|field| field.role == Role::Property)
        .fold(0u128, |mask, field| mask | 1 << field.index);
    let checks = compiler.untyped().into_iter().filter(|field| !(infers_results && field.role == Role::Result)).map(|field| {
        let (constraint, name) = (&field.parameter, &field.ident);
        let message = format!("the format does not give the type of `{name}`; add `type(${name})`, or say what it follows from");
        quote::quote_spanned!(name.span()=> const _: () = assert!(<#constraint as __::Constraint>::EXACT.is_some(), #message);)
    });
    Ok((quote!({ const ELIDED: u128 = #elided; &[#elements] }), checks.collect()))
}

fn has(list: &[&Field], field: &Field) -> bool {
    list.iter().any(|other| other.ident == field.ident)
}

struct Compiler<'a> {
    format: &'a Format,
    fields: &'a Fields,
    spacing: Spacing,
    shown: Vec<&'a Field>,
    typed: Vec<&'a Field>,
    /// Every field that has been named so far, as a constant.
    mentioned: Vec<TokenStream>,
    has_dictionary: bool,
}

fn space(text: &str) -> Option<TokenStream> {
    (!text.is_empty()).then(|| quote!(__::Element::Space(#text),))
}

impl<'a> Compiler<'a> {
    fn error(&self, node: &Node, message: impl std::fmt::Display) -> syn::Error {
        self.format.error(node.span.clone(), message)
    }

    /// The operands and results whose types neither the format nor a rule gives.
    fn untyped(&self) -> Vec<&'a Field> {
        let mut known: Vec<_> = self.typed.iter().copied().chain(self.fields.of(Role::Property)).collect();
        let values = || self.fields.0.iter().filter(|field| field.is_value());
        for field in values().flat_map(|_| values()) {
            match self.fields.source(field) {
                Some(source) if has(&known, source) => known.push(field),
                Some(source) if has(&known, field) && matches!(field.rule, Some((_, None))) => known.push(source),
                _ => {}
            }
        }
        values().filter(|field| !has(&known, field)).collect()
    }

    /// What a variable, `operands` or `results` stands for: a constant, and the fields that it covers.
    fn target(&mut self, node: &Node) -> Result<(TokenStream, Vec<&'a Field>)> {
        let target = match &node.kind {
            Kind::Variable(name) => {
                let field = self.fields.find(name).map_err(|message| self.error(node, message))?;
                (field.to_token_stream(), vec![field])
            }
            Kind::Directive { name, .. } if name == "operands" => {
                (quote!(__::Field::Operands), self.fields.of(Role::Operand).collect())
            }
            Kind::Directive { name, .. } if name == "results" => {
                (quote!(__::Field::Results), self.fields.of(Role::Result).collect())
            }
            _ => return Err(self.error(node, "expected a $field, `operands` or `results`")),
        };
        self.mentioned.push(target.0.clone());
        Ok(target)
    }

    fn show(&mut self, node: &Node) -> Result<TokenStream> {
        let (constant, fields) = self.target(node)?;
        for field in fields {
            if field.role == Role::Result {
                return Err(self.error(node, "a result can only appear inside `type(…)`"));
            } else if has(&self.shown, field) {
                return Err(self.error(node, format!("`{}` is shown twice", field.ident)));
            }
            self.shown.push(field);
        }
        Ok(constant)
    }

    fn show_type(&mut self, node: &Node) -> Result<TokenStream> {
        let (constant, fields) = self.target(node)?;
        for field in fields {
            if !field.is_value() {
                return Err(self.error(node, "only operands and results have types"));
            } else if has(&self.typed, field) {
                return Err(self.error(node, format!("the type of `{}` is shown twice", field.ident)));
            }
            self.typed.push(field);
        }
        Ok(constant)
    }

    fn sequence(&mut self, nodes: &[Node], in_group: bool) -> Result<TokenStream> {
        nodes.iter().map(|node| self.element(node, in_group)).collect()
    }

    fn element(&mut self, node: &Node, in_group: bool) -> Result<TokenStream> {
        if node.is_anchor && !in_group {
            return Err(self.error(node, "`^` marks the anchor of an optional group, and this is in none"));
        }
        Ok(match &node.kind {
            Kind::Literal(text) => {
                let (before, token) = self.spacing.literal(text);
                space(before).into_iter().chain(token.map(|token| quote!(__::Element::Literal(#token),))).collect()
            }
            Kind::Variable(_) => {
                let field = self.show(node)?;
                match self.shown.last().filter(|shown| shown.is_flag && in_group).map(|flag| flag.index) {
                    Some(slot) => quote!(__::Element::Flag(#slot),),
                    None => self.spaced(quote!(Field(#field))),
                }
            }
            Kind::Directive { name, parameter, arguments } => self.directive(node, name, parameter, arguments)?,
            Kind::Optional { then: nodes, otherwise } => {
                let anchor = self.anchor(node, nodes)?;
                let (then, otherwise) = (self.sequence(nodes, true)?, self.sequence(otherwise, false)?);
                quote!(__::Element::Optional { anchor: #anchor, then: &[#then], otherwise: &[#otherwise] },)
            }
            Kind::Clauses(clauses) => {
                let clauses = clauses.iter().map(|clause| {
                    if !matches!(clause.first(), Some(Node { kind: Kind::Literal(_), .. })) {
                        return Err(self.error(node, "each clause of `oilist` starts with a keyword"));
                    }
                    let (before, elements) = (self.mentioned.len(), self.sequence(clause, true)?);
                    let fields = &self.mentioned[before..];
                    Ok(quote!((&[#(#fields),*], &[#elements]),))
                });
                let clauses = clauses.collect::<Result<TokenStream>>()?;
                quote!(__::Element::Clauses(&[#clauses]),)
            }
        })
    }

    fn spaced(&mut self, element: TokenStream) -> TokenStream {
        let before = space(self.spacing.value());
        quote!(#before __::Element::#element,)
    }

    fn anchor(&mut self, group: &Node, nodes: &[Node]) -> Result<TokenStream> {
        let [mut anchor] = nodes.iter().filter(|node| node.is_anchor).collect::<Vec<_>>()[..] else {
            return Err(self
                .error(group, "an optional group needs one anchor, marked `^`, which decides whether it is printed"));
        };
        while let Kind::Directive { arguments, .. } = &anchor.kind
            && let Some(first) = arguments.first()
        {
            anchor = first;
        }
        let (constant, fields) = self.target(anchor)?;
        match fields[..] {
            [field] if field.arity == Arity::One && field.default.is_none() && field.role != Role::Region => {
                Err(self.error(anchor, format!("`{}` is always there, so it cannot be an anchor", field.ident)))
            }
            _ => Ok(constant),
        }
    }

    fn directive(&mut self, node: &Node, name: &str, parameter: &str, arguments: &[Node]) -> Result<TokenStream> {
        let element = match (name, arguments) {
            ("attr-dict" | "attr-dict-with-keyword", _) => {
                if std::mem::replace(&mut self.has_dictionary, true) {
                    return Err(self.error(node, "there is an `attr-dict` already"));
                }
                self.spacing.dictionary();
                let keyword = name != "attr-dict";
                return Ok(quote!(__::Element::Attributes { keyword: #keyword, elided: ELIDED },));
            }
            ("operands", _) => self.show(node).map(|all| quote!(Field(#all)))?,
            ("type", [of]) => self.show_type(of).map(|field| quote!(Types(#field)))?,
            ("functional-type", [inputs, results]) => {
                let (inputs, results) = (self.show_type(inputs)?, self.show_type(results)?);
                quote!(FunctionalType(#inputs, #results))
            }
            ("qualified", [inner @ Node { kind: Kind::Variable(_), .. }]) => {
                self.show(inner)?;
                let slot = self.shown.last().filter(|field| field.role == Role::Property).map(|field| field.index);
                slot.map(|slot| quote!(Qualified(#slot)))
                    .ok_or_else(|| self.error(inner, "expected a property or `type(…)`"))?
            }
            // Types are always printed in full.
            ("qualified", [inner]) => return self.element(inner, false),
            ("custom", _) => {
                let directive: syn::Type =
                    syn::parse_str(parameter).map_err(|_| self.error(node, "expected a Rust type in `<…>`"))?;
                let fields =
                    arguments.iter().map(|argument| self.custom_argument(argument)).collect::<Result<Vec<_>>>()?;
                let directive = quote!(<#directive as __::Directive>);
                quote!(Custom {
                    parse: #directive::parse,
                    print: #directive::print,
                    fields: &[#(#fields),*],
                    is_regular: #directive::IS_REGULAR,
                })
            }
            _ if DIRECTIVES.contains(&name) => {
                return Err(self.error(node, format!("`{name}` cannot be used like this")));
            }
            _ => return Err(self.error(node, format!("unknown directive `{name}`{}", advice(name, DIRECTIVES.into())))),
        };
        Ok(self.spaced(element))
    }

    fn custom_argument(&mut self, node: &Node) -> Result<TokenStream> {
        match &node.kind {
            Kind::Directive { name, arguments, .. } if name == "type" && arguments.len() == 1 => {
                self.show_type(&arguments[0])
            }
            Kind::Directive { name, arguments, .. } if name == "ref" && arguments.len() == 1 => {
                let inner =
                    if let Kind::Directive { arguments, .. } = &arguments[0].kind { arguments.first() } else { None };
                Ok(self.target(inner.unwrap_or(&arguments[0]))?.0)
            }
            _ => self.show(node),
        }
    }
}
