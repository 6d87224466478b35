//! Passes, their options, and how they are found by name.

mod derive;
mod observer;
mod options;
mod pipeline;
mod recipe;
mod syntax;

use std::any::Any;

use stratir_ir::prelude::*;
use stratir_ir::{OpDefinition, Page};

pub use self::observer::{Observer, PassRun};
pub use self::options::{OptionValue, option_keyword};
pub use self::pipeline::Pipeline;
pub use self::recipe::{Recipe, Tuning};

/// A transformation of one op and what is in it. Define the struct with [`#[pass]`](macro@crate::pass).
///
/// A pass that is nested under a function runs on many at once, each in an [`Ir`] of its own; see
/// [`Ir::for_each_isolated`] for what it may touch there.
pub trait Pass: Any + Send + Sync {
    /// Transforms `op`. The pipeline verifies the result.
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()>;

    /// The dialects and ops that the pass lowers besides those in its `consumes(…)`, if that depends on the context.
    fn also_consumes(&self, _context: &Context) -> Vec<&'static str> {
        Vec::new()
    }

    /// Called when [`Pipeline::lowering`] picks the pass. One that can lower more than it `consumes(…)` sets its
    /// options here, to leave the rest to the passes that do it better.
    fn keep_to_consumed(&mut self) {}
}

/// What [`#[pass]`](macro@crate::pass) implements.
pub trait PassKind: Pass + Default {
    /// The descriptor.
    #[doc(hidden)]
    const DEFINITION: PassDefinition;
}

/// A pass's name, reference page and options.
pub struct PassDefinition {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub anchor: Option<fn() -> &'static OpDefinition>,
    #[doc(hidden)]
    pub consumes: &'static [&'static str],
    #[doc(hidden)]
    pub produces: &'static [&'static str],
    #[doc(hidden)]
    pub options: &'static [PassOption],
    #[doc(hidden)]
    pub new: fn() -> Box<dyn Pass>,
}

/// One option of a pass.
pub struct PassOption {
    #[doc(hidden)]
    pub name: &'static str,
    #[doc(hidden)]
    pub doc: &'static str,
    #[doc(hidden)]
    pub value: fn(&mut dyn Pass) -> &mut dyn OptionValue,
}

impl PassDefinition {
    /// The name in pipelines and on the command line.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }

    /// The pass's doc comment, its options with their defaults, and what it runs on and lowers.
    pub fn page(&self) -> Page {
        let (mut page, mut defaults) = (Page::new(self.name, self.doc), (self.new)());
        if !self.options.is_empty() {
            page.text += "\n| option | default | meaning |\n| --- | --- | --- |\n";
        }
        for option in self.options {
            let (default, meaning) = ((option.value)(&mut *defaults).text(), Page::new("", option.doc).summary());
            page.text += &format!("| `{}` | {default} | {} |\n", option.name, meaning.replace('|', "\\|"));
        }
        let anchor = self.anchor.map(|op| op().name());
        for (title, names) in [("Runs on", anchor.as_slice()), ("Lowers", self.consumes), ("Makes", self.produces)] {
            page.text.extend((!names.is_empty()).then(|| format!("\n{title}: `{}`\n", names.join("`, `"))));
        }
        page
    }

    /// The options.
    pub fn options(&self) -> &'static [PassOption] {
        self.options
    }
}

impl PassOption {
    /// The name.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The doc comment.
    pub fn doc(&self) -> &'static str {
        self.doc
    }
}

#[doc(hidden)]
pub fn downcast_pass<P: Pass>(pass: &mut dyn Pass) -> &mut P {
    (pass as &mut dyn Any).downcast_mut().expect("an option is only used with its own pass")
}

/// The passes that a pipeline can name: those of this crate, then those of each registered dialect.
pub fn registered_passes(context: &Context) -> impl Iterator<Item = &'static PassDefinition> {
    crate::passes::ALL.iter().chain(context.extensions())
}
