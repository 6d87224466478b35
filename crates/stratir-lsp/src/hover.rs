//! What is shown for the thing under the cursor.

use std::ops::Range;

use serde_json::{Value as Json, json};
use stratir_ir::Page;

use crate::document::View;
use crate::index::{Entity, Role};
use crate::protocol::Answer;
use crate::tokens::Kind;

pub fn hover(view: &View, params: &Json) -> Answer {
    let offset = view.cursor(params)?;
    let shown = match view.index.entity_at(offset) {
        Some((range, entity)) => Some((range, describe(view, &view.index.entities[entity], range))),
        None => page_at(view, offset).map(|(range, page)| (range, format!("{}\n{}", code(&page.name), page.text))),
    };
    Ok(shown.map_or(
        Json::Null,
        |(range, text)| json!({ "range": view.text.range(range), "contents": { "kind": "markdown", "value": text } }),
    ))
}

fn page_at<'a>(view: &'a View, offset: usize) -> Option<(&'a Range<usize>, &'a Page)> {
    let (token, statements) = (view.part(offset).token_at(offset)?, &view.index.statements);
    let statement = statements.binary_search_by_key(&token.range.start, |statement| statement.name.start);
    let word = view.spelling(&token.range);
    let page = match (statement.ok().and_then(|at| statements[at].definition), token.kind) {
        (Some(op), _) => view.pages.get(op.name()),
        (None, Kind::Sigil(_)) => view.pages.get(word),
        (None, Kind::Word) => ['!', '#'].iter().find_map(|sigil| view.pages.get(&format!("{sigil}builtin.{word}"))),
        _ => None,
    };
    Some((&token.range, page?))
}

fn describe(view: &View, entity: &Entity, mention: &Range<usize>) -> String {
    let maker = entity.maker.map(|maker| &view.index.statements[maker]);
    let op = maker.map(|maker| maker.definition.map_or(view.spelling(&maker.name), |op| op.name()));
    let op = op.filter(|op| *op != "=").map_or("an op".to_owned(), |op| format!("`{}`", op.replace('`', "'")));
    let line = view.text.line_of(entity.range.start);
    let origin = match &entity.role {
        Role::Results(results) if results.len() > 1 => format!("Results of {op}"),
        Role::Results(_) => format!("Result of {op}"),
        Role::Argument => format!("Argument of a block of {op}"),
        Role::Block => format!("Block of {op}"),
        Role::Symbol => format!("Symbol of {op}"),
        Role::Alias => "Alias".to_owned(),
    };
    let next = view.part(mention.end).token_at(mention.end);
    let number = next.and_then(|token| view.spelling(&token.range).strip_prefix('#')?.parse::<usize>().ok());
    let heading = match (type_of(view, entity, number), number) {
        (Some(ty), Some(number)) => format!("{}#{number} : {ty}", entity.name),
        (Some(ty), None) => format!("{} : {ty}", entity.name),
        (None, _) => view.spelling(&view.text.line(line)).trim().to_owned(),
    };
    format!("{}\n{origin}, on line {}.", code(&heading), line + 1)
}

/// The type of a value if its part of the file parses. `number` picks one of a group of results.
pub fn type_of(view: &View, entity: &Entity, number: Option<usize>) -> Option<String> {
    match &entity.role {
        Role::Argument => view.checked.arguments.get(&entity.range.start).map(|ty| ty.to_string()),
        Role::Results(results) => {
            let all = view.checked.results.get(&view.index.statements[entity.maker?].name.start)?;
            let types = all.get(results.clone())?;
            number.map_or_else(|| Some(types.join(", ")), |number| types.get(number).map(|ty| ty.to_string()))
        }
        _ => None,
    }
}

/// One line of MLIR as Markdown, cut short if it is long. The fence is longer than any run of backticks in it.
fn code(line: &str) -> String {
    let shown = &line[..line.floor_char_boundary(400)];
    let fence = "`".repeat(3 + shown.matches('`').count());
    format!("{fence}mlir\n{shown}{}\n{fence}\n", if shown.len() < line.len() { "…" } else { "" })
}
