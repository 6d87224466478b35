//! `stratir doc`

use clap::Args;

use super::Failure;
use super::io::{Output, Streams};
use crate::{Context, Diagnostic, Page, Result, registered_passes};

#[derive(Args)]
pub(super) struct Doc {
    /// A dialect, op, type, attribute or pass, such as `arith`, `scf.for`, `llvm.ptr` or `cse`; everything if absent
    name: Option<String>,
    #[command(flatten)]
    output: Output,
}

/// A dialect, or the passes.
struct Chapter {
    title: Page,
    pages: Vec<Page>,
}

impl Doc {
    pub fn execute(self, context: &Context, streams: &mut Streams) -> Result<(), Failure> {
        let chapters = chapters(context);
        let text = match &self.name {
            None => chapters.iter().map(Chapter::index).collect::<Vec<_>>().join("\n"),
            Some(name) => look_up(&chapters, name)?,
        };
        Ok(self.output.write(streams, |out| out.write_all(text.as_bytes()))?)
    }
}

fn chapters(context: &Context) -> Vec<Chapter> {
    let dialects = context
        .dialects()
        .map(|dialect| Chapter { title: Page::new(dialect.name(), dialect.doc()), pages: dialect.pages() });
    let mut passes: Vec<_> = registered_passes(context).map(|pass| pass.page()).collect();
    passes.sort_by(|a, b| a.name.cmp(&b.name));
    let passes =
        Chapter { title: Page::new("passes", "What `opt` takes as flags, and pipelines by name."), pages: passes };
    dialects.filter(|chapter| !chapter.pages.is_empty()).chain([passes]).collect()
}

fn titled(page: &Page) -> String {
    format!("# {}\n\n{}", page.name, page.text)
}

impl Chapter {
    fn index(&self) -> String {
        let entries = self.pages.iter().map(|page| format!("- `{}`: {}\n", page.name, page.summary()));
        format!("{}\n{}", titled(&self.title), entries.collect::<String>())
    }
}

/// The sigil of a type or attribute may be left out, since shells want it quoted; then all of that name are shown.
fn look_up(chapters: &[Chapter], name: &str) -> Result<String> {
    let pages = || chapters.iter().flat_map(|chapter| &chapter.pages);
    let is_meant = |page: &&Page| page.name == name || page.name.trim_start_matches(['!', '#']) == name;
    let indices = chapters.iter().filter(|chapter| chapter.title.name == name).map(Chapter::index);
    let found: Vec<_> = indices.chain(pages().filter(is_meant).map(titled)).collect();
    if found.is_empty() {
        let known = chapters.iter().map(|chapter| &chapter.title).chain(pages()).map(|page| page.name.as_str());
        return Err(Diagnostic::error(format!("there is no dialect, op, type, attribute or pass `{name}`"))
            .suggest(name, known));
    }
    Ok(found.join("\n"))
}
