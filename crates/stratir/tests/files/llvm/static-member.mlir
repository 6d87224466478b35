// RUN: translate --mlir-to-llvmir
// RUN: translate --mlir-to-llvmir --typed-pointers
#file = #llvm.di_file<"a.cpp" in "">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C_plus_plus, file = #file, isOptimized = false, emissionKind = Full>
#count = #llvm.di_derived_type<tag = DW_TAG_variable, name = "count", baseType = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int">>
#class = #llvm.di_composite_type<tag = DW_TAG_class_type, name = "C", elements = #count>
#object = #llvm.di_global_variable<scope = #unit, name = "object", file = #file, line = 1, type = #class, isDefined = true>
llvm.mlir.global @object(0 : i8) {dbg_exprs = [#llvm.di_global_variable_expression<var = #object, expr = <>>]} : i8
