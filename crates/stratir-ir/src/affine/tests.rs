use std::hash::{BuildHasher, RandomState};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::*;

const DYNAMIC: i64 = i64::MIN;

fn d(position: u32) -> AffineExpr {
    AffineExpr::dim(position)
}

fn s(position: u32) -> AffineExpr {
    AffineExpr::symbol(position)
}

#[test]
fn operators_simplify_and_print() {
    for (expr, text) in [
        (d(0) - d(1) * 2 + s(0), "d0 - d1 * 2 + s0"),
        (d(1) + d(0), "d0 + d1"),
        (s(0) + 2 + d(0), "d0 + s0 + 2"),
        (d(0) * 3 - d(0), "d0 * 2"),
        (d(0) - (d(1) + s(0)), "d0 - (d1 + s0)"),
        (-d(0).modulo(2), "-(d0 mod 2)"),
        (d(0) - d(0).floor_div(s(0)) * s(0), "d0 mod s0"),
        ((d(0) * 4 + d(1)).floor_div(2), "d0 * 2 + d1 floordiv 2"),
        ((d(0) * 4 + d(1)).ceil_div(2), "(d0 * 4 + d1) ceildiv 2"),
        ((d(0) * 4 + d(1).modulo(6)).modulo(2), "d1 mod 2"),
        (AffineExpr::constant(5).modulo(-2), "5 mod -2"),
        (d(0) + i64::MAX + 1, "d0 + 9223372036854775807 + 1"),
        (d(0) + i64::MIN, "d0 + -9223372036854775808"),
    ] {
        assert_eq!(expr.to_string(), text);
    }
}

#[test]
fn simplify_collects_and_cancels() {
    for (expr, text) in [
        (d(0) + d(1) + d(0), "d0 * 2 + d1"),
        ((d(0) * 2 + d(1) * 6).ceil_div(4), "(d0 + d1 * 3) ceildiv 2"),
        (d(0).modulo(4) + d(0).floor_div(4) * 4, "d0"),
        ((d(0) * s(0) + s(0)).floor_div(s(0)), "d0 + 1"),
        ((s(0).ceil_div(2) + s(0) * 5).ceil_div(s(0)), "6"),
        ((s(0).floor_div(2) + s(0).floor_div(s(1))).floor_div(s(0)), "(s0 floordiv 2 + s0 floordiv s1) floordiv s0"),
        ((s(1) - s(1).modulo(s(0))).modulo(s(0)), "0"),
    ] {
        assert_eq!(expr.simplify().to_string(), text);
    }
}

#[test]
fn forms_share_their_locals() {
    let mut flattener = Flattener::default();
    let remainder = flattener.flatten(&d(0).modulo(4)).unwrap();
    let quotient = flattener.flatten(&(d(0) * 2).floor_div(8)).unwrap();
    assert!(remainder.terms().eq([(Variable::Dim(0), 1), (Variable::Local(0), -4)]));
    assert!(quotient.terms().eq([(Variable::Local(0), 1)]));
    flattener.flatten(&d(0).ceil_div(4)).unwrap();
    assert_eq!(flattener.locals()[1].clone().floor_division, flattener.flatten(&(d(0) + 3)).zip(Some(4)));
}

#[test]
fn maps_compose_and_invert() {
    let rotate = AffineMap::permutation(&[1, 2, 0]).unwrap();
    assert!(!rotate.is_identity() && rotate.inverse_permutation().unwrap().compose(&rotate).is_identity());
    let projection = rotate.slice(0..2);
    assert!(projection.is_projected_permutation() && !projection.is_permutation());
    assert_eq!(projection.inverse_permutation(), None);
    assert_eq!(AffineMap::permutation(&[1, 1]), None);
    let (outer, inner) = (AffineMap::new(1, 1, vec![d(0) * s(0)]), AffineMap::new(2, 1, vec![d(1) + s(0)]));
    assert_eq!(outer.compose(&inner).to_string(), "(d0, d1)[s0, s1] -> ((d1 + s1) * s0)");
}

