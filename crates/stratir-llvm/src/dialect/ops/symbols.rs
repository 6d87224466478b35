//! What stands directly in a module: functions and globals.

use stratir::prelude::*;
use stratir_ir::{SymbolTable, interfaces};

use crate::dialect::{
    Array, CConv, FramePointerKind, Function, Linkage, MemoryAccess, TargetFeatures, UnnamedAddr, UnwindTableKind,
    VScaleRange, Visibility, syntax, verify,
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
    verify = verify::func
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

    /// The function of that name in `module`, whose table is `symbols`; declared at its top if there is none.
    ///
    /// It is an error if the name belongs to anything but a `llvm.func` of that signature.
    #[track_caller]
    pub fn find_or_declare(
        builder: &mut impl Build,
        symbols: &mut SymbolTable,
        module: Op,
        name: &str,
        signature: Type,
    ) -> Result<Self> {
        let Some(found) = symbols.get(Name::new(builder, name)) else {
            let body = module.region(builder, 0).entry(builder).expect("a symbol table has a block");
            let func = builder.at(InsertionPoint::start(builder, body), |top| Self::declare(top, name, signature));
            symbols.insert(builder, *func);
            return Ok(func);
        };
        found.cast::<Self>(builder).filter(|func| func.function_type(builder) == signature).ok_or_else(|| {
            let wanted = signature.display(builder);
            found.error(
                builder,
                format_args!("has the name @{name}, which is needed for a `llvm.func` of type `{wanted}`"),
            )
        })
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
    verify_regions = verify::initializer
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
    #[name("visibility_")]
    #[default(Visibility::Default)]
    linker_visibility: Property<Visibility>,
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
