//! Calls of intrinsics: an op from the dialect's table if there is one, and else `llvm.call_intrinsic`.

use std::rc::Rc;

use stratir::prelude::*;

use super::Importer;
use super::calls::{Argument, Site};
use super::instructions::{Form, Operation};
use super::lexer::{Lexer, Parsed, Token, fault};
use super::nodes::{Attachments, DebugRecord, Metadata};
use crate::dialect::{CallIntrinsic, Intrinsic, Passed};

/// The kind of debug record that a call of this function stands for.
pub(super) fn record_kind(function: &[u8]) -> Option<&'static str> {
    Some(match function {
        b"llvm.dbg.value" => "dbg_value",
        b"llvm.dbg.declare" => "dbg_declare",
        b"llvm.dbg.label" => "dbg_label",
        b"llvm.dbg.assign" => "dbg_assign",
        b"llvm.dbg.addr" => "dbg_addr",
        b"llvm.experimental.noalias.scope.decl" => "noalias_scope_decl",
        _ => return None,
    })
}

/// An intrinsic that has an op, and how a call passes the op's operands and properties.
pub(super) type Known = Option<(Intrinsic, Rc<[Passed]>)>;

impl<'s> Importer<'s> {
    /// A call that only tells of metadata, with its location as the last operand.
    pub(super) fn record_call(
        &mut self,
        lexer: &mut Lexer<'s>,
        name: Token<'s>,
        site: &Site<'s>,
    ) -> Parsed<Option<DebugRecord<'s>>> {
        let Some(kind) = record_kind(name.text) else { return Ok(None) };
        let mut attachments = Attachments::new();
        self.attachments(lexer, &mut attachments)?;
        let location = attachments.iter().find(|attachment| attachment.0 == "dbg");
        let metadata = site.arguments.iter().filter_map(|argument| match argument {
            Argument::Metadata(metadata) => Some(metadata.clone()),
            Argument::Value(_) => None,
        });
        let operands = metadata.chain([location.map_or(Metadata::Null, |location| Metadata::Node(location.1))]);
        Ok(Some(DebugRecord { kind, at: site.at, operands: operands.collect() }))
    }

    pub(super) fn intrinsic_op(&self, name: Token) -> Option<Intrinsic> {
        Intrinsic::named(name.word()).filter(|_| !self.options.prefer_unregistered_intrinsics)
    }

    pub(super) fn intrinsic_call(
        &mut self,
        name: Token<'s>,
        signature: impl FnOnce() -> Type,
        result: Option<Type>,
        site: &Site<'s>,
    ) -> Parsed<Operation> {
        let key = (name.text, site.arguments.len());
        let known = self.functions.intrinsics.get(&key).cloned().unwrap_or_else(|| {
            let known = self.intrinsic_op(name).and_then(|op| Some((op, op.arguments_among(key.1)?.into())));
            if self.intrinsic_op(name).is_none() && !self.outline.by_key.contains_key(&name.key()) {
                self.functions.undeclared.insert(name.bytes(), (name.at, signature()));
            }
            self.functions.intrinsics.insert(key, known.clone());
            known
        });
        if let Some((intrinsic, passed)) = known.filter(|known| site.bundles.is_empty() || known.0 == Intrinsic::Assume)
        {
            return self.intrinsic(intrinsic, &passed, result, site);
        }
        let mut call = Operation::new::<CallIntrinsic>(result);
        call.set("intrin", Name::from_bytes(self.context, &name.bytes()).attribute());
        self.annotate_call(&mut call, &site.annotations);
        self.set_arguments(&mut call, site).map(|()| call)
    }

    fn intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        passed: &[Passed],
        result: Option<Type>,
        site: &Site<'s>,
    ) -> Parsed<Operation> {
        let context = self.context;
        let mut operation = Operation { ty: result, ..Operation::of(intrinsic.definition()) };
        let mut parameters = smallvec::SmallVec::<[_; 8]>::new();
        for (index, (passed, argument)) in passed.iter().zip(&site.arguments).enumerate() {
            let property = match (*passed, argument) {
                (Passed::Operand, &Argument::Value(operand)) => {
                    operation.operands.push(operand);
                    parameters.push(site.parameters[index]);
                    continue;
                }
                (Passed::Unused, _) => continue,
                (Passed::Immediate(name), Argument::Value(operand)) => {
                    operand.constant().and_then(|id| Some((name, self.constants.scalar(id)?)))
                }
                (Passed::Keyword(name), Argument::Metadata(Metadata::String(word))) => {
                    Intrinsic::keyword_attribute(context, word).map(|value| (name, value))
                }
                _ => None,
            };
            let Some(property) = property else {
                let wanted = match passed {
                    Passed::Operand => "a value",
                    Passed::Keyword(_) => "a known metadata string",
                    _ => "a number",
                };
                return fault(
                    site.at,
                    format!("argument {} of `llvm.{}` must be {wanted}", index + 1, intrinsic.name()),
                );
            };
            operation.properties.push(property);
        }
        let aligned = intrinsic.aligned_argument().filter(|_| operation.can_have("alignment"));
        if let Some(index) = aligned.filter(|_| operation.property("alignment").is_none()) {
            let attributes = site.parameters[index].attributes.and_then(|attributes| attributes.as_dictionary(context));
            let bytes = attributes.and_then(|attributes| attributes.get(context, "llvm.align")?.as_i64(context));
            operation.set("alignment", Attribute::integer(context, Type::I32, bytes.unwrap_or(1)));
        }
        if operation.can_have("arg_attrs") {
            self.set_parameters(&mut operation, "arg_attrs", &parameters);
            self.set_parameters(&mut operation, "res_attrs", &[site.result]);
        } else if aligned.is_none() && parameters.iter().chain([&site.result]).any(|each| each.attributes.is_some()) {
            self.dropped(site.at, "an attribute of an argument or the result of an intrinsic");
        }
        self.annotate_call(&mut operation, &site.annotations);
        if intrinsic == Intrinsic::Assume {
            operation.set("op_bundle_tags", Attribute::array(context, []));
            self.set_bundles(&mut operation, site);
        } else if passed.contains(&Passed::Unused) {
            operation.form = Form::Lifetime;
        }
        Ok(operation)
    }
}
