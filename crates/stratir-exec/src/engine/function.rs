//! Calling a compiled function.

use std::fmt;
use std::marker::PhantomData;

use smallvec::SmallVec;
use stratir_ir::{Context, FunctionType, Result, StridedLayout, Type, Types};

use super::signature::{Header, RustSignature, lowers_to};
use super::tensor::Unpacker;
use super::value::{Argument, Arguments, Kind, Machine, Results, Scalar, Slot, each_arity};
use super::view::Geometry;
use super::wrapper::{self, Wrapper};
use super::{Engine, Export};

/// A compiled function whose signature has been checked. [`Engine::function`] makes one.
///
/// `A` is the tuple of its [`Argument`]s, and `R` its [`Results`]. `call` takes the arguments one by one, and fails,
/// before anything runs, if a slice or a [`View`](super::View) does not fit its memref.
///
/// # Safety of `call`
///
/// Compiled code is native code, and nothing confines it. The caller vouches that with these arguments the function,
/// and all that it calls, has no undefined behaviour. In particular:
///
/// - it stays within the bounds of its memrefs, and uses pointers only as their targets allow;
/// - it writes to no shared slice, frees no slice, and keeps no pointer into one after it returns;
/// - calls on other threads do not race with it on the module's globals.
pub struct Function<'e, A, R> {
    callee: Callee<'e>,
    signature: PhantomData<fn(A) -> R>,
}

impl<'e, A: Arguments, R: Results> Function<'e, A, R> {
    pub(super) fn new(engine: &'e Engine, export: &'e Export) -> Result<Self> {
        let callee = Callee::new(engine, export, RustSignature { inputs: A::KINDS, results: R::KINDS })?;
        Ok(Self { callee, signature: PhantomData })
    }
}

macro_rules! call {
    ($($ty:ident $value:ident $index:tt)*) => {
        impl<$($ty: Argument,)* R: Results> Function<'_, ($($ty,)*), R> {
            /// Runs the function.
            ///
            /// # Safety
            ///
            /// See [`Function`].
            #[allow(clippy::too_many_arguments, reason = "they are those of the compiled function")]
            pub unsafe fn call(&self, $($value: $ty::Borrowed<'_>),*) -> Result<R> {
                let mut frame = Frame::new(&self.callee);
                $($ty::pack($value, &mut frame)?;)*
                // SAFETY: the frame has the arguments that look-up checked, and the caller vouches for the code.
                Ok(R::unpack(&mut unsafe { frame.call() }))
            }
        }
    };
}

each_arity!(call);

impl<A, R> fmt::Debug for Function<'_, A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (header, context) = (self.callee.header, &self.callee.engine.context);
        write!(f, "@{}: {}", header.name.as_str(context), header.display_type(context))
    }
}

/// All of a [`Function`] that does not depend on its Rust types.
struct Callee<'e> {
    engine: &'e Engine,
    header: &'e Header,
    wrapper: Wrapper,
    /// The arguments, with memrefs for tensors.
    passed: Types,
    result_slots: usize,
    /// For each argument that is a ranked memref.
    layouts: Vec<Option<StridedLayout>>,
}

impl<'e> Callee<'e> {
    fn new(engine: &'e Engine, export: &'e Export, rust: RustSignature) -> Result<Self> {
        let (context, header) = (&engine.context, &export.header);
        let mismatch = |difference: String| {
            let ty = header.display_type(context);
            header.error(context, format_args!("has the type `{ty}`, but is looked up as `{rust}`")).help(difference)
        };
        let inputs = header.ty.inputs.clone();
        let written = FunctionType { inputs, results: wrapper::flatten(context, &header.ty.results) };
        rust.compare(context, &written, |kind, ty| kind.stands_for(context, ty)).map_err(mismatch)?;

        let expand = |kinds: &[Kind], types: &[Type]| -> Vec<Machine> {
            kinds.iter().zip(types).flat_map(|(&kind, &ty)| scalars(context, kind, ty)).collect()
        };
        let lowered = &export.lowered;
        let results = wrapper::leaves(context, &lowered.results).unwrap_or_default();
        let agrees = lowers_to(context, &lowered.inputs, expand(rust.inputs, &written.inputs))
            && lowers_to(context, &results, expand(rust.results, &written.results));
        let Some(wrapper) = export.wrapper.filter(|_| agrees) else {
            return Err(mismatch(format!("it lowers to `{}`", lowered.clone().intern(context).display(context))));
        };
        let passed = header.with_buffers(context).ty.inputs;
        let layouts = passed.iter().map(|ty| ty.as_memref(context)?.strided_layout(context)).collect();
        Ok(Self { engine, header, wrapper, passed, result_slots: results.len(), layouts })
    }
}

