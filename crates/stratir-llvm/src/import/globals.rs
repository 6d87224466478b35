//! Global variables, aliases, ifuncs and comdats, and the words that they share with functions.

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::SymbolRef;

use super::Importer;
use super::attributes::{ANY_EFFECT, Annotations};
use super::constants::{Constant, ConstantId};
use super::instructions::Operation;
use super::lexer::{Kind, Lexer, Parsed, Token, fault};
use super::nodes::Attachments;
use super::outline::{SymbolId, expect_end};
use crate::dialect::{self as llvm, ComdatKind, Linkage, UnnamedAddr, Visibility};

/// The op that holds all comdats.
const COMDATS: &str = "__llvm_global_comdat";

/// In the order in which their ops come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    Variable,
    Alias,
    IFunc,
}

pub(super) struct Global<'s> {
    symbol: SymbolId,
    sort: Sort,
    operation: Operation,
    value: Option<ConstantId>,
    comdat: Option<Token<'s>>,
    attachments: Attachments<'s>,
}

impl<'s> Importer<'s> {
    /// Reads the words that start any definition, and gives the linkage if one is written.
    pub(super) fn linking(&mut self, lexer: &mut Lexer<'s>, operation: &mut Operation) -> Parsed<Option<Linkage>> {
        let written = lexer.enumerator::<Linkage>();
        let linkage = written.unwrap_or(Linkage::External);
        let is_local = !lexer.eat_word("dso_preemptable") && lexer.eat_word("dso_local");
        let visibility = if lexer.eat_word("default") { None } else { lexer.enumerator::<Visibility>() };
        if matches!(lexer.keyword(), b"dllimport" | b"dllexport") {
            self.hint(lexer)?;
        }
        let is_hidden = visibility.is_some() && linkage != Linkage::ExternWeak;
        operation.flag("dso_local", is_local || is_hidden || matches!(linkage, Linkage::Internal | Linkage::Private));
        operation.set("linkage", Linkage::encode(self.context, linkage));
        operation.properties.extend(visibility.map(|kind| ("visibility_", Visibility::encode(self.context, kind))));
        Ok(written)
    }

    pub(super) fn unnamed_address(&self, lexer: &mut Lexer<'s>, operation: &mut Operation) {
        let kind = lexer.enumerator::<UnnamedAddr>();
        operation.properties.extend(kind.map(|kind| ("unnamed_addr", UnnamedAddr::encode(self.context, kind))));
    }

