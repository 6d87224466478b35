//! The nodes of debug information, by their descriptions; locations and expressions.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_ir::deeper;

use super::Converter;
use super::cycles::{Cycles, Visit};
use crate::dialect::metadata::table::{Datum, Description, Kind, Member};
use crate::dialect::metadata::*;
use crate::import::nodes::{Metadata, Node, NodeId};

const COMPOSITE: &str = "DICompositeType";
const SUBPROGRAM: &str = "DISubprogram";

/// Types that all refer to each other are written out once for each path between them, which is exponential. After
/// this many repeated conversions, and [`REPEATS_PER_NODE`] for each node, a repeat inside a type is only declared.
const REPEATS: usize = 50_000;
const REPEATS_PER_NODE: usize = 4;

/// What LLVM takes a field to be that is left out, unless that is zero.
const DEFAULTS: [(&str, &str, &str); 3] = [
    ("DIBasicType", "tag", "DW_TAG_base_type"),
    ("DIStringType", "tag", "DW_TAG_string_type"),
    ("DIGlobalVariable", "isDefinition", "true"),
];

/// The fields without which a node would mislead, so that it is dropped along with them.
const ESSENTIAL: [(&str, &str); 4] =
    [("DIDerivedType", "baseType"), (SUBPROGRAM, "scope"), (SUBPROGRAM, "type"), ("DISubroutineType", "types")];

const SEPARATE_FLAGS: [&str; 4] = ["virtuality", "isLocal", "isDefinition", "isOptimized"];

/// What a forward declaration says of a type.
const DECLARED: [&str; 5] = ["tag", "name", "file", "line", "size"];

#[derive(Default)]
pub(super) struct DebugState {
    cycles: Cycles,
    locations: HashMap<NodeId, Location>,
    /// The `id` and the `recId` of nodes.
    identities: HashMap<(NodeId, &'static str), Attribute>,
    converted: HashSet<NodeId>,
    declarations: HashMap<NodeId, Option<Attribute>>,
    repeats: usize,
    open_composites: usize,
    has_dropped_field: bool,
}

impl Converter<'_, '_> {
    /// The location for a `DILocation`, or for the function that a `DISubprogram` describes.
    pub fn location(&mut self, id: NodeId) -> Location {
        if let Some(&known) = self.state.debug.locations.get(&id) {
            return known;
        }
        // A damaged file may have a location that is inlined at itself.
        self.state.debug.locations.insert(id, Location::UNKNOWN);
        let (nodes, context) = (self.nodes, self.context);
        let node = &nodes[id];
        let scope = match node.kind {
            SUBPROGRAM => Some(id),
            "DILocation" => node.child("scope"),
            _ => None,
        };
        let Some(scope) = scope.filter(|_| self.state.has_debug_info) else { return Location::UNKNOWN };
        let file = nodes[scope].child("file").and_then(|file| nodes[file].field("filename")?.text());
        let number = |name| node.field(name).and_then(Metadata::integer).unwrap_or(0) as u32;
        let position = Location::file(context, file.unwrap_or_default(), number("line"), number("column"));
        let mut location = Location::fused(context, [position], self.debug_node(scope));
        if let Some(call) = node.child("inlinedAt") {
            location = Location::call_site(context, location, deeper(|| self.location(call)));
        }
        self.state.debug.locations.insert(id, location);
        location
    }

    /// The attribute for a node of debug information or an expression, unless the dialect cannot hold it.
    pub fn debug_node(&mut self, id: NodeId) -> Option<Attribute> {
        let node = &self.nodes[id];
        if node.kind == "DIExpression" {
            return self.expression(node);
        }
        let Some(description) = Description::named(node.kind).filter(|_| !node.kind.is_empty()) else {
            return self.dropped(node, format_args!("debug info of the kind `!{}`", node.kind));
        };
        let (is_composite, can_stand_in) = (node.kind == COMPOSITE, matches!(node.kind, COMPOSITE | SUBPROGRAM));
        match self.state.debug.cycles.visit(id, can_stand_in) {
            Visit::Known(result) => return result,
            Visit::Inside => return self.stand_in(id, description),
            Visit::Endless => return self.dropped(node, "debug info that refers to itself with no struct between"),
            Visit::New => {}
        }
        let state = &mut self.state.debug;
        if !state.converted.insert(id) {
            state.repeats += 1;
            let is_costly = state.repeats > REPEATS + REPEATS_PER_NODE * state.converted.len();
            if is_costly && is_composite && state.open_composites > 0 {
                return self.declaration(id);
            }
        }
        state.cycles.enter(id, can_stand_in);
        state.open_composites += usize::from(is_composite);
        let result = deeper(|| self.convert(id, description));
        self.state.debug.open_composites -= usize::from(is_composite);
        self.state.debug.cycles.leave(id, result);
        result
    }

