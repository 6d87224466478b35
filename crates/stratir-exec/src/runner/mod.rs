//! What `stratir run` does with its process. Not part of the API.
//!
//! Running the user's program is that command's whole purpose, so the process is given over to it, as by `exec`: the
//! program may do anything to it, a fault ends it, and the code is never freed, so that `atexit` handlers can run.

mod array;
mod bind;
mod fault;
mod form;
pub mod interrupts;
pub mod mapping;

use std::fmt;
use std::mem::ManuallyDrop;
use std::num::NonZeroU32;
use std::time::{Duration, Instant};

use stratir_ir::{Context, Diagnostic, Ir, Result, Source, Type};

pub use self::array::{Array, Class, Element};
pub use self::bind::{Input, Parameters};
use self::form::{Argument, Form};
pub use crate::engine::Stage;
use crate::engine::{Export, Header, Slot, set_writable, slot_count};
use crate::{Engine, Options};

/// The function to run, and what to run it on.
pub struct Entry<'a> {
    /// The function's name.
    pub name: &'a str,
    /// What it must return, if that was said.
    pub results: Option<&'a [Type]>,
    /// One for each argument, in any order.
    pub inputs: Vec<Input>,
    /// The text of the module, if it had one, which is where the arguments' names are.
    pub source: Option<&'a Source>,
}

/// A program that is compiled and ready to run.
pub struct Runner {
    engine: ManuallyDrop<Engine>,
    context: Context,
    entry: String,
    arguments: Vec<Argument>,
    results: Vec<Form>,
    /// The arguments that are the outcome of a function with no results.
    updated: Vec<usize>,
}

/// What came of running a program.
pub struct Outcome {
    /// The last run's results.
    pub results: Vec<Output>,
    /// If there are no results, the memref arguments that it may have written to, each with its position.
    pub updated: Vec<(usize, Array)>,
    /// How long each run took.
    pub times: Vec<Duration>,
}

/// A result. A scalar displays as `mlir-runner` prints it, and any other as its type above its elements.
pub struct Output {
    /// Its value.
    pub array: Array,
    /// The type of a tensor or memref, with the sizes that it turned out to have.
    ty: Option<String>,
}

impl Runner {
    /// Checks the inputs against the function, and compiles the verified module.
    pub fn new(mut ir: Ir, options: Options, entry: Entry) -> Result<Self> {
        let context = ir.context().clone();
        let (mut arguments, mut updated, mut unsigned) = (Vec::new(), Vec::new(), Vec::new());
        if let Some(parameters) = Parameters::of(&ir, entry.name, entry.source)
            && let Some(function) = ir.root().find_symbol(&ir, entry.name)
            && let Some(header) = Header::of(function, &ir)
        {
            arguments = parameters.bind(&ir, entry.inputs)?;
            if header.ty.results.is_empty() {
                updated = bind::updated_arguments(&ir, function);
            }
            let is_unsigned =
                |&at: &usize| bind::annotation(&ir, function, "res_attrs", at, "stratir.unsigned").is_some();
            unsigned.extend((0..header.ty.results.len()).filter(is_unsigned));
            // Each run gets copies of the inputs.
            set_writable(&mut ir, function, &header, true);
        }
        // SAFETY: the user asked for these libraries to be loaded into this process.
        let engine = unsafe { Engine::build(ir, &options.export(entry.name)) }?;
        let results = check_entry(&context, engine.export(entry.name)?, &arguments, entry.results)?;
        let results = results.into_iter().enumerate();
        let results = results.map(|(at, form)| if unsigned.contains(&at) { form.unsigned() } else { form }).collect();
        Ok(Self { engine: ManuallyDrop::new(engine), context, entry: entry.name.into(), arguments, results, updated })
    }

