//! The C declarations of a module's exported functions.

use std::collections::BTreeSet;

use stratir_ir::{Ir, Name, Signedness, SymbolTable, Type};
use stratir_llvm::dialect as llvm;

use super::unit::{Signature, Unit};
use crate::engine::Machine;
use crate::engine::host::C_INTERFACE;
use crate::engine::signature::Header;

/// The words of C and C++ that cannot name a function, apart from those that [`is_taken`] knows by their form.
const RESERVED: &str = "_Accum _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Countof _Decimal128 _Decimal32 \
    _Decimal64 _Float128 _Float128x _Float16 _Float32 _Float32x _Float64 _Float64x _Fract _Generic _Imaginary _Noreturn \
    _Pragma _Sat _Static_assert _Thread_local NULL alignas alignof and and_eq asm auto bitand bitor bool break case \
    catch char char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast consteval \
    constexpr constinit continue decltype default delete do double dynamic_cast else enum explicit export extern false \
    float for friend goto if inline int linux long main mutable namespace new noexcept not not_eq nullptr operator or \
    or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof static \
    static_assert static_cast std struct switch template this thread_local throw true try typedef typeid typename \
    typeof typeof_unqual union unix unsigned using virtual void volatile wchar_t while xor xor_eq";

pub(super) fn write(unit: &Unit) -> String {
    let (ir, symbols) = (&unit.ir, SymbolTable::new(&unit.ir, unit.ir.root()));
    let mut writer = Writer { ir, structs: String::new(), defined: BTreeSet::new() };
    let mut functions = String::new();
    for function in unit.exports.iter().filter_map(|&name| symbols.get(name)?.cast::<llvm::Func>(ir)) {
        let lowered = Header::of(*function, ir).expect("it is a function");
        let name = lowered.name.as_str(ir);
        let wrapped = name.strip_prefix(C_INTERFACE).and_then(|name| unit.headers.get(&Name::new(ir, name)));
        let own = unit.headers.get(&lowered.name);
        let returns_tensor = |written: &Header| written.ty.results.iter().any(|ty| ty.is_tensor(ir));
        if own.is_some_and(returns_tensor) && is_identifier(name) {
            continue;
        } else if wrapped.is_some_and(returns_tensor) {
            functions += "/* The caller frees each result's `allocated`. */\n";
        }
        if let Some((written, names)) = wrapped.and_then(|it| Some((it, unit.signatures.get(&it.name)?))) {
            functions += &describe(ir, written, names);
        }
        let declaration = match (own, wrapped) {
            _ if !is_identifier(name) => Err("C cannot spell its name"),
            (None, Some(written)) => {
                writer.c_form(name, &written.with_buffers(ir), &lowered).ok_or("it has a type that C lacks")
            }
            (written, _) => (writer.plain(name, written.unwrap_or(&lowered), &lowered, function.ty(ir).is_variadic))
                .ok_or("C cannot pass its types by value; see `llvm.emit_c_interface`"),
        };
        functions += &declaration.unwrap_or_else(|reason| {
            format!("/* \"{}\" is not declared: {reason}. */", escape(lowered.name.as_bytes(ir)))
        });
        functions.push('\n');
    }
    format!(
        "/* Made by `stratir build`. */\n\n#include <stdbool.h>\n#include <stdint.h>\n\n{}\
         #ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n{functions}\n#ifdef __cplusplus\n}}\n#endif\n",
        writer.structs
    )
}

/// A comment with what the descriptors' C types do not say: the names and the sizes.
fn describe(ir: &Ir, written: &Header, [inputs, results]: &Signature) -> String {
    let mut lines = Vec::new();
    for (what, types, names) in [("argument", &written.ty.inputs, inputs), ("result", &written.ty.results, results)] {
        for (at, ty) in types.iter().enumerate() {
            let name = names.get(at).copied().flatten().map(|name| format!(" \"{}\"", escape(name.as_bytes(ir))));
            let ty = commented(&ty.display(ir).to_string());
            lines.push(format!("{what} {at}{}: {ty}", name.unwrap_or_default()));
        }
    }
    format!("/* {} */\n", lines.join("\n   "))
}

struct Writer<'a> {
    ir: &'a Ir,
    structs: String,
    defined: BTreeSet<String>,
}

