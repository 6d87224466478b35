use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::FloatKind::*;
use super::RoundingMode::*;
use super::{ApFloat, ApInt, FloatKind};

fn literal(kind: FloatKind, text: &str) -> ApFloat {
    ApFloat::from_literal(kind, text.trim_start_matches('-'), text.starts_with('-'))
}

fn int(width: u32, value: i128) -> ApInt {
    ApInt::from_bigint(width, value.into())
}

#[test]
fn sizes() {
    assert!(size_of::<ApInt>() <= 24);
    assert_eq!(size_of::<ApFloat>(), 24);
}

#[test]
fn the_empty_integer_is_zero() {
    let empty = ApInt::all_ones(0);
    assert_eq!((empty.to_i64(), empty.is_negative(), empty.trailing_zeros()), (Some(0), false, 0));
    assert_eq!([ApInt::signed_min(0), ApInt::signed_max(0)], [empty.clone(), empty.clone()]);
    assert_eq!(empty.signed_overflowing_mul(&empty), (empty.clone(), false));
    assert_eq!(empty.signed_div(&empty), None);
    assert_eq!(ApInt::from_literal("0", 0), Some(empty));
}

#[test]
fn integer_literals_must_fit() {
    assert_eq!(ApInt::from_literal("255", 8), Some(ApInt::all_ones(8)));
    assert_eq!(ApInt::from_literal("0x00000000000000000000fF", 8), Some(ApInt::all_ones(8)));
    assert_eq!(ApInt::from_literal("18446744073709551616", 65), Some(ApInt::signed_min(65)));
    assert_eq!(ApInt::from_literal("18446744073709551616", 64), None);
    for text in ["256", "0x100", "", "0x", "+1", "1_0", "1f", "é"] {
        assert_eq!(ApInt::from_literal(text, 8), None, "{text}");
    }
}

#[test]
fn formats_have_their_ranges() {
    for (kind, width, largest, smallest) in [
        (F16, 16, 65504.0, -24),
        (TF32, 19, 2047.0 * 2f64.powi(117), -136),
        (F4E2M1FN, 4, 6.0, -1),
        (F6E2M3FN, 6, 7.5, -3),
        (F6E3M2FN, 6, 28.0, -4),
        (F8E5M2, 8, 57344.0, -16),
        (F8E4M3, 8, 240.0, -9),
        (F8E4M3FN, 8, 448.0, -9),
        (F8E5M2FNUZ, 8, 57344.0, -17),
        (F8E4M3FNUZ, 8, 240.0, -10),
        (F8E4M3B11FNUZ, 8, 30.0, -13),
        (F8E3M4, 8, 15.5, -6),
        (F8E8M0FNU, 8, 2f64.powi(127), -127),
    ] {
        let least = ApFloat::from_bits(kind, kind.has_zero().into()).to_f64();
        assert_eq!((kind.width(), ApFloat::largest(kind).to_f64(), least), (width, largest, 2f64.powi(smallest)));
        assert_eq!(FloatKind::from_name(kind.name()), Some(kind));
    }
}

#[test]
fn floats_are_spelled_as_in_mlir() {
    for (kind, text, printed) in [
        (F64, "-0.0", "-0.000000e+00"),
        (F64, "1.0e-320", "9.999880e-321"),
        (F64, "1.0e400", "0x7FF0000000000000"),
        (F64, "123456789.0", "0x419D6F3454000000"),
        (F64, "3.141592653589793", "3.1415926535897931"),
        (F32, "3.4028235e38", "3.40282347E+38"),
        (F32, "1.0000000596046447753906250001", "1.000000e+00"),
        (F80, "0.1", "0.100000000000000005551"),
        (F128, "0.1", "0.100000000000000005551115123125782702"),
        (F8E4M3FN, "1.0e10", "0x7F"),
        (F4E2M1FN, "1.0e10", "6.000000e+00"),
        (F8E5M2FNUZ, "-0.0", "0.000000e+00"),
        (F8E8M0FNU, "0.0", "5.877470e-39"),
        (F8E8M0FNU, "3.0", "4.000000e+00"),
    ] {
        let value = literal(kind, text);
        assert_eq!(value.to_string(), printed);
        assert_eq!(value.prints_as_hex(), printed.starts_with("0x"));
    }
}

