//! The context: what all the IR of one compiler shares.

use std::any::Any;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use foldhash::HashMap;

use crate::attached::Attached;
use crate::builtin::BuiltinDialect;
use crate::intern::Interner;
use crate::source::SourceMap;
use crate::{AttributeKind, Dialect, DialectDefinition, Op, OpDefinition, OpKind, TypeKind};

/// Owns the interned types and attributes, the source files and the list of known dialects.
///
/// Cloning gives another reference to the same context, and dropping the last one frees everything.
/// A [`Type`](crate::Type), [`Attribute`](crate::Attribute) or [`Location`](crate::Location) only has a
/// meaning in the context that made it.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub types: Interner<TypeKind>,
    pub attributes: Interner<AttributeKind>,
    pub sources: SourceMap,
    pub next_distinct: AtomicU64,
    dialects: boxcar::Vec<Registered>,
    pub attached: Attached,
    allows_unregistered: AtomicBool,
    threading: AtomicBool,
    traces_patterns: AtomicBool,
    log: RwLock<Box<Log>>,
}

type Log = dyn Fn(&str) + Send + Sync;

struct Registered {
    definition: &'static DialectDefinition,
    ops: OnceLock<HashMap<&'static str, &'static OpDefinition>>,
}

impl Context {
    /// A context that knows the builtin dialect alone.
    pub fn new() -> Self {
        let context = Self(Arc::new(Shared {
            types: Interner::new(),
            attributes: Interner::new(),
            sources: SourceMap::default(),
            next_distinct: AtomicU64::new(0),
            dialects: boxcar::Vec::new(),
            attached: Attached::new(),
            allows_unregistered: AtomicBool::new(false),
            threading: AtomicBool::new(true),
            traces_patterns: AtomicBool::new(false),
            log: RwLock::new(Box::new(|text| _ = std::io::stderr().write_all(text.as_bytes()))),
        }));
        crate::types::intern_well_known(&context);
        crate::attributes::intern_well_known(&context);
        context.with::<BuiltinDialect>()
    }

    /// Makes a dialect known to the parser and its passes known to pipelines. Registering twice is harmless.
    pub fn register<D: Dialect>(&self) {
        let definition = D::definition();
        if self.dialect(definition.name()).is_none() {
            self.0.dialects.push(Registered { definition, ops: OnceLock::new() });
        }
    }

    /// [`register`](Self::register), for chaining.
    pub fn with<D: Dialect>(self) -> Self {
        self.register::<D>();
        self
    }

    /// The registered dialects, in the order of registration. One with no op, type or attribute only holds passes, and
    /// is left out.
    pub fn dialects(&self) -> impl Iterator<Item = &'static DialectDefinition> {
        self.registered().filter(|it| it.ops().next().is_some() || !it.types.is_empty() || !it.attributes.is_empty())
    }

    /// The passes and other extensions of type `T` that have been registered, in that order.
    #[doc(hidden)]
    pub fn extensions<T: Any>(&self) -> impl Iterator<Item = &'static T> {
        self.registered().flat_map(|dialect| dialect.extensions())
    }

    fn registered(&self) -> impl Iterator<Item = &'static DialectDefinition> {
        self.0.dialects.iter().map(|(_, dialect)| dialect.definition)
    }

    /// The registered dialect of that name.
    pub fn dialect(&self, name: &str) -> Option<&'static DialectDefinition> {
        self.registered().find(|dialect| dialect.name() == name)
    }

    /// The registered op of that full name, such as `arith.addi`.
    pub fn op_definition(&self, name: &str) -> Option<&'static OpDefinition> {
        let (prefix, _) = name.split_once('.')?;
        let (_, dialect) = self.0.dialects.iter().find(|(_, dialect)| dialect.definition.name() == prefix)?;
        let ops = dialect.ops.get_or_init(|| dialect.definition.ops().map(|op| (op.name(), op)).collect());
        ops.get(name).copied()
    }

    /// Gives the op `O` an interface that its definition lacks, typically one from another crate. As with
    /// [`register`](Self::register), doing so again changes nothing.
    ///
    /// ```
    /// # use stratir_ir::{Context, Ir, builtin::Module};
    /// trait Cost {}
    /// impl Cost for Module {}
    ///
    /// let context = Context::new();
    /// context.attach::<Module, dyn Cost>(|op| Box::new(op));
    /// let ir = Ir::new(&context);
    /// assert!(ir.root().interface::<dyn Cost>(&ir).is_some());
    /// ```
    pub fn attach<O: OpKind, I: ?Sized + 'static>(&self, view: fn(O) -> Box<I>) {
        let view: Box<dyn Fn(Op) -> Box<I> + Send + Sync> = Box::new(move |op| view(O::wrap(op)));
        self.0.attached.add(O::definition(), view);
    }

    /// Whether ops, types and attributes of unknown dialects are accepted. They are not at first.
    pub fn allows_unregistered_dialects(&self) -> bool {
        self.0.allows_unregistered.load(Relaxed)
    }

    /// Accepts or refuses ops, types and attributes of unknown dialects.
    pub fn set_allows_unregistered_dialects(&self, allow: bool) {
        self.0.allows_unregistered.store(allow, Relaxed);
    }

    /// Whether the verifier, passes and back ends may use several threads. They may at first.
    pub fn threading(&self) -> bool {
        self.0.threading.load(Relaxed)
    }

    /// Allows or forbids the use of several threads. Results are the same either way.
    pub fn set_threading(&self, enable: bool) {
        self.0.threading.store(enable, Relaxed);
    }

    /// Whether each pattern and fold that is tried says in the [`log`](Self::log) what came of it. Not at first.
    pub fn traces_patterns(&self) -> bool {
        self.0.traces_patterns.load(Relaxed)
    }

    /// Starts or stops the tracing of patterns. On several threads, the lines of different functions are mixed.
    pub fn set_traces_patterns(&self, enable: bool) {
        self.0.traces_patterns.store(enable, Relaxed);
    }

    /// Shows text, with its own line ends, to the person at the compiler: a trace, a dump or statistics.
    pub fn log(&self, text: &str) {
        self.0.log.read().unwrap_or_else(PoisonError::into_inner)(text);
    }

    /// Sends the [`log`](Self::log) somewhere other than standard error.
    pub fn set_log(&self, log: impl Fn(&str) + Send + Sync + 'static) {
        *self.0.log.write().unwrap_or_else(PoisonError::into_inner) = Box::new(log);
    }
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.dialects().map(DialectDefinition::name)).finish()
    }
}
