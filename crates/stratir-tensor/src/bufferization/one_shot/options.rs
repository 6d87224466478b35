//! The pass and its options.

use stratir::prelude::*;
use stratir_ir::builtin::Module;

/// Which layout a buffer's type gets where the ops do not settle it.
#[enumeration]
#[non_exhaustive]
pub enum LayoutChoice {
    /// Results get the layout that the function's body gives them; arguments take any.
    #[keyword("infer-layout-map")]
    Infer,
    /// Row-major with no gaps.
    #[keyword("identity-layout-map")]
    Identity,
    /// Any strides and any offset.
    #[keyword("fully-dynamic-layout-map")]
    FullyDynamic,
}

/// Turns tensors into buffers, and copies only where writing in place would spoil a later read.
#[pass("one-shot-bufferize", on = Module)]
#[non_exhaustive]
pub struct OneShotBufferize {
    /// Lets a loop yield a buffer other than the one that it was given.
    pub allow_return_allocs_from_loops: bool,
    /// Leaves ops that cannot be bufferized on tensors, rather than failing.
    pub allow_unknown_ops: bool,
    /// The seed of the `fuzzer` heuristic.
    pub analysis_fuzzer_seed: u32,
    /// The order in which ops get to be in place: `bottom-up`, `top-down`, `bottom-up-from-terminators` or `fuzzer`.
    #[default("bottom-up".to_owned())]
    pub analysis_heuristic: String,
    /// The alignment of new buffers in bytes, or 0 for none.
    #[default(64)]
    pub buffer_alignment: u64,
    /// Also converts the signatures of functions, and calls.
    pub bufferize_function_boundaries: bool,
    /// Gives each thread of a parallel region its own copy of what it writes and reads.
    #[default(true)]
    pub check_parallel_regions: bool,
    /// Skips the analysis, and copies before every write.
    pub copy_before_write: bool,
    /// Converts only the ops of these dialects.
    pub dialect_filter: Vec<String>,
    /// With `test-analysis-only`, marks each op with the values that its own may share memory with.
    pub dump_alias_sets: bool,
    /// The layouts in the signatures of functions.
    #[default(LayoutChoice::Infer)]
    pub function_boundary_type_conversion: LayoutChoice,
    /// Fails where a memory space is not known, rather than taking the default one.
    pub must_infer_memory_space: bool,
    /// Functions that are not analysed, and copy before every write.
    pub no_analysis_func_filter: Vec<String>,
    /// With `test-analysis-only`, marks the definition, the write and the read of each conflict.
    pub print_conflicts: bool,
    /// Converts nothing, and marks each op with which of its operands are in place.
    pub test_analysis_only: bool,
    /// The layout of a buffer that comes from an op which is not converted.
    #[default(LayoutChoice::FullyDynamic)]
    pub unknown_type_conversion: LayoutChoice,
    /// Takes a tensor's encoding as its memory space.
    pub use_encoding_for_memory_space: bool,
}
