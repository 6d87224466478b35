//! A dialect for an accelerator whose back end exists already, and takes each tensor as a C struct of a fixed layout.
//!
//! ```mlir
//! %t = accel.declare value = [1, 2, 3, 0, 0] : !accel.tensor<4x8xf32, strides = [8, 1], sram>
//! accel.launch @describe(%t) : !accel.tensor<4x8xf32, strides = [8, 1], sram>
//! ```

use stratir::Parameter;
use stratir::dialects::llvm;
use stratir::interfaces::Function;
use stratir::llvm::lower::{LlvmOptions, ToLlvm, call_external};
use stratir::prelude::*;

/// A context that knows the built-in dialects and this one.
pub fn context() -> Context {
    stratir::context().with::<Accel>()
}

/// Tensors in an accelerator's memory, and the kernels that work on them.
#[dialect("accel", ops(Declare, Launch), types(Tensor), inlinable, extensions(ToLlvm::new("accel", populate)))]
pub struct Accel;

/// The back end's `struct accel_tensor`: the name and width in bits of each field. All are unsigned.
///
/// A declaration's `value` fills the first five, and the tensor's type the rest.
const FIELDS: [(&str, u32); 11] = [
    ("device", 8),
    ("bank", 16),
    ("offset", 32),
    ("flags", 8),
    ("event", 32),
    ("space", 8),
    ("element", 8),
    ("rows", 16),
    ("columns", 16),
    ("row_stride", 32),
    ("column_stride", 32),
];

/// The element types that the hardware has. The back end knows each by its position here.
const ELEMENTS: [Type; 4] = [Type::I8, Type::I32, Type::F16, Type::F32];

/// Where a tensor lives.
#[enumeration]
pub enum Space {
    /// Off the chip.
    Dram,
    /// On the chip.
    Sram,
}

/// A matrix in the accelerator's memory: `!accel.tensor<4x8xf32, strides = [8, 1], sram>`.
#[ty("accel.tensor", parse = Tensor::read, print = Tensor::write, verify = Tensor::check)]
pub struct Tensor {
    /// The numbers of rows and of columns.
    pub shape: Vec<i64>,
    /// The type of each element.
    pub element: Type,
    /// The steps from row to row and from column to column, in elements.
    pub strides: Vec<i64>,
    /// The memory that holds it.
    pub space: Space,
}

impl Tensor {
    fn read(parser: &mut Parser) -> Result<Self> {
        parser.between("<", ">", |parser| {
            let (shape, element) = (parser.shape()?.to_vec(), parser.ty()?);
            [",", "strides", "="].into_iter().try_for_each(|token| parser.expect(token))?;
            let strides = parser.list("[", "]", Parser::integer)?;
            parser.expect(",")?;
            Ok(Self { shape, element, strides, space: Parameter::parse(parser)? })
        })
    }

    fn write(&self, printer: &mut Printer) {
        printer.put("<");
        printer.shape(&self.shape);
        printer.put((self.element, ", strides = [", &self.strides[..], "], ", self.space.keyword(), ">"));
    }

    fn check(&self, _: &Context) -> Result<()> {
        self.fields().map(drop)
    }

    /// The values of the fields that the type fills.
    fn fields(&self) -> Result<[i64; 6]> {
        let (&[rows @ (0..), columns @ (0..)], &[row_stride, column_stride]) = (&self.shape[..], &self.strides[..])
        else {
            return Err(Diagnostic::error("a tensor has two static sizes and two strides"));
        };
        let Some(element) = ELEMENTS.iter().position(|&element| element == self.element) else {
            return Err(Diagnostic::error("a tensor holds `i8`, `i32`, `f16` or `f32`"));
        };
        let values = [self.space as i64, element as i64, rows, columns, row_stride, column_stride];
        check_widths(&values, &FIELDS[5..]).map(|()| values)
    }
}

