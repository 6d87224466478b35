//! Removes the bitcasts that only changed a pointee, and gives their uses the pointer that was cast.

use foldhash::HashMap;

use super::Editor;
use crate::file::File;
use crate::tokens::Span;

pub(super) fn remove(file: &mut File, is_gone: &mut [bool]) {
    let outline = file.outline;
    let casts = outline.ops.iter().enumerate().filter(|(_, op)| op.name == "llvm.bitcast");
    let casts: Vec<_> = casts.filter_map(|(index, op)| Some((index, idle_operand(&Editor::new(file, op))?))).collect();

    // The token whose value replaces each cast. Casts that feed each other, as dead code may, end at one that stays.
    let mut waiting: HashMap<usize, usize> = casts.iter().copied().collect();
    let mut sources: HashMap<usize, usize> = HashMap::default();
    for &(first, operand) in &casts {
        let (mut chain, mut source, mut next) = (Vec::new(), operand, Some(first));
        while let Some((cast, operand)) = next.and_then(|cast| waiting.remove_entry(&cast)) {
            chain.push(cast);
            (source, next) = (operand, outline.definers.get(&operand).copied());
        }
        let source = next.and_then(|cast| sources.get(&cast)).copied().unwrap_or(source);
        sources.extend(chain.into_iter().filter(|&cast| Some(cast) != next).map(|cast| (cast, source)));
    }

    for (&user, cast) in &outline.definers {
        if let Some(&source) = sources.get(cast) {
            file.edits.respell(Span::one(user), file.tokens.text(source));
        }
    }
    for &cast in sources.keys() {
        file.edits.remove_statement(outline.ops[cast].whole);
        is_gone[cast] = true;
    }
}

/// The operand of a cast between pointers of which one is typed. A cast that carries attributes stays, and so does
/// one between a pointer and a vector of one pointer.
fn idle_operand(cast: &Editor) -> Option<usize> {
    let (from, to) = (cast.source_type().ok()?, cast.result_type().ok()?);
    let (source, target) = (cast.file.pointer(from)?, cast.file.pointer(to)?);
    let same_shape = cast.file.element(from).is_some() == cast.file.element(to).is_some();
    let is_idle = source.0.or(target.0).is_some() && source.1 == target.1 && same_shape && cast.dictionary.is_none();
    cast.operands().first().filter(|_| is_idle).map(|operand| operand.start)
}
