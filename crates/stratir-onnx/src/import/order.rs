//! Puts a graph's nodes in an order in which each comes after those that it reads.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use stratir_ir::prelude::*;

use super::proto::Node;

#[derive(Clone, Copy, PartialEq)]
enum Mark {
    New,
    Open,
    Done,
}

/// Nodes that are in such an order already stay as they are. `is_given` tells the graph's inputs and initialisers.
pub(super) fn sort(context: &Context, mut nodes: Vec<Node>, is_given: impl Fn(&str) -> bool) -> Result<Vec<Node>> {
    let error = |node: &Node, message: String| {
        Diagnostic::error(format!("the node `{}` {message}", node.label()))
            .at(context, Location::named(context, node.label()))
    };
    let mut producers = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        for output in node.outputs.iter().filter(|name| !name.is_empty()) {
            match producers.entry(output.as_str()) {
                Entry::Vacant(entry) if !is_given(output) => entry.insert(index),
                _ => return Err(error(node, format!("defines `{output}`, which is defined already"))),
            };
        }
    }

    let (mut marks, mut order) = (vec![Mark::New; nodes.len()], Vec::with_capacity(nodes.len()));
    let mut stack = Vec::new();
    for root in 0..nodes.len() {
        if marks[root] == Mark::New {
            stack.push((root, nodes[root].inputs.iter()));
        }
        while let Some((index, inputs)) = stack.last_mut() {
            let index = *index;
            marks[index] = Mark::Open;
            let Some(input) = inputs.find(|name| !name.is_empty() && !is_given(name)) else {
                marks[index] = Mark::Done;
                order.push(index);
                stack.pop();
                continue;
            };
            let refuse = |why| error(&nodes[index], format!("reads `{input}`, {why}"));
            let &producer = producers.get(input.as_str()).ok_or_else(|| refuse("which nothing defines"))?;
            match marks[producer] {
                Mark::New => stack.push((producer, nodes[producer].inputs.iter())),
                Mark::Open => return Err(refuse("which depends on that node itself")),
                Mark::Done => {}
            }
        }
    }
    Ok(order.into_iter().map(|index| std::mem::take(&mut nodes[index])).collect())
}
