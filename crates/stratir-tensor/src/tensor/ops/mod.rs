mod elements;
mod shapes;
mod slices;

use stratir::prelude::*;

pub use self::elements::*;
pub use self::shapes::*;
pub use self::slices::*;

constraint! {
    /// A tensor of rank 1.
    pub(crate) FlatTensor = "a 1-D tensor",
        |context, ty| ty.as_tensor(context).is_some_and(|tensor| tensor.shape.len() == 1);
}

fn element(context: &Context, tensor: Type) -> Option<Type> {
    tensor.element(context)
}
