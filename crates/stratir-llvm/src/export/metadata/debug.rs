//! The nodes of debug information, by their descriptions, and the records that speak of variables and labels.

use foldhash::HashMap;
use stratir::prelude::*;

use super::{Mention, Text};
use crate::dialect::metadata::table::{Datum, Description, Kind};
use crate::dialect::metadata::*;
use crate::dialect::{Func, Global, Opcode};
use crate::export::writer::{Quoted, Writer};

/// `DW_TAG_variable`, which on a derived type is a static member of a class.
pub const STATIC_MEMBER: u32 = 0x34;

#[derive(Default)]
pub(super) struct Debug {
    pub is_kept: bool,
    /// That of the function being written.
    pub subprogram: Option<Attribute>,
    /// Each compile unit with its number. They are written last, since they list their globals.
    units: Vec<(usize, Attribute)>,
    /// By the number of their unit.
    globals: HashMap<usize, Vec<Attribute>>,
    /// For each `recId` or `id`, the number of its node, and whether that has come up or only references to it.
    identified: HashMap<Ref<Distinct>, (usize, bool)>,
}

impl Debug {
    /// Whether instructions can have locations. If not, nobody looks at theirs.
    pub fn is_in_use(&self) -> bool {
        self.subprogram.is_some() || !self.units.is_empty()
    }
}

/// The `recId` and the `id` of a node, and whether it only stands for another.
fn identities(context: &Context, node: Attribute) -> ([Option<Ref<Distinct>>; 2], bool) {
    if let Some(composite) = node.downcast::<DiCompositeType>(context) {
        ([composite.rec_id, None], composite.is_rec_self)
    } else if let Some(function) = node.downcast::<DiSubprogram>(context) {
        ([function.rec_id, function.id], function.is_rec_self)
    } else {
        ([None, node.downcast::<DiCompileUnit>(context).map(|unit| unit.id)], false)
    }
}

/// Whether LLVM must keep the node apart from those that look the same.
fn is_distinct(context: &Context, description: &Description, node: Attribute) -> bool {
    const CLASS_ENUMERATION_STRUCTURE_UNION: [u32; 4] = [0x02, 0x04, 0x13, 0x17];
    if let Some(composite) = node.downcast::<DiCompositeType>(context) {
        CLASS_ENUMERATION_STRUCTURE_UNION.contains(&composite.tag.0)
    } else if let Some(function) = node.downcast::<DiSubprogram>(context) {
        function.subprogram_flags.0 & DiSubprogramFlags::DEFINITION != 0
    } else {
        matches!(description.name, "DICompileUnit" | "DIGlobalVariable" | "DILexicalBlock" | "DILexicalBlockFile")
    }
}

/// The scope that a node is declared in.
pub(super) fn parent(context: &Context, node: Attribute) -> Option<Attribute> {
    let (description, data) = Description::of(context, node)?;
    let Datum::Node(scope) = data[description.position("scope")?] else { return None };
    Some(scope)
}

/// The compile unit around a variable.
fn unit_of(context: &Context, variable: Attribute) -> Option<Attribute> {
    std::iter::successors(Some(variable), |&node| parent(context, node)).find_map(|scope| {
        let unit = scope.downcast::<DiSubprogram>(context).and_then(|function| function.compile_unit);
        unit.map(Ref::attribute).or(scope.downcast::<DiCompileUnit>(context).map(|_| scope))
    })
}

