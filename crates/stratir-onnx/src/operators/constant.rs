//! Weights and other constants.

use stratir::prelude::*;

use crate::operator::{Operator, signless};

/// A tensor that is known before the model runs: an initialiser, or a `Constant` node.
#[op("onnx.Constant", traits(Pure, ConstantLike), interfaces(Operator), format = "attr-dict $value")]
pub struct Constant {
    value: Property<Elements>,
    #[same_type(value)]
    output: Output<AnyTensor>,
}

impl Constant {
    /// Makes a list of `int64`, as axes, shapes and pads are.
    pub fn integers(builder: &mut impl Build, values: &[i64]) -> Value {
        let value = Attribute::dense(builder, &[values.len() as i64], values).expect("the shape fits the values");
        Self::build(builder, value)
    }
}

impl Operator for Constant {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        Ok(vec![self.output(ir).ty(ir)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        Ok(vec![signless(b, self.output(b))])
    }
}

pub(crate) const TABLE: super::Table = &[Constant::definition];
