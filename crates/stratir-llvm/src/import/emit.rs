//! Makes the ops of a body. Blocks keep their order, but are filled in reverse post-order, so that a value is made
//! before its uses.

use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_dialects::cf::Case;

use super::Importer;
use super::body::{BasicBlock, Instruction, Statements};
use super::constants::{Constant, members};
use super::instructions::{Form, Operand, Operation};
use super::lexer::{Kind, Parsed, fault};
use super::outline::SymbolId;
use crate::dialect::{self as llvm, BlockId, Gep, GepIndex, Struct};

/// The block that is being filled.
#[derive(Clone, Copy)]
struct Current<'a, 's> {
    slot: u32,
    block: Block,
    instructions: &'a [Instruction<'s>],
}

impl<'s> Importer<'s> {
    fn block_index(&self, slot: u32) -> Parsed<usize> {
        let slot = &self.body.slots[slot as usize];
        match slot.block {
            Some(0) => fault(self.body.at, "nothing can branch to the entry block"),
            Some(index) => Ok(index),
            None => fault(self.body.at, format!("%{} is a value, not a block", slot.name.string())),
        }
    }

    fn post_order(&mut self, instructions: &[Instruction]) -> Parsed<Vec<usize>> {
        let (mut order, mut seen, mut path) = (Vec::new(), vec![false; self.body.blocks.len()], vec![(0, 0)]);
        while let Some((index, next)) = path.pop() {
            let terminator = &instructions[self.body.blocks[index].instructions.end - 1];
            self.body.at = terminator.at;
            let Some(operand) = terminator.operation.operands.get(next) else {
                order.push(index);
                continue;
            };
            path.push((index, next + 1));
            if let Some(slot) = operand.block() {
                let target = self.block_index(slot)?;
                path.extend((!std::mem::replace(&mut seen[target], true)).then_some((target, 0)));
            }
        }
        Ok(order)
    }

    pub(super) fn emit_body(&mut self, function: SymbolId, entry: Block, statements: &mut Statements<'s>) -> Parsed {
        let Statements { instructions, records } = statements;
        let order = self.post_order(instructions)?;
        order.iter().for_each(|&index| self.body.blocks[index].made = Some(entry));
        let region = entry.region(&self.ir);
        for made in self.body.blocks[1..].iter_mut().filter_map(|block| block.made.as_mut()) {
            *made = region.add_block(&mut self.ir, &[]);
        }
        self.emit_tags(function)?;
        for &index in order.iter().rev() {
            let BasicBlock { slot, instructions: range, made } = self.body.blocks[index].clone();
            let current = Current { slot, block: made.unwrap_or(entry), instructions };
            let mut record = records.partition_point(|record| record.0 < range.start);
            for index in range {
                while let Some((_, next)) = records.get_mut(record).filter(|record| record.0 == index) {
                    next.take().map_or(Ok(()), |next| self.debug_record(next, current.block))?;
                    record += 1;
                }
                self.emit(&instructions[index], current)?;
            }
        }
        Ok(())
    }

    fn emit_tags(&mut self, function: SymbolId) -> Parsed {
        let mut tags: Vec<_> = self.outline.tags.get(&function).into_iter().flatten().collect();
        tags.sort();
        for (key, &id) in tags {
            let slot = self.body.find(key);
            let Some(block) = slot.and_then(|slot| self.body.blocks[slot.block?].made) else {
                let at = slot.map_or(self.outline.symbols[function].token.at, |slot| slot.name.at);
                return fault(at, "the address is taken of a block that cannot be reached");
            };
            let mut state = OpState::new(llvm::BlockTag::definition(), Location::UNKNOWN);
            state.set(self.context, "tag", BlockId { id }.intern(self.context));
            self.ir.create(InsertionPoint::End(block), &state);
        }
        Ok(())
    }

