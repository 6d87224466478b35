//! Traits: facts about a kind of op, some with a check. An op lists them in `traits(…)`; ask with [`Op::has`].

use std::any::TypeId;
use std::marker::PhantomData;

use crate::{Findings, Ir, Op, OpDefinition, OpKind, Result, Type, ensure, symbols};

/// A fact about a kind of op.
///
/// ```
/// use stratir_ir::{Trait, TraitInfo, ensure};
///
/// struct AtMostFourOperands;
/// impl Trait for AtMostFourOperands {
///     const INFO: TraitInfo = TraitInfo::new::<Self>().verified_by(|op, ir| {
///         ensure!(op.operand_count(ir) <= 4, op, ir, "takes at most four operands");
///         Ok(())
///     });
/// }
/// ```
pub trait Trait: 'static {
    /// What the verifier needs to know.
    const INFO: TraitInfo;
}

/// Among an op's flags: one of its traits has a check that looks at more than its types.
pub(crate) const HAS_CHECKS: u32 = 1 << 31;

type Check = fn(Op, &Ir) -> Result<()>;
type SharingCheck = fn(Op, &Ir, &mut Findings) -> Result<()>;

/// The identity and the checks of a [`Trait`].
#[derive(Clone, Copy)]
pub struct TraitInfo {
    pub(crate) id: TypeId,
    pub(crate) flags: u32,
    pub(crate) verify: Option<Check>,
    /// Whether that check looks at nothing but the op's types.
    pub(crate) checks_types_only: bool,
    pub(crate) verify_sharing: Option<SharingCheck>,
    /// It must not look into isolated ops, which are verified again by themselves when only they have changed.
    pub(crate) verify_regions: Option<Check>,
    pub(crate) terminator: Option<fn() -> &'static OpDefinition>,
}

impl TraitInfo {
    /// A trait `T` that checks nothing.
    pub const fn new<T: 'static>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            flags: 0,
            verify: None,
            checks_types_only: false,
            verify_sharing: None,
            verify_regions: None,
            terminator: None,
        }
    }

    /// Adds a check, which runs after the op's fields have been checked and before its own verifier.
    pub const fn verified_by(mut self, check: Check) -> Self {
        self.verify = Some(check);
        self
    }

    /// Adds a check that looks beyond the op, and keeps what it learns for the next op so as not to look twice.
    ///
    /// It runs after the op's own verifier. Other ops may not have been checked yet.
    #[doc(hidden)]
    pub const fn verified_with_findings(mut self, check: SharingCheck) -> Self {
        self.verify_sharing = Some(check);
        self
    }

    const fn verified_by_types(mut self, check: Check) -> Self {
        self.checks_types_only = true;
        self.verified_by(check)
    }

    const fn flagged(mut self, flags: u32) -> Self {
        self.flags = flags;
        self
    }

    #[doc(hidden)]
    pub const fn flags_of(traits: &[Self]) -> u32 {
        match traits {
            [] => 0,
            [first, rest @ ..] => {
                let has_check = first.verify.is_some() && !first.checks_types_only || first.verify_sharing.is_some();
                first.flags | if has_check { HAS_CHECKS } else { 0 } | Self::flags_of(rest)
            }
        }
    }
}

