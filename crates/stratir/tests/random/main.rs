//! Random valid programs survive text, bytecode, every pass and both back ends.
//!
//! `STRATIR_SEEDS=100..5000 cargo test --release --test random` tries more of them.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "the programs have no undefined behaviour")]

mod program;

use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::prelude::*;
use stratir::text::PrintOptions;

const ARGUMENTS: [i64; 4] = [0, -3, 0x1234_5678_9abc_def1, i64::MIN];

/// Each is run on every program, and then once more after some of the others.
const PASSES: &[&str] = &[
    "canonicalize",
    "cse",
    "sccp",
    "int-range-optimizations",
    "arith-unsigned-when-equivalent",
    "inline,symbol-dce",
    "arith-expand",
    "loop-invariant-code-motion",
    "control-flow-sink",
    "fold-memref-alias-ops",
    "affine-fold-memref-alias-ops",
    "lower-affine,convert-scf-to-cf,sroa,mem2reg",
    "affine-scalrep",
    "affine-loop-fusion",
    "affine-loop-invariant-code-motion",
    "affine-loop-normalize{promote-single-iter}",
    "affine-loop-tile{tile-size=3 separate}",
    "affine-loop-unroll{unroll-factor=3}",
    "affine-parallelize",
    "affine-simplify-structures",
    "lower-affine,scf-for-loop-peeling",
    "scf-for-loop-peeling{peel-front}",
    "scf-for-loop-canonicalization,scf-for-to-while",
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=3}",
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4 no-min-max-bounds}",
    "lower-affine,convert-scf-to-cf,canonicalize{region-simplify=aggressive}",
    "lower-affine,canonicalize",
    "lower-affine,convert-scf-to-cf,arith-expand,convert-to-llvm,inline,sroa,mem2reg,sccp,canonicalize",
    "lower-affine,convert-scf-to-cf,canonicalize,cse",
];

fn programs() -> impl Iterator<Item = (u64, Ir)> {
    let seeds = std::env::var("STRATIR_SEEDS").unwrap_or("0..4".into());
    let (first, end) = seeds.split_once("..").unwrap();
    (first.parse().unwrap()..end.parse().unwrap()).map(|seed| (seed, parse(&program::generate(seed))))
}

fn parse(text: &str) -> Ir {
    Ir::parse(&stratir::context(), "random.mlir", text).unwrap_or_else(|error| panic!("{error}"))
}

fn transformed(ir: &Ir, passes: &str) -> Result<Ir> {
    let mut ir = ir.clone();
    Pipeline::parse(&ir, &format!("builtin.module({passes})"))?.run(&mut ir)?;
    Ok(ir)
}

fn results_with(ir: &Ir, options: Options) -> Result<Vec<i64>> {
    let engine = unsafe { Engine::compile(ir.clone(), &options) }?;
    let main = engine.function::<(i64,), i64>("main")?;
    ARGUMENTS.iter().map(|&argument| unsafe { main.call(argument) }).collect()
}

fn results(ir: &Ir) -> Result<Vec<i64>> {
    results_with(ir, Options::new())
}

#[test]
fn printing_and_parsing_is_the_identity() {
    let mut generic = PrintOptions::default();
    generic.generic = true;
    for (seed, ir) in programs() {
        for ir in [transformed(&ir, "lower-affine,convert-scf-to-cf,arith-expand,convert-to-llvm").unwrap(), ir] {
            let text = ir.to_string();
            assert_eq!(parse(&text).to_string(), text, "seed {seed}");
            let bytes = stratir::bytecode::write(&ir);
            assert_eq!(stratir::bytecode::read(&ir, "random.mlirbc", &bytes).unwrap().to_string(), text, "seed {seed}");
            let mut printed = Vec::new();
            ir.print(&generic, &mut printed).unwrap();
            assert_eq!(parse(str::from_utf8(&printed).unwrap()).to_string(), text, "seed {seed}");
        }
    }
}

#[test]
fn passes_keep_the_ir_valid_and_the_results_the_same() {
    for (seed, ir) in programs() {
        let expected = results(&ir).unwrap();
        let mixtures = (0..4).map(|round| {
            let pick = |step: u64| (seed * 31 + round * 7 + step).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            (0..4).map(|step| PASSES[pick(step) as usize % PASSES.len()]).collect::<Vec<_>>().join(",")
        });
        for passes in PASSES.iter().map(|&pass| pass.to_owned()).chain(mixtures) {
            let actual = transformed(&ir, &passes).and_then(|ir| results(&ir));
            let actual = actual.unwrap_or_else(|error| panic!("seed {seed}, {passes}: {error}"));
            assert!(actual == expected, "seed {seed}, {passes}:\n{ir}");
        }
    }
}

#[test]
fn folding_agrees_with_running() {
    for (seed, ir) in programs() {
        let expected = results(&ir).unwrap();
        for (argument, expected) in ARGUMENTS.into_iter().zip(expected).skip(seed as usize % 2).step_by(2) {
            let constant = format!("@main(%unused: i64) -> i64 {{ %x = arith.constant {argument} : i64");
            let known = parse(&program::generate(seed).replace("@main(%x: i64) -> i64 {", &constant));
            let folded = transformed(&known, "inline,canonicalize").unwrap();
            assert_eq!(results(&folded).unwrap()[0], expected, "seed {seed} with {argument}");
        }
    }
}

#[test]
fn the_back_ends_agree() {
    for (seed, ir) in programs() {
        for (backend, level) in [(Backend::Cranelift, OptLevel::O3), (Backend::Llvm, OptLevel::O2)] {
            match results_with(&ir, Options::new().backend(backend).opt_level(level)) {
                Err(error) if error.message().starts_with("cannot find LLVM") => eprintln!("no LLVM was found"),
                actual => assert_eq!(actual.unwrap(), results(&ir).unwrap(), "seed {seed} on {backend:?}"),
            }
        }
    }
}