    /// The value that metadata holds at an offset, unless it is in a block that cannot be reached.
    pub(super) fn value_at(&mut self, at: u32) -> Parsed<Option<Value>> {
        let lexer = &mut self.lexer(at);
        let ty = self.ty(lexer)?;
        match lexer.take(Kind::Local) {
            Some(name) => match self.body.find(&name.key()) {
                Some(slot) => Ok(slot.value),
                None => fault(name.at, format!("%{} is not defined", name.string())),
            },
            None => self.constant(lexer, ty).and_then(|id| self.materialize(id)).map(Some),
        }
    }

    #[inline]
    fn value(&mut self, operand: Operand) -> Parsed<Value> {
        let (slot, ty) = match operand {
            Operand::Constant(id) => return self.materialize(id),
            Operand::Local(slot, ty) => (&self.body.slots[slot as usize], ty),
            Operand::Block(_) | Operand::Callee(..) => unreachable!("the form of an operation keeps these apart"),
        };
        let problem = match slot.value {
            Some(value) if value.ty(&self.ir) == ty => return Ok(value),
            Some(value) => {
                format!("has type `{}`, not `{}`", value.ty(&self.ir).display(self.context), ty.display(self.context))
            }
            None if slot.block.is_some() => "is a block, not a value".to_owned(),
            None => "is used where it has not been computed".to_owned(),
        };
        fault(self.body.at, format!("%{} {problem}", slot.name.string()))
    }

    fn bare_state(&self, operation: &Operation, location: Location) -> OpState {
        let mut state = OpState::new(operation.definition, location);
        self.describe(operation, &mut state);
        state
    }

    #[inline]
    fn describe(&self, operation: &Operation, state: &mut OpState) {
        operation.ty.inspect(|&ty| state.result_types.push(ty));
        operation.properties.iter().for_each(|&(name, value)| state.set(self.context, name, value));
    }

    /// The op for what has only values as operands.
    pub(super) fn state(&mut self, operation: &Operation, location: Location) -> Parsed<OpState> {
        let mut state = OpState::new(operation.definition, location);
        self.fill(operation, &mut state).map(|()| state)
    }

    #[inline]
    fn fill(&mut self, operation: &Operation, state: &mut OpState) -> Parsed {
        self.describe(operation, state);
        for &operand in &operation.operands {
            state.operands.push(self.value(operand)?);
        }
        if operation.form == Form::Gep { self.fix_struct_indices(operation, state) } else { Ok(()) }
    }

    fn fix_struct_indices(&self, gep: &Operation, state: &mut OpState) -> Parsed {
        let context = self.context;
        let mut ty = gep.property("elem_type").and_then(|ty| ty.as_type(context));
        let mut indices: SmallVec<[_; 4]> = state.operands.drain(1..).map(GepIndex::Value).collect();
        for (index, operand) in indices.iter_mut().zip(&gep.operands[1..]).skip(1) {
            let mut field = 0;
            if ty.is_some_and(|ty| ty.is::<Struct>(context)) {
                let number = operand.constant().and_then(|id| match &self.constants[id] {
                    Constant::Zero => Some(0),
                    Constant::Aggregate(lanes) => self.constants.scalar(*lanes.first()?)?.as_i64(context),
                    _ => self.constants.scalar(id)?.as_i64(context),
                });
                let Some(number @ 0..0x7FFF_FFFF) = number else {
                    return fault(self.body.at, "an index into a struct must be a constant, and not negative");
                };
                (*index, field) = (GepIndex::Constant(number as i32), number as usize);
            }
            ty = ty.and_then(|ty| members(context, ty, field)?.1);
        }
        let (dynamic, raw) = Gep::split(&indices);
        state.operands.extend(dynamic);
        state.set_property(Gep::RAW_CONSTANT_INDICES, Attribute::i32_array(context, &raw));
        Ok(())
    }

    /// The block that an operand names, and what its phis take from the current one.
    fn edge(&mut self, target: Operand, current: Current) -> Parsed<(Block, Values)> {
        let target = self.target(target)?;
        let mut values = Values::new();
        for incoming in incoming(&target, current) {
            values.push(self.value(incoming?)?);
        }
        Ok((target.made.expect("a successor is reachable"), values))
    }

