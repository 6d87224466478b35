//! Loads an ONNX model, rewrites it, mixes in an op of its own, and checks that it still computes the same.
//!
//! Run it with `cargo run --example onnx [MODEL.onnx]`. The model must take one `f32` tensor and give one.

#![allow(unsafe_code, reason = "running compiled code is unsafe")]

#[path = "../tests/onnx/builder.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod builder;

use std::process::ExitCode;

use stratir::dialects::{arith, func};
use stratir::exec::{Engine, Options, Tensor, View};
use stratir::interfaces::Function;
use stratir::onnx::{self, Operator, Sample, operator};
use stratir::prelude::*;

/// The ops that our hardware has.
#[dialect("npu", ops(AddRelu))]
pub struct Npu;

/// `max(a + b, 0)`, on tensors of one shape.
#[op("npu.add_relu", traits(Pure), interfaces(Operator))]
pub struct AddRelu {
    a: Operand<Of<AnyTensor, F32>>,
    b: Operand<Of<AnyTensor, F32>>,
    y: Output<Of<AnyTensor, F32>>,
}

impl Operator for AddRelu {
    fn infer(&self, ir: &Ir) -> Result<Vec<Type>> {
        ensure!(self.a(ir).ty(ir) == self.b(ir).ty(ir), self, ir, "needs operands of one shape");
        Ok(vec![self.a(ir).ty(ir)])
    }

    fn lower(&self, b: &mut Builder) -> Result<Vec<Value>> {
        let (inputs, ty) = (self.operands(b), self.y(b).ty(b));
        Ok(vec![operator::map(b, &inputs, ty, |b, x| {
            let sum = arith::AddF::build(b, x[0], x[1]);
            let zero = arith::Constant::float(b, Type::F32, 0.0);
            arith::MaximumF::build(b, sum, zero)
        })])
    }
}

fn remove_empty_pad(pad: onnx::Pad, rewriter: &mut Rewriter) -> Rewrite {
    let amounts = pad.amounts(rewriter)?;
    rewriter.require(amounts.iter().all(|&sides| sides == (0, 0)), "it pads something")?;
    rewriter.replace(pad, [pad.data(rewriter)])
}

fn fuse_add_relu(relu: onnx::Relu, rewriter: &mut Rewriter) -> Rewrite {
    let add: onnx::Add = relu.x(rewriter).defined_by(rewriter)?;
    let (a, b, ty) = (add.a(rewriter), add.b(rewriter), relu.y(rewriter).ty(rewriter));
    rewriter.require(add.c(rewriter).has_one_use(rewriter), "the sum is needed too")?;
    rewriter.require(a.ty(rewriter) == ty && b.ty(rewriter) == ty, "the sum broadcasts")?;
    rewriter.require(ty.scalar(rewriter) == Type::F32, "the hardware has only `f32`")?;
    let fused = AddRelu::build(rewriter, ty, a, b);
    rewriter.replace(relu, [fused])
}

