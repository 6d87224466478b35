//! Programs whose allocations and frees go through the host, which counts them and spoils what is freed.

use std::cell::RefCell;
use std::collections::HashMap;

use stratir::exec::{Backend, Engine, Options};
use stratir::{Ir, Pipeline};

#[derive(Default)]
struct Heap {
    live: HashMap<usize, Vec<u64>>,
    /// Kept, so that no address comes twice and a late read finds rubbish.
    freed: Vec<Vec<u64>>,
    most_live: usize,
    bad_frees: usize,
}

thread_local!(static HEAP: RefCell<Heap> = RefCell::default());

extern "C" fn malloc(bytes: u64) -> *mut u64 {
    let mut memory = vec![0; bytes as usize / 8 + 1];
    let address = memory.as_mut_ptr();
    HEAP.with_borrow_mut(|heap| {
        heap.live.insert(address as usize, memory);
        heap.most_live = heap.most_live.max(heap.live.len());
    });
    address
}

extern "C" fn free(address: *mut u64) {
    HEAP.with_borrow_mut(|heap| match heap.live.remove(&(address as usize)) {
        Some(mut memory) => {
            memory.fill(0xdead_beef);
            heap.freed.push(memory);
        }
        None => heap.bad_frees += 1,
    });
}

/// What `@main` gives after `passes`, and the heap that it leaves.
fn run(text: &str, passes: &str) -> (i64, Heap) {
    let context = stratir::context();
    let mut ir = Ir::parse(&context, "test.mlir", text).unwrap();
    Pipeline::parse(&context, &format!("builtin.module({passes})")).unwrap().run(&mut ir).unwrap();
    let options = Options::new()
        .backend(Backend::Cranelift)
        .host_function("malloc", malloc as extern "C" fn(u64) -> *mut u64)
        .host_function("free", free as extern "C" fn(*mut u64));
    let engine = unsafe { Engine::compile(ir, &options) }.unwrap();
    let result = unsafe { engine.function::<(), i64>("main").unwrap().call() }.unwrap();
    (result, HEAP.take())
}

const CELL: &str = "memref<i64>";

/// Writes random control flow over buffers that are written once, so that cloning one changes no result.
struct Writer {
    state: u64,
    text: String,
    names: usize,
}

impl Writer {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn pair(&mut self, cells: &[String]) -> String {
        let [a, b] = [(); 2].map(|()| &cells[cells.len() - 1 - self.below(cells.len().min(5))]);
        format!("{a}, {b}")
    }

    /// Writes some ops, and then `end` with two of the buffers that are at hand.
    fn block(&mut self, mut cells: Vec<String>, depth: usize, may_call: bool, end: &str) {
        for _ in 0..self.below(4) + depth {
            self.names += 1;
            let (n, pair, two) = (self.names, self.pair(&cells), format!("{CELL}, {CELL}"));
            let (a, b) = pair.split_once(", ").unwrap();
            self.text += &format!(
                "%x{n} = memref.load {a}[] : {CELL}\n%y{n} = memref.load {b}[] : {CELL}\n\
                 %k{n} = arith.constant {} : i64\n%p{n} = arith.muli %x{n}, %k{n} : i64\n\
                 %s{n} = arith.addi %p{n}, %y{n} : i64\n%h{n} = arith.addi %s{n}, %k{n} : i64\n\
                 %c{n} = arith.trunci %h{n} : i64 to i1\n",
                n * 7 + 2
            );
            let inner = |stem: &str| [cells.clone(), vec![format!("%{stem}a{n}"), format!("%{stem}b{n}")]].concat();
            let kind = self.below(if depth == 0 { 4 } else { 7 });
            match kind {
                2 => self.text += &format!("%r{n} = arith.select %c{n}, {pair} : {CELL}\n"),
                3 if may_call => self.text += &format!("%r{n}:2 = func.call @f({pair}) : ({two}) -> ({two})\n"),
                0..=3 => {
                    self.text += &format!("%r{n} = memref.alloc() : {CELL}\nmemref.store %h{n}, %r{n}[] : {CELL}\n")
                }
                4 => {
                    self.text += &format!("%r{n}:2 = scf.if %c{n} -> ({two}) {{\n");
                    self.block(cells.clone(), depth - 1, may_call, "scf.yield");
                    self.text += "else {\n";
                    self.block(cells.clone(), depth - 1, may_call, "scf.yield");
                }
                5 => {
                    let trips = self.below(4);
                    self.text += &format!(
                        "%r{n}:2 = scf.for %i{n} = %n0 to %n{trips} step %n1 iter_args(%fa{n} = {a}, %fb{n} = {b}) -> ({two}) {{\n"
                    );
                    self.block(inner("f"), depth - 1, may_call, "scf.yield");
                }
                _ => {
                    self.text += &format!(
                        "%t{n}, %r{n}:2 = scf.while (%i{n} = %n0, %wa{n} = {a}, %wb{n} = {b}) : (index, {two}) -> (index, {two}) {{\n\
                         %go{n} = arith.cmpi ult, %i{n}, %n2 : index\n"
                    );
                    self.block(inner("w"), depth - 1, may_call, &format!("scf.condition(%go{n}) %i{n},"));
                    self.text += &format!(
                        "do {{\n^body(%j{n}: index, %da{n}: {CELL}, %db{n}: {CELL}):\n%next{n} = arith.addi %j{n}, %n1 : index\n"
                    );
                    self.block(inner("d"), depth - 1, may_call, &format!("scf.yield %next{n},"));
                }
            }
            cells.push(format!("%r{n}#0"));
            cells.extend((kind > 3 || kind == 3 && may_call).then(|| format!("%r{n}#1")));
        }
        let (pair, counter) = (self.pair(&cells), if end.ends_with(',') { "index, " } else { "" });
        self.text += &format!("{end} {pair} : {counter}{CELL}, {CELL}\n}}\n");
    }
}