/// A trait that implies another has its bits too.
macro_rules! traits {
    ($($(#[$doc:meta])* $name:ident = $flags:expr $(, $how:ident($check:expr))?;)*) => {$(
        $(#[$doc])*
        pub struct $name;

        impl Trait for $name {
            const INFO: TraitInfo = TraitInfo::new::<Self>().flagged($flags)$(.$how($check))?;
        }
    )*};
}

const fn bits<T: Trait>() -> u32 {
    T::INFO.flags
}

traits! {
    /// Reads and writes no memory, though it may be undefined for some operands, as division is.
    NoMemoryEffect = 1 << 0;
    /// Has no effect and is defined for all operands, so it may run where it did not before.
    Pure = 1 << 1 | bits::<NoMemoryEffect>();
    /// Has the effects of the ops in its regions.
    RecursiveEffects = 1 << 2;
    /// The order of the operands does not matter.
    Commutative = 1 << 3;
    /// Has no operands, and folds to its one result's constant value.
    ConstantLike = 1 << 4;
    /// Ends a block.
    Terminator = 1 << 5, verified_by(verify_terminator);
    /// A terminator that hands its operands to the op around it.
    ReturnLike = 1 << 6 | bits::<Terminator>() | bits::<ForwardsValues>(), verified_by(verify_terminator);
    /// Only passes on the values in its operand lists, block arguments and results, so they may be of any type.
    /// A type conversion can rewrite such an op without a pattern.
    ForwardsValues = 1 << 24;
    /// Takes memory on the stack until its function returns, so it must not be moved into a loop.
    StackAllocation = 1 << 25;
    /// Each region has at most one block.
    SingleBlock = 1 << 7, verified_by(verify_single_block);
    /// The blocks of its regions need no terminator.
    NoTerminator = 1 << 8;
    /// The entry blocks of its regions have no arguments.
    NoRegionArguments = 1 << 9, verified_by(verify_no_region_arguments);
    /// Its regions use no value from outside, so they have an arena of their own and passes run on them in parallel.
    IsolatedFromAbove = 1 << 10;
    /// In its regions a value may be used before it is defined.
    GraphRegions = 1 << 11;
    /// Its one block holds symbols with distinct names.
    SymbolScope = 1 << 12;
    /// Defines a symbol, named by its `sym_name` property.
    DefinesSymbol = 1 << 13, verified_by(symbols::verify_symbol);
    /// Stack allocations made in its regions end when control leaves it.
    AllocationScope = 1 << 14;
    /// Values defined at the top of its regions are valid affine symbols.
    AffineScope = 1 << 15;
    /// Works on vectors and tensors one element at a time.
    Elementwise = 1 << 16, verified_by_types(verify_elementwise);
    /// Applying it to its own result changes nothing more: `f(f(x)) = f(x)` or `f(x, x) = x`.
    Idempotent = 1 << 17;
    /// Applying it twice gives the operand back.
    Involution = 1 << 18;
    /// All operands and results have compatible shapes.
    SameShape = 0, verified_by_types(verify_same_shape);
    /// All operands and results have one type, so a builder or a format needs only one of them.
    SameType = 1 << 26;
}

/// Each region has one block, ending in a `T` that the text leaves out when it has no operands.
pub struct ImplicitTerminator<T>(PhantomData<T>);

impl<T: OpKind> Trait for ImplicitTerminator<T> {
    const INFO: TraitInfo = TraitInfo {
        terminator: Some(T::definition),
        verify_regions: Some(|op, ir| verify_ends_in(op, ir, T::definition())),
        ..TraitInfo::new::<Self>().flagged(bits::<SingleBlock>()).verified_by(verify_single_block)
    };
}

/// Sits directly inside an op of kind `P`, or of one of the kinds in a tuple `P`.
pub struct HasParent<P>(PhantomData<P>);

impl<P: OpKinds> Trait for HasParent<P> {
    const INFO: TraitInfo = TraitInfo::new::<Self>().verified_by(|op, ir| verify_parent(op, ir, P::DEFINITIONS));
}

/// One kind of op, or a tuple of kinds.
pub trait OpKinds: sealed::Definitions + 'static {}

impl<P: sealed::Definitions + 'static> OpKinds for P {}

mod sealed {
    pub trait Definitions {
        const DEFINITIONS: &'static [fn() -> &'static crate::OpDefinition];
    }
}

impl<O: OpKind> sealed::Definitions for O {
    const DEFINITIONS: &'static [fn() -> &'static OpDefinition] = &[O::definition];
}

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: OpKind, $($rest: OpKind),*> sealed::Definitions for ($first, $($rest),*) {
            const DEFINITIONS: &'static [fn() -> &'static OpDefinition] = &[$first::definition, $($rest::definition),*];
        }
        tuples!($($rest)*);
    };
}
tuples!(A B C D E F G H);

