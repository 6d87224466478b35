//! Translating one function: its blocks, its branches, and the choice of what to do with each op.

use std::rc::Rc;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, TrapCode};
use cranelift_frontend::Switch;
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};
use stratir_ir::traits::Pure;
use stratir_ir::{Block, Diagnostic, DominatorTree, Ir, Op, OpKind, Result, Type, Value};
use stratir_llvm::dialect::{self as llvm, Opcode};

use super::call::Convention;
use super::emit::{Emitter, Lane, Lanes, Rule};
use super::integer::Sign;
use super::memory::Frame;
use super::program::{Symbols, Target};
use super::shape::{Scalar, Shape, Shapes};
use super::{data, float, integer, unsupported};

/// Cranelift wants each trap to have a code, and nothing here tells them apart.
pub(super) const TRAP: TrapCode = TrapCode::unwrap_user(1);

/// How many ops are looked at to tell that a result is not needed.
const MAX_DEAD_OPS: usize = 64;

/// Cranelift numbers the registers of a call or a block in 16 bits.
const MAX_PASSED_LANES: usize = 1 << 14;

pub(super) struct Translator<'a, 'b> {
    pub ir: &'a Ir,
    pub symbols: &'a Symbols,
    pub shapes: &'a mut Shapes,
    pub e: Emitter<'b>,
    pub frame: Frame,
    values: HashMap<Value, Lanes>,
    blocks: HashMap<Block, clif::Block>,
}

/// Builds the function that `e` holds, and tells what it refers to.
pub(super) fn translate(ir: &Ir, symbols: &Symbols, shapes: &mut Shapes, e: Emitter, op: Op) -> Result<Vec<Target>> {
    let (values, blocks) = Default::default();
    let mut translator = Translator { ir, symbols, shapes, e, frame: Frame::default(), values, blocks };
    translator.function(op)?;
    let Emitter { mut builder, isa, targets } = translator.e;
    builder.seal_all_blocks();
    builder.finalize(isa.frontend_config());
    Ok(targets)
}

/// The rule of an elementwise op that has no properties to heed.
pub(super) fn rule(opcode: Opcode) -> Option<Rule> {
    integer::rule(opcode).or_else(|| float::rule(opcode))
}

/// The op as the kind that its opcode says it is.
pub(super) fn typed<O: OpKind>(ir: &Ir, op: Op) -> O {
    op.cast(ir).expect("the opcode is of this kind")
}

impl Translator<'_, '_> {
    fn function(&mut self, function: Op) -> Result<()> {
        let ir = self.ir;
        // Dominators come first, so that each value is made before it is used. Unreachable blocks are left out.
        let order = DominatorTree::new(ir, function.region(ir, 0)).pre_order();
        self.blocks = order.iter().map(|&block| (block, self.e.builder.create_block())).collect();
        for &block in &order[1..] {
            self.check_passed(&block.arguments(ir))?;
            for argument in block.arguments(ir) {
                let shape = self.shape(argument.ty(ir))?;
                let mut append =
                    |scalar: Scalar| self.e.builder.append_block_param(self.blocks[&block], scalar.register());
                let lanes = shape.parts.iter().map(|part| part.scalar.of(append(part.scalar))).collect();
                self.define(argument, lanes);
            }
        }

        self.e.builder.switch_to_block(self.blocks[&order[0]]);
        let convention = self.enter(function, order[0])?;
        self.plan_frame(&order);
        for (index, &block) in order.iter().enumerate() {
            if index > 0 {
                self.e.builder.switch_to_block(self.blocks[&block]);
            }
            for op in block.ops(ir) {
                self.op(op, &convention).map_err(|error| error.or_at(ir, op.location(ir)))?;
            }
        }
        Ok(())
    }

    fn op(&mut self, op: Op, convention: &Convention) -> Result<()> {
        let ir = self.ir;
        let opcode = Opcode::of(ir, op).ok_or_else(|| refusal(ir, op))?;
        match opcode {
            Opcode::Br | Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr => self.branch(op)?,
            Opcode::BlockTag => {}
            Opcode::Return => self.leave(op, convention),
            Opcode::Unreachable => _ = self.e.ins().trap(TRAP),
            Opcode::Store => self.store(typed(ir, op))?,
            Opcode::Fence => _ = self.e.ins().fence(),
            Opcode::DbgValue | Opcode::DbgDeclare | Opcode::DbgLabel | Opcode::NoAliasScopeDecl => {}
            Opcode::Intrinsic(it) if op.result_count(ir) == 0 => self.intrinsic_effect(op, it, convention)?,
            _ => {
                let lanes = self.result(op, opcode)?;
                if op.result_count(ir) > 0 {
                    self.define(op.result(ir, 0), lanes);
                }
            }
        }
        Ok(())
    }

