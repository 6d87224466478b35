//! Works out a lowering pipeline from what each pass says that it consumes and produces.

use foldhash::HashSet;
use stratir_ir::interfaces::Function;
use stratir_ir::prelude::*;

use super::{PassDefinition, Pipeline, Recipe, Tuning, registered_passes};
use crate::passes::ReconcileUnrealizedCasts;

/// A lowering, in terms of dialects (`scf`) and single ops (`memref.subview`).
struct Lowering {
    means: Means,
    consumes: Vec<&'static str>,
    produces: Vec<&'static str>,
}

#[derive(Clone, Copy)]
enum Means {
    Pass(&'static PassDefinition),
    Recipe(&'static Recipe),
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
        // A recipe comes even before the passes that take single ops, which it may have a better use for.
        let touches = |name: &&str| self.is_recipe() && self.produces.contains(&dialect_of(name));
        self.produces.iter().any(|name| other.takes(name))
            || self.consumes.iter().any(refines)
            || other.consumes.iter().any(touches)
    }

    fn is_recipe(&self) -> bool {
        matches!(self.means, Means::Recipe(_))
    }
}

impl Pipeline {
    /// The passes that lower all ops of `ir` to the dialect `target`, chosen among the registered ones.
    ///
    /// A pass that names an op is preferred to one that names its dialect, and of two such the one that
    /// lowers more. An op that no pass lowers is an error at its place. A dialect's type in a function's
    /// signature calls for the pass that consumes that dialect, if there is one, even with none of its ops in sight.
    pub fn lowering(ir: &Ir, target: &str) -> Result<Self> {
        Self::tuned_lowering(ir, target, &Tuning::default())
    }

    /// As [`lowering`](Self::lowering), with the optimisations that `tuning` calls for.
    pub fn tuned_lowering(ir: &Ir, target: &str, tuning: &Tuning) -> Result<Self> {
        let recipes: Vec<&Recipe> = ir.extensions().collect();
        let lowerings = recipes.iter().map(|&recipe| Lowering {
            means: Means::Recipe(recipe),
            consumes: recipe.consumes.to_vec(),
            produces: recipe.produces.to_vec(),
        });
        let passes = registered_passes(ir).map(|definition| Lowering {
            means: Means::Pass(definition),
            consumes: [definition.consumes, &(definition.new)().also_consumes(ir)].concat(),
            produces: definition.produces.to_vec(),
        });
        let mut lowerings: Vec<_> = lowerings.chain(passes.filter(|pass| !pass.consumes.is_empty())).collect();

        let (mut kinds, mut needed) = (HashSet::default(), Vec::new());
        let mut types = HashSet::default();
        ir.root().walk(ir, |op| {
            needed.extend(kinds.insert(op.definition(ir)).then(|| (op.name(ir), op)));
            for (recipe, lowering) in recipes.iter().zip(&mut lowerings).filter(|(it, _)| (it.wants)(op, ir)) {
                let dialect = op.definition(ir).dialect();
                needed.extend(recipe.consumes.iter().filter(|&&name| types.insert(name)).map(|&name| (name, op)));
                if !lowering.takes(dialect) && !lowering.produces.contains(&dialect) {
                    lowering.produces.push(dialect);
                }
            }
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
            let best = candidates.max_by_key(|&index| {
                let lowering = &lowerings[index];
                (lowering.is_recipe(), lowering.consumes.contains(&name), lowering.consumes.len())
            });
            // A recipe may well have left nothing of an op that it wanted.
            if best.is_none() && recipes.iter().any(|recipe| (recipe.wants)(origin, ir)) {
                continue;
            }
            let best = best.ok_or_else(|| unlowerable(ir, origin, name, target))?;
            if !chosen.contains(&best) {
                chosen.push(best);
                needed.extend(lowerings[best].produces.iter().map(|&name| (name, origin)));
            }
        }

        let mut pipeline = Self::new();
        while !chosen.is_empty() {
            let waits_for = |&late: &usize| {
                chosen.iter().filter(|&&early| early != late && lowerings[early].precedes(&lowerings[late])).count()
            };
            let turn = |&at: &usize| (waits_for(&chosen[at]), lowerings[chosen[at]].is_recipe());
            let first = (0..chosen.len()).min_by_key(turn).unwrap_or_default();
            match lowerings[chosen.remove(first)].means {
                Means::Recipe(recipe) => (recipe.add)(&mut pipeline, tuning),
                Means::Pass(definition) => {
                    let mut pass = (definition.new)();
                    pass.keep_to_consumed();
                    pipeline.add_boxed(definition, pass);
                }
            }
        }
        if !pipeline.is_empty() || kinds.contains(stratir_ir::builtin::UnrealizedCast::definition()) {
            pipeline.add(ReconcileUnrealizedCasts::default());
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