impl Writer<'_> {
    /// Gives a number to a node that has not come up before. All nodes with one `recId`, and all subprograms or units
    /// with one `id`, are one node in LLVM, with the fields of the first that has any.
    pub(super) fn admit(&mut self, node: Attribute) -> usize {
        let ([rec_id, id], is_self) = identities(self.ir, node);
        let known = [rec_id, id].into_iter().find_map(|key| self.table.debug.identified.get(&key?).copied());
        let (number, is_defined) = known.unwrap_or_else(|| (self.fresh_number(), false));
        self.table.unwritten.extend((!is_defined && !is_self).then_some((number, node)));
        for key in [rec_id, id].into_iter().flatten() {
            self.table.debug.identified.insert(key, (number, is_defined || !is_self));
        }
        number
    }

    /// Defines `node`, and tells whether it is one of debug information.
    pub(super) fn debug_node(&mut self, number: usize, node: Attribute) -> bool {
        if node.downcast::<DiCompileUnit>(self.ir).is_some() {
            self.table.debug.units.push((number, node));
            return true;
        }
        let Some((description, data)) = Description::of(self.ir, node) else { return false };
        self.define(number, |writer| match *data {
            [Datum::Text(name), Datum::Text(value)] if description.name.is_empty() => {
                writer.put(("!{", Text(name), ", ", Text(value), "}"));
            }
            _ => {
                writer.node_fields(node, description, &data);
                writer.put(")");
            }
        });
        true
    }

    /// Writes all of a node but its closing bracket.
    fn node_fields(&mut self, node: Attribute, description: &Description, data: &[Datum]) {
        let ir = self.ir;
        self.put((is_distinct(ir, description, node).then_some("distinct "), "!", description.name, "("));
        let shown = description.members.iter().zip(data).filter(|(member, datum)| {
            let is_empty = match datum {
                Datum::Number(0) => member.name != "dwarfAddressSpace",
                Datum::Absent | Datum::Truth(false) => true,
                Datum::Text(text) => text.as_bytes(ir).is_empty(),
                Datum::List(nodes) => nodes.is_empty(),
                _ => false,
            };
            !matches!(member.kind, Kind::Identity) && (!is_empty || description.required.contains(&member.name))
        });
        self.separated(shown, |writer, (member, datum)| {
            writer.put((member.name, ": "));
            match (member.kind, datum) {
                (Kind::Words(vocabulary), &Datum::Number(number)) => writer.words(vocabulary, number as u32),
                (_, &Datum::Number(number)) => writer.put(number),
                (_, &Datum::Truth(truth)) => writer.put(if truth { "true" } else { "false" }),
                (_, Datum::Text(text)) => writer.put(Quoted(text.as_bytes(ir))),
                (Kind::Bound, &Datum::Node(bound)) => writer.bound(bound),
                (_, &Datum::Node(node)) => writer.operand_node(node),
                (_, Datum::List(nodes)) => writer.tuple(nodes, |writer, &node| writer.operand_node(node)),
                (Kind::Text, Datum::Absent) => writer.put("\"\""),
                (_, Datum::Absent) => writer.put(if member.name == "expr" { "!DIExpression()" } else { "null" }),
            }
        });
        // The attribute has no flags, and without this one LLVM drops all debug information of the module.
        let is_static = node.downcast::<DiDerivedType>(ir).is_some_and(|member| member.tag.0 == STATIC_MEMBER);
        self.put(is_static.then_some(", flags: DIFlagStaticMember"));
        self.old_name(node);
    }

    fn words(&mut self, vocabulary: Vocabulary, number: u32) {
        if self.is_typed() && self.old_debug_word(vocabulary, number) {
            return;
        }
        let mut before = "";
        for word in vocabulary.words(number) {
            self.put((std::mem::replace(&mut before, " | "), vocabulary.prefix(), word));
        }
        self.put(before.is_empty().then_some(number));
    }

    fn bound(&mut self, bound: Attribute) {
        let ir = self.ir;
        match bound.as_i64(ir) {
            Some(number) => self.put(number),
            None if DiVariable::accepts(ir, bound) || DiExpression::accepts(ir, bound) => self.operand_node(bound),
            None => self.fail(format!(
                "has the bound `{}` in its debug information, which is no integer, variable or expression",
                bound.display(ir)
            )),
        }
    }

    fn operand_node(&mut self, node: Attribute) {
        match node.downcast::<DiExpression>(self.ir) {
            Some(expression) => self.dwarf_expression(expression),
            None if DiNullType::accepts(self.ir, node) => self.put("null"),
            None => self.put(Mention(node)),
        }
    }

    fn dwarf_expression(&mut self, expression: &DiExpression) {
        self.put("!DIExpression(");
        self.separated(expression.with_merged_fragments().operations, |writer, operation| {
            writer.words(Vocabulary::Operation, operation.opcode.0);
            for (index, &argument) in operation.arguments.iter().enumerate() {
                writer.put(", ");
                match operation.encoding(index) {
                    Some(encoding) => writer.words(Vocabulary::Encoding, encoding.0),
                    None => writer.put(argument),
                }
            }
        });
        self.put(")");
    }

    fn subprogram_of(&self, func: Op) -> Option<Attribute> {
        attached::<DiSubprogram>(self.ir, func.location(self.ir)).filter(|_| self.table.debug.is_kept)
    }

    /// Defines the subprograms ahead of all else, which puts the compile units in the order of their functions.
    pub fn subprograms(&mut self) -> Result<()> {
        let ir = self.ir;
        for func in ir.body().ops(ir).filter(|op| op.cast::<Func>(ir).is_some()) {
            let Some(subprogram) = self.subprogram_of(func) else { continue };
            self.checked(func, |writer| {
                writer.number_of(subprogram);
                writer.define_mentioned();
                Ok(())
            })?;
        }
        Ok(())
    }

    /// Writes the subprogram of a function, which is then the scope of its instructions.
    pub fn function_attachments(&mut self, func: Func) {
        let subprogram = self.subprogram_of(*func);
        self.table.debug.subprogram = subprogram;
        self.put(subprogram.map(|subprogram| (" !dbg ", Mention(subprogram))));
    }

    pub fn global_attachments(&mut self, global: Global) {
        let ir = self.ir;
        for entry in global.dbg_exprs(ir).filter(|_| self.table.debug.is_kept).unwrap_or_default() {
            let (unit, node) = (unit_of(ir, entry.var.attribute()), entry.intern(ir));
            self.put((", !dbg ", Mention(node)));
            if let Some(unit) = unit.map(|unit| self.number_of(unit)) {
                self.table.debug.globals.entry(unit).or_default().push(node);
            }
        }
        self.define_mentioned();
    }

    /// Writes a debug record. LLVM has none without a location, so such an op leaves an empty line.
    pub fn record(&mut self, op: Op, opcode: Opcode) {
        let ir = self.ir;
        let Some(place) = self.place_number(op.location(ir)) else { return };
        let (kind, parameters) = match opcode {
            Opcode::DbgLabel => ("label", "metadata"),
            Opcode::DbgValue => ("value", "metadata, metadata, metadata"),
            _ => ("declare", "metadata, metadata, metadata"),
        };
        // The versions of LLVM that have typed pointers have intrinsics in place of records.
        let wrapper = self.is_typed().then_some("metadata ");
        if self.is_typed() {
            self.call_with_metadata(&format!("llvm.dbg.{kind}"), parameters);
        } else {
            self.put(("  #dbg_", kind, "("));
        }
        if opcode == Opcode::DbgLabel {
            self.put((wrapper, op.property(ir, "label").map(Mention)));
        } else {
            self.put((
                wrapper,
                op.operand(ir, 0),
                ", ",
                wrapper,
                op.property(ir, "varInfo").map(Mention),
                ", ",
                wrapper,
            ));
            let expression = op.property(ir, "locationExpr").and_then(|expression| expression.downcast(ir));
            self.dwarf_expression(expression.unwrap_or(&DiExpression::default()));
        }
        self.put(if self.is_typed() { ("), !dbg !", place, "") } else { (", !", place, ")") });
    }

    /// Defines the compile units, once all else is written, and gives their numbers.
    pub fn compile_units(&mut self) -> Vec<usize> {
        let units = std::mem::take(&mut self.table.debug.units);
        for &(number, unit) in &units {
            let (description, globals) = (DiCompileUnit::DESCRIPTION, self.table.debug.globals.remove(&number));
            self.define(number, |writer| {
                writer.node_fields(unit, description, &(description.read)(writer.ir, unit).unwrap_or_default());
                if let Some(globals) = globals {
                    writer.put(", globals: ");
                    writer.tuple(globals, |writer, global| writer.put(Mention(global)));
                }
                writer.put(")");
            });
        }
        self.define_mentioned();
        if self.table.debug.identified.values().any(|&(_, is_defined)| !is_defined) {
            self.fail("has debug information with `isRecSelf` whose `recId` no type or subprogram has");
        }
        units.into_iter().map(|(number, _)| number).collect()
    }
}
