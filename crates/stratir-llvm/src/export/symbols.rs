//! Globals, aliases, ifuncs, and the headers of functions.

use stratir::prelude::*;

use super::writer::{Address, Quoted, Writer};
use crate::dialect::{Alias, Func, Global, IFunc, Linkage, Pointer, UnnamedAddr, VecTypeHint, Visibility};

impl Writer<'_> {
    /// Writes a keyword with a space after it, unless it is the empty one of a default.
    fn keyword<E: Enumeration>(&mut self, value: Option<E>) {
        self.put(value.map(Enumeration::keyword).filter(|word| !word.is_empty()).map(|word| (word, " ")));
    }

    fn linking(&mut self, linkage: Linkage, shows_external: bool, dso_local: bool, visibility: Visibility) {
        self.keyword((linkage != Linkage::External || shows_external).then_some(linkage));
        self.put(dso_local.then_some("dso_local "));
        // What the linker never sees has no visibility.
        self.keyword((!matches!(linkage, Linkage::Internal | Linkage::Private)).then_some(visibility));
    }

    pub fn global(&mut self, global: Global) -> Result<()> {
        let ir = self.ir;
        let (ty, linkage, value) = (global.global_type(ir), global.linkage(ir), global.value(ir));
        let block = global.initializer(ir).entry(ir);
        let is_declaration =
            linkage == Linkage::ExternWeak || linkage == Linkage::External && value.is_none() && block.is_none();
        self.put((Address(global.sym_name(ir)), " = "));
        self.linking(linkage, is_declaration, global.dso_local(ir), global.linker_visibility(ir));
        self.put(global.thread_local(ir).then_some("thread_local "));
        self.keyword(global.unnamed_addr(ir));
        self.put(Some(global.addr_space(ir)).filter(|&space| space != 0).map(|space| ("addrspace(", space, ") ")));
        self.put(global.externally_initialized(ir).then_some("externally_initialized "));
        self.put((if global.constant(ir) { "constant " } else { "global " }, ty, (!is_declaration).then_some(" ")));
        match (value, block) {
            _ if is_declaration => {}
            (Some(value), _) => self.constant(ty, value),
            (_, Some(block)) => self.initializer(block)?,
            _ => self.put(if linkage == Linkage::Common { "zeroinitializer" } else { "undef" }),
        }
        self.put(global.section(ir).map(|section| (", section ", Quoted(section.as_bytes(ir)))));
        self.membership(", ", global.comdat(ir).filter(|_| !is_declaration));
        self.alignment(", ", global.alignment(ir));
        self.global_attachments(global);
        self.listed_attributes(global.target_specific_attrs(ir).as_deref());
        self.put("\n");
        Ok(())
    }

    fn membership(&mut self, prefix: &str, selector: Option<Attribute>) {
        let ir = self.ir;
        let Some(reference) = selector.and_then(|selector| selector.as_symbol(ir)) else { return };
        self.put((prefix, "comdat("));
        self.name("$", reference.nested.last().unwrap_or(&reference.root).as_bytes(ir));
        self.put(")");
    }

    pub fn alias(&mut self, alias: Alias) -> Result<()> {
        let ir = self.ir;
        let (Some(block), Some(address)) = (alias.initializer(ir).entry(ir), alias.aliasee(ir)) else {
            return Err(alias.error(ir, "is not valid, so it cannot be exported"));
        };
        self.put((Address(alias.sym_name(ir)), " = "));
        self.linking(alias.linkage(ir), false, alias.dso_local(ir), alias.linker_visibility(ir));
        self.put(alias.thread_local(ir).then_some("thread_local "));
        self.keyword(alias.unnamed_addr(ir));
        self.put(("alias ", alias.alias_type(ir), ", "));
        self.constant_pointer(address.ty(ir), alias.alias_type(ir), |writer| writer.initializer(block))?;
        self.put("\n");
        Ok(())
    }

    pub fn ifunc(&mut self, ifunc: IFunc) -> Result<()> {
        let ir = self.ir;
        self.put((Address(ifunc.sym_name(ir)), " = "));
        self.linking(ifunc.linkage(ir), false, ifunc.dso_local(ir), ifunc.linker_visibility(ir));
        self.keyword(Some(ifunc.unnamed_addr(ir)));
        let ty = ifunc.i_func_type(ir);
        self.put(("ifunc ", ty, ", "));
        self.constant_pointer(ifunc.resolver_type(ir), (ty, "* ()"), |writer| writer.address(ifunc.resolver(ir)));
        self.put("\n");
        Ok(())
    }

    /// Writes the metadata of an OpenCL kernel, each item after a space.
    fn kernel_metadata(&mut self, func: Func) {
        let ir = self.ir;
        if let Some(VecTypeHint { hint, is_signed }) = func.vec_type_hint(ir) {
            self.put((" !vec_type_hint !{", hint, " undef, i32 ", u32::from(is_signed), "}"));
        }
        for (name, sizes) in [
            ("work_group_size_hint", func.work_group_size_hint(ir)),
            ("reqd_work_group_size", func.reqd_work_group_size(ir)),
            ("intel_reqd_sub_group_size", func.intel_reqd_sub_group_size(ir).map(|size| vec![size])),
        ] {
            let Some(sizes) = sizes else { continue };
            self.put((" !", name, " !{"));
            self.separated(sizes, |writer, size| writer.put(("i32 ", size)));
            self.put("}");
        }
    }

    /// Writes the entries of all `llvm.mlir.global_ctors`, or of all `llvm.mlir.global_dtors`, as one array.
    pub fn structors(&mut self, kind: &str, ops: &[Op]) {
        let ir = self.ir;
        let list = |op: Op, name| op.property(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        let entries =
            ops.iter().flat_map(|&op| list(op, "priorities").iter().zip(list(op, kind)).zip(list(op, "data")));
        if ops.is_empty() {
            return;
        }
        let (count, pointer) = (entries.clone().count(), Pointer::ty(ir));
        let entry = if self.is_typed() { "{ i32, void ()*, i8* }" } else { "{ i32, ptr, ptr }" };
        self.put(("@llvm.global_", kind, " = appending global [", count, " x ", entry, "] "));
        if count == 0 {
            return self.put("zeroinitializer\n");
        }
        self.put("[");
        self.separated(entries, |writer, ((priority, &function), &data)| {
            writer.put((entry, " { i32 ", priority.as_i64(ir), ", "));
            writer.constant_pointer(pointer, "void ()", |writer| writer.constant(pointer, function));
            writer.put((", ", pointer, " "));
            writer.constant(pointer, data);
            writer.put(" }");
        });
        self.put("]\n");
    }

    pub fn function(&mut self, func: Func) -> Result<()> {
        let ir = self.ir;
        let (signature, is_declaration) = (func.ty(ir), func.is_declaration(ir));
        if !is_declaration && func.sym_name(ir).as_bytes(ir).starts_with(b"llvm.") {
            self.fail("has a body, but LLVM keeps the names that start with `llvm.` for its intrinsics");
        }
        self.put(if is_declaration { "\ndeclare" } else { "\ndefine" });
        if is_declaration {
            self.function_attachments(func);
            self.kernel_metadata(func);
        }
        self.put(" ");
        self.linking(func.linkage(ir), false, func.dso_local(ir), func.linker_visibility(ir));
        self.calling_convention(func.cconv(ir));
        self.parameter_attributes(func.field_attribute(ir, Func::RES_ATTRS), 0, "", " ");
        self.put((signature.result, " ", Address(func.sym_name(ir)), "("));
        self.separated(signature.parameters.iter().enumerate(), |writer, (index, &ty)| {
            writer.parameter_type(ty, func.field_attribute(ir, Func::ARG_ATTRS), index);
            writer.parameter_attributes(func.field_attribute(ir, Func::ARG_ATTRS), index, " ", "");
            writer.put((!is_declaration).then_some((" %", index)));
        });
        self.end_parameters(signature);
        self.put(func.unnamed_addr(ir).filter(|&kind| kind != UnnamedAddr::None).map(|kind| (" ", kind.keyword())));
        self.function_attributes(*func);
        self.put(func.section(ir).map(|section| (" section ", Quoted(section.as_bytes(ir)))));
        self.membership(" ", func.comdat(ir).filter(|_| !is_declaration));
        self.alignment(" ", func.alignment(ir));
        self.put(func.garbage_collector(ir).map(|name| (" gc ", Quoted(name.as_bytes(ir)))));
        if is_declaration {
            self.put("\n");
            return Ok(());
        }
        if let Some(name) = func.personality(ir) {
            self.put((" personality ", Pointer::ty(ir), " "));
            self.address(name);
        }
        if let Some(count) = func.function_entry_count(ir) {
            self.put((" !prof !{!\"function_entry_count\", i64 ", count));
            let guids = func.attribute(ir, "llvm.imported_guids").and_then(|guids| guids.as_i64_array(ir));
            guids.into_iter().flatten().for_each(|guid| self.put((", i64 ", guid)));
            self.put("}");
        }
        self.function_attachments(func);
        self.kernel_metadata(func);
        self.put(" {\n");
        self.body(func.body(ir))?;
        self.put("}\n");
        Ok(())
    }
}
