//! Seeded property tests of the IR's data structures against plain models.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stratir::dialects::cf;
use stratir::dialects::func::{Func, Return};
use stratir::prelude::*;
use stratir::{Bytes, DenseElements, DominatorTree};

fn config() -> ProptestConfig {
    ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..ProptestConfig::default() }
}

fn empty_function() -> (Ir, Block) {
    let mut ir = Ir::new(&stratir::context());
    let body = ir.body();
    let (_, entry) = Func::define(&mut Builder::at_end(&mut ir, body), "f", &[Type::I1], &[]);
    (ir, entry)
}

/// The blocks that can be reached from block 0 without entering `avoided`.
fn reachable(edges: &[Vec<usize>], avoided: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; edges.len()], vec![0]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !std::mem::replace(&mut seen[block], true) {
            pending.extend(&edges[block]);
        }
    }
    seen
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn ops_keep_their_order_through_any_edits(edits in prop::collection::vec((0..8u8, any::<usize>(), any::<usize>()), 1..400)) {
        let (mut ir, block) = empty_function();
        let state = OpState::named(&ir, "some.op", Location::UNKNOWN);
        let mut model: Vec<Op> = Vec::new();
        for (kind, a, b) in edits {
            let point = |model: &[Op], at: usize| model.get(at).map_or(InsertionPoint::End(block), |&op| InsertionPoint::Before(op));
            let at = a % (model.len() + 1);
            match kind {
                0 if at < model.len() => model.remove(at).erase(&mut ir).unwrap(),
                1 if at < model.len() => {
                    let (op, to) = (model.remove(at), b % (model.len() + 1));
                    op.move_to(&mut ir, point(&model, to));
                    model.insert(to, op);
                }
                2 => {
                    let (tail, moved, to) = (point(&model, at).split_block(&mut ir), model.split_off(at), b % (at + 1));
                    prop_assert!(tail.ops(&ir).eq(moved.iter().copied()) && moved.iter().all(|op| op.block(&ir) == Some(tail)));
                    tail.inline_at(&mut ir, point(&model, to), &[]);
                    model.splice(to..to, moved);
                }
                // Many at one place use up the gaps between order numbers.
                _ => (0..if kind == 3 { 40 } else { 1 }).for_each(|_| model.insert(at, ir.create(point(&model, at), &state))),
            }
        }
        prop_assert!(block.ops(&ir).eq(model.iter().copied()));
        prop_assert!(model.windows(2).all(|pair| pair[0].is_before(&ir, pair[1]) && !pair[1].is_before(&ir, pair[0])));
    }

    #[test]
    fn dominance_agrees_with_its_definition(targets in prop::collection::vec(prop::collection::vec(any::<usize>(), 0..3), 2..24)) {
        let edges: Vec<Vec<_>> = targets.iter().map(|to| to.iter().map(|to| 1 + to % (targets.len() - 1)).collect()).collect();
        let (mut ir, entry) = empty_function();
        let (region, flag) = (entry.region(&ir), entry.argument(&ir, 0));
        let blocks: Vec<_> = [entry].into_iter().chain((1..edges.len()).map(|_| region.add_block(&mut ir, &[]))).collect();
        for (&block, to) in blocks.iter().zip(&edges) {
            let builder = &mut Builder::at_end(&mut ir, block);
            match to[..] {
                [only] => _ = cf::Br::create(builder, &[], blocks[only]),
                [a, b] => _ = cf::CondBr::create(builder, flag, &[], &[], blocks[a], blocks[b]),
                _ => _ = Return::create(builder, &[]),
            }
        }
        let tree = DominatorTree::new(&ir, region);
        for (a, &above) in blocks.iter().enumerate() {
            prop_assert_eq!(tree.is_reachable(above), reachable(&edges, None)[a]);
            for (is_reached, &below) in reachable(&edges, Some(a)).into_iter().zip(&blocks) {
                prop_assert_eq!(tree.dominates(above, below), !is_reached);
            }
        }
        prop_assert_eq!(ir.clone().to_string(), ir.to_string());
    }

    #[test]
    fn damaged_text_gets_an_error_or_a_result_that_reads_back(cuts in prop::collection::vec((any::<usize>(), any::<usize>(), 0..12usize), 1..4)) {
        let mut text = include_str!("../../../examples/gemm.mlir").lines().filter(|line| !line.trim().starts_with("//")).collect::<Vec<_>>().join("\n").into_bytes();
        for (from, to, length) in cuts {
            let (from, to) = (from % (text.len() - length), to % (text.len() - length));
            text.copy_within(from..from + length, to);
        }
        let context = stratir::context();
        match Ir::parse(&context, "damaged.mlir", text) {
            Ok(ir) => prop_assert_eq!(Ir::parse(&context, "again.mlir", ir.to_string()).unwrap().to_string(), ir.to_string()),
            Err(error) => prop_assert!(error.to_string().contains("damaged.mlir:"), "{}", error),
        }
    }
}

#[test]
fn a_large_constant_dies_with_its_last_op() {
    let context = stratir::context();
    let ty = TensorType::new(&[4096], Type::I8).intern(&context);
    let make =
        || DenseElements::from_bytes(&context, ty, Bytes::with(4096, |bytes| bytes[7] = 1)).unwrap().intern(&context);
    let mut ir = Ir::new(&context);
    let [first, second] = [make(), make()].map(|constant| {
        let mut state = OpState::named(&context, "some.op", Location::UNKNOWN);
        state.set(&context, "nested", Attribute::array(&context, [constant]));
        (ir.create(InsertionPoint::End(ir.body()), &state), constant)
    });
    assert_eq!(first.1, second.1, "equal contents are one attribute");
    let is_there = || {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| first.1.as_dense(&context).unwrap().bytes())).is_ok()
    };

    first.0.erase(&mut ir).unwrap();
    ir.free_unused_constants();
    assert!(is_there());
    second.0.erase(&mut ir).unwrap();
    ir.free_unused_constants();
    assert!(!is_there());
    assert_eq!(make().as_dense(&context).unwrap().bytes()[7], 1, "the same contents can be made again");
}

#[test]
fn text_is_the_same_on_any_number_of_threads() {
    let function = |n: usize| {
        let resource = if n % 40 == 7 { ", r = dense_resource<data> : tensor<1xi8>" } else { "" };
        let attributes =
            format!("m = [affine_map<(i) -> (i + {})>], d = distinct[{}]<loc(\"{n}\")>{resource}", n * n % 13, n);
        let body = "arith.constant 1 : i32\n".repeat(30);
        format!(
            "func.func @f{n}() attributes {{{attributes}}} {{\n{body}return loc(callsite(\"{}\" at \"x\"))\n}}\n",
            n % 9
        )
    };
    let text =
        (0..100).map(function).collect::<String>() + r#"{-# dialect_resources: {builtin: {data: "0x0100000007"}} #-}"#;
    let ir = Ir::parse(&stratir::context(), "many.mlir", text).unwrap();
    for (generic, locations) in [(false, false), (true, true)] {
        let mut options = stratir::text::PrintOptions::default();
        (options.generic, options.locations) = (generic, locations);
        let [alone, together] = [false, true].map(|threading| {
            let mut out = Vec::new();
            ir.set_threading(threading);
            ir.print(&options, &mut out).unwrap();
            String::from_utf8(out).unwrap()
        });
        assert!(alone.contains("#distinct99 = ") && alone.contains("0x0100000007"));
        assert_eq!(alone, together);
    }
}
