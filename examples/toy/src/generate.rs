//! Turns the syntax tree into ops of the Toy dialect.

use std::collections::HashMap;

use stratir::interfaces::Function as _;
use stratir::prelude::*;
use stratir::{DenseElements, Visibility};

use crate::ast::{Body, Expression, ExpressionKind, Function, Item, Statement, Variable};
use crate::dialect::{self as toy, compatible, unranked};

/// The most elements that a declared shape may have.
const MAX_ELEMENTS: i64 = 1 << 24;
const BUILT_IN: [&str; 3] = ["print", "transpose", "get_ptr"];

pub fn generate(context: &Context, items: &[Item]) -> Result<Ir> {
    let mut ir = Ir::new(context);
    let (module, pointer) = (ir.body(), toy::Pointer {}.intern(context));
    let mut generator = Generator {
        context,
        builder: Builder::at_end(&mut ir, module),
        types: HashMap::from([("int", Type::I64), ("ptr", pointer)]),
        structs: HashMap::new(),
        functions: HashMap::new(),
        variables: HashMap::new(),
    };
    for item in items {
        generator.builder.move_to(InsertionPoint::End(module));
        match item {
            Item::Struct { name, fields, location } => generator.define_struct(name, fields, *location)?,
            Item::Function(function) => generator.function(function)?,
        }
    }
    ir.verify().map(|()| ir)
}

/// A value, and the name of its struct if it is one: two structs with like fields are one type in the IR.
type Named<'a> = (Value, Option<&'a str>);

struct Generator<'a, 'ir> {
    context: &'a Context,
    builder: Builder<'ir>,
    types: HashMap<&'a str, Type>,
    structs: HashMap<&'a str, &'a [Variable<'a>]>,
    /// Each function so far, and the name of the struct that it returns.
    functions: HashMap<&'a str, (toy::Func, Option<&'a str>)>,
    variables: HashMap<&'a str, Named<'a>>,
}