fn verify_parent(op: Op, ir: &Ir, parents: &[fn() -> &'static OpDefinition]) -> Result<()> {
    let fits = op.parent(ir).is_some_and(|parent| parents.iter().any(|allowed| allowed() == parent.definition(ir)));
    let names = || parents.iter().map(|parent| format!("`{}`", parent().name())).collect::<Vec<_>>().join(" or ");
    ensure!(fits, op, ir, "must be directly inside {}", names());
    Ok(())
}

fn verify_terminator(op: Op, ir: &Ir) -> Result<()> {
    ensure!(op.next(ir).is_none(), op, ir, "is a terminator, so it must be the last op of its block");
    Ok(())
}

fn verify_single_block(op: Op, ir: &Ir) -> Result<()> {
    for (index, region) in op.regions(ir).into_iter().enumerate() {
        ensure!(region.blocks(ir).nth(1).is_none(), op, ir, "may have only one block in region #{index}");
        let is_empty = region.entry(ir).is_some_and(|block| block.first_op(ir).is_none());
        ensure!(!is_empty || op.has::<NoTerminator>(ir), op, ir, "needs a terminator in region #{index}");
    }
    Ok(())
}

fn verify_ends_in(op: Op, ir: &Ir, terminator: &'static OpDefinition) -> Result<()> {
    for last in op.regions(ir).into_iter().filter_map(|region| region.entry(ir)?.last_op(ir)) {
        if last.definition(ir) != terminator {
            let error = op.error(ir, format_args!("must end its regions with `{}`", terminator.name()));
            return Err(error.note(last.location(ir), format!("this one ends with `{}`", last.name(ir))));
        }
    }
    Ok(())
}

fn verify_no_region_arguments(op: Op, ir: &Ir) -> Result<()> {
    for (index, region) in op.regions(ir).into_iter().enumerate() {
        let plain = region.entry(ir).is_none_or(|block| block.argument_count(ir) == 0);
        ensure!(plain, op, ir, "takes no block arguments in region #{index}");
    }
    Ok(())
}

fn all_types(op: Op, ir: &Ir) -> impl Iterator<Item = Type> + Clone {
    ir.operand_types(op).chain(ir.result_types(op))
}

fn verify_shapes(op: Op, ir: &Ir, types: impl Iterator<Item = Type> + Clone) -> Result<()> {
    for (index, a) in types.clone().enumerate() {
        if let Some(b) = types.clone().take(index).find(|&b| a != b && !a.has_compatible_shape(ir, b)) {
            let (a, b) = (a.display(ir), b.display(ir));
            return Err(op.error(ir, format_args!("needs operands and results of one shape, but has `{b}` and `{a}`")));
        }
    }
    Ok(())
}

fn verify_same_shape(op: Op, ir: &Ir) -> Result<()> {
    verify_shapes(op, ir, all_types(op, ir))
}

fn verify_elementwise(op: Op, ir: &Ir) -> Result<()> {
    if ir.operand_types(op).all(Type::is_scalar_constant) && ir.result_types(op).all(Type::is_scalar_constant) {
        return Ok(());
    }
    let is_container = |ty: &Type| ty.as_vector(ir).is_some() || ty.is_tensor(ir);
    let Some(first) = all_types(op, ir).find(is_container) else { return Ok(()) };
    let mapped = ir.operand_types(op).any(|ty| is_container(&ty)) && ir.result_types(op).all(|ty| is_container(&ty));
    ensure!(mapped, op, ir, "works elementwise, so its results are vectors or tensors exactly when an operand is");
    let alike = all_types(op, ir).filter(is_container).all(|ty| ty.is_tensor(ir) == first.is_tensor(ir));
    ensure!(alike, op, ir, "cannot mix vectors and tensors");
    verify_shapes(op, ir, all_types(op, ir).filter(is_container))
}
