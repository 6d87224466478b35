//! `#[op]`: one static descriptor, and a thin typed handle.

mod fields;
mod format;
mod methods;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Error, Expr, Ident, ItemStruct, LitStr, Result, Type};

use self::fields::{Arity, Field, Fields, Role};
use crate::arguments::{Arguments, doc_text, split_type};

pub fn generate(arguments: &mut Arguments, item: ItemStruct) -> Result<TokenStream> {
    let ItemStruct { attrs, vis, ident, .. } = &item;
    let (name, doc) = (arguments.name()?, doc_text(attrs));
    let traits: Vec<Type> = arguments.list("traits")?;
    let same_type = traits.iter().filter_map(split_type).any(|(name, _)| name == "SameType");
    let fields = Fields::read(item.fields.clone(), arguments.flag("equal_lists")?, same_type)?;
    let infer: Option<Expr> = arguments.value("infer")?;
    let format: Option<LitStr> = arguments.value("format")?;
    let format_text = format.as_ref().map(LitStr::value).unwrap_or_default();
    let (syntax, checks) = syntax(arguments, format, ident, &fields, infer.is_some())?;
    let (hooks, tables) = (hooks(arguments, ident, infer.as_ref())?, tables(&fields));
    let default_dialect = arguments.value::<Expr>("default_dialect")?.map_or(quote!(""), |name| quote!(#name));
    let interface_names = arguments.list::<syn::Path>("interfaces")?;
    let interfaces = interface_names.iter().map(|interface| {
        quote_spanned!(interface.span()=> &((|op| Box::new(#ident(op))) as fn(__::Op) -> Box<dyn #interface>))
    });
    let patterns = arguments.list::<Expr>("canonicalize")?.into_iter().map(|pattern| {
        let run = quote_spanned!(pattern.span()=> |op, rewriter| #pattern(#ident(op).into(), rewriter));
        let name = quote!(#pattern).to_string().replace(' ', "");
        quote!(&__::Canonicalization { name: #name, run: #run })
    });
    let inferred = fields.0.iter().filter(|field| field.inferred).map(|Field { ident, parameter, .. }| {
        let message = format!("`{ident}` is `#[inferred]`, but its constraint allows more than one type");
        quote_spanned!(ident.span()=> const _: () = assert!(<#parameter as __::Constraint>::EXACT.is_some(), #message);)
    });
    let (accessors, builders) =
        (fields.declared().map(methods::accessors), methods::builders(&fields, infer.is_some()));
    Ok(quote! {
        #(#attrs)*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #vis struct #ident(::stratir::__private::Op);

        #[allow(dead_code, unused_mut, clippy::all)]
        const _: () = {
            use ::stratir::__private as __;

            const TRAITS: &[__::TraitInfo] = &[#(<#traits as __::Trait>::INFO),*];
            static DEFINITION: __::OpDefinition = __::OpDefinition {
                name: #name,
                doc: #doc,
                #tables
                traits: TRAITS,
                flags: __::TraitInfo::flags_of(TRAITS),
                syntax: #syntax,
                default_dialect: #default_dialect,
                hooks: #hooks,
                extensions: &[#(#interfaces,)* #(#patterns,)*],
                written: __::Written {
                    format: #format_text,
                    traits: &[#(stringify!(#traits)),*],
                    interfaces: &[#(stringify!(#interface_names)),*],
                },
            };
            #checks
            #(#inferred)*

            impl __::OpKind for #ident {
                #[inline]
                fn definition() -> &'static __::OpDefinition {
                    &DEFINITION
                }
                #[inline]
                fn wrap(op: __::Op) -> Self {
                    Self(op)
                }
            }

            impl From<#ident> for __::Op {
                #[inline]
                fn from(op: #ident) -> Self {
                    op.0
                }
            }

            impl ::std::ops::Deref for #ident {
                type Target = __::Op;

                #[inline]
                fn deref(&self) -> &__::Op {
                    &self.0
                }
            }

            impl #ident {
                #(#accessors)*
                #builders
            }
        };
    })
}

fn syntax(
    arguments: &mut Arguments,
    format: Option<LitStr>,
    op: &Ident,
    fields: &Fields,
    infers_results: bool,
) -> Result<(TokenStream, TokenStream)> {
    match (format, arguments.value::<Expr>("parse")?, arguments.value::<Expr>("print")?) {
        (None, None, None) => Ok((quote!(__::Syntax::Generic), quote!())),
        (Some(format), None, None) => {
            let (elements, checks) = format::compile(format, fields, infers_results)?;
            Ok((quote!(__::Syntax::Format(#elements)), checks))
        }
        (None, Some(parse), Some(print)) => {
            let print = quote_spanned!(print.span()=> |op, ir, printer| #print(#op(op).into(), ir, printer));
            Ok((quote!(__::Syntax::Custom { parse: #parse, print: #print }), quote!()))
        }
        _ => Err(Error::new(Span::call_site(), "give either `format`, or both `parse` and `print`")),
    }
}

fn hooks(arguments: &mut Arguments, op: &Ident, infer: Option<&Expr>) -> Result<TokenStream> {
    let mut hooks: Vec<_> = infer.map(|infer| quote!(infer: Some(#infer))).into_iter().collect();
    let [one, two] = [quote!(a), quote!(a, b)];
    for (key, rest) in
        [("verify", &one), ("verify_regions", &one), ("verify_symbols", &two), ("fold", &one), ("names", &two)]
    {
        if let Some(hook) = arguments.value::<Expr>(key)? {
            let (key, handle) = (Ident::new(key, Span::call_site()), quote!(#op(op).into()));
            let call = quote_spanned!(hook.span()=> (#hook)(#handle, #rest));
            hooks.push(quote!(#key: Some(|op, #rest| #call)));
        }
    }
    Ok(quote!(__::Hooks { #(#hooks,)* ..__::Hooks::NONE }))
}

fn tables(fields: &Fields) -> TokenStream {
    let [operands, results] = [Role::Operand, Role::Result].map(|role| {
        let rows = fields.of(role).map(|Field { name, parameter, arity, effects, printed_name, .. }| {
            let arity = match arity {
                Arity::One => quote!(One),
                Arity::Optional => quote!(Optional),
                Arity::Many => quote!(Many),
            };
            quote!(__::ValueField::of::<#parameter>(#name, __::Arity::#arity, &[#(__::EffectKind::#effects),*], #printed_name))
        });
        quote!(&[#(#rows),*])
    });
    let [regions, successors] = [Role::Region, Role::Successor].map(|role| {
        let rows = fields.of(role).map(|Field { name, arity, single_block, .. }| {
            let variadic = *arity == Arity::Many;
            quote!(__::ListField { name: #name, variadic: #variadic, single_block: #single_block })
        });
        quote!(&[#(#rows),*])
    });
    let mut properties: Vec<_> = fields.of(Role::Property).collect();
    properties.sort_by_key(|field| field.index);
    let properties = properties.into_iter().map(|Field { name, parameter, arity, default, .. }| {
        let (optional, kind) = (*arity == Arity::Optional, quote!(<#parameter as __::PropertyKind>));
        let default = default.as_ref().map_or(quote!(None), |default| {
            quote!(Some(__::DefaultValue {
                make: |context| #kind::encode(context, #default),
                matches: |context, value| #kind::decode(context, value) == Some(#default),
            }))
        });
        quote!(__::PropertyField::of::<#parameter>(#name, #optional, #default))
    });
    let rules = fields.0.iter().filter_map(|target| {
        let (source, derive) = (fields.source(target)?, &target.rule.as_ref()?.1);
        let derive = derive.as_ref().map_or(quote!(None), |derive| quote!(Some(#derive)));
        Some(quote!(__::TypeRule { target: #target, source: #source, derive: #derive }))
    });
    let is_fixed = fields.0.iter().all(|field| !field.is_value() || field.arity == Arity::One);
    let segments = fields.segments().map(|field| field.index).map_or(quote!(None), |slot| quote!(Some(#slot)));
    quote! {
        operands: #operands,
        results: #results,
        properties: &[#(#properties),*],
        regions: #regions,
        successors: #successors,
        operand_segments: #segments,
        is_fixed: #is_fixed,
        type_rules: &[#(#rules),*],
    }
}
