//! The Toy dialect: its types and ops, with their syntax, checks and simplifications.

use stratir::dialects::llvm;
use stratir::interfaces::{Call, Callee, Function};
use stratir::passes::InlineCast;
use stratir::prelude::*;
use stratir::text::function;
use stratir::{Constraint, DenseElements};

use crate::passes::{ConvertPointers, InferShape, InferShapes, LowerPrint, LowerToAffine};

/// The language of the tutorial.
#[dialect(
    "toy",
    ops(
        Func, Return, GenericCall, Constant, StructConstant, StructAccess, Add, Mul, Reshape, Transpose, Cast, Print,
        GetPtr
    ),
    types(Struct, Pointer),
    passes(InferShapes, ConvertPointers, LowerToAffine, LowerPrint),
    constant = materialize,
    inlinable
)]
pub struct Toy;

/// A record, such as `!toy.struct<tensor<*xf64>, i64>`.
#[ty("toy.struct", verify = Struct::check)]
pub struct Struct {
    /// The type of each field.
    pub fields: Vec<Type>,
}

impl Struct {
    fn check(&self, context: &Context) -> Result<()> {
        match self.fields.iter().all(|&field| ToyValue::accepts(context, field)) {
            true => Ok(()),
            false => Err(Diagnostic::error(format!("a field must be {}", ToyValue::describe()))),
        }
    }
}

/// The address of an object of the host program. Toy code can only pass it on.
#[ty("toy.ptr")]
pub struct Pointer {}

type Tensor = Of<AnyTensor, F64>;
type Number = Either<Tensor, I64>;
type ToyValue = Either<Number, Either<Struct, Pointer>>;
/// What crosses a call, before pointers are converted and after.
type Passed = Either<ToyValue, llvm::Pointer>;

/// `tensor<*xf64>`, the type of a tensor whose shape is not known yet.
pub fn unranked(context: &Context) -> Type {
    Type::new(context, TypeKind::UnrankedTensor(Type::F64))
}

/// Whether the types are equal, or may turn out so once shapes are known.
pub fn compatible(context: &Context, a: Type, b: Type) -> bool {
    a == b || Tensor::accepts(context, a) && Tensor::accepts(context, b) && [a, b].contains(&unranked(context))
}

fn all_compatible(context: &Context, a: &[Type], b: &[Type]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(context, a, b))
}

/// A function. One without a body is supplied by the host.
#[op(
    "toy.func",
    traits(IsolatedFromAbove, DefinesSymbol),
    interfaces(Function),
    parse = function::parse,
    print = function::print
)]
pub struct Func {
    sym_name: Property<SymbolName>,
    function_type: Property<TypeOf<AnyFunction>>,
    sym_visibility: Option<Property<Name>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    body: Region,
}

impl Function for Func {
    fn signature(&self, ir: &Ir) -> FunctionType {
        self.function_type(ir).as_function(ir).cloned().unwrap_or_default()
    }

    fn set_signature(&self, ir: &mut Ir, signature: FunctionType) {
        self.set_function_type(ir, signature.intern(ir));
    }
}

/// Ends a function.
#[op(
    "toy.return",
    traits(Pure, ReturnLike, HasParent<Func>),
    format = "($values^ `:` type($values))? attr-dict",
    verify = verify_return
)]
pub struct Return {
    values: Vec<Operand<Passed>>,
}

fn verify_return(op: Return, ir: &Ir) -> Result<()> {
    let given = op.operand_types(ir);
    let declared = op.enclosing::<Func>(ir).map(|func| func.signature(ir).results).unwrap_or_default();
    let list = |types| Type::list(ir, types);
    ensure!(all_compatible(ir, &given, &declared), op, ir, "gives ({}), not ({})", list(&given), list(&declared));
    Ok(())
}

/// Calls a function, with tensors of any shape where it takes tensors.
#[op(
    "toy.generic_call",
    interfaces(Call, InlineCast),
    format = "$callee `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)",
    verify_symbols = verify_call
)]
pub struct GenericCall {
    callee: Property<FlatSymbol>,
    inputs: Vec<Operand<Passed>>,
    outputs: Vec<Output<Passed>>,
}

fn verify_call(call: GenericCall, ir: &Ir, symbols: &mut SymbolTables) -> Result<()> {
    let callee = symbols.require(ir, *call, call.callee(ir))?;
    let callee: Func = callee.cast(ir).ok_or_else(|| call.error(ir, "can only call a `toy.func`"))?;
    let FunctionType { inputs, results } = callee.signature(ir);
    if all_compatible(ir, &call.operand_types(ir), &inputs) && all_compatible(ir, &call.result_types(ir), &results) {
        return Ok(());
    }
    let error = call.error(ir, format_args!("does not fit a `{}`", callee.function_type(ir).display(ir)));
    Err(error.note(callee.location(ir), "the function is declared here"))
}

