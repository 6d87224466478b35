//! What may be written at the cursor. The client filters and orders it by what has been typed.

use std::ops::Range;

use serde_json::{Value as Json, json};
use stratir_ir::Page;

use crate::document::View;
use crate::hover::type_of;
use crate::index::{Entity, Role};
use crate::navigate::spelling;
use crate::protocol::Answer;
use crate::tokens::Kind;

const BUILTIN_TYPES: &str = "i1 i8 i16 i32 i64 index f16 bf16 f32 f64 f80 f128 none complex tuple vector tensor memref";
const BUILTIN_ATTRIBUTES: &str =
    "true false unit dense sparse dense_resource array affine_map affine_set strided distinct loc";

/// The protocol's numbers for the icons.
#[derive(Clone, Copy)]
enum Icon {
    Function = 3,
    Variable = 6,
    Reference = 18,
    Constant = 21,
    Struct = 22,
}

/// A label, its icon and its detail.
type Item = (String, Icon, String);

pub fn complete(view: &View, params: &Json) -> Answer {
    let cursor = view.cursor(params)?;
    let part = view.part(cursor);
    let token = cursor.checked_sub(1).and_then(|before| part.token_at(before));
    let (start, kind) = match token.map(|token| (token.range.start, token.kind)) {
        _ if part.comments.iter().any(|comment| comment.start < cursor && cursor <= comment.end) => {
            return Ok(json!([]));
        }
        Some((_, Kind::String | Kind::Number)) => return Ok(json!([])),
        Some((_, Kind::Mark(_))) | None => (cursor, Kind::Word),
        Some(name) => name,
    };
    let scope = view.index.scope_at(cursor);
    let items = match kind {
        Kind::Sigil(sigil) => {
            let mut items = names(view, sigil, start..cursor, scope);
            let pages = view.pages.values().filter(|page| page.name.as_bytes()[0] == sigil);
            let pages = pages.filter(|page| !page.name[1..].starts_with("builtin."));
            items.extend(pages.map(|page| (page.name.clone(), icon(sigil), page.summary())));
            items
        }
        _ if starts_op(view, start) => ops(view, view.index.scopes[scope].default_dialect),
        _ => [(BUILTIN_TYPES, Icon::Struct), (BUILTIN_ATTRIBUTES, Icon::Constant)]
            .into_iter()
            .flat_map(|(words, icon)| words.split(' ').map(move |word| (word.to_owned(), icon, String::new())))
            .collect(),
    };
    // Editors disagree on whether sigils and dots are part of a word, so each item says what it replaces.
    let range = view.text.range(&(start..cursor));
    let item = |(label, icon, detail): Item| json!({ "label": label, "kind": icon as u8, "detail": detail, "textEdit": { "range": range, "newText": label } });
    Ok(items.into_iter().map(item).collect())
}

fn icon(sigil: u8) -> Icon {
    match sigil {
        b'%' => Icon::Variable,
        b'!' => Icon::Struct,
        b'#' => Icon::Constant,
        _ => Icon::Reference,
    }
}

/// Whether a word at `offset` is first on its line or in its region, or follows the `=` of results.
fn starts_op(view: &View, offset: usize) -> bool {
    let line = view.text.line(view.text.line_of(offset));
    let before = view.spelling(&(line.start..offset)).rsplit('{').next().unwrap_or_default();
    let before = before.trim_start_matches('\u{FEFF}').trim();
    before.is_empty() || before.starts_with('%') && before.find('=') == Some(before.len() - 1)
}

fn ops(view: &View, default_dialect: &str) -> Vec<Item> {
    let spellings = |page: &Page| {
        let short = page.name.strip_prefix(default_dialect).and_then(|rest| rest.strip_prefix('.'));
        let names = short.filter(|name| !name.contains('.')).into_iter().chain([page.name.as_str()]);
        names.map(|name| (name.to_owned(), Icon::Function, page.summary())).collect::<Vec<_>>()
    };
    view.pages.values().filter(|page| !page.name.starts_with(['!', '#'])).flat_map(spellings).collect()
}

/// The names with this sigil that the file defines, and that can be seen from `typed`.
fn names(view: &View, sigil: u8, typed: Range<usize>, scope: usize) -> Vec<Item> {
    let index = view.index;
    let Some(scope) = index.mention_at(typed.start).map_or(Some(scope), |mention| index.scope_of(mention)) else {
        return Vec::new();
    };
    let maker = |entity: &Entity| entity.maker.map(|maker| &index.statements[maker]);
    // A name that is being typed on a new line is scanned as the end of the op before it.
    let starts_line = view.part(typed.start).token_at(typed.start).is_some_and(|token| token.starts_line);
    let is_ready = |entity: &Entity| match entity.role {
        Role::Results(_) => {
            maker(entity).is_some_and(|op| op.range.end < typed.start || starts_line && op.range.end == typed.end)
        }
        Role::Argument => entity.range.end < typed.start,
        _ => entity.range.start != typed.start,
    };
    let mut entities = Vec::new();
    for scope in index.searched(sigil, scope).map(|scope| &index.scopes[scope]) {
        entities.extend(scope.names.values().map(|&entity| &index.entities[entity]));
        if scope.is_isolated && sigil == b'%' {
            break;
        }
    }
    entities.retain(|entity| entity.name.as_bytes()[0] == sigil && is_ready(entity));
    entities.sort_by_key(|entity| entity.range.start);
    let detail = |entity| type_of(view, entity, None).or_else(|| Some(maker(entity)?.definition?.name().to_owned()));
    entities
        .into_iter()
        .map(|entity| (spelling(&entity.name), icon(sigil), detail(entity).unwrap_or_default()))
        .collect()
}
