//! The IR as a graph in Graphviz's DOT language.

use std::fmt::{Display, Write};

use foldhash::HashMap;
use stratir_ir::deeper;
use stratir_ir::text::ValueNames;

use crate::prelude::*;

/// Prints the ops as a graph for Graphviz: a node for each op and block argument, and a box around each block.
#[pass("view-op-graph")]
#[non_exhaustive]
pub struct ViewOpGraph {
    /// How many characters of an attribute or type are shown.
    #[default(20)]
    pub max_label_len: usize,
    /// Whether to show attributes.
    #[default(true)]
    pub print_attrs: bool,
    /// Whether a dashed edge leads from each op to the next, and from each branch to its targets.
    pub print_control_flow_edges: bool,
    /// Whether an edge leads from each value to its uses.
    #[default(true)]
    pub print_data_flow_edges: bool,
    /// Whether to show the types of results.
    #[default(true)]
    pub print_result_types: bool,
}

impl Pass for ViewOpGraph {
    fn run(&self, op: Op, ir: &mut Ir) -> Result<()> {
        let (ops, mut hues) = ([vec![op], op.descendants(ir)].concat(), HashMap::default());
        for op in ops.iter().filter(|op| op.region_count(ir) == 0) {
            let next = hues.len();
            hues.entry(op.name(ir)).or_insert(next);
        }
        let (text, nodes, sources) = Default::default();
        let mut graph = Graph { options: self, ir, names: ValueNames::new(ir, op), hues, text, nodes, sources, ids: 0 };
        graph.line(0, "digraph G {\n  compound = true;");
        graph.op(op, 1);
        ops.into_iter().for_each(|op| graph.edges(op));
        graph.line(0, "}");
        ir.log(&graph.text);
        Ok(())
    }
}

/// Indenting stops here, so that the text does not grow with the square of the depth.
const MOST_INDENTED: usize = 40;

/// An op with regions is a cluster, and its edges end at an empty node inside.
#[derive(Clone, Copy)]
struct Node {
    id: usize,
    cluster: Option<usize>,
}

struct Graph<'a> {
    options: &'a ViewOpGraph,
    ir: &'a Ir,
    names: ValueNames<'a>,
    hues: HashMap<&'a str, usize>,
    text: String,
    nodes: HashMap<Op, Node>,
    sources: HashMap<Value, Node>,
    ids: usize,
}

/// Text for a label, in which brackets and bars would make fields, and `&` an entity.
fn escaped(text: impl Display) -> String {
    let mut label = String::new();
    for c in text.to_string().chars() {
        match c {
            '"' | '\\' | '<' | '>' | '{' | '}' | '|' => label.extend(['\\', c]),
            '&' => label += "&amp;",
            _ => label.push(if c.is_control() { ' ' } else { c }),
        }
    }
    label
}

