//! Toy, the small tensor language that `docs/tutorial.md` builds, from source text to the LLVM dialect.
//!
//! ```
//! use stratir::Source;
//! use toy::Stage;
//!
//! let context = toy::context();
//! let source = Source::new(&context, "one.toy", "def main() { print(transpose(transpose([1, 2]))); }")?;
//! let mut ir = toy::generate(&context, &source)?;
//! toy::lower(&mut ir, Stage::Toy, true)?;
//! assert!(!ir.to_string().contains("toy.transpose"));
//! # Ok::<(), stratir::Diagnostic>(())
//! ```

mod ast;
pub mod dialect;
mod generate;
mod lexer;
mod parser;
pub mod passes;

use stratir::Source;
use stratir::passes::{Canonicalize, Cse, Inline};
use stratir::prelude::*;

use self::passes::{ConvertPointers, InferShapes, LowerToAffine};

/// A context that knows Toy and the built-in dialects.
pub fn context() -> Context {
    stratir::context().with::<dialect::Toy>()
}

/// Parses a program, and gives its syntax tree as text.
pub fn dump_ast(context: &Context, source: &Source) -> Result<String> {
    Ok(ast::dump(context, &parser::parse(context, source)?))
}

/// Parses a program, and gives it as a verified module of the Toy dialect.
pub fn generate(context: &Context, source: &Source) -> Result<Ir> {
    generate::generate(context, &parser::parse(context, source)?)
}

/// How far to lower a program.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Stage {
    /// The Toy dialect.
    Toy,
    /// Loops over buffers, with `toy.print` left in.
    Affine,
    /// The LLVM dialect.
    Llvm,
}

/// Lowers a module of the Toy dialect. Beyond [`Stage::Toy`], calls are inlined even without `optimise`.
pub fn lower(ir: &mut Ir, stage: Stage, optimise: bool) -> Result<()> {
    let mut pipeline = Pipeline::new();
    if optimise || stage >= Stage::Affine {
        pipeline.add(Inline::default());
        pipeline.nest::<dialect::Func>().add(InferShapes);
        pipeline.add(Canonicalize::default()).add(Cse::default());
    }
    if stage >= Stage::Affine {
        pipeline.add(ConvertPointers).add(LowerToAffine { fuse: optimise });
        pipeline.add(Canonicalize::default()).add(Cse::default());
    }
    pipeline.run(ir)?;
    if stage == Stage::Llvm {
        Pipeline::lowering(ir, "llvm")?.run(ir)?;
    }
    Ok(())
}
