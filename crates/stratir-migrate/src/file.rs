//! One file under migration, and what may be asked of its types, attributes and values.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use crate::edits::Edits;
use crate::outline::Outline;
use crate::tokens::{Kind, Span, Tokens};
use crate::{Outcome, Refusal};

/// The LLVM types that are written without `!llvm.` inside another.
const LLVM_TYPES: [&str; 10] =
    ["array", "func", "label", "metadata", "ppc_fp128", "ptr", "struct", "target", "token", "void"];

/// The most elements that a splat is written out to; no op has as many operands or successors.
const LONGEST_SPLAT: i64 = 1 << 20;

pub(crate) struct File<'a> {
    pub tokens: &'a Tokens<'a>,
    pub outline: &'a Outline<'a>,
    pub edits: Edits<'a>,
    pub refusals: Vec<Refusal>,
    /// Whether the file is known to be old, which settles what is valid in both versions with different meanings.
    is_old: bool,
    /// Whether anything has depended on `is_old`.
    pub is_ambiguous: bool,
    /// The names of all values and aliases, gathered when the first new one is needed.
    names: Option<HashSet<Cow<'a, str>>>,
    name_counts: HashMap<String, usize>,
    next_distinct: Option<u64>,
}

/// A vector, tensor or memref type of known rank.
pub(crate) struct Shape {
    /// As written: `4`, `?` or `[4]`.
    pub sizes: Vec<String>,
    pub element: String,
}

impl Shape {
    /// The type of a kind such as `tensor` that has these sizes from `first` on.
    pub fn spell(&self, kind: &str, first: usize) -> String {
        let sizes: String = self.sizes.iter().skip(first).map(|size| format!("{size}x")).collect();
        format!("{kind}<{sizes}{}>", self.element)
    }
}

impl<'a> File<'a> {
    pub fn new(tokens: &'a Tokens<'a>, outline: &'a Outline<'a>, is_old: bool) -> Self {
        Self {
            tokens,
            outline,
            edits: Edits::new(tokens),
            refusals: Vec::new(),
            is_old,
            is_ambiguous: false,
            names: None,
            name_counts: HashMap::default(),
            next_distinct: None,
        }
    }

    pub fn is_old(&mut self) -> bool {
        self.is_ambiguous = true;
        self.is_old
    }

    /// A name like `stem`, such as `%index`, that the file does not use.
    pub fn fresh_name(&mut self, stem: &str) -> String {
        let tokens = self.tokens;
        let names = self.names.get_or_insert_with(|| {
            let named = (0..tokens.len()).filter(|&at| matches!(tokens.kind(at), Kind::Value | Kind::Attribute));
            named.map(|at| tokens.text(at).into()).collect()
        });
        let count = self.name_counts.entry(stem.to_owned()).or_default();
        loop {
            let name = if *count == 0 { stem.to_owned() } else { format!("{stem}_{count}") };
            *count += 1;
            if names.insert(name.clone().into()) {
                return name;
            }
        }
    }

    /// A `distinct` attribute that the file does not use.
    pub fn fresh_identity(&mut self) -> String {
        let tokens = self.tokens;
        let next = self.next_distinct.get_or_insert_with(|| {
            let used =
                (0..tokens.len()).filter(|&at| tokens.is(at, "distinct")).filter_map(|at| tokens.integer(at + 2));
            used.max().map_or(0, |last| last.unsigned_abs() + 1)
        });
        *next += 1;
        format!("distinct[{}]<>", *next - 1)
    }

    pub fn resolve(&self, span: Span) -> Span {
        self.outline.resolve(self.tokens, span)
    }

    /// The type that starts at a token, which is not a builtin function type.
    pub fn type_at(&self, at: usize) -> Span {
        Span::new(at, if self.tokens.is(at + 1, "<") { self.tokens.after(at + 1) } else { at + 1 })
    }

    /// The keyword of a type, such as `ptr` or `memref`, and the bracket before its parameters.
    pub fn head(&self, ty: Span) -> (&'a str, usize) {
        let mut at = self.resolve(ty).start;
        if self.tokens.is(at, "!llvm") {
            at += 2;
        }
        (self.tokens.text(at).trim_start_matches("!llvm."), at + 1)
    }

    /// The parameters of a type with that keyword.
    pub fn parameters(&self, ty: Span, keyword: &str) -> Option<Vec<Span>> {
        let (head, open) = self.head(ty);
        (head == keyword).then(|| if self.tokens.is(open, "<") { self.tokens.list(open) } else { Vec::new() })
    }

