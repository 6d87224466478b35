//! What the two lowerings to calls share: finding the function, and calling it on each element.

use stratir::prelude::*;

use crate::{arith, func, vector};

/// The function that does an op's work on scalars.
pub struct Callee {
    pub name: String,
    /// The result has the first of these types. Narrower operands are widened to them.
    pub inputs: Types,
}

/// Replaces each op inside `root` for which `choose` names a function. If its module has no such function yet,
/// `provide` adds it to the block given.
pub fn replace(
    ir: &mut Ir,
    root: Op,
    choose: impl Fn(Op, &Ir) -> Option<Callee>,
    provide: impl Fn(&mut Builder, Block, Op, &Callee) -> Result<Op>,
) -> Result<()> {
    let mut symbols = SymbolTables::new();
    for op in root.descendants(ir) {
        if op.dialect(ir) != "math" {
            continue;
        }
        let ty = op.result(ir, 0).ty(ir);
        let has_known_elements = ty.as_vector(ir).map_or(!ty.is_tensor(ir), |vector| !vector.is_scalable());
        let Some(callee) = choose(op, ir).filter(|_| has_known_elements) else { continue };
        let Some(scope) = op.symbol_scope(ir) else { continue };
        let name = Name::new(ir, &callee.name);
        let builder = &mut Builder::before(ir, op);
        if let Some(existing) = symbols.of(builder, scope).get(name) {
            check_existing(builder, op, existing, &callee)?;
        } else if let Some(body) = scope.region(builder, 0).entry(builder) {
            let function = provide(builder, body, op, &callee)?;
            symbols.of(builder, scope).insert(builder, function);
        }
        let result = on_each_element(builder, op, |builder, operands| call(builder, name, &callee.inputs, operands));
        op.replace(ir, &[result])?;
    }
    Ok(())
}

fn check_existing(ir: &Ir, op: Op, existing: Op, Callee { name, inputs }: &Callee) -> Result<()> {
    let wanted = Type::function(ir, inputs, &inputs[..1]);
    let fault = if existing.cast::<func::Func>(ir).is_none_or(|func| func.function_type(ir) != wanted) {
        format!("is not a `func.func` of type `{}`", wanted.display(ir))
    } else if existing.contains(ir, op) {
        "is the function that holds it".to_owned()
    } else {
        return Ok(());
    };
    let error = op.error(ir, format_args!("becomes a call of @{name}, but that {fault}"));
    Err(error.note(existing.location(ir), "it is declared here").help("give that symbol another name"))
}

fn on_each_element(builder: &mut Builder, op: Op, compute: impl Fn(&mut Builder, &[Value]) -> Value) -> Value {
    let (operands, ty) = (op.operands(builder), op.result(builder, 0).ty(builder));
    let Some(shape) = ty.shape(builder).map(<[i64]>::to_vec) else { return compute(builder, &operands) };
    let mut result = arith::Constant::zero(builder, ty);
    let mut position = vec![0; shape.len()];
    loop {
        let element = |&operand: &Value| {
            let ty = operand.ty(builder).scalar(builder);
            vector::Extract::build(builder, ty, operand, &[], position.clone())
        };
        let elements: Values = operands.iter().map(element).collect();
        let value = compute(builder, &elements);
        result = vector::Insert::build(builder, value, result, &[], position.clone());
        let Some(axis) = (0..shape.len()).rfind(|&axis| position[axis] + 1 < shape[axis]) else { return result };
        position[axis] += 1;
        position[axis + 1..].fill(0);
    }
}

fn call(builder: &mut Builder, name: Name, inputs: &[Type], operands: &[Value]) -> Value {
    let widen = |(&operand, &ty): (&Value, &Type)| match operand.ty(builder) {
        same if same == ty => operand,
        narrow if narrow.is_float(builder) => arith::ExtF::build(builder, ty, operand),
        _ => arith::ExtSI::build(builder, ty, operand),
    };
    let arguments: Values = operands.iter().zip(inputs).map(widen).collect();
    let result = func::Call::create(builder, &inputs[..1], name, &arguments).result(builder, 0);
    match operands[0].ty(builder) {
        same if same == inputs[0] => result,
        narrow if narrow.is_float(builder) => arith::TruncF::build(builder, narrow, result),
        narrow => arith::TruncI::build(builder, narrow, result),
    }
}
