//! Fixing what a model leaves open, from samples of its inputs.

use foldhash::{HashMap, HashSet};
use stratir::prelude::*;
use stratir_dialects::func::Func;
use stratir_ir::interfaces::Function;
use stratir_ir::{DenseElements, Dictionary};

use crate::operator::{Operator, tensor_type};
use crate::{Constant, OnnxInferShapes};

/// The operators whose results follow from the shapes of their operands, whatever the elements are.
const READ_ONLY_SHAPES: [&str; 2] = ["onnx.Shape", "onnx.Size"];

/// What is known of one of a model's inputs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sample<'a> {
    name: &'a str,
    shape: Vec<i64>,
    bytes: Option<&'a [u8]>,
}

impl<'a> Sample<'a> {
    /// The shape of the argument that has this `stratir.name`, or else this position.
    pub fn new(name: &'a str, shape: &[i64]) -> Self {
        Self { name, shape: shape.to_vec(), bytes: None }
    }

    /// Its elements too: little-endian, in row-major order, and of the argument's element type. They are read only if
    /// they decide a shape.
    pub fn bytes(self, bytes: &'a [u8]) -> Self {
        Self { bytes: Some(bytes), ..self }
    }
}

/// Makes all shapes in a function static, as lowering needs them, and folds what is then constant.
///
/// Each argument gets the shape of its sample. It needs none if its shape is static, or if other samples give sizes to
/// all its symbolic dimensions. An argument whose values decide a shape, such as the target of a `Reshape`, becomes a
/// constant and is removed; the names of those are returned.
///
/// Fails on a sample that does not fit, and on anything that the samples leave open, all of which it names.
///
/// ```
/// use stratir_onnx::{Sample, specialize};
/// # let context = stratir_ir::Context::new();
/// # stratir_onnx::register(&context);
///
/// let text = r#"func.func @main(%x: tensor<?x3xf32> {stratir.name = "x"}) -> tensor<?x3xf32> {
///     return %x : tensor<?x3xf32>
/// }"#;
/// let mut ir = stratir_ir::Ir::parse(&context, "model.mlir", text)?;
/// specialize(&mut ir, "main", &[Sample::new("x", &[8, 3])])?;
/// assert!(ir.to_string().contains("-> tensor<8x3xf32>"));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
pub fn specialize(ir: &mut Ir, function: &str, samples: &[Sample]) -> Result<Vec<String>> {
    let found = ir.root().find_symbol(ir, function).and_then(|op| op.cast::<Func>(ir));
    let (function, entry) = found
        .and_then(|function| Some((function, function.body(ir).entry(ir)?)))
        .ok_or_else(|| Diagnostic::error(format!("the module does not define the `func.func` @{function}")))?;
    let mut inputs = read_inputs(ir, function, entry);
    apply_samples(ir, &mut inputs, samples)?;
    spread_symbols(ir, &mut inputs)?;
    require_settled(ir, &inputs)?;

    for input in inputs.iter().filter(|input| input.value.ty(ir).is_tensor(ir)).collect::<Vec<_>>() {
        let ty = tensor_type(ir, input.shape.as_deref(), input.value.ty(ir).scalar(ir));
        input.value.set_type(ir, ty);
        if let Some(bytes) = input.bytes.filter(|_| input.decides.is_some()) {
            let elements =
                DenseElements::from_bytes(ir, ty, bytes.into()).map_err(|error| input.error(ir, error.message()))?;
            let b = &mut Builder::new(ir, InsertionPoint::start(ir, entry), input.value.location(ir));
            let constant = Constant::build(b, elements.intern(b));
            input.value.replace_uses(ir, constant);
        }
    }
    entry.erase_arguments(ir, |at| inputs[at].decides.is_some())?;
    let (fixed, kept): (Vec<_>, Vec<_>) = inputs.into_iter().partition(|input| input.decides.is_some());
    let signature = FunctionType { inputs: entry.argument_types(ir)[..].into(), ..function.signature(ir) };
    function.set_signature(ir, signature);
    let attributes = Attribute::array(ir, kept.into_iter().map(|input| input.attributes.intern(ir)));
    function.set_attribute(ir, "arg_attrs", attributes);

    OnnxInferShapes::default().run(ir.root(), ir)?;
    ir.free_unused_constants();
    ir.verify()?;
    Ok(fixed.into_iter().map(|input| input.name).collect())
}

/// An argument, and what is known of it so far.
struct Input<'a> {
    value: Value,
    name: String,
    attributes: Dictionary,
    /// The name of each dimension, which is empty if it has none.
    symbols: Vec<String>,
    shape: Option<Vec<i64>>,
    bytes: Option<&'a [u8]>,
    has_sample: bool,
    /// An op that needs its values to be known.
    decides: Option<Op>,
}

impl Input<'_> {
    fn error(&self, ir: &Ir, fault: &str) -> Diagnostic {
        let message = format!("the input `{}` is given a sample that does not fit: {fault}", self.name);
        Diagnostic::error(message).at(ir, self.value.location(ir))
    }

    /// Such as `[batch, 3, ?]`.
    fn display_shape(&self) -> String {
        let size = |(at, &size): (usize, &i64)| match self.symbols.get(at) {
            _ if size != DYNAMIC => size.to_string(),
            Some(symbol) if !symbol.is_empty() => symbol.clone(),
            _ => "?".to_owned(),
        };
        let sizes = |shape: &Vec<i64>| shape.iter().enumerate().map(size).collect::<Vec<_>>().join(", ");
        self.shape.as_ref().map_or("of any rank".to_owned(), |shape| format!("[{}]", sizes(shape)))
    }
}

