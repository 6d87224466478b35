//! The syntax of calls and invokes, and the choice of an op for each.

use smallvec::SmallVec;
use stratir::prelude::*;

use super::Importer;
use super::attributes::{ANY_EFFECT, Annotations, Parameter, convention};
use super::instructions::{Form, Operand, Operation, fastmath_flags};
use super::lexer::{Kind, Lexer, Parsed, Token, fault};
use super::nodes::{DebugRecord, Metadata};
use crate::dialect::{self as llvm, AsmDialect, CConv, Function, TailCallKind};

#[allow(clippy::large_enum_variant, reason = "it is only returned, and the large variant is the usual one")]
pub(super) enum Called<'s> {
    Operation(Operation),
    Record(DebugRecord<'s>),
}

pub(super) enum Argument<'s> {
    Value(Operand),
    Metadata(Metadata<'s>),
}

/// A call from its arguments on.
#[derive(Default)]
pub(super) struct Site<'s> {
    pub at: u32,
    pub arguments: SmallVec<[Argument<'s>; 4]>,
    pub types: SmallVec<[Type; 8]>,
    pub parameters: SmallVec<[Parameter; 8]>,
    pub result: Parameter,
    pub annotations: Annotations<'s>,
    /// Each tag, with its operands.
    pub bundles: Vec<(Attribute, SmallVec<[Operand; 3]>)>,
}

enum Callee<'s> {
    Value(Operand),
    Intrinsic(Token<'s>),
    Assembly(Operation),
}

impl<'s> Importer<'s> {
    pub(super) fn call(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Called<'s>> {
        let (at, context) = (lexer.at(), self.context);
        let tail = lexer.enumerator::<TailCallKind>();
        let is_invoke = tail.is_none() && lexer.eat_word("invoke");
        if !is_invoke {
            lexer.expect_word("call")?;
        }
        let (fastmath, convention, result) = (fastmath_flags(lexer), convention(lexer)?, self.parameter(lexer)?);
        let pointer = self.pointer(lexer.address_space()?.unwrap_or(0));
        let ty = self.ty(lexer)?;
        let callee = match lexer.token.kind {
            Kind::Global if lexer.token.text.starts_with(b"llvm.") && !is_invoke => Callee::Intrinsic(lexer.advance()),
            Kind::Word if lexer.keyword() == b"asm" => Callee::Assembly(self.assembly(lexer)?),
            _ => Callee::Value(self.operand(lexer, pointer)?),
        };
        let mut site = Site { at, result, ..Site::default() };
        self.site(lexer, &mut site)?;
        let written = ty.downcast::<Function>(context);
        if let Some(Function { parameters, is_variadic, .. }) = written
            && !(site.types.starts_with(parameters) && (*is_variadic || site.types.len() == parameters.len()))
        {
            return fault(at, format!("the arguments do not suit `{}`", ty.display(context)));
        }
        let returned = written.map_or(ty, |function| function.result);
        let result = Some(returned).filter(|&ty| ty != self.types.void);
        let signature = || if written.is_some() { ty } else { Function::of(context, ty, &site.types) };
        let mut call = match callee {
            Callee::Assembly(_) if is_invoke => return fault(at, "the LLVM dialect cannot invoke inline assembly"),
            Callee::Assembly(assembly) => self.assembly_call(assembly, returned, &site)?,
            Callee::Intrinsic(name) => match self.record_call(lexer, name, &site)? {
                Some(record) => return Ok(Called::Record(record)),
                None => self.intrinsic_call(name, signature, result, &site)?,
            },
            Callee::Value(callee) => {
                let definition = if is_invoke { llvm::Invoke::definition() } else { llvm::Call::definition() };
                let mut call = Operation { ty: result, ..Operation::of(definition) };
                let effects = self.set_callee(&mut call, callee, returned, written, &site);
                self.set_arguments(&mut call, &site)?;
                self.annotate_call(&mut call, &site.annotations);
                if !is_invoke {
                    self.set_effects(&mut call, effects & site.annotations.effects());
                }
                if written.is_some_and(|function| function.is_variadic) && call.property("callee").is_none() {
                    call.set("var_callee_type", Attribute::of_type(context, ty));
                }
                call.properties.extend(convention.map(|convention| ("CConv", CConv::encode(context, convention))));
                call
            }
        };
        if let Some(tail) = tail {
            match ["TailCallKind", "tail_call_kind"].into_iter().find(|name| call.can_have(name)) {
                Some(name) => call.set(name, TailCallKind::encode(context, tail)),
                None => self.dropped(at, "the mark of a tail call on an intrinsic"),
            }
        }
        self.set_fastmath(at, &mut call, fastmath);
        for keyword in ["to", "unwind"].into_iter().filter(|_| is_invoke) {
            lexer.expect_word(keyword)?;
            self.push_label(lexer, &mut call)?;
        }
        Ok(Called::Operation(call))
    }

