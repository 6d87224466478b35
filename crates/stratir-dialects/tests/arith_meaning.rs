//! Random integer programs mean the same after canonicalisation and expansion, for every input.
//!
//! The interpreter here shares no code with the folds. A rewrite may give a value where there was poison or
//! undefined behaviour, and never the other way round, so wrongly kept overflow flags are caught too.

use std::collections::HashMap;
use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use stratir_dialects::arith::{CmpI, Overflow};
use stratir_dialects::func::Func;
use stratir_ir::text::Enumeration;
use stratir_ir::{Context, Ir, Op, PropertyKind, Value};
use stratir_transform::Pipeline;

const WIDTHS: [u32; 4] = [1, 3, 4, 6];
const WRAPPING: [&str; 4] = ["addi", "subi", "muli", "shli"];
const PLAIN: [&str; 16] = [
    "andi",
    "ori",
    "xori",
    "divui",
    "divsi",
    "ceildivui",
    "ceildivsi",
    "floordivsi",
    "remui",
    "remsi",
    "shrui",
    "shrsi",
    "maxsi",
    "maxui",
    "minsi",
    "minui",
];
const PREDICATES: [&str; 10] = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"];
const FLAGS: [&str; 4] = ["none", "nsw", "nuw", "nsw, nuw"];

/// Writes a function of two `i3` arguments. Each step takes the last value on, so that ops meet in pairs.
fn program(steps: &[[usize; 4]]) -> String {
    let (mut text, mut widths) = (String::new(), vec![3, 3]);
    for &[kind, variant, pick, number] in steps {
        let (last, new) = (widths.len() - 1, widths.len());
        let width = widths[last];
        let alike: Vec<_> = (0..new).filter(|&value| widths[value] == width).collect();
        let constant = [0, 1, (1 << width) - 1, number % (1 << width), number / 7 % (1 << width)][number % 5];
        writeln!(text, "%c{new} = arith.constant {constant} : i{width}").unwrap();
        let partner = if pick % 2 == 0 { format!("%c{new}") } else { format!("%v{}", alike[pick / 4 % alike.len()]) };
        let pair = if pick % 4 < 2 { format!("%v{last}, {partner}") } else { format!("{partner}, %v{last}") };
        let (flags, to) = (FLAGS[variant / 4 % 4], WIDTHS[variant % 4]);
        let condition = (0..new).rfind(|&value| widths[value] == 1);
        let (op, result) = match (kind % 10, condition) {
            (0, _) => (format!("cmpi {}, {pair} : i{width}", PREDICATES[variant % 10]), 1),
            (1, Some(condition)) => (format!("select %v{condition}, {pair} : i{width}"), width),
            (2 | 3, _) if to < width => (format!("trunci %v{last} overflow<{flags}> : i{width} to i{to}"), to),
            (2 | 3, _) if to > width => (format!("ext{}i %v{last} : i{width} to i{to}", ["s", "u"][pick % 2]), to),
            (4..=6, _) => (format!("{} {pair} overflow<{flags}> : i{width}", WRAPPING[variant % 4]), width),
            (7, _) => (format!("{} {pair} : i{width}", PLAIN[variant % 3]), width),
            _ => (format!("{} {pair} : i{width}", PLAIN[variant % 16]), width),
        };
        writeln!(text, "%v{new} = arith.{op}").unwrap();
        widths.push(result);
    }
    let values = (0..widths.len()).map(|value| format!("%v{value}")).collect::<Vec<_>>().join(", ");
    let types = widths.iter().map(|width| format!("i{width}")).collect::<Vec<_>>().join(", ");
    format!("func.func @f(%v0: i3, %v1: i3) -> ({types}) {{\n{text}return {values} : {types}\n}}")
}

/// Both readings of some bits.
#[derive(Clone, Copy, PartialEq, Debug)]
struct Bits {
    signed: i64,
    unsigned: i64,
}

impl Bits {
    fn wrapping(value: i64, width: u32) -> Self {
        Self { signed: value << (64 - width) >> (64 - width), unsigned: value & ((1 << width) - 1) }
    }
}

