//! The attributes of functions, calls, arguments and globals.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::LazyLock;

use foldhash::HashMap;
use smallvec::SmallVec;
use stratir::prelude::*;
use stratir_ir::text::Enumeration;

use super::Importer;
use super::instructions::Operation;
use super::lexer::{Kind, Lexer, Parsed, fault};
use crate::dialect::{
    CConv, ConstantRange, FramePointerKind, MemoryAccess, ModRef, TargetFeatures, UnwindTableKind, VScaleRange,
    parameters,
};

/// Every keyword, in the order in which LLVM keeps attributes, and then those that it no longer has.
const KEYWORDS: &str = "allocalign allocptr alwaysinline builtin cold convergent coro_only_destroy_when_complete \
    coro_elide_safe dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    hybrid_patchable immarg inreg inlinehint jumptable minsize mustprogress naked nest noalias nobuiltin nocallback \
    nocf_check nocreateundeforpoison nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge \
    noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind \
    nonnull null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone readonly returned \
    returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memtag \
    sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread \
    sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong strictfp \
    swiftasync swifterror swiftself willreturn writable writeonly zeroext byref byval elementtype inalloca \
    preallocated sret align allockind allocsize captures dereferenceable dereferenceable_or_null memory nofpclass \
    alignstack uwtable vscale_range range initializes \
    nocapture argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly";

/// A keyword, its rank, and whether arguments can have it in the dialect.
type Keyword = (&'static str, usize, bool);

static KNOWN: LazyLock<HashMap<&[u8], Keyword>> = LazyLock::new(|| {
    let entry = |(rank, word): (usize, &'static str)| {
        // The dialect accepts these, but upstream's import leaves them out.
        let is_skipped = matches!(word, "writable" | "dead_on_unwind" | "dead_on_return");
        (word.as_bytes(), (word, rank, !is_skipped && parameters::find(&format!("llvm.{word}")).is_some()))
    };
    KEYWORDS.split(' ').enumerate().map(entry).collect()
});

/// Attributes that are a flag of the op: the first six of calls too.
const FLAGS: &[(&str, &str)] = &[
    ("convergent", "convergent"),
    ("nounwind", "no_unwind"),
    ("willreturn", "will_return"),
    ("noinline", "no_inline"),
    ("alwaysinline", "always_inline"),
    ("inlinehint", "inline_hint"),
    ("optnone", "optimize_none"),
    ("aarch64_pstate_sm_enabled", "arm_streaming"),
    ("aarch64_pstate_sm_body", "arm_locally_streaming"),
    ("aarch64_pstate_sm_compatible", "arm_streaming_compatible"),
    ("aarch64_new_za", "arm_new_za"),
    ("aarch64_in_za", "arm_in_za"),
    ("aarch64_out_za", "arm_out_za"),
    ("aarch64_inout_za", "arm_inout_za"),
    ("aarch64_preserves_za", "arm_preserves_za"),
];

/// Attributes that are a property of a function: a string, or for the `no_` ones a boolean.
const SETTINGS: &[(&str, &str)] = &[
    ("target-cpu", "target_cpu"),
    ("tune-cpu", "tune_cpu"),
    ("reciprocal-estimates", "reciprocal_estimates"),
    ("prefer-vector-width", "prefer_vector_width"),
    ("denormal-fp-math", "denormal_fp_math"),
    ("denormal-fp-math-f32", "denormal_fp_math_f32"),
    ("fp-contract", "fp_contract"),
    ("instrument-function-entry", "instrument_function_entry"),
    ("instrument-function-exit", "instrument_function_exit"),
    ("no-infs-fp-math", "no_infs_fp_math"),
    ("no-nans-fp-math", "no_nans_fp_math"),
    ("no-signed-zeros-fp-math", "no_signed_zeros_fp_math"),
];

/// The kinds of memory after the default one. Each has two bits in a mask of effects, for reading and writing.
const PLACES: [&str; 5] = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
pub(super) const ANY_EFFECT: u64 = 0xFFF;
const READS: u64 = 0x555;

#[derive(Clone)]
enum Setting<'s> {
    None,
    Integer(u64),
    Text(Cow<'s, str>),
    Made(Attribute),
}

#[derive(Clone)]
pub(super) struct Annotation<'s> {
    at: u32,
    name: Cow<'s, str>,
    /// Strings come after all keywords.
    rank: usize,
    suits_arguments: bool,
    setting: Setting<'s>,
}