    fn result(&mut self, op: Op, opcode: Opcode) -> Result<Lanes> {
        let ir = self.ir;
        if let Some(rule) = rule(opcode) {
            let scalar = Scalar::new(ir, op.result(ir, 0).ty(ir))?;
            return Ok(self.lanewise(op, |e, x| rule(e, x, scalar)));
        }
        Ok(match opcode {
            Opcode::Constant => self.constant(typed(ir, op))?,
            Opcode::Zero | Opcode::Undef | Opcode::Poison => {
                let shape = self.result_shape(op)?;
                self.e.zeros(&shape)
            }
            Opcode::AddressOf => self.address_of(typed::<llvm::AddressOf>(ir, op).global_name(ir))?,
            Opcode::DsoLocalEquivalent => {
                self.address_of(typed::<llvm::DsoLocalEquivalent>(ir, op).function_name(ir))?
            }
            Opcode::BlockAddress => {
                let tag = typed::<llvm::BlockAddress>(ir, op).block_addr(ir).tag;
                smallvec![self.e.constant(Scalar::POINTER, block_address(&tag))]
            }
            Opcode::CallIntrinsic => {
                let name = typed::<llvm::CallIntrinsic>(ir, op).intrin(ir).as_str(ir);
                return Err(unsupported(format_args!("this `llvm.call_intrinsic` of `{name}`")));
            }
            Opcode::UDiv => self.divide(op, Sign::Unsigned, false),
            Opcode::SDiv => self.divide(op, Sign::Signed, false),
            Opcode::URem => self.divide(op, Sign::Unsigned, true),
            Opcode::SRem => self.divide(op, Sign::Signed, true),
            Opcode::Freeze => self.operand(op, 0),
            Opcode::Select => self.lanewise(op, |e, x| e.select(x[0], x[1], x[2])),
            Opcode::ICmp => {
                let condition = integer_condition(typed::<llvm::ICmp>(ir, op).predicate(ir));
                self.lanewise(op, |e, x| e.compare(condition, x[0], x[1]))
            }
            Opcode::FCmp => {
                let predicate = typed::<llvm::FCmp>(ir, op).predicate(ir);
                self.lanewise(op, |e, x| e.compare_floats(predicate, x[0], x[1]))
            }
            Opcode::Bitcast => {
                let (from, to) = (self.shape(op.operand(ir, 0).ty(ir))?, self.result_shape(op)?);
                self.e.repack(&self.operand(op, 0), &from.parts, &to.parts)
            }
            Opcode::ExtractValue => self.extract_value(typed(ir, op))?,
            Opcode::InsertValue => self.insert_value(typed(ir, op))?,
            Opcode::ExtractElement => self.extract_element(op),
            Opcode::InsertElement => self.insert_element(op),
            Opcode::ShuffleVector => self.shuffle(typed(ir, op)),
            Opcode::Alloca => smallvec![Scalar::POINTER.of(self.alloca(typed(ir, op))?)],
            Opcode::Gep => self.element_address(typed(ir, op))?,
            Opcode::Load => self.load(typed(ir, op))?,
            Opcode::AtomicRmw => self.read_modify_write(typed(ir, op))?,
            Opcode::AtomicCmpXchg => self.compare_and_swap(op)?,
            Opcode::VaArg => {
                let shape = self.result_shape(op)?;
                self.e.next_argument(self.lane(op, 0).value, &shape)?
            }
            Opcode::Call => self.call(typed(ir, op))?,
            Opcode::Intrinsic(intrinsic) => self.intrinsic_result(op, intrinsic)?,
            _ => return Err(refusal(ir, op)),
        })
    }

