//! What stands directly in a module: functions, globals, other names for them, and what the linker is told.

use stratir::prelude::*;
use stratir_ir::interfaces;

use crate::dialect::{
    Array, CConv, ComdatKind, DiGlobalVariableExpression, FramePointerKind, Function, Linkage, MemoryAccess,
    ModuleFlag, TargetFeatures, UnnamedAddr, UnwindTableKind, VScaleRange, VecTypeHint, Visibility, syntax, verify,
};

/// A function: a definition if it has a body, and a declaration of an external one if not.
///
/// Most properties are LLVM's function attributes of like names; `passthrough` lists any others, each as a string
/// or a pair of strings. The attributes of arguments and the result are LLVM's, after `llvm.`.
///
/// ```mlir
/// llvm.func @printf(!llvm.ptr, ...) -> i32
/// llvm.func internal @first(%p: !llvm.ptr {llvm.noalias}) -> f32 attributes {always_inline} {
///   %x = llvm.load %p : !llvm.ptr -> f32
///   llvm.return %x : f32
/// }
/// ```
#[op(
    "llvm.func",
    traits(IsolatedFromAbove, DefinesSymbol, AllocationScope, AffineScope),
    interfaces(interfaces::Function),
    parse = syntax::parse_func,
    print = syntax::print_func,
    verify = verify::func,
    verify_symbols = verify::comdat_member
)]
pub struct Func {
    sym_name: Property<SymbolName>,
    sym_visibility: Option<Property<Name>>,
    function_type: Property<TypeOf<Function>>,
    #[default(Linkage::External)]
    linkage: Property<Linkage>,
    dso_local: Property<Flag>,
    #[name("CConv")]
    #[default(CConv::C)]
    cconv: Property<CConv>,
    comdat: Option<Property<Symbol>>,
    convergent: Property<Flag>,
    personality: Option<Property<FlatSymbol>>,
    #[name("garbageCollector")]
    garbage_collector: Option<Property<Name>>,
    passthrough: Option<Property<ArrayOf<Attribute>>>,
    arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
    res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    function_entry_count: Option<Property<i64>>,
    memory_effects: Option<Property<MemoryAccess>>,
    #[name("visibility_")]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    arm_streaming: Property<Flag>,
    arm_locally_streaming: Property<Flag>,
    arm_streaming_compatible: Property<Flag>,
    arm_new_za: Property<Flag>,
    arm_in_za: Property<Flag>,
    arm_out_za: Property<Flag>,
    arm_inout_za: Property<Flag>,
    arm_preserves_za: Property<Flag>,
    section: Option<Property<Name>>,
    unnamed_addr: Option<Property<UnnamedAddr>>,
    alignment: Option<Property<i64>>,
    vscale_range: Option<Property<VScaleRange>>,
    frame_pointer: Option<Property<FramePointerKind>>,
    target_cpu: Option<Property<Name>>,
    tune_cpu: Option<Property<Name>>,
    reciprocal_estimates: Option<Property<Name>>,
    prefer_vector_width: Option<Property<Name>>,
    target_features: Option<Property<TargetFeatures>>,
    no_infs_fp_math: Option<Property<bool>>,
    no_nans_fp_math: Option<Property<bool>>,
    no_signed_zeros_fp_math: Option<Property<bool>>,
    denormal_fp_math: Option<Property<Name>>,
    denormal_fp_math_f32: Option<Property<Name>>,
    fp_contract: Option<Property<Name>>,
    instrument_function_entry: Option<Property<Name>>,
    instrument_function_exit: Option<Property<Name>>,
    no_inline: Property<Flag>,
    always_inline: Property<Flag>,
    inline_hint: Property<Flag>,
    no_unwind: Property<Flag>,
    will_return: Property<Flag>,
    optimize_none: Property<Flag>,
    vec_type_hint: Option<Property<VecTypeHint>>,
    work_group_size_hint: Option<Property<Vec<i32>>>,
    reqd_work_group_size: Option<Property<Vec<i32>>>,
    intel_reqd_sub_group_size: Option<Property<i32>>,
    uwtable_kind: Option<Property<UnwindTableKind>>,
    body: Region,
}

