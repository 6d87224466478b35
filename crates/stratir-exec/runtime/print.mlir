// Printing memrefs. The exported `printMemref...` functions are generated, and call these.
// An element is described by `kind` and `formats` (see format.mlir), and by its size in `bytes`.

llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @putchar(i32) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
llvm.func @free(!llvm.ptr)
llvm.func @__stratir_offset(!llvm.ptr) -> i64
llvm.func @__stratir_size(!llvm.ptr, i64) -> i64
llvm.func @__stratir_stride(i64, !llvm.ptr, i64) -> i64
llvm.func @__stratir_element(!llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @__stratir_format_element(!llvm.ptr, i32, !llvm.ptr, !llvm.ptr)
llvm.func @__stratir_format_layout(i64, !llvm.ptr) -> !llvm.ptr

// Prints the layout through `title`, a format with one `%s`.
llvm.func @__stratir_print_layout(%title: !llvm.ptr, %rank: i64, %memref: !llvm.ptr) {
  %layout = llvm.call @__stratir_format_layout(%rank, %memref) : (i64, !llvm.ptr) -> !llvm.ptr
  llvm.call @printf(%title, %layout) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  llvm.call @free(%layout) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @__stratir_print_memref(%title: !llvm.ptr, %rank: i64, %memref: !llvm.ptr,
                                  %kind: i32, %formats: !llvm.ptr, %bytes: i64) {
  %c0 = arith.constant 0 : i64
  %open = arith.constant 91 : i32
  %close = arith.constant 93 : i32
  %newline = arith.constant 10 : i32
  %all_streams = llvm.mlir.zero : !llvm.ptr
  llvm.call @__stratir_print_layout(%title, %rank, %memref) : (!llvm.ptr, i64, !llvm.ptr) -> ()

  // The one element of a memref of rank 0 gets brackets too.
  %is_scalar = arith.cmpi eq, %rank, %c0 : i64
  scf.if %is_scalar {
    llvm.call @putchar(%open) : (i32) -> i32
  }
  %offset = llvm.call @__stratir_offset(%memref) : (!llvm.ptr) -> i64
  llvm.call @__stratir_print_slice(%rank, %memref, %kind, %formats, %bytes, %c0, %offset)
    : (i64, !llvm.ptr, i32, !llvm.ptr, i64, i64, i64) -> ()
  scf.if %is_scalar {
    llvm.call @putchar(%close) : (i32) -> i32
  }
  llvm.call @putchar(%newline) : (i32) -> i32
  llvm.call @fflush(%all_streams) : (!llvm.ptr) -> i32
  llvm.return
}

llvm.mlir.global private constant @__stratir_element_text("%c%s\00")
llvm.mlir.global private constant @__stratir_between_elements(", %*s\00")
llvm.mlir.global private constant @__stratir_between_rows(", \0A%*s\00")
llvm.mlir.global private constant @__stratir_nothing("\00")

// Prints the dimensions from `dim` on, starting at the element at `offset`.
llvm.func @__stratir_print_slice(%rank: i64, %memref: !llvm.ptr, %kind: i32, %formats: !llvm.ptr, %bytes: i64,
                                 %dim: i64, %offset: i64) {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %text = llvm.alloca %c1 x !llvm.array<512 x i8> : (i64) -> !llvm.ptr
  %is_element = arith.cmpi eq, %dim, %rank : i64
  cf.cond_br %is_element, ^element, ^list

^element:
  %at = llvm.call @__stratir_element(%memref, %offset, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  llvm.call @__stratir_format_element(%text, %kind, %formats, %at) : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
  %format = llvm.mlir.addressof @__stratir_element_text : !llvm.ptr
  %byte = llvm.load %text : !llvm.ptr -> i8
  %first = arith.extui %byte : i8 to i32
  %rest = llvm.getelementptr %text[1] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.call @printf(%format, %first, %rest) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, !llvm.ptr) -> i32
  llvm.return

^list:
  %open = arith.constant 91 : i32
  %close = arith.constant 93 : i32
  %between_elements = llvm.mlir.addressof @__stratir_between_elements : !llvm.ptr
  %between_rows = llvm.mlir.addressof @__stratir_between_rows : !llvm.ptr
  %nothing = llvm.mlir.addressof @__stratir_nothing : !llvm.ptr
  %size = llvm.call @__stratir_size(%memref, %dim) : (!llvm.ptr, i64) -> i64
  %stride = llvm.call @__stratir_stride(%rank, %memref, %dim) : (i64, !llvm.ptr, i64) -> i64
  %next = arith.addi %dim, %c1 : i64
  %indent = arith.trunci %next : i64 to i32
  %innermost = arith.cmpi eq, %next, %rank : i64
  %separator = llvm.select %innermost, %between_elements, %between_rows : i1, !llvm.ptr

  llvm.call @putchar(%open) : (i32) -> i32
  scf.for %i = %c0 to %size step %c1 : i64 {
    %follows = arith.cmpi ne, %i, %c0 : i64
    scf.if %follows {
      llvm.call @printf(%separator, %indent, %nothing) vararg(!llvm.func<i32 (ptr, ...)>)
        : (!llvm.ptr, i32, !llvm.ptr) -> i32
    }
    %distance = arith.muli %i, %stride : i64
    %item = arith.addi %offset, %distance : i64
    llvm.call @__stratir_print_slice(%rank, %memref, %kind, %formats, %bytes, %next, %item)
      : (i64, !llvm.ptr, i32, !llvm.ptr, i64, i64, i64) -> ()
  }
  llvm.call @putchar(%close) : (i32) -> i32
  llvm.return
}
