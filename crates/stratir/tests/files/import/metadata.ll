; RUN: translate --import-llvm
define void @f(ptr %p, i1 %c) !prof !40 {
  %v = load i32, ptr %p, !llvm.access.group !20, !tbaa !30, !alias.scope !50, !noalias !51, !nontemporal !41, !invariant.load !{}, !invariant.group !{}
  store i32 %v, ptr %p, !tbaa !34, !llvm.access.group !{!20, !21}, !mmra !{!"a", !"b"}
  call void @llvm.experimental.noalias.scope.decl(metadata !50)
  call void @f(ptr %p, i1 %c), !prof !{!"branch_weights", i32 4}, !tbaa !31
  br label %a, !llvm.loop !0
a:
  br i1 %c, label %a, label %b, !llvm.loop !1, !prof !{!"branch_weights", i32 4, i32 -1}
b:
  br label %d, !llvm.loop !2
d:
  br label %e, !llvm.loop !3
e:
  br label %g, !llvm.loop !4
g:
  switch i32 %v, label %g [i32 1, label %e], !prof !{!"branch_weights", i32 4, i32 5}
}
declare void @llvm.experimental.noalias.scope.decl(metadata)
!0 = distinct !{!0, !{!"llvm.loop.disable_nonforced"}, !{!"llvm.loop.isvectorized", i32 1}, !{!"llvm.loop.unroll.enable"}, !{!"llvm.loop.unroll.runtime.disable"}, !{!"llvm.loop.unroll.full"}, !{!"llvm.loop.parallel_accesses", !20, !22}}
!1 = distinct !{!1, !{!"llvm.loop.vectorize.enable", i1 1}, !{!"llvm.loop.vectorize.width", i32 4}, !{!"llvm.loop.vectorize.followup_all", !0}, !{!"llvm.loop.interleave.count", i32 2}, !{!"llvm.licm.disable"}, !{!"llvm.loop.pipeline.disable", i1 0}, !{!"llvm.loop.peeled.count", i32 5}, !{!"llvm.loop.unswitch.partial.disable"}, !{!"llvm.loop.distribute.enable", i1 0}, !{!"llvm.loop.unroll_and_jam.disable"}}
!2 = distinct !{!2, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.typo"}}
!3 = distinct !{!3, !{!"llvm.loop.mustprogress"}, !{!"llvm.loop.unroll.enable"}, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.vectorize.width", !0}}
!4 = distinct !{!4}
!20 = distinct !{}
!21 = distinct !{}
!22 = distinct !{}
!30 = !{!33, !31, i64 4, i64 1}
!31 = !{!"int", !32}
!32 = !{!"root"}
!33 = !{!"pair", !31, i64 0, !31, i64 4}
!34 = !{!31, !31, i64 0}
!40 = !{!"function_entry_count", i64 9, i64 77}
!41 = !{i32 1}
!50 = !{!52}
!51 = !{!53, !55}
!52 = distinct !{!52, !54, !"first"}
!53 = distinct !{!53, !54}
!54 = distinct !{!54, !"domain"}
!55 = !{!"named", !{!"other"}}
!llvm.linker.options = !{!60, !61}
!60 = !{!"-a", !"b"}
!61 = !{!"-c"}
!llvm.module.flags = !{!62, !63, !64, !65}
!62 = !{i32 5, !"CG Profile", !{!{ptr @f, null, i64 3}, !{ptr @f, ptr @f, i64 4}}}
!63 = !{i32 1, !"s", !"t"}
!64 = !{i32 1, !"ProfileSummary", !{!{!"ProfileFormat", !"InstrProf"}, !{!"TotalCount", i64 2}, !{!"MaxCount", i64 3}, !{!"MaxInternalCount", i64 4}, !{!"MaxFunctionCount", i64 5}, !{!"NumCounts", i64 6}, !{!"NumFunctions", i64 7}, !{!"IsPartialProfile", i64 0}, !{!"PartialProfileRatio", double 5.0e-01}, !{!"DetailedSummary", !{!{i32 10000, i64 8, i32 1}}}}}
!65 = !{i32 1, !"node", !{i32 1}}