#[test]
fn every_small_float_reads_back() {
    for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 16) {
        for value in (0..1 << kind.width()).map(|bits| ApFloat::from_bits(kind, bits)).filter(|v| v.is_finite()) {
            assert_eq!(literal(kind, &value.to_string()), value);
        }
    }
}

#[test]
fn each_mode_picks_its_neighbour() {
    for (mode, tie, negative_tie, overflow) in [
        (NearestEven, 2048.0, -2048.0, f64::INFINITY),
        (NearestAway, 2050.0, -2050.0, f64::INFINITY),
        (TowardZero, 2048.0, -2048.0, 65504.0),
        (Upward, 2050.0, -2048.0, f64::INFINITY),
        (Downward, 2048.0, -2050.0, 65504.0),
    ] {
        for (from, to) in [(2049.0, tie), (-2049.0, negative_tie), (1e9, overflow)] {
            assert_eq!(ApFloat::from(from).convert(F16, mode), (ApFloat::from_f64(F16, to), false));
        }
    }
}

#[test]
fn nans_keep_their_payload() {
    let signalling = ApFloat::from_bits(F32, 0xFFA0_0001);
    assert_eq!((ApFloat::one(F32) - signalling).bits(), 0xFFE0_0001);
    assert_eq!(signalling.convert(BF16, NearestEven), (ApFloat::from_bits(BF16, 0xFFE0), false));
    assert_eq!(signalling.convert(F80, NearestEven), (ApFloat::from_bits(F80, 0xFFFF_E000_0100_0000_0000), true));
    assert_eq!((ApFloat::zero(F32) / ApFloat::zero(F32)).bits(), 0x7FC0_0000);
}

#[test]
fn extremes_order_zeros_and_treat_nans() {
    let (zero, nan) = (ApFloat::zero(F16), ApFloat::nan(F16).unwrap());
    assert_eq!([zero.minimum(-zero), (-zero).minnum(zero), (-zero).maximum(zero)], [-zero, -zero, zero]);
    assert_eq!([nan.minnum(zero), zero.maxnum(nan), zero.maximum(nan)], [zero, zero, nan]);
    assert_eq!(zero.maxnum(ApFloat::from_bits(F16, 0xFC86)).bits(), 0xFE86);
}

/// Bit patterns in which extremes, ties and near neighbours are common.
fn word() -> impl Strategy<Value = u64> {
    prop_oneof![any::<u64>(), (any::<i8>(), 0..64u32).prop_map(|(a, turn)| (a as u64).rotate_left(turn)), 0..3u64]
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![word().prop_map(f64::from_bits), any::<f64>(), (-64..64).prop_map(|a| f64::from(a) / 4.0)]
}

