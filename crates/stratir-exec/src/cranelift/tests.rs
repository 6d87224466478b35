//! Each rule on single lanes, against the exact arithmetic that folds constants. Whole programs are file tests.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt::Write;

use stratir_ir::number::{ApFloat, ApInt, FloatKind, RoundingMode};
use stratir_ir::{Context, Ir};
use stratir_llvm::dialect::LlvmDialect;

use super::Jit;

const WIDTHS: [u32; 11] = [1, 7, 8, 13, 16, 24, 32, 33, 64, 65, 128];
const FLOATS: [FloatKind; 4] = [FloatKind::F16, FloatKind::BF16, FloatKind::F32, FloatKind::F64];

fn parse(text: &str) -> Ir {
    Ir::parse(&Context::new().with::<LlvmDialect>(), "test.mlir", text)
        .unwrap_or_else(|error| panic!("{}", error.render(false)))
}

#[derive(Clone, Copy)]
enum Number {
    Integer(u32),
    Float(FloatKind),
}

impl Number {
    fn width(self) -> u32 {
        match self {
            Self::Integer(width) => width,
            Self::Float(kind) => kind.width(),
        }
    }

    fn name(self) -> String {
        match self {
            Self::Integer(width) => format!("i{width}"),
            Self::Float(kind) => kind.name().into(),
        }
    }

    /// Bit patterns near the edges of ranges and near ties, and some others.
    fn samples(self) -> Vec<u128> {
        let (top, mut state) = (1u128 << (self.width() - 1), 1u128);
        let mut samples = vec![0, 1, 2, 3, 6, top - 1, top, top + 1, u128::MAX, u128::MAX - 1];
        samples.extend((0..12).map(|_| {
            state = state.wrapping_mul(0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645).wrapping_add(1);
            state >> (128 - self.width())
        }));
        match self {
            Self::Integer(_) => samples.extend([257 << 52, (257 << 52) + 1, (259 << 100) - 1, !(257 << 52), 2049]),
            Self::Float(kind) => {
                let ties = [1.0 + 2f64.powi(-8), 1.0 + 2f64.powi(-11), -1.0 - 2f64.powi(-24), 2f64.powi(-25), 65520.0];
                let others = [1.0, -1.5, 2.5, 0.1, 7.0, 37.0, 1e-30, 1e19, -3e25, f64::INFINITY, -f64::INFINITY];
                samples.extend(ties.iter().chain(&others).map(|&value| ApFloat::from_f64(kind, value).bits()));
            }
        }
        samples.iter().map(|bits| bits & (top - 1 + top)).collect()
    }
}

/// Compiles `code`, which makes `%r` from `%a`, `%b` and `%c`, and compares it with each answer of `oracle`.
fn check(from: Number, to: Number, code: &str, oracle: impl Fn([u128; 3]) -> Option<u128>) {
    let (input, output, bits) = (from.name(), to.name(), Number::Integer(to.width()).name());
    let code = code.replace('T', &input).replace('R', &output);
    // Widening the result shows any stray bit above its width.
    let widen = if to.width() == 128 { "bitcast" } else { "zext" };
    let ir = parse(&format!(
        "llvm.func @f(%x: !llvm.ptr, %y: !llvm.ptr, %z: !llvm.ptr) -> i128 {{
           %a = llvm.load %x : !llvm.ptr -> {input}
           %b = llvm.load %y : !llvm.ptr -> {input}
           %c = llvm.load %z : !llvm.ptr -> {input}
           {code}
           %bits = llvm.bitcast %r : {output} to {bits}
           %wide = llvm.{widen} %bits : {bits} to i128
           llvm.return %wide : i128
         }}"
    ));
    let is_nan = |bits| matches!(to, Number::Float(kind) if ApFloat::from_bits(kind, bits).is_nan());
    let samples = from.samples();
    let [second, third] = ["%b", "%c"].map(|name| if code.contains(name) { &samples[..] } else { &[0] });
    let triples = samples.iter().flat_map(|&a| second.iter().flat_map(move |&b| third.iter().map(move |&c| [a, b, c])));
    let cases: Vec<_> = triples.filter_map(|operands| Some((operands, oracle(operands)?))).collect();
    assert!(!cases.is_empty());
    for optimise in [false, true] {
        let jit = Jit::compile(&ir, optimise, &[]).unwrap();
        // SAFETY: this is the function's signature, and `jit` outlives the calls.
        let f: extern "C" fn(&u128, &u128, &u128) -> u128 = unsafe { std::mem::transmute(jit.lookup("f").unwrap()) };
        for &([a, b, c], expected) in &cases {
            let actual = f(&a, &b, &c);
            let agrees = actual == expected || is_nan(actual) && is_nan(expected);
            assert!(agrees, "{code} of {a:#x}, {b:#x}, {c:#x} is {expected:#x}, not {actual:#x}");
        }
    }
}