    /// A divisor of zero traps, as it does in LLVM's code. But LLVM folds a constant one away, and drops a division or
    /// a lane whose result is not needed, which Cranelift would keep; there it must do no harm.
    fn divide(&mut self, op: Op, sign: Sign, remainder: bool) -> Lanes {
        let may_trap = op.result(self.ir, 0).ty(self.ir).as_vector(self.ir).is_none() && is_needed(self.ir, op);
        self.lanewise(op, |e, x| {
            let divisor = if may_trap && e.known(x[1]).is_none() { x[1] } else { e.nonzero(x[1]) };
            e.divide(sign, x[0], divisor, remainder)
        })
    }

    /// Refuses arguments that have no shape, or more lanes than Cranelift can count.
    pub fn check_passed(&mut self, arguments: &[Value]) -> Result<()> {
        let (ir, mut count) = (self.ir, 0);
        for argument in arguments {
            count += self.shape(argument.ty(ir)).map_err(|error| error.or_at(ir, argument.location(ir)))?.parts.len();
        }
        if count > MAX_PASSED_LANES {
            return Err(unsupported(format_args!("arguments of more than {MAX_PASSED_LANES} numbers in all")));
        }
        Ok(())
    }

    pub fn define(&mut self, value: Value, lanes: Lanes) {
        self.values.insert(value, lanes);
    }

    pub fn lanes(&self, value: Value) -> &[Lane] {
        &self.values[&value]
    }

    pub fn operand(&self, op: Op, index: usize) -> Lanes {
        Lanes::from_slice(self.lanes(op.operand(self.ir, index)))
    }

    /// An operand to be changed. Taking it from its only user keeps a chain of insertions linear.
    pub fn take(&mut self, value: Value) -> Lanes {
        let taken = value.has_one_use(self.ir).then(|| self.values.remove(&value));
        taken.flatten().unwrap_or_else(|| Lanes::from_slice(self.lanes(value)))
    }

    /// An operand that is a number or a pointer.
    pub fn lane(&self, op: Op, index: usize) -> Lane {
        self.lanes(op.operand(self.ir, index))[0]
    }

    pub fn shape(&mut self, ty: Type) -> Result<Rc<Shape>> {
        self.shapes.of(self.ir, ty)
    }

    pub fn result_shape(&mut self, op: Op) -> Result<Rc<Shape>> {
        self.shape(op.result(self.ir, 0).ty(self.ir))
    }

