//! The blocks of a function: numbering, phis in place of arguments, and branches.
//!
//! Everything is numbered before anything is written, so blocks may come in any order.

use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;
use stratir_ir::__private::SlotMap;
use stratir_ir::number::ApInt;

use super::initializer::Known;
use super::labels::Label;
use super::writer::{Bare, Spelt, Writer};
use crate::dialect::{BlockTag, CondBr, IndirectBr, Invoke, Opcode, PoisonValue, Switch, Void, ZeroValue, evaluate};

/// One way out of a block.
struct Edge {
    /// For a case of a switch, its value.
    case: Option<ApInt>,
    target: Block,
    values: Values,
}

/// LLVM wants the cases of a switch to differ, so one that an earlier case hides is left out. So is an edge of an
/// indirect branch that passes values to a block that an earlier edge goes to, since no address could pick it.
fn edges(op: Op, ir: &Ir, opcode: Opcode) -> SmallVec<[Edge; 2]> {
    let edge = |index, values| Edge { case: None, target: op.successor(ir, index), values };
    match opcode {
        Opcode::Br => smallvec![edge(0, op.operands(ir))],
        Opcode::CondBr => {
            let branch = CondBr::wrap(op);
            smallvec![edge(0, branch.true_dest_operands(ir)), edge(1, branch.false_dest_operands(ir))]
        }
        Opcode::Switch => {
            let (switch, mut seen) = (Switch::wrap(op), HashSet::default());
            let cases = switch.cases(ir).into_iter().filter(|case| seen.insert(case.value.clone()));
            let cases =
                cases.map(|case| Edge { case: Some(case.value), target: case.destination, values: case.operands });
            std::iter::once(edge(0, switch.default_operands(ir))).chain(cases).collect()
        }
        Opcode::Invoke => {
            let invoke = Invoke::wrap(op);
            smallvec![edge(0, invoke.normal_dest_operands(ir)), edge(1, invoke.unwind_dest_operands(ir))]
        }
        Opcode::IndirectBr => {
            let (edges, mut seen) = (IndirectBr::wrap(op).edges(ir).into_iter(), HashSet::default());
            let edges = edges.filter(|(target, values)| values.is_empty() || seen.insert(*target));
            edges.map(|(target, values)| Edge { case: None, target, values }).collect()
        }
        _ => SmallVec::new(),
    }
}

/// What is worked out about a block before it is written.
struct Plan {
    label: Label,
    /// Where its ops end in [`Layout::ops`].
    end: usize,
    /// The label that each of its edges goes to, and the value of that case.
    exits: SmallVec<[(Label, Option<ApInt>); 2]>,
    /// The label of each predecessor, and what that passes.
    incoming: Vec<(Label, Values)>,
    /// The numbers of the detours that end here.
    detours: Vec<u32>,
    /// The last block that was found to branch here.
    last_source: Option<usize>,
}

/// A phi has one value for each predecessor, so a second edge between two blocks goes through a block of its own.
struct Detour {
    /// Its phis have the numbers after this.
    number: u32,
    source: Label,
    target: usize,
    values: Values,
}

#[derive(Default)]
struct Layout {
    blocks: Vec<Plan>,
    /// All ops but the constants, each with the number of its result.
    ops: Vec<(Op, Opcode, Option<u32>)>,
    detours: Vec<Detour>,
    numbered: u32,
}

impl Layout {
    fn number(&mut self) -> u32 {
        self.numbered += 1;
        self.numbered - 1
    }

    fn connect(&mut self, ir: &Ir, region: Region) {
        let indices: SlotMap<Block, usize> = region.blocks(ir).zip(0..).collect();
        let mut start = 0;
        for source in 0..self.blocks.len() {
            let Plan { label, end, .. } = self.blocks[source];
            let Some(&(op, opcode, _)) = self.ops[std::mem::replace(&mut start, end)..end].last() else { continue };
            for Edge { case, target, values } in edges(op, ir, opcode) {
                let target = *indices.get(target).expect("a branch stays in its region");
                let mut to = self.blocks[target].label;
                if !values.is_empty() && self.blocks[target].last_source.replace(source) == Some(source) {
                    let number = self.number();
                    self.numbered += values.len() as u32;
                    self.blocks[target].detours.push(number);
                    self.detours.push(Detour { number, source: label, target, values });
                    to = Label::Number(number);
                } else if !values.is_empty() {
                    self.blocks[target].incoming.push((label, values));
                }
                self.blocks[source].exits.push((to, case));
            }
        }
    }
}

