use stratir::passes::InlineReturn;
use stratir::prelude::*;
use stratir_ir::interfaces::{self, Callee, Function};
use stratir_ir::text::function;

use super::verify;
use crate::cf;

/// A function: a definition if it has a body, and a declaration of an external one if not.
///
/// ```mlir
/// func.func private @sqrtf(f32) -> f32
/// func.func @twice(%x: i32) -> i32 {
///   %sum = arith.addi %x, %x : i32
///   return %sum : i32
/// }
/// ```
#[op(
    "func.func",
    traits(IsolatedFromAbove, DefinesSymbol, AllocationScope, AffineScope),
    interfaces(Function),
    parse = function::parse,
    print = function::print,
    verify = verify::func,
    default_dialect = "func"
)]
pub struct Func {
    sym_name: Property<SymbolName>,
    function_type: Property<TypeOf<AnyFunction>>,
    sym_visibility: Option<Property<Name>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    /// Keeps the inliner from copying the body into any caller.
    no_inline: Property<Flag>,
    body: Region,
}

impl Func {
    /// Makes a function with an entry block that has its arguments and no ops yet.
    pub fn define(builder: &mut impl Build, name: &str, inputs: &[Type], results: &[Type]) -> (Self, Block) {
        let func = Self::create(builder, Name::new(builder, name), Type::function(builder, inputs, results));
        (func, func.body(builder).add_block(builder, inputs))
    }

    /// Makes a private declaration of a function that is defined elsewhere.
    pub fn declare(builder: &mut impl Build, name: &str, inputs: &[Type], results: &[Type]) -> Self {
        let func = Self::create(builder, Name::new(builder, name), Type::function(builder, inputs, results));
        func.set_visibility(builder, stratir_ir::Visibility::Private);
        func
    }
}

impl Function for Func {
    fn signature(&self, ir: &Ir) -> FunctionType {
        self.function_type(ir).as_function(ir).cloned().unwrap_or_default()
    }

    fn set_signature(&self, ir: &mut Ir, signature: FunctionType) {
        self.set_function_type(ir, signature.intern(ir));
    }
}

/// Ends a function, and gives its results to the caller.
#[op(
    "func.return",
    traits(Pure, ReturnLike, HasParent<Func>),
    interfaces(InlineReturn),
    format = "attr-dict ($operands^ `:` type($operands))?",
    verify = verify::return_
)]
pub struct Return {
    operands: Vec<Operand<AnyType>>,
}

impl InlineReturn for Return {
    fn branch_to(&self, builder: &mut Builder, target: Block) {
        cf::Br::create(builder, &self.operands(builder), target);
    }
}

/// Calls a function of the same module by name.
///
/// ```mlir
/// %y = func.call @twice(%x) : (i32) -> i32
/// ```
#[op(
    "func.call",
    interfaces(interfaces::Call),
    format = "$callee `(` $operands `)` attr-dict `:` functional-type($operands, $results)",
    verify_symbols = verify::call
)]
pub struct Call {
    callee: Property<FlatSymbol>,
    operands: Vec<Operand<AnyType>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    /// Keeps the inliner away from this call.
    no_inline: Property<Flag>,
    results: Vec<Output<AnyType>>,
}

impl interfaces::Call for Call {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Symbol(Attribute::symbol(ir, Call::callee(*self, ir)))
    }

    fn arguments(&self, ir: &Ir) -> Values {
        self.operands(ir)
    }
}

/// Calls a value of function type.
///
/// ```mlir
/// %y = func.call_indirect %f(%x) : (i32) -> i32
/// ```
#[op(
    "func.call_indirect",
    interfaces(interfaces::Call),
    format = "$callee `(` $callee_operands `)` attr-dict `:`
        custom<CalleeType>(type($callee), type($callee_operands), type($results))",
    verify = verify::call_indirect,
    canonicalize(call_directly)
)]
pub struct CallIndirect {
    callee: Operand<AnyFunction>,
    callee_operands: Vec<Operand<AnyType>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    results: Vec<Output<AnyType>>,
}

impl interfaces::Call for CallIndirect {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Value(CallIndirect::callee(*self, ir))
    }

    fn arguments(&self, ir: &Ir) -> Values {
        self.callee_operands(ir)
    }
}

fn call_directly(call: CallIndirect, rewriter: &mut Rewriter) -> Rewrite {
    let name = call.callee(rewriter).defined_by::<Constant>(rewriter)?.value(rewriter);
    let direct = Call::create(rewriter, &call.result_types(rewriter), name, &call.callee_operands(rewriter));
    direct.set_arg_attrs(rewriter, call.arg_attrs(rewriter));
    direct.set_res_attrs(rewriter, call.res_attrs(rewriter));
    rewriter.replace_with(call, direct)
}

/// The type of the callee, which gives those of the arguments and results too.
struct CalleeType;

impl Directive for CalleeType {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let signature = parser.function_type()?;
        parser.add_types(fields[0], [signature.clone().intern(parser.context())]);
        parser.add_types(fields[1], signature.inputs);
        parser.add_types(fields[2], signature.results);
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, fields: &[Field]) {
        printer.types_of(&op.values(ir, fields[0]));
    }
}

/// A function of the same module, as a value.
///
/// ```mlir
/// %f = func.constant @twice : (i32) -> i32
/// ```
#[op(
    "func.constant",
    traits(Pure, ConstantLike),
    format = "attr-dict $value `:` type($result)",
    verify_symbols = verify::constant
)]
pub struct Constant {
    value: Property<FlatSymbol>,
    #[named("f")]
    result: Output<AnyType>,
}
