//! `!llvm.loop`, by the descriptions of the hints.

use foldhash::HashMap;
use stratir::prelude::*;

use super::{Converter, Role};
use crate::dialect::metadata::table::{Datum, Description, Kind, Member};
use crate::dialect::metadata::*;
use crate::import::nodes::{Metadata, Node, NodeId};

/// What a loop's node lists and has not been converted yet.
struct Hints<'a, 's> {
    named: HashMap<&'a str, &'a Node<'s>>,
    /// Where the loop ends and starts, in that order.
    locations: Vec<NodeId>,
}

impl<'a, 's> Converter<'a, 's> {
    /// The annotation of a loop. Hints may qualify each other, so none is kept if one is unknown.
    pub fn loop_annotation(&mut self, id: NodeId) -> Option<Attribute> {
        self.once(id, Role::Loop, |this| {
            let node = &this.nodes[id];
            let Some(mut hints) = this.hints(id) else { return this.dropped(node, "a malformed `!llvm.loop`") };
            let annotation = this.group(node, LoopAnnotation::DESCRIPTION, &mut hints);
            match hints.named.into_iter().min_by_key(|(_, hint)| hint.at) {
                Some((name, hint)) => this.dropped(hint, format_args!("the `!llvm.loop` of a loop with `{name}`")),
                None => annotation,
            }
        })
    }

    fn hints(&self, id: NodeId) -> Option<Hints<'a, 's>> {
        let (nodes, mut hints) = (self.nodes, Hints { named: HashMap::default(), locations: Vec::new() });
        let mut operands = nodes[id].operands();
        operands.next()?.node().filter(|&first| first == id)?;
        for operand in operands {
            let hint = operand.node()?;
            if nodes[hint].kind == "DILocation" {
                hints.locations.push(hint);
            } else if hints.named.insert(nodes[hint].operands().next()?.text()?, &nodes[hint]).is_some() {
                return None;
            }
        }
        hints.locations.reverse();
        (hints.locations.len() <= 2).then_some(hints)
    }

    /// The hints of one description, unless there are none or one is malformed.
    fn group(&mut self, node: &Node, description: &Description, hints: &mut Hints<'a, 's>) -> Option<Attribute> {
        let mut is_sound = true;
        let mut data = Vec::new();
        for member in description.members {
            data.push(self.hint(node, member, hints).unwrap_or_else(|| {
                is_sound = false;
                self.dropped::<()>(node, format_args!("a malformed `{}`, with the hints of its kind,", member.name));
                Datum::Absent
            }));
        }
        let is_filled = data.iter().any(|datum| *datum != Datum::Absent);
        (description.build)(self.context, data).ok().filter(|_| is_sound && is_filled)
    }

    fn hint(&mut self, node: &Node, member: &Member, hints: &mut Hints<'a, 's>) -> Option<Datum> {
        let or_absent = |found: Option<Attribute>| Some(found.map_or(Datum::Absent, Datum::Node));
        let own = hints.named.remove(member.name);
        match member.kind {
            Kind::Group(description) => return or_absent(self.group(node, description, hints)),
            Kind::Location => {
                let location = hints.locations.pop().map(|id| self.location(id).to_attribute(self.context));
                return or_absent(location.filter(|&location| FusedLocation::accepts(self.context, location)));
            }
            Kind::Either(opposite) if let Some(opposite) = hints.named.remove(opposite) => {
                return (own.is_none() && opposite.fields.len() == 1).then_some(Datum::Truth(false));
            }
            _ => {}
        }
        let Some(own) = own else { return Some(Datum::Absent) };
        let values: Vec<_> = own.operands().skip(1).collect();
        Some(match (member.kind, &values[..]) {
            (Kind::Presence | Kind::Either(_), []) => Datum::Truth(true),
            // The dialect gives this one a value, and LLVM's own passes do not.
            (Kind::Truth, []) if member.name.ends_with("runtime.disable") => Datum::Truth(true),
            (Kind::Truth, [Metadata::Integer { bits: 1, value }])
            | (Kind::WideTruth, [Metadata::Integer { bits: 32, value }]) => Datum::Truth(*value != 0),
            (Kind::Negated, [Metadata::Integer { bits: 1, value }]) => Datum::Truth(*value == 0),
            (Kind::Count, [Metadata::Integer { bits: 32, value }]) => {
                Datum::Node(Attribute::integer(self.context, Type::I32, *value as i64))
            }
            (Kind::Node, [Metadata::Node(followup)]) => or_absent(self.loop_annotation(*followup))?,
            (Kind::List, [_, ..]) => {
                let mut groups = Vec::new();
                for value in values {
                    groups.extend(self.groups_in(value.node()?)?);
                }
                groups.retain(|&group| self.is_group_used(group));
                let groups: Vec<_> = groups.into_iter().filter_map(|group| self.access_group(group)).collect();
                if groups.is_empty() { Datum::Absent } else { Datum::List(groups) }
            }
            _ => return None,
        })
    }

    /// Whether any access is in a group. It may be one that has not been read yet, so the text is searched, once.
    fn is_group_used(&mut self, group: NodeId) -> bool {
        if self.state.used_groups.is_none() {
            let after = self.text.split("!llvm.access.group").skip(1);
            let number = |rest: &str| {
                rest.trim_start().strip_prefix('!')?.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
            };
            let lists = after.filter_map(number).filter_map(|number| self.nodes.by_number(number));
            self.state.used_groups = Some(lists.filter_map(|list| self.groups_in(list)).flatten().collect());
        }
        self.state.used_groups.as_ref().is_some_and(|used| used.contains(&group))
    }
}
