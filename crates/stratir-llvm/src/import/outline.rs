//! The first pass, which finds what a file defines and where.

use std::borrow::Cow;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;

use super::Importer;
use super::lexer::{Key, Kind, Lexer, Parsed, Token, fault};
use crate::dialect::ComdatKind;

/// A place in [`Outline::symbols`].
pub(super) type SymbolId = usize;

pub(super) struct Definition<'s> {
    pub token: Token<'s>,
    /// Where it goes on after `define`, `declare` or `=`.
    pub start: u32,
    pub is_function: bool,
    /// The offset of a function's `{`.
    pub body: Option<u32>,
    name: Option<Name>,
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    pub symbols: Vec<Definition<'s>>,
    pub by_key: HashMap<Key<'s>, SymbolId>,
    pub comdats: HashMap<Cow<'s, [u8]>, ComdatKind>,
    /// The offset of each attribute group's `{`.
    pub groups: Vec<(u32, u32)>,
    /// The tags of the blocks whose address is taken.
    pub tags: HashMap<SymbolId, HashMap<Key<'s>, u32>>,
    pub data_layout: Option<Token<'s>>,
    pub source_name: Option<Token<'s>>,
    pub triple: Cow<'s, [u8]>,
    pub assembly: Vec<Cow<'s, [u8]>>,
    nameless: usize,
}

fn starts_definition(lexer: &Lexer) -> bool {
    match lexer.token.kind {
        Kind::End | Kind::Punctuation(b'^') => true,
        Kind::Global | Kind::Local | Kind::Comdat | Kind::Metadata => lexer.second().kind == Kind::Punctuation(b'='),
        Kind::Word if lexer.token.text == b"target" => lexer.second().kind == Kind::Word,
        _ => matches!(
            lexer.keyword(),
            b"define"
                | b"declare"
                | b"attributes"
                | b"module"
                | b"source_filename"
                | b"uselistorder"
                | b"uselistorder_bb"
        ),
    }
}

fn skip_definition(lexer: &mut Lexer) -> Parsed {
    while !starts_definition(lexer) {
        lexer.skip()?;
    }
    Ok(())
}

/// Checks that all of a definition has been read.
pub(super) fn expect_end(lexer: &Lexer) -> Parsed {
    if starts_definition(lexer) { Ok(()) } else { lexer.expected("the next definition") }
}

/// Passes over a function, and gives its name and the offset of its body.
fn skip_function<'s>(lexer: &mut Lexer<'s>, has_body: bool) -> Parsed<(Token<'s>, Option<u32>)> {
    while lexer.token.kind != Kind::Global && !starts_definition(lexer) {
        lexer.skip()?;
    }
    let name = lexer.expect_kind(Kind::Global, "the name of a function")?;
    if !has_body {
        return skip_definition(lexer).map(|()| (name, None));
    }
    while !lexer.is(b'{') {
        if starts_definition(lexer) {
            return lexer.expected("the body of the function");
        }
        // The constant of a prefix, its type and an attachment's tuple can be in braces too.
        let count = match lexer.keyword() {
            b"prefix" | b"prologue" => 3,
            _ => 1 + usize::from(lexer.is(b'!')),
        };
        (0..count).try_for_each(|_| lexer.skip())?;
    }
    let body = lexer.at();
    lexer.skip_body().map(|()| (name, Some(body)))
}

impl<'s> Importer<'s> {
    pub(super) fn scan(&mut self) -> Parsed {
        let lexer = &mut self.lexer(0);
        loop {
            match (lexer.token.kind, lexer.keyword()) {
                (Kind::End, _) => break,
                (Kind::Metadata, _) => self.nodes.definition(lexer)?,
                (Kind::Global | Kind::Local, _) => {
                    let name = lexer.advance();
                    lexer.expect(b'=')?;
                    if name.kind == Kind::Global {
                        self.define(name, lexer.at(), false, None)?;
                    } else {
                        lexer.expect_word("type")?;
                        self.types.declare(name, lexer.at())?;
                    }
                    skip_definition(lexer)?;
                }
                (Kind::Comdat, _) => {
                    let name = lexer.advance();
                    lexer.expect(b'=')?;
                    lexer.expect_word("comdat")?;
                    let Some(kind) = lexer.enumerator() else { return lexer.expected("a kind of comdat") };
                    if self.outline.comdats.insert(name.bytes(), kind).is_some() {
                        return fault(name.at, format!("the comdat ${} is defined twice", name.string()));
                    }
                }
                (_, word @ (b"define" | b"declare")) => {
                    lexer.advance();
                    let start = lexer.at();
                    let (name, body) = skip_function(lexer, word == b"define")?;
                    self.define(name, start, true, body)?;
                }
                (_, b"attributes") => {
                    lexer.advance();
                    let Some(number) = lexer.token.number() else { return lexer.expected("a group such as '#0'") };
                    lexer.advance();
                    lexer.expect(b'=')?;
                    self.outline.groups.push((number, lexer.at()));
                    lexer.skip()?;
                }
                (_, b"target" | b"source_filename") => {
                    let is_target = lexer.advance().text == b"target";
                    let is_triple = is_target && lexer.eat_word("triple");
                    if is_target && !is_triple {
                        lexer.expect_word("datalayout")?;
                    }
                    lexer.expect(b'=')?;
                    let value = lexer.quoted()?;
                    if is_triple {
                        self.outline.triple = value.bytes();
                    } else if is_target {
                        self.outline.data_layout = Some(value);
                    } else {
                        self.outline.source_name = Some(value);
                    }
                }
                (_, b"module") => {
                    lexer.advance();
                    lexer.expect_word("asm")?;
                    self.outline.assembly.push(lexer.quoted()?.bytes());
                }
                (Kind::Punctuation(b'^'), _) | (_, b"uselistorder" | b"uselistorder_bb") => {
                    let what = if lexer.is(b'^') { "the summary for ThinLTO" } else { "an order of uses" };
                    self.dropped(lexer.advance().at, what);
                    skip_definition(lexer)?;
                }
                _ => return lexer.expected("a definition of LLVM IR"),
            }
        }
        self.nodes.close()?;
        self.tag_blocks()
    }

