//! Where an old opset differs from the newest, which is the one that the dialect follows.
//!
//! An attribute that has since become an input of the same name needs no row.

use super::proto::{self, Node};

#[derive(Clone, Copy)]
enum Quirk {
    /// The attribute has since been given the second name.
    Renamed(&'static str, &'static str),
    /// The attribute is gone, and the operator now acts as it did with this value.
    Fixed(&'static str, i64),
    /// `axis` is 1 by default, and the operator works on all dimensions from there on as if they were one.
    Flattens,
}

/// An operator, and the opset in which its quirk ended.
const QUIRKS: &[(&str, i64, Quirk)] = &[
    ("BatchNormalization", 7, Quirk::Fixed("is_test", 1)),
    ("BatchNormalization", 9, Quirk::Fixed("spatial", 1)),
    ("Dropout", 7, Quirk::Fixed("is_test", 1)),
    ("Gemm", 7, Quirk::Fixed("broadcast", 1)),
    ("Hardmax", 13, Quirk::Flattens),
    ("LogSoftmax", 13, Quirk::Flattens),
    ("Pad", 11, Quirk::Renamed("value", "constant_value")),
    ("Softmax", 13, Quirk::Flattens),
];

fn quirks(operator: &str, opset: i64) -> impl Iterator<Item = Quirk> {
    QUIRKS.iter().filter(move |&&(name, until, _)| name == operator && opset < until).map(|row| row.2)
}

/// Gives a node the attributes that it would have in the newest opset.
pub(super) fn update_attributes(node: &mut Node, opset: i64) {
    let is_standard = proto::is_standard(&node.domain);
    for quirk in quirks(&node.operator, opset).filter(|_| is_standard) {
        match quirk {
            Quirk::Renamed(old, new) => {
                node.attributes.iter_mut().filter(|it| it.name == old).for_each(|it| it.name = new.to_owned());
            }
            Quirk::Fixed(name, value) => node.attributes.retain(|it| it.name != name || it.int != value),
            Quirk::Flattens => {}
        }
    }
}

/// For a node that treats the dimensions from an axis on as one, that axis.
pub(super) fn flattened_axis(node: &Node, opset: i64) -> Option<i64> {
    let axis = || node.attributes.iter().find(|it| it.name == "axis").map_or(1, |it| it.int);
    quirks(&node.operator, opset).any(|quirk| matches!(quirk, Quirk::Flattens)).then(axis)
}
