// RUN: translate --mlir-to-llvmir --typed-pointers

#file = #llvm.di_file<"a.c" in "/">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C17, file = #file, isOptimized = false,
                              emissionKind = Full>
#f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "f", file = #file,
                         subprogramFlags = Definition, type = #llvm.di_subroutine_type<>>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#x = #llvm.di_local_variable<scope = #f, name = "x", type = #int>
#here = loc(fused<#f>["a.c":1:2])
#unnamed = #llvm.di_global_variable<scope = #unit, file = #file, line = 1, type = #int, isDefined = true>

llvm.mlir.global private @hidden(1 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #unnamed>]} : i32

llvm.func @f(%p: !llvm.ptr, %n: i32) {
  llvm.intr.dbg.value #x #llvm.di_expression<[DW_OP_deref, DW_OP_plus_uconst(1)]> = %p : !llvm.ptr loc(#here)
  %slot = llvm.alloca %n x i32 : (i32) -> !llvm.ptr loc(#here)
  llvm.intr.dbg.declare #x = %slot : !llvm.ptr loc(#here)
  llvm.intr.dbg.label #llvm.di_label<scope = #f, name = "end"> loc(#here)
  llvm.return loc(#here)
} loc(#here)
