//! How arguments and results are passed.
//!
//! A memref argument is its descriptor's fields in a row, or one pointer under the bare convention. Several
//! results are one struct.

use stratir::prelude::*;

use crate::dialect as llvm;
use crate::lower::{Descriptor, LlvmOptions, UnrankedDescriptor, pointer_into};

#[derive(Clone, Copy)]
pub(super) struct Convention {
    is_bare: bool,
}

/// A function's types after lowering.
pub(super) struct Signature {
    /// What each argument becomes.
    pub inputs: Vec<Types>,
    pub result: Option<Type>,
}

impl Signature {
    pub fn function_type(&self, context: &Context, is_variadic: bool) -> Type {
        let inputs: Types = self.inputs.iter().flatten().copied().collect();
        if is_variadic {
            llvm::Function::variadic(context, self.result, &inputs)
        } else {
            llvm::Function::of(context, self.result, &inputs)
        }
    }
}

impl Convention {
    /// That of `function`, or of a function that is not known.
    pub fn of(function: Option<Op>, ir: &Ir, options: LlvmOptions) -> Self {
        Self { is_bare: options.bare_pointers || function.is_some_and(|op| op.attribute(ir, "llvm.bareptr").is_some()) }
    }

    pub fn is_bare(self) -> bool {
        self.is_bare
    }

    /// The type of a result, or of an argument before it is taken apart.
    fn whole(self, rewriter: &mut Rewriter, ty: Type) -> Option<Type> {
        let converted = rewriter.convert_type(ty)?;
        if !(self.is_bare && ty.is_memref(rewriter)) {
            return Some(converted);
        }
        if Descriptor::static_layout(rewriter, ty).is_none() {
            return rewriter.decline(format!(
                "`{}` is not static, so it cannot be passed as a bare pointer",
                ty.display(rewriter)
            ));
        }
        pointer_into(rewriter, ty)
    }

    fn parts(self, rewriter: &mut Rewriter, ty: Type) -> Option<Types> {
        let whole = self.whole(rewriter, ty)?;
        let Some(descriptor) = whole.downcast::<llvm::Struct>(rewriter).filter(|_| ty.is_memref(rewriter)) else {
            return Some(Types::from_elem(whole, 1));
        };
        let spread = |&field: &Type| {
            let array = field.downcast::<llvm::Array>(rewriter);
            std::iter::repeat_n(
                array.map_or(field, |array| array.element),
                array.map_or(1, |array| array.length as usize),
            )
        };
        Some(descriptor.fields().iter().flat_map(spread).collect())
    }

    /// The one type that the results are returned as, if there are any.
    pub fn packed(self, rewriter: &mut Rewriter, results: &[Type]) -> Option<Option<Type>> {
        let types = results.iter().map(|&ty| self.whole(rewriter, ty)).collect::<Option<Types>>()?;
        Some(if types.len() > 1 { Some(llvm::Struct::literal(rewriter, &types)) } else { types.first().copied() })
    }

    pub fn signature(self, rewriter: &mut Rewriter, types: &FunctionType) -> Option<Signature> {
        let inputs = types.inputs.iter().map(|&ty| self.parts(rewriter, ty)).collect::<Option<_>>()?;
        Some(Signature { inputs, result: self.packed(rewriter, &types.results)? })
    }

    /// What is passed for `converted`, which had the type `original`.
    pub fn argument(self, builder: &mut impl Build, original: Type, converted: Value) -> Values {
        match original.kind(builder) {
            TypeKind::MemRef(_) if self.is_bare => Values::from_elem(Descriptor::new(converted).aligned(builder), 1),
            TypeKind::MemRef(_) => Descriptor::new(converted).unpack(builder),
            TypeKind::UnrankedMemRef { .. } => {
                let descriptor = UnrankedDescriptor::new(converted);
                Values::from_slice(&[descriptor.rank(builder), descriptor.pointer(builder)])
            }
            _ => Values::from_elem(converted, 1),
        }
    }

    /// What a function returns for `converted`, which had the type `original`.
    pub fn returned(self, rewriter: &mut Rewriter, original: Type, converted: Value) -> Option<Value> {
        Some(match original.kind(rewriter) {
            TypeKind::MemRef(_) if self.is_bare => Descriptor::new(converted).allocated(rewriter),
            TypeKind::UnrankedMemRef { .. } => UnrankedDescriptor::new(converted).copy_to_heap(rewriter)?.value(),
            _ => converted,
        })
    }

    /// What the caller makes of a value that was [`returned`](Self::returned).
    pub fn received(self, rewriter: &mut Rewriter, original: Type, value: Value) -> Option<Value> {
        Some(match original.kind(rewriter) {
            TypeKind::MemRef(_) if self.is_bare => {
                let (ty, layout) = (rewriter.convert_type(original)?, Descriptor::static_layout(rewriter, original)?);
                Descriptor::from_static(rewriter, ty, &layout, value, value).value()
            }
            TypeKind::UnrankedMemRef { .. } => UnrankedDescriptor::new(value).move_to_stack(rewriter)?.value(),
            _ => value,
        })
    }
}
