//! Finds where each op starts and ends, what holds it, and which op each value comes from.
//!
//! No op's own syntax is known here, so ops of any dialect and version are passed over whole.

use foldhash::HashMap;

use crate::renamed_op;
use crate::tokens::{Kind, Span, Tokens};

/// Ops that may start in the middle of a line with neither a result nor a dialect.
const BARE_STATEMENTS: [&str; 9] =
    ["assert", "atomic_yield", "br", "call", "call_indirect", "cond_br", "func", "module", "return"];

pub(crate) struct Op<'a> {
    /// From the results to the end of the location.
    pub whole: Span,
    /// What follows the name, without the location.
    pub body: Span,
    pub name: &'a str,
    pub is_generic: bool,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    /// The nearest op around this one that has its custom syntax, which decides what a name without a dialect means.
    pub host: &'a str,
    /// The piece of a file that `// -----` splits, and the nearest module.
    pub symbol_table: (usize, Option<usize>),
}

impl Op<'_> {
    pub fn name_at(&self) -> usize {
        self.body.start - 1
    }
}

#[derive(Default)]
pub(crate) struct Outline<'a> {
    /// In the order of the text.
    pub ops: Vec<Op<'a>>,
    /// The op that defines the value at a token.
    pub definers: HashMap<usize, usize>,
    /// The first token of each piece of the file.
    pub piece_starts: HashMap<usize, usize>,
    /// Each definition of an alias, in order: its token, and what it stands for in the end.
    aliases: HashMap<&'a str, Vec<(usize, Span)>>,
}

impl<'a> Outline<'a> {
    pub fn new(tokens: &Tokens<'a>) -> Self {
        let separators =
            tokens.comments.iter().filter(|&comment| tokens.source[comment.clone()].starts_with("// -----"));
        let mut reader = Reader {
            tokens,
            outline: Self::default(),
            separators: separators.map(|comment| comment.start).collect(),
            outer: Vec::new(),
            region: Region { close: tokens.len(), ..Region::default() },
            visible: HashMap::default(),
            unresolved: HashMap::default(),
        };
        let mut at = 0;
        while at < tokens.len() {
            at = reader.step(at);
        }
        reader.finish_statement(tokens.len());
        reader.outline
    }

    /// What a type or attribute stands for if it is an alias, or else itself.
    pub fn resolve(&self, tokens: &Tokens, span: Span) -> Span {
        let Some(definitions) = self.aliases.get(tokens.text(span.start)) else { return span };
        definitions[..definitions.partition_point(|(at, _)| *at < span.start)].last().map_or(span, |found| found.1)
    }
}

#[derive(Clone, Copy)]
enum Statement {
    Op(usize),
    Alias(usize),
}

#[derive(Default)]
struct Region<'a> {
    owner: Option<usize>,
    open: usize,
    close: usize,
    defined: Vec<&'a str>,
    statement: Option<Statement>,
    /// The arguments that the statement has named for its next region.
    arguments: Vec<usize>,
}

