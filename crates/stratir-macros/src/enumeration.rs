//! `#[enumeration]`: an enum or a set of flags, written as keywords.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Error, Ident, ItemEnum, LitInt, LitStr, Result};

use crate::arguments::{Arguments, doc_text, snake_case};
use crate::parametric::{self, Parameter};

struct Case {
    ident: Ident,
    docs: TokenStream,
    keyword: String,
    number: Literal,
}

fn cases(item: &mut ItemEnum) -> Result<Vec<Case>> {
    let mut next = 0i64;
    let read = |variant: &mut syn::Variant| {
        if !variant.fields.is_empty() {
            return Err(Error::new_spanned(&variant.fields, "the variants of an enumeration hold nothing"));
        }
        let mut marks = Arguments::marks(&mut variant.attrs);
        let keyword =
            marks.value::<LitStr>("keyword")?.map_or_else(|| snake_case(&variant.ident), |keyword| keyword.value());
        marks.finish()?;
        if let Some((_, number)) = &variant.discriminant {
            next = syn::parse2::<LitInt>(number.to_token_stream())?.base10_parse()?;
        }
        next += 1;
        let (docs, written) = (&variant.attrs, format!("`{keyword}`"));
        let docs = if docs.is_empty() { quote!(#[doc = #written]) } else { quote!(#(#docs)*) };
        Ok(Case { ident: variant.ident.clone(), docs, keyword, number: Literal::i64_unsuffixed(next - 1) })
    };
    item.variants.iter_mut().map(read).collect()
}

pub fn generate(arguments: &mut Arguments, mut item: ItemEnum) -> Result<TokenStream> {
    let cases = cases(&mut item)?;
    let ItemEnum { attrs, vis, ident, .. } = &item;
    let (keywords, docs) = (cases.iter().map(|case| &case.keyword), cases.iter().map(|case| &case.docs));
    let (variants, numbers): (Vec<_>, Vec<_>) = cases.iter().map(|case| (&case.ident, &case.number)).unzip();
    let (definition, conversions) = match arguments.value::<LitStr>("flags")? {
        None => (
            quote!(#vis enum #ident { #(#docs #variants = #numbers),* }),
            quote! {
                const SEPARATOR: Option<&'static str> = None;
                fn number(self) -> i64 { self as i64 }
                fn from_number(number: i64) -> Option<Self> {
                    match number { #(#numbers => Some(Self::#variants),)* _ => None }
                }
            },
        ),
        Some(separator) => {
            let constants = variants.iter().map(|variant| format_ident!("{}", snake_case(variant).to_uppercase()));
            (
                quote! {
                    #vis struct #ident(i64);

                    #[allow(dead_code)]
                    impl #ident {
                        #(#docs pub const #constants: Self = Self(#numbers);)*

                        /// Whether all of `flags` are set.
                        pub fn contains(self, flags: Self) -> bool { self.0 & flags.0 == flags.0 }
                    }

                    impl ::std::ops::BitOr for #ident {
                        type Output = Self;
                        fn bitor(self, other: Self) -> Self { Self(self.0 | other.0) }
                    }

                    impl ::std::ops::BitAnd for #ident {
                        type Output = Self;
                        fn bitand(self, other: Self) -> Self { Self(self.0 & other.0) }
                    }
                },
                quote! {
                    const SEPARATOR: Option<&'static str> = Some(#separator);
                    fn number(self) -> i64 { self.0 }
                    fn from_number(number: i64) -> Option<Self> { (number & !(0 #(| #numbers)*) == 0).then_some(Self(number)) }
                },
            )
        }
    };
    let storage = match arguments.optional_name() {
        Some(name) => as_attribute(arguments, &item, &name)?,
        None => as_integer(ident, arguments.value("stored")?.unwrap_or(format_ident!("i64"))),
    };
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #definition

        #[allow(unused, clippy::all)]
        const _: () = {
            use ::stratir::__private as __;

            impl __::Enumeration for #ident {
                const KEYWORDS: &'static [&'static str] = &[#(#keywords),*];
                const NUMBERS: &'static [i64] = &[#(#numbers),*];
                #conversions
            }

            impl __::Parameter for #ident {
                fn parse(parser: &mut __::Parser) -> __::Result<Self> { __::Enumeration::parse_keywords(parser) }
                fn print(&self, printer: &mut __::Printer) { __::Enumeration::print_keywords(*self, printer) }
            }

            impl __::OptionValue for #ident {
                fn set(&mut self, text: &str) -> ::std::result::Result<(), String> {
                    __::option_keyword(text).map(|value| *self = value)
                }
                fn text(&self) -> String { __::Enumeration::keyword(*self).to_owned() }
            }

            #storage
        };
    })
}

fn as_attribute(arguments: &mut Arguments, item: &ItemEnum, name: &syn::Expr) -> Result<TokenStream> {
    let (parse, print) = (quote!(<Self as __::Parameter>::parse), quote!(<Self as __::Parameter>::print));
    let value = Parameter {
        ident: format_ident!("value"),
        name: "value".to_owned(),
        place: quote!(*self),
        default: None,
        parse,
        print,
    };
    let syntax = parametric::syntax(arguments, &[value], quote!(value))?;
    let methods = quote!(#syntax fn visit_children(&mut self, _: &mut dyn FnMut(__::Child)) {});
    let mut code = parametric::implement(arguments, &item.ident, name, doc_text(&item.attrs), methods)?;
    code.extend(parametric::attribute_impls(&item.ident));
    Ok(code)
}

fn as_integer(ident: &Ident, integer: Ident) -> TokenStream {
    let (stored, this) = (quote!(<#integer as __::PropertyKind>), quote!(<Self as __::Enumeration>));
    quote! {
        impl __::PropertyKind for #ident {
            type Value = Self;

            fn decode(context: &__::Context, attribute: __::Attribute) -> Option<Self> {
                #this::from_number(#stored::decode(context, attribute)?.into())
            }
            fn encode(context: &__::Context, value: Self) -> __::Attribute {
                #stored::encode(context, #this::number(value) as #integer)
            }
            fn describe() -> String {
                format!("{} that stands for one of {}", #stored::describe(), #this::KEYWORDS.join(", "))
            }
            fn parse(parser: &mut __::Parser) -> __::Result<__::Attribute> {
                Ok(Self::encode(parser.context(), #this::parse_keywords(parser)?))
            }
            fn print(printer: &mut __::Printer, attribute: __::Attribute) {
                match Self::decode(printer.context(), attribute) {
                    Some(value) => #this::print_keywords(value, printer),
                    None => printer.put(attribute),
                }
            }
        }
    }
}
