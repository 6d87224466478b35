//! The passes and pass options that have changed their names, and the pipelines that name them.

use std::ops::Range;

/// An old pass, and the passes that do its work today, in order. There are none if others now do it on the way.
const PASSES: &[(&str, &str)] = &[
    ("buffer-deallocation", "buffer-deallocation-pipeline"),
    ("convert-linalg-to-llvm", ""),
    ("convert-memref-to-llvm", "expand-strided-metadata lower-affine finalize-memref-to-llvm"),
    ("convert-scf-to-std", "convert-scf-to-cf"),
    ("convert-std-to-llvm", "convert-arith-to-llvm convert-func-to-llvm convert-cf-to-llvm reconcile-unrealized-casts"),
    ("convert-std-to-spirv", "convert-arith-to-spirv convert-func-to-spirv convert-cf-to-spirv"),
    ("eliminate-alloc-tensors", "eliminate-empty-tensors"),
    ("finalizing-bufferize", ""),
    ("fold-memref-subview-ops", "fold-memref-alias-ops"),
    ("for-loop-canonicalization", "scf-for-loop-canonicalization"),
    ("for-loop-peeling", "scf-for-loop-peeling"),
    ("for-loop-range-folding", "scf-for-loop-range-folding"),
    ("for-loop-specialization", "scf-for-loop-specialization"),
    ("func-bufferize", "one-shot-bufferize{bufferize-function-boundaries}"),
    ("linalg-comprehensive-module-bufferize", "one-shot-bufferize{bufferize-function-boundaries}"),
    ("linalg-init-tensor-to-alloc-tensor", "empty-tensor-to-alloc-tensor"),
    ("loop-coalescing", "affine-loop-coalescing"),
    ("parallel-loop-fusion", "scf-parallel-loop-fusion"),
    ("parallel-loop-specialization", "scf-parallel-loop-specialization"),
    ("parallel-loop-tiling", "scf-parallel-loop-tiling"),
    ("simplify-affine-structures", "affine-simplify-structures"),
    ("std-bufferize", "one-shot-bufferize{dialect-filter=arith}"),
    ("std-expand", "arith-expand memref-expand"),
    ("tensor-constant-bufferize", "one-shot-bufferize{dialect-filter=arith}"),
];

/// Each of these dialects had a pass `NAME-bufferize`.
const BUFFERIZED: &[&str] = &["arith", "bufferization", "linalg", "scf", "shape", "tensor", "vector"];

const OPAQUE_POINTERS: &str = "use-opaque-pointers";