    /// Reads a section, a partition, a code model or a comdat, if one comes next.
    pub(super) fn placement(
        &mut self,
        lexer: &mut Lexer<'s>,
        operation: &mut Operation,
        name: Token<'s>,
        comdat: &mut Option<Token<'s>>,
    ) -> Parsed<bool> {
        if lexer.eat_word("section") {
            let section = lexer.quoted()?.bytes();
            let section = (!section.is_empty()).then(|| Name::from_bytes(self.context, &section).attribute());
            operation.properties.extend(section.map(|section| ("section", section)));
        } else if matches!(lexer.keyword(), b"partition" | b"code_model") {
            self.hint(lexer)?;
            lexer.quoted()?;
        } else if lexer.eat_word("comdat") {
            let mut name = name;
            if lexer.eat(b'(') {
                name = lexer.expect_kind(Kind::Comdat, "the name of a comdat")?;
                lexer.expect(b')')?;
            }
            if !self.outline.comdats.contains_key(&name.bytes()) {
                return fault(name.at, format!("the comdat ${} is not defined", name.string()));
            }
            *comdat = Some(name);
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub(super) fn set_comdat(&self, operation: &mut Operation, comdat: Option<Token>) {
        if let Some(comdat) = comdat {
            let (root, name) = (Name::new(self.context, COMDATS), Name::from_bytes(self.context, &comdat.bytes()));
            let path = AttributeKind::SymbolRef(SymbolRef { root, nested: [name].into() });
            operation.set("comdat", Attribute::new(self.context, path));
        }
    }

    pub(super) fn read_globals(&mut self) -> Parsed<Vec<Global<'s>>> {
        let mut globals = Vec::new();
        for symbol in 0..self.outline.symbols.len() {
            if !self.outline.symbols[symbol].is_function {
                globals.push(self.global(symbol)?);
            }
        }
        globals.sort_by_key(|global| global.sort);
        Ok(globals)
    }

    fn global(&mut self, symbol: SymbolId) -> Parsed<Global<'s>> {
        let (context, name) = (self.context, self.outline.symbols[symbol].token);
        let lexer = &mut self.lexer(self.outline.symbols[symbol].start);
        let mut operation = Operation::new::<llvm::Global>(None);
        let is_declared = matches!(self.linking(lexer, &mut operation)?, Some(Linkage::External | Linkage::ExternWeak));
        operation.flag("thread_local_", lexer.eat_word("thread_local"));
        if lexer.is(b'(') {
            self.dropped(lexer.at(), "the model of a thread-local global");
            lexer.skip()?;
        }
        self.unnamed_address(lexer, &mut operation);
        let space = |space: u32| Attribute::integer(context, Type::I32, space.into());
        operation.properties.extend(lexer.address_space()?.map(|number| ("addr_space", space(number))));
        operation.flag("externally_initialized", lexer.eat_word("externally_initialized"));
        operation.flag("constant", lexer.keyword() == b"constant");
        let (sort, definition, typed) = match lexer.keyword() {
            b"global" | b"constant" => (Sort::Variable, llvm::Global::definition(), "global_type"),
            b"alias" => (Sort::Alias, llvm::Alias::definition(), "alias_type"),
            b"ifunc" => (Sort::IFunc, llvm::IFunc::definition(), "i_func_type"),
            _ => return lexer.expected("'global', 'constant', 'alias' or 'ifunc'"),
        };
        lexer.advance();
        let ty = self.ty(lexer)?;
        operation.definition = definition;
        operation.set(typed, Attribute::of_type(context, ty));
        let value = if sort == Sort::Variable {
            (!is_declared).then(|| self.constant(lexer, ty)).transpose()?
        } else {
            lexer.expect(b',')?;
            let is_bare = matches!(lexer.keyword(), b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr");
            Some(if is_bare { self.expression(lexer)? } else { self.typed_constant(lexer)? })
        };
        if sort == Sort::IFunc {
            self.functions.callable.insert(symbol, (ty, ANY_EFFECT));
        }
        let (mut comdat, mut attachments) = (None, Attachments::new());
        while lexer.eat(b',') {
            if lexer.token.kind == Kind::Metadata {
                attachments.push(self.nodes.attachment(lexer)?);
            } else if lexer.eat_word("align") {
                operation.set("alignment", Attribute::integer(context, Type::I64, lexer.alignment()? as i64));
            } else if lexer.keyword().starts_with(b"no_sanitize_") || lexer.keyword().starts_with(b"sanitize_") {
                self.hint(lexer)?;
            } else if !self.placement(lexer, &mut operation, name, &mut comdat)? {
                return lexer.expected("a section, a comdat, an alignment or an attachment");
            }
        }
        let mut annotations = Annotations::default();
        self.annotations(lexer, &mut annotations)?;
        self.set_global_attributes(&mut operation, &annotations);
        expect_end(lexer).map(|()| Global { symbol, sort, operation, value, comdat, attachments })
    }

    fn insert_global(&mut self, operation: &Operation, at: u32) -> Parsed<Op> {
        let state = self.state(operation, self.place(at, self.module_location()))?;
        let point = match self.last_global {
            Some(last) => InsertionPoint::after(&self.ir, last),
            None => InsertionPoint::start(&self.ir, self.ir.body()),
        };
        Ok(*self.last_global.insert(self.ir.create(point, &state)))
    }

    pub(super) fn import_comdats(&mut self, globals: &[Global<'s>]) -> Parsed {
        let (context, mut seen) = (self.context, HashSet::default());
        let used = globals.iter().map(|global| global.comdat).chain(self.functions.headers.iter().map(|f| f.comdat));
        let used: Vec<_> = used.flatten().filter(|comdat| seen.insert(comdat.bytes())).collect();
        let Some(first) = used.first() else { return Ok(()) };
        let mut holder = Operation::new::<llvm::Comdat>(None);
        holder.set("sym_name", Attribute::string(context, COMDATS));
        let holder = llvm::Comdat::wrap(self.insert_global(&holder, first.at)?);
        let block = holder.body(&self.ir).add_block(&mut self.ir, &[]);
        for comdat in used {
            let mut selector = Operation::new::<llvm::ComdatSelector>(None);
            selector.set("sym_name", Name::from_bytes(context, &comdat.bytes()).attribute());
            selector.set("comdat", ComdatKind::encode(context, self.outline.comdats[&comdat.bytes()]));
            let state = self.state(&selector, self.place(comdat.at, self.module_location()))?;
            self.ir.create(InsertionPoint::End(block), &state);
        }
        Ok(())
    }

    pub(super) fn import_globals(&mut self, globals: Vec<Global<'s>>) -> Parsed {
        let context = self.context;
        for Global { symbol, sort, mut operation, mut value, comdat, attachments } in globals {
            let Token { at, text, .. } = self.outline.symbols[symbol].token;
            if let (b"llvm.global_ctors" | b"llvm.global_dtors", Some(list)) = (text, value) {
                let structors = self.structors(text == b"llvm.global_ctors", list, at)?;
                self.insert_global(&structors, at)?;
                continue;
            }
            operation.set("sym_name", self.symbol_name(symbol).attribute());
            self.set_comdat(&mut operation, comdat);
            if let Some(resolver) = value.take_if(|_| sort == Sort::IFunc) {
                let Some(symbol) = self.constants.symbol(resolver) else {
                    return fault(at, "the resolver of an ifunc must be the address of a function");
                };
                operation.set("resolver", Attribute::symbol(context, self.symbol_name(symbol)));
                operation.set("resolver_type", Attribute::of_type(context, self.constants.ty(resolver)));
            }
            if let Some(plain) = value.filter(|_| sort == Sort::Variable).and_then(|id| self.constant_attribute(id)) {
                operation.set("value", plain);
                value = None;
            }
            let op = self.insert_global(&operation, at)?;
            if let Some(value) = value {
                let entry = op.region(&self.ir, 0).add_block(&mut self.ir, &[]);
                self.body.start(entry, at);
                let mut end = OpState::new(llvm::Return::definition(), op.location(&self.ir));
                end.operands.push(self.materialize(value)?);
                self.ir.create(InsertionPoint::End(entry), &end);
            }
            if !attachments.is_empty() {
                self.annotate(op, &attachments)?;
            }
        }
        Ok(())
    }

    /// The op for the list of constructors or destructors.
    fn structors(&mut self, constructs: bool, list: ConstantId, at: u32) -> Parsed<Operation> {
        let (context, list) = (self.context, self.constants.shared(list));
        let (mut functions, mut priorities, mut data) = (Vec::new(), Vec::new(), Vec::new());
        let entries = if let Constant::Aggregate(entries) = &list.1 { &entries[..] } else { &[] };
        for &entry in entries {
            let parts = match &self.constants[entry] {
                Constant::Aggregate(fields) if let [priority, function, datum] = fields[..] => {
                    let datum = self.constants.symbol(datum).map(Some).or(self.is_zero(datum).then_some(None));
                    self.constants.scalar(priority).zip(self.constants.symbol(function)).zip(datum)
                }
                _ => None,
            };
            let Some(((priority, function), datum)) = parts else {
                return fault(at, "each entry of this list must be a priority, a function, and a global or null");
            };
            priorities.push(priority);
            functions.push(Attribute::symbol(context, self.symbol_name(function)));
            data.push(match datum {
                Some(symbol) => Attribute::symbol(context, self.symbol_name(symbol)),
                None => llvm::ZeroValue {}.intern(context),
            });
        }
        let (mut operation, name) = match constructs {
            true => (Operation::new::<llvm::GlobalCtors>(None), "ctors"),
            false => (Operation::new::<llvm::GlobalDtors>(None), "dtors"),
        };
        for (name, items) in [(name, functions), ("priorities", priorities), ("data", data)] {
            operation.set(name, Attribute::array(context, items));
        }
        Ok(operation)
    }
}