/// What `op` gives; `None` for poison and for undefined behaviour.
fn step(op: Op, ir: &Ir, operands: &[Option<Bits>]) -> Option<Bits> {
    let width = op.result(ir, 0).ty(ir).integer_width(ir).unwrap();
    let name = op.name(ir).strip_prefix("arith.").unwrap();
    match name {
        "constant" => return Some(Bits::wrapping(op.result(ir, 0).constant_i64(ir).unwrap(), width)),
        "select" => return operands[2 - operands[0]?.unsigned as usize],
        _ => {}
    }
    let (a, b) = (operands[0]?, (*operands.last()?)?);
    let flags = op.property(ir, "overflowFlags").and_then(|flags| Overflow::decode(ir, flags));
    let promised = |signed: i64, unsigned: i64| {
        let (bits, flags) = (Bits::wrapping(signed, width), flags.unwrap());
        let wraps_signed = flags.contains(Overflow::NSW) && bits.signed != signed;
        (!wraps_signed && (!flags.contains(Overflow::NUW) || bits.unsigned == unsigned)).then_some(signed)
    };
    let divide = |a: i64, b: i64, round: fn(f64) -> f64| (b != 0).then(|| round(a as f64 / b as f64) as i64);
    let divide_signed = |round| divide(a.signed, b.signed, round).filter(|&quotient| quotient < 1 << (width - 1));
    let amount = Some(b.unsigned).filter(|&amount| amount < width.into());
    let value = match name {
        "addi" => promised(a.signed + b.signed, a.unsigned + b.unsigned)?,
        "subi" => promised(a.signed - b.signed, a.unsigned - b.unsigned)?,
        "muli" => promised(a.signed * b.signed, a.unsigned * b.unsigned)?,
        "shli" => promised(a.signed << amount?, a.unsigned << amount?)?,
        "trunci" => promised(a.signed, a.unsigned)?,
        "extsi" => a.signed,
        "extui" => a.unsigned,
        "andi" => a.signed & b.signed,
        "ori" => a.signed | b.signed,
        "xori" => a.signed ^ b.signed,
        "divui" => divide(a.unsigned, b.unsigned, f64::trunc)?,
        "ceildivui" => divide(a.unsigned, b.unsigned, f64::ceil)?,
        "divsi" => divide_signed(f64::trunc)?,
        "ceildivsi" => divide_signed(f64::ceil)?,
        "floordivsi" => divide_signed(f64::floor)?,
        "remui" => a.unsigned.checked_rem(b.unsigned)?,
        "remsi" => a.signed.checked_rem(b.signed)?,
        "shrui" => a.unsigned >> amount?,
        "shrsi" => a.signed >> amount?,
        "maxsi" => a.signed.max(b.signed),
        "minsi" => a.signed.min(b.signed),
        "maxui" => a.unsigned.max(b.unsigned),
        "minui" => a.unsigned.min(b.unsigned),
        "cmpi" => {
            let predicate = op.cast::<CmpI>(ir).unwrap().predicate(ir).keyword();
            let order = if predicate.starts_with('s') { a.signed.cmp(&b.signed) } else { a.unsigned.cmp(&b.unsigned) };
            let accepted = match predicate.trim_start_matches(['s', 'u']) {
                "eq" => order.is_eq(),
                "ne" => order.is_ne(),
                "lt" => order.is_lt(),
                "le" => order.is_le(),
                "gt" => order.is_gt(),
                _ => order.is_ge(),
            };
            accepted.into()
        }
        _ => panic!("the interpreter does not know `{name}`"),
    };
    Some(Bits::wrapping(value, width))
}

/// What the function returns, for each input in turn.
fn interpret(ir: &Ir) -> Vec<Option<Bits>> {
    let body = ir.body().first_op(ir).unwrap().cast::<Func>(ir).unwrap().body(ir).entry(ir).unwrap();
    let mut returned = Vec::new();
    for input in 0..64 {
        let arguments = [input, input >> 3].map(|bits| Some(Bits::wrapping(bits, 3)));
        let mut values: HashMap<Value, _> = body.arguments(ir).into_iter().zip(arguments).collect();
        for op in std::iter::successors(body.first_op(ir), |op| op.next(ir)) {
            let operands: Vec<_> = op.operands(ir).iter().map(|operand| values[operand]).collect();
            match op.result_count(ir) {
                0 => returned.extend(operands),
                _ => drop(values.insert(op.result(ir, 0), step(op, ir, &operands))),
            }
        }
    }
    returned
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rewrites_keep_the_meaning(steps in prop::collection::vec(prop::array::uniform4(0..5040usize), 1..12)) {
        let (context, text) = (Context::new(), program(&steps));
        stratir_dialects::register(&context);
        let before = interpret(&Ir::parse(&context, "random.mlir", text.as_str()).unwrap());
        for pass in ["canonicalize", "arith-expand"] {
            let mut ir = Ir::parse(&context, "random.mlir", text.as_str()).unwrap();
            Pipeline::parse(&context, &format!("builtin.module({pass})")).unwrap().run(&mut ir).unwrap();
            let kept = before.iter().zip(interpret(&ir)).all(|(&before, after)| before.is_none() || before == after);
            prop_assert!(kept, "{text}\nbecame\n{}", ir.root().display(&ir));
        }
    }
}