    fn target(&self, target: Operand) -> Parsed<BasicBlock> {
        let slot = target.block().expect("the form of the operation has a block here");
        Ok(self.body.blocks[self.block_index(slot)?].clone())
    }

    fn emit(&mut self, instruction: &Instruction<'s>, current: Current) -> Parsed {
        let Instruction { at, result, operation, attachments } = instruction;
        self.body.at = *at;
        let location = if attachments.is_empty() { Location::UNKNOWN } else { self.location(attachments)? };
        let (location, end) = (self.place(*at, location), InsertionPoint::End(current.block));
        let op = match operation.form {
            Form::Phi => {
                let is_first = current.block.last_op(&self.ir).is_none_or(|op| op.is::<llvm::BlockTag>(&self.ir));
                let Some((ty, slot)) =
                    operation.ty.zip(*result).filter(|_| is_first && Some(current.block) != self.body.entry)
                else {
                    return fault(*at, "a phi must have a value, and come first in a block other than the entry");
                };
                self.body.slots[slot as usize].value = Some(current.block.add_argument(&mut self.ir, ty, location));
                for (name, _) in attachments.iter().filter(|attachment| attachment.0 != "dbg") {
                    self.dropped(*at, format_args!("`!{name}` on a phi"));
                }
                return Ok(());
            }
            Form::Plain | Form::Gep => {
                let mut state = OpState::new(operation.definition, location);
                self.fill(operation, &mut state)?;
                self.ir.create(end, &state)
            }
            Form::Lifetime => {
                let mut state = self.state(operation, location)?;
                let Some(alloca) = self.allocation(state.operands[0]) else {
                    self.dropped(*at, "a lifetime marker on something other than an `alloca`");
                    return Ok(());
                };
                state.operands[0] = alloca;
                self.ir.create(end, &state)
            }
            Form::Branch => self.emit_branch(operation, location, current)?,
            Form::Switch => self.emit_switch(operation, location, current)?,
            Form::Call(count) => self.emit_call(instruction, count, location, current)?,
        };
        if let Some(slot) = *result {
            self.body.slots[slot as usize].value = Some(op.result(&self.ir, 0));
        }
        if attachments.is_empty() { Ok(()) } else { self.annotate(op, attachments) }
    }

    /// The `alloca` whose very address a pointer is.
    fn allocation(&self, mut pointer: Value) -> Option<Value> {
        let ir = &self.ir;
        let is_zero = |index| match index {
            GepIndex::Constant(index) => index == 0,
            GepIndex::Value(index) => {
                index.defined_by::<llvm::Constant>(ir).is_some_and(|index| index.value(ir).as_i64(ir) == Some(0))
            }
        };
        loop {
            let op = pointer.defining_op(ir)?;
            let is_cast = op.is::<llvm::Bitcast>(ir) || op.is::<llvm::AddrSpaceCast>(ir);
            if !is_cast && !op.cast::<Gep>(ir).is_some_and(|gep| gep.indices(ir).all(is_zero)) {
                return op.is::<llvm::Alloca>(ir).then_some(pointer);
            }
            pointer = op.operand(ir, 0);
        }
    }

    fn emit_branch(&mut self, branch: &Operation, location: Location, current: Current) -> Parsed<Op> {
        let mut state = self.bare_state(branch, location);
        let (chooser, targets) = branch.operands.split_at(usize::from(branch.operands[0].block().is_none()));
        let is_indirect = branch.definition == llvm::IndirectBr::definition();
        if is_indirect {
            self.value(chooser[0])?;
        }
        let mut counts = SmallVec::<[usize; 3]>::from_slice(&[1]);
        for &target in targets {
            let (block, values) = self.edge(target, current)?;
            state.successors.push(block);
            counts.push(values.len());
            state.operands.extend(values);
        }
        if let Some(&chooser) = chooser.first() {
            state.operands.insert(0, self.value(chooser)?);
        }
        if is_indirect {
            let counts: Vec<_> = counts[1..].iter().map(|&count| count as i32).collect();
            state.set(self.context, "indbr_operand_segments", Attribute::i32_array(self.context, &counts));
        } else {
            state.set_operand_counts(self.context, &counts);
        }
        Ok(self.ir.create(InsertionPoint::End(current.block), &state))
    }