fn check_integers(to: Option<u32>, code: &str, oracle: impl Fn(&ApInt, &ApInt, &ApInt) -> Option<ApInt>) {
    for width in WIDTHS {
        check(Number::Integer(width), Number::Integer(to.unwrap_or(width)), code, |operands| {
            let [a, b, c] = operands.map(|bits| ApInt::from_u128(width, bits));
            oracle(&a, &b, &c)?.to_u128()
        });
    }
}

fn shift_count(count: &ApInt) -> Option<u32> {
    count.to_u128().filter(|&bits| bits < count.width().into()).map(|bits| bits as u32)
}

#[test]
fn integer_instructions() {
    type Oracle = fn(&ApInt, &ApInt) -> Option<ApInt>;
    let instructions: [(&str, Oracle); 11] = [
        ("add", |a, b| Some(a.wrapping_add(b))),
        ("sub", |a, b| Some(a.wrapping_sub(b))),
        ("mul", |a, b| Some(a.wrapping_mul(b))),
        ("xor", |a, b| Some(a.xor(b))),
        ("shl", |a, b| Some(a.shl_by(shift_count(b)?))),
        ("lshr", |a, b| Some(a.lshr_by(shift_count(b)?))),
        ("ashr", |a, b| Some(a.ashr_by(shift_count(b)?))),
        ("udiv", ApInt::unsigned_div),
        ("urem", ApInt::unsigned_rem),
        ("sdiv", |a, b| if b.is_all_ones() { Some(a.wrapping_neg()) } else { a.signed_div(b) }),
        ("srem", |a, b| if b.is_all_ones() { Some(ApInt::zero(a.width())) } else { a.signed_rem(b) }),
    ];
    for (name, oracle) in instructions {
        check_integers(None, &format!("%r = llvm.{name} %a, %b : T"), |a, b, _| oracle(a, b));
    }
    check_integers(Some(1), r#"%r = llvm.icmp "slt" %a, %b : T"#, |a, b, _| {
        Some(ApInt::from_bool(a.signed_cmp(b).is_lt()))
    });
    check_integers(Some(1), r#"%r = llvm.icmp "uge" %a, %b : T"#, |a, b, _| {
        Some(ApInt::from_bool(a.unsigned_cmp(b).is_ge()))
    });
    for (from, to) in WIDTHS.into_iter().flat_map(|from| WIDTHS.map(|to| (from, to))).filter(|(from, to)| from != to) {
        let code = if from < to { "%r = llvm.sext %a : T to R" } else { "%r = llvm.trunc %a : T to R" };
        check(Number::Integer(from), Number::Integer(to), code, |[a, ..]| {
            ApInt::from_u128(from, a).sext(128).trunc(to).to_u128()
        });
    }
}

