//! Where values lie in memory. The answers are LLVM's, so they hold for the exported program.

use std::borrow::Cow;

use foldhash::HashMap;
use stratir::prelude::*;
use stratir_ir::deeper;

use super::rules::{self, Alignment, PointerRule, Rule, Space};
use super::spec;
use crate::dialect::{Array, Pointer, PpcFp128, Struct, X86Amx, is_compatible};

/// What LLVM assumes where a layout is silent. Floats and vectors are then aligned to their size.
const DEFAULTS: &[Rule] = &[
    Rule::Integer(8, Alignment::of(8)),
    Rule::Integer(16, Alignment::of(16)),
    Rule::Integer(32, Alignment::of(32)),
    Rule::Integer(64, Alignment { abi: 32, preferred: 64 }),
    Rule::Aggregate(Alignment { abi: 0, preferred: 64 }),
];

const DEFAULT_POINTER: PointerRule = PointerRule { space: 0, bits: 64, alignment: Alignment::of(64), offset_bits: 64 };

/// How a target lays values out in memory.
///
/// ```
/// use stratir_ir::{Context, Ir, Type};
/// use stratir_llvm::dlti::DataLayout;
///
/// let context = Context::new();
/// stratir_llvm::register(&context);
/// let ir = Ir::parse(&context, "small.mlir", "module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {}")?;
/// let layout = DataLayout::at(&ir, ir.root());
/// assert_eq!(layout.of(&context, Type::INDEX).map(|index| index.size), Some(4));
/// # Ok::<(), stratir_ir::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct DataLayout(Cow<'static, [Rule]>);

/// The room that a value of some type takes, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The distance between the elements of an array of them; a multiple of the alignment.
    pub size: u64,
    /// How much a store writes: 3 for an `i24`, whose size is 4.
    pub store_size: u64,
    /// The alignment that the ABI demands; a power of two.
    pub alignment: u64,
    /// The alignment to use where there is a choice, as on the stack.
    pub preferred_alignment: u64,
}

impl Layout {
    /// The layout of `ty` on the host; short for [`DataLayout::of`] on [`DataLayout::HOST`].
    pub fn of(context: &Context, ty: Type) -> Option<Self> {
        DataLayout::HOST.of(context, ty)
    }

    fn padded(store_size: u64, Alignment { abi, preferred }: Alignment) -> Option<Self> {
        let bytes = |bits: u64| bits.div_ceil(8).next_power_of_two();
        let size = store_size.checked_next_multiple_of(bytes(abi))?;
        Some(Self { size, store_size, alignment: bytes(abi), preferred_alignment: bytes(preferred) })
    }
}

impl DataLayout {
    /// The layout of x86-64 and AArch64.
    pub const HOST: Self =
        Self(Cow::Borrowed(&[Rule::Integer(64, Alignment::of(64)), Rule::Integer(128, Alignment::of(128))]));

    /// The layout that `op` and the ops around it state, in `dlti.dl_spec` or `llvm.data_layout`.
    ///
    /// An inner op overrides an outer one, and what they leave open is as LLVM has it by default. If none of them
    /// states a layout, it is the [host's](Self::HOST).
    pub fn at(ir: &Ir, op: Op) -> Self {
        let mut stated = Vec::<Vec<Rule>>::new();
        for op in std::iter::once(op).chain(op.ancestors(ir)) {
            stated.extend(op.attribute(ir, spec::STRING).and_then(|text| rules::parse(text.as_str(ir)?).ok()));
            let rule = |entry| spec::rule(ir, entry).ok().flatten();
            stated.extend(spec::of(ir, op).map(|spec| spec.entries.iter().filter_map(rule).collect()));
        }
        if stated.is_empty() { Self::HOST } else { Self(stated.into_iter().rev().flatten().collect()) }
    }

    /// The layout that one of LLVM's data layout strings states, such as `e-p:32:32-i64:64`.
    pub fn parse(text: &str) -> Result<Self> {
        rules::parse(text).map(|rules| Self(rules.into())).map_err(Diagnostic::error)
    }

