//! The syntax tree, which borrows its names from the source, and its dump.

use stratir::{Context, Location, LocationKind};

pub enum Item<'s> {
    Struct { name: &'s str, fields: Vec<Variable<'s>>, location: Location },
    Function(Function<'s>),
}

pub struct Function<'s> {
    pub name: &'s str,
    pub parameters: Vec<Variable<'s>>,
    pub body: Body<'s>,
    pub location: Location,
}

pub enum Body<'s> {
    Block(Vec<Statement<'s>>),
    /// The host supplies the function; this is the name of its result type.
    Extern(Option<&'s str>),
}

/// A local variable, a parameter or a field.
pub struct Variable<'s> {
    pub name: &'s str,
    /// `int`, `ptr` or a struct's name.
    pub type_name: Option<&'s str>,
    pub shape: Option<Vec<i64>>,
    pub location: Location,
}

pub enum Statement<'s> {
    Declare(Variable<'s>, Expression<'s>),
    Return(Option<Expression<'s>>, Location),
    Evaluate(Expression<'s>),
}

pub struct Expression<'s> {
    pub kind: ExpressionKind<'s>,
    pub location: Location,
}

pub enum ExpressionKind<'s> {
    /// The text is kept because an `f64` cannot hold every `int`.
    Number(f64, &'s str),
    Tensor(Vec<i64>, Vec<f64>),
    Struct(Vec<Expression<'s>>),
    Variable(&'s str),
    Binary(&'s str, Box<[Expression<'s>; 2]>),
    Call(&'s str, Vec<Expression<'s>>),
}

/// The tree as indented text, a node a line.
pub fn dump(context: &Context, items: &[Item]) -> String {
    let mut dump = Dump { context, text: String::new() };
    dump.line(1, "Module:");
    items.iter().for_each(|item| dump.item(item));
    dump.text
}

struct Dump<'a> {
    context: &'a Context,
    text: String,
}

impl Dump<'_> {
    fn line(&mut self, depth: usize, text: &str) {
        self.text += &format!("{}{text}\n", "  ".repeat(depth));
    }

    fn located(&mut self, depth: usize, text: &str, location: Location) {
        let LocationKind::File(place) = location.kind(self.context) else { return self.line(depth, text) };
        self.line(depth, &format!("{text} @{}:{}:{}", place.file.as_str(self.context), place.start.0, place.start.1));
    }

    fn item(&mut self, item: &Item) {
        match item {
            Item::Struct { name, fields, location } => {
                self.located(2, &format!("Struct: {name}"), *location);
                self.line(3, "Variables: [");
                fields.iter().for_each(|field| self.variable(4, field));
                self.line(3, "]");
            }
            Item::Function(Function { name, parameters, body, location }) => {
                self.line(2, "Function");
                self.located(3, &format!("Proto '{name}'"), *location);
                self.line(3, &format!("Params: [{}]", list(parameters.iter().map(|parameter| parameter.name))));
                match body {
                    Body::Extern(result) => self.line(3, &format!("Extern -> {}", result.unwrap_or("(void)"))),
                    Body::Block(statements) => {
                        self.line(3, "Block {");
                        statements.iter().for_each(|statement| self.statement(4, statement));
                        self.line(3, "} // Block");
                    }
                }
            }
        }
    }

    fn variable(&mut self, depth: usize, variable: &Variable) {
        let ty = variable.type_name.map_or_else(|| list(variable.shape.iter().flatten()), str::to_owned);
        self.located(depth, &format!("VarDecl {}<{ty}>", variable.name), variable.location);
    }

    fn statement(&mut self, depth: usize, statement: &Statement) {
        match statement {
            Statement::Declare(variable, value) => {
                self.variable(depth, variable);
                self.expression(depth + 1, value);
            }
            Statement::Return(value, _) => {
                self.line(depth, "Return");
                match value {
                    Some(value) => self.expression(depth + 1, value),
                    None => self.line(depth + 1, "(void)"),
                }
            }
            Statement::Evaluate(value) => self.expression(depth, value),
        }
    }

    fn expression(&mut self, depth: usize, expression: &Expression) {
        let (head, children): (_, &[_]) = match &expression.kind {
            ExpressionKind::Number(value, _) => (tensor(&[], &[*value]), &[]),
            ExpressionKind::Tensor(shape, values) => (format!("Literal: {}", tensor(shape, values)), &[]),
            ExpressionKind::Variable(name) => (format!("var: {name}"), &[]),
            ExpressionKind::Binary(operator, sides) => (format!("BinOp: {operator}"), &**sides),
            ExpressionKind::Call("print", arguments) => ("Print [".to_owned(), arguments),
            ExpressionKind::Call(name, arguments) => (format!("Call '{name}' ["), arguments),
            ExpressionKind::Struct(fields) => {
                self.text += &format!("{}Struct Literal: ", "  ".repeat(depth));
                fields.iter().for_each(|field| self.expression(depth + 1, field));
                return self.located(depth, "", expression.location);
            }
        };
        self.located(depth, &head, expression.location);
        children.iter().for_each(|child| self.expression(depth + 1, child));
        if let ExpressionKind::Call(..) = expression.kind {
            self.line(depth, "]");
        }
    }
}

fn list(items: impl IntoIterator<Item: ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Writes `<2>[ 1.000000e+00, 2.000000e+00]`.
fn tensor(shape: &[i64], values: &[f64]) -> String {
    let [count, inner @ ..] = shape else {
        let text = format!("{:.6e}", values[0]);
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        return format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or_default());
    };
    let parts = values.chunks(values.len() / *count as usize).map(|part| tensor(inner, part));
    format!("<{}>[ {}]", list(shape), list(parts))
}