impl<'a, 'ir> Generator<'a, 'ir> {
    /// The builder, set to give its ops this place in the source.
    fn at(&mut self, location: Location) -> &mut Builder<'ir> {
        self.builder.set_location(location);
        &mut self.builder
    }

    fn error(&self, location: Location, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.context, location)
    }

    fn unknown<'n>(&self, what: &str, name: &str, at: Location, known: impl Iterator<Item = &'n str>) -> Diagnostic {
        let mut known: Vec<_> = known.collect();
        known.sort_unstable();
        self.error(at, format!("no {what} `{name}` is defined before this")).suggest(name, known)
    }

    /// What has no type name is a tensor.
    fn ty(&self, name: Option<&str>, location: Location) -> Result<Type> {
        let Some(name) = name else { return Ok(unranked(self.context)) };
        self.types.get(name).copied().ok_or_else(|| self.unknown("type", name, location, self.types.keys().copied()))
    }

    fn types_of(&self, variables: &[Variable]) -> Result<Vec<Type>> {
        variables.iter().map(|variable| self.ty(variable.type_name, variable.location)).collect()
    }

    fn define_struct(&mut self, name: &'a str, fields: &'a [Variable<'a>], location: Location) -> Result<()> {
        let mut seen = std::collections::HashSet::new();
        if let Some(field) = fields.iter().find(|field| !seen.insert(field.name)) {
            return Err(self.error(field.location, format!("there is a field `{}` already", field.name)));
        }
        let ty = toy::Struct { fields: self.types_of(fields)? }.intern(self.context);
        if self.types.insert(name, ty).is_some() {
            return Err(self.error(location, format!("there is a type `{name}` already")));
        }
        self.structs.insert(name, fields);
        Ok(())
    }

    fn function(&mut self, function: &'a Function<'a>) -> Result<()> {
        let Function { name, ref parameters, ref body, location } = *function;
        if BUILT_IN.contains(&name) || self.functions.contains_key(name) {
            return Err(self.error(location, format!("there is a function `{name}` already")));
        }
        let (context, inputs) = (self.context, self.types_of(parameters)?);
        let func = toy::Func::create(self.at(location), Name::new(context, name), Type::function(context, &[], &[]));
        let (result, struct_name) = match body {
            Body::Extern(result) => {
                let result = result.map(|name| self.ty(Some(name), location)).transpose()?;
                if !inputs.iter().chain(&result).all(|&ty| ty == Type::I64 || ty.is::<toy::Pointer>(context)) {
                    return Err(self.error(location, "an extern function can only take and give `int` and `ptr`"));
                }
                (result, None)
            }
            Body::Block(statements) => {
                let entry = func.body(&self.builder).add_block(&mut self.builder, &inputs);
                self.builder.move_to(InsertionPoint::End(entry));
                self.variables.clear();
                for (parameter, value) in parameters.iter().zip(entry.arguments(&self.builder)) {
                    value.set_location(&mut self.builder, parameter.location);
                    self.declare(parameter, (value, parameter.type_name))?;
                }
                let result = self.statements(statements, location)?;
                (result.map(|it| self.generic_type(it.0)), result.and_then(|it| it.1))
            }
        };
        func.set_function_type(&mut self.builder, Type::function(context, &inputs, result.as_slice()));
        if name != "main" {
            func.set_visibility(&mut self.builder, Visibility::Private);
        }
        self.functions.insert(name, (func, struct_name));
        Ok(())
    }

    /// The value's type, without a shape.
    fn generic_type(&self, value: Value) -> Type {
        let ty = value.ty(&self.builder);
        if ty.is_tensor(self.context) { unranked(self.context) } else { ty }
    }

    fn declare(&mut self, variable: &Variable<'a>, value: Named<'a>) -> Result<()> {
        match self.variables.insert(variable.name, value) {
            Some(_) => Err(self.error(variable.location, format!("there is a variable `{}` already", variable.name))),
            None => Ok(()),
        }
    }

    /// Makes a function's body, and gives what it returns.
    fn statements(&mut self, statements: &'a [Statement<'a>], function: Location) -> Result<Option<Named<'a>>> {
        let (mut result, mut end) = (None, function);
        for (index, statement) in statements.iter().enumerate() {
            match statement {
                Statement::Declare(variable, value) => self.variable(variable, value)?,
                Statement::Evaluate(Expression { kind: ExpressionKind::Call(name, arguments), location }) => {
                    self.call(name, arguments, *location)?;
                }
                Statement::Evaluate(value) => _ = self.expression(value, None)?,
                Statement::Return(_, location) if index + 1 < statements.len() => {
                    return Err(self.error(*location, "`return` must be the last statement of its function"));
                }
                Statement::Return(value, location) => {
                    (result, end) = (value.as_ref().map(|value| self.expression(value, None)).transpose()?, *location);
                }
            }
        }
        toy::Return::create(self.at(end), result.map(|it| it.0).as_slice());
        Ok(result)
    }

    fn variable(&mut self, variable: &Variable<'a>, value: &'a Expression<'a>) -> Result<()> {
        let Variable { type_name, location, .. } = *variable;
        let named = match (&variable.shape, type_name) {
            (None, None) => self.expression(value, None)?,
            (None, Some(_)) => (self.typed(value, self.ty(type_name, location)?)?, type_name),
            (Some(shape), _) => {
                if shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size)) > MAX_ELEMENTS {
                    return Err(self.error(location, format!("a tensor has at most {MAX_ELEMENTS} elements")));
                }
                let input = self.typed(value, unranked(self.context))?;
                let ty = TensorType::new(shape, Type::F64).intern(self.context);
                (toy::Reshape::build(self.at(location), ty, input), None)
            }
        };
        self.declare(variable, named)
    }

    /// An expression that must be of type `ty`.
    fn typed(&mut self, expression: &'a Expression<'a>, ty: Type) -> Result<Value> {
        let (value, _) = self.expression(expression, Some(ty))?;
        self.check_type(value.ty(&self.builder), ty, expression.location).map(|()| value)
    }

    fn check_type(&self, found: Type, expected: Type, location: Location) -> Result<()> {
        if compatible(self.context, found, expected) {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|ty| ty.display(self.context));
        Err(self.error(location, format!("expected a `{expected}`, found a `{found}`")))
    }

    /// `wanted` is the type that the place calls for, from which literals take theirs.
    fn expression(&mut self, expression: &'a Expression<'a>, wanted: Option<Type>) -> Result<Named<'a>> {
        let location = expression.location;
        match &expression.kind {
            ExpressionKind::Variable(name) => {
                let unknown = || self.unknown("variable", name, location, self.variables.keys().copied());
                self.variables.get(name).copied().ok_or_else(unknown)
            }
            ExpressionKind::Binary(".", sides) => self.field(&sides[0], &sides[1]),
            ExpressionKind::Binary(operator, sides) => {
                let (lhs, rhs) = self.operands(sides, wanted)?;
                let ty = self.generic_type(lhs);
                let build = if *operator == "+" { toy::Add::build } else { toy::Mul::build };
                Ok((build(self.at(location), ty, lhs, rhs), None))
            }
            ExpressionKind::Call(name, arguments) => {
                let result = self.call(name, arguments, location)?;
                result.ok_or_else(|| self.error(location, format!("`{name}` gives no value")))
            }
            ExpressionKind::Number(..) | ExpressionKind::Tensor(..) | ExpressionKind::Struct(_) => {
                let value = self.constant(expression, wanted)?;
                Ok(match wanted.filter(|_| value.as_array(self.context).is_some()) {
                    Some(ty) => (toy::StructConstant::build(self.at(location), ty, value), None),
                    None => (toy::Constant::build(self.at(location), value), None),
                })
            }
        }
    }

    /// A plain number on either side takes the type of the other side.
    fn operands(&mut self, [left, right]: &'a [Expression<'a>; 2], wanted: Option<Type>) -> Result<(Value, Value)> {
        let is_number = |side: &Expression| matches!(side.kind, ExpressionKind::Number(..));
        let is_swapped = is_number(left) && !is_number(right);
        let (first, second) = if is_swapped { (right, left) } else { (left, right) };
        let (first, _) = self.expression(first, wanted)?;
        let second = self.typed(second, self.generic_type(first))?;
        Ok(if is_swapped { (second, first) } else { (first, second) })
    }

    fn constant(&self, expression: &Expression, wanted: Option<Type>) -> Result<Attribute> {
        let (context, location) = (self.context, expression.location);
        let dense = |shape: &[i64], values: &[f64]| -> Result<Attribute> {
            let ty = TensorType::new(shape, Type::F64).intern(context);
            let bytes: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            Ok(DenseElements::from_bytes(context, ty, bytes.as_slice().into())?.intern(context))
        };
        let value = match &expression.kind {
            ExpressionKind::Number(_, text) if wanted == Some(Type::I64) => {
                let value = text.parse().map_err(|_| self.error(location, format!("`{text}` is not an `int`")))?;
                Attribute::integer(context, Type::I64, value)
            }
            ExpressionKind::Number(value, _) => dense(&[], &[*value])?,
            ExpressionKind::Tensor(shape, values) => dense(shape, values)?,
            ExpressionKind::Struct(values) => {
                let Some(toy::Struct { fields }) = wanted.and_then(|ty| ty.downcast(context)) else {
                    let error = self.error(location, "no struct is expected here");
                    return Err(error.help("declare one as `Name x = {...};`"));
                };
                if fields.len() != values.len() {
                    let message = format!("the struct has {} fields, not {}", fields.len(), values.len());
                    return Err(self.error(location, message));
                }
                let values = values.iter().zip(fields).map(|(value, &ty)| self.constant(value, Some(ty)));
                Attribute::array(context, values.collect::<Result<Vec<_>>>()?)
            }
            _ => return Err(self.error(location, "the fields of a struct literal must be literals")),
        };
        if let Some((found, wanted)) = value.ty(context).zip(wanted) {
            self.check_type(found, wanted, location)?;
        }
        Ok(value)
    }

    fn field(&mut self, base: &'a Expression<'a>, field: &Expression) -> Result<Named<'a>> {
        let ((value, struct_name), location) = (self.expression(base, None)?, field.location);
        let fields = struct_name.and_then(|name| self.structs.get(name).copied());
        let fields = fields.ok_or_else(|| self.error(base.location, "this is not a struct, so it has no fields"))?;
        let ExpressionKind::Variable(name) = field.kind else {
            return Err(self.error(location, "expected the name of a field"));
        };
        let unknown = || self.unknown("field", name, location, fields.iter().map(|field| field.name));
        let index = fields.iter().position(|field| field.name == name).ok_or_else(unknown)?;
        let ty = self.ty(fields[index].type_name, location)?;
        Ok((toy::StructAccess::build(self.at(location), ty, value, index as i64), fields[index].type_name))
    }

    fn call(&mut self, name: &str, arguments: &'a [Expression<'a>], location: Location) -> Result<Option<Named<'a>>> {
        let (tensor, pointer) = (unranked(self.context), self.types["ptr"]);
        let miscounted = |count| format!("`{name}` takes {count} argument(s), not {}", arguments.len());
        match (name, arguments) {
            ("print", [argument]) => {
                let (value, _) = self.expression(argument, None)?;
                if ![tensor, Type::I64].contains(&self.generic_type(value)) {
                    return Err(self.error(argument.location, "only a tensor or an `int` can be printed"));
                }
                toy::Print::create(self.at(location), value);
                Ok(None)
            }
            ("transpose", [argument]) => {
                let input = self.typed(argument, tensor)?;
                Ok(Some((toy::Transpose::build(self.at(location), tensor, input), None)))
            }
            ("get_ptr", []) => Ok(Some((toy::GetPtr::build(self.at(location), pointer), None))),
            _ if BUILT_IN.contains(&name) => Err(self.error(location, miscounted(usize::from(name != "get_ptr")))),
            _ => {
                let unknown =
                    || self.unknown("function", name, location, self.functions.keys().copied().chain(BUILT_IN));
                let &(callee, struct_name) = self.functions.get(name).ok_or_else(unknown)?;
                let FunctionType { inputs, results } = callee.signature(&self.builder);
                if inputs.len() != arguments.len() {
                    let error = self.error(location, miscounted(inputs.len()));
                    return Err(error.note(callee.location(&self.builder), "it is defined here"));
                }
                let values = arguments.iter().zip(inputs).map(|(argument, ty)| self.typed(argument, ty));
                let (values, name) = (values.collect::<Result<Values>>()?, Name::new(self.context, name));
                let call = toy::GenericCall::create(self.at(location), &results, name, &values);
                Ok(call.outputs(&self.builder).first().map(|&result| (result, struct_name)))
            }
        }
    }
}
