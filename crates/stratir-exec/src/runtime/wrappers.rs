//! The exported memref functions. Each only unpacks its arguments and describes an element type to `print.mlir` or
//! `verify.mlir`, so its text is made from its name.
//!
//! A plain form never calls its `_mlir_ciface_` form, nor the reverse: lowering a declaration that has
//! `llvm.emit_c_interface` defines the plain name in the user's module.

/// The type of an element's scalars. The codes are those that `format.mlir` and `verify.mlir` switch on.
#[derive(Clone, Copy)]
enum Kind {
    I8 = 0,
    I16 = 1,
    I32 = 2,
    I64 = 3,
    F16 = 4,
    BF16 = 5,
    F32 = 6,
    F64 = 7,
}

#[derive(Clone, Copy)]
struct Element {
    kind: Kind,
    bytes: u32,
    /// A printf format for each scalar, separated by `|`.
    formats: &'static str,
}

const VECTOR_4X4: Element = Element {
    kind: Kind::F32,
    bytes: 64,
    formats: "((%g|, %g|, %g|, %g)|,   (%g|, %g|, %g|, %g)|,   (%g|, %g|, %g|, %g)|,  (%g|, %g|, %g|, %g))",
};

const ELEMENTS: [(&str, Kind, u32, &str); 11] = [
    // Upstream prints bytes as characters, and programs rely on it to print text.
    ("I8", Kind::I8, 1, "%c"),
    ("I16", Kind::I16, 2, "%lld"),
    ("I32", Kind::I32, 4, "%lld"),
    ("I64", Kind::I64, 8, "%lld"),
    ("Ind", Kind::I64, 8, "%llu"),
    ("F16", Kind::F16, 2, "%g"),
    ("BF16", Kind::BF16, 2, "%g"),
    ("F32", Kind::F32, 4, "%g"),
    ("F64", Kind::F64, 8, "%g"),
    ("C32", Kind::F32, 8, "(%g|,%g)"),
    ("C64", Kind::F64, 16, "(%g|,%g)"),
];

impl Element {
    fn from_suffix(suffix: &str) -> Option<Self> {
        let (_, kind, bytes, formats) = ELEMENTS.into_iter().find(|element| element.0 == suffix)?;
        Some(Self { kind, bytes, formats })
    }
}

/// How a function receives its memrefs.
#[derive(Clone, Copy)]
enum Passing {
    /// One rank for all, then a pointer to each ranked descriptor.
    Plain,
    /// A pointer to each unranked descriptor.
    Unranked,
    /// A pointer to each descriptor, of this rank.
    Ranked(u32),
}

/// The plain names of the generated functions.
pub(super) fn names() -> impl Iterator<Item = String> {
    let families = ["printMemref", "printMemrefShape", "verifyMemRef"];
    families.into_iter().flat_map(|family| ELEMENTS.map(|(suffix, ..)| format!("{family}{suffix}")))
}

/// The text that defines `name`, if it is one of the generated functions.
pub(super) fn source(name: &str) -> Option<String> {
    let (passing, base) = match name.strip_prefix("_mlir_ciface_") {
        Some(base) => (Passing::Unranked, base),
        None => (Passing::Plain, name),
    };
    if let Some(suffix) = base.strip_prefix("verifyMemRef") {
        return Some(verify(name, passing, Element::from_suffix(suffix)?));
    }
    let suffix = base.strip_prefix("printMemref")?;
    if let Some(suffix) = suffix.strip_prefix("Shape") {
        return Element::from_suffix(suffix).map(|_| print_shape(name, passing));
    }
    let (passing, element) = match (passing, suffix.as_bytes()) {
        (Passing::Unranked, b"Vector4x4xf32") => (Passing::Ranked(2), VECTOR_4X4),
        (Passing::Unranked, [rank @ b'0'..=b'9', b'd', ..]) => {
            (Passing::Ranked(u32::from(rank - b'0')), Element::from_suffix(&suffix[2..])?)
        }
        _ => (passing, Element::from_suffix(suffix)?),
    };
    Some(print(name, passing, element))
}

fn print(name: &str, passing: Passing, element: Element) -> String {
    let title = if let Passing::Ranked(_) = passing { "Memref" } else { "Unranked Memref" };
    let mut wrapper = Wrapper::new(name, passing, &["memref"]);
    wrapper.pass_string("title", &format!("{title} %s data = \\0A"));
    wrapper.pass_memref("memref");
    wrapper.pass_element(element);
    wrapper.call("__stratir_print_memref", None)
}

