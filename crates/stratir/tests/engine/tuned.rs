//! Random structured ops give the same results tuned as they do in plain loops.

use std::num::NonZeroU32;

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use stratir::exec::{Backend, Engine, OptLevel, Options};
use stratir::{Ir, Pipeline};

use super::{backends, compile};

/// More cases than this are run if `STRATIR_CASES` says so.
const CASES: u64 = 12;
/// The elements of each of the three buffers that a case may use.
const ROOM: usize = 1 << 17;

/// A function `@f` of three flat buffers, whose body sees parts of them as `%a`, `%b` and `%c`.
struct Case {
    random: TestRng,
    text: String,
    types: Vec<String>,
    is_dynamic: bool,
}

impl Case {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.random_range(0..choices.len())]
    }

    fn size(&mut self, at_most: usize) -> usize {
        let sizes = [1, 2, 3, 5, 7, 8, 9, 13, 16, 17, 31, 33, 48, 65, 100, 131];
        self.pick(&sizes[..sizes.partition_point(|&size| size <= at_most)])
    }

    fn shuffled<T>(&mut self, mut items: Vec<T>) -> Vec<T> {
        (1..items.len()).for_each(|at| items.swap(at, self.random.random_range(0..=at)));
        items
    }

    /// Views the next buffer in this shape, now and then with gaps after its rows.
    fn view(&mut self, shape: &[usize]) {
        let (name, gap, offset) = (["a", "b", "c"][self.types.len()], self.pick(&[0, 0, 0, 3]), self.pick(&[0, 5]));
        let mut strides = vec![1; shape.len()];
        (1..shape.len()).rev().for_each(|at| strides[at - 1] = strides[at] * shape[at] + gap);
        assert!(shape.first().map_or(1, |size| size * strides[0]) + offset <= ROOM, "{shape:?} is too large");
        let hidden = |number: &usize| if self.is_dynamic { "?".to_owned() } else { number.to_string() };
        let ty = |show: &dyn Fn(&usize) -> String| {
            let outer = strides.iter().rev().skip(1).rev().map(show);
            let strides: Vec<_> = outer.chain(strides.last().map(usize::to_string)).collect();
            let shape: String = shape.iter().map(|size| show(size) + "x").collect();
            format!("memref<{shape}f32, strided<[{}], offset: {}>>", strides.join(", "), show(&offset))
        };
        let (exact, seen) = (ty(&usize::to_string), ty(&hidden));
        self.text += &format!(
            "%{name}1 = memref.reinterpret_cast %{name}0 to offset: [{offset}], sizes: {shape:?}, strides: {strides:?}
               : memref<?xf32> to {exact}
             %{name}2 = memref.cast %{name}1 : {exact} to {seen}\n"
        );
        self.types.push(seen);
    }

    /// A `linalg.generic` whose operands have these subscripts, each with the size that it needs.
    fn generic(&mut self, loops: &[&str], operands: [Vec<(String, usize)>; 3], body: &str) -> String {
        let maps = operands.each_ref().map(|subscripts| {
            self.view(&subscripts.iter().map(|it| it.1).collect::<Vec<_>>());
            let subscripts: Vec<_> = subscripts.iter().map(|it| it.0.as_str()).collect();
            format!("affine_map<({}) -> ({})>", loops.join(", "), subscripts.join(", "))
        });
        let kind = |name: &&str| if operands[2].iter().any(|it| it.0 == *name) { "parallel" } else { "reduction" };
        let (kinds, [a, b, c]) = (loops.iter().map(kind).collect::<Vec<_>>(), &self.types[..]) else { unreachable!() };
        format!(
            "linalg.generic {{indexing_maps = [{}], iterator_types = {kinds:?}}} ins(%a, %b : {a}, {b}) outs(%c : {c}) {{
             ^bb0(%x: f32, %y: f32, %old: f32):
               {body}
               linalg.yield %new : f32
             }}",
            maps.join(", ")
        )
    }

    /// The body is a function of its own, so that no pass sees through the casts to dynamic shapes.
    fn program(&self, body: &str) -> String {
        let (views, [a, b, c]) = (&self.text, &self.types[..]) else { unreachable!() };
        format!(
            "func.func private @g(%a: {a}, %b: {b}, %c: {c}) {{
               {body}
               return
             }}
             func.func @f(%a0: memref<?xf32>, %b0: memref<?xf32>, %c0: memref<?xf32>) {{
               {views}
               call @g(%a2, %b2, %c2) : ({a}, {b}, {c}) -> ()
               return
             }}"
        )
    }
}

const SUM_OF_PRODUCTS: &str = "%p = arith.mulf %x, %y : f32  %new = arith.addf %old, %p : f32";

