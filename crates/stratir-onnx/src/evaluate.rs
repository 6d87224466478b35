//! An interpreter for the ops that an operator is lowered to, by which every operator folds with no code of its own.
//!
//! Scalar ops are evaluated by their fold hooks. A scalar that has no value, such as an element of `tensor.empty` or a
//! quotient by zero, is merely unknown: that spoils an evaluation only if it reaches a wanted tensor.

use std::rc::Rc;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::{AttributeKind, DenseElements};
use stratir_tensor::linalg::{self, Structured};
use stratir_tensor::tensor::{self, Mixed, Slice};

/// The most ops run and elements made in one evaluation. More work is better left to compiled code.
const BUDGET: usize = 100_000;

/// The constants that `ops`, run in order, give for the tensors `values`.
///
/// `None` if an op is of no kind known here, if an element has no value, or if it is too much work. The ops in bodies
/// may be simplified in place.
pub(crate) fn evaluate(ir: &mut Ir, ops: &[Op], values: &[Value]) -> Option<Vec<Attribute>> {
    let mut machine = Machine { ir, scalars: HashMap::default(), tensors: HashMap::default(), fuel: BUDGET };
    ops.iter().try_for_each(|&op| machine.run(op))?;
    values.iter().map(|&value| machine.constant(value)).collect()
}

/// A number, if it is known.
type Scalar = Option<Attribute>;

/// The elements of a tensor in row-major order. Its shape is that of the value which it belongs to.
#[derive(Clone)]
enum Contents {
    /// Read an element at a time, since it may be a large weight of which little is wanted.
    Constant(DenseElements),
    Uniform(Scalar),
    Listed(Rc<[Scalar]>),
}

impl Contents {
    fn at(&self, context: &Context, position: usize) -> Scalar {
        match self {
            Self::Constant(elements) => elements.scalar(context, position),
            Self::Uniform(scalar) => *scalar,
            Self::Listed(scalars) => scalars[position],
        }
    }
}

/// The row-major position of an element, unless it is outside the shape.
fn position(shape: &[i64], indices: &[i64]) -> Option<usize> {
    shape.iter().zip(indices).try_fold(0usize, |outer, (&size, &index)| {
        (0..size).contains(&index).then_some(())?;
        outer.checked_mul(size as usize)?.checked_add(index as usize)
    })
}

struct Machine<'a> {
    ir: &'a mut Ir,
    scalars: HashMap<Value, Scalar>,
    tensors: HashMap<Value, Contents>,
    fuel: usize,
}