impl Annotation<'_> {
    fn is_string(&self) -> bool {
        self.rank == usize::MAX
    }

    /// The effects on memory that it allows, if it is about those.
    fn effects(&self) -> Option<u64> {
        Some(match (&*self.name, &self.setting) {
            _ if self.is_string() => return None,
            ("memory", &Setting::Integer(mask)) => mask,
            ("readnone", _) => 0,
            ("readonly", _) => READS,
            ("writeonly", _) => READS << 1,
            ("argmemonly", _) => 0xC,
            ("inaccessiblememonly", _) => 0x30,
            ("inaccessiblemem_or_argmemonly", _) => 0x3C,
            _ => return None,
        })
    }
}

/// The groups that a function or a call names, and what it has written out.
#[derive(Default)]
pub(super) struct Annotations<'s>(SmallVec<[Rc<[Annotation<'s>]>; 2]>);

impl<'s> Annotations<'s> {
    fn iter(&self) -> impl Iterator<Item = &Annotation<'s>> {
        self.0.iter().flat_map(|group| group.iter())
    }

    pub fn effects(&self) -> u64 {
        self.iter().filter_map(Annotation::effects).fold(ANY_EFFECT, |all, mask| all & mask)
    }

    /// In LLVM's order, with only the last of each name.
    fn sorted(&self) -> Vec<&Annotation<'s>> {
        let mut all: Vec<_> = self.iter().collect();
        all.reverse();
        all.sort_by_key(|annotation| (annotation.rank, &annotation.name));
        all.dedup_by_key(|annotation| (annotation.rank, &annotation.name));
        all
    }
}

pub(super) type Groups<'s> = HashMap<u32, Rc<[Annotation<'s>]>>;

/// The attributes of an argument or a result.
#[derive(Clone, Copy, Default)]
pub(super) struct Parameter {
    /// A dictionary, which is empty if all have been dropped; `None` if there were none.
    pub attributes: Option<Attribute>,
}

fn memory(lexer: &mut Lexer) -> Parsed<u64> {
    let mut mask = 0;
    lexer.expect(b'(')?;
    lexer.list(b')', |lexer| {
        let place = lexer.take(Kind::Label).map(|label| match PLACES.iter().position(|&place| place == label.word()) {
            Some(index) => Ok(2 + 2 * index),
            None => fault(label.at, format!("`{}` is not a kind of memory", label.string())),
        });
        let Some(access) = lexer.enumerator::<ModRef>() else { return lexer.expected("a kind of access") };
        mask = match place.transpose()? {
            Some(shift) => mask & !(3 << shift) | (access.number() as u64) << shift,
            None => READS * access.number() as u64,
        };
        Ok(())
    })?;
    Ok(mask)
}

/// `(a)` or `(a, b)`, as one number.
fn pair(lexer: &mut Lexer, default: impl FnOnce(u32) -> u32) -> Parsed<u64> {
    lexer.expect(b'(')?;
    let first = lexer.integer()?;
    let second = if lexer.eat(b',') { lexer.integer()? } else { default(first) };
    lexer.expect(b')').map(|()| u64::from(first) << 32 | u64::from(second))
}

