//! Rust functions that compiled code calls.

use std::fmt;

use stratir_ir::{Attribute, Context, Diagnostic, Dictionary, FunctionType, Ir, Op, Result, Type};
use stratir_llvm::dialect::Pointer;

use super::descriptor::{MemRefDescriptor, UnrankedMemRefDescriptor};
use super::signature::{Header, RustSignature, lowers_to};
use super::value::{Kind, Machine, Scalar, each_arity};

/// What lowering puts before the name of a function that takes its memrefs by pointer.
pub(super) const C_INTERFACE: &str = "_mlir_ciface_";

/// A pointer to an `extern "C" fn` of up to 16 [`HostArgument`]s, which returns a [`Scalar`] or nothing.
///
/// A function with memrefs or with several results is called through MLIR's C interface, whether or not its
/// declaration has `llvm.emit_c_interface`: each memref comes as a reference to its descriptor, and a memref result
/// or several results are written through a `*mut` pointer that comes before the arguments.
///
/// A panic does not leave an `extern "C" fn`, so none unwinds through compiled code: the process aborts.
pub trait HostFunction {
    #[doc(hidden)]
    const SIGNATURE: RustSignature;

    #[doc(hidden)]
    fn address(self) -> usize;
}

/// An argument of a [`HostFunction`]: a [`Scalar`], or a reference to the descriptor of a memref.
///
/// A raw pointer is accepted for a descriptor too, but then its rank and element type are not checked.
pub trait HostArgument {
    #[doc(hidden)]
    const KIND: Kind;
}

impl<T: Scalar> HostArgument for T {
    const KIND: Kind = Kind::Scalar(T::KIND);
}

impl<T: Scalar, const RANK: usize> HostArgument for &MemRefDescriptor<T, RANK> {
    const KIND: Kind = Kind::Descriptor(T::KIND, Some(RANK));
}

impl<T: Scalar> HostArgument for &UnrankedMemRefDescriptor<T> {
    const KIND: Kind = Kind::Descriptor(T::KIND, None);
}

macro_rules! host_function {
    ($($ty:ident $value:ident $index:tt)*) => {
        host_function!(@ extern "C" fn($($ty),*), [$($ty)*], []);
        host_function!(@ extern "C" fn($($ty),*) -> R, [$($ty)*], [R]);
        host_function!(@ unsafe extern "C" fn($($ty),*), [$($ty)*], []);
        host_function!(@ unsafe extern "C" fn($($ty),*) -> R, [$($ty)*], [R]);
    };
    (@ $function:ty, [$($ty:ident)*], [$($result:ident)?]) => {
        impl<$($ty: HostArgument,)* $($result: Scalar)?> HostFunction for $function {
            const SIGNATURE: RustSignature =
                RustSignature { inputs: &[$($ty::KIND),*], results: &[$(Kind::Scalar($result::KIND))?] };

            fn address(self) -> usize {
                self as usize
            }
        }
    };
}

each_arity!(host_function);

/// Something that the host supplies by name.
#[derive(Clone, Copy)]
pub(super) struct Host {
    pub address: usize,
    pub signature: Option<RustSignature>,
}

impl Host {
    pub fn function<F: HostFunction>(function: F) -> Self {
        Self { address: function.address(), signature: Some(F::SIGNATURE) }
    }

    /// Before lowering: checks the declaration `op`, and asks for the C interface if it needs that.
    pub fn prepare(self, ir: &mut Ir, op: Op, header: &Header) -> Result<()> {
        let Some(rust) = self.signature else { return Ok(()) };
        let mut ty = header.with_buffers(ir).ty;
        let returns_aggregate = ty.results.len() > 1 || ty.results.iter().any(|ty| ty.is_memref(ir));
        if returns_aggregate || ty.inputs.iter().any(|ty| ty.is_memref(ir)) {
            op.set_attribute(ir, "llvm.emit_c_interface", Attribute::UNIT);
        }
        if returns_aggregate {
            ty.results.clear();
            ty.inputs.insert(0, Pointer::ty(ir));
        }
        let is_raw = |kind| matches!(kind, Kind::Scalar(scalar) if scalar.machine == Machine::Pointer);
        let fits = |kind: Kind, ty: Type| kind.stands_for(ir, ty) || is_raw(kind) && ty.is_memref(ir);
        rust.compare(ir, &ty, fits).map_err(|difference| {
            let error = mismatch(ir, header, rust).help(difference);
            if returns_aggregate {
                error.help("these results go through a pointer, which is argument #0")
            } else {
                error
            }
        })
    }

    /// After lowering: checks the declaration `op`, and has narrow integers extended as C and Rust expect them.
    pub fn bind(self, ir: &mut Ir, op: Op) -> Result<()> {
        let Some(rust) = self.signature else { return Ok(()) };
        let Some(header) = Header::of(op, ir) else {
            return Err(op.error(ir, format_args!("is a global, but the host supplies the function `{rust}` for it")));
        };
        let machine = |kind: &Kind| if let Kind::Scalar(scalar) = kind { scalar.machine } else { Machine::Pointer };
        let FunctionType { inputs, results } = &header.ty;
        if !lowers_to(ir, inputs, rust.inputs.iter().map(machine))
            || !lowers_to(ir, results, rust.results.iter().map(machine))
        {
            return Err(mismatch(ir, &header, rust));
        }
        let given = op.property(ir, "arg_attrs").and_then(|list| list.as_array(ir)).unwrap_or_default();
        let attributes = rust.inputs.iter().enumerate().map(|(index, kind)| {
            let given = given.get(index).and_then(|attributes| attributes.as_dictionary(ir));
            let mut attributes: Dictionary = given.cloned().unwrap_or_default();
            if let Kind::Scalar(scalar) = kind
                && let Machine::Integer(..32) = scalar.machine
            {
                attributes.set(ir, "llvm.signext", scalar.signed.then_some(Attribute::UNIT));
                attributes.set(ir, "llvm.zeroext", (!scalar.signed).then_some(Attribute::UNIT));
            }
            attributes.intern(ir)
        });
        let attributes = Attribute::array(ir, attributes);
        op.set_attribute(ir, "arg_attrs", attributes);
        Ok(())
    }
}

fn mismatch(context: &Context, header: &Header, rust: RustSignature) -> Diagnostic {
    let ty = header.display_type(context);
    header.error(context, format_args!("has the type `{ty}`, but the host function is `extern \"C\" {rust}`"))
}

impl fmt::Debug for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.signature {
            Some(signature) => write!(f, "{signature} at {:#x}", self.address),
            None => write!(f, "{:#x}", self.address),
        }
    }
}