    /// The element of an array or vector.
    pub fn element(&self, ty: Span) -> Option<Span> {
        let ("array" | "vec" | "vector", open) = self.head(ty) else { return None };
        let inside = self.tokens.inside(open);
        let is_size = |at| self.tokens.kind(at) == Kind::Number || matches!(self.tokens.text(at), "x" | "?" | "[");
        self.tokens.items(inside).find(|&at| !is_size(at)).map(|at| inside.from(at))
    }

    /// The pointee, if it has one, and the address space of a pointer or of a vector of pointers.
    pub fn pointer(&self, ty: Span) -> Option<(Option<Span>, i64)> {
        let scalar = if self.head(ty).0 == "array" { ty } else { self.element(ty).unwrap_or(ty) };
        let parameters = self.parameters(scalar, "ptr")?;
        let pointee = parameters.first().copied().filter(|first| self.tokens.kind(first.start) != Kind::Number);
        Some((pointee, parameters.last().and_then(|last| self.tokens.integer(last.start)).unwrap_or(0)))
    }

    pub fn pointee(&self, ty: Span) -> Option<Span> {
        self.pointer(ty)?.0
    }

    /// Whether a type inside an LLVM type needs `!llvm.` to stand alone.
    pub fn lacks_prefix(&self, ty: Span) -> bool {
        LLVM_TYPES.contains(&self.tokens.text(ty.start))
    }

    /// Today's spelling of a type, fit to stand alone.
    pub fn spell(&self, ty: Span) -> String {
        format!("{}{}", if self.lacks_prefix(ty) { "!llvm." } else { "" }, self.edits.copy(ty))
    }

    pub fn shape(&self, ty: Span) -> Outcome<Shape> {
        let (head, open) = self.head(ty);
        let first = self.tokens.list(open).first().copied().filter(|_| matches!(head, "vector" | "tensor" | "memref"));
        let Some(first) = first else {
            return self.tokens.refuse(ty.start, "expected a vector, tensor or memref type");
        };
        let (text, mut sizes) = (self.edits.copy(first), Vec::new());
        let mut rest = text.as_str();
        let is_size = |size: &str| size.chars().all(|letter| letter.is_ascii_digit() || "?*[] ".contains(letter));
        while let Some((size, after)) = rest.split_once('x').filter(|(size, _)| is_size(size)) {
            sizes.push(size.trim().to_owned());
            rest = after;
        }
        Ok(Shape { sizes, element: rest.trim().to_owned() })
    }

    /// The numbers of `[1, 2 : i32]`, `dense<[1, 2]> : vector<2xi32>`, a splat, or `array<i32: 1, 2>`.
    pub fn integers(&self, attribute: Span) -> Outcome<Vec<i64>> {
        let (tokens, at) = (self.tokens, self.resolve(attribute).start);
        let each = |parts: Vec<Span>| parts.iter().map(|part| tokens.integer(part.start)).collect();
        let integers = match (tokens.text(at), tokens.text(at + 2)) {
            ("[", _) => each(tokens.list(at)),
            ("array", _) => each(tokens.split(tokens.inside(at + 1).from(at + 4))),
            ("dense", "[") => each(tokens.list(at + 2)),
            ("dense", ">") => Some(Vec::new()),
            ("dense", text) if text.starts_with("\"0x") => {
                let word = |word| u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok();
                let words = tokens.name(at + 2).as_bytes()[2..].chunks(8);
                words.map(|digits| word(digits).map(|word| i64::from(word.swap_bytes() as i32))).collect()
            }
            ("dense", _) => {
                let count = tokens.integer(tokens.after(at + 1) + 3).filter(|count| (0..LONGEST_SPLAT).contains(count));
                tokens.integer(at + 2).zip(count).map(|(value, count)| vec![value; count as usize])
            }
            _ => None,
        };
        integers.map_or_else(|| tokens.refuse(attribute.start, "expected a list of integers"), Ok)
    }

    /// The integer that the value at a token is, if a constant op defines it.
    pub fn constant(&self, value: usize) -> Option<i64> {
        let (tokens, op) = (self.tokens, &self.outline.ops[*self.outline.definers.get(&value)?]);
        if !matches!(op.name, "llvm.mlir.constant" | "arith.constant" | "std.constant" | "constant") {
            return None;
        }
        let attribute = if op.is_generic {
            let open = tokens.items(op.body).find(|&at| matches!(tokens.text(at), "{" | "<"))?;
            tokens.field(open + usize::from(tokens.is(open, "<")), "value")?
        } else {
            op.body.from(op.body.start + usize::from(tokens.is(op.body.start, "(")))
        };
        tokens.integer(self.resolve(attribute).start)
    }
}

/// The items with commas between them.
pub(crate) fn commas(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// A dense array attribute.
pub(crate) fn dense_array(element: &str, values: &[i64]) -> String {
    if values.is_empty() { format!("array<{element}>") } else { format!("array<{element}: {}>", commas(values)) }
}
