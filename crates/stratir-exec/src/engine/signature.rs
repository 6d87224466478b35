//! Holding a Rust signature against a function's type, as it was written and as it was lowered.

use std::fmt::{self, Display};

use stratir_ir::interfaces::Function;
use stratir_ir::{Context, Diagnostic, FunctionType, Ir, Location, Name, Op, Result, Type, Visibility};

use super::value::{Kind, Machine};

/// A function's header at one stage of lowering.
#[derive(Clone)]
pub(crate) struct Header {
    pub name: Name,
    pub location: Location,
    pub ty: FunctionType,
    pub is_defined: bool,
    pub is_public: bool,
}

impl Header {
    pub fn of(op: Op, ir: &Ir) -> Option<Self> {
        Some(Self {
            ty: op.interface::<dyn Function>(ir)?.signature(ir),
            name: op.symbol_name(ir)?,
            location: op.location(ir),
            is_defined: op.regions(ir).first().is_some_and(|body| !body.is_empty(ir)),
            is_public: op.visibility(ir) == Visibility::Public,
        })
    }

    /// The same, with each tensor as the memref that it is passed as.
    pub fn with_buffers(&self, context: &Context) -> Self {
        let mut header = self.clone();
        let FunctionType { inputs, results } = &mut header.ty;
        inputs.iter_mut().chain(results).for_each(|ty| *ty = super::tensor::as_passed(context, *ty));
        header
    }

    /// An error at the function. The message follows its name, so it starts with a verb.
    pub fn error(&self, context: &Context, message: impl Display) -> Diagnostic {
        Diagnostic::error(format!("@{} {message}", self.name.as_str(context))).at(context, self.location)
    }

    pub fn display_type(&self, context: &Context) -> impl Display {
        self.ty.clone().intern(context).display(context)
    }
}

/// The type of a function as Rust code sees it.
#[derive(Clone, Copy)]
pub struct RustSignature {
    pub inputs: &'static [Kind],
    pub results: &'static [Kind],
}

impl RustSignature {
    /// Checks each argument and result with `fits`. An error is the first difference, in words.
    pub(super) fn compare(
        self,
        context: &Context,
        ty: &FunctionType,
        fits: impl Fn(Kind, Type) -> bool,
    ) -> Result<(), String> {
        for (what, kinds, types) in [("argument", self.inputs, &ty.inputs), ("result", self.results, &ty.results)] {
            if kinds.len() != types.len() {
                return Err(format!("the number of {what}s is {} in the IR and {} in Rust", types.len(), kinds.len()));
            }
            if let Some(index) = (0..kinds.len()).find(|&index| !fits(kinds[index], types[index])) {
                let (ty, kind) = (types[index].display(context), kinds[index]);
                return Err(format!("{what} #{index} is `{ty}` in the IR and `{kind}` in Rust"));
            }
        }
        Ok(())
    }
}

impl Display for RustSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |kinds: &[Kind]| kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ");
        write!(f, "fn({})", list(self.inputs))?;
        match self.results {
            [] => Ok(()),
            [result] => write!(f, " -> {result}"),
            results => write!(f, " -> ({})", list(results)),
        }
    }
}

/// Whether lowered types are exactly these scalars.
pub(super) fn lowers_to(context: &Context, types: &[Type], machines: impl IntoIterator<Item = Machine>) -> bool {
    types.iter().map(|&ty| Machine::of(context, ty)).eq(machines.into_iter().map(Some))
}
