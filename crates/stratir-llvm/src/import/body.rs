//! The syntax of one function's body, and the names in it.

use std::ops::Range;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::traits::Terminator;

use super::Importer;
use super::constants::ConstantId;
use super::instructions::Operation;
use super::lexer::{Key, Kind, Lexer, Parsed, Token, fault};
use super::nodes::{Attachments, DebugRecord};

/// A value or a block that has been mentioned.
pub(super) struct Slot<'s> {
    /// Its first mention.
    pub name: Token<'s>,
    is_defined: bool,
    /// Set once its op has been made.
    pub value: Option<Value>,
    /// Its place in [`Body::blocks`], if it is a block.
    pub block: Option<usize>,
}

pub(super) struct Instruction<'s> {
    pub at: u32,
    pub result: Option<u32>,
    pub operation: Operation,
    pub attachments: Attachments<'s>,
}

#[derive(Clone)]
pub(super) struct BasicBlock {
    pub slot: u32,
    /// Its places in [`Statements::instructions`]; the last is the terminator.
    pub instructions: Range<usize>,
    /// Unreachable blocks get none.
    pub made: Option<Block>,
}

#[derive(Default)]
pub(super) struct Statements<'s> {
    pub instructions: Vec<Instruction<'s>>,
    /// Each with the place of the instruction that it comes before.
    pub records: Vec<(usize, Option<DebugRecord<'s>>)>,
}

#[derive(Default)]
pub(super) struct Body<'s> {
    names: HashMap<Key<'s>, u32>,
    /// In place of `names`, for the numbers that are not far beyond those so far.
    numbers: Vec<Option<u32>>,
    next_number: u32,
    pub slots: Vec<Slot<'s>>,
    pub blocks: Vec<BasicBlock>,
    pub entry: Option<Block>,
    pub constants: HashMap<ConstantId, Value>,
    pub last_constant: Option<Op>,
    /// The offset of what is being made.
    pub at: u32,
}

impl<'s> Body<'s> {
    /// Makes ready for the next body, with room for one of the usual size.
    pub fn start(&mut self, entry: Block, at: u32) {
        self.numbers.clear();
        self.names.clear();
        self.names.shrink_to(1024);
        self.constants.clear();
        self.constants.shrink_to(256);
        self.slots.clear();
        self.blocks.clear();
        (self.next_number, self.entry, self.last_constant, self.at) = (0, Some(entry), None, at);
    }

    #[inline]
    pub fn slot(&mut self, name: Token<'s>) -> u32 {
        let known = name.number().and_then(|number| *self.numbers.get(number as usize)?);
        known.unwrap_or_else(|| self.keyed(name.key(), name))
    }

    pub fn find(&self, key: &Key<'s>) -> Option<&Slot<'s>> {
        self.slot_of(key).map(|slot| &self.slots[slot as usize])
    }

    #[inline]
    fn slot_of(&self, key: &Key<'s>) -> Option<u32> {
        let numbered = if let Key::Number(number) = *key { self.numbers.get(number as usize) } else { None };
        numbered.copied().flatten().or_else(|| (!self.names.is_empty()).then(|| self.names.get(key).copied())?)
    }

    #[inline]
    fn keyed(&mut self, key: Key<'s>, name: Token<'s>) -> u32 {
        self.slot_of(&key).unwrap_or_else(|| {
            let slot = self.slots.len();
            match key {
                Key::Number(number) if (number as usize) < 4 * slot + 1024 => {
                    self.numbers.resize(self.numbers.len().max((number as usize + 1).next_multiple_of(256)), None);
                    self.numbers[number as usize] = Some(slot as u32);
                }
                _ => _ = self.names.insert(key, slot as u32),
            }
            self.slots.push(Slot { name, is_defined: false, value: None, block: None });
            slot as u32
        })
    }

    /// What has no name takes the next number, and is known by the token at which it starts.
    pub fn define(&mut self, name: Option<Token<'s>>, start: Token<'s>) -> Parsed<u32> {
        let key = name.map_or(Key::Number(self.next_number), |name| name.key());
        let name = name.unwrap_or(start);
        if let Key::Number(number) = key {
            if number < self.next_number {
                return fault(name.at, format!("the next number must be {} or more", self.next_number));
            }
            self.next_number = number.saturating_add(1);
        }
        let slot = self.keyed(key, name);
        match std::mem::replace(&mut self.slots[slot as usize].is_defined, true) {
            true => fault(name.at, format!("%{} is defined twice", name.string())),
            false => Ok(slot),
        }
    }
}

impl<'s> Importer<'s> {
    /// Attachments with or without commas between them.
    #[inline]
    pub(super) fn attachments(&mut self, lexer: &mut Lexer<'s>, attachments: &mut Attachments<'s>) -> Parsed {
        while lexer.eat(b',') || lexer.token.kind == Kind::Metadata {
            attachments.push(self.nodes.attachment(lexer)?);
        }
        Ok(())
    }

    pub(super) fn read_body(&mut self, lexer: &mut Lexer<'s>, statements: &mut Statements<'s>) -> Parsed {
        statements.instructions.clear();
        statements.records.clear();
        lexer.expect(b'{')?;
        while self.body.blocks.is_empty() || !lexer.is(b'}') {
            if lexer.keyword() == b"uselistorder" {
                self.dropped(lexer.at(), "an order of uses");
                break;
            }
            let slot = self.body.define(lexer.take(Kind::Label), lexer.token)?;
            self.body.slots[slot as usize].block = Some(self.body.blocks.len());
            let first = statements.instructions.len();
            while !self.statement(lexer, statements)? {}
            self.body.blocks.push(BasicBlock { slot, instructions: first..statements.instructions.len(), made: None });
        }
        match self.body.slots.iter().find(|slot| !slot.is_defined) {
            Some(Slot { name, .. }) => fault(name.at, format!("%{} is not defined", name.string())),
            None => Ok(()),
        }
    }

    /// Tells whether it ends the block.
    fn statement(&mut self, lexer: &mut Lexer<'s>, statements: &mut Statements<'s>) -> Parsed<bool> {
        let (start, index) = (lexer.token, statements.instructions.len());
        match start.kind {
            Kind::Hash => statements.records.push((index, Some(self.nodes.debug_record(lexer)?))),
            Kind::Label | Kind::Punctuation(b'}') => return lexer.expected("an instruction that ends the block"),
            _ => {
                let name = lexer.take(Kind::Local);
                if name.is_some() {
                    lexer.expect(b'=')?;
                }
                let operation = match lexer.keyword() {
                    b"call" | b"tail" | b"musttail" | b"notail" | b"invoke" => match self.call(lexer)? {
                        super::calls::Called::Operation(operation) => operation,
                        super::calls::Called::Record(record) => {
                            statements.records.push((index, Some(record)));
                            return Ok(false);
                        }
                    },
                    _ => self.instruction(lexer)?,
                };
                let result = match operation.ty.filter(|&ty| ty != self.types.void) {
                    Some(_) => Some(self.body.define(name, start)?),
                    None if name.is_some() => return fault(start.at, "this instruction has no result to name"),
                    None => None,
                };
                let mut attachments = Attachments::new();
                self.attachments(lexer, &mut attachments)?;
                let is_last = operation.definition.has::<Terminator>();
                statements.instructions.push(Instruction { at: start.at, result, operation, attachments });
                return Ok(is_last);
            }
        }
        Ok(false)
    }
}