impl Func {
    /// Makes a declaration of a function that is defined elsewhere. `signature` is a [`Function`].
    #[track_caller]
    pub fn declare(builder: &mut impl Build, name: &str, signature: Type) -> Self {
        Self::create(builder, Name::new(builder, name), signature)
    }

    /// Makes a function with an entry block that has its arguments and no ops yet. `signature` is a [`Function`].
    #[track_caller]
    pub fn define(builder: &mut impl Build, name: &str, signature: Type) -> (Self, Block) {
        let func = Self::declare(builder, name, signature);
        let parameters = func.ty(builder).parameters.clone();
        (func, func.body(builder).add_block(builder, &parameters))
    }

    /// What it takes and gives.
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> &Function {
        self.function_type(ir).downcast(ir).expect("the property is a `!llvm.func`")
    }

    /// Whether it has no body.
    pub fn is_declaration(self, ir: &Ir) -> bool {
        self.body(ir).is_empty(ir)
    }
}

impl interfaces::Function for Func {
    fn signature(&self, ir: &Ir) -> FunctionType {
        let function = self.ty(ir);
        FunctionType { inputs: function.parameters[..].into(), results: function.returned(ir).into_iter().collect() }
    }

    fn set_signature(&self, ir: &mut Ir, signature: FunctionType) {
        assert!(signature.results.len() <= 1, "a `llvm.func` has at most one result");
        let function =
            Function::new(ir, signature.results.first().copied(), &signature.inputs, self.ty(ir).is_variadic);
        self.set_function_type(ir, function.intern(ir));
    }
}

/// A variable that lasts as long as the program. It starts as `value`, or as what the region returns, which
/// must be computed from constants alone. With neither, it is defined elsewhere if it is external, and undefined
/// if not.
///
/// ```mlir
/// llvm.mlir.global internal constant @greeting("hello\00")
/// llvm.mlir.global @count(0 : i32) : i32
/// llvm.mlir.global @current() : !llvm.ptr {
///   %p = llvm.mlir.addressof @greeting : !llvm.ptr
///   llvm.return %p : !llvm.ptr
/// }
/// ```
#[op(
    "llvm.mlir.global",
    traits(IsolatedFromAbove, DefinesSymbol, SingleBlock),
    parse = syntax::parse_global,
    print = syntax::print_global,
    verify = verify::global,
    verify_regions = verify::initializer,
    verify_symbols = verify::comdat_member
)]
pub struct Global {
    global_type: Property<Type>,
    /// Says that it is never written.
    constant: Property<Flag>,
    sym_name: Property<SymbolName>,
    linkage: Property<Linkage>,
    dso_local: Property<Flag>,
    /// Gives each thread its own copy.
    #[name("thread_local_")]
    thread_local: Property<Flag>,
    externally_initialized: Property<Flag>,
    value: Option<Property<Attribute>>,
    alignment: Option<Property<i64>>,
    #[default(0)]
    addr_space: Property<i32>,
    unnamed_addr: Option<Property<UnnamedAddr>>,
    section: Option<Property<Name>>,
    comdat: Option<Property<Symbol>>,
    /// What a debugger knows of it, each a `#llvm.di_global_variable_expression`.
    dbg_exprs: Option<Property<ArrayOf<DiGlobalVariableExpression>>>,
    #[name("visibility_")]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    /// LLVM's attributes of the global, each a string or a pair of strings.
    target_specific_attrs: Option<Property<ArrayOf<Attribute>>>,
    initializer: Region,
}

impl Global {
    /// Makes an internal constant that holds exactly `bytes`; add a zero for a C string.
    #[track_caller]
    pub fn string(builder: &mut impl Build, name: Name, bytes: &[u8]) -> Self {
        let (ty, value) = (Array::of(builder, bytes.len() as u64, Type::I8), Name::from_bytes(builder, bytes));
        let global = Self::create(builder, ty, name, Linkage::Internal);
        global.set_constant(builder, true);
        global.set_value(builder, Some(value.attribute()));
        global
    }
}

/// Functions to run before `main`, lowest priority first. Each has a global that it belongs to, or `#llvm.zero`.
#[op(
    "llvm.mlir.global_ctors",
    format = "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    verify = verify::structors,
    verify_symbols = verify::structor_symbols
)]
pub struct GlobalCtors {
    ctors: Property<ArrayOf<FlatSymbol>>,
    priorities: Property<ArrayOf<i32>>,
    data: Property<ArrayOf<Attribute>>,
}

