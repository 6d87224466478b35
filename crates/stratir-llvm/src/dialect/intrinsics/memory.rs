//! The intrinsics on memory, pointers and the stack.

use stratir::prelude::*;

use super::syntax::AnyWidth;
use super::table::*;
use super::verify;
use crate::dialect::constraints::*;
use crate::dialect::{AccessGroup, AliasScope, Pointer, TbaaTag};

intrinsics! {
    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        #[reads] src: Operand<Pointer>,
        len: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        access_groups: Option<Property<ArrayOf<AccessGroup>>>,
        alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        tbaa: Option<Property<ArrayOf<TbaaTag>>>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    (overloaded(&[Argument(0), Argument(1), Argument(2)]).then(&["isVolatile"])) {
        Memcpy "memcpy" => "Copies `len` bytes between places that do not overlap.";
        Memmove "memmove" => "Copies `len` bytes between places that may overlap.";
    }

    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        #[reads] src: Operand<Pointer>,
        len: Property<AnyWidth>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        access_groups: Option<Property<ArrayOf<AccessGroup>>>,
        alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        tbaa: Option<Property<ArrayOf<TbaaTag>>>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    (overloaded(&[Argument(0), Argument(1), Argument(2)]).then(&["len", "isVolatile"])) {
        MemcpyInline "memcpy.inline" => "As `llvm.intr.memcpy`, with a constant length.";
    }

    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        val: Operand<I8>,
        len: Operand<SignlessInteger>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        access_groups: Option<Property<ArrayOf<AccessGroup>>>,
        alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        tbaa: Option<Property<ArrayOf<TbaaTag>>>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    (overloaded(&[Argument(0), Argument(2)]).then(&["isVolatile"])) {
        Memset "memset" => "Sets `len` bytes to one value.";
    }

    [traits()]
    {
        #[writes] dst: Operand<Pointer>,
        val: Operand<I8>,
        len: Property<AnyWidth>,
        #[name("isVolatile")] is_volatile: Property<bool>,
        access_groups: Option<Property<ArrayOf<AccessGroup>>>,
        alias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        noalias_scopes: Option<Property<ArrayOf<AliasScope>>>,
        tbaa: Option<Property<ArrayOf<TbaaTag>>>,
        arg_attrs: Option<Property<ArrayOf<Dictionary>>>,
        res_attrs: Option<Property<ArrayOf<Dictionary>>>,
    }
    (overloaded(&[Argument(0), Argument(2)]).then(&["len", "isVolatile"])) {
        MemsetInline "memset.inline" => "As `llvm.intr.memset`, with a constant length.";
    }

    [traits()]
    {
        addr: Operand<Pointer>,
        /// 0 for a read, 1 for a write.
        rw: Property<i32>,
        /// How long to keep it, from 0 to 3.
        hint: Property<i32>,
        /// 0 for instructions, 1 for data.
        cache: Property<i32>,
    }
    (overloaded(&[Argument(0)]).then(&["rw", "hint", "cache"])) {
        Prefetch "prefetch" => "Asks for memory to be brought into the cache.";
    }

    [format = "attr-dict `:` type($res)"]
    { res: Output<Pointer> }
    (overloaded(&[Returned])) {
        StackSave "stacksave" => "The current top of the stack.";
    }

    [format = "$ptr attr-dict `:` type($ptr)"]
    { ptr: Operand<Pointer> }
    (overloaded(&[Argument(0)])) {
        StackRestore "stackrestore" => "Frees what `llvm.alloca` has made since a `llvm.intr.stacksave`.";
    }

    [format = "$ptr attr-dict `:` type($ptr)"]
    { ptr: Operand<Pointer> }
    (overloaded(&[Argument(0)])) {
        LifetimeStart "lifetime.start" => "Marks where an `llvm.alloca` comes into use.";
        LifetimeEnd "lifetime.end" => "Marks where an `llvm.alloca` goes out of use.";
    }

    [format = "$size `,` $ptr attr-dict `:` type($ptr)"]
    { size: Property<i64>, ptr: Operand<Pointer>, #[type_from(ptr, verify::plain_pointer)] res: Output<Pointer> }
    (overloaded(&[Argument(1)]).then(&["size"]).at(0)) {
        InvariantStart "invariant.start"
            => "Promises that `size` bytes stay as they are, and gives a mark for the end.";
    }

    [format = "$start `,` $size `,` $ptr attr-dict `:` type($ptr)"]
    { #[type_from(ptr, verify::plain_pointer)] start: Operand<Pointer>, size: Property<i64>, ptr: Operand<Pointer> }
    (overloaded(&[Argument(2)]).then(&["size"]).at(1)) {
        InvariantEnd "invariant.end" => "Ends the promise of an `llvm.intr.invariant.start`.";
    }

    [traits(SameType), format = "$ptr attr-dict `:` type($ptr)"]
    { ptr: Operand<Pointer>, res: Output<Pointer> }
    (overloaded(&[Argument(0)])) {
        LaunderInvariantGroup "launder.invariant.group" => "The same address, in a new invariant group.";
        StripInvariantGroup "strip.invariant.group" => "The same address, in no invariant group.";
    }

    [traits(Pure), verify = verify::same_lanes,
        format = "$ptr `,` $mask attr-dict `:` functional-type(operands, results)"]
    { ptr: Operand<Pointers>, mask: Operand<Integers>, #[same_type(ptr)] res: Output<Pointers> }
    (overloaded(&[Argument(0), Argument(1)])) {
        PtrMask "ptrmask" => "A pointer with only those bits of its address that are set in the mask.";
    }

    [traits(Pure)]
    { global: Operand<Pointer>, #[same_type(global)] res: Output<Pointer> }
    (overloaded(&[Argument(0)])) {
        ThreadlocalAddress "threadlocal.address" => "Where this thread has its copy of a thread-local global.";
    }

    [format = "$arg_list attr-dict `:` type($arg_list)"]
    { arg_list: Operand<Pointer> }
    (overloaded(&[Argument(0)])) {
        VaStart "vastart" as "va_start" => "Begins a list of the variadic arguments of the function.";
        VaEnd "vaend" as "va_end" => "Ends a list of variadic arguments.";
    }

    [format = "$src_list `to` $dest_list attr-dict `:` type($dest_list) `,` type($src_list)"]
    { dest_list: Operand<Pointer>, src_list: Operand<Pointer> }
    (overloaded(&[Argument(0)])) {
        VaCopy "vacopy" as "va_copy" => "Copies a list of variadic arguments.";
    }
}
