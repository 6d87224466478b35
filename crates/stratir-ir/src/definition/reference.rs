//! Reference pages, in Markdown, made from the definitions.

use super::{Arity, DialectDefinition, OpDefinition, ValueField};

/// The name and the reference page of an op, type or attribute.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Page {
    /// The name as it is written: `arith.addi`, `!llvm.ptr`, `#arith.fastmath`.
    pub name: String,
    /// The text, whose first paragraph is a summary.
    pub text: String,
}

impl Page {
    /// A page from a doc comment, whose lines each start with a space.
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, doc: &str) -> Self {
        let lines = doc.lines().map(|line| format!("{}\n", without_links(line.strip_prefix(' ').unwrap_or(line))));
        Self { name: name.into(), text: lines.collect() }
    }

    /// The first paragraph, on one line.
    pub fn summary(&self) -> String {
        self.text.lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// A line with just the text of rustdoc's links to items, such as ``[`Loop`]`` or `[fail](super::Speculate)`.
fn without_links(line: &str) -> String {
    let is_path = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "_:@".contains(c));
    let unlinked = |piece: &str| {
        let (text, rest) = piece.split_once(']')?;
        let target = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let is_item = || text.strip_prefix('`').and_then(|it| it.strip_suffix('`')).is_some_and(is_path);
        let rest = target.filter(|(path, _)| path.contains("::") && is_path(path)).map(|(_, rest)| rest);
        Some(format!("{text}{}", rest.or_else(|| is_item().then(|| &piece[text.len() + 1..]))?))
    };
    let mut pieces = line.split('[');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |line, piece| line + &unlinked(piece).unwrap_or_else(|| format!("[{piece}")))
}

/// The builtin types and attributes are variants of enums, and have no descriptors.
const BUILTIN: [(&str, &str); 24] = [
    ("!builtin.integer", "`i32`, `si8`, `ui64`: an integer of any width, signless, signed or unsigned."),
    ("!builtin.index", "`index`: an integer as wide as the target's addresses."),
    ("!builtin.float", "`f16`, `bf16`, `tf32`, `f32`, `f64`, `f80`, `f128`, and small formats such as `f8E5M2`."),
    ("!builtin.none", "`none`: the type with one value."),
    ("!builtin.complex", "`complex<f32>`: a real and an imaginary part."),
    ("!builtin.tuple", "`tuple<i32, f32>`: a fixed list of types."),
    ("!builtin.function", "`(i32, i32) -> f32`: the inputs and results of a function."),
    ("!builtin.vector", "`vector<4x[8]xf32>`: a value of fixed or scalable shape."),
    ("!builtin.tensor", "`tensor<4x?xf32>`, `tensor<*xf32>`: a value whose shape may be dynamic or unknown."),
    ("!builtin.memref", "`memref<4x?xf32, layout, space>`, `memref<*xf32>`: a reference to memory."),
    ("#builtin.unit", "`unit`: says something by being there."),
    ("#builtin.integer", "`42 : i32`, `true`: an integer or index."),
    ("#builtin.float", "`1.5 : f32`, `0x7FC00000 : f32`: a float, by its value or its bits."),
    ("#builtin.string", "`\"text\"`: any bytes."),
    ("#builtin.type", "`i32`: a type as an attribute."),
    ("#builtin.array", "`[1, \"two\"]`: any attributes. `array<i32: 1, 2>`: numbers of one type."),
    ("#builtin.dictionary", "`{a = 1, b}`: attributes by name."),
    ("#builtin.symbol_ref", "`@outer::@inner`: a reference to a symbol."),
    ("#builtin.affine_map", "`affine_map<(d0)[s0] -> (d0 + s0)>`: affine functions of dimensions and symbols."),
    ("#builtin.affine_set", "`affine_set<(d0) : (d0 >= 0)>`: the points that meet affine constraints."),
    ("#builtin.strided", "`strided<[4, 1], offset: ?>`: the layout of a memref."),
    (
        "#builtin.elements",
        "`dense<[1, 2]>`, `sparse<[[0]], [5]>`, `dense_resource<name>`, with `: type`: shaped constants.",
    ),
    ("#builtin.distinct", "`distinct[0]<attribute>`: an attribute that is equal to no other."),
    ("#builtin.location", "`loc(\"file\":1:2)`: a place in a source."),
];