    /// The room that `ty` takes, unless it has no fixed size or is larger than memory.
    ///
    /// It knows the types of LLVM, and `index`, `complex` and all integers and floats as they are once lowered.
    pub fn of(&self, context: &Context, ty: Type) -> Option<Layout> {
        self.measure(context).any(ty)
    }

    /// The offset of each field of a struct, unless `ty` is not a struct that has a layout.
    pub fn field_offsets(&self, context: &Context, ty: Type) -> Option<Vec<u64>> {
        let mut offsets = Vec::new();
        self.measure(context).fields(ty, |offset| offsets.push(offset))?;
        Some(offsets)
    }

    /// The width of `index` in bits; 64 unless a spec has an entry for it.
    pub fn index_width(&self) -> u32 {
        self.find(|rule| if let Rule::Index(width @ 1..) = *rule { Some(width) } else { None }).unwrap_or(64)
    }

    /// The width in bits of the offsets that are added to pointers into an address space.
    pub fn offset_width(&self, address_space: u32) -> u32 {
        self.pointer(address_space).offset_bits as u32
    }

    /// Whether the most significant byte comes first.
    pub fn is_big_endian(&self) -> bool {
        self.find(|rule| if let Rule::BigEndian(is_big) = *rule { Some(is_big) } else { None }) == Some(true)
    }

    /// The address space of functions.
    pub fn program_address_space(&self) -> u32 {
        self.space(Space::Program)
    }

    /// The address space of globals that do not name one.
    pub fn global_address_space(&self) -> u32 {
        self.space(Space::Global)
    }

    /// The address space of the stack.
    pub fn alloca_address_space(&self) -> u32 {
        self.space(Space::Alloca)
    }

    /// The bytes that the stack is aligned to, if the layout says so.
    pub(crate) fn stack_alignment(&self) -> Option<u64> {
        let bits =
            self.0.iter().rev().find_map(|rule| if let Rule::Stack(bits) = *rule { Some(bits) } else { None })?;
        (bits > 0).then_some(bits / 8)
    }

    /// As [`Self::of`], with a scalable vector at its shortest, and a pointer's room for what has no size.
    pub(crate) fn least(&self, context: &Context, ty: Type) -> Layout {
        let found = Measure { takes_scalable: true, ..self.measure(context) }.any(ty);
        found.unwrap_or(Layout { size: 8, store_size: 8, alignment: 8, preferred_alignment: 8 })
    }

    fn measure<'a>(&'a self, context: &'a Context) -> Measure<'a> {
        Measure { target: self, context, takes_scalable: false, structs: HashMap::default() }
    }

    /// The rules, those that count most first.
    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.0.iter().rev().chain(DEFAULTS)
    }

    fn find<T>(&self, pick: impl FnMut(&Rule) -> Option<T>) -> Option<T> {
        self.rules().find_map(pick)
    }

    fn space(&self, wanted: Space) -> u32 {
        let found = self.find(|rule| match *rule {
            Rule::Space(kind, space) if kind == wanted => Some(space),
            _ => None,
        });
        found.unwrap_or(0)
    }

    fn pointer(&self, space: u32) -> PointerRule {
        let of = |space| {
            self.find(|rule| match *rule {
                Rule::Pointer(pointer) | Rule::SpecialPointer(pointer, _) if pointer.space == space => Some(pointer),
                _ => None,
            })
        };
        of(space).or_else(|| of(0)).unwrap_or(DEFAULT_POINTER)
    }

    /// An integer is aligned as the narrowest one that holds it and has a rule, or else as the widest.
    fn integer(&self, bits: u64) -> Alignment {
        let known =
            self.rules().filter_map(|rule| if let Rule::Integer(width, of) = *rule { Some((width, of)) } else { None });
        known.min_by_key(|&(width, _)| (width < bits, width.abs_diff(bits))).map_or(Alignment::of(8), |found| found.1)
    }

    fn float_or_vector(&self, bits: u64, is_vector: bool) -> Alignment {
        let found = self.find(|rule| match (rule, is_vector) {
            (&Rule::Float(width, alignment), false) | (&Rule::Vector(width, alignment), true) if width == bits => {
                Some(alignment)
            }
            _ => None,
        });
        found.unwrap_or(Alignment::of(bits))
    }
}