fn print_shape(name: &str, passing: Passing) -> String {
    let mut wrapper = Wrapper::new(name, passing, &["memref"]);
    wrapper.pass_string("title", "Unranked Memref %s\\0A");
    wrapper.pass_memref("memref");
    wrapper.call("__stratir_print_layout", None)
}

fn verify(name: &str, passing: Passing, element: Element) -> String {
    let mut wrapper = Wrapper::new(name, passing, &["actual", "expected"]);
    wrapper.pass_memref("actual");
    wrapper.pass_memref("expected");
    wrapper.pass_element(element);
    wrapper.call("__stratir_verify_memref", Some("i64"))
}

const POINTER: &str = "!llvm.ptr";

/// A function that prepares arguments and makes one call.
struct Wrapper<'a> {
    name: &'a str,
    passing: Passing,
    parameters: Vec<String>,
    globals: String,
    body: String,
    /// The name and type of each argument so far.
    arguments: Vec<(String, &'static str)>,
}

impl<'a> Wrapper<'a> {
    fn new(name: &'a str, passing: Passing, memrefs: &[&str]) -> Self {
        let rank = matches!(passing, Passing::Plain).then(|| "%rank: i64".to_owned());
        let parameters = rank.into_iter().chain(memrefs.iter().map(|memref| format!("%{memref}: {POINTER}"))).collect();
        Self { name, passing, parameters, globals: String::new(), body: String::new(), arguments: Vec::new() }
    }

    fn pass(&mut self, value: &str, ty: &'static str) {
        self.arguments.push((format!("%{value}"), ty));
    }

    fn pass_result(&mut self, value: &str, ty: &'static str, op: &str) {
        self.body += &format!("  %{value} = {op}\n");
        self.pass(value, ty);
    }

    fn pass_constant(&mut self, value: &str, ty: &'static str, constant: u32) {
        self.pass_result(value, ty, &format!("llvm.mlir.constant({constant} : {ty}) : {ty}"));
    }

    fn pass_string(&mut self, value: &str, escaped: &str) {
        let global = format!("@__stratir_{}_{value}", self.name);
        self.globals += &format!("llvm.mlir.global private constant {global}(\"{escaped}\\00\")\n");
        self.pass_result(value, POINTER, &format!("llvm.mlir.addressof {global} : {POINTER}"));
    }

    /// Passes the rank and the ranked descriptor.
    fn pass_memref(&mut self, memref: &str) {
        match self.passing {
            Passing::Plain => {
                self.pass("rank", "i64");
                self.pass(memref, POINTER);
            }
            Passing::Ranked(rank) => {
                self.pass_constant(&format!("{memref}_rank"), "i64", rank);
                self.pass(memref, POINTER);
            }
            Passing::Unranked => {
                for (part, ty) in [("rank", "i64"), ("ranked", POINTER)] {
                    let call = format!("llvm.call @__stratir_{part}(%{memref}) : ({POINTER}) -> {ty}");
                    self.pass_result(&format!("{memref}_{part}"), ty, &call);
                }
            }
        }
    }

    fn pass_element(&mut self, element: Element) {
        self.pass_constant("kind", "i32", element.kind as u32);
        self.pass_string("formats", &(element.formats.replace('|', "\\00") + "\\00"));
        self.pass_constant("bytes", "i64", element.bytes);
    }

    fn call(self, callee: &str, result: Option<&str>) -> String {
        let Self { name, parameters, globals, body, arguments, .. } = self;
        let (values, types): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
        let (parameters, values, types) = (parameters.join(", "), values.join(", "), types.join(", "));
        let call = format!("llvm.call @{callee}({values}) : ({types})");
        let (arrow, tail) = match result {
            Some(ty) => (format!(" -> {ty}"), format!("%result = {call} -> {ty}\n  llvm.return %result : {ty}")),
            None => (String::new(), format!("{call} -> ()\n  llvm.return")),
        };
        format!(
            "llvm.func @__stratir_rank({POINTER}) -> i64\n\
             llvm.func @__stratir_ranked({POINTER}) -> {POINTER}\n\
             llvm.func @{callee}({types}){arrow}\n\
             {globals}llvm.func @{name}({parameters}){arrow} {{\n{body}  {tail}\n}}\n"
        )
    }
}
