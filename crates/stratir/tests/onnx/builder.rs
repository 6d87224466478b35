//! Writes small ONNX models, field by field, with nothing of the importer's.
//!
//! ```ignore
//! let model = Model::new(21)
//!     .input("x", FLOAT, &[2, 3])
//!     .initializer(Tensor::floats("w", &[3], &[1.0, 2.0, 3.0]))
//!     .node(Node::new("Add", &["x", "w"], &["y"]).named("add"))
//!     .output("y");
//! ```

use std::path::{Path, PathBuf};

use stratir::prelude::*;

pub const FLOAT: i64 = 1;
pub const INT64: i64 = 7;

/// A protobuf message. Fields may come in any order, and one that comes again adds to its list.
#[derive(Clone, Default)]
pub struct Message(Vec<u8>);

impl Message {
    fn varint(mut self, mut value: u64) -> Self {
        while value >= 0x80 {
            self.0.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.0.push(value as u8);
        self
    }

    pub fn int(self, tag: u64, value: i64) -> Self {
        self.varint(tag << 3).varint(value as u64)
    }

    pub fn ints(self, tag: u64, values: &[i64]) -> Self {
        values.iter().fold(self, |message, &value| message.int(tag, value))
    }

    pub fn floats(self, tag: u64, values: &[f32]) -> Self {
        values.iter().fold(self, |message, value| message.varint(tag << 3 | 5).then(&value.to_le_bytes()))
    }

    pub fn bytes(self, tag: u64, value: impl AsRef<[u8]>) -> Self {
        self.varint(tag << 3 | 2).varint(value.as_ref().len() as u64).then(value.as_ref())
    }

    fn then(mut self, bytes: &[u8]) -> Self {
        self.0.extend(bytes);
        self
    }
}

impl AsRef<[u8]> for Message {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

fn message() -> Message {
    Message::default()
}

#[derive(Clone)]
pub struct Tensor(Message);

impl Tensor {
    /// A tensor with no data yet.
    pub fn new(name: &str, data_type: i64, dims: &[i64]) -> Self {
        Self(message().ints(1, dims).int(2, data_type).bytes(8, name))
    }

    pub fn floats(name: &str, dims: &[i64], values: &[f32]) -> Self {
        Self::new(name, FLOAT, dims).raw(&values.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())
    }

    pub fn ints(name: &str, dims: &[i64], values: &[i64]) -> Self {
        Self::new(name, INT64, dims).with(|tensor| tensor.ints(7, values))
    }

    pub fn raw(self, bytes: &[u8]) -> Self {
        self.with(|tensor| tensor.bytes(9, bytes))
    }

    /// Keeps the data in another file, as `location`, `offset` and `length` say.
    pub fn external(self, entries: &[(&str, &str)]) -> Self {
        let add =
            |tensor: Message, (key, value): &(&str, &str)| tensor.bytes(13, message().bytes(1, key).bytes(2, value));
        self.with(|tensor| entries.iter().fold(tensor.int(14, 1), add))
    }

    /// Adds any other field.
    pub fn with(self, add: impl FnOnce(Message) -> Message) -> Self {
        Self(add(self.0))
    }

    /// A sparse tensor that has these as its values.
    pub fn sparse(self, indices: Self, dims: &[i64]) -> Message {
        message().bytes(1, self.0).bytes(2, indices.0).ints(3, dims)
    }
}

#[derive(Clone)]
pub struct Node(Message);

impl Node {
    pub fn new(operator: &str, inputs: &[&str], outputs: &[&str]) -> Self {
        let node = inputs.iter().fold(message().bytes(4, operator), |node, name| node.bytes(1, name));
        Self(outputs.iter().fold(node, |node, name| node.bytes(2, name)))
    }

    pub fn named(self, name: &str) -> Self {
        Self(self.0.bytes(3, name))
    }

    pub fn domain(self, domain: &str) -> Self {
        Self(self.0.bytes(7, domain))
    }

    fn attribute(self, name: &str, kind: i64, value: Message) -> Self {
        Self(self.0.bytes(5, value.bytes(1, name).int(20, kind)))
    }

    pub fn float(self, name: &str, value: f32) -> Self {
        self.attribute(name, 1, message().floats(2, &[value]))
    }

    pub fn int(self, name: &str, value: i64) -> Self {
        self.attribute(name, 2, message().int(3, value))
    }

    pub fn string(self, name: &str, value: &str) -> Self {
        self.attribute(name, 3, message().bytes(4, value))
    }

    pub fn tensor(self, name: &str, value: Tensor) -> Self {
        self.attribute(name, 4, message().bytes(5, value.0))
    }

    pub fn floats(self, name: &str, values: &[f32]) -> Self {
        self.attribute(name, 6, message().floats(7, values))
    }

    pub fn ints(self, name: &str, values: &[i64]) -> Self {
        self.attribute(name, 7, message().ints(8, values))
    }

    pub fn sparse(self, name: &str, value: Message) -> Self {
        self.attribute(name, 11, message().bytes(22, value))
    }
}

#[derive(Clone)]
pub struct Model {
    opset: i64,
    graph: Message,
}

impl Model {
    pub fn new(opset: i64) -> Self {
        Self { opset, graph: message() }
    }

    fn add(self, tag: u64, part: Message) -> Self {
        Self { graph: self.graph.bytes(tag, part), ..self }
    }

    pub fn input(self, name: &str, data_type: i64, dims: &[i64]) -> Self {
        self.input_of(name, data_type, dims.iter().map(|&size| message().int(1, size)))
    }

    /// An input whose dimensions are each a number or a symbol, as in `["batch", "3"]`.
    pub fn symbolic_input(self, name: &str, data_type: i64, dims: &[&str]) -> Self {
        let dim = |dim: &&str| dim.parse().map_or_else(|_| message().bytes(2, dim), |size| message().int(1, size));
        self.input_of(name, data_type, dims.iter().map(dim))
    }

    fn input_of(self, name: &str, data_type: i64, dims: impl Iterator<Item = Message>) -> Self {
        let tensor = message().int(1, data_type).bytes(2, dims.fold(message(), |shape, dim| shape.bytes(1, dim)));
        self.add(11, message().bytes(1, name).bytes(2, message().bytes(1, tensor)))
    }

    pub fn output(self, name: &str) -> Self {
        self.add(12, message().bytes(1, name))
    }

    pub fn initializer(self, tensor: Tensor) -> Self {
        self.add(5, tensor.0)
    }

    pub fn sparse_initializer(self, tensor: Message) -> Self {
        self.add(15, tensor)
    }

    pub fn node(self, node: Node) -> Self {
        self.add(1, node.0)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        message().int(1, 10).bytes(7, &self.graph).bytes(8, message().int(2, self.opset)).0
    }

    /// Writes `model.onnx` in a folder.
    pub fn save(&self, folder: &Path) -> PathBuf {
        let path = folder.join("model.onnx");
        std::fs::write(&path, self.to_bytes()).unwrap();
        path
    }

    pub fn import(&self) -> Result<Ir> {
        stratir::onnx::import_bytes(&stratir::context(), "model.onnx", self.to_bytes(), None)
    }
}
