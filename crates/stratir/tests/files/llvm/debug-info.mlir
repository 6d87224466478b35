// RUN: opt --mlir-print-debuginfo
// RUN: translate --mlir-to-llvmir
// RUN: run
#file = #llvm.di_file<"a \22b\22.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file, producer = "us",
  isOptimized = false, emissionKind = Full, nameTableKind = None, splitDebugFilename = "a.dwo">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, dwarfAddressSpace = 0,
  baseType = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>>
#list = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "list", flags = "Public|NonTrivial",
  elements = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #next, offsetInBits = 64>>
#module = #llvm.di_module<scope = #unit, name = "m", includePath = "/inc", isDecl = true>
#length = #llvm.di_global_variable<scope = #module, name = "n", file = #file, line = 1, type = #int, isDefined = true>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #list, rank = <[DW_OP_push_object_address, DW_OP_deref]>,
  elements = #llvm.di_subrange<count = #length, lowerBound = -1>,
    #llvm.di_generic_subrange<count = #length, lowerBound = #llvm.di_expression<[DW_OP_constu(1)]>, stride = #length>>
#text = #llvm.di_string_type<tag = DW_TAG_string_type, name = "text", stringLength = #length, stringLocationExp = <>>
#space = #llvm.di_namespace<name = "space", exportSymbols = true>
#self = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#main = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, scope = #space, name = "main",
  file = #file, line = 3, subprogramFlags = "Definition|MainSubprogram",
  type = #llvm.di_subroutine_type<callingConvention = DW_CC_normal, types = #llvm.di_null_type, #array, #text>,
  retainedNodes = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #self, entity = #module>>
#helper = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #unit, name = "helper", file = #file,
  subprogramFlags = Definition, type = <>, annotations = #llvm.di_annotation<name = "kind", value = "hot">>
#block = #llvm.di_lexical_block<scope = #main, file = #file, line = 4, column = 2>
#part = #llvm.di_lexical_block_file<scope = #block, file = #file, discriminator = 0>
#x = #llvm.di_local_variable<scope = #block, name = "x", type = #int, flags = Artificial>
#y = #llvm.di_local_variable<scope = #helper, name = "y", arg = 1, type = #int>

module {
llvm.mlir.global @n(7 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #length>]} : i32 loc(unknown)
llvm.func @printI64(i64) loc(unknown)
llvm.func @main() {
  %one = llvm.mlir.constant(1 : i32) : i32 loc(unknown)
  %n = llvm.mlir.addressof @n : !llvm.ptr loc(unknown)
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr loc(unknown)
  llvm.intr.dbg.declare #x = %slot : !llvm.ptr loc(fused<#block>["a.c":4:7])
  %value = llvm.load %n : !llvm.ptr -> i32 loc("named"("a.c":5:70000))
  llvm.intr.dbg.value #y #llvm.di_expression<[DW_OP_LLVM_convert(32, DW_ATE_signed), DW_OP_stack_value,
    DW_OP_LLVM_fragment(4, 8), DW_OP_LLVM_fragment(16, 16)]> = %value : i32 loc(callsite(fused<#helper>["a.c":20:1] at "a.c":6:3))
  llvm.intr.dbg.value #x = %one : i32 loc(unknown)
  llvm.store %value, %slot : i32, !llvm.ptr loc(callsite("no scope":1:1 at "a.c":6:3))
  llvm.intr.dbg.label #llvm.di_label<scope = #main, name = "out", file = #file, line = 7> loc("a.c":7:1)
  %wide = llvm.sext %value : i32 to i64 loc(fused[fused<#part>["a.c":8:1], fused<#block>["a.c":8:9]])
  llvm.call @printI64(%wide) : (i64) -> () loc(fused["a.c":8:1, "a.c":9:1])
  llvm.return loc("a.c":10:1)
} loc(fused<#main>["a.c":3:1])
} loc(unknown)
