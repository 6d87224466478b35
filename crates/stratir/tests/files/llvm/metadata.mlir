// RUN: opt
// RUN: translate --mlir-to-llvmir
// RUN: run
#char = #llvm.tbaa_type_desc<id = "char", members = {<#llvm.tbaa_root<id = "root">, 0>}>
#pair = #llvm.tbaa_type_desc<id = "pair", members = {<#char, 0>, <#char, 1>}>
#tag = #llvm.tbaa_tag<base_type = #pair, access_type = #char, offset = 1>
#fixed = #llvm.tbaa_tag<base_type = #char, access_type = #char, offset = 0, constant = true>
#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "call">
#a = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>
#b = #llvm.alias_scope<id = "b", domain = #domain, description = "second">
#g = #llvm.access_group<id = distinct[2]<>>
#h = #llvm.access_group<id = distinct[3]<>>
#after = #llvm.loop_annotation<disableNonforced = true, mustProgress = false>
#loop = #llvm.loop_annotation<vectorize = <disable = true, width = 4 : i32, followupAll = #after>, interleave = <count = 2>,
  unroll = <disable = false, runtimeDisable = true, full = false>, unrollAndJam = <disable = true, followupInner = #after>,
  licm = <versioningDisable = true>, distribute = <disable = true>, pipeline = <initiationinterval = 3>,
  peeled = <count = 1>, unswitch = <partialDisable = true>, mustProgress = true, isVectorized = true, parallelAccesses = #g, #h>

llvm.mlir.global constant @step(3 : i8) : i8
llvm.func @printI64(i64)
llvm.func @main() {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %ten = llvm.mlir.constant(10 : i8) : i8
  %step = llvm.mlir.addressof @step : !llvm.ptr
  %slot = llvm.alloca %ten x i8 : (i8) -> !llvm.ptr
  llvm.intr.experimental.noalias.scope.decl #a
  llvm.br ^loop(%zero : i8)
^loop(%sum: i8):
  %by = llvm.load %step {tbaa = [#fixed], alias_scopes = [#b], noalias_scopes = [#a], access_groups = [#g]} : !llvm.ptr -> i8
  %next = llvm.add %sum, %by : i8
  llvm.store %next, %slot {tbaa = [#tag], alias_scopes = [#a], access_groups = [#g, #h],
    llvm.mmra = [#llvm.mmra_tag<"as":"local">, #llvm.mmra_tag<"as":"global">]} : i8, !llvm.ptr
  %more = llvm.icmp "slt" %next, %ten : i8
  llvm.cond_br %more, ^loop(%next : i8), ^done {loop_annotation = #loop}
^done:
  llvm.fence release {llvm.mmra = #llvm.mmra_tag<"as":"local">}
  %last = llvm.load %slot : !llvm.ptr -> i8
  %wide = llvm.sext %last : i8 to i64
  llvm.call @printI64(%wide) {noalias_scopes = [#a, #b]} : (i64) -> ()
  llvm.return
}
