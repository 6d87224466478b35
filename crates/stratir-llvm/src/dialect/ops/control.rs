//! Branches and returns.

use std::ops::Range;

use stratir::passes::InlineReturn;
use stratir::prelude::*;
use stratir_dialects::cf::{Case, switch};
use stratir_ir::interfaces::Branch;

use crate::dialect::constraints::Compatible;
use crate::dialect::syntax::SwitchCases;
use crate::dialect::{LoopAnnotation, verify};

/// Goes to another block.
#[op(
    "llvm.br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"
)]
pub struct Br {
    dest_operands: Vec<Operand<Compatible>>,
    loop_annotation: Option<Property<LoopAnnotation>>,
    dest: Successor,
}

impl Branch for Br {
    fn forwarded(&self, ir: &Ir, _: usize) -> Range<usize> {
        0..self.operand_count(ir)
    }

    fn set_forwarded(&self, ir: &mut Ir, _: usize, values: &[Value]) {
        self.set_operands(ir, values);
    }
}

/// Goes to one of two blocks.
#[op(
    "llvm.cond_br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$condition (`weights` `(` $branch_weights^ `)`)?
        `,` $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)?
        `,` $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict",
    verify = verify::weights
)]
pub struct CondBr {
    condition: Operand<I1>,
    true_dest_operands: Vec<Operand<Compatible>>,
    false_dest_operands: Vec<Operand<Compatible>>,
    /// How often each way is taken, relative to the other.
    branch_weights: Option<Property<Vec<i32>>>,
    loop_annotation: Option<Property<LoopAnnotation>>,
    true_dest: Successor,
    false_dest: Successor,
}

impl CondBr {
    const FORWARDED: [Field; 2] = [Self::TRUE_DEST_OPERANDS, Self::FALSE_DEST_OPERANDS];
}

impl Branch for CondBr {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        self.field_range(ir, Self::FORWARDED[index])
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        self.set_values(ir, Self::FORWARDED[index], values);
    }
}

/// Goes to the block listed for an integer, or to the default one.
///
/// ```mlir
/// llvm.switch %kind : i32, ^other [
///   0: ^zero,
///   1: ^one(%x : f32)
/// ]
/// ```
#[op(
    "llvm.switch",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$value `:` type($value) `,` $default_destination (`(` $default_operands^ `:` type($default_operands) `)`)?
        custom<SwitchCases>($case_values, $case_destinations, $case_operands, type($case_operands),
        $case_operand_segments)
        attr-dict",
    verify = verify::switch
)]
pub struct Switch {
    value: Operand<SignlessInteger>,
    default_operands: Vec<Operand<AnyType>>,
    /// The operands of all cases, in a row.
    case_operands: Vec<Operand<AnyType>>,
    case_values: Option<Property<Elements>>,
    /// How many operands each case has.
    case_operand_segments: Property<Vec<i32>>,
    /// How often the default and each case are taken, relative to each other.
    branch_weights: Option<Property<Vec<i32>>>,
    default_destination: Successor,
    case_destinations: Vec<Successor>,
}

impl Switch {
    /// Makes the op from a list of cases, whose values are as wide as `value`.
    #[track_caller]
    pub fn with_cases(
        builder: &mut impl Build,
        value: Value,
        default: Block,
        default_operands: &[Value],
        cases: &[Case],
    ) -> Self {
        let op = Self::create(builder, value, default_operands, &[], Vec::new(), default, &switch::destinations(cases));
        switch::fill(*op, builder.ir_mut(), cases);
        op
    }

    /// The cases, without the default.
    pub fn cases(self, ir: &Ir) -> Vec<Case> {
        switch::cases(*self, ir)
    }
}

impl Branch for Switch {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        switch::forwarded(**self, ir, index)
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        switch::set_forwarded(**self, ir, index, values);
    }

    fn all_forwarded(&self, ir: &Ir, count: usize) -> Vec<Range<usize>> {
        switch::all_forwarded(**self, ir, count)
    }

    fn set_all_forwarded(&self, ir: &mut Ir, lists: &[Values]) {
        switch::set_all_forwarded(**self, ir, lists);
    }
}

/// Ends a function or the initializer of a global, and gives its value.
#[op(
    "llvm.return",
    traits(Pure, ReturnLike),
    interfaces(InlineReturn),
    format = "attr-dict ($arg^ `:` type($arg))?",
    verify = verify::return_
)]
pub struct Return {
    arg: Option<Operand<Compatible>>,
}

impl InlineReturn for Return {
    fn branch_to(&self, builder: &mut Builder, target: Block) {
        let values = self.operands(builder);
        Br::create(builder, &values, target);
    }
}

/// Says that control never gets here.
#[op("llvm.unreachable", traits(Terminator), format = "attr-dict")]
pub struct Unreachable {}