impl Call for GenericCall {
    fn callee(&self, ir: &Ir) -> Callee {
        Callee::Symbol(Attribute::symbol(ir, GenericCall::callee(*self, ir)))
    }

    fn arguments(&self, ir: &Ir) -> Values {
        self.inputs(ir)
    }
}

impl InlineCast for GenericCall {
    fn can_cast(&self, ir: &Ir, from: Type, to: Type) -> bool {
        compatible(ir, from, to)
    }

    fn cast(&self, builder: &mut Builder, value: Value, to: Type) -> Value {
        Cast::build(builder, to, value)
    }
}

/// A tensor or an integer that is known when compiling.
#[op("toy.constant", traits(Pure, ConstantLike), format = "attr-dict $value")]
pub struct Constant {
    value: Property<Typed>,
    #[same_type(value)]
    output: Output<Number>,
}

/// A struct that is known when compiling: an array with a constant for each field.
#[op(
    "toy.struct_constant",
    traits(Pure, ConstantLike),
    format = "$value attr-dict `:` type($output)",
    verify = verify_struct_constant
)]
pub struct StructConstant {
    value: Property<Attribute>,
    output: Output<Struct>,
}

fn verify_struct_constant(op: StructConstant, ir: &Ir) -> Result<()> {
    let ty = op.output(ir).ty(ir);
    ensure!(is_constant_of(ir, op.value(ir), ty), op, ir, "needs a constant for each field of `{}`", ty.display(ir));
    Ok(())
}

fn is_constant_of(context: &Context, value: Attribute, ty: Type) -> bool {
    match (value.as_array(context), ty.downcast::<Struct>(context)) {
        (Some(values), Some(Struct { fields })) if values.len() == fields.len() => {
            values.iter().zip(fields).all(|(&value, &ty)| stratir::deeper(|| is_constant_of(context, value, ty)))
        }
        _ => value.ty(context).is_some_and(|own| Number::accepts(context, own) && compatible(context, own, ty)),
    }
}

/// Makes the op for a constant that a fold has found.
fn materialize(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    if ty.is::<Struct>(builder) {
        return Some(StructConstant::build(builder, ty, value));
    }
    let constant = Constant::build(builder, value);
    Some(if constant.ty(builder) == ty { constant } else { Cast::build(builder, ty, constant) })
}

/// Takes one field of a struct.
#[op(
    "toy.struct_access",
    traits(Pure),
    format = "$input `[` $index `]` attr-dict `:` type($input) `->` type($output)",
    verify = verify_access,
    fold = fold_access
)]
pub struct StructAccess {
    input: Operand<Struct>,
    index: Property<i64>,
    output: Output<ToyValue>,
}

fn verify_access(op: StructAccess, ir: &Ir) -> Result<()> {
    let (index, ty) = (op.index(ir), op.output(ir).ty(ir));
    let field = op.input(ir).ty(ir).downcast::<Struct>(ir).and_then(|it| it.fields.get(index as usize));
    ensure!(field == Some(&ty), op, ir, "needs a struct whose field {index} is a `{}`", ty.display(ir));
    Ok(())
}

fn fold_access(op: StructAccess, ir: &mut Folder) -> Option<Folded> {
    let fields = ir.constant(op.input(ir))?.as_array(ir)?;
    Some(fields[op.index(ir) as usize].into())
}

macro_rules! arithmetic {
    ($($(#[$doc:meta])* $op:ident $name:literal;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure),
            interfaces(InferShape),
            format = "$lhs `,` $rhs attr-dict `:` custom<OneOrAllTypes>(type($lhs), type($rhs), type($output))",
            verify = verify_compatible
        )]
        pub struct $op {
            lhs: Operand<Number>,
            rhs: Operand<Number>,
            output: Output<Number>,
        }

        impl InferShape for $op {
            fn result_type(&self, ir: &Ir) -> Type {
                self.lhs(ir).ty(ir)
            }
        }
    )*};
}

arithmetic! {
    /// Adds two integers, or two tensors element by element.
    Add "toy.add";
    /// Multiplies two integers, or two tensors element by element.
    Mul "toy.mul";
}

fn verify_compatible(op: Op, ir: &Ir) -> Result<()> {
    let types = [op.operand_types(ir), op.result_types(ir)].concat();
    for (&a, &b) in types.iter().flat_map(|a| types.iter().map(move |b| (a, b))) {
        ensure!(compatible(ir, a, b), op, ir, "cannot mix `{}` and `{}`", a.display(ir), b.display(ir));
    }
    Ok(())
}

/// The one type of both operands and the result, or `(lhs, rhs) -> result` if they differ.
struct OneOrAllTypes;

