//! Debug records, and the calls that stand for them in older text.

use stratir::prelude::*;
use stratir_ir::DominatorTree;

use crate::dialect::*;
use crate::import::Importer;
use crate::import::lexer::{Parsed, fault};
use crate::import::nodes::{DebugRecord, Metadata, NodeId};

/// A record of a variable. It may come before the value that it names, so it waits for the end of the function.
pub(super) struct Pending {
    at: u32,
    is_address: bool,
    value: u32,
    variable: NodeId,
    expression: NodeId,
    location: Option<NodeId>,
}

impl<'s> Importer<'s> {
    pub(in crate::import) fn debug_record(&mut self, record: DebugRecord<'s>, block: Block) -> Parsed {
        let DebugRecord { kind, at, operands } = record;
        let location = operands.last().and_then(Metadata::node);
        let (definition, property, value) = match (kind, &operands[..]) {
            ("noalias_scope_decl", &[Metadata::Node(list), _]) => {
                let scopes = self.convert(|converter| converter.alias_scopes(list));
                let Some(&[scope]) = scopes.and_then(|scopes| scopes.as_array(self.context)) else {
                    return fault(at, "this declaration needs a list of one alias scope");
                };
                (NoAliasScopeDecl::definition(), "scope", scope)
            }
            _ if !self.metadata.has_debug_info => return Ok(()),
            ("dbg_label", &[Metadata::Node(label), _]) => {
                let Some(label) = self.convert(|converter| converter.debug_node(label)) else { return Ok(()) };
                (DbgLabel::definition(), "label", label)
            }
            (
                "dbg_value" | "dbg_declare",
                &[Metadata::Value(value), Metadata::Node(variable), Metadata::Node(expression), _],
            ) => {
                let is_address = kind == "dbg_declare";
                self.metadata.records.push(Pending { at, is_address, value, variable, expression, location });
                return Ok(());
            }
            ("dbg_value" | "dbg_declare", _) => {
                self.dropped(at, "a debug record with no value, or with several,");
                return Ok(());
            }
            _ => {
                self.dropped(at, format_args!("`#{kind}`"));
                return Ok(());
            }
        };
        let mut state = OpState::new(definition, self.record_location(at, location));
        state.set(self.context, property, value);
        self.ir.create(InsertionPoint::End(block), &state);
        Ok(())
    }

    fn record_location(&mut self, at: u32, node: Option<NodeId>) -> Location {
        let location = node.map_or(Location::UNKNOWN, |id| self.convert(|converter| converter.location(id)));
        self.place(at, location)
    }

    /// Puts each record of a variable right after the definition of its value, where that is sure to be available.
    pub(in crate::import) fn finish_function(&mut self, func: Op) -> Parsed {
        let mut dominators = None;
        for record in std::mem::take(&mut self.metadata.records) {
            let location = self.record_location(record.at, record.location);
            let nodes = self.convert(|converter| {
                converter.debug_node(record.variable).zip(converter.debug_node(record.expression))
            });
            let Some((variable, expression)) = nodes else { continue };
            self.body.at = record.at;
            let value = self.value_at(record.value)?;
            let value = value.filter(|value| !record.is_address || value.ty(&self.ir).is::<Pointer>(self.context));
            let point = value.and_then(|value| point_after(&self.ir, value, func, &mut dominators));
            let Some((value, point)) = value.zip(point) else {
                self.dropped(record.at, "a debug record whose value is of no use there");
                continue;
            };
            let definition = if record.is_address { DbgDeclare::definition() } else { DbgValue::definition() };
            let mut state = OpState::new(definition, location);
            state.operands.push(value);
            state.set(self.context, "varInfo", variable);
            state.set(self.context, "locationExpr", expression);
            self.ir.create(point, &state);
        }
        Ok(())
    }
}

fn point_after(ir: &Ir, value: Value, func: Op, dominators: &mut Option<DominatorTree>) -> Option<InsertionPoint> {
    match value.defining_op(ir) {
        Some(invoke) if invoke.successor_count(ir) > 0 => {
            let tree = dominators.get_or_insert_with(|| DominatorTree::new(ir, func.region(ir, 0)));
            let next =
                invoke.successors(ir).into_iter().find(|&next| tree.immediate_dominator(next) == invoke.block(ir))?;
            Some(InsertionPoint::Before(next.terminator(ir)?))
        }
        Some(op) => Some(InsertionPoint::after(ir, op)),
        None => {
            let start = InsertionPoint::after_definition(ir, value);
            let pad = start.block(ir).ops(ir).next().filter(|first| first.name(ir) == "llvm.landingpad");
            Some(pad.map_or(start, |pad| InsertionPoint::after(ir, pad)))
        }
    }
}
