; RUN: translate --import-llvm --mlir-print-debuginfo
source_filename = "list.c"
target datalayout = "e-p:32:32-i64:64-A0-v128:64"

@head = global ptr null, !dbg !20

define i32 @first(ptr %list) !dbg !3 {
  #dbg_value(i32 %n, !5, !DIExpression(DW_OP_plus_uconst, 4, DW_OP_stack_value), !6)
  %n = load i32, ptr %list, !dbg !7
  #dbg_label(!8, !6)
  #dbg_value(ptr %list, !9, !DIExpression(), !6)
  %m = call i32 @llvm.ctpop.i32(i32 %n), !dbg !6
  call void @llvm.dbg.value(metadata i32 0, metadata !5, metadata !DIExpression()), !dbg !6
  ret i32 %m
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "list.c", directory: "/src")
!3 = distinct !DISubprogram(name: "first", file: !2, line: 4, isDefinition: true, unit: !1, type: !4, retainedNodes: !{!5})
!4 = !DISubroutineType(types: !{null, !11})
!5 = !DILocalVariable(scope: !3, name: "n", type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!6 = !DILocation(line: 5, column: 3, scope: !3)
!7 = !DILocation(line: 6, scope: distinct !DILexicalBlock(scope: !3, file: !2), inlinedAt: !6)
!8 = !DILabel(scope: !3, name: "again", file: !2, line: 5)
!9 = !DILocalVariable(scope: !3, name: "list", arg: 1, type: !12)
!10 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "node", elements: !{!DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !11)})
!11 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !10, size: 32)
!12 = !DIDerivedType(tag: DW_TAG_typedef, name: "endless", baseType: !12)
!20 = !DIGlobalVariableExpression(var: !21, expr: !DIExpression())
!21 = distinct !DIGlobalVariable(name: "head", linkageName: "_head", scope: !1, file: !2, line: 2, type: !11)