fn allocation_kind(lexer: &mut Lexer) -> Parsed<u64> {
    lexer.expect(b'(')?;
    let kinds = lexer.quoted()?;
    lexer.expect(b')')?;
    let known = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];
    kinds.string().split(',').try_fold(0, |bits, kind| match known.iter().position(|&known| known == kind) {
        Some(bit) => Ok(bits | 1 << bit),
        None => fault(kinds.at, format!("`{kind}` is not a kind of allocation")),
    })
}

pub(super) fn convention(lexer: &mut Lexer) -> Parsed<Option<CConv>> {
    let (at, word) = (lexer.at(), lexer.keyword());
    if !word.ends_with(b"cc") && !word.starts_with(b"cc") && !word.contains(&b'_') || word == b"x86_fp80" {
        return Ok(None);
    }
    if KNOWN.contains_key(word) || matches!(word, b"ppc_fp128" | b"x86_amx" | b"x86_mmx") {
        return Ok(None);
    }
    let word = lexer.advance().word();
    let number = match word {
        "cc" => Some(lexer.integer()?),
        "ghccc" => Some(10),
        "aarch64_vector_pcs" => Some(97),
        "aarch64_sve_vector_pcs" => Some(98),
        _ => word.strip_prefix("cc").and_then(|number| number.parse().ok()),
    };
    let named = || CConv::from_keyword(word).or_else(|| CConv::from_keyword(&format!("{word}cc")));
    match number.map_or_else(named, CConv::from_number) {
        None => fault(at, format!("the LLVM dialect has no calling convention `{word}`")),
        known => Ok(known),
    }
}

impl<'s> Importer<'s> {
    fn annotation(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Option<Annotation<'s>>> {
        let (at, context) = (lexer.at(), self.context);
        if let Some(key) = lexer.take(Kind::String) {
            let setting = Setting::Text(if lexer.eat(b'=') { lexer.quoted()?.string() } else { "".into() });
            return Ok(Some(Annotation { at, name: key.string(), rank: usize::MAX, suits_arguments: false, setting }));
        }
        let Some(&(mut name, rank, mut suits_arguments)) = KNOWN.get(lexer.keyword()) else { return Ok(None) };
        lexer.advance();
        let setting = match name {
            "align" | "alignstack" => {
                lexer.eat(b'=');
                Setting::Integer(lexer.alignment()?)
            }
            "dereferenceable" | "dereferenceable_or_null" => Setting::Integer(lexer.bracketed()?),
            "memory" => Setting::Integer(memory(lexer)?),
            "allockind" => Setting::Integer(allocation_kind(lexer)?),
            "allocsize" => Setting::Integer(pair(lexer, |_| u32::MAX)?),
            "vscale_range" => Setting::Integer(pair(lexer, |least| least)?),
            "uwtable" => {
                let mut kind = Some(UnwindTableKind::Async);
                if lexer.eat(b'(') {
                    kind = lexer.enumerator();
                    lexer.expect(b')')?;
                }
                Setting::Made(UnwindTableKind::encode(context, kind.unwrap_or(UnwindTableKind::Async)))
            }
            "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret" => {
                lexer.expect(b'(')?;
                let ty = lexer.nested(|lexer| self.ty(lexer))?;
                lexer.expect(b')').map(|()| Setting::Made(Attribute::of_type(context, ty)))?
            }
            "range" => {
                lexer.expect(b'(')?;
                let lower = self.typed_constant(lexer)?;
                lexer.expect(b',')?;
                let upper = self.constant(lexer, self.constants.ty(lower))?;
                lexer.expect(b')')?;
                let bound = |id| self.constants.scalar(id)?.as_integer(context).cloned();
                let Some((lower, upper)) = bound(lower).zip(bound(upper)) else {
                    return fault(at, "a range needs two integers");
                };
                Setting::Made(ConstantRange { lower, upper }.intern(context))
            }
            "captures" | "nofpclass" | "initializes" | "dead_on_return" if lexer.is(b'(') => {
                if name == "captures" && lexer.second().text == b"none" {
                    let mut inside = lexer.fork(lexer.second().at);
                    inside.advance();
                    (name, suits_arguments) = if inside.is(b')') { ("nocapture", true) } else { (name, false) };
                }
                lexer.skip().map(|()| Setting::None)?
            }
            _ => Setting::None,
        };
        Ok(Some(Annotation { at, name: name.into(), rank, suits_arguments, setting }))
    }

