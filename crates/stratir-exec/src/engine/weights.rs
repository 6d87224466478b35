//! Large constants, which go around the back end. Through it they would be copied several times, and as text on the way
//! to LLVM.

use foldhash::HashSet;
use stratir_ir::{AttributeKind, Bytes, Ir, Name};
use stratir_llvm::dialect::{self as llvm, Linkage};
use stratir_llvm::dlti::Layout;

/// A smaller constant may be of use to the optimiser.
const LEAST_BYTES: usize = 4096;
/// One number that is repeated to more than this is left to the back end.
const MOST_REPEATED_BYTES: u64 = 1 << 31;

/// A constant that the module now only declares.
pub(super) struct Weight {
    pub name: String,
    pub bytes: Bytes,
    pub alignment: usize,
}

/// Makes each large constant global that is not among `roots` a declaration, and gives their contents.
pub(super) fn detach(ir: &mut Ir, roots: &HashSet<Name>) -> Vec<Weight> {
    let globals: Vec<llvm::Global> = ir.body().ops(ir).filter_map(|op| op.cast(ir)).collect();
    // An alias needs a definition to point into.
    let has_aliases = ir.body().ops(ir).any(|op| op.is::<llvm::Alias>(ir));
    let detach = |global: llvm::Global| {
        let name = Some(global.sym_name(ir)).filter(|name| !roots.contains(name) && !has_aliases)?;
        let (bytes, alignment) = contents(global, ir)?;
        global.set_value(ir, None);
        global.set_linkage(ir, Linkage::External);
        global.set_linker_visibility(ir, llvm::Visibility::Default);
        global.set_dso_local(ir, false);
        Some(Weight { name: name.as_str(ir).to_owned(), bytes, alignment })
    };
    let weights = globals.into_iter().filter_map(detach).collect();
    ir.free_unused_constants();
    weights
}

/// Detaches the large constants, and adds the address of each to `externals`. The bytes are given back, to be kept for
/// as long as the code.
pub(super) fn share(ir: &mut Ir, roots: &HashSet<Name>, externals: &mut Vec<(String, usize)>) -> Vec<Bytes> {
    let share = |Weight { name, bytes, alignment }| {
        let (bytes, start) =
            if bytes.as_ptr().addr() % alignment == 0 { (bytes, 0) } else { realigned(&bytes, alignment) };
        externals.push((name, bytes[start..].as_ptr().expose_provenance()));
        bytes
    };
    detach(ir, roots).into_iter().map(share).collect()
}

/// The bytes of a global that nothing writes, if they lie as in memory, and the alignment that they need.
fn contents(global: llvm::Global, ir: &Ir) -> Option<(Bytes, usize)> {
    let is_plain = global.constant(ir) && global.section(ir).is_none() && !global.thread_local(ir);
    let (bytes, ty) = match global.value(ir).filter(|_| is_plain)?.kind(ir) {
        AttributeKind::Dense(dense) => (dense.bytes(), dense.ty()),
        AttributeKind::DenseResource(resource, ty) => (resource.bytes()?, *ty),
        _ => return None,
    };
    let layout = Layout::of(ir, global.global_type(ir))?;
    let alignment = global.alignment(ir).map_or(layout.alignment as usize, |alignment| alignment as usize);
    let width = ty.scalar(ir).bit_width(ir)?;
    let is_whole_bytes = matches!(width, 8 | 16 | 32 | 64) || width == 1 && bytes.iter().all(|&byte| byte <= 1);
    let length = ty.element_count(ir)?.checked_mul(width.div_ceil(8) as usize)?;
    if !is_whole_bytes || length as u64 != layout.size || length < LEAST_BYTES || alignment > LEAST_BYTES {
        return None;
    }
    if bytes.len() == length {
        return Some((bytes, alignment.max(1)));
    }
    // LLVM IR has a short form for zeros, but spells out any other number that is repeated.
    let is_repeated = bytes.len() == width.div_ceil(8) as usize && bytes.iter().any(|&byte| byte != 0);
    let repeat = |all: &mut [u8]| all.chunks_exact_mut(bytes.len()).for_each(|one| one.copy_from_slice(&bytes));
    (is_repeated && layout.size <= MOST_REPEATED_BYTES).then(|| (Bytes::with(length, repeat), alignment.max(1)))
}

/// A copy, and where in it the bytes start.
fn realigned(bytes: &[u8], alignment: usize) -> (Bytes, usize) {
    let mut start = 0;
    let copy = Bytes::with(bytes.len() + alignment, |room| {
        start = room.as_ptr().addr().wrapping_neg() % alignment;
        room[start..][..bytes.len()].copy_from_slice(bytes);
    });
    (copy, start)
}
