//! The ops that only carry metadata. They do nothing when they run, but are not `Pure`, so that they stay.

use stratir::prelude::*;

use super::{AliasScope, DiExpression, DiLabel, DiLocalVariable};
use crate::dialect::Pointer;
use crate::dialect::constraints::Compatible;

/// Tells a debugger the value that a variable of the source has from here on.
#[op(
    "llvm.intr.dbg.value",
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $value `:` qualified(type($value)) attr-dict"
)]
pub struct DbgValue {
    value: Operand<Compatible>,
    #[name("varInfo")]
    var_info: Property<DiLocalVariable>,
    #[name("locationExpr")]
    #[default(DiExpression::default())]
    location_expr: Property<DiExpression>,
}

/// Tells a debugger the address where a variable of the source lives.
#[op(
    "llvm.intr.dbg.declare",
    format = "qualified($var_info) (qualified($location_expr)^)? `=` $addr `:` qualified(type($addr)) attr-dict"
)]
pub struct DbgDeclare {
    addr: Operand<Pointer>,
    #[name("varInfo")]
    var_info: Property<DiLocalVariable>,
    #[name("locationExpr")]
    #[default(DiExpression::default())]
    location_expr: Property<DiExpression>,
}

/// Tells a debugger that a label of the source is here.
#[op("llvm.intr.dbg.label", format = "$label attr-dict")]
pub struct DbgLabel {
    label: Property<DiLabel>,
}

/// Marks where an alias scope starts, so that LLVM makes a new one when it copies this code.
#[op("llvm.intr.experimental.noalias.scope.decl", format = "$scope attr-dict")]
pub struct NoAliasScopeDecl {
    scope: Property<AliasScope>,
}
