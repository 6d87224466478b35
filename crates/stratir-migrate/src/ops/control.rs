//! Branches, loops and the other ops that steer a program.

use super::{Editor, functions, shaped};
use crate::Outcome;
use crate::file::{commas, dense_array};
use crate::tokens::{Kind, Span};

pub(super) fn llvm(op: &mut Editor, name: &str) -> Outcome {
    let (tokens, body) = (op.tokens, op.op.body);
    match (name, op.op.is_generic) {
        ("switch", false) if tokens.is(body.start + 1, ",") => op.file.edits.insert_after(body.start, " : i32"),
        ("switch", false) => {
            // A negative case was printed as an unsigned number, which is now too large.
            for case in tokens.find(body, "[").map(|open| tokens.list(open)).unwrap_or_default() {
                if let Some(value) =
                    tokens.text(case.start).parse().ok().map(u64::cast_signed).filter(|&value| value < 0)
                {
                    op.replace(Span::one(case.start), value.to_string());
                }
            }
        }
        ("cond_br", false) if tokens.is(body.start + 1, "weights") && !tokens.is(body.start + 3, "[") => {
            let weights = tokens.inside(body.start + 2);
            op.replace(weights, format!("[{}]", commas(op.file.integers(weights)?)));
        }
        ("mlir.global", false) => {
            let late = tokens.find(body, "thread_local").filter(|&at| tokens.text(at - 1).ends_with("unnamed_addr"));
            if let Some(at) = late {
                op.replace(Span::new(at - 1, at + 1), format!("thread_local {}", tokens.text(at - 1)));
            }
        }
        ("call_intrinsic", true) => functions::no_bundles(op)?,
        ("call_intrinsic", false) => {
            if let Some(dictionary) = op.dictionary.filter(|&at| at > op.types.start).map(|at| tokens.group(at)) {
                op.append_to_head(format!(" {}", op.copy(dictionary)));
                op.file.edits.remove(dictionary);
            }
        }
        ("mlir.global_ctors" | "mlir.global_dtors", is_generic) if !op.has("data") => {
            let key = &name["mlir.global_".len()..];
            let Some((functions, priorities)) = op.attribute(key).zip(op.attribute("priorities")) else {
                return Ok(());
            };
            let data = format!("[{}]", commas(op.file.integers(priorities)?.iter().map(|_| "#llvm.zero")));
            if is_generic {
                op.set("data", data);
            } else {
                let (functions, priorities) = (op.copy(functions), op.copy(priorities));
                op.append_to_head(format!(" {key} = {functions}, priorities = {priorities}, data = {data}"));
                op.remove(key);
                op.remove("priorities");
            }
        }
        _ => {}
    }
    Ok(())
}

pub(super) fn structured(op: &mut Editor, name: &str) -> Outcome {
    let tokens = op.tokens;
    match (name, op.op.is_generic) {
        ("affine.for", true) if op.segments()?.is_none() => {
            let (lower, upper) = (map_inputs(op, "lower_bound")?, map_inputs(op, "upper_bound")?);
            op.set_segments(&[lower, upper, op.operands().len() as i64 - lower - upper]);
        }
        ("affine.delinearize_index", true) if !op.has("static_basis") => {
            let count = op.operands().len().saturating_sub(1);
            op.add_property("static_basis", dense_array("i64", &vec![i64::MIN; count]));
        }
        ("affine.parallel", true) => {
            if let Some(kinds) = op.attribute("reductions").filter(|kinds| !tokens.is(kinds.start + 1, "]"))
                && shaped::has_old_numbers(op)
            {
                let kinds = op.file.integers(kinds)?.into_iter().map(|kind| shaped::atomic_kind(op, kind));
                let kinds = format!("[{}]", commas(kinds.collect::<Outcome<Vec<_>>>()?));
                op.remove("reductions");
                op.add_property("reductions", kinds);
            }
        }
        ("affine.parallel", false) => {
            let kinds = tokens.find(op.op.body, "reduce").map(|at| tokens.list(at + 1)).unwrap_or_default();
            kinds.iter().for_each(|kind| shaped::rename_atomic_kind(op, kind.start));
        }
        ("scf.forall", is_generic) if op.op.name != name => {
            let has_results = op.op.whole.start < op.op.name_at();
            let sizes = op.segments()?;
            if has_results && sizes.is_none() && tokens.find(op.op.body, "shared_outs").is_none() {
                return op.refuse("`scf.forall` needs the tensors that its results start from, as `shared_outs`");
            }
            if is_generic {
                let sizes = sizes.unwrap_or_else(|| vec![op.operands().len() as i64, 0]);
                let rank = sizes.first().map_or(0, |&rank| rank as usize).min(op.operands().len());
                op.set_segments(&[0, rank as i64, 0, sizes.last().copied().unwrap_or(0)]);
                for (key, value) in [("staticLowerBound", 0), ("staticUpperBound", i64::MIN), ("staticStep", 1)] {
                    op.set(key, dense_array("i64", &vec![value; rank]));
                }
            }
        }
        _ => {}
    }
    Ok(())
}

