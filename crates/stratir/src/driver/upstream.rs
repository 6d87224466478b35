//! What upstream MLIR 22 has, so that something which is missing here is not taken for a typo.

use crate::{Context, Diagnostic};

/// A line for each pass: its flag, then the name of its class if that is public.
const PASSES: &str = include_str!("upstream_passes.txt");

const DIALECTS: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization cf complex dlti emitc \
    func gpu index irdl linalg llvm math memref ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl scf shape \
    shard smt sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm";

/// Those that `mlir-opt`, `mlir-translate` or `mlir-runner` has and the same command here does not.
const FLAGS: &str = "color debug debug-only deserialize-spirv dump-object-file elide-resource-data-from-bytecode \
    emit-bytecode-version error-diagnostics-only import-wasm irdl-file load-dialect-plugin load-pass-plugin \
    log-actions-to log-mlir-actions-filter mlir-debug-counter mlir-diagnostic-verbosity-level \
    mlir-disable-diagnostic-notes mlir-enable-debugger-hook mlir-output-format mlir-pass-statistics \
    mlir-pass-statistics-display mlir-pretty-debuginfo mlir-print-debug-counter mlir-print-ir-tree-dir \
    mlir-print-op-on-diagnostic mlir-print-skip-regions mlir-print-stacktrace-on-diagnostic mlir-print-unique-ssa-ids \
    mlir-print-value-users mlir-timing-display mlir-to-cpp mlir-use-nameloc-as-prefix \
    mlir-very-unsafe-disable-verifier-on-parsing no-implicit-module object-filename remark-format remark-policy \
    remarks-filter remarks-output-file serialize-spirv verify-region-info";

/// Each Cargo feature that has dialects, whether it is on, and their names.
const FEATURES: [(&str, bool, &[&str]); 2] = [
    ("tensors", cfg!(feature = "tensors"), &["bufferization", "complex", "linalg", "tensor"]),
    ("onnx", cfg!(feature = "onnx"), &["onnx"]),
];

fn pass_line(name: &str) -> Option<&'static str> {
    PASSES.lines().find(|line| line.split(' ').next() == Some(name))
}

/// What dumps and reports call a pass: upstream's class, which people's tests look for, or else the name in camel case.
pub(super) fn pass_title(name: &str) -> String {
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let class = pass_line(name).and_then(|line| line.split_once(' '));
    class.map_or_else(|| name.split('-').map(capitalised).collect(), |(_, class)| class.to_owned())
}

fn lacking(name: &str, what: &str) -> Diagnostic {
    Diagnostic::error(format!("`{name}` is a {what} of upstream MLIR that this tool does not have"))
}

/// Rewords an error about an unknown pass, flag or dialect, if that is one of upstream's.
pub(super) fn explain(context: &Context, error: Diagnostic) -> Diagnostic {
    let Some((start, rest)) = error.message().split_once('`') else { return error };
    let quoted = rest.split('`').next().unwrap_or(rest);
    let (bare, dialect) = (quoted.trim_start_matches('-'), quoted.split('.').next().unwrap_or(quoted));
    let is_unknown_dialect =
        matches!(start, "unknown op " | "the dialect " | "the dialect of ") && context.dialect(dialect).is_none();
    let left_out = FEATURES.iter().find(|(_, is_on, dialects)| !is_on && dialects.contains(&dialect));
    let better = match start {
        _ if is_unknown_dialect && let Some((feature, ..)) = left_out => Diagnostic::error(format!(
            "this build leaves out the dialect `{dialect}`; turn on Stratir's Cargo feature `{feature}`"
        )),
        "unknown pass " | "unknown flag or pass " if pass_line(bare).is_some() => {
            let error = lacking(quoted, "pass").help("`--list-passes` lists those that it has");
            match cfg!(feature = "tensors") {
                true => error,
                false => error.help("this build leaves out those that come with Stratir's Cargo feature `tensors`"),
            }
        }
        "unknown flag " | "unknown flag or pass " if FLAGS.split(' ').any(|flag| flag == bare) => {
            lacking(quoted, "flag").help("`--help` lists those that it has")
        }
        _ if is_unknown_dialect && DIALECTS.split(' ').any(|name| name == dialect) => lacking(dialect, "dialect")
            .help("`--show-dialects` lists those that it has")
            .help("with `--allow-unregistered-dialect`, what upstream prints in generic form passes through"),
        _ => return error,
    };
    better.at(context, error.location())
}
