//! Branches, calls and returns.

use std::ops::Range;

use stratir::prelude::*;
use stratir_dialects::cf::{Case, switch};
use stratir_ir::interfaces::{self, Branch, Callee};

use crate::dialect::constraints::Compatible;
use crate::dialect::syntax::{self, SwitchCases};
use crate::dialect::{CConv, FastmathFlags, Func, Function, LoopAnnotation, MemoryAccess, TailCallKind, verify};

/// Goes to another block.
#[op(
    "llvm.br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"
)]
pub struct Br {
    dest_operands: Vec<Operand<Compatible>>,
    loop_annotation: Option<Property<LoopAnnotation>>,
    dest: Successor,
}

impl Branch for Br {
    fn forwarded(&self, ir: &Ir, _: usize) -> Range<usize> {
        0..self.operand_count(ir)
    }

    fn set_forwarded(&self, ir: &mut Ir, _: usize, values: &[Value]) {
        self.set_operands(ir, values);
    }
}

/// Goes to one of two blocks.
#[op(
    "llvm.cond_br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$condition (`weights` `(` $branch_weights^ `)`)?
        `,` $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)?
        `,` $false_dest (`(` $false_dest_operands^ `:` type($false_dest_operands) `)`)? attr-dict",
    verify = verify::weights
)]
pub struct CondBr {
    condition: Operand<I1>,
    true_dest_operands: Vec<Operand<Compatible>>,
    false_dest_operands: Vec<Operand<Compatible>>,
    /// How often each way is taken, relative to the other.
    branch_weights: Option<Property<Vec<i32>>>,
    loop_annotation: Option<Property<LoopAnnotation>>,
    true_dest: Successor,
    false_dest: Successor,
}

impl CondBr {
    const FORWARDED: [Field; 2] = [Self::TRUE_DEST_OPERANDS, Self::FALSE_DEST_OPERANDS];
}

impl Branch for CondBr {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        self.field_range(ir, Self::FORWARDED[index])
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        self.set_values(ir, Self::FORWARDED[index], values);
    }
}

/// Goes to the block listed for an integer, or to the default one.
///
/// ```mlir
/// llvm.switch %kind : i32, ^other [
///   0: ^zero,
///   1: ^one(%x : f32)
/// ]
/// ```
#[op(
    "llvm.switch",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$value `:` type($value) `,` $default_destination (`(` $default_operands^ `:` type($default_operands) `)`)?
        custom<SwitchCases>($case_values, $case_destinations, $case_operands, type($case_operands),
        $case_operand_segments)
        attr-dict",
    verify = verify::switch
)]
pub struct Switch {
    value: Operand<SignlessInteger>,
    default_operands: Vec<Operand<AnyType>>,
    /// The operands of all cases, in a row.
    case_operands: Vec<Operand<AnyType>>,
    case_values: Option<Property<Elements>>,
    /// How many operands each case has.
    case_operand_segments: Property<Vec<i32>>,
    /// How often the default and each case are taken, relative to each other.
    branch_weights: Option<Property<Vec<i32>>>,
    default_destination: Successor,
    case_destinations: Vec<Successor>,
}

impl Switch {
    /// Makes the op from a list of cases, whose values are as wide as `value`.
    #[track_caller]
    pub fn with_cases(
        builder: &mut impl Build,
        value: Value,
        default: Block,
        default_operands: &[Value],
        cases: &[Case],
    ) -> Self {
        let op = Self::create(builder, value, default_operands, &[], Vec::new(), default, &switch::destinations(cases));
        switch::fill(*op, builder.ir_mut(), cases);
        op
    }

    /// The cases, without the default.
    pub fn cases(self, ir: &Ir) -> Vec<Case> {
        switch::cases(*self, ir)
    }
}

impl Branch for Switch {
    fn forwarded(&self, ir: &Ir, index: usize) -> Range<usize> {
        switch::forwarded(**self, ir, index)
    }

    fn set_forwarded(&self, ir: &mut Ir, index: usize, values: &[Value]) {
        switch::set_forwarded(**self, ir, index, values);
    }
}

/// Ends a function or the initializer of a global, and gives its value.
#[op("llvm.return", traits(Pure, ReturnLike), format = "attr-dict ($arg^ `:` type($arg))?", verify = verify::return_)]
pub struct Return {
    arg: Option<Operand<Compatible>>,
}

/// Says that control never gets here.
#[op("llvm.unreachable", traits(Terminator), format = "attr-dict")]
pub struct Unreachable {}