impl Writer<'_> {
    /// A function with its lowered signature, in which a memref is the fields of its descriptor.
    fn plain(&self, name: &str, written: &Header, lowered: &Header, is_variadic: bool) -> Option<String> {
        let inputs = pair(&written.ty.inputs, &lowered.ty.inputs).map(|(written, ty)| self.scalar(written, ty));
        let inputs = inputs.chain(is_variadic.then(|| Some("...".to_owned()))).collect::<Option<Vec<_>>>()?;
        self.prototype(name, written, lowered, &inputs).filter(|_| inputs != ["..."])
    }

    /// A `_mlir_ciface_` function, which takes pointers to descriptors, and first one to a result that is a struct.
    fn c_form(&mut self, name: &str, written: &Header, lowered: &Header) -> Option<String> {
        let (mut inputs, mut given) = (Vec::new(), &lowered.ty.inputs[..]);
        if lowered.ty.results.is_empty() && !written.ty.results.is_empty() {
            let result = match written.ty.results[..] {
                [only] => self.in_memory(only),
                ref all => self.results(written.name.as_str(self.ir), all),
            };
            inputs.push(format!("{} *result", result.as_deref().unwrap_or("void")));
            given = given.get(1..)?;
        }
        for (written, ty) in pair(&written.ty.inputs, given) {
            let is_memref = written.is_memref(self.ir);
            inputs.push(if is_memref { self.in_memory(written)? + " *" } else { self.scalar(written, ty)? });
        }
        self.prototype(name, written, lowered, &inputs)
    }

    fn prototype(&self, name: &str, written: &Header, lowered: &Header, inputs: &[String]) -> Option<String> {
        let result = pair(&written.ty.results, &lowered.ty.results).next();
        let result = result.map_or(Some("void".to_owned()), |(written, ty)| self.scalar(written, ty))?;
        let inputs = if inputs.is_empty() { "void".to_owned() } else { inputs.join(", ") };
        Some(format!("{}({inputs});", declare(&result, name)))
    }

    fn scalar(&self, written: Type, lowered: Type) -> Option<String> {
        let sign = if written.signedness(self.ir) == Some(Signedness::Unsigned) { "u" } else { "" };
        Some(match Machine::of(self.ir, lowered)? {
            Machine::Integer(1) => "bool".to_owned(),
            Machine::Integer(width) => format!("{sign}int{width}_t"),
            Machine::F32 => "float".to_owned(),
            Machine::F64 => "double".to_owned(),
            Machine::Pointer => "void *".to_owned(),
        })
    }

    /// The C type of a scalar or of a memref's descriptor.
    fn in_memory(&mut self, ty: Type) -> Option<String> {
        let ir = self.ir;
        if !ty.is_memref(ir) {
            return self.scalar(ty, ty);
        }
        let Some(rank) = ty.shape(ir).map(<[i64]>::len) else {
            return Some(
                self.define("StratirUnrankedMemRef".to_owned(), &["int64_t rank".into(), "void *descriptor".into()]),
            );
        };
        let element = ty.element(ir)?;
        let (suffix, element) = match self.scalar(element, element) {
            Some(scalar) if !scalar.ends_with('*') => (element.display(ir).to_string().to_uppercase(), scalar),
            _ => (String::new(), "void".to_owned()),
        };
        let mut fields = vec![format!("{element} *allocated"), format!("{element} *aligned"), "int64_t offset".into()];
        fields.extend(["sizes", "strides"].iter().filter(|_| rank > 0).map(|field| format!("int64_t {field}[{rank}]")));
        Some(self.define(format!("StratirMemRef{rank}D{suffix}"), &fields))
    }

    fn results(&mut self, function: &str, types: &[Type]) -> Option<String> {
        let field = |(index, &ty)| Some(declare(&self.in_memory(ty)?, &format!("result{index}")));
        let fields = types.iter().enumerate().map(field).collect::<Option<Vec<_>>>()?;
        Some(self.define(format!("StratirResults_{function}"), &fields))
    }

    /// Each struct has a guard of its own, since the headers of several modules may share it.
    fn define(&mut self, name: String, fields: &[String]) -> String {
        if self.defined.insert(name.clone()) {
            let fields: String = fields.iter().map(|field| format!("  {field};\n")).collect();
            self.structs += &format!(
                "#ifndef DEFINED_{name}\n#define DEFINED_{name}\ntypedef struct {name} {{\n{fields}}} {name};\n#endif\n\n"
            );
        }
        name
    }
}

/// Each lowered type after the one that it came from, or after itself if lowering changed their number.
fn pair<'a>(written: &'a [Type], lowered: &'a [Type]) -> impl Iterator<Item = (Type, Type)> + 'a {
    let written = if written.len() == lowered.len() { written } else { lowered };
    written.iter().copied().zip(lowered.iter().copied())
}

fn declare(ty: &str, name: &str) -> String {
    format!("{ty}{}{name}", if ty.ends_with('*') { "" } else { " " })
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_taken(name)
}

/// Whether the compiler, `<stdint.h>` or our own header may have another meaning for the name.
fn is_taken(name: &str) -> bool {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let ends = |suffixes: &[&str]| suffixes.iter().any(|suffix| name.ends_with(suffix));
    let is_upper_case = !name.bytes().any(|byte| byte.is_ascii_lowercase());
    RESERVED.split(' ').any(|word| word == name)
        || starts(&["__", "StratirMemRef", "StratirUnrankedMemRef", "StratirResults_", "DEFINED_Stratir"])
        || is_upper_case && starts(&["_"])
        || starts(&["int", "uint"]) && ends(&["_t"])
        || starts(&["INT", "UINT", "PTRDIFF_", "SIG_ATOMIC_", "SIZE_", "WCHAR_", "WINT_"])
            && ends(&["_MIN", "_MAX", "_WIDTH", "_C"])
}

/// Text that neither ends the comment that it is in nor starts another, even by way of a line that is continued.
fn commented(text: &str) -> String {
    text.replace(char::is_control, " ").replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /")
}

/// A name as MLIR would quote it, with nothing that could end a comment.
fn escape(name: &[u8]) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.$-:<>, ".contains(&byte);
    name.iter().map(|&byte| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:02X}") }).collect()
}