    pub(super) fn read_groups(&mut self) -> Parsed {
        for (number, at) in std::mem::take(&mut self.outline.groups) {
            let lexer = &mut self.lexer(at);
            lexer.expect(b'{')?;
            let mut group = self.functions.groups.get(&number).map_or_else(Vec::new, |group| group.to_vec());
            while !lexer.eat(b'}') {
                group.push(self.annotation(lexer)?.map_or_else(|| lexer.expected("an attribute"), Ok)?);
            }
            self.functions.groups.insert(number, group.into());
        }
        Ok(())
    }

    /// Those of a function, a call or a global. As in LLVM, a group that is not defined is empty.
    pub(super) fn annotations(&mut self, lexer: &mut Lexer<'s>, annotations: &mut Annotations<'s>) -> Parsed {
        let mut written = Vec::new();
        loop {
            if let (Kind::Hash, Some(number)) = (lexer.token.kind, lexer.token.number()) {
                annotations.0.extend(self.functions.groups.get(&number).cloned());
                lexer.advance();
            } else if let Some(annotation) = self.annotation(lexer)? {
                written.push(annotation);
            } else {
                annotations.0.extend((!written.is_empty()).then(|| written.into()));
                return Ok(());
            }
        }
    }

    pub(super) fn parameter(&mut self, lexer: &mut Lexer<'s>) -> Parsed<Parameter> {
        let (context, start) = (self.context, lexer.at());
        let mut entries = SmallVec::<[_; 8]>::new();
        while let Some(Annotation { at, name, suits_arguments, setting, .. }) = self.annotation(lexer)? {
            let value = match setting {
                _ if !suits_arguments => {
                    self.dropped(at, format_args!("the attribute `{name}` of an argument or a result"));
                    continue;
                }
                Setting::Integer(number) => Attribute::integer(context, Type::I64, number as i64),
                Setting::Made(value) => value,
                Setting::None | Setting::Text(_) => Attribute::UNIT,
            };
            entries.push((name, value));
        }
        if lexer.at() == start {
            return Ok(Parameter::default());
        }
        // Few lists are written in many places, and the same text means the same.
        let text = &self.source.text().as_bytes()[start as usize..lexer.at() as usize];
        let attributes = *self.functions.parameters.entry(text).or_insert_with(|| {
            let named = entries.into_iter().map(|(name, value)| (Name::new(context, &format!("llvm.{name}")), value));
            Dictionary::new(context, named).intern(context)
        });
        Ok(Parameter { attributes: Some(attributes) })
    }

    /// Sets `arg_attrs` or `res_attrs`, unless nothing has attributes.
    pub(super) fn set_parameters(&self, operation: &mut Operation, name: &'static str, parameters: &[Parameter]) {
        if parameters.iter().any(|parameter| parameter.attributes.is_some()) {
            let each = |parameter: &Parameter| {
                parameter.attributes.unwrap_or_else(|| Dictionary::default().intern(self.context))
            };
            operation.set(name, Attribute::array(self.context, parameters.iter().map(each)));
        }
    }

    pub(super) fn set_effects(&self, operation: &mut Operation, mask: u64) {
        if mask != ANY_EFFECT {
            let access =
                |index: u64| ModRef::from_number((mask >> (2 * index) & 3) as i64).unwrap_or(ModRef::ReadWrite);
            let [other, arguments, inaccessible, errno, target0, target1] = [0, 1, 2, 3, 4, 5].map(access);
            let effects = MemoryAccess { other, arguments, inaccessible, errno, target0, target1 };
            operation.set("memory_effects", effects.intern(self.context));
        }
    }