struct Reader<'a, 't> {
    tokens: &'t Tokens<'a>,
    outline: Outline<'a>,
    separators: Vec<usize>,
    outer: Vec<Region<'a>>,
    region: Region<'a>,
    /// The definitions of a name, innermost last; a block argument has no op.
    visible: HashMap<&'a str, Vec<Option<usize>>>,
    /// Uses that come before their definition, in order.
    unresolved: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Reader<'a, '_> {
    /// Reads what starts at a token, and gives the next token to read.
    fn step(&mut self, at: usize) -> usize {
        let tokens = self.tokens;
        if at == self.region.close {
            self.finish_statement(at);
            let closed = std::mem::replace(&mut self.region, self.outer.pop().unwrap_or_default());
            closed.defined.iter().for_each(|name| _ = self.visible.get_mut(name).map(Vec::pop));
        } else if let Some(name_at) = self.op_name(at) {
            self.finish_statement(at);
            self.start_op(at, name_at);
            return name_at + 1;
        } else if let Some(colon) = self.label_end(at) {
            self.finish_statement(at);
            (at..colon).filter(|&at| tokens.kind(at) == Kind::Value).for_each(|at| self.define(at, None));
            return colon + 1;
        } else if self.outer.is_empty()
            && matches!(tokens.kind(at), Kind::Type | Kind::Attribute)
            && tokens.is(at + 1, "=")
            && tokens.kind(at + 2) != Kind::Value
        {
            self.finish_statement(at);
            self.piece(at);
            self.region.statement = Some(Statement::Alias(at));
        } else if let Some(owner) = self.op().filter(|_| self.opens_region(at)) {
            let arguments = std::mem::take(&mut self.region.arguments);
            let region = Region { owner: Some(owner), open: at, close: tokens.after(at) - 1, ..Region::default() };
            self.outer.push(std::mem::replace(&mut self.region, region));
            arguments.into_iter().for_each(|at| self.define(at, None));
        } else if !(tokens.is(at, "(") && tokens.is(at + 1, "{") && self.op().is_some()) {
            self.read_values(tokens.group(at));
            return tokens.after(at);
        }
        at + 1
    }

    fn op(&self) -> Option<usize> {
        match self.region.statement {
            Some(Statement::Op(op)) => Some(op),
            _ => None,
        }
    }

    /// Where the name is, if an op starts here.
    fn op_name(&self, start: usize) -> Option<usize> {
        let tokens = self.tokens;
        let current = self.op().map(|op| &self.outline.ops[op]);
        if matches!(tokens.text(start.wrapping_sub(1)), "," | "=" | ":" | "->") && self.region.statement.is_some() {
            return None;
        }
        let mut at = start;
        while tokens.kind(at) == Kind::Value {
            at += if tokens.is(at + 1, ":") { 3 } else { 1 };
            match tokens.text(at) {
                "," => at += 1,
                "=" if tokens.kind(at + 1) != Kind::Value => at += 1,
                _ => return None,
            }
        }
        let (name, has_results) = (tokens.name(at), at > start);
        let is_new_line = current.is_none() || tokens.indent(start).is_some();
        let is_name = match tokens.kind(at) {
            _ if has_results && !tokens.is(at - 1, "=") => false,
            Kind::String => {
                let is_operand = current.is_some_and(|op| op.name.starts_with("llvm.call_intr") && op.body.start == at);
                tokens.is(at + 1, "(") && !is_operand && (has_results || is_new_line || name.contains('.'))
            }
            Kind::Word if name.contains('.') => true,
            Kind::Word if has_results => is_new_line || renamed_op(name).is_some(),
            Kind::Word => {
                let in_global = current.is_some_and(|op| op.name == "llvm.mlir.global");
                self.region.statement.is_none()
                    || BARE_STATEMENTS.contains(&name)
                    || is_new_line && !in_global && renamed_op(name).is_some()
            }
            _ => false,
        };
        is_name.then_some(at)
    }

    /// Where the colon is, if a block starts here.
    fn label_end(&self, at: usize) -> Option<usize> {
        let tokens = self.tokens;
        let colon = if tokens.is(at + 1, "(") { tokens.after(at + 1) } else { at + 1 };
        let is_successor = matches!(tokens.text(at.wrapping_sub(1)), "unwind" | ",");
        (tokens.kind(at) == Kind::Block && tokens.is(colon, ":") && !is_successor).then_some(colon)
    }

    /// Tells a region from a dictionary.
    fn opens_region(&self, at: usize) -> bool {
        let tokens = self.tokens;
        if !tokens.is(at, "{") || tokens.is(at - 1, "attributes") {
            return false;
        }
        match (tokens.kind(at + 1), tokens.text(at + 2)) {
            (Kind::Value | Kind::Block, _) => true,
            (Kind::Word, "}") => {
                ["return", "yield", "unreachable"].iter().any(|end| tokens.text(at + 1).ends_with(end))
            }
            (Kind::Word | Kind::String, next) => !matches!(next, "=" | "," | "}"),
            _ => false,
        }
    }

    fn piece(&mut self, at: usize) -> usize {
        let piece = self.separators.partition_point(|&separator| separator < self.tokens.start(at));
        self.outline.piece_starts.entry(piece).or_insert(at);
        piece
    }

    fn start_op(&mut self, start: usize, name_at: usize) {
        let (index, parent) = (self.outline.ops.len(), self.region.owner);
        let (host, symbol_table) = match parent.map(|parent| &mut self.outline.ops[parent]) {
            Some(outer) => {
                outer.children.push(index);
                let module = if outer.name.ends_with("module") { parent } else { outer.symbol_table.1 };
                (if outer.is_generic { outer.host } else { outer.name }, (outer.symbol_table.0, module))
            }
            None => ("", (self.piece(start), None)),
        };
        self.outline.ops.push(Op {
            whole: Span::one(start),
            body: Span::one(name_at + 1),
            name: self.tokens.name(name_at),
            is_generic: self.tokens.kind(name_at) == Kind::String,
            parent,
            children: Vec::new(),
            host,
            symbol_table,
        });
        self.region.statement = Some(Statement::Op(index));
    }

    fn finish_statement(&mut self, mut end: usize) {
        let tokens = self.tokens;
        self.region.arguments.clear();
        if tokens.text(end.wrapping_sub(1)).starts_with("{-#") {
            end -= 1;
        }
        match self.region.statement.take() {
            Some(Statement::Op(index)) => {
                let op = &mut self.outline.ops[index];
                (op.whole, op.body) = (op.whole.until(end), op.body.until(end));
                let location = tokens.items(op.body).find(|&at| tokens.is(at, "loc") && tokens.after(at + 1) == end);
                op.body = op.body.until(location.unwrap_or(end));
                let results = op.whole.start..op.name_at();
                results.filter(|&at| tokens.kind(at) == Kind::Value).for_each(|at| self.define(at, Some(index)));
            }
            Some(Statement::Alias(at)) => {
                let value = Span::new(at + 2 + usize::from(tokens.is(at + 2, "type")), end);
                let value = self.outline.resolve(tokens, value);
                self.outline.aliases.entry(tokens.text(at)).or_default().push((at, value));
            }
            None => {}
        }
    }

    /// Sorts the values of a token or group into uses and the arguments of a region to come.
    fn read_values(&mut self, span: Span) {
        let tokens = self.tokens;
        let custom = self.op().map(|op| &self.outline.ops[op]).filter(|op| !op.is_generic);
        let all_arguments = custom.is_some_and(|op| {
            op.name.rsplit('.').next() == Some("func")
                || tokens.is(span.start, "(") && matches!(tokens.text(span.end), "=" | "in")
        });
        for at in (span.start..span.end).filter(|&at| tokens.kind(at) == Kind::Value) {
            let name = tokens.text(at).split('#').next().unwrap_or_default();
            if all_arguments || tokens.is(at + 1, "=") {
                self.region.arguments.push(at);
            } else if let Some(definer) = self.visible.get(name).and_then(|definers| definers.last()) {
                self.outline.definers.extend(definer.map(|op| (at, op)));
            } else {
                self.unresolved.entry(name).or_default().push(at);
            }
        }
    }

    fn define(&mut self, at: usize, definer: Option<usize>) {
        let name = self.tokens.text(at);
        self.visible.entry(name).or_default().push(definer);
        self.region.defined.push(name);
        let Some(uses) = self.unresolved.get_mut(name) else { return };
        while let Some(user) = uses.pop_if(|user| *user > self.region.open) {
            self.outline.definers.extend(definer.map(|op| (user, op)));
        }
    }
}
