//! A dialect whose type stands for a builtin one: its constants are plain integers, and it lowers to `i32`.

use stratir::prelude::*;

/// Fixed-point numbers.
#[dialect("fixed", ops(Constant, Add), types(Q), passes(ConvertTypes), constant = materialize)]
pub struct Fixed;

/// A signed number of 32 bits.
#[ty("fixed.q")]
pub struct Q {
    /// How many bits follow the point.
    pub fraction: u32,
}

/// A constant, given by its bits.
#[op("fixed.constant", traits(Pure, ConstantLike), format = "$value attr-dict `:` type($result)")]
pub struct Constant {
    value: Property<i32>,
    result: Output<Q>,
}

/// A sum, which wraps.
#[op("fixed.add", traits(Pure), format = "$lhs `,` $rhs attr-dict `:` type($lhs)", fold = fold_add)]
pub struct Add {
    lhs: Operand<Q>,
    #[same_type(lhs)]
    rhs: Operand<Q>,
    #[same_type(lhs)]
    result: Output<Q>,
}

fn fold_add(op: Add, ir: &mut Folder) -> Option<Folded> {
    let (lhs, rhs) = (ir.constant(op.lhs(ir))?.as_i64(ir)?, ir.constant(op.rhs(ir))?.as_i64(ir)?);
    Some(Attribute::integer(ir, Type::I32, lhs + rhs).into())
}

fn materialize(builder: &mut Builder, value: Attribute, ty: Type) -> Option<Value> {
    let bits = value.as_i64(builder)?.try_into().ok()?;
    Some(Constant::build(builder, ty, bits))
}

/// Turns fixed-point numbers into their bits.
#[pass("fixed-convert-types", consumes("fixed"), produces("func"))]
pub struct ConvertTypes;

impl Pass for ConvertTypes {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        let mut conversion = Conversion::new();
        conversion.types.add(|_: &Q, _| Type::I32);
        conversion.convert_structure().apply(ir, module)
    }
}

fn parse(text: &str) -> Result<Ir> {
    Ir::parse(&stratir::context().with::<Fixed>(), "fixed.mlir", text)
}

#[test]
fn an_integer_is_a_constant_of_a_dialects_type() -> Result<()> {
    let mut ir = parse(
        "func.func @f() -> !fixed.q<4> {
          %a = fixed.constant 24 : !fixed.q<4>
          %sum = fixed.add %a, %a : !fixed.q<4>
          return %sum : !fixed.q<4>
        }",
    )?;
    Pipeline::parse(&ir, "builtin.module(canonicalize)")?.run(&mut ir)?;
    let text = ir.to_string();
    assert!(text.contains("fixed.constant 48 : !fixed.q<4>") && !text.contains("fixed.add"), "{text}");
    Ok(())
}

#[test]
fn a_type_in_a_signature_calls_for_its_lowering() -> Result<()> {
    let mut ir = parse("func.func @f(%a: !fixed.q<4>) -> !fixed.q<4> { return %a : !fixed.q<4> }")?;
    Pipeline::lowering(&ir, "llvm")?.run(&mut ir)?;
    assert!(ir.to_string().contains("llvm.func @f(%arg0: i32) -> i32"), "{ir}");
    Ok(())
}
