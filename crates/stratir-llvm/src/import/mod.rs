//! Import of LLVM IR text as a module of the LLVM dialect. It needs no LLVM, and reads what LLVM 14 to 22 write.
//!
//! A first pass finds where each definition starts, and reads the metadata. Types are then read when they are first
//! used, and functions one at a time, so that the syntax of only one is ever held.

mod attributes;
mod body;
mod calls;
mod constants;
mod emit;
mod functions;
mod globals;
mod instructions;
mod intrinsics;
mod lexer;
mod materialize;
mod metadata;
mod nodes;
mod outline;
mod types;

use foldhash::HashSet;
use stratir::prelude::*;
use stratir_ir::__private::check_expansion;
use stratir_ir::Source;

use self::lexer::{Lexer, Parsed};
use crate::dlti::DataLayout;

/// How to import.
#[derive(Clone, Default, Debug)]
#[non_exhaustive]
pub struct Options {
    /// Makes every intrinsic a `llvm.call_intrinsic`, even one that has an op.
    pub prefer_unregistered_intrinsics: bool,
    /// Makes named structs literal ones.
    pub structs_as_literals: bool,
    /// Leaves out the members of the composite types of debug info.
    pub drop_composite_type_elements: bool,
}

/// The result of an import.
#[non_exhaustive]
pub struct Imported {
    /// The module, which has been verified.
    pub ir: Ir,
    /// What the dialect cannot hold and was dropped: a warning for each kind, at its first place.
    pub warnings: Vec<Diagnostic>,
}

/// Reads LLVM IR text. The context must have the LLVM dialect.
///
/// ```
/// # use stratir_ir::{Context, Source};
/// # use stratir_llvm::import::{Options, from_llvm_ir};
/// let context = Context::new();
/// stratir_llvm::register(&context);
/// let source = Source::new(&context, "answer.ll", "define i32 @answer() { ret i32 42 }")?;
/// let imported = from_llvm_ir(&context, &source, &Options::default())?;
/// assert!(imported.ir.to_string().contains("llvm.func @answer() -> i32"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
pub fn from_llvm_ir(context: &Context, source: &Source, options: &Options) -> Result<Imported> {
    let import = |points_at_source| {
        let mut importer = Importer::new(context, source, options, points_at_source);
        let placed =
            |fault: Box<lexer::Fault>| Diagnostic::error(fault.message).at(context, source.location(fault.at as usize));
        importer.module().map_err(placed)?;
        let Importer { ir, warnings, .. } = importer;
        Ok(Imported { ir, warnings })
    };
    let imported: Imported = import(false)?;
    match imported.ir.verify() {
        Ok(()) => Ok(imported),
        // Ops have the locations of the debug info, if any. The mistake is in this file, so it is found once more.
        Err(error) => import(true)?.ir.verify().and(Err(error)),
    }
}

struct Importer<'s> {
    ir: Ir,
    context: &'s Context,
    source: &'s Source,
    options: &'s Options,
    /// Whether an op's location is its place in the text.
    points_at_source: bool,
    warnings: Vec<Diagnostic>,
    warned: HashSet<String>,
    outline: outline::Outline<'s>,
    nodes: nodes::Nodes<'s>,
    types: types::TypeTable<'s>,
    layout: DataLayout,
    constants: constants::Constants<'s>,
    functions: functions::Functions<'s>,
    /// The function or initializer that is being read.
    body: body::Body<'s>,
    /// The last of the ops that come before the functions.
    last_global: Option<Op>,
    metadata: metadata::State,
}

impl<'s> Importer<'s> {
    fn new(context: &'s Context, source: &'s Source, options: &'s Options, points_at_source: bool) -> Self {
        Self {
            ir: Ir::new(context),
            context,
            source,
            options,
            points_at_source,
            warnings: Vec::new(),
            warned: HashSet::default(),
            outline: Default::default(),
            nodes: Default::default(),
            types: types::TypeTable::new(context),
            layout: DataLayout::HOST,
            constants: Default::default(),
            functions: Default::default(),
            body: Default::default(),
            last_global: None,
            metadata: Default::default(),
        }
    }

    fn module(&mut self) -> Parsed {
        self.scan()?;
        let (root, location) = (self.ir.root(), self.module_location());
        root.set_location(&mut self.ir, location);
        let layout = self.outline.data_layout;
        let text = layout.map(|layout| layout.string()).unwrap_or_default();
        self.import_data_layout(&text, layout.map_or(0, |layout| layout.at))?;
        self.read_headers()?;
        let globals = self.read_globals()?;
        self.import_comdats(&globals)?;
        self.import_module_metadata()?;
        self.import_globals(globals)?;
        self.import_functions()?;
        self.check_unused_types()?;
        let triple = Name::from_bytes(self.context, &self.outline.triple).attribute();
        let assembly = self.outline.assembly.iter().flat_map(|text| text.split(|&byte| byte == b'\n'));
        let lines = assembly.filter(|line| !line.is_empty()).map(|line| Name::from_bytes(self.context, line));
        let lines = Attribute::array(self.context, lines.map(Name::attribute));
        root.set_attribute(&mut self.ir, "llvm.target_triple", triple);
        root.set_attribute(&mut self.ir, "llvm.module_asm", lines);
        Ok(())
    }

    fn lexer(&self, at: u32) -> Lexer<'s> {
        Lexer::new(self.source.text().as_bytes(), at)
    }

    fn module_location(&self) -> Location {
        let name = self.outline.source_name.map(|name| name.string());
        Location::file(self.context, name.as_deref().unwrap_or(self.source.name()), 0, 0)
    }

    /// The location for what was read at `at`, which is usually `location`.
    fn place(&self, at: u32, location: Location) -> Location {
        if self.points_at_source { self.source.location(at as usize) } else { location }
    }

    fn check_expansion(&self, at: u32, bytes: usize) -> Parsed {
        check_expansion(bytes, self.source.text().len()).or_else(|error| lexer::fault(at, error.message()))
    }

    /// Warns that `what` is left out, unless that has been said.
    fn dropped(&mut self, at: u32, what: impl std::fmt::Display) {
        let message = format!("{what} is dropped, here and wherever else it occurs: the LLVM dialect cannot hold it");
        if !self.warned.contains(&message) {
            self.warnings.push(Diagnostic::warning(&message).at(self.context, self.source.location(at as usize)));
            self.warned.insert(message);
        }
    }
}
