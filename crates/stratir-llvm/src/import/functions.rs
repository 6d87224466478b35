//! Functions. All headers are read first, since a call depends on that of its callee.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use stratir::prelude::*;

use super::Importer;
use super::attributes::{Annotations, Groups, Parameter, convention};
use super::body::Statements;
use super::instructions::Operation;
use super::intrinsics::{Known, record_kind};
use super::lexer::{Kind, Lexer, Parsed, Token, fault};
use super::nodes::Attachments;
use super::outline::{SymbolId, expect_end};
use crate::dialect::{CConv, Func, Function};

pub(super) struct Header<'s> {
    symbol: SymbolId,
    func: Operation,
    ty: Type,
    /// Each parameter's name, if it has one, and first token.
    names: Vec<(Option<Token<'s>>, Token<'s>)>,
    attachments: Attachments<'s>,
    pub comdat: Option<Token<'s>>,
}

#[derive(Default)]
pub(super) struct Functions<'s> {
    pub headers: Vec<Header<'s>>,
    /// The type of each function and ifunc, and its effects on memory.
    pub callable: HashMap<SymbolId, (Type, u64)>,
    pub groups: Groups<'s>,
    /// Dictionaries of attributes, by their text.
    pub parameters: HashMap<&'s [u8], Attribute>,
    /// By name and number of arguments.
    pub intrinsics: HashMap<(&'s [u8], usize), Known>,
    /// Intrinsics that are called with no declaration, each with a call's offset and type.
    pub undeclared: BTreeMap<Cow<'s, [u8]>, (u32, Type)>,
}

impl<'s> Importer<'s> {
    pub(super) fn read_headers(&mut self) -> Parsed {
        self.read_groups()?;
        for symbol in 0..self.outline.symbols.len() {
            if self.outline.symbols[symbol].is_function {
                let header = self.header(symbol)?;
                self.functions.headers.push(header);
            }
        }
        Ok(())
    }

    fn header(&mut self, symbol: SymbolId) -> Parsed<Header<'s>> {
        let (context, body) = (self.context, self.outline.symbols[symbol].body);
        let lexer = &mut self.lexer(self.outline.symbols[symbol].start);
        let (mut func, mut attachments) = (Operation::new::<Func>(None), Attachments::new());
        self.attachments(lexer, &mut attachments)?;
        self.linking(lexer, &mut func)?;
        func.properties.extend(convention(lexer)?.map(|convention| ("CConv", CConv::encode(context, convention))));
        let (returned, result) = (self.parameter(lexer)?, self.ty(lexer)?);
        let name = lexer.expect_kind(Kind::Global, "the name of the function")?;
        let mut function = Function { result, parameters: Vec::new(), is_variadic: false };
        let (mut names, mut parameters) = (Vec::new(), Vec::new());
        lexer.expect(b'(')?;
        lexer.list(b')', |lexer| {
            if function.is_variadic {
                return lexer.expected("')'");
            }
            function.is_variadic = lexer.eat_word("...");
            if !function.is_variadic {
                let start = lexer.token;
                function.parameters.push(self.ty(lexer)?);
                parameters.push(self.parameter(lexer)?);
                names.push((lexer.take(Kind::Local), start));
            }
            Ok(())
        })?;
        for (name, list) in [("arg_attrs", &parameters[..]), ("res_attrs", &[returned])] {
            let is_kept = |each: &Parameter| Some(!each.attributes?.as_dictionary(context)?.is_empty());
            if list.iter().any(|each| is_kept(each) == Some(true)) {
                self.set_parameters(&mut func, name, list);
            }
        }
        self.unnamed_address(lexer, &mut func);
        if lexer.keyword() == b"addrspace" {
            self.hint(lexer)?;
        }
        let (mut annotations, mut comdat) = (Annotations::default(), None);
        loop {
            self.annotations(lexer, &mut annotations)?;
            if !self.placement(lexer, &mut func, name, &mut comdat)? && !self.function_option(lexer, &mut func)? {
                break;
            }
        }
        match body {
            None => expect_end(lexer)?,
            Some(body) => {
                self.attachments(lexer, &mut attachments)?;
                if lexer.at() != body {
                    return lexer.expected("the body of the function");
                }
            }
        }
        let ty = function.intern(context);
        func.set("function_type", Attribute::of_type(context, ty));
        self.set_function_attributes(&mut func, &annotations)?;
        self.functions.callable.insert(symbol, (ty, annotations.effects()));
        Ok(Header { symbol, func, ty, names: body.map_or_else(Vec::new, |_| names), attachments, comdat })
    }

    fn function_option(&mut self, lexer: &mut Lexer<'s>, func: &mut Operation) -> Parsed<bool> {
        let at = lexer.at();
        if lexer.eat_word("gc") {
            func.set("garbageCollector", Name::from_bytes(self.context, &lexer.quoted()?.bytes()).attribute());
        } else if lexer.eat_word("personality") {
            let personality = self.typed_constant(lexer)?;
            let Some(symbol) = self.constants.symbol(personality) else {
                return fault(at, "a personality must be the address of a function");
            };
            func.set("personality", Attribute::symbol(self.context, self.symbol_name(symbol)));
        } else if lexer.eat_word("prefix") || lexer.eat_word("prologue") {
            self.dropped(at, "the prefix or prologue data of a function");
            self.typed_constant(lexer)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn import_functions(&mut self) -> Parsed {
        let mut statements = Statements::default();
        for Header { symbol, mut func, ty, names, attachments, comdat } in std::mem::take(&mut self.functions.headers) {
            let (token, body) = (self.outline.symbols[symbol].token, self.outline.symbols[symbol].body);
            if body.is_none() && (record_kind(token.text).is_some() || self.intrinsic_op(token).is_some()) {
                continue;
            }
            func.set("sym_name", self.symbol_name(symbol).attribute());
            self.set_comdat(&mut func, comdat);
            let op = self.append_function(&func, token.at)?;
            self.annotate_function(op, &attachments)?;
            let location = op.location(&self.ir);
            let place = self.place(token.at, location);
            op.set_location(&mut self.ir, place);
            let Some(body) = body else { continue };
            let entry = Func::wrap(op).body(&self.ir).add_block(&mut self.ir, &[]);
            self.body.start(entry, token.at);
            let types = ty.downcast::<Function>(self.context).into_iter().flat_map(|function| &function.parameters);
            for (&ty, (name, start)) in types.zip(names) {
                let slot = self.body.define(name, start)?;
                self.body.slots[slot as usize].value = Some(entry.add_argument(&mut self.ir, ty, location));
            }
            self.read_body(&mut self.lexer(body), &mut statements)?;
            self.emit_body(symbol, entry, &mut statements)?;
            self.finish_function(op)?;
            self.ir.trim(entry.region(&self.ir));
        }
        for (name, (at, ty)) in std::mem::take(&mut self.functions.undeclared) {
            let mut func = Operation::new::<Func>(None);
            func.set("sym_name", Name::from_bytes(self.context, &name).attribute());
            func.set("function_type", Attribute::of_type(self.context, ty));
            self.append_function(&func, at)?;
        }
        Ok(())
    }

    fn append_function(&mut self, func: &Operation, at: u32) -> Parsed<Op> {
        let state = self.state(func, self.place(at, Location::UNKNOWN))?;
        Ok(self.ir.create(InsertionPoint::End(self.ir.body()), &state))
    }
}
