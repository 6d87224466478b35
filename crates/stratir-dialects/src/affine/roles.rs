//! Which values may be the dimensions and symbols of affine ops.

use foldhash::HashMap;
use stratir::passes::InlineLimit;
use stratir::prelude::*;
use stratir_ir::interfaces::{Call, Function};
use stratir_ir::{Findings, deeper};

use super::*;

/// The most that a value may be used as. Every symbol is a dimension too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Role {
    Neither,
    Dimension,
    Symbol,
}

/// Works out roles, visiting each value and region once. It holds for as long as the IR does not change.
///
/// The ops that it visits need not have been verified.
#[derive(Default)]
pub struct Roles {
    /// The role of a value within the scope that it is defined in.
    values: HashMap<Value, Role>,
    scopes: HashMap<Region, Option<Region>>,
    is_nearby: bool,
    inlining: Option<Inlining>,
}

/// The body of a function, to be judged as if it stood where a call to it does.
struct Inlining {
    body: Region,
    arguments: Values,
    call_block: Block,
}

/// How many values [`Roles::nearby`] visits.
const NEARBY: usize = 64;

impl Roles {
    /// For one rewrite, which cannot share its work with the next. It takes bounded time, and may give too low a role.
    pub fn nearby() -> Self {
        Self { is_nearby: true, ..Self::default() }
    }

    /// Whether some `Neither` may only mean that the value is too far from where it comes from.
    pub fn gave_up(&self) -> bool {
        self.is_nearby && self.values.len() >= NEARBY
    }

    /// What the caller passes for a value, and where, if that is an argument of the function being inlined.
    fn passed(&self, ir: &Ir, value: Value) -> Option<(Value, Block)> {
        let inlining = self.inlining.as_ref()?;
        value.argument_of(ir).filter(|&block| Some(block) == inlining.body.entry(ir))?;
        Some((*inlining.arguments.get(value.index(ir))?, inlining.call_block))
    }

    fn is_top_level(&self, ir: &Ir, value: Value) -> bool {
        let home = self.passed(ir, value).map_or(value, |passed| passed.0).block(ir).region(ir);
        home.parent(ir).has::<AffineScope>(ir) && self.inlining.as_ref().is_none_or(|inlining| inlining.body != home)
    }

    /// The role of a value for an op in `block`.
    pub fn of(&mut self, ir: &Ir, value: Value, block: Block) -> Role {
        if value.ty(ir) != Type::INDEX {
            return Role::Neither;
        }
        let (value, block) = self.passed(ir, value).unwrap_or((value, block));
        let (home, here) = (value.block(ir).region(ir), block.region(ir));
        if self.is_top_level(ir, value)
            || !self.is_nearby && home != here && self.scope(ir, home) != self.scope(ir, here)
        {
            return Role::Symbol;
        }
        let Some(op) = value.defining_op(ir) else {
            let owner = home.parent(ir);
            let counts = owner.is::<Parallel>(ir) || owner.is::<For>(ir) && value.index(ir) == 0;
            return if counts { Role::Dimension } else { Role::Neither };
        };
        if let Some(&role) = self.values.get(&value) {
            return role;
        }
        if self.gave_up() {
            return Role::Neither;
        }
        // A graph region may lead back to this value.
        self.values.insert(value, Role::Neither);
        let role = deeper(|| self.of_results(ir, op, value.block(ir)));
        self.values.insert(value, role);
        role
    }

    fn of_results(&mut self, ir: &Ir, op: Op, block: Block) -> Role {
        if op.has::<ConstantLike>(ir) {
            return Role::Symbol;
        }
        let keeps_dimensions = op.is::<Apply>(ir) || op.is::<DelinearizeIndex>(ir) || op.is::<LinearizeIndex>(ir);
        if matches!(op.name(ir), "memref.dim" | "tensor.dim") && self.is_fixed_size(ir, op, block) == Some(true) {
            return Role::Symbol;
        }
        let mut role = Role::Symbol;
        for operand in op.operands(ir) {
            role = role.min(self.of(ir, operand, block));
            if role == Role::Neither || role == Role::Dimension && !keeps_dimensions {
                return Role::Neither;
            }
        }
        if op.is_effect_free(ir) { role } else { Role::Neither }
    }