fn named(sizes: &[(&str, usize)], names: &str) -> Vec<(String, usize)> {
    let find = |name: char| sizes.iter().find(|it| it.0.starts_with(name)).map(|it| (it.0.to_owned(), it.1));
    names.chars().filter_map(find).collect()
}

fn contraction(case: &mut Case) -> String {
    let sizes =
        [("b", case.size(3)), ("m", case.size(65)), ("n", case.size(100)), ("k", case.size(131)), ("l", case.size(3))];
    let forms =
        [["mk", "kn", "mn"], ["bmk", "bkn", "bmn"], ["bmk", "kn", "bmn"], ["lmk", "lkn", "mn"], ["mk", "k", "m"]];
    let form = case.pick(&forms);
    let loops = sizes.iter().map(|it| it.0).filter(|name| form.concat().contains(name)).collect();
    let loops = case.shuffled(loops);
    let operands =
        form.map(
            |names| if case.pick(&[true, false]) { named(&sizes, names) } else { case.shuffled(named(&sizes, names)) },
        );
    case.generic(&loops, operands, SUM_OF_PRODUCTS)
}

fn convolution(case: &mut Case) -> String {
    let limits = [("n", 2), ("f", 33), ("c", 5), ("h", 9), ("w", 17), ("i", 3), ("j", 3)];
    let sizes = limits.map(|(name, limit)| (name, case.size(limit)));
    let forms = [["nchw", "fcij", "nfhw"], ["nhwc", "ijcf", "nhwf"], ["nhwc", "fijc", "nhwf"], ["nchw", "cij", "nchw"]];
    let form = case.pick(&forms);
    let mut operands = form.map(|names| named(&sizes, names));
    for (place, (tap, taps)) in [("h", sizes[5]), ("w", sizes[6])] {
        let (stride, dilation) = (case.pick(&[1, 1, 2, 5]), case.pick(&[1, 1, 2]));
        let subscript = operands[0].iter_mut().find(|it| it.0 == place).unwrap();
        let reach = (subscript.1 - 1) * stride + (taps - 1) * dilation + 1;
        *subscript = (format!("{place} * {stride} + {tap} * {dilation}"), reach);
    }
    let loops: Vec<_> = sizes.iter().map(|it| it.0).filter(|name| form.concat().contains(name)).collect();
    case.generic(&loops, operands, SUM_OF_PRODUCTS)
}

fn reduction_or_map(case: &mut Case) -> String {
    let sizes = [("i", case.size(5)), ("j", case.size(100)), ("k", case.size(131))];
    let form = ["ijk", case.pick(&["ijk", "k", "j", "kj", ""]), case.pick(&["ijk", "ikj", "ij", "ik", "k", ""])];
    let body = format!(
        "%n = linalg.index {} : index  %w = arith.index_cast %n : index to i32  %f = arith.sitofp %w : i32 to f32
         %t = arith.subf %x, {} : f32  %new = arith.{} %old, %t : f32",
        case.pick(&[0, 1, 2]),
        case.pick(&["%y", "%y", "%f"]),
        case.pick(&["addf", "maximumf", "minnumf", "subf"]),
    );
    case.generic(&["i", "j", "k"], form.map(|names| named(&sizes, names)), &body)
}

/// On tensors, so that it is fused and bufferized too.
fn elementwise_chain(case: &mut Case) -> String {
    let shape = [case.size(100), case.size(131)];
    (0..3).for_each(|_| case.view(&shape));
    let (types, [rows, columns]) = (case.types.clone(), shape);
    let tensor = if case.is_dynamic { "tensor<?x?xf32>".to_owned() } else { format!("tensor<{rows}x{columns}xf32>") };
    let mut text = format!(
        "%t0 = bufferization.to_tensor %a restrict : {} to {tensor}
         %t1 = bufferization.to_tensor %b restrict : {} to {tensor}\n",
        types[0], types[1]
    );
    for next in 2..7 {
        let (op, other) = (case.pick(&["add", "sub", "max", "min"]), case.random.random_range(0..next));
        let (last, into) = (next - 1, case.random.random_range(0..next));
        text += &format!(
            "%t{next} = linalg.{op} ins(%t{last}, %t{other} : {tensor}, {tensor}) outs(%t{into} : {tensor}) -> {tensor}\n"
        );
    }
    text + &format!("bufferization.materialize_in_destination %t6 in writable %c : ({tensor}, {}) -> ()", types[2])
}