fn same(a: ApFloat, b: impl Into<ApFloat>) -> bool {
    let b = b.into();
    a == b || (a.is_nan() && b.is_nan())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn narrow_integers_agree_with_exact_arithmetic(width in 1..=64u32, a in word(), b in word()) {
        let (x, y) = (ApInt::from_u64(width, a), ApInt::from_u64(width, b));
        let (a, b) = (i128::from(x.to_i64().unwrap()), i128::from(y.to_i64().unwrap()));
        let wrap = |exact: i128| (int(width, exact), !(-1 << (width - 1)..1 << (width - 1)).contains(&exact));
        prop_assert_eq!(x.signed_overflowing_add(&y), wrap(a + b));
        prop_assert_eq!(x.signed_overflowing_sub(&y), wrap(a - b));
        prop_assert_eq!(x.signed_overflowing_mul(&y), wrap(a * b));
        let divide = |by: fn(&i128, &i128) -> i128| {
            (b != 0).then(|| wrap(by(&a, &b))).and_then(|(quotient, overflow)| (!overflow).then_some(quotient))
        };
        prop_assert_eq!(x.signed_div(&y), divide(|a, b| a / b));
        prop_assert_eq!(x.signed_rem(&y), divide(|a, b| a % b));
        prop_assert_eq!(x.signed_floor_div(&y), divide(num_integer::Integer::div_floor));
        prop_assert_eq!(x.signed_ceil_div(&y), divide(num_integer::Integer::div_ceil));
        prop_assert_eq!(x.signed_cmp(&y), a.cmp(&b));
        prop_assert_eq!(x.sext(100), int(100, a));
        prop_assert_eq!(x.sext(100).trunc(width), x);
    }

    #[test]
    fn wide_integers_agree_with_the_machine(words in [word(), word(), word(), word()], shift in 0..140u32) {
        let [a, b] = [0, 2].map(|at| u128::from(words[at]) << 64 | u128::from(words[at + 1]));
        let new = |value| ApInt::from_u128(128, value);
        let flagged = |(value, overflow)| (new(value), overflow);
        let (x, y, amount) = (new(a), new(b), new(shift.into()));
        prop_assert_eq!(x.unsigned_overflowing_add(&y), flagged(a.overflowing_add(b)));
        prop_assert_eq!(x.unsigned_overflowing_sub(&y), flagged(a.overflowing_sub(b)));
        prop_assert_eq!(x.unsigned_overflowing_mul(&y), flagged(a.overflowing_mul(b)));
        prop_assert_eq!(x.signed_overflowing_mul(&y).1, (a as i128).overflowing_mul(b as i128).1);
        prop_assert_eq!(x.signed_div(&y), (a as i128).checked_div(b as i128).map(|q| int(128, q)));
        prop_assert_eq!(x.wrapping_pow(&amount), new(a.wrapping_pow(shift)));
        prop_assert_eq!(x.shl(&amount), new(a.unbounded_shl(shift)));
        prop_assert_eq!(x.ashr(&amount), int(128, (a as i128).unbounded_shr(shift)));
        prop_assert_eq!((x.leading_zeros(), x.trailing_zeros()), (a.leading_zeros(), a.trailing_zeros()));
        prop_assert_eq!(x.signed().to_string(), (a as i128).to_string());
        prop_assert_eq!(ApFloat::from_unsigned(F32, &x.zext(200), NearestEven).0, (a as f32).into());
        prop_assert_eq!(ApFloat::from_signed(F64, &x, NearestEven).0, (a as i128 as f64).into());
        prop_assert_eq!(ApInt::from_literal(&a.to_string(), 128), Some(x.clone()));
        let mut bytes = [0xAA; 17];
        x.write_le_bytes(&mut bytes);
        prop_assert_eq!(ApInt::from_le_bytes(136, &bytes), x.zext(136));
    }

    /// Rounding through `f128` is harmless, as it has more than twice the precision of `f64`.
    #[test]
    fn software_floats_agree_with_the_machine(a in double(), b in double(), c in double()) {
        let (x, y) = (ApFloat::from_f64(F128, a), ApFloat::from_f64(F128, b));
        for (ours, native) in [
            (x + y, a + b),
            (x - y, a - b),
            (x * y, a * b),
            (x / y, a / b),
            (x % y, a % b),
            (ApFloat::from(a).fma(b.into(), c.into()), a.mul_add(b, c)),
            (x.round_to_integral(NearestEven), a.round_ties_even()),
            (x.round_to_integral(NearestAway), a.round()),
            (x.round_to_integral(TowardZero), a.trunc()),
            (x.round_to_integral(Upward), a.ceil()),
            (x.round_to_integral(Downward), a.floor()),
            (ApFloat::from_f64(F80, a), a),
        ] {
            prop_assert!(same(ours.to_f64().into(), native), "{ours:?} is not {native}");
        }
        prop_assert!(same(x.to_f32().into(), a as f32));
        prop_assert_eq!(x.compare(y), a.partial_cmp(&b));
        let whole = Some(a as i128).filter(|_| !a.is_nan());
        prop_assert_eq!(x.to_signed(64).and_then(|v| v.to_i64()), whole.and_then(|v| v.try_into().ok()));
        prop_assert_eq!(x.to_unsigned(64).and_then(|v| v.to_u64()), whole.and_then(|v| v.try_into().ok()));
    }

    #[test]
    fn printed_floats_read_back(a in double(), kind in prop::sample::select(&[TF32, F32, F64][..])) {
        let value = ApFloat::from_f64(kind, a);
        prop_assume!(!value.prints_as_hex());
        prop_assert_eq!(literal(kind, &value.to_string()), value);
    }
}
