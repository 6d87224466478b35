//! Bufferization keeps what a program computes, and takes ops of users' dialects.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each runs a program that stays within its buffers")]

mod program;

use stratir::dialects::bufferization::{Bufferizable, Bufferizer};
use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::prelude::*;

fn bufferize(context: &Context, text: &str, options: &str) -> Result<Ir> {
    let mut ir = Ir::parse(context, "test.mlir", text)?;
    let pass = format!("one-shot-bufferize{{bufferize-function-boundaries allow-return-allocs-from-loops {options}}}");
    Pipeline::parse(&ir, &format!("builtin.module({pass}, convert-linalg-to-loops)"))?.run(&mut ir)?;
    Ok(ir)
}

fn logged(ir: Ir, slots: impl Iterator<Item = usize>) -> Result<Vec<(usize, i32)>> {
    let engine = unsafe { Engine::compile(ir, &Options::new().backend(Backend::Cranelift).opt_level(OptLevel::O0)) }?;
    unsafe { engine.function::<(usize,), ()>("f2")?.call(3) }?;
    let logged = engine.function::<(usize,), i32>("logged")?;
    slots.map(|slot| Ok((slot, unsafe { logged.call(slot) }?))).collect()
}

/// `STRATIR_SEEDS=100..5000` tries other programs.
#[test]
fn random_programs_compute_what_they_would_on_values() {
    let seeds = std::env::var("STRATIR_SEEDS").unwrap_or("0..8".into());
    let (first, end) = seeds.split_once("..").unwrap();
    let context = stratir::context();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let (text, expected) = program::generate(seed);
        let other = match seed % 3 {
            0 => "copy-before-write".to_owned(),
            1 => "analysis-heuristic=top-down".to_owned(),
            _ => format!("analysis-heuristic=fuzzer analysis-fuzzer-seed={seed}"),
        };
        for options in ["function-boundary-type-conversion=identity-layout-map", &other] {
            let slots = expected.iter().map(|&(slot, _)| slot);
            let actual = bufferize(&context, &text, options).and_then(|ir| logged(ir, slots));
            let actual = actual.unwrap_or_else(|error| panic!("seed {seed} with {options}: {error}\n{text}"));
            let wrong = actual.iter().zip(&expected).find(|(actual, expected)| actual != expected);
            assert_eq!(wrong, None, "seed {seed} with {options}:\n{text}");
        }
    }
}

/// Sorting.
#[dialect("sorting", ops(Sorted, Sort))]
pub struct Sorting;

/// The elements in rising order.
#[op("sorting.sorted", traits(Pure), format = "$input attr-dict `:` type($input)")]
pub struct Sorted {
    input: Operand<AnyTensor>,
    #[same_type(input)]
    output: Output<AnyTensor>,
}

/// Puts the elements in rising order.
#[op("sorting.sort", format = "$buffer attr-dict `:` type($buffer)")]
pub struct Sort {
    buffer: Operand<AnyMemRef>,
}

impl Bufferizable for Sorted {
    fn destination(&self, _: &Ir, _: usize) -> Option<usize> {
        Some(0)
    }

    fn bufferize(&self, b: &mut Bufferizer) -> Result<()> {
        let buffer = b.buffer(self.input(b))?;
        Sort::create(b, buffer);
        b.replace(*self, &[buffer])
    }
}

#[test]
fn a_users_op_gets_a_copy_only_if_its_input_is_still_needed() -> Result<()> {
    let context = stratir::context().with::<Sorting>();
    context.attach::<Sorted, dyn Bufferizable>(|op| Box::new(op));
    for (second, copies) in [("%sorted", 0), ("%input", 1)] {
        let text = format!(
            "func.func @f(%input: tensor<9xf32>) -> (tensor<9xf32>, tensor<9xf32>) {{
              %sorted = sorting.sorted %input : tensor<9xf32>
              return %sorted, {second} : tensor<9xf32>, tensor<9xf32>
            }}"
        );
        let text = bufferize(&context, &text, "")?.to_string();
        assert!(text.contains("sorting.sort %") && !text.contains("tensor"), "{text}");
        assert_eq!(text.matches("memref.copy").count(), copies, "{text}");
    }
    Ok(())
}
