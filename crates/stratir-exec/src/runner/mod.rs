//! What `stratir run` does with its process. Not part of the API.
//!
//! Running the user's program is that command's whole purpose, so the process is given over to it, as by `exec`: the
//! program may do anything to it, a fault ends it, and the code is never freed, so that `atexit` handlers can run.

mod fault;

use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use stratir_ir::{Context, Diagnostic, Ir, Result, Signedness, Type};

use crate::engine::{Export, Machine, Slot};
use crate::{Engine, Options, Scalar};

/// A program that is compiled and ready to run.
pub struct Runner {
    engine: ManuallyDrop<Engine>,
    context: Context,
    entry: String,
}

/// What came of running a program.
pub struct Outcome {
    /// The last run's results, as `mlir-runner` prints them.
    pub results: Vec<String>,
    /// How long each run took.
    pub times: Vec<Duration>,
}

impl Runner {
    /// Compiles a verified module. If `results` is given, the function `entry` must return those.
    pub fn new(ir: Ir, options: Options, entry: &str, results: Option<&[Type]>) -> Result<Self> {
        let context = ir.context().clone();
        // SAFETY: the user asked for these libraries to be loaded into this process.
        let engine = unsafe { Engine::build(ir, &options.export(entry)) }?;
        check_entry(&context, engine.export(entry)?, results)?;
        Ok(Self { engine: ManuallyDrop::new(engine), context, entry: entry.to_owned() })
    }

    /// What the user should be told before the program runs.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.engine.warnings()
    }

    /// Runs the constructors, then the entry function `count` times, then the destructors.
    pub fn run(mut self, count: NonZeroU32) -> Result<Outcome> {
        let Export { header, lowered, wrapper } = self.engine.export(&self.entry)?;
        let wrapper = wrapper.expect("`new` has checked the signature");
        let (written, lowered) = (header.ty.results.clone(), lowered.results.clone());
        let (engine, mut slots) = (&mut *self.engine, vec![Slot::default(); lowered.len()]);
        // SAFETY: the user asked for this program to be run in this process. It takes nothing, and there is a slot
        // for each result.
        let times = fault::guard(|| unsafe {
            engine.start();
            let time = |_| {
                let start = Instant::now();
                engine.invoke(wrapper, &mut slots);
                start.elapsed()
            };
            let times = (0..count.get()).map(time).collect();
            engine.stop();
            times
        })?;
        let show = |(index, slot): (usize, Slot)| {
            let is_unsigned =
                written.get(index).and_then(|ty| ty.signedness(&self.context)) == Some(Signedness::Unsigned);
            show(slot, Machine::of(&self.context, lowered[index]).expect("it has a wrapper"), is_unsigned)
        };
        Ok(Outcome { results: slots.into_iter().enumerate().map(show).collect(), times })
    }
}

fn check_entry(context: &Context, Export { header, lowered, wrapper }: &Export, wanted: Option<&[Type]>) -> Result<()> {
    let refuse = |reason: &str| {
        let ty = header.display_type(context);
        Err(header.error(context, format_args!("has the type `{ty}`, but {reason}")))
    };
    if !lowered.inputs.is_empty() {
        return refuse("an entry function takes no arguments");
    }
    if let Some(wanted) = wanted.filter(|&wanted| *wanted != *lowered.results) {
        let wanted = wanted.first().map_or("void".to_owned(), |ty| ty.display(context).to_string());
        return refuse(&format!("`--entry-point-result` is `{wanted}`"));
    }
    if wrapper.is_none() || lowered.results.iter().any(|&ty| Machine::of(context, ty) == Some(Machine::Pointer)) {
        return refuse("an entry function returns only `f32`, `f64`, `index`, and integers of 1, 8, 16, 32 or 64 bits");
    }
    Ok(())
}

fn show(slot: Slot, machine: Machine, is_unsigned: bool) -> String {
    let (signed, unsigned): (i64, u64) = match machine {
        Machine::F32 => return scientific(f32::from_slot(slot).into()),
        Machine::F64 => return scientific(f64::from_slot(slot)),
        Machine::Integer(1) => return u8::from(bool::from_slot(slot)).to_string(),
        Machine::Integer(8) => (i8::from_slot(slot).into(), u8::from_slot(slot).into()),
        Machine::Integer(16) => (i16::from_slot(slot).into(), u16::from_slot(slot).into()),
        Machine::Integer(32) => (i32::from_slot(slot).into(), u32::from_slot(slot).into()),
        Machine::Integer(_) | Machine::Pointer => (i64::from_slot(slot), u64::from_slot(slot)),
    };
    if is_unsigned { unsigned.to_string() } else { signed.to_string() }
}

/// C's `%e`, with LLVM's names for what is not finite.
fn scientific(value: f64) -> String {
    let text = format!("{value:.6e}");
    match text.split_once('e') {
        Some((digits, exponent)) => format!("{digits}e{:+03}", exponent.parse::<i32>().expect("Rust wrote a number")),
        None if value.is_nan() => "nan".to_owned(),
        None => text.to_uppercase(),
    }
}

#[cfg(test)]
mod tests {
    use super::scientific;

    #[test]
    fn floats_print_as_upstream_prints_them() {
        let values = [1234.5, -0.0, 1e-100, f64::NEG_INFINITY, f64::NAN];
        assert_eq!(values.map(scientific), ["1.234500e+03", "-0.000000e+00", "1.000000e-100", "-INF", "nan"]);
    }
}
