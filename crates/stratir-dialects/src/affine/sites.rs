//! The places in an op where a map or a set meets its operands, so that one routine can serve every op.

use std::ops::Range;

use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_ir::affine::{AffineExpr, AffineMap, Constraint, IntegerSet};

use super::application::Application;
use super::{DmaStart, DmaWait, For, If, Parallel};

/// One map or set of an op, and the run of operands that it takes.
#[derive(Clone, Copy)]
pub struct Site {
    pub op: Op,
    /// The property or attribute that holds it.
    pub name: &'static str,
    pub attribute: Attribute,
    pub start: usize,
    pub dims: usize,
    pub symbols: usize,
}

pub const DMA_MAPS: [&str; 3] = ["src_map", "dst_map", "tag_map"];

/// The sites of an affine op, in the order of its operands.
///
/// Any op may be asked. If it has not been verified, sites may be missing or reach past its operands.
pub fn of(op: Op, ir: &Ir) -> SmallVec<[Site; 3]> {
    // The gap is the memref that comes before the operands of each map.
    let (names, mut end, gap): (&[&str], _, _) = match () {
        _ if op.is::<For>(ir) => (&["lowerBoundMap", "upperBoundMap"], 0, 0),
        _ if op.is::<Parallel>(ir) => (&["lowerBoundsMap", "upperBoundsMap"], 0, 0),
        _ if op.is::<If>(ir) => (&["condition"], 0, 0),
        _ if op.is::<DmaStart>(ir) => (&DMA_MAPS, 0, 1),
        _ if op.is::<DmaWait>(ir) => (&DMA_MAPS[2..], 0, 1),
        _ if op.is::<super::Store>(ir) || op.is::<super::VectorStore>(ir) => (&["map"], 1, 1),
        _ if op.is::<super::Apply>(ir) || op.is::<super::Min>(ir) || op.is::<super::Max>(ir) => (&["map"], 0, 0),
        _ => (&["map"], 0, 1),
    };
    let site = |&name| {
        let attribute = op.attribute(ir, name)?;
        let (dims, symbols) = input_counts(ir, attribute)?;
        let start = end + gap;
        end = start + dims + symbols;
        Some(Site { op, name, attribute, start, dims, symbols })
    };
    names.iter().map_while(site).collect()
}

/// The numbers of dimensions and symbols of a map or a set.
pub fn input_counts(context: &Context, attribute: Attribute) -> Option<(usize, usize)> {
    match attribute.kind(context) {
        AttributeKind::AffineMap(map) => Some((map.dim_count(), map.symbol_count())),
        AttributeKind::IntegerSet(set) => Some((set.dim_count(), set.symbol_count())),
        _ => None,
    }
}

impl Site {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.dims + self.symbols
    }

    pub fn operands(&self, ir: &Ir) -> Values {
        self.op.operands_in(ir, self.range())
    }

    /// The memref that the map gives subscripts of, in an op that accesses memory.
    pub fn memref(&self, ir: &Ir) -> Value {
        self.op.operand(ir, self.start - 1)
    }

    pub fn application(&self, ir: &Ir) -> Application {
        Application { map: self.map(ir), operands: self.operands(ir) }
    }

    /// Puts in another map and operands, and says whether they differ. If so, the op's sites must be found anew.
    pub fn update(&self, ir: &mut impl Edit, new: Application) -> bool {
        let (ir, op) = (ir.ir_mut(), self.op);
        if new == self.application(ir) {
            return false;
        }
        let attribute = match self.attribute.kind(ir) {
            AttributeKind::IntegerSet(old) => {
                let constraint = |(old, side): (&Constraint, &AffineExpr)| Constraint { expr: side.clone(), ..*old };
                let constraints = old.constraints().iter().zip(new.map.results()).map(constraint).collect();
                let set = IntegerSet::new(new.map.dim_count() as u32, new.map.symbol_count() as u32, constraints);
                IntegerSet::encode(ir, set)
            }
            _ => Attribute::affine_map(ir, new.map),
        };
        op.set_attribute(ir, self.name, attribute);
        match self.name {
            "lowerBoundMap" => op.set_values(ir, For::LOWER_BOUND_OPERANDS, &new.operands),
            "upperBoundMap" => op.set_values(ir, For::UPPER_BOUND_OPERANDS, &new.operands),
            _ => {
                let all = op.operands(ir);
                op.set_operands(ir, &[&all[..self.start], &new.operands, &all[self.range().end..]].concat());
            }
        }
        true
    }

    /// The map or, for a set, the map to what its constraints compare with zero.
    pub fn map(&self, context: &Context) -> AffineMap {
        match self.attribute.kind(context) {
            AttributeKind::AffineMap(map) => map.clone(),
            AttributeKind::IntegerSet(set) => {
                let sides = set.constraints().iter().map(|constraint| constraint.expr.clone()).collect();
                AffineMap::new(self.dims as u32, self.symbols as u32, sides)
            }
            _ => unreachable!("a site holds a map or a set"),
        }
    }
}