    /// Sets all but the effects on memory.
    pub(super) fn annotate_call(&mut self, call: &mut Operation, annotations: &Annotations<'s>) {
        for annotation in annotations.iter() {
            match FLAGS[..6].iter().find(|flag| flag.0 == annotation.name) {
                Some(&(_, flag)) if call.can_have(flag) => call.flag(flag, true),
                _ if annotation.effects().is_some() && call.can_have("memory_effects") => {}
                _ => self.dropped(annotation.at, format_args!("the attribute `{}` of a call", annotation.name)),
            }
        }
    }

    /// A name, or a name and a value.
    fn passed_through(&self, annotation: &Annotation) -> Attribute {
        let (context, name) = (self.context, Attribute::string(self.context, &annotation.name));
        match &annotation.setting {
            Setting::Integer(number) => {
                Attribute::array(context, [name, Attribute::string(context, &number.to_string())])
            }
            Setting::Text(text) if !text.is_empty() => {
                Attribute::array(context, [name, Attribute::string(context, text)])
            }
            _ => name,
        }
    }

    pub(super) fn set_global_attributes(&self, global: &mut Operation, annotations: &Annotations) {
        let all: Vec<_> = annotations.sorted().into_iter().map(|annotation| self.passed_through(annotation)).collect();
        if !all.is_empty() {
            global.set("target_specific_attrs", Attribute::array(self.context, all));
        }
    }

    pub(super) fn set_function_attributes(&mut self, func: &mut Operation, annotations: &Annotations) -> Parsed {
        let (context, mut rest) = (self.context, Vec::new());
        self.set_effects(func, annotations.effects());
        for annotation in annotations.sorted().into_iter().filter(|annotation| annotation.effects().is_none()) {
            let find = |table: &[(&str, &'static str)]| Some(table.iter().find(|row| row.0 == annotation.name)?.1);
            let (name, value) = match (&*annotation.name, &annotation.setting) {
                _ if let Some(flag) = find(FLAGS) => (flag, Attribute::UNIT),
                (_, Setting::Text(text)) if let Some(name) = find(SETTINGS) => match name.starts_with("no_") {
                    true => (name, Attribute::bool(text == "true")),
                    false => (name, Attribute::string(context, text)),
                },
                ("align", &Setting::Integer(bytes)) => {
                    ("alignment", Attribute::integer(context, Type::I64, bytes as i64))
                }
                ("uwtable", &Setting::Made(kind)) => ("uwtable_kind", kind),
                ("vscale_range", &Setting::Integer(both)) => {
                    let [min, max] =
                        [both >> 32, both].map(|n| Attribute::integer(context, Type::I32, (n as i32).into()));
                    ("vscale_range", VScaleRange { min, max }.intern(context))
                }
                ("frame-pointer", Setting::Text(text)) => match FramePointerKind::from_keyword(text) {
                    Some(kind) => ("frame_pointer", FramePointerKind::encode(context, kind)),
                    None => return fault(annotation.at, format!("`{text}` is not a kind of frame pointer")),
                },
                ("target-features", Setting::Text(text)) => {
                    let features = text.split(',').filter(|feature| !feature.is_empty()).map(str::to_owned).collect();
                    ("target_features", TargetFeatures { features }.intern(context))
                }
                (name, Setting::Made(_)) => {
                    self.dropped(annotation.at, format_args!("the attribute `{name}` of a function"));
                    continue;
                }
                _ => {
                    rest.push(self.passed_through(annotation));
                    continue;
                }
            };
            if matches!(name, "target_cpu" | "reciprocal_estimates" | "prefer_vector_width") {
                // Upstream keeps these both ways.
                rest.push(self.passed_through(annotation));
            }
            func.set(name, value);
        }
        if !rest.is_empty() {
            func.set("passthrough", Attribute::array(context, rest));
        }
        Ok(())
    }
}