#[test]
fn integer_intrinsics() {
    let count = |a: &ApInt, count: u32| Some(ApInt::from_u64(a.width(), count.into()));
    let unary = |name, flag| format!(r#"%r = "llvm.intr.{name}"(%a) <{{is_{flag}_poison = false}}> : (T) -> T"#);
    check_integers(None, &unary("ctlz", "zero"), |a, _, _| count(a, a.leading_zeros()));
    check_integers(None, &unary("cttz", "zero"), |a, _, _| count(a, a.trailing_zeros()));
    check_integers(None, &unary("abs", "int_min"), |a, _, _| Some(a.abs()));
    check_integers(None, "%r = llvm.intr.ctpop(%a) : (T) -> T", |a, _, _| count(a, a.count_ones()));
    check_integers(None, "%r = llvm.intr.bitreverse(%a) : (T) -> T", |a, _, _| {
        Some(ApInt::from_u128(a.width(), a.to_u128()?.reverse_bits() >> (128 - a.width())))
    });
    for width in [16, 48, 64, 80, 128] {
        let number = Number::Integer(width);
        check(number, number, "%r = llvm.intr.bswap(%a) : (T) -> T", |[a, ..]| Some(a.swap_bytes() >> (128 - width)));
    }
    check_integers(None, "%r = llvm.intr.smax(%a, %b) : (T, T) -> T", |a, b, _| {
        Some(std::cmp::max_by(a, b, |a, b| a.signed_cmp(b)).clone())
    });
    check_integers(Some(2), "%r = llvm.intr.scmp(%a, %b) : (T, T) -> R", |a, b, _| {
        Some(ApInt::from_u128(2, a.signed_cmp(b) as u128 & 3))
    });
    check_integers(None, "%r = llvm.intr.ushl.sat(%a, %b) : (T, T) -> T", |a, b, _| {
        let (count, most) = (shift_count(b)?, ApInt::from_u128(a.width(), u128::MAX >> (128 - a.width())));
        Some(if count > a.leading_zeros() { most } else { a.shl_by(count) })
    });
    for (name, left) in [("fshl", true), ("fshr", false)] {
        check_integers(None, &format!("%r = llvm.intr.{name}(%a, %b, %c) : (T, T, T) -> T"), |a, b, c| {
            let (width, count) = (a.width(), (c.to_u128()? % u128::from(a.width())) as u32);
            let both = a.zext(2 * width).shl_by(width).or(&b.zext(2 * width));
            Some(both.lshr_by(if left { width - count } else { count }).trunc(width))
        });
    }
}

#[test]
fn overflow_and_saturation() {
    type Oracle = fn(&ApInt, &ApInt) -> (ApInt, bool);
    let operations: [(&str, Oracle); 6] = [
        ("sadd", ApInt::signed_overflowing_add),
        ("uadd", ApInt::unsigned_overflowing_add),
        ("ssub", ApInt::signed_overflowing_sub),
        ("usub", ApInt::unsigned_overflowing_sub),
        ("smul", ApInt::signed_overflowing_mul),
        ("umul", ApInt::unsigned_overflowing_mul),
    ];
    for (name, oracle) in operations {
        let member = |index| {
            format!(
                r#"%pair = "llvm.intr.{name}.with.overflow"(%a, %b) : (T, T) -> !llvm.struct<(T, i1)>
                   %r = llvm.extractvalue %pair[{index}] : !llvm.struct<(T, i1)>"#
            )
        };
        check_integers(None, &member(0), |a, b, _| Some(oracle(a, b).0));
        check_integers(Some(1), &member(1), |a, b, _| Some(ApInt::from_bool(oracle(a, b).1)));
    }
    for (name, oracle) in &operations[..4] {
        check_integers(None, &format!("%r = llvm.intr.{name}.sat(%a, %b) : (T, T) -> T"), |a, b, _| {
            Some(match (oracle(a, b), *name) {
                ((exact, false), _) => exact,
                (_, "uadd") => ApInt::all_ones(a.width()),
                (_, "usub") => ApInt::zero(a.width()),
                _ if a.is_negative() => ApInt::signed_min(a.width()),
                _ => ApInt::signed_max(a.width()),
            })
        });
    }
}

#[test]
fn float_arithmetic_rounds_once() {
    type Oracle = fn(ApFloat, ApFloat, ApFloat) -> ApFloat;
    let operations: [(&str, Oracle); 12] = [
        ("fadd %a, %b : T", |a, b, _| a + b),
        ("fsub %a, %b : T", |a, b, _| a - b),
        ("fmul %a, %b : T", |a, b, _| a * b),
        ("fdiv %a, %b : T", |a, b, _| a / b),
        ("frem %a, %b : T", |a, b, _| a % b),
        ("fneg %a : T", |a, _, _| -a),
        ("intr.fabs(%a) : (T) -> T", |a, _, _| a.abs()),
        ("intr.copysign(%a, %b) : (T, T) -> T", |a, b, _| a.copysign(b)),
        ("intr.minimum(%a, %b) : (T, T) -> T", |a, b, _| a.minimum(b)),
        ("intr.maxnum(%a, %b) : (T, T) -> T", |a, b, _| {
            if a.is_nan() {
                b
            } else if b.is_nan() {
                a
            } else {
                a.maximum(b)
            }
        }),
        ("intr.roundeven(%a) : (T) -> T", |a, _, _| a.round_to_integral(RoundingMode::NearestEven)),
        ("intr.fma(%a, %b, %c) : (T, T, T) -> T", ApFloat::fma),
    ];
    for (kind, (code, oracle)) in FLOATS.into_iter().flat_map(|kind| operations.map(|it| (kind, it))) {
        check(Number::Float(kind), Number::Float(kind), &format!("%r = llvm.{code}"), |operands| {
            let [a, b, c] = operands.map(|bits| ApFloat::from_bits(kind, bits));
            Some(oracle(a, b, c).bits())
        });
    }
}

#[test]
fn float_tests() {
    let relations: [(&str, &[Ordering]); 6] = [
        ("eq", &[Equal]),
        ("gt", &[Greater]),
        ("ge", &[Greater, Equal]),
        ("lt", &[Less]),
        ("le", &[Less, Equal]),
        ("ne", &[Less, Greater]),
    ];
    for kind in FLOATS {
        let (from, float) = (Number::Float(kind), |bits| ApFloat::from_bits(kind, bits));
        for ((relation, orders), if_nan) in relations.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let code = format!(r#"%r = llvm.fcmp "{}{relation}" %a, %b : T"#, if if_nan { 'u' } else { 'o' });
            check(from, Number::Integer(1), &code, |[a, b, _]| {
                Some(float(a).compare(float(b)).map_or(if_nan, |order| orders.contains(&order)).into())
            });
        }
        for classes in [3, 0x204, 0x108, 0x90, 0x60, 0x3C, 0] {
            let code = format!(r#"%r = "llvm.intr.is.fpclass"(%a) <{{bit = {classes} : i32}}> : (T) -> i1"#);
            check(from, Number::Integer(1), &code, |[a, ..]| {
                let a = float(a);
                let size = [a.is_zero(), a.is_subnormal(), a.is_normal(), a.is_infinite()].iter().position(|&it| it);
                let class = size.map_or(0, |size| if a.is_negative() { 5 - size } else { 6 + size });
                Some(classes >> class & 1)
            });
        }
    }
}

#[test]
fn conversions_round_once() {
    use RoundingMode::*;
    let modes = [
        ("tonearest", NearestEven),
        ("tonearestaway", NearestAway),
        ("towardzero", TowardZero),
        ("upward", Upward),
        ("downward", Downward),
    ];
    for kind in FLOATS {
        let (number, float) = (Number::Float(kind), |bits| ApFloat::from_bits(kind, bits));
        for width in [1, 8, 24, 32, 60, 64, 110, 128] {
            let (integer, int) = (Number::Integer(width), |bits| ApInt::from_u128(width, bits));
            check(integer, number, "%r = llvm.sitofp %a : T to R", |[a, ..]| {
                Some(ApFloat::from_signed(kind, &int(a), NearestEven).0.bits())
            });
            check(integer, number, "%r = llvm.uitofp %a : T to R", |[a, ..]| {
                Some(ApFloat::from_unsigned(kind, &int(a), NearestEven).0.bits())
            });
            for (name, mode) in modes.into_iter().filter(|_| kind != FloatKind::F64 && width >= 60) {
                let code = format!("%r = llvm.intr.experimental.constrained.sitofp %a {name} ignore : T to R");
                check(integer, number, &code, |[a, ..]| Some(ApFloat::from_signed(kind, &int(a), mode).0.bits()));
            }
            check(number, integer, "%r = llvm.fptosi %a : T to R", |[a, ..]| float(a).to_signed(width)?.to_u128());
            check(number, integer, "%r = llvm.fptoui %a : T to R", |[a, ..]| float(a).to_unsigned(width)?.to_u128());
        }
        for narrow in FLOATS.into_iter().filter(|narrow| narrow.width() < kind.width()) {
            for (name, mode) in modes {
                let code = format!("%r = llvm.intr.experimental.constrained.fptrunc %a {name} ignore : T to R");
                check(number, Number::Float(narrow), &code, |[a, ..]| Some(float(a).convert(narrow, mode).0.bits()));
            }
        }
    }
}

#[test]
fn threads_change_nothing() {
    let mut text = String::from("llvm.func @f0(%v0: i64) -> i64 { llvm.return %v0 : i64 }\n");
    for function in 1..=30 {
        writeln!(
            text,
            "llvm.func @f{function}(%x: i64) -> i64 {{\n%v0 = llvm.call @f{}(%x) : (i64) -> i64",
            function - 1
        )
        .unwrap();
        (0..100).for_each(|step| writeln!(text, "%v{} = llvm.add %v{step}, %x : i64", step + 1).unwrap());
        text += "llvm.return %v100 : i64 }\n";
    }
    let refused = "llvm.func @g1(%x: f80) { llvm.return }\nllvm.func @g2(%x: i129) { llvm.return }";
    let (good, bad) = (parse(&text), parse(&(text + refused)));
    for threading in [false, true] {
        good.set_threading(threading);
        let jit = Jit::compile(&good, false, &[]).unwrap();
        // SAFETY: this is the function's signature, and `jit` outlives the call.
        let last: extern "C" fn(i64) -> i64 = unsafe { std::mem::transmute(jit.lookup("f30").unwrap()) };
        assert_eq!(last(2), 6002);

        bad.set_threading(threading);
        assert!(Jit::compile(&bad, false, &[]).err().unwrap().message().contains("f80"));
    }
}

#[test]
fn only_used_declarations_need_an_address() {
    extern "C" fn negate(x: i32) -> i32 {
        -x
    }
    let ir = parse(
        "llvm.func @unused()
         llvm.func @abs(i32) -> i32
         llvm.func @f(%x: i32) -> i32 {
           %y = llvm.call @abs(%x) : (i32) -> i32
           llvm.return %y : i32
         }",
    );
    assert_eq!(Jit::compile(&ir, false, &[]).err().unwrap().message(), "nothing defines `abs`");
    let jit = Jit::compile(&ir, false, &[("abs".into(), negate as *const () as usize)]).unwrap();
    // SAFETY: this is the function's signature, and `jit` outlives the call.
    let f: extern "C" fn(i32) -> i32 = unsafe { std::mem::transmute(jit.lookup("f").unwrap()) };
    assert_eq!((f(5), jit.lookup("abs")), (-5, None));
}

#[test]
fn what_only_llvm_can_do_is_refused_at_its_line() {
    for (what, line) in [
        ("variadic", "%0 = llvm.va_arg %p : (!llvm.ptr) -> i128"),
        ("tail call", "llvm.call musttail @f(%p) : (!llvm.ptr) -> ()"),
        ("in all", "llvm.return } llvm.func @g(%a: vector<40000xi8>, %b: vector<40000xi8>) {"),
        ("f128", "%0 = llvm.mlir.constant(1.0 : f128) : f128"),
        ("i129", "%0 = llvm.load %p : !llvm.ptr -> i129"),
        ("[4]", "%0 = llvm.mlir.zero : vector<[4]xf32>"),
        ("more than", "%0 = llvm.mlir.zero : !llvm.array<1000 x array<1000 x i8>>"),
        ("llvm.intr.vscale", r#"%0 = "llvm.intr.vscale"() : () -> i64"#),
        ("vector", "%0 = llvm.call @foreign() : () -> vector<4xf32>"),
        ("thread-local", "llvm.return } llvm.mlir.global internal thread_local @t(0 : i32) : i32 llvm.func @g() {"),
    ] {
        let ir = parse(&format!(
            "llvm.func @foreign() -> vector<4xf32>\nllvm.func @f(%p: !llvm.ptr) {{\n{line}\nllvm.return }}"
        ));
        let error = Jit::compile(&ir, false, &[]).err().unwrap();
        let text = error.render(false);
        assert!(
            error.message().contains(what) && text.contains("test.mlir:3:") && text.contains("--backend=llvm"),
            "{text}"
        );
    }
}
