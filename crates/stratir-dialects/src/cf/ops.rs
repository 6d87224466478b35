use std::ops::Range;

use stratir::prelude::*;
use stratir_ir::interfaces::Branch;
use stratir_ir::number::ApInt;

use super::syntax::Targets;
use super::{canonicalize, switch, verify};

/// Stops the program with a message unless a condition holds.
///
/// ```mlir
/// cf.assert %in_range, "the index is out of range"
/// ```
#[op("cf.assert", format = "$arg `,` $msg attr-dict", canonicalize(canonicalize::true_assertion))]
pub struct Assert {
    arg: Operand<I1>,
    msg: Property<Name>,
}

/// Goes on at another block, and gives values to its arguments.
///
/// ```mlir
/// cf.br ^loop(%zero : i32)
/// ```
#[op(
    "cf.br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict",
    canonicalize(canonicalize::merge_successor, canonicalize::skip_pass_through)
)]
pub struct Br {
    dest_operands: Vec<Operand<AnyType>>,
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

/// Goes on at the first block if the condition is true, and at the second if it is false.
///
/// ```mlir
/// cf.cond_br %done weights([1, 99]), ^exit(%sum : i32), ^loop
/// ```
#[op(
    "cf.cond_br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? `,`
        $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict",
    verify = verify::branch_weights,
    canonicalize(
        canonicalize::constant_condition,
        canonicalize::skip_pass_through,
        canonicalize::same_successors,
        canonicalize::repeated_condition,
        canonicalize::known_condition,
        canonicalize::unreachable_successor
    )
)]
pub struct CondBr {
    condition: Operand<I1>,
    true_dest_operands: Vec<Operand<AnyType>>,
    false_dest_operands: Vec<Operand<AnyType>>,
    /// How often each edge is taken, relative to the other.
    branch_weights: Option<Property<Vec<i32>>>,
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

/// Goes on at the block of the first case that equals an integer, or at the default block if none does.
///
/// ```mlir
/// cf.switch %code : i32, [
///   default: ^other,
///   0: ^done(%x : f32),
///   -1: ^failed
/// ]
/// ```
#[op(
    "cf.switch",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$flag `:` type($flag) `,` `[` `\n` `` custom<Targets>($default_destination, $default_operands,
        type($default_operands), $case_values, $case_destinations, $case_operands, type($case_operands),
        $case_operand_segments) `]` attr-dict",
    verify = switch::verify,
    canonicalize(
        canonicalize::decided_switch,
        canonicalize::redundant_cases,
        canonicalize::skip_pass_through,
        canonicalize::repeated_switch
    )
)]
pub struct Switch {
    flag: Operand<AnyInteger>,
    default_operands: Vec<Operand<AnyType>>,
    /// The operands of all cases, in a row.
    case_operands: Vec<Operand<AnyType>>,
    /// A vector with the value of each case; absent if there are no cases.
    case_values: Option<Property<Elements>>,
    /// How many of the case operands belong to each case.
    case_operand_segments: Property<Vec<i32>>,
    default_destination: Successor,
    case_destinations: Vec<Successor>,
}

/// One case of a [`Switch`].
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Case {
    /// The value that selects the case. It has the width of the flag.
    pub value: ApInt,
    /// The block to go on at.
    pub destination: Block,
    /// The values for that block's arguments.
    pub operands: Values,
}

impl Switch {
    /// Makes a switch on `flag` with these cases.
    #[track_caller]
    pub fn with_cases(
        builder: &mut impl Build,
        flag: Value,
        default: Block,
        default_operands: &[Value],
        cases: &[Case],
    ) -> Self {
        let op = Self::create(builder, flag, default_operands, &[], Vec::new(), default, &switch::destinations(cases));
        switch::fill(*op, builder.ir_mut(), cases);
        op
    }

    /// The cases, in order.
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
