//! Turns the ops inside `llvm.metadata` into attribute aliases, and references to them into those aliases.

use foldhash::HashMap;

use super::Editor;
use crate::Outcome;
use crate::file::{File, commas};
use crate::tokens::{Kind, Span};

/// Each old loop option, and the group and field that it is now.
const LOOP_OPTIONS: [(&str, &str, &str); 5] = [
    ("interleave_count", "interleave", "count"),
    ("disable_unroll", "unroll", "disable"),
    ("disable_licm", "licm", "disable"),
    ("disable_pipeline", "pipeline", "disable"),
    ("pipeline_initiation_interval", "pipeline", "initiationinterval"),
];

/// The symbol table, the name of the `llvm.metadata`, and the name of the op in it.
type Path<'a> = ((usize, Option<usize>), &'a str, &'a str);

/// The alias of each node.
#[derive(Default)]
pub(super) struct Metadata<'a>(HashMap<Path<'a>, String>);

/// A node's attribute: pieces of text, each followed by the token of a node that it refers to, and then its end.
struct Node<'a> {
    path: Path<'a>,
    pieces: Vec<(String, usize)>,
    end: String,
}

impl<'a> Metadata<'a> {
    pub fn gather(file: &mut File<'a>, is_gone: &mut [bool]) -> Self {
        let (mut this, ops) = (Self::default(), &file.outline.ops);
        for (index, holder) in ops.iter().enumerate().filter(|(_, op)| op.name == "llvm.metadata") {
            holder.children.iter().chain([&index]).for_each(|&op| is_gone[op] = true);
            if let Err(refusal) = this.define_all(file, index) {
                file.refusals.push(refusal);
            }
            file.edits.remove_statement(holder.whole);
        }
        this
    }

    /// An alias must follow those that it uses, while the ops came in any order.
    fn define_all(&mut self, file: &mut File<'a>, holder: usize) -> Outcome {
        let (tokens, ops) = (file.tokens, &file.outline.ops);
        let (table, holder_name) = (ops[holder].symbol_table, name(&Editor::new(file, &ops[holder]))?);
        let (mut order, mut waiting) = (Vec::new(), HashMap::default());
        for op in ops[holder].children.iter().map(|&child| &ops[child]).filter(|op| op.name != "llvm.return") {
            let mut op = Editor::new(file, op);
            let path = (table, holder_name, name(&op)?);
            order.push(path.2);
            waiting.insert(path.2, node(&mut op, path)?);
        }
        for first in order {
            let mut stack = Vec::from_iter(waiting.remove(first).map(|node| (node, 0)));
            while let Some((node, next)) = stack.last_mut() {
                if let Some(&(_, reference)) = node.pieces.get(*next) {
                    *next += 1;
                    stack.extend(waiting.remove(tokens.name(reference)).map(|node| (node, 0)));
                    continue;
                }
                let mut text = String::new();
                for (piece, reference) in &node.pieces {
                    text.extend([
                        piece.as_str(),
                        self.alias(file, (table, holder_name, tokens.name(*reference)), *reference)?,
                    ]);
                }
                let letters =
                    node.path.2.chars().map(|letter| if letter.is_ascii_alphanumeric() { letter } else { '_' });
                let prefix =
                    if node.path.2.starts_with(|letter: char| letter.is_ascii_alphabetic()) { "#" } else { "#_" };
                let alias = file.fresh_name(&format!("{prefix}{}", String::from_iter(letters)));
                file.edits.insert_line(file.outline.piece_starts[&table.0], &format!("{alias} = {text}{}", node.end));
                self.0.insert(node.path, alias);
                stack.pop();
            }
        }
        Ok(())
    }

    fn alias(&self, file: &File, path: Path<'a>, at: usize) -> Outcome<&str> {
        let missing = || format!("`llvm.metadata @{}` has no `@{}`, or that refers to itself", path.1, path.2);
        self.0.get(&path).map(String::as_str).map_or_else(|| file.tokens.refuse(at, missing()), Ok)
    }

    /// The aliases for a list of `@metadata::@node`, if that is what it holds.
    fn aliases(&self, op: &Editor, list: Span) -> Outcome<Option<String>> {
        let (tokens, open) = (op.tokens, op.file.resolve(list).start);
        if tokens.kind(open + 1) != Kind::Symbol {
            return Ok(None);
        }
        let aliases = tokens.list(open).into_iter().map(|reference| {
            let path = (op.op.symbol_table, tokens.name(reference.start), tokens.name(reference.end - 1));
            self.alias(op.file, path, reference.start).map(str::to_owned)
        });
        Ok(Some(commas(aliases.collect::<Outcome<Vec<_>>>()?)))
    }

