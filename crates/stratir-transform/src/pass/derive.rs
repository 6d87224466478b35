//! Works out a lowering pipeline from what each pass says that it consumes and produces.

use foldhash::HashSet;
use stratir_ir::interfaces::Function;
use stratir_ir::prelude::*;

use super::{PassDefinition, Pipeline, registered_passes};
use crate::passes::ReconcileUnrealizedCasts;

/// A lowering, in terms of dialects (`scf`) and single ops (`memref.subview`).
struct Lowering {
    definition: &'static PassDefinition,
    consumes: Vec<&'static str>,
}

fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

impl Lowering {
    fn takes(&self, name: &str) -> bool {
        self.consumes.iter().any(|&consumed| consumed == name || consumed == dialect_of(name))
    }

    /// Whether this makes what `other` lowers, or takes single ops out of a dialect that `other` lowers whole.
    fn precedes(&self, other: &Self) -> bool {
        let refines = |name: &&str| name.contains('.') && other.consumes.contains(&dialect_of(name));
        self.definition.produces.iter().any(|name| other.takes(name)) || self.consumes.iter().any(refines)
    }
}

impl Pipeline {
    /// The passes that lower all ops of `ir` to the dialect `target`, chosen among the registered ones.
    ///
    /// A pass that names an op is preferred to one that names its dialect, and of two such the one that
    /// lowers more. An op that no pass lowers is an error at its place. A dialect's type in a function's
    /// signature calls for the pass that consumes that dialect, if there is one, even with none of its ops in sight.
    pub fn lowering(ir: &Ir, target: &str) -> Result<Self> {
        let lowerings = registered_passes(ir).map(|definition| Lowering {
            definition,
            consumes: [definition.consumes, &(definition.new)().also_consumes(ir)].concat(),
        });
        let lowerings: Vec<_> = lowerings.filter(|lowering| !lowering.consumes.is_empty()).collect();

        let (mut kinds, mut needed) = (HashSet::default(), Vec::new());
        let mut types = HashSet::default();
        ir.root().walk(ir, |op| {
            needed.extend(kinds.insert(op.definition(ir)).then(|| (op.name(ir), op)));
            let Some(function) = op.interface::<dyn Function>(ir) else { return };
            let signature = function.signature(ir);
            for ty in signature.inputs.iter().chain(&signature.results) {
                if let TypeKind::Dialect(instance) = ty.kind(ir)
                    && let dialect = dialect_of(instance.name())
                    && types.insert(dialect)
                    && lowerings.iter().any(|lowering| lowering.takes(dialect))
                {
                    needed.push((dialect, op));
                }
            }
        });
        let (mut chosen, mut next) = (Vec::new(), 0);
        while let Some(&(name, origin)) = needed.get(next) {
            next += 1;
            if [target, "builtin"].contains(&dialect_of(name)) {
                continue;
            }
            let candidates = (0..lowerings.len()).rev().filter(|&index| lowerings[index].takes(name));
            let best = candidates
                .max_by_key(|&index| (lowerings[index].consumes.contains(&name), lowerings[index].consumes.len()));
            let best = best.ok_or_else(|| unlowerable(ir, origin, name, target))?;
            if !chosen.contains(&best) {
                chosen.push(best);
                needed.extend(lowerings[best].definition.produces.iter().map(|&name| (name, origin)));
            }
        }

        let mut pipeline = Self::new();
        while !chosen.is_empty() {
            let waits_for = |&late: &usize| {
                chosen.iter().filter(|&&early| early != late && lowerings[early].precedes(&lowerings[late])).count()
            };
            let first = (0..chosen.len()).min_by_key(|&at| waits_for(&chosen[at])).unwrap_or_default();
            let definition = lowerings[chosen.remove(first)].definition;
            let mut pass = (definition.new)();
            pass.keep_to_consumed();
            pipeline.add_boxed(definition, pass);
        }
        if !pipeline.is_empty() || kinds.contains(stratir_ir::builtin::UnrealizedCast::definition()) {
            pipeline.add(ReconcileUnrealizedCasts);
        }
        Ok(pipeline)
    }
}

#[cold]
fn unlowerable(ir: &Ir, origin: Op, name: &str, target: &str) -> Diagnostic {
    let through = if origin.name(ir) == name { "it".to_owned() } else { format!("`{name}`, which it becomes") };
    let error = origin.error(ir, format_args!("cannot be lowered to `{target}`: no registered pass lowers {through}"));
    error.help(format!(
        "a pass that does should say `consumes(\"{}\")`, and be listed in its dialect's `passes(…)`",
        dialect_of(name)
    ))
}
