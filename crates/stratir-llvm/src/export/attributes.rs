//! The attributes of functions, calls and their arguments, and the metadata of instructions.

use stratir::prelude::*;

use super::writer::{Quoted, Writer};
use crate::dialect::parameters::{self, Holds};
use crate::dialect::{
    CConv, ConstantRange, Dereferenceable, FramePointerKind, MemoryAccess, ModRef, TargetFeatures, UnwindTableKind,
    VScaleRange,
};

/// The properties of functions and calls that are attributes in LLVM, and their spellings there.
const RENAMED: &[(&str, &str)] = &[
    ("always_inline", "alwaysinline"),
    ("arm_in_za", "\"aarch64_in_za\""),
    ("arm_inout_za", "\"aarch64_inout_za\""),
    ("arm_locally_streaming", "\"aarch64_pstate_sm_body\""),
    ("arm_new_za", "\"aarch64_new_za\""),
    ("arm_out_za", "\"aarch64_out_za\""),
    ("arm_preserves_za", "\"aarch64_preserves_za\""),
    ("arm_streaming", "\"aarch64_pstate_sm_enabled\""),
    ("arm_streaming_compatible", "\"aarch64_pstate_sm_compatible\""),
    ("convergent", "convergent"),
    ("denormal_fp_math", "\"denormal-fp-math\""),
    ("denormal_fp_math_f32", "\"denormal-fp-math-f32\""),
    ("fp_contract", "\"fp-contract\""),
    ("inline_hint", "inlinehint"),
    ("instrument_function_entry", "\"instrument-function-entry\""),
    ("instrument_function_exit", "\"instrument-function-exit\""),
    ("no_infs_fp_math", "\"no-infs-fp-math\""),
    ("no_inline", "noinline"),
    ("no_nans_fp_math", "\"no-nans-fp-math\""),
    ("no_signed_zeros_fp_math", "\"no-signed-zeros-fp-math\""),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("prefer_vector_width", "\"prefer-vector-width\""),
    ("reciprocal_estimates", "\"reciprocal-estimates\""),
    ("target_cpu", "\"target-cpu\""),
    ("tune_cpu", "\"tune-cpu\""),
    ("will_return", "willreturn"),
];

/// The function attributes that are keywords in LLVM and take no value. Any other name is a string there.
const KEYWORDS: &str = "alwaysinline builtin cold convergent disable_sanitizer_instrumentation fn_ret_thunk_extern hot \
    inlinehint jumptable minsize mustprogress naked nobuiltin nocallback nocf_check noduplicate nofree noimplicitfloat \
    noinline nomerge nonlazybind noprofile norecurse noredzone noreturn nosanitize_bounds nosanitize_coverage nosync \
    nounwind null_pointer_is_valid optdebug optforfuzzing optnone optsize presplitcoroutine returns_twice safestack \
    sanitize_address sanitize_hwaddress sanitize_memory sanitize_memtag sanitize_thread shadowcallstack skipprofile \
    speculatable speculative_load_hardening ssp sspreq sspstrong strictfp uwtable willreturn coro_elide_safe \
    coro_only_destroy_when_complete hybrid_patchable nocreateundeforpoison nodivergencesource sanitize_alloc_token \
    sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_type";

/// The bits of `allockind`, lowest first.
const ALLOCATION_KINDS: [&str; 6] = ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];