/// What has become of an option.
enum Fate {
    Gone,
    Renamed(&'static str),
    /// It is a pass that runs first.
    Pass(&'static str),
    /// It was a boolean, and these are its values for true and false.
    Keywords(&'static str, &'static str),
}

const OPTIONS: &[(&str, &str, Fate)] = &[
    ("canonicalize", "region-simplify", Fate::Keywords("aggressive", "disabled")),
    ("convert-func-to-llvm", "emit-c-wrappers", Fate::Pass("llvm-request-c-wrappers")),
    ("convert-std-to-llvm", "emit-c-wrappers", Fate::Pass("llvm-request-c-wrappers")),
    ("convert-vector-to-llvm", "enable-index-optimizations", Fate::Renamed("force-32bit-vector-indices")),
    ("convert-vector-to-scf", "lower-permutation-maps", Fate::Gone),
    ("one-shot-bufferize", "allow-return-allocs", Fate::Renamed("allow-return-allocs-from-loops")),
    ("one-shot-bufferize", "create-deallocs", Fate::Gone),
];

fn truth(value: &str) -> Option<bool> {
    match value {
        "" | "1" | "true" | "True" | "TRUE" => Some(true),
        "0" | "false" | "False" | "FALSE" => Some(false),
        _ => None,
    }
}

/// A pass with its options, which are separated by spaces.
pub(crate) struct Step {
    name: String,
    options: String,
}

impl Step {
    fn new(text: &str) -> Self {
        let (name, options) = text.trim_end_matches('}').split_once('{').unwrap_or((text, ""));
        Self { name: name.to_owned(), options: options.to_owned() }
    }

    pub fn as_flag(&self) -> String {
        match &*self.options {
            "" => format!("--{}", self.name),
            options if options.contains(' ') => format!("--{}='{options}'", self.name),
            options => format!("--{}={options}", self.name),
        }
    }

    pub fn in_pipeline(&self) -> String {
        if self.options.is_empty() { self.name.clone() } else { format!("{}{{{}}}", self.name, self.options) }
    }
}

/// Today's passes for a pass with its options, if anything about it has changed.
pub(crate) fn todays_steps(name: &str, options: &str) -> Option<Vec<Step>> {
    let dialect = name.strip_suffix("-bufferize").filter(|dialect| BUFFERIZED.contains(dialect));
    let renamed = match dialect {
        Some(dialect) => Some(format!("one-shot-bufferize{{dialect-filter={dialect}}}")),
        None => PASSES.iter().find(|row| row.0 == name).map(|row| row.1.to_owned()),
    };
    let mut has_changed = renamed.is_some();
    let mut steps: Vec<_> = renamed.as_deref().unwrap_or(name).split_whitespace().map(Step::new).collect();
    let mut first = Vec::new();
    for setting in options.split_whitespace() {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        let fate = OPTIONS.iter().find(|row| row.0 == name && row.1 == key).map(|row| &row.2);
        let today = match (fate, truth(value)) {
            _ if key == OPAQUE_POINTERS => None,
            (Some(Fate::Gone), _) | (Some(Fate::Pass(_)), Some(false)) => None,
            (Some(Fate::Pass(pass)), _) => {
                first.push(Step::new(pass));
                None
            }
            (Some(Fate::Renamed(new)), _) => Some(setting.replacen(key, new, 1)),
            (Some(Fate::Keywords(yes, no)), Some(truth)) => Some(format!("{key}={}", if truth { yes } else { no })),
            _ => Some(setting.to_owned()),
        };
        has_changed |= today.as_deref() != Some(setting);
        // Of the passes that one has been split into, all lowerings to LLVM must agree on the width of an index.
        let heir = steps.iter().position(|step| step.name == "convert-func-to-llvm").or(steps.len().checked_sub(1));
        for (index, step) in steps.iter_mut().enumerate() {
            let takes_it = Some(index) == heir || key == "index-bitwidth" && step.name.ends_with("-to-llvm");
            if let Some(today) = today.as_deref().filter(|_| takes_it) {
                step.options.extend([if step.options.is_empty() { "" } else { " " }, today]);
            }
        }
    }
    first.extend(steps);
    has_changed.then_some(first)
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

/// Where each name of a pipeline is, and where its options are, without their braces.
fn elements(pipeline: &str) -> impl Iterator<Item = (Range<usize>, Option<Range<usize>>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + pipeline[at..].find(is_in_name)?;
        at = pipeline[start..].find(|c| !is_in_name(c)).map_or(pipeline.len(), |length| start + length);
        let (name, rest, mut depth) = (start..at, pipeline[at..].trim_start(), 0);
        let closes = |c| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0
        };
        let open = pipeline.len() - rest.len();
        let options = rest.starts_with('{').then(|| rest.find(closes)).flatten().map(|close| open + 1..open + close);
        at = options.as_ref().map_or(at, |options| options.end + 1);
        Some((name, options))
    })
}

pub(crate) fn todays_pipeline(old: &str) -> String {
    let (mut new, mut copied) = (String::new(), 0);
    for (name, options) in elements(old) {
        let end = options.as_ref().map_or(name.end, |options| options.end + 1);
        let today = match &old[name.clone()] {
            "func" | "builtin.func" if old[end..].starts_with('(') => "func.func".to_owned(),
            "module" if old[end..].starts_with('(') => "builtin.module".to_owned(),
            pass => match todays_steps(pass, options.map_or("", |options| &old[options])) {
                Some(steps) => steps.iter().map(Step::in_pipeline).collect::<Vec<_>>().join(","),
                None => continue,
            },
        };
        new.extend([&old[copied..name.start], &today]);
        copied = end;
        // A pass that has gone takes one comma with it.
        if today.is_empty() && old[end..].starts_with(',') {
            copied += 1;
        } else if today.is_empty() && new.trim_end().ends_with(',') {
            new.truncate(new.trim_end().len() - 1);
        }
    }
    new + &old[copied..]
}

/// The settings of `use-opaque-pointers` on the conversion passes of a pipeline: where each is, and what it says.
pub(crate) fn opaque_pointer_settings(pipeline: &str) -> Vec<(Range<usize>, bool)> {
    let mut found = Vec::new();
    for (name, options) in elements(pipeline) {
        let converts = pipeline[name.clone()].starts_with("convert-") || pipeline[name].ends_with("-to-llvm");
        let Some(options) = options.filter(|_| converts) else { continue };
        let mut start = options.start;
        for piece in pipeline[options].split_inclusive(char::is_whitespace) {
            let setting = piece.trim_end();
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            let value = truth(value).filter(|_| key == OPAQUE_POINTERS);
            found.extend(value.map(|value| (start..start + setting.len(), value)));
            start += piece.len();
        }
    }
    found
}