impl DialectDefinition {
    /// The pages of the dialect's ops, types and attributes.
    pub fn pages(&self) -> Vec<Page> {
        let mut pages: Vec<_> = self.ops().map(OpDefinition::page).collect();
        pages.sort_by(|a, b| a.name.cmp(&b.name));
        pages.extend(self.types.iter().map(|ty| Page::new(format!("!{}", ty.name), ty.doc)));
        pages.extend(self.attributes.iter().map(|attribute| Page::new(format!("#{}", attribute.name), attribute.doc)));
        pages.extend(BUILTIN.iter().filter(|_| self.name == "builtin").map(|(name, doc)| Page::new(*name, doc)));
        pages
    }
}

impl OpDefinition {
    /// The op's doc comment, fields, traits, interfaces and syntax.
    pub fn page(&self) -> Page {
        let counted = |role: &str, arity| match arity {
            Arity::One => role.to_owned(),
            Arity::Optional => format!("optional {role}"),
            Arity::Many => format!("{role} list"),
        };
        let value = |role, field: &ValueField| (field.name, counted(role, field.arity), (field.describe)());
        let mut rows: Vec<_> = self.operands.iter().map(|field| value("operand", field)).collect();
        rows.extend(self.results.iter().map(|field| value("result", field)));
        rows.extend(self.properties.iter().map(|field| {
            let arity = if field.optional || field.default.is_some() { Arity::Optional } else { Arity::One };
            (field.name, counted("property", arity), (field.describe)())
        }));
        for (role, fields) in [("region", self.regions), ("successor", self.successors)] {
            rows.extend(fields.iter().map(|field| {
                let holds = if field.single_block { "one block" } else { "" };
                (field.name, counted(role, if field.variadic { Arity::Many } else { Arity::One }), holds.to_owned())
            }));
        }

        let mut page = Page::new(self.name, self.doc);
        if !rows.is_empty() {
            page.text += "\n| field | is | holds |\n| --- | --- | --- |\n";
            page.text.extend(
                rows.iter().map(|(name, role, holds)| format!("| `{name}` | {role} | {} |\n", table_cell(holds))),
            );
        }
        for (title, names) in [("Traits", self.written.traits), ("Interfaces", self.written.interfaces)] {
            let names: Vec<_> =
                names.iter().map(|name| format!("`{}`", name.replace(' ', "").replace(',', ", "))).collect();
            page.text.extend((!names.is_empty()).then(|| format!("\n{title}: {}\n", names.join(", "))));
        }
        let format: Vec<_> = self.written.format.lines().map(str::trim).collect();
        page.text.extend((!format.is_empty()).then(|| format!("\nFormat:\n\n    {}\n", format.join("\n    "))));
        page
    }
}

/// Words, perhaps with code between backticks, so that they neither end their cell nor read as HTML or emphasis.
fn table_cell(words: &str) -> String {
    let (mut cell, mut is_code, mut ticks_left) = (String::new(), false, words.matches('`').count());
    for letter in words.chars() {
        if letter == '`' {
            ticks_left -= 1;
            is_code = !is_code && ticks_left > 0;
        } else if letter == '|' || !is_code && "\\<*[".contains(letter) {
            cell.push('\\');
        }
        cell.push(if letter.is_control() { ' ' } else { letter });
    }
    cell
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_constraint_stays_in_its_cell() {
        assert_eq!(super::table_cell("`a<*|b>` or\n<c>|*`<é\\"), r"`a<*\|b>` or \<c>\|\*`\<é\\");
    }
}