    /// What the user should be told before the program runs.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.engine.warnings()
    }

    /// Runs the constructors, then the entry function `count` times, then the destructors.
    pub fn run(mut self, count: NonZeroU32) -> Result<Outcome> {
        let wrapper = self.engine.export(&self.entry)?.wrapper.expect("`new` has checked the signature");
        let result_slots = self.results.iter().map(Form::slots).sum();
        // SAFETY: the user asked for this program to be run in this process. The slots hold its arguments, have room
        // for its results, and hold those after a run.
        fault::guard(|| unsafe {
            self.engine.start();
            let (mut times, mut results) = (Vec::new(), Vec::new());
            for runs_left in (0..count.get()).rev() {
                self.arguments.iter_mut().for_each(Argument::restore);
                let mut slots: Vec<Slot> = self.arguments.iter().flat_map(Argument::slots).collect();
                slots.resize(slots.len().max(result_slots), Slot::default());
                let start = Instant::now();
                self.engine.invoke(wrapper, &mut slots);
                times.push(start.elapsed());
                results = self.take_results(&slots, runs_left == 0);
            }
            let updated = self.updated.iter().map(|&at| (at, self.arguments[at].read())).collect();
            self.engine.stop();
            self.engine.check_output().map(|()| Outcome { results, updated, times })
        })?
    }

    /// Frees a run's results, and gives copies if it was the last.
    ///
    /// # Safety
    ///
    /// `slots` must hold what the entry function has just returned.
    unsafe fn take_results(&self, mut slots: &[Slot], is_last: bool) -> Vec<Output> {
        let (mut outputs, mut allocations) = (Vec::new(), Vec::new());
        for form in &self.results {
            let slots = slots.split_off(..form.slots()).expect("there are slots for all results");
            // SAFETY: these slots hold a result of this type.
            outputs.extend(is_last.then(|| Output::new(&self.context, form, unsafe { form.read(slots) })));
            // Nothing says who owns a memref, so that is freed only to make room for another run.
            if !is_last || form.ty.is_tensor(&self.context) {
                // SAFETY: as above.
                allocations.extend(unsafe { form.allocations(slots) }.into_iter().flatten());
            }
        }
        allocations.retain(|&address| self.arguments.iter().all(|argument| argument.address() != address));
        // SAFETY: the program allocated these for its caller.
        unsafe { self.engine.free(&mut allocations) };
        outputs
    }
}

/// Gives the forms of the results.
fn check_entry(
    context: &Context,
    export: &Export,
    arguments: &[Argument],
    wanted: Option<&[Type]>,
) -> Result<Vec<Form>> {
    let Export { header, lowered, wrapper } = export;
    let refuse = |reason: &str| {
        let ty = header.display_type(context);
        header.error(context, format_args!("has the type `{ty}`, but {reason}"))
    };
    if slot_count(context, &lowered.inputs) != Some(arguments.iter().map(|it| it.form.slots()).sum()) {
        return Err(refuse("it does not take its arguments in the default way"));
    }
    if let Some(wanted) = wanted.filter(|&wanted| *wanted != *lowered.results) {
        let wanted = wanted.first().map_or("void".to_owned(), |ty| ty.display(context).to_string());
        return Err(refuse(&format!("`--entry-point-result` is `{wanted}`")));
    }
    let forms = |types: &[Type]| {
        let forms: Vec<_> = types.iter().map(|&ty| Form::of(context, ty)).collect::<Option<_>>()?;
        (slot_count(context, &lowered.results) == Some(forms.iter().map(Form::slots).sum())).then_some(forms)
    };
    // Only lowering tells what a dialect's own type is.
    forms(&header.ty.results).or_else(|| forms(&lowered.results)).filter(|_| wrapper.is_some()).ok_or_else(|| {
        refuse("an entry function returns only numbers, and tensors and memrefs of them").help(
            "those are `index`, integers of 1, 8, 16, 32 or 64 bits, `f16`, `bf16`, `f32`, `f64`, \
             `complex<f32>` and `complex<f64>`",
        )
    })
}

impl Output {
    fn new(context: &Context, form: &Form, array: Array) -> Self {
        let ty = form.ty.element(context).filter(|_| !form.is_scalar()).map(|element| {
            let kind = if form.ty.is_tensor(context) { "tensor" } else { "memref" };
            let sizes = array.shape.iter().map(|size| size.to_string() + "x").collect::<String>();
            format!("{kind}<{sizes}{}>", element.display(context))
        });
        Self { array, ty }
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { array, ty } = self;
        match (ty, array.element.class()) {
            (Some(ty), _) => write!(f, "{ty}\n{array}"),
            (None, Class::Bool) => write!(f, "{}", array.bytes[0]),
            (None, Class::Float) => f.write_str(&scientific(array::float(&array.bytes))),
            (None, _) => write!(f, "{array}"),
        }
    }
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