impl Writer<'_> {
    pub fn calling_convention(&mut self, convention: CConv) {
        self.put((convention != CConv::C).then_some(("cc ", convention.number(), " ")));
    }

    /// Writes the attributes at `index` of an `arg_attrs` or `res_attrs`, each between `before` and `after`.
    pub fn parameter_attributes(&mut self, list: Option<Attribute>, index: usize, before: &str, after: &str) {
        let ir = self.ir;
        let Some(attributes) = list.and_then(|list| list.as_array(ir)?.get(index)?.as_dictionary(ir)) else { return };
        for &(name, value) in attributes.entries() {
            let Some(known) = parameters::find(name.as_str(ir)) else { continue };
            if let Err(fault) = known.check_value(ir, value) {
                return self.fail(fault);
            }
            self.put(before);
            match known.holds {
                Holds::Nothing => self.put(known.name),
                Holds::Integer if known.name == "align" => self.alignment("", value.as_i64(ir)),
                Holds::Integer => self.put((known.name, "(", value.as_i64(ir), ")")),
                Holds::Type => self.put((known.name, "(", value.as_type(ir), ")")),
                Holds::Range => {
                    let bounds = value.downcast::<ConstantRange>(ir).map(|ConstantRange { lower, upper }| {
                        format!("i{} {}, {}", lower.width(), lower.signed(), upper.signed())
                    });
                    self.put((known.name, "(", bounds.as_deref(), ")"));
                }
            }
            self.put(after);
        }
    }

    /// Writes the function attributes of a function or a call, each after a space.
    pub fn function_attributes(&mut self, op: Op) {
        let ir = self.ir;
        for (name, value) in op.properties(ir) {
            if let Ok(row) = RENAMED.binary_search_by_key(&name, |row| row.0) {
                let truth = value.as_bool().map(|truth| if truth { "=\"true\"" } else { "=\"false\"" });
                self.put((" ", RENAMED[row].1, truth, value.as_name(ir).map(|text| ("=", Quoted(text.as_bytes(ir))))));
            } else if name == "passthrough" {
                self.listed_attributes(value.as_array(ir));
            } else if let Some(access) = value.downcast::<MemoryAccess>(ir) {
                self.memory(access);
            } else if let Some(kind) = value.downcast::<FramePointerKind>(ir) {
                self.put((" \"frame-pointer\"=\"", kind.keyword(), "\""));
            } else if let Some(TargetFeatures { features }) = value.downcast(ir) {
                self.put((" \"target-features\"=", Quoted(features.join(",").as_bytes())));
            } else if let Some(VScaleRange { min, max }) = value.downcast(ir) {
                self.put((" vscale_range(", min.as_i64(ir), ",", max.as_i64(ir), ")"));
            } else if let Some(kind @ (UnwindTableKind::Sync | UnwindTableKind::Async)) = value.downcast(ir) {
                self.put((" uwtable(", kind.keyword(), ")"));
            }
        }
    }

    /// Leaves out each kind that is as the rest, since only the newest LLVMs know the last three.
    fn memory(&mut self, access: &MemoryAccess) {
        let &MemoryAccess { other, arguments, inaccessible, errno, target0, target1 } = access;
        self.put((" memory(", other.keyword()));
        let names = ["argmem", "inaccessiblemem", "errnomem", "target_mem0", "target_mem1"];
        for (name, kind) in names.into_iter().zip([arguments, inaccessible, errno, target0, target1]) {
            self.put((kind != other).then_some((", ", name, ": ", kind.keyword())));
        }
        self.put(")");
    }

    /// Writes attributes that are given by LLVM's own names, each after a space.
    pub fn listed_attributes(&mut self, list: Option<&[Attribute]>) {
        list.into_iter().flatten().for_each(|&entry| self.passthrough(entry));
    }

    fn passthrough(&mut self, entry: Attribute) {
        let ir = self.ir;
        let (name, value) = match entry.as_array(ir) {
            Some(&[name, value]) if value.as_name(ir).is_some() => (name.as_name(ir), value.as_name(ir)),
            _ => (entry.as_name(ir), None),
        };
        let Some(name) = name else {
            return self.fail("needs strings and pairs of strings as its attributes for LLVM");
        };
        let (word, number) = (name.as_str(ir), value.and_then(|value| value.as_str(ir).parse::<u64>().ok()));
        let is_keyword = KEYWORDS.split_ascii_whitespace().any(|keyword| keyword == word);
        match (word, value, number) {
            ("uwtable", _, Some(kind @ 1..=2)) => self.put(if kind == 1 { " uwtable(sync)" } else { " uwtable" }),
            (_, None, _) if is_keyword => self.put((" ", word)),
            (_, Some(_), _) if is_keyword => self.fail(format!("gives a value to `{word}`, which takes none")),
            ("alignstack", _, Some(bytes)) => self.put((" alignstack(", bytes, ")")),
            ("allocsize", _, Some(packed)) => {
                let count = Some(packed as u32).filter(|&index| index != u32::MAX);
                self.put((" allocsize(", packed >> 32, count.map(|index| (", ", index)), ")"));
            }
            ("allockind", _, Some(bits)) => {
                let kinds = (0..).zip(ALLOCATION_KINDS).filter(|(bit, _)| bits >> bit & 1 == 1).map(|(_, kind)| kind);
                self.put((" allockind(\"", &*kinds.collect::<Vec<_>>().join(","), "\")"));
            }
            ("memory", _, Some(bits)) => {
                let kinds = [ModRef::None, ModRef::Read, ModRef::Write, ModRef::ReadWrite];
                let [arguments, inaccessible, errno, other, target0, target1] =
                    std::array::from_fn(|place| kinds[(bits >> (2 * place) & 3) as usize]);
                self.memory(&MemoryAccess { other, arguments, inaccessible, errno, target0, target1 });
            }
            ("vscale_range", _, Some(packed)) => self.put((" vscale_range(", packed >> 32, ",", packed as u32, ")")),
            ("alignstack" | "allocsize" | "allockind" | "memory" | "vscale_range", ..) => {
                self.fail(format!("needs a number for `{word}`"))
            }
            _ => self.put((" ", Quoted(name.as_bytes(ir)), value.map(|value| ("=", Quoted(value.as_bytes(ir)))))),
        }
    }

    pub fn dereferenceable(&mut self, promise: Option<Dereferenceable>) {
        let Some(Dereferenceable { bytes, may_be_null }) = promise else { return };
        self.put((", !dereferenceable", may_be_null.then_some("_or_null"), " !{i64 ", bytes, "}"));
    }

    /// Writes the weights of a branch.
    pub fn branch_metadata(&mut self, op: Op) {
        let ir = self.ir;
        if let Some(weights) = op.property(ir, "branch_weights").and_then(|weights| weights.as_i32_array(ir))
            && weights.len() > 0
        {
            self.put(", !prof !{!\"branch_weights\"");
            weights.for_each(|weight| self.put((", i32 ", weight)));
            self.put("}");
        }
    }
}