    /// Maps the first lanes of all operands, then the second lanes, and so on. A scalar stands for each lane.
    pub fn lanewise<T, C: FromIterator<T>>(&mut self, op: Op, mut map: impl FnMut(&mut Emitter, &[Lane]) -> T) -> C {
        let operands: SmallVec<[&[Lane]; 3]> = op.operands(self.ir).iter().map(|it| &self.values[it][..]).collect();
        let count = operands.iter().map(|lanes| lanes.len()).filter(|&count| count != 1).min().unwrap_or(1);
        let lane = |index: usize| {
            let lanes: SmallVec<[Lane; 3]> = operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)]).collect();
            map(&mut self.e, &lanes)
        };
        (0..count).map(lane).collect()
    }

    fn constant(&mut self, op: llvm::Constant) -> Result<Lanes> {
        let (ir, shape) = (self.ir, self.result_shape(*op)?);
        let image = data::constant(ir, self.symbols, op)?;
        let mut made: HashMap<(Scalar, u128), Lane> = HashMap::default();
        let lanes = shape.parts.iter().map(|part| {
            let (scalar, bits) = (part.scalar, image.read(part.start, part.scalar.width()));
            match image.addresses.get(&(part.start / 8)) {
                Some(&symbol) => scalar.of(self.e.address(Target::Symbol(symbol))),
                None if shape.parts.len() == 1 => self.e.constant(scalar, bits),
                None => *made.entry((scalar, bits)).or_insert_with(|| self.e.constant(scalar, bits)),
            }
        });
        Ok(lanes.collect())
    }

    fn branch(&mut self, op: Op) -> Result<()> {
        let ir = self.ir;
        // In every branch, the successors' arguments are the last operands, in order.
        let successors = op.successors(ir);
        let passed: usize = successors.iter().map(|block| block.argument_count(ir)).sum();
        let mut operands = op.operands_in(ir, op.operand_count(ir) - passed..op.operand_count(ir)).into_iter();
        let edges = successors.iter().map(|block| {
            let lanes = operands.by_ref().take(block.argument_count(ir)).flat_map(|value| self.lanes(value));
            (self.blocks[block], lanes.map(|lane| BlockArg::Value(lane.value)).collect())
        });
        let edges: SmallVec<[(clif::Block, SmallVec<[BlockArg; 8]>); 2]> = edges.collect();

        if let [(block, arguments)] = &edges[..] {
            self.e.ins().jump(*block, arguments);
        } else if op.is::<llvm::CondBr>(ir) {
            let condition = self.lane(op, 0).value;
            self.e.ins().brif(condition, edges[0].0, &edges[0].1, edges[1].0, &edges[1].1);
        } else {
            // Cranelift's switch passes no arguments, so each edge gets a block that does.
            let landings: Vec<_> = edges.iter().map(|_| self.e.builder.create_block()).collect();
            match op.cast(ir) {
                Some(switch) => self.switch(switch, &landings)?,
                None => self.indirect_branch(op, &landings),
            }
            for (landing, (block, arguments)) in landings.into_iter().zip(&edges) {
                self.e.builder.switch_to_block(landing);
                self.e.ins().jump(*block, arguments);
            }
        }
        Ok(())
    }

    fn switch(&mut self, op: llvm::Switch, landings: &[clif::Block]) -> Result<()> {
        let (ir, selector, mut switch) = (self.ir, self.lane(*op, 0), Switch::new());
        let cases = op.case_values(ir).and_then(|cases| cases.as_dense(ir)?.integers(ir));
        for (case, &landing) in cases.into_iter().flatten().zip(&landings[1..]) {
            let case = case.to_u128().unwrap_or(0) & selector.scalar.mask();
            if switch.entries().contains_key(&case) {
                return Err(op.error(ir, format_args!("has two cases for {}", selector.scalar.signed(case))));
            }
            switch.set_entry(case, landing);
        }
        switch.emit(&mut self.e.builder, selector.value, landings[0]);
        Ok(())
    }

    /// A switch on the tags of the successors, which traps on any other address.
    fn indirect_branch(&mut self, op: Op, landings: &[clif::Block]) {
        let (ir, address, mut switch) = (self.ir, self.lane(op, 0).value, Switch::new());
        for (block, &landing) in op.successors(ir).into_iter().zip(landings) {
            for tag in block.ops(ir).filter_map(|op| op.cast::<llvm::BlockTag>(ir)) {
                let case = block_address(&tag.tag(ir));
                if !switch.entries().contains_key(&case) {
                    switch.set_entry(case, landing);
                }
            }
        }
        let stray = self.e.builder.create_block();
        switch.emit(&mut self.e.builder, address, stray);
        self.e.builder.switch_to_block(stray);
        self.e.ins().trap(TRAP);
    }
}

pub(super) fn refusal(ir: &Ir, op: Op) -> Diagnostic {
    unsupported(format_args!("`{}`", op.name(ir)))
}

/// Cranelift has no addresses of blocks. A number that is not null does all that LLVM allows with one.
pub(super) fn block_address(tag: &llvm::BlockId) -> u128 {
    u128::from(tag.id) + 1
}

/// Whether the result of an op may reach a branch, a return or a side effect.
fn is_needed(ir: &Ir, op: Op) -> bool {
    let mut reached: SmallVec<[Op; 8]> = smallvec![op];
    for index in 0..MAX_DEAD_OPS {
        let Some(op) = reached.get(index) else { return false };
        for user in op.result(ir, 0).users(ir).take(MAX_DEAD_OPS) {
            if user.result_count(ir) == 0 || !user.has::<Pure>(ir) {
                return true;
            }
            reached.push(user);
        }
    }
    true
}

fn integer_condition(predicate: llvm::ICmpPredicate) -> IntCC {
    use llvm::ICmpPredicate::*;
    match predicate {
        Eq => IntCC::Equal,
        Ne => IntCC::NotEqual,
        Slt => IntCC::SignedLessThan,
        Sle => IntCC::SignedLessThanOrEqual,
        Sgt => IntCC::SignedGreaterThan,
        Sge => IntCC::SignedGreaterThanOrEqual,
        Ult => IntCC::UnsignedLessThan,
        Ule => IntCC::UnsignedLessThanOrEqual,
        Ugt => IntCC::UnsignedGreaterThan,
        Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}
