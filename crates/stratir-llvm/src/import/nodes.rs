//! The syntax of metadata, with no meaning given to it: nodes of a kind with named fields, by number.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::lexer::{Kind, Lexer, Parsed, fault};

/// A node's place in [`Nodes`]. Those written inline have one too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct NodeId(pub u32);

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Metadata<'s> {
    Null,
    Node(NodeId),
    /// `!"text"`, or a field's `"text"`.
    String(Cow<'s, str>),
    /// A field's bare number.
    Number(i128),
    /// `i32 7` or `i1 true`.
    Integer {
        bits: u32,
        value: i128,
    },
    /// An enumerator such as `DW_TAG_member`, `true` or `false`.
    Word(&'s str),
    /// `DIFlagA | DIFlagB`: words and numbers.
    Flags(Vec<Metadata<'s>>),
    /// Any other typed value, such as `ptr @f` or `float 2.5`, by the offset of its type.
    Value(u32),
}

#[derive(Debug)]
pub(super) struct Node<'s> {
    /// `DILocation` and the like; empty for a tuple.
    pub kind: &'s str,
    pub distinct: bool,
    pub at: u32,
    /// The operands of a tuple, a `DIExpression` or a `DIArgList` have empty names.
    pub fields: Box<[(&'s str, Metadata<'s>)]>,
}

impl<'s> Node<'s> {
    pub fn field(&self, name: &str) -> Option<&Metadata<'s>> {
        self.fields.iter().find(|field| field.0 == name).map(|field| &field.1)
    }
}

/// `!dbg !7` and the like, without the `!`.
pub(super) type Attachments<'s> = SmallVec<[(&'s str, NodeId); 2]>;

/// `#dbg_value(ptr %p, !7, !DIExpression(), !9)`.
#[derive(Debug)]
pub(super) struct DebugRecord<'s> {
    /// `dbg_value`, `dbg_declare`, `dbg_label` or `dbg_assign`.
    pub kind: &'s str,
    pub at: u32,
    /// A local value is always a [`Metadata::Value`]; an integer constant is one too.
    pub operands: Vec<Metadata<'s>>,
}

/// All the metadata of a module.
#[derive(Default)]
pub(super) struct Nodes<'s> {
    nodes: Vec<Node<'s>>,
    numbered: HashMap<u32, NodeId>,
    /// `!llvm.module.flags` and the like, in the order of the file.
    pub named: Vec<(Cow<'s, str>, Vec<NodeId>)>,
    /// Whether all definitions have been read, so that an unknown number is a mistake.
    closed: bool,
}

/// The kind of a node that has been used and not yet defined.
const UNDEFINED: &str = "?";

impl<'s> std::ops::Index<NodeId> for Nodes<'s> {
    type Output = Node<'s>;

    fn index(&self, id: NodeId) -> &Node<'s> {
        &self.nodes[id.0 as usize]
    }
}

impl<'s> Nodes<'s> {
    fn push(&mut self, node: Node<'s>) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    fn numbered(&mut self, number: u32, at: u32) -> Parsed<NodeId> {
        if let Some(&id) = self.numbered.get(&number) {
            return Ok(id);
        }
        if self.closed {
            return fault(at, format!("the metadata !{number} is not defined"));
        }
        let id = self.push(Node { kind: UNDEFINED, distinct: false, at, fields: Box::default() });
        self.numbered.insert(number, id);
        Ok(id)
    }

    pub fn by_number(&self, number: u32) -> Option<NodeId> {
        self.numbered.get(&number).copied()
    }

    /// Checks that every node that has been used is defined.
    pub fn close(&mut self) -> Parsed {
        self.closed = true;
        match self.nodes.iter().find(|node| node.kind == UNDEFINED) {
            Some(node) => fault(node.at, "this metadata is not defined"),
            None => Ok(()),
        }
    }

    /// `!7 = ...` or `!name = !{...}`.
    pub fn definition(&mut self, lexer: &mut Lexer<'s>) -> Parsed {
        let name = lexer.advance();
        lexer.expect(b'=')?;
        let Some(number) = name.number() else {
            let mut nodes = Vec::new();
            lexer.expect(b'!')?;
            lexer.expect(b'{')?;
            lexer.list(b'}', |lexer| self.node(lexer).map(|node| nodes.push(node)))?;
            self.named.push((name.string(), nodes));
            return Ok(());
        };
        let id = self.numbered(number, name.at)?;
        if self[id].kind != UNDEFINED {
            return fault(name.at, format!("the metadata !{number} is defined twice"));
        }
        self.nodes[id.0 as usize] = self.contents(lexer)?;
        Ok(())
    }

