//! Writing types.

use super::aliases::Aliased;
use super::{Print, Printer};
use crate::{DYNAMIC, FunctionType, Instance, Signedness, Type, TypeKind};

/// Longer texts are not worth remembering, and those of nested types would add up to a square.
const LONGEST_REMEMBERED: usize = 256;

impl Print for Type {
    #[inline]
    fn print_to(&self, printer: &mut Printer) {
        match printer.spelt.get(self.index()) {
            Some(range) if !range.is_empty() && printer.open_types.is_empty() => {
                printer.out.text.extend_from_slice(&printer.spellings[range.start as usize..range.end as usize]);
            }
            _ => printer.spell(*self),
        }
    }
}

impl Print for FunctionType {
    fn print_to(&self, printer: &mut Printer) {
        printer.function_type(&self.inputs, &self.results);
    }
}

impl Printer<'_> {
    fn spell(&mut self, ty: Type) {
        let stem = match ty.kind(self.context) {
            TypeKind::Tuple(members) if members.len() > 16 => Some("tuple"),
            TypeKind::Dialect(instance) => instance.0.alias(),
            _ => None,
        };
        let (start, holes) = (self.out.text.len(), self.out.holes.len());
        self.composite(Aliased::Type(ty), stem, |printer| printer.type_body(ty));
        let text = &self.out.text[start..];
        if self.ir.is_some()
            && self.out.holes.len() == holes
            && self.open_types.is_empty()
            && text.len() <= LONGEST_REMEMBERED
        {
            self.spelt.resize(self.spelt.len().max(ty.index() + 1), 0..0);
            self.spelt[ty.index()] = self.spellings.len() as u32..(self.spellings.len() + text.len()) as u32;
            self.spellings.extend_from_slice(text);
        }
    }

    fn type_body(&mut self, ty: Type) {
        match ty.kind(self.context) {
            TypeKind::Integer { width, signedness: Signedness::Signless } => self.put(("i", width)),
            TypeKind::Integer { width, signedness: Signedness::Signed } => self.put(("si", width)),
            TypeKind::Integer { width, signedness: Signedness::Unsigned } => self.put(("ui", width)),
            TypeKind::Index => self.put("index"),
            TypeKind::Float(kind) => self.put(kind.name()),
            TypeKind::None => self.put("none"),
            TypeKind::Complex(element) => self.put(("complex<", element, ">")),
            TypeKind::Tuple(members) => self.put(("tuple<", members, ">")),
            TypeKind::Function(function) => self.put(function),
            TypeKind::Vector(vector) => {
                self.put("vector<");
                for (size, &scalable) in vector.shape.iter().zip(&vector.scalable) {
                    self.put((scalable.then_some("["), size, if scalable { "]x" } else { "x" }));
                }
                self.put((vector.element, ">"));
            }
            TypeKind::Tensor(tensor) => {
                self.put("tensor<");
                self.shape(&tensor.shape);
                self.put((tensor.element, tensor.encoding.map(|encoding| (", ", encoding)), ">"));
            }
            TypeKind::UnrankedTensor(element) => self.put(("tensor<*x", element, ">")),
            TypeKind::MemRef(memref) => {
                self.put("memref<");
                self.shape(&memref.shape);
                self.put((memref.element, memref.layout.map(|layout| (", ", layout))));
                self.end_memref(ty);
            }
            TypeKind::UnrankedMemRef { element, .. } => {
                self.put(("memref<*x", element));
                self.end_memref(ty);
            }
            TypeKind::Opaque { dialect, body } => {
                self.dialect_symbol("!", dialect.as_str(self.context), |printer| {
                    printer.put(body.as_str(printer.context))
                });
            }
            TypeKind::Dialect(instance) => self.instance("!", instance),
        }
    }

    fn end_memref(&mut self, ty: Type) {
        if let Some(space) = ty.memory_space(self.context) {
            self.put(", ");
            self.brief_attribute(space);
        }
        self.put(">");
    }

    /// Writes each size with an `x` after it.
    pub fn shape(&mut self, shape: &[i64]) {
        shape.iter().for_each(|&size| if size == DYNAMIC { self.put("?x") } else { self.put((size, "x")) });
    }

    /// Writes `(inputs) -> results`.
    pub fn function_type(&mut self, inputs: &[Type], results: &[Type]) {
        self.put(("(", inputs, ") -> "));
        self.result_types(results);
    }

    /// Writes one type bare, and any other number, or a function type, in parentheses.
    pub fn result_types(&mut self, types: &[Type]) {
        match types {
            [only] if only.as_function(self.context).is_none() => self.put(only),
            _ => self.put(("(", types, ")")),
        }
    }

    /// Writes ` -> types`, unless there are none.
    pub fn arrow_types(&mut self, types: &[Type]) {
        if !types.is_empty() {
            self.put(" -> ");
            self.result_types(types);
        }
    }

    /// Runs `print` for a type that may contain itself, unless that is being printed already.
    pub fn unless_recursing(&mut self, ty: Type, print: impl FnOnce(&mut Self)) {
        if !self.open_types.contains(&ty) {
            self.open_types.push(ty);
            print(self);
            self.open_types.pop();
        }
    }

    pub(super) fn instance(&mut self, sigil: &str, instance: &Instance) {
        let (dialect, mnemonic) = instance.name().split_once('.').unwrap_or((instance.name(), ""));
        self.dialect_symbol(sigil, dialect, |printer| {
            printer.put(mnemonic);
            instance.0.print(printer);
        });
    }

    /// Writes `!dialect.body` if the body is a name with at most one `<…>` after it, and `!dialect<body>` if not.
    pub(super) fn dialect_symbol(&mut self, sigil: &str, dialect: &str, body: impl FnOnce(&mut Self)) {
        self.put((sigil, dialect, "."));
        let start = self.out.text.len();
        body(self);
        let text = &self.out.text[start..];
        let name = text.iter().take_while(|&&c| c.is_ascii_alphanumeric() || c == b'.' || c == b'_').count();
        if !(text.first().is_some_and(u8::is_ascii_alphabetic) && matches!(text[name..], [] | [b'<', .., b'>'])) {
            self.out.text[start - 1] = b'<';
            self.put(">");
        }
    }
}
