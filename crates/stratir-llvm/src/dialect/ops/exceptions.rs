//! Calls that may unwind, and the code that runs when they do.

use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::interfaces::{self, Branch, Callee};

use super::CallSite;
use crate::dialect::constraints::Compatible;
use crate::dialect::{CConv, Function, syntax, verify};

/// Calls a function as `llvm.call` does, and then goes to one block if that returns and to another if it unwinds.
/// The second block starts with a `llvm.landingpad`.
///
/// ```mlir
/// %y = llvm.invoke @parse(%text) to ^done unwind ^failed : (!llvm.ptr) -> i32
/// ```
#[op(
    "llvm.invoke",
    traits(Terminator),
    interfaces(Branch, interfaces::Call),
    parse = syntax::parse_invoke,
    print = syntax::print_invoke,
    verify = verify::invoke
)]
pub struct Invoke {
    /// The type of the callee, if that is variadic.
    var_callee_type: Option<Property<TypeOf<Function>>>,
    /// The function; without it, the first operand points to one.
    callee: Option<Property<FlatSymbol>>,
    callee_operands: Vec<Operand<Compatible>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    normal_dest_operands: Vec<Operand<Compatible>>,
    unwind_dest_operands: Vec<Operand<Compatible>>,
    /// How often the callee returns, relative to how often it unwinds.
    branch_weights: Option<Property<Vec<i32>>>,
    #[name("CConv")]
    #[default(CConv::C)]
    cconv: Property<CConv>,
    /// The operands of all bundles, in a row.
    op_bundle_operands: Vec<Operand<Compatible>>,
    #[default(Vec::new())]
    op_bundle_sizes: Property<Vec<i32>>,
    op_bundle_tags: Option<Property<ArrayOf<Name>>>,
    result: Option<Output<Compatible>>,
    normal_dest: Successor,
    unwind_dest: Successor,
}

impl Invoke {
    const FORWARDED: [Field; 2] = [Self::NORMAL_DEST_OPERANDS, Self::UNWIND_DEST_OPERANDS];
}

impl Branch for Invoke {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        self.field_range(ir, Self::FORWARDED[index])
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        self.set_values(ir, Self::FORWARDED[index], values);
    }
}

impl interfaces::Call for Invoke {
    fn callee(&self, ir: &Ir) -> Callee {
        CallSite::of(ir, **self).target(ir)
    }

    fn arguments(&self, ir: &Ir) -> Values {
        CallSite::of(ir, **self).arguments
    }
}

/// Receives an exception, in the form that the function's `personality` gives it. A clause that is a pointer catches
/// the type that it describes, or anything if it is null; one that is an array lists the types that may pass.
///
/// ```mlir
/// %exception = llvm.landingpad cleanup (catch %type_info : !llvm.ptr) : !llvm.struct<(ptr, i32)>
/// ```
#[op(
    "llvm.landingpad",
    parse = syntax::parse_landingpad,
    print = syntax::print_landingpad,
    verify = verify::landingpad
)]
pub struct Landingpad {
    /// Makes every exception stop here, caught or not.
    cleanup: Property<Flag>,
    clauses: Vec<Operand<Compatible>>,
    res: Output<Compatible>,
}

/// Goes on unwinding with an exception that a `llvm.landingpad` gave.
#[op("llvm.resume", traits(Terminator), format = "$value attr-dict `:` type($value)")]
pub struct Resume {
    value: Operand<Compatible>,
}