    /// Whether the size that a `dim` op asks for is the same throughout the scope.
    fn is_fixed_size(&mut self, ir: &Ir, dim: Op, block: Block) -> Option<bool> {
        let [mut shaped, axis] = *dim.operands(ir) else { return None };
        if self.is_top_level(ir, shaped) {
            return Some(true);
        }
        let axis = usize::try_from(axis.constant_i64(ir)?).ok()?;
        // The bound ends a cycle of casts, which a graph region allows.
        for _ in 0..64 {
            let (op, shape) = (shaped.defining_op(ir)?, shaped.ty(ir).shape(ir)?);
            let sizes = match op.name(ir) {
                "memref.cast" => {
                    shaped = *op.operands(ir).first()?;
                    continue;
                }
                "memref.alloc" => op.values(ir, Field::Operand(0)),
                "memref.view" | "memref.subview" => op.values(ir, Field::Operand(2)),
                _ => return None,
            };
            if *shape.get(axis)? != DYNAMIC {
                return Some(true);
            }
            let size = *sizes.get(shape[..axis].iter().filter(|&&size| size == DYNAMIC).count())?;
            return Some(self.of(ir, size, block) == Role::Symbol);
        }
        None
    }

    /// The region of the nearest enclosing affine scope.
    fn scope(&mut self, ir: &Ir, region: Region) -> Option<Region> {
        let owner = region.parent(ir);
        if owner.has::<AffineScope>(ir) {
            return Some(region);
        }
        if let Some(&scope) = self.scopes.get(&region) {
            return scope;
        }
        let scope = owner.parent_region(ir).and_then(|outer| deeper(|| self.scope(ir, outer)));
        self.scopes.insert(region, scope);
        scope
    }
}

/// The operands of the op's maps and sets are valid dimensions and symbols.
pub struct AffineOperands;

impl stratir_ir::Trait for AffineOperands {
    const INFO: stratir_ir::TraitInfo = stratir_ir::TraitInfo::new::<Self>().verified_with_findings(verify);
}

fn verify(op: Op, ir: &Ir, findings: &mut Findings) -> Result<()> {
    check(op, ir, findings.of())
}

fn check(op: Op, ir: &Ir, roles: &mut Roles) -> Result<()> {
    let Some(block) = op.block(ir) else { return Ok(()) };
    // An `affine.apply` is plain arithmetic wherever its result is not used as a dimension.
    let is_apply = op.is::<Apply>(ir);
    let has_symbols = !(op.is::<Prefetch>(ir) || op.is::<DmaStart>(ir) || op.is::<DmaWait>(ir));
    for site in sites::of(op, ir) {
        for index in site.range().skip(if is_apply { site.dims } else { 0 }) {
            let (value, is_symbol) = (op.operand(ir, index), has_symbols && index >= site.start + site.dims);
            let (wanted, help) = match (roles.of(ir, value, block), is_symbol) {
                (Role::Symbol, _) | (Role::Dimension, false) => continue,
                (Role::Neither, _) if is_apply => continue,
                (Role::Dimension, true) => ("symbol", "it changes in a loop; pass it as a dimension"),
                (Role::Neither, true) => ("symbol", "a symbol is defined at the top of the function, or from symbols"),
                (Role::Neither, false) => {
                    ("dimension", "compute it with `affine.apply` from symbols and affine induction variables")
                }
            };
            let error = op.error(ir, format_args!("cannot take operand #{index} as a {wanted}"));
            return Err(error.note(value.location(ir), "the operand is defined here").help(help));
        }
    }
    Ok(())
}

/// Inside a loop or a condition, what was the top level of the callee is that no longer.
fn may_inline(op: Op, ir: &Ir, call: Op) -> Option<bool> {
    let call_block = call.block(ir)?;
    if call_block.parent(ir).has::<AffineScope>(ir) {
        return Some(true);
    }
    let callee = op.ancestors(ir).find(|outer| outer.has::<AffineScope>(ir))?;
    let (_, arguments) = (callee.interface::<dyn Function>(ir)?, call.interface::<dyn Call>(ir)?.arguments(ir));
    let inlining = Some(Inlining { body: callee.region(ir, 0), arguments, call_block });
    let mut roles = Roles { inlining, ..Roles::nearby() };
    Some(check(op, ir, &mut roles).is_ok() && !roles.gave_up())
}

macro_rules! inline_limits {
    ($($op:ident)*) => {$(
        impl InlineLimit for $op {
            fn may_inline(&self, ir: &Ir, call: Op) -> bool {
                may_inline(**self, ir, call).unwrap_or(false)
            }
        }
    )*};
}
inline_limits!(Apply For Parallel If Load Store VectorLoad VectorStore Prefetch DmaStart DmaWait);