/// How many dimensions and symbols an affine map takes.
fn map_inputs(op: &Editor, key: &str) -> Outcome<i64> {
    let open = op.file.resolve(op.expect(op.attribute(key), &format!("`{key}`"))?).start + 2;
    let symbols = op.tokens.after(open);
    Ok((op.tokens.list(open).len() + if op.tokens.is(symbols, "[") { op.tokens.list(symbols).len() } else { 0 }) as i64)
}

/// A `scf.parallel` had a `scf.reduce` for each result, anywhere in its body, and ended in `scf.yield`. Now one
/// `scf.reduce` with a region for each result ends it.
pub(super) fn parallel(op: &mut Editor) -> Outcome {
    let (tokens, ops) = (op.tokens, &op.file.outline.ops);
    let mut body: Vec<_> = op.op.children.iter().map(|&child| &ops[child]).collect();
    let terminator = body.pop_if(|last| last.name == "scf.yield");
    let reduces: Vec<_> = body.iter().copied().filter(|child| child.name == "scf.reduce").collect();
    let Some(&last) = reduces.last() else {
        terminator.inspect(|terminator| Editor::new(op.file, terminator).rename("scf.reduce"));
        return Ok(());
    };
    let is_old_syntax = !last.is_generic && tokens.find(last.body, ":").is_some();
    let is_last = body.last().is_some_and(|child| child.name == "scf.reduce");
    if terminator.is_none() && !is_old_syntax && is_last && reduces.len() == 1 {
        return Ok(());
    }
    let (mut values, mut types, mut regions) = (Vec::new(), Vec::new(), Vec::new());
    for reduce in &reduces {
        let reduce = Editor::new(op.file, reduce);
        let open = reduce.op.body.start;
        let value = reduce.expect(Some(open + 1).filter(|&at| tokens.kind(at) == Kind::Value), "an operand")?;
        let region = if reduce.op.is_generic { Some(tokens.after(open) + 1) } else { tokens.find(reduce.types, "{") };
        values.push(reduce.copy(Span::one(value)));
        types.push(reduce.copy(reduce.source_type()?));
        regions.push(tokens.group(reduce.expect(region, "a region")?));
    }
    let edits = &mut op.file.edits;
    let staying = if is_last { regions.pop() } else { None };
    let moved = reduces.iter().zip(regions).map(|(reduce, region)| edits.cut(reduce.whole, region));
    let moved = commas(moved.chain(staying.map(|_| String::new())));
    let text = format!("scf.reduce({} : {}) {moved}", commas(values), commas(types));
    if let Some(region) = staying {
        edits.replace_bytes(tokens.start(last.whole.start)..tokens.start(region.start), text);
        edits.replace_bytes(tokens.end(region.end - 1)..tokens.end(last.body.end - 1), "");
    } else if let Some(end) = body.last().map(|child| child.whole) {
        let indent = tokens.indent(end.start).unwrap_or_default();
        edits.insert_after(end.end - 1, format!("{}{indent}{text}", edits.newline));
    }
    terminator.inspect(|terminator| edits.remove_statement(terminator.whole));
    Ok(())
}
