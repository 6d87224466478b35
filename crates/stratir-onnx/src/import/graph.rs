//! Makes `@main` from a graph.

use std::collections::HashMap;
use std::path::Path;

use stratir::prelude::*;
use stratir_dialects::func::{Func, Return};
use stratir_ir::interfaces::Function;

use super::proto::{Graph, ValueInfo};
use super::tensor::{self, Reader, Stored};
use super::{node, order};
use crate::infer::MOST_ELEMENTS;
use crate::operator::tensor_type;

/// What the graph's names stand for.
struct Scope<'a> {
    values: HashMap<String, Value>,
    /// The initialisers that nothing has read yet.
    unread: HashMap<String, Stored>,
    reader: Reader<'a>,
}

impl Scope<'_> {
    /// An initialiser becomes a constant just before its first user.
    fn value(&mut self, b: &mut Builder, name: &str) -> Result<Option<Value>> {
        if let Some((name, stored)) = self.unread.remove_entry(name) {
            let value = self.reader.read(b, &format!("the initialiser `{name}`"), stored)?;
            b.set_location(Location::named(b, &name));
            self.values.insert(name, node::constant(b, value)?);
        }
        Ok(self.values.get(name).copied())
    }
}

pub(super) fn build(context: &Context, model: &str, graph: Graph, opset: i64, folder: Option<&Path>) -> Result<Ir> {
    let Graph { nodes, initializers, sparse_initializers, mut inputs, outputs } = graph;
    let mut scope = Scope { values: HashMap::new(), unread: HashMap::new(), reader: Reader::new(folder) };
    let dense = initializers.into_iter().map(|it| (it.name.clone(), Stored::Dense(it.into())));
    let sparse = sparse_initializers.into_iter().map(|it| (it.values.name.clone(), Stored::Sparse(it.into())));
    for (name, stored) in dense.chain(sparse).filter(|(name, _)| !name.is_empty()) {
        ensure!(!scope.unread.contains_key(&name), "`{model}` has two initialisers named `{name}`");
        scope.unread.insert(name, stored);
    }
    inputs.retain(|input| !scope.unread.contains_key(&input.name));

    let (mut ir, whole) = (Ir::new(context), Location::named(context, model));
    let module = ir.body();
    let b = &mut Builder::new(&mut ir, InsertionPoint::End(module), whole);
    let (main, body) = Func::define(b, "main", &[], &[]);
    b.move_to(InsertionPoint::End(body));
    for input in &inputs {
        let name = &input.name;
        ensure!(!name.is_empty(), "`{model}` has an input with no name");
        let ty = input_type(context, input)
            .map_err(|error| Diagnostic::error(format!("the input `{name}` {}", error.message())))?;
        let argument = body.add_argument(b, ty, Location::named(context, name));
        ensure!(scope.values.insert(name.clone(), argument).is_none(), "`{model}` has two inputs named `{name}`");
    }

    let is_given = |name: &str| scope.values.contains_key(name) || scope.unread.contains_key(name);
    for mut node in order::sort(context, nodes, is_given)? {
        let operands = node.inputs.iter().map(|name| scope.value(b, name)).collect::<Result<_>>()?;
        let location = Location::named(context, node.label());
        b.set_location(location);
        let results = node::build(b, &mut scope.reader, &mut node, operands, opset)
            .map_err(|error| error.or_at(context, location))?;
        scope.values.extend(node.outputs.into_iter().zip(results).filter(|(name, _)| !name.is_empty()));
    }

    let mut results = Values::new();
    for ValueInfo { name, .. } in &outputs {
        let undefined = || Diagnostic::error(format!("`{model}` has the output `{name}`, which nothing defines"));
        results.push(scope.value(b, name)?.ok_or_else(undefined)?);
    }
    b.set_location(whole);
    let end = Return::create(b, &results);
    let signature = FunctionType { inputs: body.argument_types(b), results: end.operand_types(b) };
    main.set_signature(b.ir_mut(), signature);
    main.set_attribute(b, "arg_attrs", annotations(context, &inputs));
    main.set_attribute(b, "res_attrs", annotations(context, &outputs));
    Ok(ir)
}

/// Errors follow the input's name.
fn input_type(context: &Context, input: &ValueInfo) -> Result<Type> {
    let info = input.ty.tensor.as_ref().ok_or_else(|| Diagnostic::error("is not a tensor, as it must be"))?;
    // Some writers put -1 for a size that is open.
    let size = |size: Option<i64>| size.filter(|&size| size >= 0).unwrap_or(DYNAMIC);
    let shape: Option<Vec<i64>> = input.dims().map(|dims| dims.iter().map(|dim| size(dim.size)).collect());
    let count = shape.iter().flatten().fold(1i64, |count, &size| count.saturating_mul(size.max(1)));
    ensure!(count <= MOST_ELEMENTS, "has over 2^48 elements");
    Ok(tensor_type(context, shape.as_deref(), tensor::element(context, info.data_type)?))
}

/// The names of arguments or results, and those of their symbolic dimensions.
fn annotations(context: &Context, values: &[ValueInfo]) -> Option<Attribute> {
    let annotate = |value: &ValueInfo| {
        let mut attributes = Dictionary::default();
        attributes.set(context, "stratir.name", Attribute::string(context, &value.name));
        if let Some(dims) = value.dims().filter(|dims| dims.iter().any(|dim| !dim.symbol.is_empty())) {
            let symbols = dims.iter().map(|dim| Attribute::string(context, &dim.symbol));
            attributes.set(context, "onnx.dims", Attribute::array(context, symbols));
        }
        attributes.intern(context)
    };
    (!values.is_empty()).then(|| Attribute::array(context, values.iter().map(annotate)))
}