impl Directive for OneOrAllTypes {
    fn parse(parser: &mut OpParser, fields: &[Field]) -> Result<()> {
        let ty = parser.ty()?;
        let types = match ty.as_function(parser.context()) {
            None => vec![ty; 3],
            Some(it) if it.inputs.len() == 2 && it.results.len() == 1 => [&it.inputs[..], &it.results[..]].concat(),
            Some(_) => return Err(parser.op_error("has two operands and one result")),
        };
        fields.iter().zip(types).for_each(|(&field, ty)| parser.add_types(field, [ty]));
        Ok(())
    }

    fn print(op: Op, ir: &Ir, printer: &mut Printer, _: &[Field]) {
        let (inputs, output) = (op.operand_types(ir), op.result(ir, 0).ty(ir));
        printer.put(if *inputs == [output; 2] { output } else { Type::function(ir, &inputs, &[output]) });
    }
}

/// Gives a tensor's elements another shape. A single element fills any shape.
#[op(
    "toy.reshape",
    traits(Pure),
    format = "`(` $input `:` type($input) `)` attr-dict `to` type($output)",
    verify = verify_reshape,
    fold = fold_reshape,
    canonicalize(merge_reshapes)
)]
pub struct Reshape {
    input: Operand<Tensor>,
    output: Output<Both<Tensor, StaticShape>>,
}

fn verify_reshape(op: Reshape, ir: &Ir) -> Result<()> {
    let [from, to] = [op.input(ir), op.output(ir)].map(|value| value.ty(ir).element_count(ir));
    let (Some(from), Some(to)) = (from, to) else { return Ok(()) };
    ensure!(from == to || from == 1, op, ir, "cannot make {to} elements out of {from}");
    Ok(())
}

fn fold_reshape(op: Reshape, ir: &mut Folder) -> Option<Folded> {
    let (input, ty) = (op.input(ir), op.output(ir).ty(ir));
    if input.ty(ir) == ty {
        return Some(input.into());
    }
    let bytes = ir.constant(input)?.as_dense(ir)?.bytes();
    Some(DenseElements::from_bytes(ir, ty, bytes).ok()?.intern(ir).into())
}

fn merge_reshapes(outer: Reshape, rewriter: &mut Rewriter) -> Rewrite {
    let source = outer.input(rewriter).defined_by::<Reshape>(rewriter)?.input(rewriter);
    rewriter.require(source.ty(rewriter) != unranked(rewriter), "the inner reshape has yet to be checked")?;
    outer.set_operand(rewriter, 0, source);
    Some(())
}

/// Reverses the order of a tensor's dimensions.
#[op(
    "toy.transpose",
    traits(Pure),
    interfaces(InferShape),
    format = "`(` $input `:` type($input) `)` attr-dict `to` type($output)",
    verify = verify_transpose,
    canonicalize(cancel_transposes)
)]
pub struct Transpose {
    input: Operand<Tensor>,
    output: Output<Tensor>,
}

fn verify_transpose(op: Transpose, ir: &Ir) -> Result<()> {
    let expected = op.result_type(ir);
    ensure!(compatible(ir, op.output(ir).ty(ir), expected), op, ir, "must give a `{}`", expected.display(ir));
    Ok(())
}

impl InferShape for Transpose {
    fn result_type(&self, ir: &Ir) -> Type {
        let Some(shape) = self.input(ir).ty(ir).shape(ir) else { return unranked(ir) };
        TensorType::new(&shape.iter().rev().copied().collect::<Vec<_>>(), Type::F64).intern(ir)
    }
}

fn cancel_transposes(outer: Transpose, rewriter: &mut Rewriter) -> Rewrite {
    let source = outer.input(rewriter).defined_by::<Transpose>(rewriter)?.input(rewriter);
    rewriter.require(source.ty(rewriter) == outer.output(rewriter).ty(rewriter), "a shape is not known yet")?;
    rewriter.replace(outer, [source])
}

/// Forgets or asserts the shape of a tensor.
#[op(
    "toy.cast",
    traits(Pure),
    interfaces(InferShape),
    format = "$input attr-dict `:` type($input) `to` type($output)",
    verify = verify_compatible,
    fold = fold_cast
)]
pub struct Cast {
    input: Operand<Tensor>,
    output: Output<Tensor>,
}

impl InferShape for Cast {
    fn result_type(&self, ir: &Ir) -> Type {
        self.input(ir).ty(ir)
    }
}

fn fold_cast(op: Cast, ir: &mut Folder) -> Option<Folded> {
    (op.input(ir).ty(ir) == op.output(ir).ty(ir)).then(|| op.input(ir).into())
}

/// Prints an integer, or a tensor with a line for each row. It takes memrefs too, so it can outlive tensors.
#[op("toy.print", format = "$input attr-dict `:` type($input)")]
pub struct Print {
    input: Operand<Either<Number, Of<Both<RankedMemRef, StaticShape>, F64>>>,
}

/// Asks the host for a pointer, by calling its function `get_ptr`.
#[op("toy.get_ptr", format = "attr-dict `:` type($output)")]
pub struct GetPtr {
    output: Output<Pointer>,
}
