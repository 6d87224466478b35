//! Every result of every operation is within the range that is inferred for it.

use stratir_dialects::arith::CmpIPredicate;
use stratir_ir::number::ApInt;

use super::IntRange;
use super::arithmetic::Binary::{self, *};
use super::arithmetic::Rounding::{Down, TowardZero, Up};
use super::arithmetic::{NoWrap, compare};
use super::range::Sign::{self, Signed, Unsigned};

fn operations() -> Vec<Binary> {
    let each =
        |sign| [Div(sign, TowardZero), Div(sign, Up), Div(sign, Down), Rem(sign), Min(sign), Max(sign), Shr(sign)];
    [[Add, Sub, Mul, And, Or, Xor, Shl], each(Unsigned), each(Signed)].concat()
}

fn read(sign: Sign, number: &ApInt) -> i128 {
    if sign == Signed { number.to_i64().unwrap().into() } else { number.to_u64().unwrap().into() }
}

/// The result by the machine's own arithmetic, or `None` if it is poison or undefined.
fn evaluate(operation: Binary, a: &ApInt, b: &ApInt, no_wrap: NoWrap) -> Option<ApInt> {
    let amount = Some(read(Unsigned, b)).filter(|&by| by < a.width().into());
    let exact = |sign| {
        let (a, b) = (read(sign, a), read(sign, b));
        let floor = |a: i128| Some(a.checked_div(b)? - i128::from(a % b != 0 && (a < 0) != (b < 0)));
        match operation {
            Add => Some(a + b),
            Sub => Some(a - b),
            Mul => Some(a.wrapping_mul(b)),
            Div(_, TowardZero) => a.checked_div(b),
            Div(_, Down) => floor(a),
            Div(_, Up) => floor(-a).map(|it| -it),
            Rem(_) => a.checked_rem(b),
            Min(_) => Some(a.min(b)),
            Max(_) => Some(a.max(b)),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            Shl => Some(a << amount?),
            Shr(_) => Some(a >> amount?),
        }
    };
    let sign = if let Div(sign, _) | Rem(sign) | Min(sign) | Max(sign) | Shr(sign) = operation { sign } else { Signed };
    let result = ApInt::from_u128(a.width(), exact(sign)? as u128);
    let wraps = |sign| exact(sign) != Some(read(sign, &result));
    let is_poison = no_wrap.signed && wraps(Signed) || no_wrap.unsigned && wraps(Unsigned);
    (!(is_poison || matches!(operation, Div(..)) && wraps(sign))).then_some(result)
}

/// The range of each pair of `numbers` in each reading, with those of `numbers` that are in it.
fn ranges(numbers: &[ApInt]) -> Vec<(IntRange, Vec<ApInt>)> {
    let mut all = Vec::new();
    for (index, a) in numbers.iter().enumerate() {
        for b in &numbers[index..] {
            let [unsigned, signed] =
                [Unsigned, Signed].map(|sign| IntRange::hull(sign, [a, b].map(|it| Some(it.clone()))));
            let both = IntRange::constant(a.clone()).union(&IntRange::constant(b.clone()));
            for range in [unsigned.unwrap(), signed.unwrap(), both] {
                if all.iter().all(|(known, _)| *known != range) {
                    let members = numbers.iter().filter(|it| range.contains(it)).cloned().collect();
                    all.push((range, members));
                }
            }
        }
    }
    all
}

fn all_of_width(width: u32) -> Vec<ApInt> {
    (0..1 << width).map(|number| ApInt::from_u64(width, number)).collect()
}

fn extremes() -> Vec<ApInt> {
    [0, 3, -1, i64::MIN, i64::MAX, 1 << 31, (1 << 32) + 1].map(|number| ApInt::from_i64(64, number)).into()
}

/// Calls `check` on each two ranges, with all pairs of their members.
fn for_each_pair(numbers: &[ApInt], check: impl Fn(&IntRange, &IntRange, &[(&ApInt, &ApInt)])) {
    let all = ranges(numbers);
    for (a, xs) in &all {
        for (b, ys) in &all {
            check(a, b, &xs.iter().flat_map(|x| ys.iter().map(move |y| (x, y))).collect::<Vec<_>>());
        }
    }
}

fn samples() -> [Vec<ApInt>; 4] {
    [all_of_width(1), all_of_width(2), all_of_width(3), extremes()]
}

#[test]
fn binary_operations() {
    let flags = [(false, false), (true, false), (false, true), (true, true)];
    for numbers in samples() {
        for operation in operations() {
            for &(unsigned, signed) in &flags[..if matches!(operation, Add | Sub | Mul | Shl) { 4 } else { 1 }] {
                let no_wrap = NoWrap { unsigned, signed };
                for_each_pair(&numbers, |a, b, pairs| {
                    let range = operation.apply(a, b, no_wrap);
                    for result in pairs.iter().filter_map(|(x, y)| evaluate(operation, x, y, no_wrap)) {
                        assert!(range.contains(&result), "{operation:?} {no_wrap:?} of {a:?} and {b:?}: {result:?}");
                    }
                });
            }
        }
    }
}

#[test]
fn index_operations_at_both_widths() {
    for operation in operations() {
        for_each_pair(&extremes(), |a, b, pairs| {
            for width in [32, 64] {
                let range = operation.apply_to_indices(a, b).truncated(width);
                for (x, y) in pairs {
                    let result = evaluate(operation, &x.trunc(width), &y.trunc(width), NoWrap::default());
                    assert!(result.is_none_or(|it| range.contains(&it)), "{operation:?} of {x:?} and {y:?} at {width}");
                }
            }
        });
    }
}

#[test]
fn comparisons() {
    use CmpIPredicate::*;
    for numbers in samples() {
        for_each_pair(&numbers, |a, b, pairs| {
            for predicate in [Eq, Ne, Slt, Sle, Sgt, Sge, Ult, Ule, Ugt, Uge] {
                let Some(answer) = compare(predicate, a, b) else { continue };
                for (x, y) in pairs {
                    let sign = if matches!(predicate, Slt | Sle | Sgt | Sge) { Signed } else { Unsigned };
                    let (x, y) = (read(sign, x), read(sign, y));
                    let actual = match predicate {
                        Eq => x == y,
                        Ne => x != y,
                        Slt | Ult => x < y,
                        Sle | Ule => x <= y,
                        Sgt | Ugt => x > y,
                        Sge | Uge => x >= y,
                    };
                    assert_eq!(answer, actual, "{predicate:?} of {a:?} and {b:?}");
                }
            }
        });
    }
}

#[test]
fn casts() {
    for (range, members) in [all_of_width(1), all_of_width(4), extremes()].iter().flat_map(|it| ranges(it)) {
        for (sign, width) in [1, 2, 3, 4, 5, 32, 64, 130].into_iter().flat_map(|it| [(Signed, it), (Unsigned, it)]) {
            let resized = range.resized(sign, width);
            assert!(members.iter().all(|it| resized.contains(&sign.resize(it, width))), "{range:?} to {width}");
        }
    }
}
