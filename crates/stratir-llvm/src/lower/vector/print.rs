use stratir::prelude::*;
use stratir_dialects::arith;
use stratir_dialects::vector::{self, Punctuation};
use stratir_ir::Signedness;
use stratir_ir::number::FloatKind;

use super::elements::Place;
use crate::dialect as llvm;
use crate::lower::elementwise::{may_unroll, positions};
use crate::lower::{c_string, call_external};

pub fn lower_print(op: vector::Print, rewriter: &mut Rewriter) -> Rewrite {
    if let Some(text) = op.string_literal(rewriter) {
        let address = c_string(rewriter, *op, "vector_print_str", text)?;
        call_external(rewriter, "printString", None, &[address])?;
        return rewriter.erase(op);
    }
    if let Some(source) = op.source(rewriter) {
        let ty = source.ty(rewriter);
        let format = Format::of(rewriter, ty.scalar(rewriter));
        let format = format.or_else(|| rewriter.decline("the runtime cannot print numbers of this type"))?;
        let value = rewriter.converted(source)?;
        match ty.as_vector(rewriter).cloned() {
            None => format.print(rewriter, value)?,
            Some(vector) if vector.is_scalable() => return rewriter.decline("the vector's length is not known"),
            Some(vector) => print_vector(rewriter, format, value, &vector.shape)?,
        }
    }
    punctuate(rewriter, op.punctuation(rewriter))?;
    rewriter.erase(op)
}

/// Prints `( ( 1, 2 ), ( 3, 4 ) )`.
fn print_vector(rewriter: &mut Rewriter, format: Format, whole: Value, shape: &[i64]) -> Option<()> {
    let shape = if shape.is_empty() { &[1] } else { shape };
    may_unroll(rewriter, shape)?;
    for position in positions(shape) {
        let starting = position.iter().rev().take_while(|&&index| index == 0).count();
        let ending = position.iter().zip(shape).rev().take_while(|&(index, size)| index + 1 == *size).count();
        if starting < shape.len() {
            punctuate(rewriter, Punctuation::Comma)?;
        }
        (0..starting).try_for_each(|_| punctuate(rewriter, Punctuation::Open))?;
        let element = Place::new(&position, shape.len()).extract(rewriter, whole);
        format.print(rewriter, element)?;
        (0..ending).try_for_each(|_| punctuate(rewriter, Punctuation::Close))?;
    }
    Some(())
}

fn punctuate(rewriter: &mut Rewriter, punctuation: Punctuation) -> Option<()> {
    let function = match punctuation {
        Punctuation::NoPunctuation => return Some(()),
        Punctuation::NewLine => "printNewline",
        Punctuation::Comma => "printComma",
        Punctuation::Open => "printOpen",
        Punctuation::Close => "printClose",
        _ => return rewriter.decline("the runtime cannot print this punctuation"),
    };
    call_external(rewriter, function, None, &[]).map(drop)
}

/// The runtime function that prints a type of number, and how the number gets to it.
#[derive(Clone, Copy)]
struct Format(&'static str, Passing);

#[derive(Clone, Copy)]
enum Passing {
    AsItIs,
    /// C has no portable type for a 16-bit float.
    AsBits,
    SignExtended,
    ZeroExtended,
}

impl Format {
    fn of(context: &Context, ty: Type) -> Option<Self> {
        Some(match *ty.kind(context) {
            TypeKind::Float(FloatKind::F16) => Self("printF16", Passing::AsBits),
            TypeKind::Float(FloatKind::BF16) => Self("printBF16", Passing::AsBits),
            TypeKind::Float(FloatKind::F32) => Self("printF32", Passing::AsItIs),
            TypeKind::Float(FloatKind::F64) => Self("printF64", Passing::AsItIs),
            TypeKind::Index => Self("printU64", Passing::ZeroExtended),
            TypeKind::Integer { width: 65.., .. } => return None,
            TypeKind::Integer { signedness: Signedness::Unsigned, .. } => Self("printU64", Passing::ZeroExtended),
            TypeKind::Integer { width: 1, .. } => Self("printI64", Passing::ZeroExtended),
            TypeKind::Integer { .. } => Self("printI64", Passing::SignExtended),
            _ => return None,
        })
    }

    fn print(self, rewriter: &mut Rewriter, number: Value) -> Option<()> {
        let Self(function, passing) = self;
        let argument = match passing {
            Passing::AsItIs => number,
            Passing::AsBits => llvm::Bitcast::build(rewriter, Type::I16, number),
            _ if number.ty(rewriter) == Type::I64 => number,
            Passing::SignExtended => arith::ExtSI::build(rewriter, Type::I64, number),
            Passing::ZeroExtended => arith::ExtUI::build(rewriter, Type::I64, number),
        };
        call_external(rewriter, function, None, &[argument]).map(drop)
    }
}
