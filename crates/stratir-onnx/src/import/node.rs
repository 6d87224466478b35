//! Makes the op for a node, by what its definition says.

use stratir::prelude::*;
use stratir_ir::__private::Arity;
use stratir_ir::OpDefinition;

use super::proto::{Node, NodeAttribute, kind};
use super::tensor::{Reader, Stored};
use super::{opsets, support};
use crate::infer::refined;
use crate::operator::{axis, element, shape, tensor_type};
use crate::{Constant, Operator};

/// The values of a node's outputs. Absent ones at the end may be left out.
pub(super) fn build(
    b: &mut Builder,
    reader: &mut Reader,
    node: &mut Node,
    mut inputs: Vec<Option<Value>>,
    opset: i64,
) -> Result<Values> {
    let definition = find(b, &node.operator)?;
    let flattened = opsets::flattened_axis(node, opset);
    let mut attributes = std::mem::take(&mut node.attributes);
    if definition == Constant::definition() {
        let is_whole = attributes.len() == 1 && inputs.is_empty() && node.outputs.len() == 1;
        ensure!(is_whole, "a `Constant` node needs one attribute, no input and one output");
        let value = tensor(b, reader, node, &mut attributes[0], Type::F32)?;
        return Ok([constant(b, value)?].into_iter().collect());
    }

    let mut properties = Vec::new();
    for attribute in &mut attributes {
        let operand = definition.operands.iter().position(|operand| operand.name == attribute.name);
        let Some(index) = operand.filter(|_| !definition.has_property(&attribute.name)) else {
            let value = property(b, reader, node, attribute)?;
            properties.push((attribute.name.as_str(), value));
            continue;
        };
        inputs.resize(inputs.len().max(index + 1), None);
        ensure!(inputs[index].is_none(), "`{}` is given both as an input and as an attribute", attribute.name);
        // A float that became an input, such as a bound to clip to, has the type of the data.
        let float = inputs[0].map(|data| element(b, data)).filter(|ty| ty.is_float(b)).unwrap_or(Type::F32);
        let value = tensor(b, reader, node, attribute, float)?;
        inputs[index] = Some(constant(b, value)?);
    }

    // How many outputs a list has can decide what each of them is, so absent ones count there.
    let results = match definition.results {
        [only] if only.arity == Arity::Many => node.outputs.len(),
        _ => node.outputs.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1),
    };
    match (flattened, &inputs[..]) {
        (Some(from), &[Some(input)]) if results == 1 => {
            Ok([along_flattened(b, definition, input, from)?].into_iter().collect())
        }
        _ => Ok(create(b, definition, &inputs, &properties, results)?.results(b)),
    }
}

/// An `onnx.Constant`, held to the same limits as any other result.
pub(super) fn constant(b: &mut Builder, value: Attribute) -> Result<Value> {
    let constant = Constant::create(b, value);
    infer(b, *constant)?;
    Ok(constant.output(b))
}

fn find(context: &Context, operator: &str) -> Result<&'static OpDefinition> {
    support::definition(context, operator)
        .ok_or_else(|| Diagnostic::error(format!("the operator `{operator}` is not supported")))
}

/// Types are inferred node by node, since what a node of an old opset means can depend on them.
fn infer(b: &mut Builder, op: Op) -> Result<()> {
    let Some(operator) = op.interface::<dyn Operator>(b) else { return Ok(()) };
    for (result, inferred) in op.results(b).into_iter().zip(operator.infer(b)?) {
        let ty = refined(op, b, result.ty(b), inferred)?;
        result.set_type(b, ty);
    }
    Ok(())
}

/// Makes an op and infers its results. All that inference takes for granted is checked first.
fn create(
    b: &mut Builder,
    definition: &'static OpDefinition,
    inputs: &[Option<Value>],
    properties: &[(&str, Attribute)],
    results: usize,
) -> Result<Op> {
    let mut state = OpState::new(definition, b.location());
    let (mut rest, mut counts) = (inputs, Vec::new());
    for field in definition.operands {
        let (name, length) = (field.name, if field.arity == Arity::Many { rest.len() } else { rest.len().min(1) });
        let given: Values = rest[..length].iter().flatten().copied().collect();
        let is_whole = field.arity == Arity::Optional || given.len() == length.max(1);
        ensure!(is_whole, state, b, "needs the input `{name}`");
        for ty in given.iter().map(|value| value.ty(b)) {
            let fits = (field.accepts)(b, ty);
            ensure!(fits, state, b, "needs `{name}` to be {}, not `{}`", (field.describe)(), ty.display(b));
        }
        rest = &rest[length..];
        counts.push(given.len());
        state.operands.extend(given);
    }
    let (given, most) = (inputs.len(), definition.operands.len());
    ensure!(rest.iter().all(Option::is_none), state, b, "has {given} inputs, but can have at most {most}");
    properties.iter().for_each(|&(name, value)| state.set(b, name, value));
    state.set_operand_counts(b, &counts);
    for (slot, field) in (0..).map(Field::Property).zip(definition.properties) {
        let (name, wanted) = (field.name, field.describe);
        if let Some(value) = state.property(slot) {
            ensure!(
                (field.accepts)(b, value),
                state,
                b,
                "needs `{name}` to be {}, not `{}`",
                wanted(),
                value.display(b)
            );
        } else {
            ensure!(field.optional || field.default.is_some(), state, b, "needs the attribute `{name}`");
        }
    }

    let with_arity = |arity| definition.results.iter().filter(|field| field.arity == arity).count();
    let most = if with_arity(Arity::Many) > 0 { OpState::MAX_RESULTS } else { definition.results.len() };
    ensure!(results <= most, state, b, "has {results} outputs, but can have at most {most}");
    // Optional results come all together or not at all.
    let results = match with_arity(Arity::One) {
        least if results <= least => least.max(1),
        _ if with_arity(Arity::Many) > 0 => results,
        _ => most,
    };
    state.result_types = Types::from_elem(tensor_type(b, None, Type::NONE), results);
    let op = b.insert(&state);
    infer(b, op)?;
    let inferred = op.result_types(b).iter().take_while(|ty| ty.scalar(b) != Type::NONE).count();
    ensure!(inferred == results, op, b, "has {results} outputs, but gives only {inferred}");
    Ok(op)
}

