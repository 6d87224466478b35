//! Thread-local globals in this process, which neither back end's linker can make.
//!
//! Such a global becomes a constant that holds the initial value, and taking its address becomes a call that finds the
//! thread's copy. A copy is made at its first use and freed when its thread ends.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::collections::hash_map::Entry;
use std::ptr;
use std::sync::atomic::{AtomicI64, Ordering};

use foldhash::HashMap;
use stratir_ir::{Builder, Ir, Name, Op, Result, SymbolTable, Type};
use stratir_llvm::dialect::{self as llvm, Linkage};

use super::program::is_declaration;

/// Addresses would not do as keys, since a later engine may get the memory of one that was dropped.
static NEXT_KEY: AtomicI64 = AtomicI64::new(0);

thread_local! {
    static COPIES: RefCell<HashMap<i64, Storage>> = RefCell::default();
}

struct Storage(*mut u8, Layout);

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: `own_copy` allocated it with this layout.
        unsafe { alloc::dealloc(self.0, self.1) }
    }
}

/// # Safety
///
/// `initial` must point to `size` bytes, and [`layout`] must accept the size and the alignment.
unsafe extern "C" fn own_copy(key: i64, initial: *const u8, size: usize, alignment: usize) -> *mut u8 {
    let layout = layout(size, alignment).expect("it was checked when the call was made");
    // SAFETY: the layout's size is not zero, and the new memory has room for `size` bytes.
    let fresh = || unsafe {
        let copy = alloc::alloc(layout);
        if copy.is_null() {
            alloc::handle_alloc_error(layout);
        }
        ptr::copy_nonoverlapping(initial, copy, size);
        copy
    };
    let known = COPIES.try_with(|copies| match copies.borrow_mut().entry(key) {
        Entry::Occupied(entry) => entry.get().0,
        Entry::Vacant(entry) => entry.insert(Storage(fresh(), layout)).0,
    });
    // Code that runs after the thread has freed its copies gets valid memory still.
    known.unwrap_or_else(|_| fresh())
}

fn layout(size: usize, alignment: usize) -> Option<Layout> {
    Layout::from_size_align(size.max(1), alignment).ok()
}

pub(super) fn is_thread_local(ir: &Ir, symbol: Op) -> bool {
    symbol.property(ir, "thread_local_").is_some()
}

/// Rewrites the module's thread-local globals, and adds to `externals` what that needs.
pub(super) fn emulate(ir: &mut Ir, externals: &mut Vec<(String, usize)>) -> Result<()> {
    let advice = "`stratir build --backend=llvm` can compile this";
    let mut variables = HashMap::default();
    let globals: Vec<llvm::Global> = ir.body().ops(ir).filter_map(|op| op.cast(ir)).collect();
    for global in globals {
        if !global.thread_local(ir) {
            continue;
        } else if is_declaration(ir, *global) {
            return Err(global
                .error(ir, "is thread-local and defined elsewhere, so it cannot be linked in memory")
                .help(advice));
        }
        let room = llvm::Layout::of(ir, global.global_type(ir));
        let room = room.map(|room| [room.size as i64, global.alignment(ir).unwrap_or(1).max(room.alignment as i64)]);
        let room = room.filter(|&[size, alignment]| layout(size as usize, alignment as usize).is_some());
        let [size, alignment] = room.ok_or_else(|| global.error(ir, "has no size that a thread could allocate"))?;
        variables.insert(global.sym_name(ir), [NEXT_KEY.fetch_add(1, Ordering::Relaxed), size, alignment]);
        global.set_thread_local(ir, false);
        global.set_constant(ir, true);
        if global.value(ir).is_none() && global.initializer(ir).is_empty(ir) {
            global.set_value(ir, Some(stratir_ir::DialectAttribute::intern(llvm::ZeroValue {}, ir)));
        }
        global.set_linkage(ir, Linkage::Internal);
    }
    if variables.is_empty() {
        return Ok(());
    }

    let (pointer, body) = (llvm::Pointer::ty(ir), ir.body());
    let name = SymbolTable::new(ir, ir.root()).unique_name(ir, Name::new(ir, "__stratir_thread_local"));
    let signature = llvm::Function::of(ir, pointer, &[Type::I64, pointer, Type::I64, Type::I64]);
    let finder = llvm::Func::create(&mut Builder::at_end(ir, body), name, signature);
    externals.push((name.as_str(ir).to_owned(), own_copy as *const () as usize));

    let mut ops = Vec::new();
    ir.root().walk(ir, |op| {
        ops.extend((op.is::<llvm::AddressOf>(ir) || op.is::<llvm::ThreadlocalAddress>(ir)).then_some(op))
    });
    for op in ops {
        let own = match op.cast::<llvm::AddressOf>(ir).map(|address| address.global_name(ir)) {
            None => op.operand(ir, 0),
            Some(name) => {
                let Some(&numbers) = variables.get(&name) else { continue };
                if !op.parent(ir).is_some_and(|parent| parent.is::<llvm::Func>(ir)) {
                    return Err(op.error(ir, "names a thread-local global, whose address is not a constant"));
                } else if op.result(ir, 0).ty(ir) != pointer {
                    return Err(op.error(ir, "names a thread-local global in another address space").help(advice));
                }
                let b = &mut Builder::before(ir, op);
                let [key, size, alignment] = numbers.map(|number| llvm::Constant::integer(b, Type::I64, number));
                let initial = llvm::AddressOf::build(b, pointer, name);
                llvm::Call::to(b, finder, &[key, initial, size, alignment]).result(b).expect("the call gives a pointer")
            }
        };
        op.result(ir, 0).replace_uses(ir, own);
        op.erase(ir)?;
    }
    Ok(())
}
