//! The arguments of a macro, and the marks on a field.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Expr, Ident, Meta, Result, Token};

/// `"name", key = value, key(list), key`. A macro takes those that it knows; any that is left is an error.
pub struct Arguments {
    name: Option<Expr>,
    entries: Vec<Meta>,
    asked: Vec<&'static str>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let has_name = !input.is_empty() && (!input.peek(Ident) || input.peek2(Token![!]));
        let name = has_name.then(|| input.parse()).transpose()?;
        if has_name && !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        let entries = Punctuated::<Meta, Token![,]>::parse_terminated(input)?.into_iter().collect();
        Ok(Self { name, entries, asked: Vec::new() })
    }
}

impl Arguments {
    /// Takes the marks off a field or variant, and leaves its doc comments.
    pub fn marks(attributes: &mut Vec<Attribute>) -> Self {
        let entries = attributes.extract_if(.., |attribute| !attribute.path().is_ident("doc")).map(|mark| mark.meta);
        Self { name: None, entries: entries.collect(), asked: Vec::new() }
    }

    pub fn optional_name(&mut self) -> Option<Expr> {
        self.name.take()
    }

    pub fn name(&mut self) -> Result<Expr> {
        self.name.take().ok_or_else(|| Error::new(Span::call_site(), "the first argument is the name, in quotes"))
    }

    pub fn take(&mut self, key: &'static str) -> Option<Meta> {
        self.asked.push(key);
        let position = self.entries.iter().position(|entry| entry.path().is_ident(key))?;
        Some(self.entries.remove(position))
    }

    pub fn flag(&mut self, key: &'static str) -> Result<bool> {
        self.take(key).map_or(Ok(false), |entry| entry.require_path_only().map(|_| true))
    }

    /// `key = value` or `key(value)`.
    pub fn value<T: Parse>(&mut self, key: &'static str) -> Result<Option<T>> {
        let tokens = |entry| match entry {
            Meta::List(list) => Ok(list.tokens),
            entry => entry.require_name_value().map(|entry| &entry.value).map(|value| quote!(#value)),
        };
        self.take(key).map(|entry| syn::parse2(tokens(entry)?)).transpose()
    }

    /// `key(a, b)`, which may be given several times.
    pub fn list<T: Parse>(&mut self, key: &'static str) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while let Some(entry) = self.take(key) {
            items.extend(Punctuated::<T, Token![,]>::parse_terminated.parse2(entry.require_list()?.tokens.clone())?);
        }
        Ok(items)
    }

    pub fn finish(self) -> Result<()> {
        let Some(entry) = self.entries.first() else { return Ok(()) };
        let given = entry.path().get_ident().map(Ident::to_string).unwrap_or_default();
        let advice = if self.asked.contains(&given.as_str()) {
            "; it is given twice".to_owned()
        } else {
            advice(&given, self.asked)
        };
        Err(Error::new_spanned(entry.path(), format!("`{given}` is not expected here{advice}")))
    }
}

/// "; did you mean …?" for the nearest of `known`, or else a list of them.
pub fn advice(given: &str, known: Vec<&str>) -> String {
    match known.iter().min_by_key(|name| strsim::damerau_levenshtein(given, name)) {
        Some(nearest) if strsim::damerau_levenshtein(given, nearest) <= 2 => format!("; did you mean `{nearest}`?"),
        Some(_) => format!("; there are `{}`", known.join("`, `")),
        None => String::new(),
    }
}

/// The doc comment, as an expression of type `&str`.
pub fn doc_text(attributes: &[Attribute]) -> TokenStream {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = lines.filter_map(|line| line.meta.require_name_value().ok()).map(|line| &line.value);
    quote!(concat!(#(#lines, "\n"),*))
}

/// A field's name without any `r#`.
pub fn plain(name: &Ident) -> String {
    syn::ext::IdentExt::unraw(name).to_string()
}

pub fn snake_case(name: &Ident) -> String {
    let mut text = String::new();
    for c in plain(name).chars() {
        text.extend((c.is_uppercase() && !text.is_empty()).then_some('_'));
        text.extend(c.to_lowercase());
    }
    text
}

/// `Name<Inner>` as its name and the inner type, if it has one.
pub fn split_type(ty: &syn::Type) -> Option<(String, Option<&syn::Type>)> {
    let segment = match ty {
        syn::Type::Group(group) => return split_type(&group.elem),
        syn::Type::Path(path) => path.path.segments.last()?,
        _ => return None,
    };
    let inner = match &segment.arguments {
        syn::PathArguments::AngleBracketed(arguments) => arguments.args.first(),
        _ => None,
    };
    Some((
        segment.ident.to_string(),
        inner.and_then(|inner| if let syn::GenericArgument::Type(ty) = inner { Some(ty) } else { None }),
    ))
}