/// Applies an operator to the dimensions of `input` from an axis on, as if they were one.
fn along_flattened(b: &mut Builder, definition: &'static OpDefinition, input: Value, from: i64) -> Result<Value> {
    let apply = |b: &mut Builder, definition, inputs: &[Value], setting: Option<(&str, i64)>| {
        let inputs: Vec<_> = inputs.iter().copied().map(Some).collect();
        let property = setting.map(|(name, value)| (name, Attribute::integer(b, Type::I64, value)));
        create(b, definition, &inputs, property.as_slice(), 1)
    };
    let direct = apply(b, definition, &[input], Some(("axis", from)))?;
    let is_one_dimension = match shape(b, input) {
        Some(sizes) => sizes[axis(b, direct, from, sizes.len())? + 1..].iter().all(|&size| size == 1),
        None => from == -1,
    };
    if is_one_dimension {
        return Ok(direct.result(b, 0));
    }
    direct.erase(b)?;
    let rows = apply(b, find(b, "Flatten")?, &[input], Some(("axis", from)))?.result(b, 0);
    let rows = apply(b, definition, &[rows], Some(("axis", 1)))?.result(b, 0);
    let sizes = apply(b, find(b, "Shape")?, &[input], None)?.result(b, 0);
    let output = apply(b, find(b, "Reshape")?, &[rows, sizes], Some(("allowzero", 1)))?.result(b, 0);
    let ty = input.ty(b);
    output.set_type(b, ty);
    Ok(output)
}

/// An attribute as an op holds it.
fn property(context: &Context, reader: &mut Reader, node: &Node, attribute: &mut NodeAttribute) -> Result<Attribute> {
    let float = |&value: &f32| Attribute::float(context, Type::F32, value.into());
    let string = |bytes: &Vec<u8>| Name::from_bytes(context, bytes).attribute();
    Ok(match attribute.kind {
        kind::FLOAT => float(&attribute.float),
        kind::INT => Attribute::integer(context, Type::I64, attribute.int),
        kind::STRING => string(&attribute.string),
        kind::FLOATS => Attribute::array(context, attribute.floats.iter().map(float)),
        kind::INTS => Attribute::i64_array(context, &attribute.ints),
        kind::STRINGS => Attribute::array(context, attribute.strings.iter().map(string)),
        _ => tensor(context, reader, node, attribute, Type::F32)?,
    })
}

/// An attribute as dense elements. A single float gets the type `float`.
fn tensor(
    context: &Context,
    reader: &mut Reader,
    node: &Node,
    attribute: &mut NodeAttribute,
    float: Type,
) -> Result<Attribute> {
    let what = format!("the attribute `{}` of `{}`", attribute.name, node.label());
    match (attribute.kind, attribute.tensor.take(), attribute.sparse_tensor.take()) {
        (kind::FLOAT, ..) => {
            let (ty, value) = (tensor_type(context, Some(&[]), float), attribute.float.into());
            Ok(stratir_ir::DenseElements::from_scalars(context, ty, [Attribute::float(context, float, value)])?
                .intern(context))
        }
        (kind::INT, ..) => Attribute::dense(context, &[], &[attribute.int]),
        (kind::FLOATS, ..) => Attribute::dense(context, &[attribute.floats.len() as i64], &attribute.floats),
        (kind::INTS, ..) => Attribute::dense(context, &[attribute.ints.len() as i64], &attribute.ints),
        (kind::TENSOR, Some(tensor), _) => reader.read(context, &what, Stored::Dense(tensor)),
        (kind::SPARSE_TENSOR, _, Some(tensor)) => reader.read(context, &what, Stored::Sparse(tensor)),
        _ => Err(Diagnostic::error(format!("{what} holds no value of a kind that fits there"))),
    }
}