    fn define(&mut self, token: Token<'s>, start: u32, is_function: bool, body: Option<u32>) -> Parsed {
        let Entry::Vacant(entry) = self.outline.by_key.entry(token.key()) else {
            return fault(token.at, format!("@{} is defined twice", token.string()));
        };
        entry.insert(self.outline.symbols.len());
        self.outline.symbols.push(Definition { token, start, is_function, body, name: None });
        Ok(())
    }

    pub(super) fn symbol(&self, lexer: &mut Lexer<'s>) -> Parsed<SymbolId> {
        let token = lexer.expect_kind(Kind::Global, "the name of a global or a function")?;
        match self.outline.by_key.get(&token.key()) {
            Some(&symbol) => Ok(symbol),
            None => fault(token.at, format!("@{} is not defined", token.string())),
        }
    }

    /// Those that have only a number are named in the order in which they are needed.
    pub(super) fn symbol_name(&mut self, symbol: SymbolId) -> Name {
        let Outline { symbols, by_key, nameless, .. } = &mut self.outline;
        let Definition { token, name, .. } = &mut symbols[symbol];
        *name.get_or_insert_with(|| {
            while token.number().is_some() || token.text.is_empty() {
                let name = format!("mlir.llvm.nameless_global_{nameless}");
                *nameless += 1;
                if !by_key.contains_key(&Key::Name(name.clone().into_bytes().into())) {
                    return Name::new(self.context, &name);
                }
            }
            Name::from_bytes(self.context, &token.bytes())
        })
    }

    /// `(@function, %block)`
    pub(super) fn block_reference(&self, lexer: &mut Lexer<'s>) -> Parsed<(SymbolId, Token<'s>)> {
        lexer.expect(b'(')?;
        let function = self.symbol(lexer)?;
        lexer.expect(b',')?;
        let block = lexer.expect_kind(Kind::Local, "the name of a block")?;
        lexer.expect(b')').map(|()| (function, block))
    }

    /// Gives each block whose address is taken the number that it has in LLVM: the blocks that are named before their
    /// function come first, and then the others as the function mentions them.
    fn tag_blocks(&mut self) -> Parsed {
        if memchr::memmem::find(self.source.text().as_bytes(), b"blockaddress").is_none() {
            return Ok(());
        }
        let mut taken = std::collections::BTreeMap::<_, Vec<_>>::new();
        let lexer = &mut self.lexer(0);
        while lexer.token.kind != Kind::End {
            if lexer.eat_word("blockaddress") {
                let (function, block) = self.block_reference(lexer)?;
                taken.entry(function).or_default().push(block);
            } else {
                lexer.advance();
            }
        }
        for (function, blocks) in taken {
            let Some(body) = self.outline.symbols[function].body else {
                return fault(blocks[0].at, "this block is not in a function with a body");
            };
            let (mut end, mut lexer) = (self.lexer(body), self.lexer(body + 1));
            end.skip_body()?;
            let mut order: Vec<_> = blocks.iter().filter(|block| block.at < body).map(Token::key).collect();
            order.sort();
            let mut labels: HashSet<_> = blocks.iter().map(Token::key).collect();
            if lexer.token.kind != Kind::Label {
                order.push(Key::Number(u32::MAX));
                labels.insert(Key::Number(u32::MAX));
            }
            while lexer.at() < end.at() {
                let token = lexer.advance();
                labels.extend((token.kind == Kind::Label).then(|| token.key()));
                order.extend(matches!(token.kind, Kind::Label | Kind::Local).then(|| token.key()));
            }
            let numbers: HashMap<_, _> = order.into_iter().filter(|key| labels.remove(key)).zip(0..).collect();
            let tag = |block: &Token<'s>| match numbers.get(&block.key()) {
                Some(&number) => Ok((block.key(), number)),
                None => fault(block.at, format!("the block %{} is not defined", block.string())),
            };
            self.outline.tags.insert(function, blocks.iter().map(tag).collect::<Parsed<_>>()?);
        }
        Ok(())
    }
}