    pub fn attach(&self, op: &mut Editor) -> Outcome {
        for key in ["access_groups", "alias_scopes", "noalias_scopes", "llvm.tbaa", "tbaa"] {
            if let Some(list) = op.attribute(key)
                && let Some(aliases) = self.aliases(op, list)?
            {
                op.replace(list, format!("[{aliases}]"));
                if key == "llvm.tbaa" {
                    op.rename_attribute(key, "tbaa");
                }
            }
        }
        let Some(old) = op.attribute("llvm.loop") else { return Ok(()) };
        let open = op.file.resolve(old).start;
        if op.tokens.is(open, "{") {
            let annotation = self.loop_annotation(op, open)?;
            op.replace(old, annotation);
        } else if !op.file.is_old() {
            return Ok(());
        }
        op.rename_attribute("llvm.loop", "loop_annotation");
        Ok(())
    }

    fn loop_annotation(&self, op: &Editor, open: usize) -> Outcome<String> {
        let tokens = op.tokens;
        let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
        if let Some(options) = tokens.field(open, "options").map(|options| op.file.resolve(options).start + 1) {
            let is_known = |part: &Span| LOOP_OPTIONS.iter().any(|row| tokens.is(part.start, row.0));
            if let Some(unknown) = tokens.list(options).into_iter().find(|part| !is_known(part)) {
                return tokens.refuse(unknown.start, format!("`{}` is not a loop option", tokens.text(unknown.start)));
            }
            for (option, group, field) in LOOP_OPTIONS {
                let Some(value) = tokens.field(options, option) else { continue };
                let setting = format!("{field} = {}{}", op.copy(value), if field == "disable" { "" } else { " : i32" });
                match groups.last_mut() {
                    Some((last, settings)) if *last == group => settings.push(setting),
                    _ => groups.push((group, vec![setting])),
                }
            }
        }
        let accesses = tokens.field(open, "parallel_access").map(|list| self.aliases(op, list)).transpose()?.flatten();
        let fields = groups.iter().map(|(group, settings)| format!("{group} = <{}>", commas(settings)));
        let fields = fields.chain(accesses.map(|aliases| format!("parallelAccesses = {aliases}")));
        Ok(format!("#llvm.loop_annotation<{}>", commas(fields)))
    }
}

fn name<'a>(op: &Editor<'a, '_>) -> Outcome<&'a str> {
    let name = if op.op.is_generic { op.attribute("sym_name") } else { Some(op.op.body) };
    op.expect(name.map(|name| op.tokens.name(name.start)), "a name")
}

fn node<'a>(op: &mut Editor, path: Path<'a>) -> Outcome<Node<'a>> {
    let tokens = op.tokens;
    let reference = |key| op.expect(op.attribute(key), &format!("`{key}`")).map(|symbol| symbol.end - 1);
    let description = op.attribute("description").map(|text| format!(", description = {}", op.copy(text)));
    let description = description.unwrap_or_default();
    let id = op.attribute("id").or(op.attribute("identity")).map_or("\"\"".to_owned(), |id| op.copy(id));
    let (pieces, end) = match op.op.name {
        "llvm.access_group" => (Vec::new(), format!("#llvm.access_group<id = {}>", op.file.fresh_identity())),
        "llvm.alias_scope_domain" => {
            (Vec::new(), format!("#llvm.alias_scope_domain<id = {}{description}>", op.file.fresh_identity()))
        }
        "llvm.alias_scope" => {
            let domain = reference("domain")?;
            let start = format!("#llvm.alias_scope<id = {}, domain = ", op.file.fresh_identity());
            (vec![(start, domain)], format!("{description}>"))
        }
        "llvm.tbaa_root" => (Vec::new(), format!("#llvm.tbaa_root<id = {id}>")),
        "llvm.tbaa_tag" => {
            let offset =
                op.expect(op.attribute("offset").and_then(|offset| tokens.integer(offset.start)), "`offset`")?;
            let base = ("#llvm.tbaa_tag<base_type = ".to_owned(), reference("base_type")?);
            let constant = if op.has("constant") { ", constant = true" } else { "" };
            (
                vec![base, (", access_type = ".to_owned(), reference("access_type")?)],
                format!(", offset = {offset}{constant}>"),
            )
        }
        "llvm.tbaa_type_desc" => {
            let members = tokens.list(op.expect(op.attribute("members"), "`members`")?.start);
            let members: Vec<(usize, i64)> = match op.attribute("offsets") {
                Some(offsets) => members.iter().map(|member| member.start).zip(op.file.integers(offsets)?).collect(),
                None => {
                    let pairs = members.iter().map(|pair| Some((pair.start + 1, tokens.integer(pair.start + 3)?)));
                    op.expect(pairs.collect(), "members such as `<@int, 0>`")?
                }
            };
            let (mut text, mut pieces) = (format!("#llvm.tbaa_type_desc<id = {id}, members = {{"), Vec::new());
            for (member, offset) in members {
                text += if pieces.is_empty() { "<" } else { ", <" };
                pieces.push((std::mem::replace(&mut text, format!(", {offset}>")), member));
            }
            (pieces, text + "}>")
        }
        _ => return op.refuse("`llvm.metadata` is gone, and no attribute stands for this op"),
    };
    Ok(Node { path, pieces, end })
}