/// Calls a function by name, or through a pointer. A call to a variadic function states that function's type.
///
/// ```mlir
/// %y = llvm.call @sqrtf(%x) : (f32) -> f32
/// llvm.call %callback(%y) : !llvm.ptr, (f32) -> ()
/// %n = llvm.call @printf(%format, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32) -> i32
/// ```
#[op(
    "llvm.call",
    interfaces(interfaces::Call),
    parse = syntax::parse_call,
    print = syntax::print_call,
    verify = verify::call,
    verify_symbols = verify::callee
)]
pub struct Call {
    /// The type of the callee, if that is variadic.
    var_callee_type: Option<Property<TypeOf<Function>>>,
    /// The function; without it, the first operand points to one.
    callee: Option<Property<FlatSymbol>>,
    callee_operands: Vec<Operand<Compatible>>,
    #[name("fastmathFlags")]
    #[default(FastmathFlags::NONE)]
    fastmath_flags: Property<FastmathFlags>,
    #[name("CConv")]
    #[default(CConv::C)]
    cconv: Property<CConv>,
    #[name("TailCallKind")]
    #[default(TailCallKind::None)]
    tail_call_kind: Property<TailCallKind>,
    memory_effects: Option<Property<MemoryAccess>>,
    convergent: Property<Flag>,
    no_unwind: Property<Flag>,
    will_return: Property<Flag>,
    /// The operands of all bundles, in a row.
    op_bundle_operands: Vec<Operand<Compatible>>,
    #[default(Vec::new())]
    op_bundle_sizes: Property<Vec<i32>>,
    op_bundle_tags: Option<Property<ArrayOf<Name>>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    no_inline: Property<Flag>,
    always_inline: Property<Flag>,
    inline_hint: Property<Flag>,
    result: Option<Output<Compatible>>,
}

impl Call {
    /// Calls the function of that name, which is not variadic and gives `result`.
    #[track_caller]
    pub fn named(builder: &mut impl Build, name: Name, result: Option<Type>, arguments: &[Value]) -> Self {
        let call = Self::create(builder, result, arguments, &[]);
        call.set_callee(builder, Some(name));
        call
    }

    /// Calls `func`, variadic or not, by its calling convention.
    #[track_caller]
    pub fn to(builder: &mut impl Build, func: Func, arguments: &[Value]) -> Self {
        let call = Self::with_signature(builder, func.function_type(builder), arguments);
        let (name, convention) = (func.sym_name(builder), func.cconv(builder));
        call.set_callee(builder, Some(name));
        call.set_cconv(builder, convention);
        call
    }

    /// Calls through `pointer` a function whose type is `signature`, a [`Function`].
    #[track_caller]
    pub fn indirect(builder: &mut impl Build, signature: Type, pointer: Value, arguments: &[Value]) -> Self {
        Self::with_signature(builder, signature, &[&[pointer], arguments].concat())
    }

    #[track_caller]
    fn with_signature(builder: &mut impl Build, signature: Type, operands: &[Value]) -> Self {
        let function = signature.downcast::<Function>(builder).expect("the signature of a call is a `!llvm.func`");
        let (result, is_variadic) = (function.returned(builder), function.is_variadic);
        let call = Self::create(builder, result, operands, &[]);
        call.set_var_callee_type(builder, is_variadic.then_some(signature));
        call
    }

    /// The values passed, without the pointer of an indirect call.
    pub fn arguments(self, ir: &Ir) -> Values {
        self.callee_operands(ir).into_iter().skip(self.callee(ir).is_none().into()).collect()
    }
}

impl interfaces::Call for Call {
    fn callee(&self, ir: &Ir) -> Callee {
        match Call::callee(*self, ir) {
            Some(name) => Callee::Symbol(Attribute::symbol(ir, name)),
            None => Callee::Value(self.operand(ir, 0)),
        }
    }

    fn arguments(&self, ir: &Ir) -> Values {
        Call::arguments(*self, ir)
    }
}

/// The tag and the operands of each operand bundle of a call or an assumption.
pub(crate) fn bundles(op: Op, ir: &Ir) -> Vec<(Name, Values)> {
    let Some(tags) = op.property(ir, "op_bundle_tags").and_then(|tags| tags.as_array(ir)) else { return Vec::new() };
    let sizes = op.property(ir, "op_bundle_sizes").and_then(|sizes| sizes.as_i32_array(ir));
    let mut operands = op.values(ir, Field::Operand(1)).into_iter();
    let tagged = tags.iter().filter_map(|tag| tag.as_name(ir)).zip(sizes.into_iter().flatten());
    tagged.map(|(tag, size)| (tag, operands.by_ref().take(size as usize).collect())).collect()
}