fn check_widths(values: &[i64], fields: &[(&str, u32)]) -> Result<()> {
    for (value, (name, bits)) in values.iter().zip(fields) {
        if !(0..1 << bits).contains(value) {
            return Err(Diagnostic::error(format!("{value} does not fit `{name}`, which has {bits} unsigned bits")));
        }
    }
    Ok(())
}

/// Declares a tensor at a place in the accelerator's memory.
#[op("accel.declare", traits(Pure), format = "`value` `=` $value attr-dict `:` type($tensor)", verify = Declare::check)]
pub struct Declare {
    /// The device, bank, offset, flags and event.
    value: Property<Vec<i64>>,
    tensor: Output<Tensor>,
}

impl Declare {
    fn check(self, ir: &Ir) -> Result<()> {
        let value = self.value(ir);
        ensure!(value.len() == 5, self, ir, "needs 5 numbers in `value`, not {}", value.len());
        check_widths(&value, &FIELDS[..5]).map_err(|error| error.at(ir, self.location(ir)))
    }
}

/// Calls a kernel of the back end: a C function that takes a `const struct accel_tensor *`.
#[op("accel.launch", format = "$kernel `(` $tensor `)` attr-dict `:` type($tensor)")]
pub struct Launch {
    /// The name of the C function.
    kernel: Property<FlatSymbol>,
    tensor: Operand<Tensor>,
}

/// `!llvm.struct<"accel_tensor", (i8, i16, …)>`. It is an error if the program has given that name other fields.
fn descriptor(context: &Context) -> Result<Type> {
    let fields = FIELDS.map(|(_, bits)| Type::integer(context, bits));
    llvm::Struct::define(context, Name::new(context, "accel_tensor"), &fields, false)
}

fn populate(conversion: &mut Conversion, _: LlvmOptions) {
    conversion.types.add_rule(|_, context, ty| match ty.is::<Tensor>(context) {
        true => descriptor(context).map_or(Converted::Never, Into::into),
        false => Converted::Pass,
    });
    conversion.patterns.add(lower_declare).add(lower_launch);
}

fn lower_declare(op: Declare, rewriter: &mut Rewriter) -> Rewrite {
    let ty = match descriptor(rewriter) {
        Ok(ty) => ty,
        Err(error) => return rewriter.fail(error.at(rewriter, op.location(rewriter))),
    };
    let from_type = op.tensor(rewriter).ty(rewriter).downcast::<Tensor>(rewriter)?.fields().ok()?;
    let mut tensor = llvm::Poison::build(rewriter, ty);
    for (position, value) in (0..).zip(op.value(rewriter).into_iter().chain(from_type)) {
        let field = llvm::Constant::integer(rewriter, llvm::member_type(rewriter, ty, [position])?, value);
        tensor = llvm::InsertValue::at(rewriter, tensor, field, &[position]);
    }
    rewriter.replace(op, [tensor])
}

/// The struct goes by address, since LLVM does not pass a struct value the way that C does.
fn lower_launch(op: Launch, rewriter: &mut Rewriter) -> Rewrite {
    let function = op.ancestors(rewriter).find(|op| op.interface::<dyn Function>(rewriter).is_some())?;
    let start = InsertionPoint::start(rewriter, function.region(rewriter, 0).entry(rewriter)?);
    let tensor = rewriter.converted_all(&[op.tensor(rewriter)])?[0];
    // At the start of the function, so that a launch in a loop does not grow the stack.
    let slot = rewriter.at(start, |rewriter| {
        let one = llvm::Constant::integer(rewriter, Type::I64, 1);
        llvm::Alloca::of(rewriter, tensor.ty(rewriter), one)
    });
    llvm::Store::create(rewriter, tensor, slot);
    let kernel = op.kernel(rewriter).as_str(rewriter).to_owned();
    call_external(rewriter, &kernel, None, &[slot])?;
    rewriter.erase(op)
}
