//! Reading affine expressions, maps and integer sets.

use foldhash::HashMap;

use super::{Parser, TokenKind, ValueRef};
use crate::Result;
use crate::affine::{AffineExpr, AffineMap, Constraint, IntegerSet};

/// Reads a dimension or symbol if one is next.
type Variable<'a, 's> = &'a mut dyn FnMut(&mut Parser<'s>) -> Result<Option<AffineExpr>>;

/// The names that a map or set declares.
#[derive(Default)]
struct Declared<'s> {
    names: HashMap<&'s str, AffineExpr>,
    dims: u32,
    symbols: u32,
}

impl<'s> Declared<'s> {
    fn parse(parser: &mut Parser<'s>) -> Result<Self> {
        let mut names = HashMap::default();
        let mut declare = |parser: &mut Parser<'s>, open, close, make: fn(u32) -> AffineExpr| {
            let mut count = 0;
            parser.list(open, close, |parser| {
                let (position, name) = (parser.position(), parser.word()?);
                count += 1;
                match names.insert(name, make(count - 1)) {
                    Some(_) => Err(parser.error_at(position, format!("`{name}` is declared twice"))),
                    None => Ok(()),
                }
            })?;
            Ok(count)
        };
        let dims = declare(parser, "(", ")", AffineExpr::dim)?;
        let symbols = if parser.at("[") { declare(parser, "[", "]", AffineExpr::symbol)? } else { 0 };
        Ok(Self { names, dims, symbols })
    }

    fn expression(&self, parser: &mut Parser<'s>) -> Result<AffineExpr> {
        parser.affine_sum(&mut |parser| {
            if parser.kind() != TokenKind::Word {
                return Ok(None);
            }
            let unknown = || parser.error(format!("`{}` is not a dimension or symbol here", parser.peek()));
            let variable = self.names.get(parser.peek()).ok_or_else(unknown)?;
            parser.advance();
            Ok(Some(variable.clone()))
        })
    }
}

impl<'s> Parser<'s> {
    /// `(d0)[s0] -> (d0 + s0)`
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let declared = Declared::parse(self)?;
        self.expect("->")?;
        let results = self.list("(", ")", |parser| declared.expression(parser))?;
        Ok(AffineMap::new(declared.dims, declared.symbols, results))
    }

    /// `(d0)[s0] : (d0 - s0 >= 0)`
    pub fn integer_set(&mut self) -> Result<IntegerSet> {
        let declared = Declared::parse(self)?;
        self.expect(":")?;
        let constraints = self.list("(", ")", |parser| {
            let left = declared.expression(parser)?;
            if !["<", ">", "="].contains(&parser.peek()) {
                return Err(parser.unexpected("`>=`, `<=` or `==`"));
            }
            let relation = parser.advance();
            parser.expect("=")?;
            let right = declared.expression(parser)?;
            Ok(Constraint {
                expr: if relation == "<" { right - left } else { left - right },
                is_equality: relation == "=",
            })
        })?;
        Ok(IntegerSet::new(declared.dims, declared.symbols, constraints))
    }

    /// An expression over values, such as `%i + symbol(%n) * 2`. Values not yet in `dims` or `symbols` are added.
    ///
    /// A value that has been marked as a symbol once stays one.
    pub fn affine_expr_of_values(
        &mut self,
        dims: &mut Vec<ValueRef<'s>>,
        symbols: &mut Vec<ValueRef<'s>>,
    ) -> Result<AffineExpr> {
        self.affine_sum(&mut |parser| {
            let is_symbol = parser.eat("symbol");
            if !is_symbol && parser.kind() != TokenKind::Value {
                return Ok(None);
            }
            let value = if is_symbol { parser.between("(", ")", Self::operand)? } else { parser.operand()? };
            let is_symbol = is_symbol || symbols.contains(&value);
            let list = if is_symbol { &mut *symbols } else { &mut *dims };
            let position = list.iter().position(|known| *known == value).unwrap_or(list.len());
            list.extend((position == list.len()).then_some(value));
            Ok(Some(if is_symbol { AffineExpr::symbol(position as u32) } else { AffineExpr::dim(position as u32) }))
        })
    }

    fn affine_sum(&mut self, variable: Variable<'_, 's>) -> Result<AffineExpr> {
        let mut sum = self.affine_product(variable)?;
        while self.at("+") || self.at("-") {
            let (sign, term) = (self.advance(), self.affine_product(variable)?);
            sum = if sign == "+" { sum + term } else { sum - term };
        }
        Ok(sum)
    }

    fn affine_product(&mut self, variable: Variable<'_, 's>) -> Result<AffineExpr> {
        let mut left = self.affine_operand(variable)?;
        while ["*", "floordiv", "ceildiv", "mod"].contains(&self.peek()) {
            let (position, operator, right) = (self.position(), self.advance(), self.affine_operand(variable)?);
            if !(right.is_symbolic_or_constant() || operator == "*" && left.is_symbolic_or_constant()) {
                let which = if operator == "*" { "one side" } else { "the right side" };
                return Err(self.error_at(
                    position,
                    format!("this is not affine: {which} of `{operator}` must be free of dimensions"),
                ));
            }
            left = match operator {
                "*" => left * right,
                "floordiv" => left.floor_div(right),
                "ceildiv" => left.ceil_div(right),
                _ => left.modulo(right),
            };
        }
        Ok(left)
    }

    fn affine_operand(&mut self, variable: Variable<'_, 's>) -> Result<AffineExpr> {
        if self.at("(") {
            return self.nested(|parser| parser.between("(", ")", |parser| parser.affine_sum(variable)));
        }
        if self.eat("-") {
            let is_minimum = self.eat("9223372036854775808");
            return if is_minimum {
                Ok(AffineExpr::constant(i64::MIN))
            } else {
                Ok(-self.nested(|parser| parser.affine_operand(variable))?)
            };
        }
        if self.kind() == TokenKind::Integer {
            return Ok(AffineExpr::constant(self.integer()?));
        }
        variable(self)?.ok_or_else(|| self.unexpected("an affine expression"))
    }
}