impl Writer<'_> {
    pub fn body(&mut self, region: Region) -> Result<()> {
        let ir = self.ir;
        let mut layout = self.lay_out(region)?;
        layout.connect(ir, region);
        self.cast_parameters(region);
        let mut start = 0;
        for (block, plan) in region.blocks(ir).zip(&layout.blocks) {
            if !block.is_entry(ir) {
                self.put(("\n", plan.label, ":\n"));
                self.phis(block, plan);
            }
            for &(op, opcode, result) in &layout.ops[std::mem::replace(&mut start, plan.end)..plan.end] {
                self.put(("  ", result.map(|number| ("%", number, " = "))));
                self.checked(op, |writer| {
                    if plan.exits.is_empty() && opcode != Opcode::IndirectBr || op.next(ir).is_some() {
                        writer.instruction(op, opcode);
                    } else {
                        writer.branch(op, opcode, plan);
                    }
                    writer.attachments(op, opcode);
                    Ok(())
                })?;
                self.put("\n");
            }
        }
        for &Detour { number, source, target, ref values } in &layout.detours {
            self.put(("\n", number, ":\n"));
            for (phi, &value) in (number + 1..).zip(values) {
                self.put(("  %", phi, " = phi ", value.ty(ir), " [ ", Bare(value), (", %", source, " ]\n")));
            }
            self.put(("  br label %", layout.blocks[target].label, "\n"));
        }
        Ok(())
    }

    /// Gives each block and value its number, and each constant its text.
    fn lay_out(&mut self, region: Region) -> Result<Layout> {
        let (ir, mut layout) = (self.ir, Layout::default());
        // A new table, since clearing one that a huge function has grown would cost that much for each small one.
        self.values = SlotMap::default();
        self.inlined.clear();
        let function = region.parent(ir).symbol_name(ir).expect("a function has a name");
        for block in region.blocks(ir) {
            let label = (!block.is_entry(ir)).then(|| self.label(block, function, || layout.number()));
            for argument in block.arguments(ir) {
                if label.is_some() && block.predecessors(ir).next().is_none() {
                    self.inline(argument, Known::Attribute(PoisonValue {}.intern(ir)));
                } else {
                    self.values.insert(argument, Spelt::Register(layout.number()));
                }
            }
            let label = label.unwrap_or_else(|| Label::Number(layout.number()));
            for op in block.ops(ir).filter(|op| !op.is::<BlockTag>(ir)) {
                let opcode = Opcode::of(ir, op).ok_or_else(|| super::foreign(op, ir))?;
                let mut result = (op.result_count(ir) > 0).then(|| op.result(ir, 0));
                let constant = result.and_then(|_| {
                    self.constant_result(op, opcode).map(Known::Attribute).or_else(|| self.rearranged(op, opcode))
                });
                if let Some((result, value)) = result.zip(constant) {
                    self.checked(op, |writer| {
                        writer.inline(result, value);
                        Ok(())
                    })?;
                    continue;
                }
                if let Some((result, same)) = result.zip(self.unchanged(op, opcode)) {
                    self.values.insert(result, same);
                    continue;
                }
                // In LLVM 22 this call returns nothing, though the op has a result.
                let ends = |_: &mut Value| opcode == Opcode::Intrinsic(crate::dialect::Intrinsic::CoroEnd);
                if let Some(result) = result.take_if(ends).filter(|result| result.users(ir).next().is_some()) {
                    self.inline(result, Known::Attribute(ZeroValue {}.intern(ir)));
                }
                let result = result.filter(|result| opcode != Opcode::InlineAsm || !result.ty(ir).is::<Void>(ir));
                let number = result.map(|_| layout.number());
                result.zip(number).inspect(|&(result, number)| _ = self.values.insert(result, Spelt::Register(number)));
                layout.ops.push((op, opcode, number));
            }
            let (exits, incoming, detours) = Default::default();
            layout.blocks.push(Plan { label, end: layout.ops.len(), exits, incoming, detours, last_source: None });
        }
        Ok(layout)
    }

    /// What an op gives if it is a constant, or scalar arithmetic on constants, which LLVM's own builder folds too.
    fn constant_result(&self, op: Op, opcode: Opcode) -> Option<Attribute> {
        let ir = self.ir;
        let known = |index| match self.values.get(op.operand(ir, index))? {
            Spelt::Inline(constant, _) => constant.attribute(),
            Spelt::Register(_) | Spelt::Cast(_) => None,
        };
        match op.operand_count(ir) {
            0 if opcode == Opcode::NoneToken => Some(ZeroValue {}.intern(ir)),
            0 => op.result(ir, 0).constant(ir),
            1 => evaluate(op, ir, opcode, &[known(0)?]),
            2 => evaluate(op, ir, opcode, &[known(0)?, known(1)?]),
            _ => None,
        }
    }

    /// The operand of a cast that does nothing, unless that comes from a block that is yet to be numbered.
    fn unchanged(&self, op: Op, opcode: Opcode) -> Option<Spelt> {
        let ir = self.ir;
        let source = matches!(opcode, Opcode::Bitcast | Opcode::AddrSpaceCast).then(|| op.operand(ir, 0))?;
        self.values.get(source).filter(|_| source.ty(ir) == op.result(ir, 0).ty(ir)).cloned()
    }

    fn inline(&mut self, value: Value, constant: Known) {
        let (start, kept) = (self.out.len(), self.inlined.len());
        self.known(value.ty(self.ir), &constant);
        self.inlined.push_str(&self.out[start..]);
        self.out.truncate(start);
        self.values.insert(value, Spelt::Inline(constant.into(), kept..self.inlined.len()));
    }

    fn phis(&mut self, block: Block, plan: &Plan) {
        let ir = self.ir;
        for (index, argument) in block.arguments(ir).into_iter().enumerate() {
            let Some(&Spelt::Register(number)) = self.values.get(argument) else { return };
            let ty = argument.ty(ir);
            self.put(("  %", number, " = "));
            if plan.incoming.is_empty() {
                // Only cases that were left out come here.
                self.put(("freeze ", ty, " poison\n"));
                continue;
            }
            self.put(("phi ", ty, " "));
            for &detour in plan.detours.iter().rev() {
                self.put(("[ %", detour + 1 + index as u32, ", %", detour, " ], "));
            }
            self.separated(plan.incoming.iter().rev(), |writer, (label, values)| {
                writer.put(("[ ", Bare(values[index]), ", %", *label, " ]"));
            });
            self.put("\n");
        }
    }

    fn branch(&mut self, op: Op, opcode: Opcode, plan: &Plan) {
        let ir = self.ir;
        let label = |index: usize| ("label %", plan.exits[index].0);
        match opcode {
            Opcode::Br => self.put(("br ", label(0))),
            Opcode::CondBr => self.put(("br ", op.operand(ir, 0), ", ", label(0), ", ", label(1))),
            Opcode::Invoke => {
                self.invoke(Invoke::wrap(op));
                self.put((" to ", label(0), " unwind ", label(1)));
            }
            Opcode::IndirectBr => {
                self.put(("indirectbr ", op.operand(ir, 0), ", ["));
                self.separated((0..plan.exits.len()).map(label), Self::put);
                self.put("]");
            }
            _ => {
                let ty = op.operand(ir, 0).ty(ir);
                self.put(("switch ", op.operand(ir, 0), ", ", label(0), " [\n"));
                for (target, case) in &plan.exits[1..] {
                    self.put(("    ", ty, " "));
                    case.iter().for_each(|case| self.integer(ty, case, ty));
                    self.put((", label %", *target, "\n"));
                }
                self.put("  ]");
            }
        }
        if plan.exits.len() == op.successor_count(ir) {
            self.branch_metadata(op);
        }
    }
}
