//! The text of expressions, maps and sets.

use std::fmt::{self, Write};

use super::AffineOperator::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind, AffineMap, Constraint, IntegerSet, descend};

type Namer<'a> = dyn FnMut(&mut dyn Write, bool, u32) -> fmt::Result + 'a;

impl AffineExpr {
    /// Prints the expression, leaving each dimension and symbol to `name(out, is_symbol, position)`.
    #[doc(hidden)]
    pub fn write(&self, out: &mut dyn Write, name: &mut Namer<'_>) -> fmt::Result {
        Printer { out, name }.bare(self)
    }
}

struct Printer<'a, 'n> {
    out: &'a mut dyn Write,
    name: &'a mut Namer<'n>,
}

impl Printer<'_, '_> {
    fn bare(&mut self, expr: &AffineExpr) -> fmt::Result {
        let (operator, lhs, rhs) = match expr.kind() {
            AffineExprKind::Dim(position) => return (self.name)(self.out, false, position),
            AffineExprKind::Symbol(position) => return (self.name)(self.out, true, position),
            AffineExprKind::Constant(value) => return self.out.write_str(itoa::Buffer::new().format(value)),
            AffineExprKind::Binary(operator, lhs, rhs) => (operator, lhs, rhs),
        };
        descend(|| {
            let spelling = match operator {
                Add => return self.bare(lhs).and_then(|()| self.later_term(rhs)),
                Mul if rhs.as_constant() == Some(-1) => return self.out.write_char('-').and_then(|()| self.tight(lhs)),
                Mul => " * ",
                Mod => " mod ",
                FloorDiv => " floordiv ",
                CeilDiv => " ceildiv ",
            };
            self.tight(lhs)?;
            self.out.write_str(spelling)?;
            self.tight(rhs)
        })
    }

    fn tight(&mut self, expr: &AffineExpr) -> fmt::Result {
        if !matches!(expr.kind(), AffineExprKind::Binary(..)) {
            return self.bare(expr);
        }
        self.out.write_char('(')?;
        self.bare(expr)?;
        self.out.write_char(')')
    }

    /// Prints a term after the first, with its sign. `i64::MIN` has no opposite, so it is always added.
    fn later_term(&mut self, term: &AffineExpr) -> fmt::Result {
        let negative = -i64::MAX..0;
        match (term.as_constant(), term.with_constant(Mul)) {
            (Some(value), _) if negative.contains(&value) => write!(self.out, " - {}", -value),
            (_, Some((base, -1))) => {
                self.out.write_str(" - ")?;
                if base.as_binary(Add).is_some() { self.tight(base) } else { self.bare(base) }
            }
            (_, Some((base, factor))) if negative.contains(&factor) => {
                self.out.write_str(" - ")?;
                self.tight(base)?;
                write!(self.out, " * {}", -factor)
            }
            _ => {
                self.out.write_str(" + ")?;
                self.bare(term)
            }
        }
    }
}

fn list(
    f: &mut fmt::Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: fmt::Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

fn inputs(f: &mut fmt::Formatter<'_>, dims: usize, symbols: usize) -> fmt::Result {
    list(f, "(", (0..).take(dims).map(AffineExpr::dim), ")")?;
    if symbols == 0 { Ok(()) } else { list(f, "[", (0..).take(symbols).map(AffineExpr::symbol), "]") }
}

impl fmt::Display for AffineExpr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &mut |out, is_symbol, position| {
            out.write_char(if is_symbol { 's' } else { 'd' })?;
            out.write_str(itoa::Buffer::new().format(position))
        })
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        inputs(f, self.dim_count(), self.symbol_count())?;
        list(f, " -> (", self.results(), ")")
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} 0", self.expr, if self.is_equality { "==" } else { ">=" })
    }
}

impl fmt::Display for IntegerSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        inputs(f, self.dim_count(), self.symbol_count())?;
        list(f, " : (", self.constraints(), ")")
    }
}

macro_rules! debug_as_text {
    ($($name:ty),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
debug_as_text!(AffineExpr, AffineMap, Constraint, IntegerSet);