/// All three buffers afterwards. The numbers are small and whole, so that no order of adding can change a sum.
fn outcome(engine: &Engine) -> [Vec<f32>; 3] {
    let [mut a, mut b, mut c] =
        [7, 11, 13].map(|n| (0..ROOM).map(|at| (at * at / 3 % n) as f32 - 4.0).collect::<Vec<_>>());
    let f = engine.function::<(&mut [f32], &mut [f32], &mut [f32]), ()>("f").unwrap();
    unsafe { f.call(&mut a, &mut b, &mut c) }.unwrap();
    [a, b, c]
}

fn check(kind: fn(&mut Case) -> String) {
    let cases = std::env::var("STRATIR_CASES").map_or(CASES, |count| count.parse().unwrap());
    for seed in 0..cases {
        let mut bytes = [1; 32];
        bytes[..8].copy_from_slice(&seed.to_le_bytes());
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &bytes);
        let is_dynamic = random.random_ratio(1, 3);
        let mut case = Case { random, text: String::new(), types: Vec::new(), is_dynamic };
        let body = kind(&mut case);
        let text = case.program(&body);
        let plain = Options::new().opt_level(OptLevel::O0);
        let expected = outcome(&compile(&text, &plain).unwrap());

        let threads = NonZeroU32::new(case.pick(&[1, 3])).unwrap();
        let tuned = Options::new().opt_level(OptLevel::O3).threads(threads).backend(*backends().last().unwrap());
        assert!(outcome(&compile(&text, &tuned).unwrap()) == expected, "seed {seed}:\n{text}");

        // Another machine's shapes, with a cache so small that even these sizes take several blocks.
        let bits = format!("vector-bits={}", case.pick(&[64, 128]));
        let passes = format!(
            "linalg-tile-contractions{{{bits} vector-registers=8 cache-bytes=8192}},linalg-vectorize{{{bits}}}"
        );
        let context = stratir::context();
        let mut ir = Ir::parse(&context, "case.mlir", text.as_str()).unwrap();
        Pipeline::parse(&context, &format!("builtin.module({passes})")).unwrap().run(&mut ir).unwrap();
        let engine = unsafe { Engine::compile(ir, &plain.backend(Backend::Cranelift)) }.unwrap();
        assert!(outcome(&engine) == expected, "seed {seed}, {passes}:\n{text}");
    }
}

#[test]
fn contractions() {
    check(contraction);
}

#[test]
fn convolutions() {
    check(convolution);
}

#[test]
fn reductions_and_maps() {
    check(reduction_or_map);
}

#[test]
fn elementwise_chains() {
    check(elementwise_chain);
}

#[test]
fn polynomials_are_within_four_units_in_the_last_place() {
    let special = [0.0, -0.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 88.7, 88.8, -103.0, -110.0, 1.0, 0.625];
    let inputs: Vec<f32> = (0..=u32::MAX).step_by(20011).map(f32::from_bits).chain(special).collect();
    for function in ["exp", "log", "tanh", "erf"] {
        let text = format!(
            "func.func @f(%in: memref<?xf32>, %out: memref<?xf32>) {{
               linalg.{function} ins(%in : memref<?xf32>) outs(%out : memref<?xf32>)
               return
             }}"
        );
        let [exact, tuned] = [OptLevel::O0, OptLevel::O3].map(|level| {
            let engine = compile(&text, &Options::new().opt_level(level)).unwrap();
            let mut outputs = vec![0.0; inputs.len()];
            unsafe { engine.function::<(&[f32], &mut [f32]), ()>("f").unwrap().call(&inputs, &mut outputs) }.unwrap();
            outputs
        });
        for ((x, exact), tuned) in inputs.iter().zip(exact).zip(tuned) {
            let is_close = exact.to_bits().abs_diff(tuned.to_bits()) <= 4 || exact.is_nan() && tuned.is_nan();
            assert!(is_close, "{function}({x:e}) is {exact:e}, not {tuned:e}");
        }
    }
}

#[test]
fn a_sum_of_negative_zeros_keeps_its_sign() {
    let text = "func.func @f(%terms: memref<?xf32>) -> f32 {
      %start = arith.constant -0.0 : f32
      %sum = memref.alloca() : memref<f32>
      memref.store %start, %sum[] : memref<f32>
      linalg.reduce { arith.addf } ins(%terms : memref<?xf32>) outs(%sum : memref<f32>) dimensions = [0]
      %result = memref.load %sum[] : memref<f32>
      return %result : f32
    }";
    for engine in super::engines(text, Options::new()) {
        let sum = unsafe { engine.function::<(&[f32],), f32>("f").unwrap().call(&[-0.0; 100]) }.unwrap();
        assert_eq!(sum.to_bits(), (-0.0f32).to_bits());
    }
}