impl Graph<'_> {
    fn line(&mut self, depth: usize, line: impl Display) {
        _ = writeln!(self.text, "{:1$}{line}", "", 2 * depth.min(MOST_INDENTED));
    }

    fn shortened(&self, text: impl Display) -> String {
        let text = text.to_string();
        match text.char_indices().nth(self.options.max_label_len) {
            Some((end, _)) => escaped(&text[..end]) + "...",
            None => escaped(text),
        }
    }

    fn node(&mut self, depth: usize, attributes: String) -> Node {
        self.ids += 1;
        self.line(depth, format!("v{} [{attributes}];", self.ids));
        Node { id: self.ids, cluster: None }
    }

    fn cluster(&mut self, depth: usize, label: &str, fill: impl FnOnce(&mut Self)) -> Node {
        self.ids += 1;
        let cluster = self.ids;
        self.line(depth, format_args!("subgraph cluster_{cluster} {{"));
        let anchor = self.node(depth + 1, "label = \" \", shape = plain".to_owned());
        self.line(depth + 1, format_args!("label = \"{label}\";"));
        deeper(|| fill(self));
        self.line(depth, "}");
        Node { cluster: Some(cluster), ..anchor }
    }

    fn port(&self, value: Value) -> String {
        self.names.of(value)[1..].replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }

    fn result_field(&self, value: Value) -> String {
        let ty = self.options.print_result_types.then(|| self.shortened(value.ty(self.ir).display(self.ir)));
        let ty = ty.map(|ty| format!(" {ty}")).unwrap_or_default();
        format!("<res_{}> {}{ty}", self.port(value), escaped(self.names.of(value)))
    }

    fn attribute_lines(&self, op: Op) -> String {
        let ir = self.ir;
        let discardable = op.attributes(ir).entries().iter().map(|(name, value)| (name.as_str(ir), *value));
        let shown = op.properties(ir).chain(discardable).filter(|_| self.options.print_attrs);
        shown.map(|(name, value)| format!("{}: {}\\l", escaped(name), self.shortened(value.display(ir)))).collect()
    }

    fn op(&mut self, op: Op, depth: usize) {
        let (ir, name, attributes) = (self.ir, escaped(op.name(self.ir)), self.attribute_lines(op));
        let node = if op.region_count(ir) > 0 {
            let types: Vec<_> = op.result_types(ir).iter().map(|ty| self.shortened(ty.display(ir))).collect();
            let types = if self.options.print_result_types { format!(" : ({})", types.join(", ")) } else { "".into() };
            self.cluster(depth, &format!("{name}{types}\\l{attributes}"), |graph| {
                let blocks = op.regions(ir).into_iter().flat_map(|region| region.blocks(ir));
                blocks.for_each(|block| graph.block(block, depth + 1));
            })
        } else {
            let operand = |value| format!("<arg_{}> {}", self.port(value), escaped(self.names.of(value)));
            let row = |fields: Vec<String>| (!fields.is_empty()).then(|| format!("{{{}}}", fields.join("|")));
            let rows = [
                row(op.operands(ir).into_iter().map(operand).collect()),
                Some(format!("{name}\\l{}{attributes}", if attributes.is_empty() { "" } else { "\\l" })),
                row(op.results(ir).into_iter().map(|value| self.result_field(value)).collect()),
            ];
            let label = rows.into_iter().flatten().collect::<Vec<_>>().join("|");
            let hue = self.hues[op.name(ir)] as f64 / self.hues.len() as f64;
            let look = "shape = Mrecord, style = filled";
            self.node(depth, format!("fillcolor = \"{hue:.6} 0.3 0.95\", label = \"{{{label}}}\", {look}"))
        };
        self.nodes.insert(op, node);
        self.sources.extend(op.results(ir).into_iter().map(|result| (result, node)));
    }

    fn block(&mut self, block: Block, depth: usize) {
        let ir = self.ir;
        self.cluster(depth, "", |graph| {
            for argument in block.arguments(ir) {
                let node =
                    graph.node(depth + 1, format!("label = \"{}\", shape = Mrecord", graph.result_field(argument)));
                graph.sources.insert(argument, node);
            }
            block.ops(ir).for_each(|op| graph.op(op, depth + 1));
        });
    }

    fn edges(&mut self, op: Op) {
        let (ir, node) = (self.ir, self.nodes[&op]);
        for operand in op.operands(ir).into_iter().filter(|_| self.options.print_data_flow_edges) {
            if let Some(&source) = self.sources.get(&operand) {
                self.edge(source, node, Some(self.port(operand)));
            }
        }
        let next = op.successors(ir).into_iter().filter_map(|block| block.first_op(ir)).chain(op.next(ir));
        for next in next.filter(|_| self.options.print_control_flow_edges) {
            if let Some(&next) = self.nodes.get(&next) {
                self.edge(node, next, None);
            }
        }
    }

    /// An edge with a port carries a value; one without is control flow.
    fn edge(&mut self, from: Node, to: Node, port: Option<String>) {
        let end = |node: Node, side, compass| match port.as_ref().filter(|_| node.cluster.is_none()) {
            Some(port) => format!("v{}:{side}_{port}:{compass}", node.id),
            None => format!("v{}", node.id),
        };
        let clip = |node: Node, key| node.cluster.map(|id| format!("{key} = cluster_{id}, ")).unwrap_or_default();
        let (clips, style) =
            (clip(to, "lhead") + &clip(from, "ltail"), if port.is_some() { "solid" } else { "dashed" });
        self.line(1, format!("{} -> {}[{clips}style = {style}];", end(from, "res", 's'), end(to, "arg", 'n')));
    }
}