    fn emit_switch(&mut self, switch: &Operation, location: Location, current: Current) -> Parsed<Op> {
        let value = self.value(switch.operands[0])?;
        let (default, forwarded) = self.edge(switch.operands[1], current)?;
        let mut cases = Vec::new();
        for &[case, target] in switch.operands[2..].as_chunks::<2>().0 {
            let value = case.constant().and_then(|id| self.constants.scalar(id)?.as_integer(self.context));
            let (destination, operands) = self.edge(target, current)?;
            cases.push(Case { value: value.expect("a case was read as a number").clone(), destination, operands });
        }
        let builder = &mut Builder::new(&mut self.ir, InsertionPoint::End(current.block), location);
        Ok(*llvm::Switch::with_cases(builder, value, default, &forwarded, &cases))
    }

    fn emit_call(&mut self, call: &Instruction, count: usize, location: Location, current: Current) -> Parsed<Op> {
        let (operation, context, end) = (&call.operation, self.context, InsertionPoint::End(current.block));
        let mut state = self.bare_state(operation, location);
        let is_invoke = operation.definition == llvm::Invoke::definition();
        let (operands, targets) = operation.operands.split_at(operation.operands.len() - 2 * usize::from(is_invoke));
        for &operand in operands {
            state.operands.push(match operand {
                Operand::Callee(symbol, ty) => {
                    let name = self.symbol_name(symbol);
                    llvm::AddressOf::build(&mut Builder::new(&mut self.ir, end, location), ty, name)
                }
                _ => self.value(operand)?,
            });
        }
        let bundled = operands.len() - count;
        let &[normal, unwind] = targets else {
            state.set_operand_counts(context, &[count, bundled]);
            return Ok(self.ir.create(end, &state));
        };
        // An op cannot pass its own result to a block, so a block in between does that.
        let is_result = |operand| matches!(operand, Ok(Operand::Local(slot, _)) if Some(slot) == call.result);
        let target = self.target(normal)?;
        let detour = target.made.filter(|_| incoming(&target, current).any(is_result));
        let detour = detour.map(|block| block.add_before(&mut self.ir, &[]));
        let (pad, to_pad) = self.edge(unwind, current)?;
        let (next, to_next) = match detour {
            Some(detour) => (detour, Values::new()),
            None => self.edge(normal, current)?,
        };
        state.set_operand_counts(context, &[count, to_next.len(), to_pad.len(), bundled]);
        state.operands.insert_many(count, to_next.into_iter().chain(to_pad));
        state.successors.extend([next, pad]);
        let invoke = self.ir.create(end, &state);
        if let Some((detour, slot)) = detour.zip(call.result) {
            self.body.slots[slot as usize].value = Some(invoke.result(&self.ir, 0));
            let (next, operands) = self.edge(normal, current)?;
            let mut branch = OpState::new(llvm::Br::definition(), location);
            branch.operands = operands;
            branch.successors.push(next);
            self.ir.create(InsertionPoint::End(detour), &branch);
        }
        Ok(invoke)
    }
}

/// What each phi of `target` takes from the current block.
fn incoming<'a>(target: &BasicBlock, current: Current<'a, '_>) -> impl Iterator<Item = Parsed<Operand>> + 'a {
    let (instructions, slot) = (&current.instructions[target.instructions.clone()], current.slot);
    let phis: SmallVec<[_; 8]> = instructions
        .iter()
        .take_while(|phi| phi.operation.form == Form::Phi)
        .map(|phi| (phi.at, phi.operation.operands.as_chunks::<2>().0))
        .collect();
    phis.into_iter().map(move |(at, pairs)| match pairs.binary_search_by_key(&Some(slot), |pair| pair[1].block()) {
        Ok(index) => Ok(pairs[index][0]),
        Err(_) => fault(at, "this phi has no value for one of the blocks that branch here"),
    })
}
