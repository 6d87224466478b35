//! Turns `!toy.ptr` into `!llvm.ptr`, wherever it occurs.

use stratir::Visibility;
use stratir::dialects::llvm;
use stratir::prelude::*;

use crate::dialect::{Func, GenericCall, GetPtr, Pointer};

/// Converts Toy's pointers to LLVM's, in every signature, block, call, branch and return.
#[pass("toy-convert-pointers", on = stratir::builtin::Module)]
pub struct ConvertPointers;

impl Pass for ConvertPointers {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let mut conversion = Conversion::new();
        conversion.types.add(|_: &Pointer, context| llvm::Pointer::ty(context));
        conversion.patterns.add(call_the_host);
        conversion.convert_structure().forbid::<GetPtr>().apply(ir, module)
    }
}

fn call_the_host(op: GetPtr, rewriter: &mut Rewriter) -> Rewrite {
    let (name, pointer) = (Name::new(rewriter, "get_ptr"), llvm::Pointer::ty(rewriter));
    rewriter.find_or_add_symbol(op, name, |rewriter| {
        let func = Func::create(rewriter, name, Type::function(rewriter, &[], &[pointer]));
        func.set_visibility(rewriter, Visibility::Private);
        func
    })?;
    let call = GenericCall::create(rewriter, &[pointer], name, &[]);
    rewriter.replace_with(op, call)
}
