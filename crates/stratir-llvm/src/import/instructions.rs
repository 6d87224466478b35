//! The syntax of instructions other than calls, and of constant expressions, which are instructions in brackets.

use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_ir::OpDefinition;
use stratir_ir::text::Enumeration;

use super::Importer;
use super::constants::{Constant, ConstantId, MAX_LANES};
use super::lexer::{Kind, Lexer, Parsed, fault};
use super::outline::SymbolId;
use crate::dialect::{
    self as llvm, AtomicBinOp, AtomicOrdering, FCmpPredicate, FastmathFlags, GepNoWrapFlags, ICmpPredicate,
    IntegerOverflowFlags, Struct,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    /// A value by its slot in the body, and the type that this use gives it.
    Local(u32, Type),
    Constant(ConstantId),
    /// A block by its slot in the body.
    Block(u32),
    /// The address of a function that is called with another type than its own.
    Callee(SymbolId, Type),
}

impl Operand {
    pub fn constant(self) -> Option<ConstantId> {
        if let Self::Constant(id) = self { Some(id) } else { None }
    }

    pub fn block(self) -> Option<u32> {
        if let Self::Block(slot) = self { Some(slot) } else { None }
    }
}

/// How operands are laid out.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// As the op's.
    Plain,
    /// The base and all indices.
    Gep,
    /// Pairs of a value and a block, sorted by the block.
    Phi,
    /// A condition or an address, if any, and then blocks.
    Branch,
    /// The value, the default block, and pairs of a constant and a block.
    Switch,
    /// This many for the callee, then those of bundles, and then the blocks of an invoke.
    Call(usize),
    /// The pointer of a lifetime marker from before LLVM 22, when it did not have to be an `alloca`.
    Lifetime,
}