struct Measure<'a> {
    target: &'a DataLayout,
    context: &'a Context,
    takes_scalable: bool,
    /// The structs met so far. One that is still being measured is `None`, so one that holds itself has no size.
    structs: HashMap<Type, Option<Layout>>,
}

impl Measure<'_> {
    fn any(&mut self, ty: Type) -> Option<Layout> {
        let context = self.context;
        let row = match ty.kind(context) {
            TypeKind::Complex(part) => Some((2, *part)),
            _ => ty.downcast::<Array>(context).map(|array| (array.length, array.element)),
        };
        if let Some((length, element)) = row {
            let element = deeper(|| self.any(element))?;
            let size = element.size.checked_mul(length)?;
            return Some(Layout { size, store_size: size, ..element });
        } else if ty.is::<Struct>(context) {
            if let Some(&known) = self.structs.get(&ty) {
                return known;
            }
            self.structs.insert(ty, None);
            let layout = deeper(|| self.fields(ty, drop));
            self.structs.insert(ty, layout);
            return layout;
        }
        let (mut bits, mut alignment) = self.scalar(ty.as_vector(context).map_or(ty, |vector| vector.element))?;
        if let Some(vector) = ty.as_vector(context) {
            let (&lanes, rows) = vector.shape.split_last().unwrap_or((&1, &[]));
            bits = bits
                .checked_mul(lanes.unsigned_abs())
                .filter(|_| self.takes_scalable || !vector.scalable.contains(&true))?;
            alignment = self.target.float_or_vector(bits, true);
            if !rows.is_empty() {
                let row = Layout::padded(bits.div_ceil(8), alignment)?;
                let size = rows.iter().try_fold(row.size, |size, count| size.checked_mul(count.unsigned_abs()))?;
                return Layout::padded(size, alignment);
            }
        }
        Layout::padded(bits.div_ceil(8), alignment)
    }

    /// The width in bits, and the alignment.
    fn scalar(&self, ty: Type) -> Option<(u64, Alignment)> {
        let (target, context) = (self.target, self.context);
        let integer = |width: u32| Some((width.into(), target.integer(width.into())));
        let float = |width: u32| Some((width.into(), target.float_or_vector(width.into(), false)));
        match ty.kind(context) {
            TypeKind::Index => integer(target.index_width()),
            TypeKind::Integer { width, .. } => integer(*width),
            TypeKind::Float(kind) if is_compatible(context, ty) => float(kind.width()),
            TypeKind::Float(kind) => integer(kind.width()),
            _ if ty.is::<PpcFp128>(context) => float(128),
            _ if ty.is::<X86Amx>(context) => Some((8192, Alignment::of(512))),
            _ => {
                let pointer = target.pointer(ty.downcast::<Pointer>(context)?.address_space);
                Some((pointer.bits, pointer.alignment))
            }
        }
    }

    fn fields(&mut self, ty: Type, mut found: impl FnMut(u64)) -> Option<Layout> {
        let structure = ty.downcast::<Struct>(self.context).filter(|structure| !structure.is_opaque())?;
        let (mut end, mut widest) = (0u64, 1);
        for &field in structure.fields() {
            let layout = self.any(field)?;
            let needed = if structure.is_packed() { 1 } else { layout.alignment };
            let offset = end.checked_next_multiple_of(needed)?;
            found(offset);
            (end, widest) = (offset.checked_add(layout.size)?, widest.max(needed));
        }
        let least = self.target.find(|rule| if let Rule::Aggregate(least) = *rule { Some(least) } else { None })?;
        let own = widest.checked_mul(8)?;
        let abi = if structure.is_packed() { own } else { own.max(least.abi) };
        Layout::padded(end.checked_next_multiple_of(widest)?, Alignment { abi, preferred: own.max(least.preferred) })
    }
}
