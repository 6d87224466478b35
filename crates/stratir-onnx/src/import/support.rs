//! Finds all that a model uses and the dialect lacks, before any weight is read.

use std::collections::BTreeMap;

use stratir::prelude::*;
use stratir_ir::{OpDefinition, OpKind};

use super::proto::{self, Node, NodeAttribute, kind};
use crate::Constant;

/// The op for one of ONNX's own operators.
pub(super) fn definition(context: &Context, operator: &str) -> Option<&'static OpDefinition> {
    context.op_definition(&format!("onnx.{operator}"))
}

fn is_supported(definition: &OpDefinition, attribute: &NodeAttribute) -> bool {
    let name = attribute.name.as_str();
    if definition == Constant::definition() {
        return !matches!(attribute.kind, kind::STRING | kind::STRINGS);
    }
    definition.has_property(name) || definition.operands.iter().any(|operand| operand.name == name)
}

/// One error, with a note for each operator or attribute that is not supported and the nodes that use it.
pub(super) fn check(context: &Context, model: &str, nodes: &[Node]) -> Result<()> {
    let mut lacking = BTreeMap::<String, Vec<String>>::new();
    for node in nodes {
        let mut lacks = |what| lacking.entry(what).or_default().push(format!("`{}`", node.label()));
        let Node { domain, operator, .. } = node;
        match definition(context, operator) {
            _ if !proto::is_standard(domain) => lacks(format!("the operator `{domain}.{operator}`")),
            None => lacks(format!("the operator `{operator}`")),
            Some(definition) => {
                for attribute in node.attributes.iter().filter(|it| !is_supported(definition, it)) {
                    lacks(format!("the attribute `{}` of `{operator}`", attribute.name));
                }
            }
        }
    }
    if lacking.is_empty() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("`{model}` uses operators or attributes that are not supported"));
    Err(lacking.into_iter().fold(error, |error, (what, nodes)| {
        let noun = if nodes.len() == 1 { "node" } else { "nodes" };
        error.note(Location::UNKNOWN, format!("{what}, in the {noun} {}", nodes.join(", ")))
    }))
}