fn read_inputs<'a>(ir: &Ir, function: Func, entry: Block) -> Vec<Input<'a>> {
    let deciding = deciding_values(ir, function);
    let all = function.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
    let input = |(at, value): (usize, Value)| {
        let attributes = all.get(at).and_then(|it| it.as_dictionary(ir)).cloned().unwrap_or_default();
        let name = attributes.get(ir, "stratir.name").and_then(|name| name.as_str(ir));
        let symbols = attributes.get(ir, "onnx.dims").and_then(|list| list.as_array(ir)).unwrap_or_default();
        Input {
            value,
            name: name.map_or_else(|| at.to_string(), str::to_owned),
            symbols: symbols.iter().map(|symbol| symbol.as_str(ir).unwrap_or_default().to_owned()).collect(),
            attributes,
            shape: if value.ty(ir).is_tensor(ir) { value.ty(ir).shape(ir).map(Vec::from) } else { Some(Vec::new()) },
            bytes: None,
            has_sample: false,
            decides: deciding.get(&value).copied().filter(|_| value.ty(ir).is_tensor(ir)),
        }
    };
    entry.arguments(ir).into_iter().enumerate().map(input).collect()
}

/// The values that must be known when compiling, each with an op that needs it.
fn deciding_values(ir: &Ir, function: Func) -> HashMap<Value, Op> {
    let (mut deciding, mut dead) = (HashMap::default(), HashSet::default());
    for op in function.descendants(ir).into_iter().rev() {
        let Some(operator) = op.interface::<dyn Operator>(ir) else { continue };
        if op.results(ir).iter().flat_map(|result| result.users(ir)).all(|user| dead.contains(&user)) {
            dead.insert(op);
            continue;
        }
        let needed_by = op.results(ir).iter().find_map(|result| deciding.get(result).copied());
        if let Some(user) = needed_by.filter(|_| !READ_ONLY_SHAPES.contains(&op.name(ir))) {
            deciding.extend(op.operands(ir).into_iter().map(|operand| (operand, user)));
        }
        deciding.extend(operator.shape_inputs(ir).into_iter().map(|operand| (operand, op)));
    }
    deciding
}

fn apply_samples<'a>(ir: &Ir, inputs: &mut [Input<'a>], samples: &[Sample<'a>]) -> Result<()> {
    for Sample { name, shape, bytes } in samples {
        let named = inputs.iter().position(|input| input.name == *name);
        let Some(at) = named.or_else(|| name.parse().ok().filter(|&at| at < inputs.len())) else {
            let known = inputs.iter().map(|input| input.name.as_str());
            return Err(Diagnostic::error(format!("the model has no input `{name}`")).suggest(name, known));
        };
        let input = &mut inputs[at];
        if std::mem::replace(&mut input.has_sample, true) {
            return Err(Diagnostic::error(format!("the input `{}` is given two samples", input.name)));
        }
        if !input.value.ty(ir).is_tensor(ir) {
            continue;
        }
        let agrees = |(&wanted, &size): (&i64, &i64)| wanted == DYNAMIC || wanted == size;
        let fits = |wanted: &Vec<i64>| wanted.len() == shape.len() && wanted.iter().zip(shape).all(agrees);
        if shape.iter().any(|&size| size < 0) || !input.shape.as_ref().is_none_or(fits) {
            let fault = format!("its shape is {}, and the sample's is {shape:?}", input.display_shape());
            return Err(input.error(ir, &fault));
        }
        (input.shape, input.bytes) = (Some(shape.clone()), *bytes);
    }
    Ok(())
}

/// Gives all dimensions of one name the size that any of them has.
fn spread_symbols(ir: &Ir, inputs: &mut [Input]) -> Result<()> {
    let mut sizes = HashMap::default();
    for input in inputs.iter() {
        let dimensions = input.symbols.iter().zip(input.shape.iter().flatten());
        for (symbol, &size) in dimensions.filter(|&(symbol, &size)| !symbol.is_empty() && size != DYNAMIC) {
            let (first, owner) = sizes.entry(symbol.clone()).or_insert_with(|| (size, input.name.clone()));
            if *first != size {
                let name = &input.name;
                let message =
                    format!("the dimension `{symbol}` is {first} in the input `{owner}`, but {size} in `{name}`");
                return Err(Diagnostic::error(message).at(ir, input.value.location(ir)));
            }
        }
    }
    for Input { symbols, shape, .. } in inputs {
        for (symbol, size) in symbols.iter().zip(shape.iter_mut().flatten()) {
            *size = sizes.get(symbol).map_or(*size, |&(size, _)| size);
        }
    }
    Ok(())
}

fn require_settled(ir: &Ir, inputs: &[Input]) -> Result<()> {
    let open = |input: &Input| match input.decides {
        Some(op) if input.bytes.is_none() => Some(format!("its values, which `{}` needs", op.name(ir))),
        _ if input.shape.as_ref().is_some_and(|shape| !shape.contains(&DYNAMIC)) => None,
        _ => Some(format!("its shape, which is {}", input.display_shape())),
    };
    let open: Vec<_> = inputs.iter().filter_map(|input| Some((&input.name, open(input)?))).collect();
    if open.is_empty() {
        return Ok(());
    }
    let names: Vec<_> = open.iter().map(|(name, _)| format!("`{name}`")).collect();
    let error = Diagnostic::error(format!(
        "a model is compiled for fixed shapes, but {} left open",
        match &names[..] {
            [name] => format!("the input {name} is"),
            _ => format!("the inputs {} are", names.join(", ")),
        }
    ));
    Err(open.iter().fold(error, |error, (name, what)| error.help(format!("`--input {name}=FILE.npy` settles {what}"))))
}
