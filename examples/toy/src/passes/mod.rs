//! The passes of the Toy dialect, in the order in which they run.

mod affine;
mod pointers;
mod print;
mod shapes;

pub use self::affine::LowerToAffine;
pub use self::pointers::ConvertPointers;
pub use self::print::LowerPrint;
pub use self::shapes::{InferShape, InferShapes};
