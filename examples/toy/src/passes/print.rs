//! Lowers `toy.print` to calls of C's `printf`.

use stratir::dialects::{affine, llvm};
use stratir::llvm::lower::c_string;
use stratir::prelude::*;

use super::affine::loops;
use crate::dialect::Print;

/// Lowers the printing of buffers and integers to loops around `printf`.
#[pass("toy-lower-print", on = stratir::builtin::Module, consumes("toy.print"), produces("affine", "llvm"))]
pub struct LowerPrint;

impl Pass for LowerPrint {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let mut conversion = Conversion::new();
        conversion.patterns.add(lower_print);
        conversion.forbid::<Print>().apply(ir, module)
    }
}

fn lower_print(op: Print, rewriter: &mut Rewriter) -> Rewrite {
    let (input, ty) = (op.input(rewriter), op.input(rewriter).ty(rewriter));
    rewriter.require(!ty.is_tensor(rewriter), "`toy-to-affine` must turn its tensor into a buffer first")?;
    let Some(shape) = ty.shape(rewriter).map(<[i64]>::to_vec) else {
        printf(op, "%lld\n", &[input], rewriter)?;
        return rewriter.erase(op);
    };
    let (rows, columns) = shape.split_at(shape.len().saturating_sub(1));
    loops(rewriter, rows, &[], &|rewriter, row| {
        loops(rewriter, columns, row, &|rewriter, indices| {
            let element = affine::Load::at(rewriter, input, indices);
            printf(op, "%f ", &[element], rewriter)
        })?;
        printf(op, "\n", &[], rewriter)
    })?;
    rewriter.erase(op)
}

fn printf(op: Print, format: &str, values: &[Value], rewriter: &mut Rewriter) -> Rewrite {
    let name = Name::new(rewriter, "printf");
    let ty = llvm::Function::variadic(rewriter, Type::I32, &[llvm::Pointer::ty(rewriter)]);
    let found = rewriter.find_or_add_symbol(op, name, |rewriter| llvm::Func::create(rewriter, name, ty))?;
    let printf = found.cast(rewriter).or_else(|| rewriter.fail(found.error(rewriter, "takes the name `printf`")))?;
    let format = c_string(rewriter, *op, "format", Name::new(rewriter, format))?;
    llvm::Call::to(rewriter, printf, &[&[format], values].concat());
    Some(())
}
