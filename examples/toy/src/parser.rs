//! A recursive-descent parser from tokens to the syntax tree.

use stratir::{Context, Diagnostic, Location, Result, Source};

use crate::ast::{Body, Expression, ExpressionKind, Function, Item, Statement, Variable};
use crate::lexer::{self, Kind, Token};

/// How deep brackets and operators may nest, which bounds every recursion over the tree.
const MAX_DEPTH: usize = 200;
const KEYWORDS: [&str; 5] = ["def", "extern", "return", "struct", "var"];
/// From the loosest to the tightest.
const OPERATORS: [&str; 3] = ["+", "*", "."];

pub fn parse<'s>(context: &Context, source: &'s Source) -> Result<Vec<Item<'s>>> {
    let mut parser = Parser { context, tokens: lexer::tokens(context, source)?, next: 0, depth: 0 };
    let mut items = Vec::new();
    while parser.peek().kind != Kind::End {
        items.push(parser.item()?);
    }
    Ok(items)
}

struct Parser<'c, 's> {
    context: &'c Context,
    tokens: Vec<Token<'s>>,
    next: usize,
    depth: usize,
}

impl<'s> Parser<'_, 's> {
    fn peek(&self) -> Token<'s> {
        self.tokens[self.next]
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        self.next += usize::from(found);
        found
    }

    fn error(&self, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.context, location)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        let token = self.peek();
        let found = if token.kind == Kind::End { "the end of the file".into() } else { format!("`{}`", token.text) };
        self.error(token.location, format!("expected {what}, found {found}"))
    }

    fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Result<&'s str> {
        let token = self.peek();
        if token.kind != kind || KEYWORDS.contains(&token.text) {
            return Err(self.expected(what));
        }
        self.next += 1;
        Ok(token.text)
    }

    /// Items separated by commas, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items between braces, each ended by a semicolon.
    fn block<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("{")?;
        let mut items = Vec::new();
        while !self.eat("}") {
            if !self.eat(";") {
                items.push(item(self)?);
                self.expect(";")?;
            }
        }
        Ok(items)
    }

    fn item(&mut self) -> Result<Item<'s>> {
        let location = self.peek().location;
        if self.eat("struct") {
            let name = self.take(Kind::Word, "the struct's name")?;
            return Ok(Item::Struct { name, fields: self.block(Self::variable)?, location });
        }
        let is_extern = self.eat("extern");
        if !self.eat("def") {
            return Err(self.expected("`def`, `extern def` or `struct`"));
        }
        let name = self.take(Kind::Word, "the function's name")?;
        self.expect("(")?;
        let parameters = self.list(")", Self::variable)?;
        let body = if is_extern {
            let result = self.eat("->").then(|| self.take(Kind::Word, "a type")).transpose()?;
            self.expect(";")?;
            Body::Extern(result)
        } else {
            Body::Block(self.block(Self::statement)?)
        };
        Ok(Item::Function(Function { name, parameters, body, location }))
    }

    /// Whether two words come next, as in `var x` or `Pair x`.
    fn at_declaration(&self) -> bool {
        self.peek().kind == Kind::Word && self.tokens[self.next + 1].kind == Kind::Word
    }

    fn variable(&mut self) -> Result<Variable<'s>> {
        let location = self.peek().location;
        let is_typed = !self.eat("var") && self.at_declaration();
        let type_name = is_typed.then(|| self.take(Kind::Word, "a type")).transpose()?;
        Ok(Variable { name: self.take(Kind::Word, "a name")?, type_name, shape: None, location })
    }

    fn statement(&mut self) -> Result<Statement<'s>> {
        let start = self.peek();
        if self.eat("return") {
            let value = (self.peek().text != ";").then(|| self.expression(0)).transpose()?;
            return Ok(Statement::Return(value, start.location));
        }
        if start.text != "var" && !self.at_declaration() {
            return self.expression(0).map(Statement::Evaluate);
        }
        let mut variable = self.variable()?;
        if variable.type_name.is_none() && self.eat("<") {
            variable.shape = Some(self.list(">", Self::size)?).filter(|shape| !shape.is_empty());
        }
        self.expect("=")?;
        Ok(Statement::Declare(variable, self.expression(0)?))
    }

    fn size(&mut self) -> Result<i64> {
        let size = self.peek().text.parse().ok().filter(|&size| size > 0);
        let size = size.ok_or_else(|| self.expected("a size, which is a whole number above 0"))?;
        self.next += 1;
        Ok(size)
    }

    fn descend(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            let error = self.error(self.peek().location, format!("an expression may nest at most {MAX_DEPTH} deep"));
            return Err(error.help("give a part of it a name with `var`"));
        }
        Ok(())
    }

    /// An expression whose operators bind at least as tightly as `OPERATORS[level]`.
    fn expression(&mut self, level: usize) -> Result<Expression<'s>> {
        let depth = self.depth;
        self.descend()?;
        let mut left = self.primary()?;
        while let Some(found) = (level..OPERATORS.len()).find(|&at| self.eat(OPERATORS[at])) {
            self.descend()?;
            let (location, right) = (self.peek().location, self.expression(found + 1)?);
            left = Expression { kind: ExpressionKind::Binary(OPERATORS[found], Box::new([left, right])), location };
        }
        self.depth = depth;
        Ok(left)
    }

    fn primary(&mut self) -> Result<Expression<'s>> {
        let Token { kind, text, location } = self.peek();
        let kind = if self.eat("(") {
            let inner = self.expression(0)?;
            return self.expect(")").map(|()| inner);
        } else if self.eat("{") {
            ExpressionKind::Struct(self.list("}", |parser| parser.expression(0))?)
        } else if text == "[" {
            let mut values = Vec::new();
            ExpressionKind::Tensor(self.tensor(&mut values)?, values)
        } else if kind == Kind::Number {
            ExpressionKind::Number(self.number()?, text)
        } else {
            let name = self.take(Kind::Word, "an expression")?;
            match self.eat("(") {
                true => ExpressionKind::Call(name, self.list(")", |parser| parser.expression(0))?),
                false => ExpressionKind::Variable(name),
            }
        };
        Ok(Expression { kind, location })
    }

    fn number(&mut self) -> Result<f64> {
        let Token { text, location, .. } = self.peek();
        let value = self.take(Kind::Number, "a number or `[`")?.parse().ok().filter(|value: &f64| value.is_finite());
        value.ok_or_else(|| self.error(location, format!("`{text}` is not a number that an f64 can hold")))
    }

    /// Adds the numbers of a nested literal to `values`, and gives its shape.
    fn tensor(&mut self, values: &mut Vec<f64>) -> Result<Vec<i64>> {
        let location = self.peek().location;
        if !self.eat("[") {
            values.push(self.number()?);
            return Ok(Vec::new());
        }
        self.descend()?;
        let parts = self.list("]", |parser| parser.tensor(values))?;
        self.depth -= 1;
        match parts.first() {
            Some(first) if parts.iter().all(|part| part == first) => Ok([&[parts.len() as i64], &first[..]].concat()),
            Some(_) => Err(self.error(location, "the rows of this literal differ in shape")),
            None => Err(self.error(location, "a literal needs at least one number")),
        }
    }
}