fn main() -> ExitCode {
    let outcome = tour();
    outcome.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn tour() -> Result<()> {
    let context = stratir::context().with::<Npu>();
    let load = || match std::env::args_os().nth(1) {
        Some(path) => onnx::import(&context, path),
        None => small_model(&context),
    };
    let (mut ir, mut untouched) = (load()?, load()?);
    let shape = fix_shapes(&mut ir)?;
    fix_shapes(&mut untouched)?;

    println!("The model:\n{}", list(&ir)?);
    if let Some(error) = erase_a_pad(&mut ir) {
        println!("Erasing a Pad that is in use:\n{error}\n");
    }
    rewrite(&mut ir)?;
    println!("Rewritten:\n{}", list(&ir)?);

    let (found, expected) = (run(ir, &shape)?, run(untouched, &shape)?);
    let is_close = |(a, b): (&f32, &f32)| (a - b).abs() <= 1e-4 * b.abs().max(1.0);
    let agree = found.shape == expected.shape && found.elements.iter().zip(&expected.elements).all(is_close);
    ensure!(agree, "the rewritten model gives other results");
    println!(
        "Both give a tensor of shape {:?} that starts {:?}",
        found.shape,
        found.elements.chunks(9).next().unwrap_or(&[])
    );
    Ok(())
}

/// A residual block, as an exporter might write it.
fn small_model(context: &Context) -> Result<Ir> {
    use builder::{FLOAT, Model, Node, Tensor};
    let model = Model::new(21)
        .symbolic_input("x", FLOAT, &["batch", "1", "3", "3"])
        .initializer(Tensor::ints("none", &[8], &[0; 8]))
        .initializer(Tensor::ints("border", &[8], &[0, 0, 1, 1, 0, 0, 1, 1]))
        .initializer(Tensor::floats("w", &[1, 1, 3, 3], &[0.0, -1.0, 0.0, -1.0, 4.0, -1.0, 0.0, -1.0, 0.0]))
        .node(Node::new("Pad", &["x", "none"], &["same"]).named("pad_nothing"))
        .node(Node::new("Pad", &["same", "border"], &["padded"]).named("pad_border"))
        .node(Node::new("Conv", &["padded", "w"], &["edges"]).named("conv"))
        .node(Node::new("Add", &["edges", "x"], &["sum"]).named("skip"))
        .node(Node::new("Relu", &["sum"], &["active"]).named("relu"))
        .node(Node::new("Flatten", &["active"], &["y"]).named("flatten"))
        .output("y");
    onnx::import_bytes(context, "small.onnx", model.to_bytes(), None)
}

/// Gives the size 1 to each dimension of the input that the model leaves open. Returns the input's shape.
fn fix_shapes(ir: &mut Ir) -> Result<Vec<usize>> {
    let main = ir.root().find_all::<func::Func>(ir)[0];
    let inputs = main.signature(ir).inputs;
    let declared = inputs.first().filter(|_| inputs.len() == 1).and_then(|input| input.shape(ir));
    let declared =
        declared.ok_or_else(|| Diagnostic::error("this example needs a model with one input of known rank"))?;
    let shape: Vec<i64> = declared.iter().map(|&size| if size == DYNAMIC { 1 } else { size }).collect();
    onnx::specialize(ir, "main", &[Sample::new("0", &shape)])?;
    Ok(shape.iter().map(|&size| size as usize).collect())
}

/// A line for each node.
fn list(ir: &Ir) -> Result<String> {
    let mut text = String::new();
    for op in ir.root().descendants(ir) {
        if op.interface::<dyn Operator>(ir).is_none() || op.is::<onnx::Constant>(ir) {
            continue;
        }
        let node = onnx::node_name(ir, op).unwrap_or_default();
        text += &format!("  {node:12} {:13} {}", op.name(ir), op.result(ir, 0).ty(ir).display(ir));
        if let Some(weight) = op.cast::<onnx::Conv>(ir).and_then(|conv| conv.w(ir).constant(ir)) {
            let values: &[f32] = &weight.elements(ir)?;
            let largest = values.iter().copied().fold(f32::MIN, f32::max);
            text += &format!(", {} weights up to {largest}", values.len());
        }
        text.push('\n');
    }
    Ok(text)
}

/// The classic mistake: the Pad's users have been given nothing to read in its place.
fn erase_a_pad(ir: &mut Ir) -> Option<Diagnostic> {
    let pad = *ir.root().find_all::<onnx::Pad>(ir).first()?;
    pad.erase(ir).err()
}

fn rewrite(ir: &mut Ir) -> Result<()> {
    let root = ir.root();
    Patterns::new().add(remove_empty_pad).add(fuse_add_relu).apply_greedily(ir, root)?;
    ir.verify()
}

/// Compiles the model, and runs it on the numbers from -4 to 4, over and over.
fn run(ir: Ir, shape: &[usize]) -> Result<Tensor<f32>> {
    let input: Vec<f32> = (0..shape.iter().product()).map(|at: usize| (at % 9) as f32 - 4.0).collect();
    // SAFETY: a model has no constructors, and no library is loaded.
    let engine = unsafe { Engine::compile(ir, &Options::new()) }?;
    let main = engine.function::<(View<f32>,), Tensor<f32>>("main")?;
    // SAFETY: the call checks the input's shape, and operators stay inside their tensors.
    unsafe { main.call(View::new(&input, shape)) }
}

#[test]
fn the_rewritten_model_computes_the_same() -> Result<()> {
    let context = stratir::context().with::<Npu>();
    let (mut ir, mut untouched) = (small_model(&context)?, small_model(&context)?);
    let shape = fix_shapes(&mut ir)?;
    fix_shapes(&mut untouched)?;

    let before = ir.to_string();
    let error = erase_a_pad(&mut ir).expect("the Pad has a user").to_string();
    assert_eq!(ir.to_string(), before);
    let listed = list(&ir)?;
    rewrite(&mut ir)?;
    let tutorial = include_str!("../../../docs/tutorial.md");
    for shown in [listed, error, list(&ir)?] {
        assert!(tutorial.contains(&format!("```text\n{}\n```", shown.trim_end())), "the tutorial lacks:\n{shown}");
    }

    let expected = [0.0, 0.0, 0.0, 0.0, 0.0, 3.0, 8.0, 9.0, 16.0];
    assert_eq!(run(ir, &shape)?.elements, expected);
    assert_eq!(run(untouched, &shape)?.elements, expected);
    Ok(())
}
