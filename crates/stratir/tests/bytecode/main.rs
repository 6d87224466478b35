//! Bytecode: round trips, files that MLIR 22 wrote from `sample.mlir`, and damaged files.

use stratir::bytecode::{read, write};
use stratir::text::PrintOptions;
use stratir::{Context, Ir};

const SAMPLE: &str = include_str!("sample.mlir");
/// Made by `mlir-opt --allow-unregistered-dialect --emit-bytecode < sample.mlir`.
const UPSTREAM: &[u8] = include_bytes!("sample.mlirbc");

fn context() -> Context {
    let context = stratir::context();
    context.set_allows_unregistered_dialects(true);
    context
}

fn with_locations(ir: &Ir) -> String {
    let (mut options, mut text) = (PrintOptions::default(), Vec::new());
    options.locations = true;
    ir.print(&options, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn assert_round_trip(text: &str) {
    let ir = Ir::parse(&context(), "<stdin>", text).unwrap();
    assert_eq!(with_locations(&read(&context(), "test", &write(&ir)).unwrap()), with_locations(&ir));
}

#[test]
fn keeps_everything() {
    assert_round_trip(SAMPLE);
}

#[test]
fn keeps_distinct_attributes_that_texts_share() {
    assert_round_trip(
        r#"#domain = #llvm.alias_scope_domain<id = distinct[0]<>>
        "a.op"() {a = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>,
                  b = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>} : () -> ()"#,
    );
}

#[test]
fn keeps_external_resources() {
    assert_round_trip(r#"{-# external_resources: {a: {on: true, text: "é"}, b: {blob: "0x080000000102"}} #-}"#);
}

#[test]
fn reads_what_upstream_wrote() {
    let expected = Ir::parse(&context(), "<stdin>", SAMPLE).unwrap();
    assert_eq!(read(&context(), "test", UPSTREAM).unwrap().to_string(), expected.to_string());
}

#[test]
fn refuses_a_newer_version() {
    let mut bytes = UPSTREAM.to_vec();
    bytes[4] += 2;
    assert!(read(&context(), "test", &bytes).unwrap_err().message().contains("version 7"));
}

#[test]
fn refuses_every_truncation() {
    let context = context();
    for bytes in [UPSTREAM, &write(&Ir::parse(&context, "test", SAMPLE).unwrap())] {
        (0..bytes.len()).for_each(|length| assert!(read(&context, "test", &bytes[..length]).is_err(), "{length}"));
    }
}

#[test]
fn damage_gives_an_error_or_ir_that_can_be_written() {
    let (context, mut seed, mut refused) = (context(), 0x9E37_79B9_7F4A_7C15u64, 0);
    let mut random = || {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize
    };
    for _ in 0..5000 {
        let mut bytes = UPSTREAM.to_vec();
        for _ in 0..=random() % 2 {
            let byte = &mut bytes[random() % UPSTREAM.len()];
            *byte = if random() % 2 == 0 { random() as u8 } else { *byte ^ 1 << (random() % 8) };
        }
        match read(&context, "test", &bytes) {
            Ok(ir) => assert!(!with_locations(&ir).is_empty() && !write(&ir).is_empty()),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 2500);
}

#[test]
fn refuses_a_dwarf_operation_that_has_no_name() {
    let written = |operation: &str| {
        let text = format!("module attributes {{test.it = #llvm.di_expression<[{operation}]>}} {{}}");
        write(&Ir::parse(&context(), "<stdin>", text).unwrap())
    };
    let (mut bytes, other) = (written("DW_OP_deref"), written("DW_OP_plus"));
    let opcode = bytes.iter().zip(&other).position(|(a, b)| a != b).unwrap();
    // The encoding of zero.
    bytes[opcode] = 1;
    assert!(read(&context(), "test", &bytes).unwrap_err().message().contains("DWARF constant is not known"));
}
