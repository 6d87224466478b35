//! Large constants, which compiled code reads where the IR had them. Through a back end they would be copied several
//! times, and as text on the way to LLVM.

use foldhash::HashSet;
use stratir_ir::{AttributeKind, Bytes, Ir, Name};
use stratir_llvm::dialect::{self as llvm, Layout, Linkage};

/// A smaller constant may be of use to the optimiser.
const LEAST_BYTES: usize = 4096;

/// Makes each large constant global a declaration, and adds the address of its bytes to `externals`. The bytes are
/// given back, to be kept for as long as the code.
pub(super) fn share(ir: &mut Ir, roots: &HashSet<Name>, externals: &mut Vec<(String, usize)>) -> Vec<Bytes> {
    let globals: Vec<llvm::Global> = ir.body().ops(ir).filter_map(|op| op.cast(ir)).collect();
    // An alias needs a definition to point into.
    let has_aliases = ir.body().ops(ir).any(|op| op.is::<llvm::Alias>(ir));
    let share = |global: llvm::Global| {
        let name = Some(global.sym_name(ir)).filter(|name| !roots.contains(name) && !has_aliases)?;
        let (bytes, alignment) = contents(global, ir)?;
        let (bytes, start) =
            if bytes.as_ptr().addr() % alignment == 0 { (bytes, 0) } else { realigned(&bytes, alignment) };
        externals.push((name.as_str(ir).to_owned(), bytes[start..].as_ptr().expose_provenance()));
        global.set_value(ir, None);
        global.set_linkage(ir, Linkage::External);
        global.set_linker_visibility(ir, llvm::Visibility::Default);
        global.set_dso_local(ir, false);
        Some(bytes)
    };
    globals.into_iter().filter_map(share).collect()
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
    let is_whole_bytes = matches!(ty.scalar(ir).bit_width(ir), Some(8 | 16 | 32 | 64));
    let fits = is_whole_bytes && bytes.len() as u64 == layout.size && alignment <= LEAST_BYTES;
    (fits && bytes.len() >= LEAST_BYTES).then_some((bytes, alignment.max(1)))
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