    fn identity(&mut self, id: NodeId, role: &'static str) -> Datum {
        let fresh = || Attribute::distinct(self.context, Attribute::UNIT);
        Datum::Node(*self.state.debug.identities.entry((id, role)).or_insert_with(fresh))
    }

    fn stand_in(&mut self, id: NodeId, description: &Description) -> Option<Attribute> {
        let datum = |member: &Member| match member.name {
            "recId" => self.identity(id, "recId"),
            "isRecSelf" => Datum::Truth(true),
            _ => Datum::Absent,
        };
        let data = description.members.iter().map(datum).collect();
        (description.build)(self.context, data).ok()
    }

    /// A composite type as a forward declaration, which a debugger completes by its name.
    fn declaration(&mut self, id: NodeId) -> Option<Attribute> {
        if let Some(&known) = self.state.debug.declarations.get(&id) {
            return known;
        }
        self.state.debug.declarations.insert(id, None);
        let (nodes, description) = (self.nodes, DiCompositeType::DESCRIPTION);
        let node = &nodes[id];
        self.dropped::<()>(node, "the definition of a type, at its repeats in a large web of recursive types,");
        let datum = |member: &Member| match (member.name, node.child(member.name)) {
            ("flags", _) => number(Vocabulary::Flags, &Metadata::Word("DIFlagFwdDecl")).map(Datum::Number),
            ("scope", Some(scope)) if nodes[scope].kind == COMPOSITE => {
                deeper(|| self.declaration(scope)).map(Datum::Node)
            }
            ("scope", Some(scope)) if nodes[scope].kind != "DINamespace" => None,
            // Only a type with a name can be looked up, and an array is nothing without its elements.
            ("baseType" | "elements", _) if is_array(node) => self.member(node, member),
            (name, _) if name == "scope" || DECLARED.contains(&name) => self.member(node, member),
            _ => None,
        };
        let data = description.members.iter().map(datum).map(|datum| datum.unwrap_or(Datum::Absent)).collect();
        let result = (description.build)(self.context, data).ok();
        self.state.debug.declarations.insert(id, result);
        result
    }

    fn convert(&mut self, id: NodeId, description: &Description) -> Option<Attribute> {
        let node = &self.nodes[id];
        let mut data = Vec::with_capacity(description.members.len());
        for member in description.members {
            let datum = match member.name {
                "id" if node.distinct || node.kind != SUBPROGRAM => Some(self.identity(id, "id")),
                _ => self.member(node, member),
            };
            data.push(datum.or((!ESSENTIAL.contains(&(node.kind, member.name))).then_some(Datum::Absent))?);
        }
        let lacks = |name| description.position(name).is_some_and(|index| data[index] == Datum::Absent);
        if is_array(node) && lacks("baseType") || node.kind == "DISubrange" && lacks("count") && lacks("upperBound") {
            return self.dropped(node, "the debug info of an array with no element type or no length");
        }
        if let Some(index) = description.position("recId").filter(|_| self.state.debug.cycles.is_recursive()) {
            data[index] = self.identity(id, "recId");
        }
        let is_lost = |name| description.position(name).is_none() && !SEPARATE_FLAGS.contains(&name);
        if let Some((name, _)) = node.fields.iter().find(|field| is_lost(field.0)) {
            self.dropped_field(node, name);
        }
        loop {
            let misfit = match (description.build)(self.context, data.clone()) {
                Ok(attribute) => return Some(attribute),
                Err(misfit) => misfit,
            };
            if std::mem::replace(&mut data[description.position(misfit)?], Datum::Absent) == Datum::Absent {
                return self.dropped(node, format_args!("a `!{}` with no usable `{misfit}`", node.kind));
            }
            self.dropped_field(node, misfit);
        }
    }

    /// Compilers write dozens of such fields, so one warning stands for all.
    fn dropped_field(&mut self, node: &Node, name: &str) {
        if !std::mem::replace(&mut self.state.debug.has_dropped_field, true) {
            self.dropped::<()>(node, format_args!("some detail of debug info, such as this `{name}`,"));
        }
    }