fn random_program(seed: u64) -> String {
    let mut writer = Writer { state: seed, text: String::new(), names: 0 };
    for name in ["f", "g"] {
        writer.text += &format!("func.func private @{name}(%a: {CELL}, %b: {CELL}) -> ({CELL}, {CELL}) {{\n");
        writer.text.extend((0..4).map(|n| format!("%n{n} = arith.constant {n} : index\n")));
        writer.block(vec!["%a".into(), "%b".into()], 2, name == "g", "return");
    }
    writer.text
        + "func.func @main() -> i64 {
             %one = arith.constant 1 : i64
             %a = memref.alloc() : memref<i64>
             memref.store %one, %a[] : memref<i64>
             %r:2 = call @g(%a, %a) : (memref<i64>, memref<i64>) -> (memref<i64>, memref<i64>)
             %x = memref.load %r#0[] : memref<i64>
             %y = memref.load %r#1[] : memref<i64>
             %sum = arith.addi %x, %y : i64
             return %sum : i64
           }"
}

#[test]
fn random_control_flow_frees_each_buffer_once_and_not_too_early() {
    for seed in 0..12 {
        let text = random_program(seed);
        let (expected, _) = run(&text, "convert-scf-to-cf");
        for passes in [
            "buffer-deallocation-pipeline",
            "convert-scf-to-cf,buffer-deallocation-pipeline",
            "ownership-based-buffer-deallocation,buffer-deallocation-simplification",
        ] {
            let (result, heap) = run(&text, passes);
            assert_eq!((result, heap.live.len(), heap.bad_frees), (expected, 0, 0), "{passes} on seed {seed}:\n{text}");
        }
    }
}

const TENSORS: &str = "mark-manual-deallocation,one-shot-bufferize{bufferize-function-boundaries},\
                       buffer-deallocation-pipeline,convert-linalg-to-loops";

#[test]
fn a_chain_of_layers_keeps_two_buffers_at_a_time() {
    let layer = |n| {
        format!(
            "%e{n} = tensor.empty() : tensor<4xi64>
             %t{n} = linalg.add ins(%t{0}, %t{0} : tensor<4xi64>, tensor<4xi64>) outs(%e{n} : tensor<4xi64>) -> tensor<4xi64>\n",
            n - 1
        )
    };
    let text = format!(
        "func.func @main() -> i64 {{
           %i = arith.constant 3 : index
           %t0 = arith.constant dense<1> : tensor<4xi64>
           {}
           %x = tensor.extract %t40[%i] : tensor<4xi64>
           return %x : i64
         }}",
        (1..=40).map(layer).collect::<String>()
    );
    let (result, heap) = run(&text, TENSORS);
    assert_eq!((result, heap.live.len(), heap.bad_frees, heap.most_live), (1 << 40, 0, 0, 2));
}

#[test]
fn buffers_that_the_program_manages_are_left_alone() {
    let text = "
        memref.global @kept : memref<memref<1xi64>> = uninitialized
        func.func private @make() -> memref<1xi64> {
          %m = memref.alloc() : memref<1xi64>
          return %m : memref<1xi64>
        }
        func.func private @same(%m: memref<1xi64>) -> memref<1xi64> {
          return %m : memref<1xi64>
        }
        func.func private @drop(%m: memref<1xi64>) {
          memref.dealloc %m : memref<1xi64>
          return
        }
        func.func @main() -> i64 {
          %i = arith.constant 0 : index
          %seven = arith.constant 7 : i64
          %own = call @make() : () -> memref<1xi64>
          %alias = call @same(%own) : (memref<1xi64>) -> memref<1xi64>
          memref.store %seven, %alias[%i] : memref<1xi64>
          %x = memref.load %own[%i] : memref<1xi64>
          call @drop(%own) : (memref<1xi64>) -> ()

          %handed = tensor.from_elements %x : tensor<1xi64>
          %buffer = bufferization.to_buffer %handed : tensor<1xi64> to memref<1xi64>
          %y = memref.load %buffer[%i] : memref<1xi64>
          call @drop(%buffer) : (memref<1xi64>) -> ()

          %freed = tensor.from_elements %y : tensor<1xi64>
          %z = tensor.extract %freed[%i] : tensor<1xi64>
          bufferization.dealloc_tensor %freed : tensor<1xi64>

          %stored = tensor.from_elements %z : tensor<1xi64>
          %lasting = bufferization.to_buffer %stored : tensor<1xi64> to memref<1xi64>
          %kept = memref.get_global @kept : memref<memref<1xi64>>
          memref.store %lasting, %kept[] : memref<memref<1xi64>>
          %again = memref.load %kept[] : memref<memref<1xi64>>
          %w = memref.load %again[%i] : memref<1xi64>
          return %w : i64
        }";
    let (result, heap) = run(text, TENSORS);
    assert_eq!((result, heap.live.len(), heap.freed.len(), heap.bad_frees), (7, 1, 3, 0));
}
