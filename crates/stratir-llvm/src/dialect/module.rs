//! The attributes that describe a whole module: its flags, its target and its libraries.

use stratir::prelude::*;

use super::TargetFeatures;

/// Checks a field that is kept as an attribute, so that generic code sees the symbols in it.
pub(super) fn require<P: PropertyKind>(context: &Context, what: &str, value: Attribute) -> Result<()> {
    if P::accepts(context, value) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("{what} must be {}, not `{}`", P::describe(), value.display(context))))
}

/// The machine that a module is for.
#[attribute("llvm.target", format = "`<` struct(params) `>`")]
pub struct Target {
    /// Such as `x86_64-unknown-linux-gnu`.
    pub triple: Name,
    /// The processor, such as `skylake`.
    pub chip: Name,
    /// What it has or lacks beyond that.
    pub features: Option<TargetFeatures>,
}

/// Libraries to link with: `#llvm.dependent_libraries<"m", "z">`.
#[attribute("llvm.dependent_libraries")]
pub struct DependentLibraries {
    /// Their names.
    pub libraries: Vec<Name>,
}

/// What linking does with two flags of one key.
#[enumeration]
#[non_exhaustive]
pub enum ModuleFlagBehavior {
    /// Fails if they differ.
    Error = 1,
    /// Warns if they differ, and keeps the first.
    Warning,
    /// Demands that another flag have some value.
    Require,
    /// Keeps this one.
    Override,
    /// Joins their lists.
    Append,
    /// Joins their lists, without repeats.
    AppendUnique,
    /// Keeps the greater.
    Max,
    /// Keeps the lesser.
    Min,
}

/// A fact about the whole module: `#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>`.
#[attribute("llvm.mlir.module_flag", verify = ModuleFlag::check)]
pub struct ModuleFlag {
    /// How it merges.
    pub behavior: ModuleFlagBehavior,
    /// What it is about.
    pub key: Name,
    /// An integer or a string; a list of [`CallGraphEdge`] for `CG Profile`; a [`ProfileSummary`] for the key of that name.
    pub value: Attribute,
}

impl ModuleFlag {
    fn check(&self, context: &Context) -> Result<()> {
        let what = format!("the value of the flag {}", self.key.attribute().display(context));
        match (self.key.as_bytes(context), self.value.kind(context)) {
            (b"CG Profile", _) => require::<ArrayOf<CallGraphEdge>>(context, &what, self.value),
            (b"ProfileSummary", _) => require::<ProfileSummary>(context, &what, self.value),
            (_, AttributeKind::Integer(..) | AttributeKind::String(_)) => Ok(()),
            _ => Err(Diagnostic::error(format!("{what} must be an integer or a string"))),
        }
    }
}

/// How often one function called another while it was profiled.
#[attribute("llvm.cgprofile_entry", format = "`<` struct(params) `>`", verify = CallGraphEdge::check)]
pub struct CallGraphEdge {
    /// The caller, a symbol reference; none if it is gone.
    pub from: Option<Attribute>,
    /// The callee, likewise.
    pub to: Option<Attribute>,
    /// The number of calls.
    pub count: u64,
}

impl CallGraphEdge {
    fn check(&self, context: &Context) -> Result<()> {
        self.from.iter().chain(&self.to).try_for_each(|&end| require::<FlatSymbol>(context, "a function", end))
    }
}

/// How a profile was taken.
#[enumeration]
#[non_exhaustive]
pub enum ProfileFormat {
    /// By sampling.
    #[keyword("SampleProfile")]
    Sampled,
    /// By counters in the code.
    #[keyword("InstrProf")]
    Instrumented,
    /// By counters that were added after inlining.
    #[keyword("CSInstrProf")]
    ContextSensitive,
}

/// The totals of a profile, by which passes tell hot code from cold.
#[attribute("llvm.profile_summary", format = "`<` struct(params) `>`", verify = ProfileSummary::check)]
pub struct ProfileSummary {
    /// How it was taken.
    pub format: ProfileFormat,
    /// The sum of all counters.
    pub total_count: u64,
    /// The greatest counter.
    pub max_count: u64,
    /// The greatest counter that is not at the entry of a function.
    pub max_internal_count: u64,
    /// The greatest counter at the entry of a function.
    pub max_function_count: u64,
    /// How many counters there are.
    pub num_counts: u64,
    /// How many functions there are.
    pub num_functions: u64,
    /// 1 if it covers only a part of the program.
    pub is_partial_profile: Option<u64>,
    /// How large a part, a float.
    pub partial_profile_ratio: Option<Attribute>,
    /// How the counts are distributed.
    pub detailed_summary: Vec<ProfilePercentile>,
}

impl ProfileSummary {
    fn check(&self, context: &Context) -> Result<()> {
        match self.partial_profile_ratio.map(|ratio| ratio.kind(context)) {
            None | Some(AttributeKind::Float(..)) => Ok(()),
            Some(_) => Err(Diagnostic::error("`partial_profile_ratio` must be a float")),
        }
    }
}

/// The hottest counters of a profile that together reach some share of the total.
#[attribute("llvm.profile_summary_detailed", format = "`<` struct(params) `>`")]
pub struct ProfilePercentile {
    /// The share, in millionths.
    pub cut_off: u32,
    /// The least of those counters.
    pub min_count: u64,
    /// How many they are.
    pub num_counts: u32,
}
