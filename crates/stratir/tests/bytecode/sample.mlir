#file = #llvm.di_file<"a.c" in "/src">
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
#main = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "main", subprogramFlags = Definition, type = #llvm.di_subroutine_type<types = #int, #llvm.di_null_type>>
module @sample attributes {
  a.numbers = [true, -1 : i7, -1 : i32, 5 : ui64, -2 : i128, 3 : index, 1.5 : bf16, -2.5 : f80, 1.0 : f8E5M2],
  a.names = ["\E9", "x" : i8, @a, @a::@b, unit, #a.opaque<1>, affine_map<(d0) -> (d0 + 1)>],
  a.elements = [dense<true> : tensor<9xi1>, dense<[true, false, true]> : vector<3xi1>, dense<[1, 2]> : tensor<2xi19>,
    dense<(1.0, 2.0)> : tensor<2xcomplex<f32>>, dense<> : tensor<0xi1>, dense<["a", "b"]> : tensor<2x!a.s>,
    sparse<[[0, 1]], [5]> : tensor<2x2xi32>, array<i16: 1, 2>, array<i1: true>, dense_resource<blob> : tensor<2xi32>,
    dense_resource<elided> : tensor<2xi32>],
  a.types = [tuple<si3, none>, vector<2x[4]xf16>, tensor<?x2xf64, "e">, tensor<*xtf32>, memref<*xf32, 1>,
    memref<2xf32, strided<[2]>, 3>, !llvm.struct<"node", (ptr)>],
  a.debug = [#llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_fragment(16, 8)]>, #llvm.loop_annotation<mustProgress = true>]
} {
  func.func @f(%c: i1 loc("c"), %n: index loc(unknown)) -> index {
    cf.br ^define loc("f.x":1:2 to 3:4)
  ^use(%x: index):
    %sum = arith.addi %x, %later overflow<nsw> : index loc(callsite("f.x":1:2 to :9 at "g"))
    "a.region"(%later) <{p = 1}> ({ "a.use"(%later, %sum) : (index, index) -> () }, {}) : (index) -> ()
    return %sum : index
  ^define:
    %memory = memref.alloc(%n) : memref<?xf32>
    %later = arith.constant 1 : index
    cf.cond_br %c, ^use(%n : index), ^use(%later : index)
  }
  llvm.func @main(%p: !llvm.ptr, %i: i32) {
    %0 = llvm.add %i, %i overflow<nuw> : i32
    %1 = llvm.getelementptr inbounds %p[%0] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    llvm.return
  } loc(fused<#main>["a.c":1:1])
}
{-# dialect_resources: { builtin: { blob: "0x100000000100000002000000" } } #-}
