//! Calls of functions, of intrinsics by name, and of inline assembly.

use stratir::prelude::*;
use stratir_ir::interfaces::{self, Callee};
use stratir_ir::{Effects, MemoryEffects};

use crate::dialect::constraints::Compatible;
use crate::dialect::{
    AccessGroup, AliasScope, CConv, FastmathFlags, Func, Function, Intrinsic, MemoryAccess, Passed, TailCallKind,
    TbaaTag, syntax, verify,
};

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
    access_groups: Option<Property<ArrayOf<AccessGroup>>>,
    alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
    tbaa: Option<Property<ArrayOf<TbaaTag>>>,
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
        CallSite::of(ir, **self).target(ir)
    }

    fn arguments(&self, ir: &Ir) -> Values {
        Call::arguments(*self, ir)
    }
}

/// The tag and the operands of each operand bundle of a call or an assumption.
pub(crate) fn bundles(op: Op, ir: &Ir) -> Vec<(Name, Values)> {
    let Some(tags) = op.property(ir, "op_bundle_tags").and_then(|tags| tags.as_array(ir)) else { return Vec::new() };
    let sizes = op.property(ir, "op_bundle_sizes").and_then(|sizes| sizes.as_i32_array(ir));
    let mut operands = op.values(ir, bundle_operands(op, ir)).into_iter();
    let tagged = tags.iter().filter_map(|tag| tag.as_name(ir)).zip(sizes.into_iter().flatten());
    tagged.map(|(tag, size)| (tag, operands.by_ref().take(size as usize).collect())).collect()
}

/// The field that has the operands of all bundles, which is the last in every op that has them.
pub(crate) fn bundle_operands(op: Op, ir: &Ir) -> Field {
    Field::Operand((op.definition(ir).operands.len() - 1) as _)
}

/// What a `llvm.call` and a `llvm.invoke` have in common.
pub(crate) struct CallSite {
    pub name: Option<Name>,
    /// The callee, if there is no name.
    pub pointer: Option<Value>,
    pub arguments: Values,
    /// The type of a variadic callee.
    pub signature: Option<Type>,
    pub convention: CConv,
}

impl CallSite {
    pub fn of(ir: &Ir, op: Op) -> Self {
        let name = op.property(ir, "callee").and_then(|name| FlatSymbol::decode(ir, name));
        let mut arguments = op.values(ir, Call::CALLEE_OPERANDS);
        let pointer = (name.is_none() && !arguments.is_empty()).then(|| arguments.remove(0));
        let signature = op.property(ir, "var_callee_type").and_then(|ty| ty.as_type(ir));
        let convention = op.property(ir, "CConv").and_then(|it| CConv::decode(ir, it)).unwrap_or(CConv::C);
        Self { name, pointer, arguments, signature, convention }
    }

    pub fn target(&self, context: &Context) -> Callee {
        match self.name {
            Some(name) => Callee::Symbol(Attribute::symbol(context, name)),
            None => Callee::Value(self.pointer.expect("a valid call has a name or a pointer")),
        }
    }
}

/// Calls any intrinsic by its name in LLVM, such as one of a single processor. The name may leave out the types of an
/// overloaded intrinsic.
///
/// ```mlir
/// %cycles = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
/// ```
#[op(
    "llvm.call_intrinsic",
    parse = syntax::parse_call_intrinsic,
    print = syntax::print_call_intrinsic,
    verify = verify::call_intrinsic
)]
pub struct CallIntrinsic {
    intrin: Property<Name>,
    args: Vec<Operand<Compatible>>,
    #[name("fastmathFlags")]
    #[default(FastmathFlags::NONE)]
    fastmath_flags: Property<FastmathFlags>,
    /// The operands of all bundles, in a row.
    op_bundle_operands: Vec<Operand<Compatible>>,
    #[default(Vec::new())]
    op_bundle_sizes: Property<Vec<i32>>,
    op_bundle_tags: Option<Property<ArrayOf<Name>>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    result: Option<Output<Compatible>>,
}

impl CallIntrinsic {
    /// Puts the intrinsic's own op in the place of this one, and gives that. It does nothing if there is no such op,
    /// or if that cannot say the same.
    #[doc(hidden)]
    pub fn specialize(self, ir: &mut Ir) -> Option<Op> {
        let (intrinsic, arguments) = (Intrinsic::named(self.intrin(ir).as_str(ir))?, self.args(ir));
        let mut state = OpState::new(intrinsic.definition(), self.location(ir));
        state.result_types = self.result_types(ir).iter().copied().collect();
        if let Some(index) = intrinsic.aligned_argument() {
            let stated = self.arg_attrs(ir).and_then(|all| all.get(index)?.get(ir, "llvm.align")?.as_i64(ir));
            state.set(ir, "alignment", Attribute::integer(ir, Type::I32, stated.unwrap_or(1)));
        }
        for (passed, argument) in intrinsic.arguments_among(arguments.len())?.into_iter().zip(arguments) {
            match passed {
                Passed::Operand => state.operands.push(argument),
                Passed::Immediate(name) => state.set(ir, name, argument.constant(ir)?),
                Passed::Keyword(_) => return None,
                Passed::Unused => {}
            }
        }
        if self.fastmath_flags(ir) != FastmathFlags::NONE {
            state.set(ir, "fastmathFlags", self.field_attribute(ir, Self::FASTMATH_FLAGS)?);
        }
        // What the op has no property for is only a promise, and so are the bundles of an assumption.
        state.attributes = Dictionary::default();
        if self.op_bundle_tags(ir).is_some() && intrinsic != Intrinsic::Assume {
            return None;
        }
        let op = ir.create(InsertionPoint::Before(*self), &state);
        if op.verify(ir).is_err() {
            ir.erase(&[op], &[]).expect("nothing uses the new op");
            return None;
        }
        let results = op.results(ir);
        self.replace(ir, &results).expect("the results have the same types");
        Some(op)
    }
}

/// The syntax of inline assembly for x86.
#[enumeration]
#[non_exhaustive]
pub enum AsmDialect {
    /// AT&T's, with the source first.
    Att,
    /// Intel's, with the destination first.
    Intel,
}

/// Runs machine instructions. The constraints say where each result and operand is, as in LLVM IR; several results
/// come as a struct.
///
/// ```mlir
/// %swapped = llvm.inline_asm "bswap $0", "=r,0" %x : (i32) -> i32
/// ```
#[op(
    "llvm.inline_asm",
    interfaces(MemoryEffects),
    format = "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)?
        (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)?
        (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints $inputs
        `:` functional-type($inputs, $res)",
    verify = verify::inline_asm
)]
pub struct InlineAsm {
    inputs: Vec<Operand<Compatible>>,
    asm_string: Property<Name>,
    constraints: Property<Name>,
    /// Says that it does more than its constraints tell.
    has_side_effects: Property<Flag>,
    /// Aligns the stack first, as for a call.
    is_align_stack: Property<Flag>,
    #[default(TailCallKind::None)]
    tail_call_kind: Property<TailCallKind>,
    asm_dialect: Option<Property<AsmDialect>>,
    /// A dictionary for each operand, whose `elementtype` is what an indirect operand points to.
    operand_attrs: Option<Property<ArrayOf<Attribute>>>,
    res: Option<Output<Compatible>>,
}

impl MemoryEffects for InlineAsm {
    fn effects(&self, ir: &Ir) -> Option<Effects> {
        let constraints = self.constraints(ir).as_str(ir);
        let touches_memory = constraints.contains('*') || constraints.contains("~{memory}");
        (!self.has_side_effects(ir) && !touches_memory).then(Effects::new)
    }
}