/// An op whose operands have not been made yet.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Operation {
    pub definition: &'static OpDefinition,
    pub form: Form,
    pub ty: Option<Type>,
    pub operands: SmallVec<[Operand; 3]>,
    pub properties: SmallVec<[(&'static str, Attribute); 2]>,
}

impl Operation {
    pub fn new<O: OpKind>(ty: Option<Type>) -> Self {
        Self { ty, ..Self::of(O::definition()) }
    }

    pub fn of(definition: &'static OpDefinition) -> Self {
        Self { definition, form: Form::Plain, ty: None, operands: SmallVec::new(), properties: SmallVec::new() }
    }

    pub fn set(&mut self, name: &'static str, value: Attribute) {
        self.properties.push((name, value));
    }

    pub fn flag(&mut self, name: &'static str, is_set: bool) {
        self.properties.extend(is_set.then_some((name, Attribute::UNIT)));
    }

    pub fn property(&self, name: &str) -> Option<Attribute> {
        self.properties.iter().find(|property| property.0 == name).map(|property| property.1)
    }

    pub fn can_have(&self, name: &str) -> bool {
        self.definition.properties.iter().any(|property| property.name == name)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Unary,
    Binary,
    Compare,
    Cast,
    /// This many operands, and a result like the one at this index.
    Typed(usize, usize),
    ExtractElement,
    Shuffle,
    ExtractValue,
    InsertValue,
    Gep,
}

fn computation_named(word: &[u8]) -> Option<(&'static OpDefinition, Shape)> {
    macro_rules! table {
        ($($shape:expr => $($word:literal $op:ident)*;)*) => {
            match word {
                $($($word => Some((llvm::$op::definition(), $shape)),)*)*
                _ => None,
            }
        };
    }
    table! {
        Shape::Unary => b"fneg" FNeg b"freeze" Freeze;
        Shape::Binary => b"add" Add b"sub" Sub b"mul" Mul b"shl" Shl b"udiv" UDiv b"sdiv" SDiv b"lshr" LShr b"ashr" AShr
            b"urem" URem b"srem" SRem b"and" And b"or" Or b"xor" Xor b"fadd" FAdd b"fsub" FSub b"fmul" FMul
            b"fdiv" FDiv b"frem" FRem;
        Shape::Compare => b"icmp" ICmp b"fcmp" FCmp;
        Shape::Cast => b"trunc" Trunc b"zext" ZExt b"sext" SExt b"fptrunc" FPTrunc b"fpext" FPExt b"fptosi" FPToSI
            b"fptoui" FPToUI b"sitofp" SIToFP b"uitofp" UIToFP b"ptrtoint" PtrToInt b"ptrtoaddr" PtrToInt
            b"inttoptr" IntToPtr b"bitcast" Bitcast b"addrspacecast" AddrSpaceCast;
        Shape::Typed(3, 1) => b"select" Select;
        Shape::Typed(3, 0) => b"insertelement" InsertElement;
        Shape::ExtractElement => b"extractelement" ExtractElement;
        Shape::Shuffle => b"shufflevector" ShuffleVector;
        Shape::ExtractValue => b"extractvalue" ExtractValue;
        Shape::InsertValue => b"insertvalue" InsertValue;
        Shape::Gep => b"getelementptr" Gep;
    }
}

fn encoded<E: Enumeration + PropertyKind<Value = E>>(context: &Context, number: i64) -> Attribute {
    E::encode(context, E::from_number(number).expect("the number is a mix of flags"))
}

#[inline]
pub(super) fn fastmath_flags(lexer: &mut Lexer) -> i64 {
    let mut flags = 0;
    while matches!(lexer.keyword(), b"nnan" | b"ninf" | b"nsz" | b"arcp" | b"contract" | b"afn" | b"reassoc" | b"fast")
    {
        flags |= lexer.enumerator::<FastmathFlags>().map_or(0, Enumeration::number);
    }
    flags
}

impl<'s> Importer<'s> {
    #[inline]
    pub(super) fn operand(&mut self, lexer: &mut Lexer<'s>, ty: Type) -> Parsed<Operand> {
        match lexer.take(Kind::Local) {
            Some(name) => Ok(Operand::Local(self.body.slot(name), ty)),
            None => self.constant(lexer, ty).map(Operand::Constant),
        }
    }

    /// Reads a type and a value, adds the value to the operands, and gives the type.
    pub(super) fn push_typed(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed<Type> {
        let ty = self.ty(lexer)?;
        operation.operands.push(self.operand(lexer, ty)?);
        Ok(ty)
    }

    fn push_next(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed<Type> {
        lexer.expect(b',')?;
        self.push_typed(lexer, operation)
    }

    pub(super) fn push_label(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        lexer.expect_word("label")?;
        let name = lexer.expect_kind(Kind::Local, "the name of a block")?;
        operation.operands.push(Operand::Block(self.body.slot(name)));
        Ok(())
    }

    pub(super) fn set_fastmath(&mut self, at: u32, operation: &mut Operation, flags: i64) {
        if flags != 0 && operation.can_have("fastmathFlags") {
            operation.set("fastmathFlags", encoded::<FastmathFlags>(self.context, flags));
        } else if flags != 0 {
            let name = if operation.form == Form::Phi { "phi" } else { operation.definition.name() };
            self.dropped(at, format_args!("a fast-math flag on `{name}`"));
        }
    }

    fn flags(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        let (is_gep, mut wraps) = (operation.form == Form::Gep, 0);
        loop {
            let (property, bits) = match lexer.keyword() {
                b"inbounds" => ("noWrapFlags", 3),
                b"nusw" => ("noWrapFlags", 2),
                b"nuw" if is_gep => ("noWrapFlags", 4),
                b"nsw" => ("overflowFlags", 1),
                b"nuw" => ("overflowFlags", 2),
                b"exact" => ("isExact", 0),
                b"disjoint" => ("isDisjoint", 0),
                b"nneg" => ("nonNeg", 0),
                b"samesign" | b"inrange" => {
                    self.hint(lexer)?;
                    continue;
                }
                _ => break,
            };
            let flag = lexer.advance();
            if !operation.can_have(property) {
                return fault(flag.at, format!("this instruction cannot be `{}`", flag.word()));
            }
            operation.flag(property, bits == 0);
            wraps |= bits;
        }
        match wraps {
            0 => {}
            _ if is_gep => operation.set("noWrapFlags", encoded::<GepNoWrapFlags>(self.context, wraps)),
            _ => operation.set("overflowFlags", encoded::<IntegerOverflowFlags>(self.context, wraps)),
        }
        self.set_fastmath(lexer.at(), operation, fastmath_flags(lexer));
        Ok(())
    }

    /// Drops a keyword and what is in brackets after it.
    pub(super) fn hint(&mut self, lexer: &mut Lexer<'s>) -> Parsed {
        let word = lexer.advance();
        self.dropped(word.at, format_args!("`{}`", word.word()));
        if lexer.is(b'(') { lexer.skip() } else { Ok(()) }
    }

    fn keyword_property<E>(&self, lexer: &mut Lexer<'s>, what: &str) -> Parsed<Attribute>
    where
        E: Enumeration + PropertyKind<Value = E>,
    {
        lexer.enumerator().map_or_else(|| lexer.expected(what), |value| Ok(E::encode(self.context, value)))
    }

    /// An instruction that only computes a value, if one comes next.
    pub(super) fn computation(&mut self, lexer: &mut Lexer<'s>, is_constant: bool) -> Parsed<Option<Operation>> {
        let Some((definition, shape)) = computation_named(lexer.keyword()) else { return Ok(None) };
        let (word, context) = (lexer.advance(), self.context);
        let mut made =
            Operation { form: if shape == Shape::Gep { Form::Gep } else { Form::Plain }, ..Operation::of(definition) };
        let operation = &mut made;
        self.flags(lexer, operation)?;
        match word.text {
            b"icmp" => operation.set("predicate", self.keyword_property::<ICmpPredicate>(lexer, "a predicate")?),
            b"fcmp" => operation.set("predicate", self.keyword_property::<FCmpPredicate>(lexer, "a predicate")?),
            _ => {}
        }
        if is_constant {
            lexer.expect(b'(')?;
        }
        if shape == Shape::Gep {
            operation.set("elem_type", Attribute::of_type(context, self.ty(lexer)?));
            lexer.expect(b',')?;
        }
        let first = self.push_typed(lexer, operation)?;
        let ty = match shape {
            Shape::Unary => first,
            Shape::Binary | Shape::Compare => {
                lexer.expect(b',')?;
                if is_constant && self.ty(lexer)? != first {
                    return fault(word.at, "the operands have different types");
                }
                operation.operands.push(self.operand(lexer, first)?);
                if shape == Shape::Binary { first } else { first.with_scalar(context, Type::I1) }
            }
            Shape::Cast => lexer.expect_word("to").and_then(|()| self.ty(lexer))?,
            Shape::Typed(count, like) => {
                let mut result = first;
                for index in 1..count {
                    let ty = self.push_next(lexer, operation)?;
                    result = if index == like { ty } else { result };
                }
                result
            }
            Shape::ExtractElement => self.push_next(lexer, operation).map(|_| first.scalar(context))?,
            Shape::Shuffle => {
                self.push_next(lexer, operation)?;
                lexer.expect(b',')?;
                self.mask(lexer, operation)?.with_scalar(context, first.scalar(context))
            }
            Shape::ExtractValue | Shape::InsertValue => {
                if shape == Shape::InsertValue {
                    self.push_next(lexer, operation)?;
                }
                let mut position = SmallVec::<[i64; 4]>::new();
                while lexer.more() {
                    position.push(lexer.integer()?);
                }
                operation.set("position", Attribute::i64_array(context, &position));
                let Some(member) = llvm::member_type(context, first, position) else {
                    return fault(word.at, format!("`{}` has no member at this position", first.display(context)));
                };
                if shape == Shape::InsertValue { first } else { member }
            }
            Shape::Gep => {
                let mut result = first;
                while lexer.more() {
                    if lexer.keyword() == b"inrange" {
                        self.hint(lexer)?;
                    }
                    let index = self.push_typed(lexer, operation)?;
                    if index.as_vector(context).is_some() && first.is::<llvm::Pointer>(context) {
                        result = index.with_scalar(context, first);
                    }
                }
                result
            }
        };
        if is_constant {
            lexer.expect(b')')?;
            if operation.operands.iter().any(|operand| operand.constant().is_none()) {
                return fault(word.at, "a constant cannot use a value of a function");
            }
        }
        Ok(Some(Operation { ty: Some(ty), ..made }))
    }

    fn mask(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed<Type> {
        let (at, mask, context) = (lexer.at(), self.typed_constant(lexer)?, self.context);
        let ty = self.constants.ty(mask);
        let lane = |id| match self.constants[id] {
            Constant::Scalar(value) => value.as_i64(context).map(|lane| lane as i32),
            Constant::Zero => Some(0),
            Constant::Undef | Constant::Poison => Some(-1),
            _ => None,
        };
        let vector = ty.as_vector(context).filter(|vector| vector.element == Type::I32 && vector.shape[0] <= MAX_LANES);
        let lanes = vector.and_then(|vector| match &self.constants[mask] {
            Constant::Aggregate(items) => items.iter().map(|&item| lane(item)).collect(),
            _ => Some(vec![lane(mask)?; vector.shape[0] as usize]),
        });
        let Some(lanes) = lanes else { return fault(at, format!("a mask is a vector of up to {MAX_LANES} `i32`")) };
        self.spell_out(at, lanes.len(), size_of::<i32>())?;
        operation.set("mask", Attribute::i32_array(context, &lanes));
        Ok(ty)
    }

    /// Any instruction but a call or an invoke.
    pub(super) fn instruction(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Operation> {
        if let Some(operation) = self.computation(lexer, false)? {
            return Ok(operation);
        }
        type Rule<'s> = fn(&mut Importer<'s>, &mut Lexer<'s>, &mut Operation) -> Parsed;
        let (definition, rule): (_, Rule<'s>) = match lexer.keyword() {
            b"load" => (llvm::Load::definition(), Self::load),
            b"store" => (llvm::Store::definition(), Self::store),
            b"alloca" => (llvm::Alloca::definition(), Self::alloca),
            b"atomicrmw" => (llvm::AtomicRmw::definition(), Self::read_modify_write),
            b"cmpxchg" => (llvm::AtomicCmpXchg::definition(), Self::compare_exchange),
            b"fence" => (llvm::Fence::definition(), |this, lexer, fence| this.orderings(lexer, fence, &["ordering"])),
            b"va_arg" => (llvm::VaArg::definition(), Self::va_arg),
            b"phi" => (llvm::Undef::definition(), Self::phi),
            b"br" => (llvm::Br::definition(), Self::branch),
            b"switch" => (llvm::Switch::definition(), Self::switch),
            b"indirectbr" => (llvm::IndirectBr::definition(), Self::indirect_branch),
            b"ret" => (llvm::Return::definition(), Self::ret),
            b"resume" => (llvm::Resume::definition(), Self::ret),
            b"unreachable" => (llvm::Unreachable::definition(), |_, _, _| Ok(())),
            b"landingpad" => (llvm::Landingpad::definition(), Self::landing_pad),
            b"callbr" | b"catchswitch" | b"catchpad" | b"catchret" | b"cleanuppad" | b"cleanupret" => {
                return fault(lexer.at(), format!("the LLVM dialect has no op for `{}`", lexer.token.word()));
            }
            _ => return lexer.expected("an instruction"),
        };
        lexer.advance();
        let mut operation = Operation::of(definition);
        rule(self, lexer, &mut operation).map(|()| operation)
    }

    fn orderings(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation, names: &[&'static str]) -> Parsed {
        if lexer.eat_word("syncscope") {
            lexer.expect(b'(')?;
            let scope = lexer.quoted()?.bytes();
            lexer.expect(b')')?;
            if !scope.is_empty() {
                operation.set("syncscope", Name::from_bytes(self.context, &scope).attribute());
            }
        }
        names.iter().try_for_each(|name| {
            self.keyword_property::<AtomicOrdering>(lexer, "an ordering").map(|ordering| operation.set(name, ordering))
        })
    }

    /// What ends an access to a value of type `ty`.
    fn access(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation, ty: Type, names: &[&'static str]) -> Parsed {
        if !names.is_empty() {
            self.orderings(lexer, operation, names)?;
        }
        let bytes = match lexer.more() {
            true => lexer.expect_word("align").and_then(|()| lexer.alignment())?,
            false if names.is_empty() => self.layout.least(self.context, ty).alignment,
            false => self.layout.least(self.context, ty).store_size.next_power_of_two(),
        };
        operation.set("alignment", Attribute::integer(self.context, Type::I64, bytes as i64));
        Ok(())
    }

    fn load(&mut self, lexer: &mut Lexer<'s>, load: &mut Operation) -> Parsed {
        let is_atomic = lexer.eat_word("atomic");
        load.flag("volatile_", lexer.eat_word("volatile"));
        let ty = *load.ty.insert(self.ty(lexer)?);
        self.push_next(lexer, load)?;
        self.access(lexer, load, ty, if is_atomic { &["ordering"] } else { &[] })
    }

    fn store(&mut self, lexer: &mut Lexer<'s>, store: &mut Operation) -> Parsed {
        let is_atomic = lexer.eat_word("atomic");
        store.flag("volatile_", lexer.eat_word("volatile"));
        let ty = self.push_typed(lexer, store)?;
        self.push_next(lexer, store)?;
        self.access(lexer, store, ty, if is_atomic { &["ordering"] } else { &[] })
    }

    fn read_modify_write(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        operation.flag("volatile_", lexer.eat_word("volatile"));
        operation.set("bin_op", self.keyword_property::<AtomicBinOp>(lexer, "an atomic operation")?);
        self.push_typed(lexer, operation)?;
        let ty = self.push_next(lexer, operation)?;
        operation.ty = Some(ty);
        self.access(lexer, operation, ty, &["ordering"])
    }

    fn compare_exchange(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        operation.flag("weak", lexer.eat_word("weak"));
        operation.flag("volatile_", lexer.eat_word("volatile"));
        self.push_typed(lexer, operation)?;
        self.push_next(lexer, operation)?;
        let ty = self.push_next(lexer, operation)?;
        operation.ty = Some(Struct::literal(self.context, &[ty, Type::I1]));
        self.access(lexer, operation, ty, &["success_ordering", "failure_ordering"])
    }

    fn alloca(&mut self, lexer: &mut Lexer<'s>, alloca: &mut Operation) -> Parsed {
        alloca.flag("inalloca", lexer.eat_word("inalloca"));
        if lexer.keyword() == b"swifterror" {
            self.hint(lexer)?;
        }
        let (ty, mut bytes, mut space) = (self.member_type(lexer)?, None, 0);
        while lexer.more() {
            if lexer.eat_word("align") {
                bytes = Some(lexer.alignment()?);
            } else if let Some(given) = lexer.address_space()? {
                space = given;
            } else {
                self.push_typed(lexer, alloca)?;
            }
        }
        if alloca.operands.is_empty() {
            alloca.operands.push(Operand::Constant(self.integer_constant(Type::I32, 1)));
        }
        let bytes = bytes.unwrap_or_else(|| self.layout.least(self.context, ty).preferred_alignment);
        alloca.set("alignment", Attribute::integer(self.context, Type::I64, bytes as i64));
        alloca.set("elem_type", Attribute::of_type(self.context, ty));
        alloca.ty = Some(self.pointer(space));
        Ok(())
    }

    fn va_arg(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        self.push_typed(lexer, operation)?;
        lexer.expect(b',')?;
        self.ty(lexer).map(|ty| operation.ty = Some(ty))
    }

    fn phi(&mut self, lexer: &mut Lexer<'s>, phi: &mut Operation) -> Parsed {
        phi.form = Form::Phi;
        self.set_fastmath(lexer.at(), phi, fastmath_flags(lexer));
        let ty = *phi.ty.insert(self.ty(lexer)?);
        while lexer.eat(b'[') {
            let value = self.operand(lexer, ty)?;
            lexer.expect(b',')?;
            let block = self.body.slot(lexer.expect_kind(Kind::Local, "the name of a block")?);
            phi.operands.extend([value, Operand::Block(block)]);
            lexer.expect(b']')?;
            if !lexer.more() {
                break;
            }
        }
        phi.operands.as_chunks_mut::<2>().0.sort_by_key(|pair| pair[1].block());
        Ok(())
    }

    fn branch(&mut self, lexer: &mut Lexer<'s>, branch: &mut Operation) -> Parsed {
        branch.form = Form::Branch;
        if lexer.keyword() != b"label" {
            branch.definition = llvm::CondBr::definition();
            self.push_typed(lexer, branch)?;
            lexer.expect(b',')?;
            self.push_label(lexer, branch)?;
            lexer.expect(b',')?;
        }
        self.push_label(lexer, branch)
    }

    fn indirect_branch(&mut self, lexer: &mut Lexer<'s>, branch: &mut Operation) -> Parsed {
        branch.form = Form::Branch;
        self.push_typed(lexer, branch)?;
        lexer.expect(b',')?;
        lexer.expect(b'[')?;
        lexer.list(b']', |lexer| self.push_label(lexer, branch))
    }

    fn switch(&mut self, lexer: &mut Lexer<'s>, switch: &mut Operation) -> Parsed {
        switch.form = Form::Switch;
        let (at, ty) = (lexer.at(), self.push_typed(lexer, switch)?);
        if ty.integer_width(self.context).is_none() {
            return fault(at, "a switch needs an integer");
        }
        lexer.expect(b',')?;
        self.push_label(lexer, switch)?;
        lexer.expect(b'[')?;
        while !lexer.eat(b']') {
            let (at, case) = (lexer.at(), self.typed_constant(lexer)?);
            if self.constants.ty(case) != ty || self.constants.scalar(case).is_none() {
                return fault(at, format!("a case must be a number of type `{}`", ty.display(self.context)));
            }
            switch.operands.push(Operand::Constant(case));
            lexer.expect(b',')?;
            self.push_label(lexer, switch)?;
        }
        Ok(())
    }

    fn ret(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed {
        let ty = self.ty(lexer)?;
        if ty != self.types.void {
            operation.operands.push(self.operand(lexer, ty)?);
        }
        Ok(())
    }

    fn landing_pad(&mut self, lexer: &mut Lexer<'s>, pad: &mut Operation) -> Parsed {
        pad.ty = Some(self.ty(lexer)?);
        pad.flag("cleanup", lexer.eat_word("cleanup"));
        while lexer.eat_word("catch") || lexer.eat_word("filter") {
            self.push_typed(lexer, pad)?;
        }
        Ok(())
    }
}