/// What an argument of type `ty` is passed as; [`Frame`] fills in the same.
fn scalars(context: &Context, kind: Kind, ty: Type) -> Vec<Machine> {
    const INDEX: Machine = Machine::Integer(64);
    match (kind, ty.shape(context)) {
        (Kind::Scalar(scalar), _) => vec![scalar.machine],
        (_, Some(shape)) => [Machine::Pointer; 2].into_iter().chain(vec![INDEX; 1 + 2 * shape.len()]).collect(),
        (_, None) => vec![INDEX, Machine::Pointer],
    }
}

/// The arguments of one call, and then its results.
pub struct Frame<'a> {
    callee: &'a Callee<'a>,
    argument: usize,
    slots: SmallVec<[Slot; 32]>,
    /// What unranked memrefs point to.
    descriptors: Vec<Vec<Slot>>,
}

impl<'a> Frame<'a> {
    #[inline]
    fn new(callee: &'a Callee<'a>) -> Self {
        Self { callee, argument: 0, slots: SmallVec::new(), descriptors: Vec::new() }
    }

    #[inline]
    pub(super) fn push_scalar(&mut self, value: Slot) {
        self.slots.push(value);
        self.argument += 1;
    }

    pub(super) fn push_memref(&mut self, data: Slot, geometry: &Geometry) -> Result<()> {
        let (Callee { engine, header, passed, layouts, .. }, index) = (self.callee, self.argument);
        let (context, ty) = (&engine.context, header.ty.inputs[index]);
        let refuse = |fault: String| {
            let ty = ty.display(context);
            header.error(context, format_args!("takes `{ty}` as argument #{index}, but what it is given {fault}"))
        };
        let mut placement = geometry.place().map_err(refuse)?;
        let ranked = passed[index].as_memref(context);
        if let Some(memref) = ranked {
            let layout = layouts[index].as_ref().ok_or_else(|| refuse("is strided, and that layout is not".into()))?;
            placement.fit(memref, layout).map_err(refuse)?;
        }
        let numbers = [&[placement.offset][..], &placement.sizes, &placement.strides];
        let descriptor = [data, data].into_iter().chain(numbers.into_iter().flatten().map(|number| number.to_slot()));
        if ranked.is_some() {
            self.slots.extend(descriptor);
        } else {
            let mut descriptor: Vec<Slot> = descriptor.collect();
            self.slots.extend([placement.sizes.len().to_slot(), descriptor.as_mut_ptr().to_slot()]);
            self.descriptors.push(descriptor);
        }
        self.argument += 1;
        Ok(())
    }

    /// # Safety
    ///
    /// The frame must hold all of the callee's arguments, the callee must be sound to run, and its results must be
    /// unpacked as the types that look-up checked.
    #[inline]
    unsafe fn call(&mut self) -> Unpacker<'_> {
        let &Callee { engine, header, wrapper, result_slots, .. } = self.callee;
        self.slots.resize(self.slots.len().max(result_slots), Slot::default());
        // SAFETY: the engine that holds the code is borrowed, and the caller vouches for the rest.
        unsafe {
            engine.invoke(wrapper, &mut self.slots);
            Unpacker::new(engine, &header.ty.results, &self.slots)
        }
    }
}
