//! The `!name !7` after an instruction, a function or a global.

use stratir::prelude::*;

use super::Converter;
use crate::dialect::*;
use crate::import::Importer;
use crate::import::lexer::Parsed;
use crate::import::nodes::{Metadata, NodeId};

/// A discardable attribute, since the dialect has no property for what follows an entry count.
const GUIDS: &str = "llvm.imported_guids";
const RELAXATIONS: &str = "llvm.mmra";

type Convert = fn(&mut Converter, NodeId) -> Option<Attribute>;

/// An attachment, the property that it becomes on an op that has one of that name, and the conversion.
const TABLE: &[(&str, &str, Convert)] = &[
    ("tbaa", "tbaa", |converter, id| Some(Attribute::array(converter.context, [converter.tbaa_tag(id)?]))),
    ("llvm.loop", "loop_annotation", |converter, id| converter.loop_annotation(id)),
    ("alias.scope", "alias_scopes", |converter, id| converter.alias_scopes(id)),
    ("noalias", "noalias_scopes", |converter, id| converter.alias_scopes(id)),
    ("llvm.access.group", "access_groups", |converter, id| converter.access_groups(id)),
    ("nontemporal", "nontemporal", |_, _| Some(Attribute::UNIT)),
    ("invariant.load", "invariant", |_, _| Some(Attribute::UNIT)),
    ("invariant.group", "invariantGroup", |_, _| Some(Attribute::UNIT)),
    ("dereferenceable", "dereferenceable", |converter, id| converter.dereferenceable(id, false)),
    ("dereferenceable_or_null", "dereferenceable", |converter, id| converter.dereferenceable(id, true)),
    ("mmra", RELAXATIONS, |converter, id| converter.relaxations(id)),
    ("work_group_size_hint", "work_group_size_hint", |converter, id| converter.i32_array(id, 0)),
    ("reqd_work_group_size", "reqd_work_group_size", |converter, id| converter.i32_array(id, 0)),
    ("intel_reqd_sub_group_size", "intel_reqd_sub_group_size", |converter, id| {
        let [size] = converter.nodes[id].integers(0)?[..] else { return None };
        Some(Attribute::integer(converter.context, Type::I32, size as i64))
    }),
];

impl Converter<'_, '_> {
    fn dereferenceable(&self, id: NodeId, may_be_null: bool) -> Option<Attribute> {
        let [bytes] = self.nodes[id].integers(0)?[..] else { return None };
        Some(Dereferenceable { bytes: bytes.try_into().ok()?, may_be_null }.intern(self.context))
    }

    fn i32_array(&self, id: NodeId, first: usize) -> Option<Attribute> {
        let numbers: Vec<_> = self.nodes[id].integers(first)?.into_iter().map(|number| number as i32).collect();
        Some(Attribute::i32_array(self.context, &numbers))
    }
}

impl Importer<'_> {
    /// The location that the `!dbg` of an instruction or a function gives.
    pub(in crate::import) fn location(&mut self, attachments: &[(&str, NodeId)]) -> Parsed<Location> {
        let found = attachments.iter().find(|attachment| attachment.0 == "dbg");
        Ok(found.map_or(Location::UNKNOWN, |&(_, id)| self.convert(|converter| converter.location(id))))
    }

    pub(in crate::import) fn annotate_function(&mut self, func: Op, attachments: &[(&str, NodeId)]) -> Parsed {
        let location = self.location(attachments)?;
        func.set_location(&mut self.ir, location);
        self.annotate(func, attachments)
    }

    /// Gives an op the attachments of its instruction, function or global, but for a location.
    pub(in crate::import) fn annotate(&mut self, op: Op, attachments: &[(&str, NodeId)]) -> Parsed {
        let mut variables = Vec::new();
        for &(name, id) in attachments {
            let is_kept = match name {
                "dbg" if op.is::<Global>(&self.ir) && self.metadata.has_debug_info => {
                    let variable = self.convert(|converter| converter.debug_node(id));
                    variables.extend(variable.filter(|&node| DiGlobalVariableExpression::accepts(self.context, node)));
                    true
                }
                "dbg" => true,
                "prof" => self.profile(op, id).is_some(),
                "vec_type_hint" => self.type_hint(id)?.and_then(|hint| self.set_known(op, name, hint)).is_some(),
                _ => TABLE.iter().find(|row| row.0 == name).is_some_and(|&(_, property, convert)| {
                    match self.convert(|converter| convert(converter, id)) {
                        Some(value) => self.set_known(op, property, value).is_some(),
                        // The conversion has warned, unless there were no hints to lose.
                        None => name == "llvm.loop",
                    }
                }),
            };
            if !is_kept {
                let is_known = name == "prof" || TABLE.iter().any(|row| row.0 == name);
                let on = if is_known { format!(" of this form on `{}`", op.name(&self.ir)) } else { String::new() };
                self.dropped(self.nodes[id].at, format_args!("`!{name}`{on}"));
            }
        }
        if !variables.is_empty() {
            op.set_attribute(&mut self.ir, "dbg_exprs", Attribute::array(self.context, variables));
        }
        Ok(())
    }

    fn set_known(&mut self, op: Op, property: &str, value: Attribute) -> Option<()> {
        let is_known = property == RELAXATIONS || op.definition(&self.ir).has_property(property);
        is_known.then(|| op.set_attribute(&mut self.ir, property, value))
    }

    fn profile(&mut self, op: Op, id: NodeId) -> Option<()> {
        let (context, node) = (self.context, &self.nodes[id]);
        match node.fields.first()?.1.text()? {
            "function_entry_count" => {
                let numbers: Vec<_> = node.integers(1)?.into_iter().map(|number| number as i64).collect();
                let (&count, guids) = numbers.split_first()?;
                self.set_known(op, "function_entry_count", Attribute::integer(context, Type::I64, count))?;
                op.set_attribute(
                    &mut self.ir,
                    GUIDS,
                    (!guids.is_empty()).then(|| Attribute::i64_array(context, guids)),
                );
                Some(())
            }
            "branch_weights" => {
                let first = 1 + usize::from(node.operands().nth(1)?.text() == Some("expected"));
                (node.fields.len() - first == op.successor_count(&self.ir)).then_some(())?;
                let weights = self.convert(|converter| converter.i32_array(id, first))?;
                self.set_known(op, "branch_weights", weights)
            }
            _ => None,
        }
    }

    /// `!{<4 x i32> undef, i32 1}`: any value of the type, and whether that is signed.
    fn type_hint(&mut self, id: NodeId) -> Parsed<Option<Attribute>> {
        let [(_, value), (_, Metadata::Integer { value: signed, .. })] = &self.nodes[id].fields[..] else {
            return Ok(None);
        };
        let is_signed = *signed != 0;
        let hint = match *value {
            Metadata::Integer { bits: bits @ 1..=64, .. } => Type::integer(self.context, bits),
            Metadata::Value(at) => self.ty(&mut self.lexer(at))?,
            _ => return Ok(None),
        };
        Ok(Some(VecTypeHint { hint, is_signed }.intern(self.context)))
    }
}