    /// The value of a field; `None` if it is there and cannot be converted.
    fn member(&mut self, node: &Node, member: &Member) -> Option<Datum> {
        let default = DEFAULTS.iter().find(|row| (row.0, row.1) == (node.kind, member.name));
        let default = default.map_or(Metadata::Null, |row| Metadata::Word(row.2));
        let datum = match (member.kind, node.field(member.name).unwrap_or(&default)) {
            (_, Metadata::Null) if member.name == "spFlags" => Some(Datum::Number(separate_flags(node))),
            (Kind::Identity, _) | (_, Metadata::Null) => Some(Datum::Absent),
            (Kind::Node | Kind::Bound, &Metadata::Node(child)) => return self.debug_node(child).map(Datum::Node),
            (Kind::List, &Metadata::Node(list)) => return self.list(node, member.name, list),
            (Kind::Text, Metadata::String(text)) if text.is_empty() => Some(Datum::Absent),
            (Kind::Text, Metadata::String(text)) => Some(Datum::Text(Name::new(self.context, text))),
            (Kind::Truth, &Metadata::Word(word)) => Some(Datum::Truth(word == "true")),
            (Kind::Words(vocabulary), words) => number(vocabulary, words).map(Datum::Number),
            (Kind::Number, value) => value.integer().map(|number| Datum::Number(number as u64)),
            (Kind::Bound, value) => {
                value.integer().map(|bound| Datum::Node(Attribute::integer(self.context, Type::I64, bound as i64)))
            }
            _ => None,
        };
        if datum.is_none() {
            self.dropped_field(node, member.name);
        }
        datum
    }

    fn list(&mut self, owner: &Node, name: &str, list: NodeId) -> Option<Datum> {
        let (nodes, context) = (self.nodes, self.context);
        let is_vector = || {
            let flag = number(Vocabulary::Flags, &Metadata::Word("DIFlagVector"));
            owner.field("flags").and_then(|flags| Some(number(Vocabulary::Flags, flags)? & flag?)).unwrap_or(0) != 0
        };
        if self.options.drop_composite_type_elements && owner.kind == COMPOSITE && !is_vector() {
            return Some(Datum::Absent);
        } else if name == "annotations" {
            let annotation = |item: &Metadata| {
                let [name, value] = nodes[item.node()?].strings()?[..] else { return None };
                Some(DiAnnotation { name: Name::new(context, name), value: Name::new(context, value) }.intern(context))
            };
            let kept: Vec<_> = nodes[list].operands().filter_map(annotation).collect();
            if kept.len() < nodes[list].fields.len() {
                self.dropped_field(owner, name);
            }
            return Some(Datum::List(kept));
        }
        let item = |item: &Metadata| match item {
            Metadata::Null if name == "types" => Some(DiNullType {}.intern(context)),
            _ => self.debug_node(item.node()?),
        };
        // All are converted even if one fails, since any of them may make the owner recursive.
        let items: Vec<_> = nodes[list].operands().map(item).collect();
        items.into_iter().collect::<Option<_>>().map(Datum::List)
    }

    fn expression(&mut self, node: &Node) -> Option<Attribute> {
        let mut operations = Vec::<DiOperation>::new();
        let read = node.operands().try_for_each(|operand| {
            match operand {
                Metadata::Word(word) if let Some(opcode) = DwarfOpcode::named(word) => {
                    operations.push(DiOperation { opcode, arguments: Vec::new() });
                }
                _ => operations.last_mut()?.arguments.push(number(Vocabulary::Encoding, operand)?),
            }
            Some(())
        });
        read.or_else(|| self.dropped(node, "a `!DIExpression` with an unknown operation"))?;
        Some(DiExpression { operations }.intern(self.context))
    }
}

fn is_array(node: &Node) -> bool {
    node.kind == COMPOSITE
        && matches!(node.field("tag"), Some(Metadata::Word("DW_TAG_array_type") | Metadata::Number(1)))
}

fn number(vocabulary: Vocabulary, value: &Metadata) -> Option<u64> {
    match value {
        Metadata::Word(word) => vocabulary.number(word).map(u64::from),
        Metadata::Flags(flags) => flags.iter().try_fold(0, |all, flag| Some(all | number(vocabulary, flag)?)),
        _ => value.integer().map(|number| number as u64),
    }
}

/// The flags of a subprogram that has a field for each in place of `spFlags`.
fn separate_flags(node: &Node) -> u64 {
    let word = |name| if let Some(&Metadata::Word(word)) = node.field(name) { word } else { "" };
    let flags = [
        ("DISPFlagVirtual", word("virtuality") == "DW_VIRTUALITY_virtual"),
        ("DISPFlagPureVirtual", word("virtuality") == "DW_VIRTUALITY_pure_virtual"),
        ("DISPFlagLocalToUnit", word("isLocal") == "true"),
        ("DISPFlagDefinition", word("isDefinition") != "false"),
        ("DISPFlagOptimized", word("isOptimized") == "true"),
    ];
    let set = flags.into_iter().filter(|flag| flag.1);
    set.filter_map(|flag| Vocabulary::SubprogramFlags.number(flag.0)).sum::<u32>().into()
}
