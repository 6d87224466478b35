//! `#[dialect]`: the list of what a dialect holds.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprRange, ItemStruct, Result, Type};

use crate::arguments::{Arguments, doc_text};

pub fn generate(arguments: &mut Arguments, item: ItemStruct) -> Result<TokenStream> {
    let (ident, name, doc) = (&item.ident, arguments.name()?, doc_text(&item.attrs));
    let ops = arguments.list::<Expr>("ops")?.into_iter().map(|entry| match entry {
        Expr::Range(ExprRange { start: None, end: Some(list), .. }) => quote!(#list),
        op => quote!(&[<#op as __::OpKind>::definition]),
    });
    let (types, attributes) = (arguments.list::<Type>("types")?, arguments.list::<Type>("attributes")?);
    let (passes, extensions) = (arguments.list::<Type>("passes")?, arguments.list::<Expr>("extensions")?);
    let constant = arguments.value::<Expr>("constant")?.map_or(quote!(None), |constant| quote!(Some(#constant)));
    let inlinable = arguments.flag("inlinable")?.then(|| quote!(&__::Inlinable,));
    Ok(quote! {
        #item

        const _: () = {
            use ::stratir::__private as __;

            static DEFINITION: __::DialectDefinition = __::DialectDefinition {
                name: #name,
                doc: #doc,
                ops: &[#(#ops),*],
                types: &[#(__::TypeDefinition::of_type::<#types>()),*],
                attributes: &[#(__::TypeDefinition::of_attribute::<#attributes>()),*],
                constant: #constant,
                extensions: &[#inlinable #(&<#passes as __::PassKind>::DEFINITION,)* #(&#extensions,)*],
            };

            impl __::Dialect for #ident {
                fn definition() -> &'static __::DialectDefinition {
                    &DEFINITION
                }
            }
        };
    })
}
