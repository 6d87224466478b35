//! Loop annotations: a tuple of the node itself, its places in the source, and its hints.

use stratir::prelude::*;

use super::Mention;
use crate::dialect::LoopAnnotation;
use crate::dialect::metadata::table::{Datum, Description, Kind};
use crate::export::writer::Writer;

impl Writer<'_> {
    pub(super) fn loop_node(&mut self, number: usize, annotation: Attribute) {
        self.put(("distinct !{!", number));
        self.hints(LoopAnnotation::DESCRIPTION, annotation);
        self.put("}");
    }

    fn hints(&mut self, description: &Description, node: Attribute) {
        let ir = self.ir;
        let mut members: Vec<_> =
            description.members.iter().zip((description.read)(ir, node).unwrap_or_default()).collect();
        members.sort_by_key(|(member, _)| match member.kind {
            Kind::Location => 0,
            Kind::Group(_) => 2,
            Kind::List => 3,
            _ => 1,
        });
        for (member, datum) in members {
            let open = (", !{!\"", member.name, "\"");
            match (member.kind, datum) {
                (Kind::Location, Datum::Node(location)) => {
                    let place = location.as_location(ir).and_then(|location| self.own_place_number(location));
                    self.put(place.map(|number| (", !", number)));
                }
                (Kind::Group(group), Datum::Node(node)) => self.hints(group, node),
                (Kind::Presence | Kind::Either(_), Datum::Truth(true)) => self.put((open, "}")),
                (Kind::Either(opposite), Datum::Truth(false)) => self.put((", !{!\"", opposite, "\"}")),
                (Kind::Truth | Kind::Negated, Datum::Truth(truth)) => {
                    let is_set = truth != matches!(member.kind, Kind::Negated);
                    self.put((open, if is_set { ", i1 true}" } else { ", i1 false}" }));
                }
                (Kind::WideTruth, Datum::Truth(truth)) => self.put((open, ", i32 ", u32::from(truth), "}")),
                (Kind::Count, Datum::Node(count)) => match count.as_i64(ir) {
                    Some(count @ -0x8000_0000..=0xFFFF_FFFF) => self.put((open, ", i32 ", count as i32, "}")),
                    _ => self.fail(format!("needs the hint `{}` to fit in 32 bits", member.name)),
                },
                (Kind::Node, Datum::Node(followup)) => self.put((open, ", ", Mention(followup), "}")),
                (Kind::List, Datum::List(groups)) if !groups.is_empty() => {
                    self.put(open);
                    groups.into_iter().for_each(|group| self.put((", ", Mention(group))));
                    self.put("}");
                }
                _ => {}
            }
        }
    }
}
