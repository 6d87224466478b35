//! Reads an ONNX model into the `onnx` dialect.
//!
//! The op definitions say which inputs, attributes and outputs a node may have, so an operator needs no code here
//! unless an old opset gave it another meaning; see [`opsets`].

mod external;
mod graph;
mod node;
mod opsets;
mod order;
mod proto;
mod support;
mod tensor;

use std::path::Path;

use prost::Message;
use stratir::prelude::*;

/// Reads the model in a file; see [`import_bytes`]. Weights in other files are read from the folder that it is in.
pub fn import(context: &Context, path: impl AsRef<Path>) -> Result<Ir> {
    let path = path.as_ref();
    let name = path.display().to_string();
    let bytes = std::fs::read(path).map_err(|error| Diagnostic::error(format!("cannot read `{name}`: {error}")))?;
    import_bytes(context, &name, bytes, path.parent())
}

/// Turns a model into a verified module with one function, `@main`, in which shapes are inferred and nothing is folded.
///
/// The arguments are the graph's inputs that have no initialiser. They and the results have the attribute
/// `stratir.name`, and where a dimension is symbolic, `onnx.dims`: a string for each dimension, empty if it has no
/// symbol. An op's location is the name of its node.
///
/// `name` is what errors call the model. Weights in other files are read only from inside `folder`. Each weight that
/// is used is copied once, and `bytes` are freed.
pub fn import_bytes(context: &Context, name: &str, bytes: Vec<u8>, folder: Option<&Path>) -> Result<Ir> {
    crate::register(context);
    let (mut graph, opset) = decode(name, bytes)?;
    graph.nodes.iter_mut().for_each(|node| opsets::update_attributes(node, opset));
    support::check(context, name, &graph.nodes)?;
    let ir = graph::build(context, name, graph, opset, folder)?;
    ir.verify()?;
    Ok(ir)
}

/// The graph, and the version of ONNX's operators that it uses.
fn decode(name: &str, bytes: Vec<u8>) -> Result<(proto::Graph, i64)> {
    let refuse = |why: &str| Diagnostic::error(format!("`{name}` is not an ONNX model, or is cut short: {why}"));
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(refuse("it is a Git LFS pointer").help("`git lfs pull` fetches the model"));
    }
    let model = proto::Model::decode(prost::bytes::Bytes::from(bytes)).map_err(|error| refuse(&error.to_string()))?;
    let graph = model.graph.ok_or_else(|| refuse("it has no graph"))?;
    let is_needed = model.opsets.is_empty() || graph.nodes.iter().any(|node| proto::is_standard(&node.domain));
    match model.opsets.iter().find(|opset| proto::is_standard(&opset.domain) && opset.version > 0) {
        Some(opset) => Ok((graph, opset.version)),
        None if is_needed => Err(refuse("it names no opset")),
        None => Ok((graph, i64::MAX)),
    }
}