/// Functions to run after `main`, highest priority first. Each has a global that it belongs to, or `#llvm.zero`.
#[op(
    "llvm.mlir.global_dtors",
    format = "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict",
    verify = verify::structors,
    verify_symbols = verify::structor_symbols
)]
pub struct GlobalDtors {
    dtors: Property<ArrayOf<FlatSymbol>>,
    priorities: Property<ArrayOf<i32>>,
    data: Property<ArrayOf<Attribute>>,
}

/// Another name for an address, which the region computes from the module's symbols.
///
/// ```mlir
/// llvm.mlir.alias @second : i32 {
///   %p = llvm.mlir.addressof @pair : !llvm.ptr
///   %q = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, i32
///   llvm.return %q : !llvm.ptr
/// }
/// ```
#[op(
    "llvm.mlir.alias",
    traits(IsolatedFromAbove, DefinesSymbol, SingleBlock),
    parse = syntax::parse_alias,
    print = syntax::print_alias,
    verify = verify::alias,
    verify_regions = verify::aliasee
)]
pub struct Alias {
    /// The type of what is at the address.
    alias_type: Property<Type>,
    sym_name: Property<SymbolName>,
    linkage: Property<Linkage>,
    dso_local: Property<Flag>,
    #[name("thread_local_")]
    thread_local: Property<Flag>,
    unnamed_addr: Option<Property<UnnamedAddr>>,
    #[name("visibility_")]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
    #[single_block]
    initializer: Region,
}

impl Alias {
    /// The pointer that the region returns, if it is complete.
    pub fn aliasee(self, ir: &Ir) -> Option<Value> {
        self.initializer(ir).entry(ir)?.last_op(ir)?.cast::<super::Return>(ir)?.arg(ir)
    }
}

/// A function that is chosen when the program is loaded: `resolver` is called, and gives its address.
///
/// ```mlir
/// llvm.mlir.ifunc @sum : !llvm.func<f32 (ptr, i64)>, !llvm.ptr @pick_sum
/// ```
#[op(
    "llvm.mlir.ifunc",
    traits(IsolatedFromAbove, DefinesSymbol),
    parse = syntax::parse_ifunc,
    print = syntax::print_ifunc,
    verify = verify::ifunc,
    verify_symbols = verify::resolver
)]
pub struct IFunc {
    sym_name: Property<SymbolName>,
    i_func_type: Property<Type>,
    resolver: Property<FlatSymbol>,
    resolver_type: Property<Type>,
    linkage: Property<Linkage>,
    dso_local: Property<Flag>,
    #[default(0)]
    address_space: Property<i32>,
    #[default(UnnamedAddr::None)]
    unnamed_addr: Property<UnnamedAddr>,
    #[name("visibility_")]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
}

/// Holds the groups of symbols that the linker keeps or drops as one. A function or global joins a group with
/// `comdat(@groups::@name)`.
///
/// ```mlir
/// llvm.comdat @groups {
///   llvm.comdat_selector @max any
/// }
/// ```
#[op(
    "llvm.comdat",
    traits(NoTerminator, NoRegionArguments, SymbolScope, DefinesSymbol),
    parse = syntax::parse_comdat,
    print = syntax::print_comdat,
    verify = verify::comdat
)]
pub struct Comdat {
    sym_name: Property<SymbolName>,
    #[single_block]
    body: Region,
}

/// A group in a `llvm.comdat`, and how the linker picks among those of its name.
#[op("llvm.comdat_selector", traits(DefinesSymbol), format = "$sym_name $comdat attr-dict")]
pub struct ComdatSelector {
    sym_name: Property<SymbolName>,
    comdat: Property<ComdatKind>,
}

/// Words for the command line of the linker, which belong together: `llvm.linker_options ["-framework", "Cocoa"]`.
#[op("llvm.linker_options", format = "$options attr-dict", verify = verify::in_module)]
pub struct LinkerOptions {
    options: Property<ArrayOf<Name>>,
}

/// Facts about the whole module, which LLVM merges when it links modules.
#[op("llvm.module_flags", format = "$flags attr-dict", verify = verify::in_module)]
pub struct ModuleFlags {
    flags: Property<ArrayOf<ModuleFlag>>,
}
