// The text of a memref's elements and of its layout. It goes to memory, since C has no portable symbol for a stream
// and both standard output and standard error need it.

llvm.func @sprintf(!llvm.ptr, !llvm.ptr, ...) -> i32
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @strlen(!llvm.ptr) -> i64
llvm.func @abort()
llvm.func @__stratir_offset(!llvm.ptr) -> i64
llvm.func @__stratir_size(!llvm.ptr, i64) -> i64
llvm.func @__stratir_element(!llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @__stratir_widen_f16(i16) -> f64
llvm.func @__stratir_widen_bf16(i16) -> f64

// Each `append` writes at `end`, and returns the new end, where it has put a NUL.
llvm.func @__stratir_append_integer(%end: !llvm.ptr, %format: !llvm.ptr, %value: i64) -> !llvm.ptr {
  %length = llvm.call @sprintf(%end, %format, %value) vararg(!llvm.func<i32 (ptr, ptr, ...)>)
    : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %new_end = llvm.getelementptr %end[%length] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.return %new_end : !llvm.ptr
}

llvm.func @__stratir_append_float(%end: !llvm.ptr, %format: !llvm.ptr, %value: f64) -> !llvm.ptr {
  %length = llvm.call @sprintf(%end, %format, %value) vararg(!llvm.func<i32 (ptr, ptr, ...)>)
    : (!llvm.ptr, !llvm.ptr, f64) -> i32
  %new_end = llvm.getelementptr %end[%length] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  llvm.return %new_end : !llvm.ptr
}

llvm.func @__stratir_append_text(%end: !llvm.ptr, %text: !llvm.ptr) -> !llvm.ptr {
  %unused = arith.constant 0 : i64
  %new_end = llvm.call @__stratir_append_integer(%end, %text, %unused) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  llvm.return %new_end : !llvm.ptr
}

// Writes the element at `at` to `text`, which has room for 512 bytes. The first byte is always part of the text, even
// when it is a NUL; a NUL ends the rest.
//
// `kind` is the code of the element's scalars (`Kind` in src/runtime/wrappers.rs). `formats` holds a printf format
// for each scalar of the element, each ended by a NUL, and then an empty one.
llvm.func @__stratir_format_element(%text: !llvm.ptr, %kind: i32, %formats: !llvm.ptr, %at: !llvm.ptr) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %nul = arith.constant 0 : i8
  cf.br ^scalar(%text, %formats, %c0 : !llvm.ptr, !llvm.ptr, i64)

^scalar(%end: !llvm.ptr, %format: !llvm.ptr, %i: i64):
  %at8 = llvm.getelementptr %at[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %at16 = llvm.getelementptr %at[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i16
  %at32 = llvm.getelementptr %at[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %at64 = llvm.getelementptr %at[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  cf.switch %kind : i32, [default: ^f64, 0: ^i8, 1: ^i16, 2: ^i32, 3: ^i64, 4: ^f16, 5: ^bf16, 6: ^f32]

^i8:
  %i8 = llvm.load %at8 : !llvm.ptr -> i8
  %from_i8 = arith.extsi %i8 : i8 to i64
  cf.br ^integer(%from_i8 : i64)
^i16:
  %i16 = llvm.load %at16 : !llvm.ptr -> i16
  %from_i16 = arith.extsi %i16 : i16 to i64
  cf.br ^integer(%from_i16 : i64)
^i32:
  %i32 = llvm.load %at32 : !llvm.ptr -> i32
  %from_i32 = arith.extsi %i32 : i32 to i64
  cf.br ^integer(%from_i32 : i64)
^i64:
  %i64 = llvm.load %at64 : !llvm.ptr -> i64
  cf.br ^integer(%i64 : i64)
^integer(%integer: i64):
  %past_integer = llvm.call @__stratir_append_integer(%end, %format, %integer)
    : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  cf.br ^next(%past_integer : !llvm.ptr)

^f16:
  %f16 = llvm.load %at16 : !llvm.ptr -> i16
  %from_f16 = llvm.call @__stratir_widen_f16(%f16) : (i16) -> f64
  cf.br ^float(%from_f16 : f64)
^bf16:
  %bf16 = llvm.load %at16 : !llvm.ptr -> i16
  %from_bf16 = llvm.call @__stratir_widen_bf16(%bf16) : (i16) -> f64
  cf.br ^float(%from_bf16 : f64)
^f32:
  %f32 = llvm.load %at32 : !llvm.ptr -> f32
  %from_f32 = arith.extf %f32 : f32 to f64
  cf.br ^float(%from_f32 : f64)
^f64:
  %f64 = llvm.load %at64 : !llvm.ptr -> f64
  cf.br ^float(%f64 : f64)
^float(%float: f64):
  %past_float = llvm.call @__stratir_append_float(%end, %format, %float) : (!llvm.ptr, !llvm.ptr, f64) -> !llvm.ptr
  cf.br ^next(%past_float : !llvm.ptr)

^next(%new_end: !llvm.ptr):
  %length = llvm.call @strlen(%format) : (!llvm.ptr) -> i64
  %skipped = arith.addi %length, %c1 : i64
  %next_format = llvm.getelementptr %format[%skipped] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %first = llvm.load %next_format : !llvm.ptr -> i8
  %more = arith.cmpi ne, %first, %nul : i8
  %next_i = arith.addi %i, %c1 : i64
  cf.cond_br %more, ^scalar(%new_end, %next_format, %next_i : !llvm.ptr, !llvm.ptr, i64), ^done
^done:
  llvm.return
}

llvm.mlir.global private constant @__stratir_first_item("%lld\00")
llvm.mlir.global private constant @__stratir_next_item(", %lld\00")

// Appends `count` sizes, starting at dimension `first`. The strides follow the sizes, so this lists those too.
llvm.func @__stratir_append_list(%start: !llvm.ptr, %memref: !llvm.ptr, %first: i64, %count: i64) -> !llvm.ptr {
  %c1 = arith.constant 1 : i64
  %first_format = llvm.mlir.addressof @__stratir_first_item : !llvm.ptr
  %next_format = llvm.mlir.addressof @__stratir_next_item : !llvm.ptr
  %last = arith.addi %first, %count : i64
  %list:2 = scf.for %dim = %first to %last step %c1
      iter_args(%end = %start, %format = %first_format) -> (!llvm.ptr, !llvm.ptr) : i64 {
    %item = llvm.call @__stratir_size(%memref, %dim) : (!llvm.ptr, i64) -> i64
    %new_end = llvm.call @__stratir_append_integer(%end, %format, %item) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
    scf.yield %new_end, %next_format : !llvm.ptr, !llvm.ptr
  }
  llvm.return %list#0 : !llvm.ptr
}

llvm.mlir.global private constant @__stratir_layout_head("base@ = %#llx rank = %lld offset = %lld sizes = [\00")
llvm.mlir.global private constant @__stratir_layout_middle("] strides = [\00")
llvm.mlir.global private constant @__stratir_layout_tail("]\00")

// Describes where a memref lies, in a string that the caller frees.
llvm.func @__stratir_format_layout(%rank: i64, %memref: !llvm.ptr) -> !llvm.ptr {
  %c0 = arith.constant 0 : i64
  %head = llvm.mlir.addressof @__stratir_layout_head : !llvm.ptr
  %middle = llvm.mlir.addressof @__stratir_layout_middle : !llvm.ptr
  %tail = llvm.mlir.addressof @__stratir_layout_tail : !llvm.ptr

  // A number takes at most 20 bytes and its separator two.
  %fixed_room = arith.constant 128 : i64
  %room_per_dim = arith.constant 44 : i64
  %list_room = arith.muli %rank, %room_per_dim : i64
  %room = arith.addi %list_room, %fixed_room : i64
  %text = llvm.call @malloc(%room) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %text : !llvm.ptr to i64
  %out_of_memory = arith.cmpi eq, %address, %c0 : i64
  scf.if %out_of_memory {
    llvm.call @abort() : () -> ()
  }

  %aligned = llvm.call @__stratir_element(%memref, %c0, %c0) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %base = llvm.ptrtoint %aligned : !llvm.ptr to i64
  %offset = llvm.call @__stratir_offset(%memref) : (!llvm.ptr) -> i64
  %length = llvm.call @sprintf(%text, %head, %base, %rank, %offset) vararg(!llvm.func<i32 (ptr, ptr, ...)>)
    : (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> i32
  %0 = llvm.getelementptr %text[%length] : (!llvm.ptr, i32) -> !llvm.ptr, i8
  %1 = llvm.call @__stratir_append_list(%0, %memref, %c0, %rank) : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  %2 = llvm.call @__stratir_append_text(%1, %middle) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %3 = llvm.call @__stratir_append_list(%2, %memref, %rank, %rank) : (!llvm.ptr, !llvm.ptr, i64, i64) -> !llvm.ptr
  %4 = llvm.call @__stratir_append_text(%3, %tail) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.return %text : !llvm.ptr
}
