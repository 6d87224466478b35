//! Running scalable vectors as a processor would whose `vscale` is 1.

use foldhash::HashMap;
use stratir_ir::{Attribute, Child, Context, Ir, Type, VectorType, deeper};

/// The fixed form of each type met so far.
#[derive(Default)]
struct Fixed(HashMap<Type, Type>);

impl Fixed {
    fn ty(&mut self, context: &Context, ty: Type) -> Type {
        if let Some(&fixed) = self.0.get(&ty) {
            return fixed;
        }
        let fixed = match ty.as_vector(context) {
            Some(vector) => VectorType::new(&vector.shape, vector.element).intern(context),
            None => deeper(|| {
                ty.map_children(context, |child| {
                    if let Child::Type(inner) = child {
                        *inner = self.ty(context, *inner);
                    }
                })
            }),
        };
        self.0.insert(ty, fixed);
        fixed
    }

    /// A constant keeps its attribute, since a scalable one has the same number in each lane.
    fn attribute(&mut self, context: &Context, attribute: Attribute) -> Attribute {
        attribute.as_type(context).map_or(attribute, |ty| Attribute::of_type(context, self.ty(context, ty)))
    }
}

pub(super) fn fix_lengths(ir: &mut Ir) {
    let (mut fixed, mut values, mut ops) = (Fixed::default(), Vec::new(), Vec::new());
    ir.root().walk(ir, |op| {
        let mut is_scalable = |ty| fixed.ty(ir, ty) != ty;
        let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
        let defined = op.results(ir).into_iter().chain(blocks.flat_map(|block| block.arguments(ir)));
        values.extend(defined.filter(|value| is_scalable(value.ty(ir))));
        ops.extend(op.properties(ir).filter_map(|(_, value)| value.as_type(ir)).any(is_scalable).then_some(op));
    });
    for value in values {
        let ty = fixed.ty(ir, value.ty(ir));
        value.set_type(ir, ty);
    }
    for op in ops {
        op.map_attributes(ir, |context, attribute| fixed.attribute(context, attribute));
    }
}
