//! The accessors and builders of an op's handle.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::fields::{Arity, Field, Fields, Role};
use crate::arguments::plain;

pub fn accessors(field: &Field) -> TokenStream {
    let Field { ident, docs, parameter, name, .. } = field;
    let constant = format_ident!("{}", plain(ident).to_uppercase());
    let value = quote!(<#parameter as __::PropertyKind>::Value);
    let position = quote!(__::position(self.0, ir, #field));
    let range = quote!(self.0.field_range(ir, #field));
    let optional = quote!(__::optional_property::<#parameter>(self.0, ir, #field));
    let (ty, body) = match (field.role, field.arity, &field.default) {
        (Role::Operand, Arity::One, _) => (quote!(__::Value), quote!(self.0.operand(ir, #position))),
        (Role::Result, Arity::One, _) => (quote!(__::Value), quote!(self.0.result(ir, #position))),
        (Role::Operand | Role::Result, Arity::Optional, _) => {
            (quote!(Option<__::Value>), quote!(__::optional_value(self.0, ir, #field)))
        }
        (Role::Operand | Role::Result, ..) => (quote!(__::Values), quote!(self.0.values(ir, #field))),
        (Role::Region, Arity::One, _) => (quote!(__::Region), quote!(self.0.region(ir, #position))),
        (Role::Region, ..) => (quote!(Vec<__::Region>), quote!(#range.map(|index| self.0.region(ir, index)).collect())),
        (Role::Successor, Arity::One, _) => (quote!(__::Block), quote!(self.0.successor(ir, #position))),
        (Role::Successor, ..) => {
            (quote!(Vec<__::Block>), quote!(#range.map(|index| self.0.successor(ir, index)).collect()))
        }
        (Role::Property, ..) if field.is_flag => (quote!(bool), quote!(#optional.is_some())),
        (Role::Property, _, Some(default)) => (value.clone(), quote!(#optional.unwrap_or_else(|| #default))),
        (Role::Property, Arity::One, _) => (value.clone(), quote!(__::property::<#parameter>(self.0, ir, #field))),
        (Role::Property, ..) => (quote!(Option<#value>), optional),
    };
    let setter = (field.role == Role::Property).then(|| {
        let stored = match (field.is_flag, field.arity, &field.default) {
            (true, ..) => quote!(value.then_some(())),
            (_, Arity::Optional, None) => quote!(value),
            _ => quote!(Some(value)),
        };
        let (setter, doc) = (format_ident!("set_{}", plain(ident)), format!("Sets the property `{name}`."));
        quote! {
            #[doc = #doc]
            #[track_caller]
            pub fn #setter(self, ir: &mut impl __::Edit, value: #ty) {
                __::set_property::<#parameter>(self.0, ir.ir_mut(), #field, #stored);
            }
        }
    });
    let constant_doc = format!("The field `{}`, for hand-written syntax and generic code.", plain(ident));
    let fallback_doc = docs.is_empty().then(|| format!("The op's `{name}`.")).into_iter();
    quote! {
        #[doc = #constant_doc]
        pub const #constant: __::Field = #field;

        #(#docs)*
        #(#[doc = #fallback_doc])*
        #[inline]
        #[track_caller]
        pub fn #ident(self, ir: &__::Ir) -> #ty {
            #body
        }

        #setter
    }
}

/// Whether a builder can work out the type of a result from what comes before it.
fn is_inferred(fields: &Fields, result: &Field) -> bool {
    let source_is_given = fields.source(result).is_some_and(|source| match source.role {
        Role::Property => source.is_required(),
        Role::Result => source.index < result.index,
        _ => source.arity != Arity::Optional,
    });
    result.arity == Arity::One && (result.inferred || source_is_given)
}

pub fn builders(fields: &Fields, infers_results: bool) -> TokenStream {
    let shaped = |field: &Field, item: TokenStream| match field.arity {
        Arity::One => item,
        Arity::Optional => quote!(Option<#item>),
        Arity::Many => quote!(&[#item]),
    };
    let append = |field: &Field, list: TokenStream| {
        let ident = &field.ident;
        match field.arity {
            Arity::One => quote!(__state.#list.push(#ident);),
            Arity::Optional => quote!(__state.#list.extend(#ident);),
            Arity::Many => quote!(__state.#list.extend_from_slice(#ident);),
        }
    };
    let (mut parameters, mut steps, mut result_steps) = (Vec::new(), Vec::new(), Vec::new());
    for field in fields.of(Role::Result).filter(|_| !infers_results) {
        let index = field.index;
        if is_inferred(fields, field) {
            result_steps.push(quote!(__state.infer_result(__ir, #index);));
        } else {
            parameters.push((&field.ident, shaped(field, quote!(__::Type))));
            result_steps.push(append(field, quote!(result_types)));
        }
    }
    result_steps.extend(infers_results.then(|| quote!(__state.infer_results(__ir);)));
    for field in fields.declared() {
        let Field { ident, parameter, .. } = field;
        let (ty, step) = match field.role {
            Role::Operand => (shaped(field, quote!(__::Value)), append(field, quote!(operands))),
            Role::Successor => (shaped(field, quote!(__::Block)), append(field, quote!(successors))),
            Role::Region if field.arity == Arity::Many => (quote!(usize), quote!(__state.regions += #ident;)),
            Role::Property if field.is_required() => {
                let kind = quote!(<#parameter as __::PropertyKind>);
                (quote!(#kind::Value), quote!(__state.set_property(#field, #kind::encode(__ir, #ident));))
            }
            _ => continue,
        };
        parameters.push((ident, ty));
        steps.push(step);
    }
    if fields.segments().is_some() {
        let counts = fields.of(Role::Operand).map(|Field { ident, arity, .. }| match arity {
            Arity::One => quote!(1),
            Arity::Optional => quote!(#ident.iter().len()),
            Arity::Many => quote!(#ident.len()),
        });
        steps.push(quote!(__state.set_operand_counts(__ir, &[#(#counts),*]);));
    }

    let (names, types): (Vec<_>, Vec<_>) = parameters.into_iter().unzip();
    let build =
        matches!(fields.of(Role::Result).collect::<Vec<_>>()[..], [only] if only.arity == Arity::One).then(|| {
            quote! {
                /// Makes the op at the builder's cursor, and gives its result.
                #[track_caller]
                pub fn build(builder: &mut impl __::Build, #(#names: #types),*) -> __::Value {
                    Self::create(builder, #(#names),*).0.result(builder, 0)
                }
            }
        });
    quote! {
        /// Makes the op at the builder's cursor.
        #[track_caller]
        pub fn create(builder: &mut impl __::Build, #(#names: #types),*) -> Self {
            let __ir: &__::Ir = builder;
            let mut __state = __::OpState::new(&DEFINITION, builder.location());
            #(#steps)*
            #(#result_steps)*
            Self(builder.insert(&__state))
        }

        #build
    }
}
