// ROUND-TRIP
// RUN: translate --mlir-to-llvmir
module attributes {llvm.commandline = "cc -O2", llvm.dependent_libraries = ["m"], llvm.ident = "cc 1.0", llvm.module_asm = ["nop"], llvm.target = #llvm.target<triple = "x86_64-pc-windows-msvc", chip = "znver3", features = <["+avx2"]>>, llvm.target_triple = "x86_64-pc-windows-msvc"} {
  llvm.comdat @groups {
    llvm.comdat_selector @pair samesize
    llvm.comdat_selector @kernel any
  }
  llvm.mlir.global weak @pair(dense<[1, 2]> : tensor<2xi32>) comdat(@groups::@pair) {addr_space = 0 : i32, target_specific_attrs = [["bss-section", "zeros"]]} : !llvm.array<2 x i32>
  llvm.mlir.alias weak_odr hidden unnamed_addr @second {dso_local} : i32 {
    %0 = llvm.mlir.addressof @pair : !llvm.ptr
    %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, i32
    llvm.return %1 : !llvm.ptr
  }
  llvm.mlir.ifunc weak protected @chosen : !llvm.func<void ()>, !llvm.ptr @choose {dso_local}
  llvm.func @choose() -> !llvm.ptr {
    %0 = llvm.dso_local_equivalent @kernel : !llvm.ptr
    %1 = llvm.mlir.none : !llvm.token
    llvm.call @llvm.take(%1) : (!llvm.token) -> ()
    llvm.return %0 : !llvm.ptr
  }
  llvm.func @llvm.take(!llvm.token)
  llvm.func linkonce @kernel() comdat(@groups::@kernel) attributes {reqd_work_group_size = array<i32: 8, 1, 1>, vec_type_hint = #llvm.vec_type_hint<hint = vector<4xi32>, is_signed = true>} {
    llvm.return
  }
  llvm.func @grab(i64) -> !llvm.ptr attributes {intel_reqd_sub_group_size = 16 : i32, passthrough = [["allockind", "17"], ["memory", "12"], ["uwtable", "1"]]}
  llvm.func @odd(!llvm.target<"spirv.Image", f32, 0, 1>, !llvm.struct<(target<"spirv.Event">, !llvm.ppc_fp128)>)
  llvm.linker_options ["/DEFAULTLIB:", "m"]
  llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 2 : i32>, #llvm.mlir.module_flag<override, "abi", "lp64">, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @choose, to = @kernel, count = 7>, #llvm.cgprofile_entry<to = @grab, count = 1>]>]
  llvm.module_flags [#llvm.mlir.module_flag<error, "ProfileSummary", #llvm.profile_summary<format = SampleProfile, total_count = 9, max_count = 5, max_internal_count = 4, max_function_count = 5, num_counts = 2, num_functions = 1, detailed_summary = <cut_off = 500000, min_count = 5, num_counts = 1>>>]
}
