mod access;
mod allocation;
mod views;

use stratir::prelude::*;

pub use self::access::*;
pub use self::allocation::*;
pub use self::views::*;

constraint! {
    /// A ranked memref whose layout can be put as strides and an offset.
    pub(crate) StridedMemRef = "a strided memref", |context, ty| {
        ty.as_memref(context).is_some_and(|memref| memref.layout.is_none() || memref.strided_layout(context).is_some())
    };
    /// A memref of rank 1.
    pub(crate) FlatMemRef = "a 1-D memref",
        |context, ty| ty.as_memref(context).is_some_and(|memref| memref.shape.len() == 1);
}

fn element(context: &Context, memref: Type) -> Option<Type> {
    memref.element(context)
}
