// RUN: opt --split-input-file --verify-diagnostics

// expected-error @below {{`DW_TAG_membre` is not a DWARF tag}}
#a = #llvm.di_derived_type<tag = DW_TAG_membre>

// -----
// expected-error @below {{is not a set of flags of a subprogram}}
#a = #llvm.di_subprogram<subprogramFlags = "Definition|Public">

// -----
// expected-error @below {{expected a scope of debug information}}
#a = #llvm.di_label<scope = #llvm.di_null_type>

// -----
// expected-error @below {{expected a distinct attribute}}
#a = #llvm.access_group<id = "g">

// -----
// expected-error @below {{must be a string or a distinct attribute}}
#a = #llvm.alias_scope<id = 1, domain = <id = "d">>

// -----
llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{llvm.tbaa_tag}}
  %0 = llvm.load %p {tbaa = [#llvm.tbaa_root]} : !llvm.ptr -> i32
  llvm.return
}
