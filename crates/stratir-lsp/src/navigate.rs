//! Definition, references, rename and the outline.

use serde_json::{Value as Json, json};

use crate::document::View;
use crate::index::{Entity, Index, Role};
use crate::protocol::{Answer, Refusal};
use crate::tokens::{in_name, in_word};

pub fn definition(view: &View, params: &Json) -> Answer {
    let found = view.index.entity_at(view.cursor(params)?);
    Ok(found.map(|(_, entity)| view.location(&view.index.entities[entity].range)).into_iter().collect())
}

pub fn references(view: &View, params: &Json) -> Answer {
    let Some((_, entity)) = view.index.entity_at(view.cursor(params)?) else { return Ok(json!([])) };
    let with_definition = params["context"]["includeDeclaration"] != false;
    let definition = &view.index.entities[entity].range;
    let wanted = view.index.mentions_of(entity).filter(|&range| with_definition || range != definition);
    Ok(wanted.map(|range| view.location(range)).collect())
}

pub fn prepare_rename(view: &View, params: &Json) -> Answer {
    let Some((range, entity)) = view.index.entity_at(view.cursor(params)?) else { return Ok(Json::Null) };
    Ok(json!({ "range": view.text.range(range), "placeholder": spelling(&view.index.entities[entity].name) }))
}

/// The new name may come with or without its sigil.
pub fn rename(view: &View, params: &Json) -> Answer {
    let given = params["newName"].as_str().ok_or_else(|| Refusal::missing("newName"))?;
    let nothing = || Refusal::failed("there is nothing here that this file defines");
    let (_, renamed) = view.index.entity_at(view.cursor(params)?).ok_or_else(nothing)?;
    let entity = &view.index.entities[renamed];
    let name = valid_name(entity, given)?;
    if let Some(other) = rival(view.index, entity, &name).filter(|_| name != entity.name) {
        let line = view.text.line_of(other.range.start) + 1;
        return Err(Refusal::failed(format!("`{}` is taken: line {line} defines it", spelling(&name))));
    }
    let edits = view.index.mentions_of(renamed).map(|range| {
        let new = if view.spelling(range).starts_with('"') { quoted(&name[1..]) } else { spelling(&name) };
        json!({ "range": view.text.range(range), "newText": new })
    });
    Ok(json!({ "changes": { view.uri: edits.collect::<Json>() } }))
}

fn valid_name(entity: &Entity, given: &str) -> Answer<String> {
    let sigil = &entity.name[..1];
    let name = given.strip_prefix(sigil).unwrap_or(given);
    let is_name = name.chars().all(in_name) && name.starts_with(|c: char| !c.is_ascii_digit());
    let (is_valid, rule) = match entity.role {
        Role::Symbol => match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(inner) if !inner.is_empty() && !inner.contains('"') => {
                return Ok(format!("@{}", crate::tokens::symbol_name(name)));
            }
            _ => (is_word(name), "a letter or `_`, then letters, digits and `_$.`; or any text in quotes"),
        },
        Role::Alias => (is_name && !name.contains('.'), "letters, digits and `_$-`, with no digit first"),
        _ => (
            is_name || !name.is_empty() && name.chars().all(|c| c.is_ascii_digit()),
            "a number; or letters, digits and `_$.-`, with no digit first",
        ),
    };
    if is_valid {
        Ok(format!("{sigil}{name}"))
    } else {
        Err(Refusal::failed(format!("`{given}` is not valid: use {rule}")))
    }
}

/// An entity called `name` that `entity` could be mistaken for.
fn rival<'a>(index: &'a Index, entity: &Entity, name: &str) -> Option<&'a Entity> {
    let sees = |inner, outer| index.searched(name.as_bytes()[0], inner).any(|scope| scope == outer);
    let mut namesakes = index.entities.iter().filter(|other| other.name == name);
    namesakes.find(|other| sees(entity.scope, other.scope) || sees(other.scope, entity.scope))
}

fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.chars().all(in_word)
}

fn quoted(name: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\0'..' ' => format!("\\{:02X}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(escape).collect::<String>())
}

/// How an entity's name is written where it is used.
pub fn spelling(name: &str) -> String {
    name.strip_prefix('@').filter(|name| !is_word(name)).map_or(name.to_owned(), |name| format!("@{}", quoted(name)))
}

/// The symbols, nested as in the text, and the aliases.
pub fn outline(view: &View, _: &Json) -> Answer {
    /// Clients limit the depth of the JSON that they read. Deeper symbols are listed at this depth.
    const DEPTH: usize = 32;
    let (mut top, mut open) = (Vec::new(), Vec::<(usize, Json)>::new());
    let mut close_before = |open: &mut Vec<(usize, Json)>, offset: usize| loop {
        let is_full = open.len() >= DEPTH;
        let Some((_, symbol)) = open.pop_if(|(end, _)| *end <= offset || is_full) else { break };
        open.last_mut().and_then(|(_, outer)| outer["children"].as_array_mut()).unwrap_or(&mut top).push(symbol);
    };
    let listed = view.index.entities.iter().filter(|entity| matches!(entity.role, Role::Symbol | Role::Alias));
    let mut listed: Vec<_> =
        listed.filter_map(|entity| Some((entity, &view.index.statements[entity.maker?]))).collect();
    listed.sort_by_key(|(_, statement)| statement.range.start);
    for (entity, statement) in listed {
        let is_table = statement.body.is_some_and(|body| view.index.scopes[body].table == body);
        let is_function = statement.definition.is_some_and(|op| op.has_property("function_type"));
        // The protocol's module, function, variable, constant and struct.
        let kind = match entity.name.as_bytes()[0] {
            b'@' if is_table => 2,
            b'@' if is_function => 12,
            b'@' => 13,
            b'#' => 14,
            _ => 23,
        };
        let symbol = json!({
            "name": spelling(&entity.name),
            "detail": statement.definition.map_or("", |op| op.name()),
            "kind": kind,
            "range": view.text.range(&statement.range),
            "selectionRange": view.text.range(&entity.range),
            "children": [],
        });
        close_before(&mut open, statement.range.start);
        open.push((statement.range.end, symbol));
    }
    close_before(&mut open, usize::MAX);
    Ok(top.into())
}
