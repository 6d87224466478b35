//! What an op does to memory.

use smallvec::SmallVec;

use crate::traits::{NoMemoryEffect, RecursiveEffects, Terminator};
use crate::{Field, Ir, Op, Value, Walk};

/// One thing that an op can do to memory.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum EffectKind {
    /// Makes new memory; `#[allocates]` on a result.
    Allocate,
    /// Ends memory; `#[frees]` on an operand.
    Free,
    /// `#[reads]` on an operand.
    Read,
    /// `#[writes]` on an operand.
    Write,
}

/// An effect on the memory behind a value, or on any memory if there is no value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Effect {
    /// What is done.
    pub kind: EffectKind,
    /// The memory that it is done to.
    pub on: Option<Value>,
}

impl Effect {
    /// An effect on the memory behind a value, or with `None` on any.
    pub fn new(kind: EffectKind, on: impl Into<Option<Value>>) -> Self {
        Self { kind, on: on.into() }
    }
}

/// A short list of effects.
pub type Effects = SmallVec<[Effect; 2]>;

/// The interface for effects that marks on the fields cannot state, such as those of a volatile load.
pub trait MemoryEffects {
    /// All the op's own effects, or `None` if it may do anything.
    fn effects(&self, ir: &Ir) -> Option<Effects>;
}

impl Op {
    /// The op's own effects, without those of ops in its regions; `None` if it may do anything.
    pub fn effects(self, ir: &Ir) -> Option<Effects> {
        let definition = self.definition(ir);
        if definition.has::<NoMemoryEffect>() {
            return Some(Effects::new());
        }
        if let Some(interface) = self.interface::<dyn MemoryEffects>(ir) {
            return interface.effects(ir);
        }
        let operands = (0..).map(Field::Operand).zip(definition.operands);
        let results = (0..).map(Field::Result).zip(definition.results);
        let mut known = definition.has::<RecursiveEffects>();
        let mut effects = Effects::new();
        for (field, info) in operands.chain(results).filter(|(_, info)| !info.effects.is_empty()) {
            known = true;
            for value in self.values(ir, field) {
                effects.extend(info.effects.iter().map(|&kind| Effect { kind, on: Some(value) }));
            }
        }
        known.then_some(effects)
    }

    /// Whether `accept` holds for every effect of the op and of the ops in its regions. False if any is unknown.
    pub fn all_effects(self, ir: &Ir, mut accept: impl FnMut(Effect) -> bool) -> bool {
        let unwanted = self.walk(ir, |op| match op.effects(ir) {
            Some(effects) if effects.iter().all(|&effect| accept(effect)) => {
                if op.has::<RecursiveEffects>(ir) {
                    Walk::Enter
                } else {
                    Walk::Skip
                }
            }
            _ => Walk::Stop,
        });
        unwanted.is_none()
    }

    /// Whether the op and all that it runs leave memory alone.
    pub fn is_effect_free(self, ir: &Ir) -> bool {
        self.all_effects(ir, |_| false)
    }

    /// Whether nothing would notice if the op were erased: it is unused, and at most reads or allocates.
    #[inline]
    pub fn is_dead(self, ir: &Ir) -> bool {
        self.is_unused(ir) && !self.has::<Terminator>(ir) && self.only_reads_or_allocates(ir)
    }

    fn only_reads_or_allocates(self, ir: &Ir) -> bool {
        let mut allocated = SmallVec::<[Value; 2]>::new();
        self.all_effects(ir, |effect| match (effect.kind, effect.on) {
            (EffectKind::Read, _) => true,
            (EffectKind::Allocate, Some(value)) => {
                allocated.push(value);
                true
            }
            (_, on) => on.is_some_and(|value| allocated.contains(&value)),
        })
    }
}
