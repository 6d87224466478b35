//! Thread-local globals in this process, which neither back end's linker can make.
//!
//! Such a global becomes a constant that holds the initial value, and taking its address becomes a call that finds the
//! thread's copy. A copy is made at its first use. Only its own thread frees it: when that ends, or drops the engine, or
//! needs room for more copies after another thread has dropped the engine.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use stratir_ir::{Builder, Ir, Name, Op, Result, SymbolTable, Type};
use stratir_llvm::dialect::{self as llvm, Linkage};

use super::program::is_declaration;

thread_local! {
    static COPIES: RefCell<HashMap<*const Variable, Storage>> = RefCell::default();
}

/// A thread-local global. The code holds its address, so it must live as long.
pub(super) struct Variable(Layout);

impl Drop for Variable {
    fn drop(&mut self) {
        _ = COPIES.try_with(|copies| copies.borrow_mut().remove(&ptr::from_ref(self)));
    }
}

struct Storage {
    bytes: *mut u8,
    layout: Layout,
    /// This also keeps a later variable from getting the address under which the copy is filed.
    variable: Weak<Variable>,
}

impl Drop for Storage {
    fn drop(&mut self) {
        // SAFETY: `own_copy` allocated it with this layout.
        unsafe { alloc::dealloc(self.bytes, self.layout) }
    }
}

/// # Safety
///
/// `key` must be the address of a live `Arc`'s contents, and `initial` must point to `size` bytes that fit its layout.
unsafe extern "C" fn own_copy(key: *const Variable, initial: *const u8, size: usize) -> *mut u8 {
    // SAFETY: the count of the `Arc` is left as it was, the layout's size is not zero, and there is room for `size`.
    let fresh = || unsafe {
        let variable = ManuallyDrop::new(Arc::from_raw(key));
        let (bytes, layout) = (alloc::alloc(variable.0), variable.0);
        if bytes.is_null() {
            alloc::handle_alloc_error(layout);
        }
        ptr::copy_nonoverlapping(initial, bytes, size);
        Storage { bytes, layout, variable: Arc::downgrade(&variable) }
    };
    let known = COPIES.try_with(|copies| {
        let copies = &mut *copies.borrow_mut();
        if let Some(copy) = copies.get(&key) {
            return copy.bytes;
        } else if copies.len() == copies.capacity() {
            copies.retain(|_, copy| copy.variable.strong_count() > 0);
            // So that the next sweep is paid for by as many new copies as it looks at.
            copies.reserve(copies.len());
        }
        copies.entry(key).or_insert_with(fresh).bytes
    });
    // Code that runs after the thread has freed its copies gets valid memory still.
    known.unwrap_or_else(|_| ManuallyDrop::new(fresh()).bytes)
}

pub(super) fn is_thread_local(ir: &Ir, symbol: Op) -> bool {
    symbol.property(ir, "thread_local_").is_some()
}

/// Rewrites the module's thread-local globals, and adds to `externals` what that needs.
pub(super) fn emulate(ir: &mut Ir, externals: &mut Vec<(String, usize)>) -> Result<Vec<Arc<Variable>>> {
    let advice = "`stratir build --backend=llvm` can compile this";
    let (mut variables, mut kept) = (HashMap::default(), Vec::new());
    let globals: Vec<llvm::Global> = ir.body().ops(ir).filter_map(|op| op.cast(ir)).collect();
    for global in globals {
        if !global.thread_local(ir) {
            continue;
        } else if is_declaration(ir, *global) {
            return Err(global
                .error(ir, "is thread-local and defined elsewhere, so it cannot be linked in memory")
                .help(advice));
        }
        let room = stratir_llvm::dlti::Layout::of(ir, global.global_type(ir)).and_then(|room| {
            let alignment = global.alignment(ir).unwrap_or(1).max(room.alignment as i64);
            Some((room.size, Layout::from_size_align(room.size.max(1) as usize, alignment as usize).ok()?))
        });
        let (size, layout) = room.ok_or_else(|| global.error(ir, "has no size that a thread could allocate"))?;
        let variable = Arc::new(Variable(layout));
        variables.insert(global.sym_name(ir), [Arc::as_ptr(&variable).expose_provenance() as i64, size as i64]);
        kept.push(variable);
        global.set_thread_local(ir, false);
        global.set_constant(ir, true);
        if global.value(ir).is_none() && global.initializer(ir).is_empty(ir) {
            global.set_value(ir, Some(stratir_ir::DialectAttribute::intern(llvm::ZeroValue {}, ir)));
        }
        global.set_linkage(ir, Linkage::Internal);
    }
    if variables.is_empty() {
        return Ok(kept);
    }

    let (pointer, body) = (llvm::Pointer::ty(ir), ir.body());
    let name = SymbolTable::new(ir, ir.root()).unique_name(ir, Name::new(ir, "__stratir_thread_local"));
    let signature = llvm::Function::of(ir, pointer, &[Type::I64, pointer, Type::I64]);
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
                let [key, size] = numbers.map(|number| llvm::Constant::integer(b, Type::I64, number));
                let initial = llvm::AddressOf::build(b, pointer, name);
                llvm::Call::to(b, finder, &[key, initial, size]).result(b).expect("the call gives a pointer")
            }
        };
        op.result(ir, 0).replace_uses(ir, own);
        op.erase(ir)?;
    }
    Ok(kept)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_do_not_pile_up_whichever_thread_drops_their_variables() {
        let used = |initial: u8| {
            let variable = Arc::new(Variable(Layout::new::<u8>()));
            // SAFETY: the variable is live, and it and its copy have one byte.
            assert_eq!(unsafe { own_copy(Arc::as_ptr(&variable), &initial, 1).read() }, initial);
            variable
        };
        (0..100).for_each(|initial| drop(used(initial)));
        assert_eq!(COPIES.with_borrow(HashMap::len), 0);
        (0..100).map(used).for_each(|variable| std::thread::spawn(|| drop(variable)).join().unwrap());
        assert!(COPIES.with_borrow(HashMap::len) < 10);
    }
}