impl Machine<'_> {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.fuel = self.fuel.checked_sub(steps)?;
        Some(())
    }

    fn shape(&self, value: Value) -> Option<Vec<i64>> {
        value.ty(self.ir).shape(self.ir).filter(|shape| !shape.contains(&DYNAMIC)).map(<[i64]>::to_vec)
    }

    fn scalar(&self, value: Value) -> Scalar {
        self.scalars.get(&value).copied().unwrap_or_else(|| value.constant(self.ir))
    }

    fn index(&self, index: Mixed) -> Option<i64> {
        match index {
            Mixed::Static(index) => Some(index),
            Mixed::Dynamic(value) => self.scalar(value)?.as_i64(self.ir),
        }
    }

    /// The elements of a tensor. A scalar, as a structured op may take, is the same everywhere.
    fn contents(&mut self, value: Value) -> Option<Contents> {
        if !value.ty(self.ir).is_tensor(self.ir) {
            return Some(Contents::Uniform(self.scalar(value)));
        }
        if let Some(contents) = self.tensors.get(&value) {
            return Some(contents.clone());
        }
        let contents = Contents::Constant(match value.constant(self.ir)?.kind(self.ir) {
            AttributeKind::Dense(elements) => elements.clone(),
            AttributeKind::DenseResource(data, ty) => DenseElements::from_bytes(self.ir, *ty, data.bytes()?).ok()?,
            _ => return None,
        });
        self.tensors.insert(value, contents.clone());
        Some(contents)
    }

    fn constant(&mut self, value: Value) -> Option<Attribute> {
        let ty = value.ty(self.ir);
        let count = ty.element_count(self.ir)?;
        let scalars = match self.contents(value)? {
            Contents::Constant(elements) => return Some(elements.reshaped(self.ir, ty)?.intern(self.ir)),
            _ if count == 0 => Vec::new(),
            Contents::Uniform(scalar) => vec![scalar?],
            Contents::Listed(scalars) => scalars.iter().copied().collect::<Option<_>>()?,
        };
        Some(DenseElements::from_scalars(self.ir, ty, scalars).ok()?.intern(self.ir))
    }

    /// Visits the indices within `sizes`, in row-major order.
    fn each(&mut self, sizes: &[i64], mut visit: impl FnMut(&mut Self, &[i64]) -> Option<()>) -> Option<()> {
        let count = sizes.iter().try_fold(1usize, |count, &size| Some(count.saturating_mul(size.try_into().ok()?)))?;
        self.spend(count)?;
        let mut indices = vec![0; sizes.len()];
        for _ in 0..count {
            visit(self, &indices)?;
            for (index, &size) in indices.iter_mut().zip(sizes).rev() {
                *index = (*index + 1) % size;
                if *index != 0 {
                    break;
                }
            }
        }
        Some(())
    }

    /// A tensor of the shape of `like`, from the element at each of its indices.
    fn tabulate(
        &mut self,
        like: Value,
        mut element: impl FnMut(&mut Self, &[i64]) -> Option<Scalar>,
    ) -> Option<Contents> {
        let mut scalars = Vec::new();
        self.each(&self.shape(like)?, |machine, at| element(machine, at).map(|scalar| scalars.push(scalar)))?;
        Some(Contents::Listed(scalars.into()))
    }

    /// A copy of a tensor's elements, to write to.
    fn list(&mut self, value: Value) -> Option<Vec<Scalar>> {
        let (contents, count) = (self.contents(value)?, value.ty(self.ir).element_count(self.ir)?);
        self.spend(count)?;
        Some((0..count).map(|position| contents.at(self.ir, position)).collect())
    }

    /// The positions in `whole` of a slice's elements.
    fn positions(&mut self, whole: Value, slice: &Slice) -> Option<Vec<usize>> {
        let known = |list: &[Mixed]| list.iter().map(|&index| self.index(index)).collect::<Option<Vec<_>>>();
        let (offsets, sizes, strides) = (known(&slice.offsets)?, known(&slice.sizes)?, known(&slice.strides)?);
        let (shape, mut positions) = (self.shape(whole)?, Vec::new());
        self.each(&sizes, |_, at| {
            let indices = (0..at.len()).map(|axis| at[axis].checked_mul(strides[axis])?.checked_add(offsets[axis]));
            positions.push(position(&shape, &indices.collect::<Option<Vec<_>>>()?)?);
            Some(())
        })?;
        Some(positions)
    }

    fn run(&mut self, op: Op) -> Option<()> {
        self.spend(1)?;
        let results = op.results(self.ir);
        if op.interface::<dyn Structured>(self.ir).is_some() {
            return self.run_structured(op);
        }
        match results[..] {
            [result] if result.constant(self.ir).is_some() => {}
            [result] if result.ty(self.ir).is_tensor(self.ir) => {
                let contents = self.make_tensor(op, result)?;
                self.tensors.insert(result, contents);
            }
            [result] if let Some(extract) = op.cast::<tensor::Extract>(self.ir) => {
                let source = extract.tensor(self.ir);
                let (contents, shape) = (self.contents(source)?, self.shape(source)?);
                let indices: Option<Vec<_>> =
                    extract.indices(self.ir).iter().map(|&it| self.index(it.into())).collect();
                let scalar = indices.and_then(|indices| contents.at(self.ir, position(&shape, &indices)?));
                self.scalars.insert(result, scalar);
            }
            [] => return None,
            _ => {
                let folded = match self.fold(op) {
                    Some(Folded::Each(each)) => each,
                    one => one.into_iter().collect(),
                };
                for (index, &result) in results.iter().enumerate() {
                    let scalar = match folded.get(index) {
                        Some(&Folded::Constant(constant)) => Some(constant),
                        Some(&Folded::Value(value)) => self.scalar(value),
                        _ => None,
                    };
                    self.scalars.insert(result, scalar);
                }
            }
        }
        Some(())
    }

    fn fold(&mut self, op: Op) -> Option<Folded> {
        loop {
            let operands = op.operands(self.ir);
            let known: Vec<_> = operands.iter().filter_map(|&value| Some((value, self.scalar(value)?))).collect();
            match op.fold_assuming(self.ir, &known)? {
                Folded::InPlace => self.spend(1)?,
                folded => return Some(folded),
            }
        }
    }

    /// Runs a body at the indices `at`, and gives what it yields.
    fn call(&mut self, body: Block, arguments: &[Scalar], at: &[i64]) -> Option<Vec<Scalar>> {
        self.scalars.extend(body.arguments(self.ir).into_iter().zip(arguments.iter().copied()));
        let ops: Vec<Op> = body.ops(self.ir).collect();
        let (end, ops) = ops.split_last()?;
        for &op in ops {
            match op.cast::<linalg::Index>(self.ir) {
                Some(index) => {
                    let scalar = Attribute::integer(self.ir, Type::INDEX, *at.get(index.dim(self.ir) as usize)?);
                    self.scalars.insert(index.result(self.ir), Some(scalar));
                }
                None => self.run(op)?,
            }
        }
        Some(end.operands(self.ir).iter().map(|&value| self.scalar(value)).collect())
    }

    /// The element that the body of a `tensor.generate` or `tensor.pad` gives for some indices.
    fn generate(&mut self, op: Op, at: &[i64]) -> Option<Scalar> {
        let indices: Vec<_> = at.iter().map(|&index| Some(Attribute::integer(self.ir, Type::INDEX, index))).collect();
        self.call(op.region(self.ir, 0).entry(self.ir)?, &indices, &[])?.pop()
    }

    fn make_tensor(&mut self, op: Op, result: Value) -> Option<Contents> {
        if op.is::<tensor::Empty>(self.ir) {
            Some(Contents::Uniform(None))
        } else if op.is::<tensor::Splat>(self.ir)
            || op.is::<tensor::CollapseShape>(self.ir)
            || op.is::<tensor::ExpandShape>(self.ir)
        {
            self.contents(op.operand(self.ir, 0))
        } else if op.is::<tensor::Generate>(self.ir) {
            self.tabulate(result, |machine, at| machine.generate(op, at))
        } else if let Some(extract) = op.cast::<tensor::ExtractSlice>(self.ir) {
            let source = extract.source(self.ir);
            let (contents, positions) = (self.contents(source)?, self.positions(source, &extract.slice(self.ir))?);
            Some(Contents::Listed(positions.into_iter().map(|position| contents.at(self.ir, position)).collect()))
        } else if let Some(insert) = op.cast::<tensor::InsertSlice>(self.ir) {
            let (part, mut whole) = (self.contents(insert.source(self.ir))?, self.list(insert.dest(self.ir))?);
            for (from, to) in self.positions(result, &insert.slice(self.ir))?.into_iter().enumerate() {
                whole[to] = part.at(self.ir, from);
            }
            Some(Contents::Listed(whole.into()))
        } else if let Some(pad) = op.cast::<tensor::Pad>(self.ir) {
            pad.low(self.ir).is_empty().then_some(())?;
            let (source, low) = (pad.source(self.ir), pad.static_low(self.ir));
            let (contents, shape) = (self.contents(source)?, self.shape(source)?);
            self.tabulate(result, |machine, at| {
                let inner: Vec<_> = at.iter().zip(&low).map(|(index, &low)| index.saturating_sub(low)).collect();
                match position(&shape, &inner) {
                    Some(position) => Some(contents.at(machine.ir, position)),
                    None => machine.generate(op, at),
                }
            })
        } else {
            self.concatenate(op.cast(self.ir)?)
        }
    }

    fn concatenate(&mut self, concat: tensor::Concat) -> Option<Contents> {
        let shape = self.shape(concat.result(self.ir))?;
        let parts: Vec<_> = concat.inputs(self.ir).iter().map(|&input| self.list(input)).collect::<Option<_>>()?;
        if shape.contains(&0) {
            return Some(Contents::Uniform(None));
        }
        let rows = shape[..concat.dim(self.ir) as usize].iter().product::<i64>() as usize;
        let row = |row| parts.iter().flat_map(move |part| &part[part.len() / rows * row..][..part.len() / rows]);
        Some(Contents::Listed((0..rows).flat_map(row).copied().collect()))
    }

    fn run_structured(&mut self, op: Op) -> Option<()> {
        let (inputs, outputs, maps, sizes, body) = {
            let (ir, nest) = (&*self.ir, op.interface::<dyn Structured>(self.ir)?);
            (nest.inputs(ir), nest.outputs(ir), nest.indexing_maps(ir), nest.static_loop_sizes(ir), nest.body(ir))
        };
        let shape =
            |&value: &Value| if value.ty(self.ir).is_tensor(self.ir) { self.shape(value) } else { Some(vec![]) };
        let shapes: Vec<_> = inputs.iter().chain(&outputs).map(shape).collect::<Option<_>>()?;
        let inputs: Vec<_> = inputs.iter().map(|&input| self.contents(input)).collect::<Option<_>>()?;
        let mut outputs: Vec<_> = outputs.iter().map(|&output| self.list(output)).collect::<Option<_>>()?;
        self.each(&sizes, |machine, at| {
            let positions = maps.iter().zip(&shapes).map(|(map, shape)| position(shape, &map.evaluate(at, &[])?));
            let positions: Vec<_> = positions.collect::<Option<_>>()?;
            let (read, written) = positions.split_at(inputs.len());
            let given = inputs.iter().zip(read).map(|(input, &position)| input.at(machine.ir, position));
            let so_far = outputs.iter().zip(written).map(|(output, &position)| output[position]);
            let arguments: Vec<_> = given.chain(so_far).collect();
            let yielded = machine.call(body, &arguments, at)?;
            for ((output, &position), scalar) in outputs.iter_mut().zip(written).zip(yielded) {
                output[position] = scalar;
            }
            Some(())
        })?;
        let results = outputs.into_iter().map(|scalars| Contents::Listed(scalars.into()));
        self.tensors.extend(op.results(self.ir).into_iter().zip(results));
        Some(())
    }
}
