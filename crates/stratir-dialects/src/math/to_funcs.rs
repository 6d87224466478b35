use stratir::prelude::*;
use stratir_ir::builtin::Module;

use super::calls::{self, Callee};
use super::{CountLeadingZeros, FPowI, IPowI};

/// Replaces integer powers, and on request `math.ctlz`, by calls of functions that it adds to the module.
///
/// Vectors of fixed size are taken an element at a time.
#[pass(
    "convert-math-to-funcs",
    on = Module,
    consumes("math.ipowi", "math.fpowi"),
    produces("func", "arith", "cf", "vector")
)]
#[non_exhaustive]
pub struct ConvertMathToFuncs {
    /// Leaves `math.fpowi` alone if its exponent has fewer bits than this.
    #[default(1)]
    pub min_width_of_fpowi_exponent: u32,
    /// Replaces `math.ctlz` too, for a target that has no such instruction.
    pub convert_ctlz: bool,
}

impl Pass for ConvertMathToFuncs {
    fn run(&self, module: Op, ir: &mut Ir) -> Result<()> {
        calls::replace(ir, module, |op, ir| self.choose(op, ir), define)
    }
}

impl ConvertMathToFuncs {
    fn choose(&self, op: Op, ir: &Ir) -> Option<Callee> {
        let scalar = |index| op.operand(ir, index).ty(ir).scalar(ir);
        // The functions shift by one, which is poison for a single bit.
        let shiftable = |ty: Type| if ty.integer_width(ir).is_some_and(|width| width < 2) { Type::I8 } else { ty };
        let (stem, named, inputs) = if op.is::<IPowI>(ir) {
            ("ipowi", 1, &[shiftable(scalar(0)); 2][..])
        } else if op.is::<FPowI>(ir) && scalar(1).bit_width(ir)? >= self.min_width_of_fpowi_exponent {
            ("fpowi", 2, &[scalar(0), shiftable(scalar(1))][..])
        } else if op.is::<CountLeadingZeros>(ir) && self.convert_ctlz && shiftable(scalar(0)) == scalar(0) {
            ("ctlz", 1, &[scalar(0)][..])
        } else {
            return None;
        };
        let types: Vec<_> = inputs[..named].iter().map(|ty| ty.display(ir).to_string()).collect();
        Some(Callee { name: format!("__mlir_math_{stem}_{}", types.join("_")), inputs: inputs.into() })
    }
}

/// Makes the function from text, in which `!T` is the type of the result and `!I` that of the last argument.
fn define(builder: &mut Builder, body: Block, op: Op, Callee { name, inputs }: &Callee) -> Result<Op> {
    let (result, last) = (inputs[0].display(builder), inputs[inputs.len() - 1].display(builder));
    let (arguments, code) = match op {
        _ if op.is::<IPowI>(builder) => (POWER_ARGUMENTS, [INTEGER_POWER, &squaring("muli"), INTEGER_END].concat()),
        _ if op.is::<FPowI>(builder) => (POWER_ARGUMENTS, [FLOAT_POWER, &squaring("mulf"), FLOAT_END].concat()),
        _ => ("%bits: !T", LEADING_ZEROS.to_owned()),
    };
    // Each module that needs the function gets a copy, so the linker must be free to merge them.
    let linkage = builder.dialect("llvm").map_or("", |_| "llvm.linkage = #llvm.linkage<linkonce_odr>");
    let text = format!(
        "!T = {result} !I = {last}
        func.func private @{name}({arguments}) -> !T attributes {{{linkage}}} {{{code}}}"
    );
    let source = Ir::parse(builder.context(), name, text)?;
    let template = source.body().first_op(&source).expect("the text defines a function");
    let function = builder.in_block(body, |builder| builder.import(&source, template, &mut Mapping::new()));
    let location = builder.location();
    for op in function.descendants(builder).into_iter().chain([function]) {
        op.set_location(builder, location);
    }
    let blocks = function.region(builder, 0).blocks(builder);
    for argument in blocks.flat_map(|block| block.arguments(builder)).collect::<Vec<_>>() {
        argument.set_location(builder, location);
    }
    Ok(function)
}

const POWER_ARGUMENTS: &str = "%base: !T, %power: !I";

/// The loop that goes on to `^end` with the product. It reads `%rest` as unsigned, so the most negative power,
/// which negating leaves as it is, needs no case of its own.
fn squaring(multiply: &str) -> String {
    format!(
        "^loop(%product: !T, %square: !T, %rest: !I):
          %bit = arith.andi %rest, %one : !I
          %is_odd = arith.cmpi ne, %bit, %zero : !I
          %more = arith.{multiply} %product, %square : !T
          %next_product = arith.select %is_odd, %more, %product : !T
          %next_square = arith.{multiply} %square, %square : !T
          %next_rest = arith.shrui %rest, %one : !I
          %is_done = arith.cmpi eq, %next_rest, %zero : !I
          cf.cond_br %is_done, ^end, ^loop(%next_product, %next_square, %next_rest : !T, !T, !I)"
    )
}

/// A negative power is a positive one of `1 / base`, which rounds to zero unless the base is 1 or -1.
const INTEGER_POWER: &str = "
      %zero = arith.constant 0 : !I
      %one = arith.constant 1 : !I
      %is_negative = arith.cmpi slt, %power, %zero : !I
      cf.cond_br %is_negative, ^invert, ^loop(%one, %base, %power : !T, !T, !I)
    ^invert:
      %inverse = arith.divsi %one, %base : !T
      %negated = arith.subi %zero, %power : !I
      cf.br ^loop(%one, %inverse, %negated : !T, !T, !I)";

const INTEGER_END: &str = "
    ^end:
      return %next_product : !T";

const FLOAT_POWER: &str = "
      %unit = arith.constant 1.0 : !T
      %zero = arith.constant 0 : !I
      %one = arith.constant 1 : !I
      %is_negative = arith.cmpi slt, %power, %zero : !I
      %negated = arith.subi %zero, %power : !I
      %magnitude = arith.select %is_negative, %negated, %power : !I
      cf.br ^loop(%unit, %base, %magnitude : !T, !T, !I)";

const FLOAT_END: &str = "
    ^end:
      %inverse = arith.divf %unit, %next_product : !T
      %result = arith.select %is_negative, %inverse, %next_product : !T
      return %result : !T";

/// Counts how often a mask can shrink and still cover the bits. That needs no width, and `index` has none yet.
const LEADING_ZEROS: &str = "
      %zero = arith.constant 0 : !T
      %one = arith.constant 1 : !T
      %ones = arith.constant -1 : !T
      cf.br ^loop(%zero, %ones : !T, !T)
    ^loop(%count: !T, %mask: !T):
      %lower = arith.shrui %mask, %one : !T
      %fits = arith.cmpi ule, %bits, %lower : !T
      %has_room = arith.cmpi ne, %mask, %zero : !T
      %goes_on = arith.andi %fits, %has_room : i1
      %next = arith.addi %count, %one : !T
      cf.cond_br %goes_on, ^loop(%next, %lower : !T, !T), ^end
    ^end:
      return %count : !T";