    fn site(&mut self, lexer: &mut Lexer<'s>, site: &mut Site<'s>) -> Parsed {
        lexer.expect(b'(')?;
        lexer.list(b')', |lexer| {
            // A `musttail` call passes on the variadic arguments of its function whether or not it says so.
            if lexer.eat_word("...") {
                return Ok(());
            }
            let (is_metadata, ty) = (lexer.keyword() == b"metadata", self.ty(lexer)?);
            site.types.push(ty);
            site.parameters.push(self.parameter(lexer)?);
            site.arguments.push(match is_metadata {
                true => Argument::Metadata(self.nodes.argument(lexer)?),
                false => Argument::Value(self.operand(lexer, ty)?),
            });
            Ok(())
        })?;
        self.annotations(lexer, &mut site.annotations)?;
        if !lexer.eat(b'[') {
            return Ok(());
        }
        lexer.list(b']', |lexer| {
            let tag = Name::from_bytes(self.context, &lexer.quoted()?.bytes()).attribute();
            let mut bundle = Operation::new::<llvm::Call>(None);
            lexer.expect(b'(')?;
            lexer.list(b')', |lexer| self.push_typed(lexer, &mut bundle).map(drop))?;
            site.bundles.push((tag, bundle.operands));
            Ok(())
        })
    }

    /// Gives the effects on memory that the callee is declared to have.
    fn set_callee(
        &mut self,
        call: &mut Operation,
        callee: Operand,
        returned: Type,
        written: Option<&Function>,
        site: &Site,
    ) -> u64 {
        let symbol = callee.constant().and_then(|id| Some((self.constants.symbol(id)?, self.constants.ty(id))));
        let known = symbol.and_then(|(symbol, _)| self.functions.callable.get(&symbol).copied());
        let Some(((symbol, pointer), (ty, effects))) = symbol.zip(known) else {
            call.operands.push(callee);
            return ANY_EFFECT;
        };
        let passed = written.map_or(&site.types[..], |written| &written.parameters);
        let declared = ty.downcast::<Function>(self.context).filter(|declared| {
            let is_complete = declared.is_variadic || passed.len() == declared.parameters.len();
            let agrees = declared.is_variadic || !written.is_some_and(|written| written.is_variadic);
            declared.result == returned && passed.starts_with(&declared.parameters) && is_complete && agrees
        });
        match declared {
            Some(declared) => {
                call.set("callee", Attribute::symbol(self.context, self.symbol_name(symbol)));
                if declared.is_variadic {
                    call.set("var_callee_type", Attribute::of_type(self.context, ty));
                }
            }
            None => call.operands.push(Operand::Callee(symbol, pointer)),
        }
        if site.bundles.is_empty() { effects } else { ANY_EFFECT }
    }

    fn push_arguments(&self, call: &mut Operation, site: &Site) -> Parsed {
        site.arguments.iter().try_for_each(|argument| match argument {
            Argument::Value(operand) => {
                call.operands.push(*operand);
                Ok(())
            }
            Argument::Metadata(_) => fault(site.at, "the LLVM dialect cannot pass metadata to this function"),
        })
    }

    /// Sets the arguments, their attributes and the bundles.
    pub(super) fn set_arguments(&self, call: &mut Operation, site: &Site) -> Parsed {
        self.push_arguments(call, site)?;
        self.set_parameters(call, "arg_attrs", &site.parameters);
        self.set_parameters(call, "res_attrs", &[site.result]);
        self.set_bundles(call, site);
        Ok(())
    }

    pub(super) fn set_bundles(&self, call: &mut Operation, site: &Site) {
        call.form = Form::Call(call.operands.len());
        if !site.bundles.is_empty() {
            let sizes: Vec<_> = site.bundles.iter().map(|bundle| bundle.1.len() as i32).collect();
            call.operands.extend(site.bundles.iter().flat_map(|bundle| bundle.1.iter().copied()));
            call.set("op_bundle_sizes", Attribute::i32_array(self.context, &sizes));
            call.set("op_bundle_tags", Attribute::array(self.context, site.bundles.iter().map(|bundle| bundle.0)));
        }
    }

    fn assembly(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Operation> {
        lexer.advance();
        let mut assembly = Operation::new::<llvm::InlineAsm>(None);
        assembly.flag("has_side_effects", lexer.eat_word("sideeffect"));
        assembly.flag("is_align_stack", lexer.eat_word("alignstack"));
        let dialect = if lexer.eat_word("inteldialect") { AsmDialect::Intel } else { AsmDialect::Att };
        assembly.set("asm_dialect", AsmDialect::encode(self.context, dialect));
        if lexer.keyword() == b"unwind" {
            self.hint(lexer)?;
        }
        assembly.set("asm_string", Name::from_bytes(self.context, &lexer.quoted()?.bytes()).attribute());
        lexer.expect(b',')?;
        assembly.set("constraints", Name::from_bytes(self.context, &lexer.quoted()?.bytes()).attribute());
        Ok(assembly)
    }

    fn assembly_call(&mut self, mut assembly: Operation, returned: Type, site: &Site<'s>) -> Parsed<Operation> {
        let context = self.context;
        assembly.ty = Some(returned);
        self.push_arguments(&mut assembly, site)?;
        self.annotate_call(&mut assembly, &site.annotations);
        let element = |parameter: &Parameter| {
            let ty = parameter.attributes?.as_dictionary(context)?.get(context, "llvm.elementtype")?;
            Some(Dictionary::new(context, [(Name::new(context, "elementtype"), ty)]).intern(context))
        };
        let elements: Vec<_> = site.parameters.iter().map(|each| Parameter { attributes: element(each) }).collect();
        self.set_parameters(&mut assembly, "operand_attrs", &elements);
        Ok(assembly)
    }
}