#[test]
fn sets_print_and_hold_points() {
    let constraints = [(d(0) - s(0), false), (d(0), true)].map(|(expr, is_equality)| Constraint { expr, is_equality });
    let set = IntegerSet::new(1, 1, constraints.into());
    assert_eq!(set.to_string(), "(d0)[s0] : (d0 - s0 >= 0, d0 == 0)");
    assert_eq!((set.contains(&[0], &[-1]), set.contains(&[1], &[0])), (Some(true), Some(false)));
    assert_eq!(set.substitute(&[], &[3.into()], 1, 0).to_string(), "(d0) : (d0 - 3 >= 0, d0 == 0)");
}

#[test]
fn strides_come_from_layouts() {
    assert_eq!(strides_and_offset(&AffineMap::identity(3), &[2, DYNAMIC, 5]), Some((vec![DYNAMIC, 5, 1], 0)));
    assert_eq!(strides_and_offset(&AffineMap::new(1, 0, vec![d(0).floor_div(2)]), &[8]), None);
    assert_eq!(strides_and_offset(&AffineMap::permutation(&[1, 0]).unwrap(), &[2, 2]), None);
    for (strides, offset) in [(vec![DYNAMIC, 4, 1], DYNAMIC), (vec![0, -3, DYNAMIC], 7)] {
        assert_eq!(strides_and_offset(&AffineMap::strided(&strides, offset), &[2; 3]), Some((strides, offset)));
    }
}

#[test]
fn a_long_sum_does_not_overflow_the_stack() {
    let build = || (2..200_002).fold(AffineExpr::constant(0), |sum, divisor| sum + d(0).floor_div(divisor));
    let (first, second, hasher) = (build(), build(), RandomState::new());
    assert!(first == second && hasher.hash_one(&first) == hasher.hash_one(&second));
    assert_eq!(first.to_string().matches(" + ").count(), 199_999);
    assert_eq!(first.walk().count(), 799_999);
    assert_eq!(first.evaluate(&[4], &[]), Some(4));
    assert_eq!(first.substitute(&[4.into()], &[]).as_constant(), Some(4));
    assert!(first.simplify() == second);
}

/// Trees with no rewrite applied.
fn trees(constants: impl Strategy<Value = i64> + 'static) -> impl Strategy<Value = AffineExpr> {
    let leaf = prop_oneof![(0..2u32).prop_map(d), (0..2u32).prop_map(s), constants.prop_map(AffineExpr::constant)];
    leaf.prop_recursive(5, 24, 2, |inner| {
        let operator = prop::sample::select(vec![Add, Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv]);
        (operator, inner.clone(), inner).prop_map(|(operator, lhs, rhs)| AffineExpr::node(operator, lhs, rhs))
    })
}

fn rebuild(tree: &AffineExpr) -> AffineExpr {
    match tree.kind() {
        AffineExprKind::Binary(operator, lhs, rhs) => AffineExpr::binary(operator, rebuild(lhs), rebuild(rhs)),
        _ => tree.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rewrites_keep_the_value(tree in trees(-4..9i64), dims in [-9..9i64, -9..9], symbols in [1..6i64, 1..6]) {
        if let Some(value) = tree.evaluate(&dims, &symbols) {
            let built = rebuild(&tree);
            prop_assert_eq!(built.evaluate(&dims, &symbols), Some(value));
            prop_assert_eq!(built.simplify().evaluate(&dims, &symbols), Some(value));
            prop_assert!(value.unsigned_abs().is_multiple_of(built.largest_known_divisor()));
        }
    }

    #[test]
    fn extreme_constants_never_wrap(tree in trees(prop::sample::select(vec![i64::MIN, i64::MAX, 1 << 62, -1, 0, 2]))) {
        let built = rebuild(&tree);
        let values = [&tree, &built, &built.simplify()].map(|expr| expr.evaluate(&[0, 1], &[1, 2]));
        if let Some(expected) = values[0] {
            prop_assert!(values.into_iter().flatten().all(|value| value == expected));
        }
    }
}
