//! `#[pass]`: a struct of options, and the descriptor by which pipelines find it.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Error, Expr, ItemStruct, LitStr, Result, Type};

use crate::arguments::{Arguments, doc_text, plain};

pub fn generate(arguments: &mut Arguments, mut item: ItemStruct) -> Result<TokenStream> {
    let (mut defaults, mut options) = (Vec::new(), Vec::new());
    let pass = item.ident.clone();
    for field in &mut item.fields {
        let ident = field.ident.clone().ok_or_else(|| Error::new_spanned(&field.ty, "the options must have names"))?;
        let mut marks = Arguments::marks(&mut field.attrs);
        let name = marks.value::<LitStr>("name")?.map_or_else(|| plain(&ident).replace('_', "-"), |name| name.value());
        let default = marks.value::<Expr>("default")?.map_or(quote!(Default::default()), |value| quote!(#value));
        marks.finish()?;
        let doc = doc_text(&field.attrs);
        defaults.push(quote!(#ident: #default));
        options.push(quote!(__::PassOption { name: #name, doc: #doc, value: |pass| &mut __::downcast_pass::<#pass>(pass).#ident }));
    }
    let (name, doc) = (arguments.name()?, doc_text(&item.attrs));
    let anchor =
        arguments.value::<Type>("on")?.map_or(quote!(None), |op| quote!(Some(<#op as __::OpKind>::definition)));
    let (consumes, produces) = (arguments.list::<Expr>("consumes")?, arguments.list::<Expr>("produces")?);
    Ok(quote! {
        #[derive(Clone, Debug)]
        #item

        #[allow(clippy::all)]
        const _: () = {
            use ::stratir::__private as __;

            impl Default for #pass {
                fn default() -> Self {
                    Self { #(#defaults),* }
                }
            }

            impl __::PassKind for #pass {
                const DEFINITION: __::PassDefinition = __::PassDefinition {
                    name: #name,
                    doc: #doc,
                    anchor: #anchor,
                    consumes: &[#(#consumes),*],
                    produces: &[#(#produces),*],
                    options: &[#(#options),*],
                    new: || Box::new(Self::default()),
                };
            }
        };
    })
}
