//! Whether linear constraints have an integer solution.
//!
//! Equalities are solved exactly. Inequalities go through Fourier-Motzkin elimination, rounded to integers at each
//! step, which may see a solution where there is none, but never misses one.

/// A constant, and then a coefficient for each variable. All the rows of a system are equally long.
pub type Row = Vec<i128>;

/// The most inequalities that one elimination may leave.
const ROW_LIMIT: usize = 512;

/// False only if no integers make all of `zero` zero and none of `non_negative` negative.
pub fn may_be_solvable(zero: Vec<Row>, non_negative: Vec<Row>) -> bool {
    solve(zero, non_negative).unwrap_or(true)
}

/// The greatest common divisor of the coefficients, which is zero if they all are.
fn divisor(row: &Row) -> Option<i128> {
    let gcd = |mut a: u128, mut b: u128| {
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a
    };
    row[1..].iter().fold(0, |common, number| gcd(number.unsigned_abs(), common)).try_into().ok()
}

fn combine(a: &Row, times_a: i128, b: &Row, times_b: i128) -> Option<Row> {
    a.iter().zip(b).map(|(a, b)| a.checked_mul(times_a)?.checked_add(b.checked_mul(times_b)?)).collect()
}

/// `None` on overflow, or past the limit.
fn solve(mut zero: Vec<Row>, mut rows: Vec<Row>) -> Option<bool> {
    while let Some(mut equation) = zero.pop() {
        let common = divisor(&equation)?;
        if equation[0].checked_rem(common).unwrap_or(equation[0]) != 0 {
            return Some(false);
        }
        let used = (1..equation.len()).filter(|&column| equation[column] != 0);
        let Some(pivot) = used.min_by_key(|&column| equation[column].unsigned_abs()) else { continue };
        equation.iter_mut().for_each(|number| *number /= common);
        if equation[pivot].unsigned_abs() == 1 {
            for row in zero.iter_mut().chain(&mut rows).filter(|row| row[pivot] != 0) {
                *row = combine(row, 1, &equation, row[pivot].checked_mul(-equation[pivot])?)?;
            }
            continue;
        }
        // A step of Euclid's algorithm, as a change of variables that maps the integers onto themselves.
        let mut quotients: Row = equation.iter().map(|number| number / equation[pivot]).collect();
        quotients[pivot] = 0;
        zero.push(equation);
        for row in zero.iter_mut().chain(&mut rows) {
            *row = combine(row, 1, &quotients, row[pivot].checked_neg()?)?;
        }
    }
    eliminate(rows)
}

fn eliminate(mut rows: Vec<Row>) -> Option<bool> {
    loop {
        for row in &mut rows {
            match divisor(row)? {
                0 if row[0] < 0 => return Some(false),
                0 => row.clear(),
                1 => {}
                common => row.iter_mut().for_each(|number| *number = number.div_euclid(common)),
            }
        }
        rows.retain(|row| !row.is_empty());
        // Of parallel constraints the tightest sorts first, and stays.
        rows.sort_unstable_by(|a, b| (&a[1..], a[0]).cmp(&(&b[1..], b[0])));
        rows.dedup_by(|a, b| a[1..] == b[1..]);
        let costs = (1..rows.first().map_or(0, Vec::len)).filter_map(|column| {
            let count = |sign| rows.iter().filter(|row| row[column].signum() == sign).count();
            let (lower, upper) = (count(1), count(-1));
            // Elimination loses nothing if every coefficient is a unit.
            let is_lossy = rows.iter().any(|row| row[column].unsigned_abs() > 1);
            (lower + upper > 0).then_some((is_lossy, lower * upper, column))
        });
        let Some((_, made, column)) = costs.min() else { return Some(true) };
        let bounds: Vec<Row> = rows.extract_if(.., |row| row[column] != 0).collect();
        if rows.len() + made > ROW_LIMIT {
            return None;
        }
        for lower in bounds.iter().filter(|row| row[column] > 0) {
            for upper in bounds.iter().filter(|row| row[column] < 0) {
                rows.push(combine(lower, upper[column].checked_neg()?, upper, lower[column])?);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_solution_is_missed_and_most_absences_are_proved() {
        let mut seed = 1_u64;
        let mut number = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            i128::from(seed >> 33) % 11 - 5
        };
        let (mut absent, mut proved) = (0, 0);
        for round in 0..2000 {
            let mut random = |count| (0..count).map(|_| vec![number(), number(), number()]).collect::<Vec<Row>>();
            let (zero, mut rows) = (random(round % 2), random(3));
            rows.extend([vec![4, 1, 0], vec![4, -1, 0], vec![4, 0, 1], vec![4, 0, -1]]);
            let holds = |x: i128, y: i128| {
                let at = |row: &Row| row[0] + row[1] * x + row[2] * y;
                zero.iter().all(|row| at(row) == 0) && rows.iter().all(|row| at(row) >= 0)
            };
            let exists = (-4..=4).any(|x| (-4..=4).any(|y| holds(x, y)));
            let answer = may_be_solvable(zero.clone(), rows.clone());
            assert!(answer || !exists, "{zero:?} {rows:?}");
            absent += usize::from(!exists);
            proved += usize::from(!answer);
        }
        assert!(proved * 10 > absent * 9, "{proved} of {absent}");
    }

    #[test]
    fn overflow_proves_nothing() {
        assert!(may_be_solvable(vec![], vec![vec![i128::MAX, 3, 2], vec![i128::MAX, -2, -3]]));
    }
}