    /// A node, by number or written out.
    pub fn node(&mut self, lexer: &mut Lexer<'s>) -> Parsed<NodeId> {
        if let (Kind::Metadata, Some(number)) = (lexer.token.kind, lexer.token.number()) {
            return self.numbered(number, lexer.advance().at);
        }
        let node = lexer.nested(|lexer| self.contents(lexer))?;
        Ok(self.push(node))
    }

    fn contents(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Node<'s>> {
        let at = lexer.at();
        let distinct = lexer.eat_word("distinct");
        let (kind, open, close) = match lexer.eat(b'!') {
            true => ("", b'{', b'}'),
            false => (lexer.expect_kind(Kind::Metadata, "a metadata node")?.word(), b'(', b')'),
        };
        lexer.expect(open)?;
        let mut fields = SmallVec::<[_; 12]>::new();
        lexer.list(close, |lexer| {
            let name = lexer.take(Kind::Label).map_or("", |label| label.word());
            fields.push((name, self.operand(lexer)?));
            Ok(())
        })?;
        Ok(Node { kind, distinct, at, fields: fields.into_iter().collect() })
    }

    /// What a field or a tuple can hold.
    pub fn operand(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Metadata<'s>> {
        let token = lexer.token;
        match token.kind {
            Kind::String => Ok(Metadata::String(lexer.advance().string())),
            Kind::Punctuation(b'!') if lexer.second().kind == Kind::String => {
                lexer.advance();
                Ok(Metadata::String(lexer.advance().string()))
            }
            Kind::Metadata | Kind::Punctuation(b'!') => self.node(lexer).map(Metadata::Node),
            Kind::Word if token.text == b"distinct" => self.node(lexer).map(Metadata::Node),
            Kind::Word if lexer.eat_word("null") => Ok(Metadata::Null),
            Kind::Word if !matches!(lexer.second().kind, Kind::Punctuation(b',' | b')' | b'|')) => typed(lexer),
            Kind::Word | Kind::Number => {
                let first = enumerator(lexer)?;
                if !lexer.is(b'|') {
                    return Ok(first);
                }
                let mut flags = vec![first];
                while lexer.eat(b'|') {
                    flags.push(enumerator(lexer)?);
                }
                Ok(Metadata::Flags(flags))
            }
            Kind::Local | Kind::Punctuation(b'<' | b'[' | b'{') => typed(lexer),
            _ => lexer.expected("metadata"),
        }
    }

    /// An operand of a debug record, or what follows `metadata` in a call: any value there is left as a value.
    pub fn argument(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Metadata<'s>> {
        let at = lexer.at();
        self.operand(lexer).map(|operand| match operand {
            Metadata::Integer { .. } => Metadata::Value(at),
            other => other,
        })
    }

    /// `!name !7`.
    pub fn attachment(&mut self, lexer: &mut Lexer<'s>) -> Parsed<(&'s str, NodeId)> {
        Ok((lexer.expect_kind(Kind::Metadata, "an attachment such as '!dbg'")?.word(), self.node(lexer)?))
    }

    pub fn debug_record(&mut self, lexer: &mut Lexer<'s>) -> Parsed<DebugRecord<'s>> {
        let name = lexer.advance();
        let mut operands = Vec::with_capacity(4);
        lexer.expect(b'(')?;
        lexer.list(b')', |lexer| self.argument(lexer).map(|operand| operands.push(operand)))?;
        Ok(DebugRecord { kind: name.word(), at: name.at, operands })
    }
}

fn enumerator<'s>(lexer: &mut Lexer<'s>) -> Parsed<Metadata<'s>> {
    if let Some(word) = lexer.take(Kind::Word) {
        return Ok(Metadata::Word(word.word()));
    }
    // An enumerator of Rust or C++ can be an unsigned number of 128 bits.
    let wide = lexer.clone().integer::<u128>().ok().inspect(|_| _ = lexer.advance());
    wide.map_or_else(|| lexer.integer(), |bits| Ok(bits as i128)).map(Metadata::Number)
}

fn typed<'s>(lexer: &mut Lexer<'s>) -> Parsed<Metadata<'s>> {
    let at = lexer.at();
    let bits = lexer.token.word().strip_prefix('i').and_then(|bits| bits.parse().ok());
    lexer.skip()?;
    let value = match (lexer.token.kind, lexer.token.word()) {
        (Kind::Word, "true") => Some(1),
        (Kind::Word, "false") => Some(0),
        (Kind::Number, digits) => digits.parse().ok(),
        _ => None,
    };
    while !matches!(lexer.token.kind, Kind::Punctuation(b',' | b')' | b'}')) {
        lexer.skip()?;
    }
    Ok(bits.zip(value).map_or(Metadata::Value(at), |(bits, value)| Metadata::Integer { bits, value }))
}
