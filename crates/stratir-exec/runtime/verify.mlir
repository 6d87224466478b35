// Comparing memrefs. The exported `verifyMemRef...` functions are generated, and call `__stratir_verify_memref`.
// An element is described by `kind` and `formats` (see format.mlir), and by its size in `bytes`.

llvm.func @dprintf(i32, !llvm.ptr, ...) -> i32
llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32
llvm.func @free(!llvm.ptr)
llvm.func @__stratir_offset(!llvm.ptr) -> i64
llvm.func @__stratir_size(!llvm.ptr, i64) -> i64
llvm.func @__stratir_stride(i64, !llvm.ptr, i64) -> i64
llvm.func @__stratir_element(!llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @__stratir_format_element(!llvm.ptr, i32, !llvm.ptr, !llvm.ptr)
llvm.func @__stratir_format_layout(i64, !llvm.ptr) -> !llvm.ptr

llvm.mlir.global private constant @__stratir_two_layouts("%s%s\00")

// Counts the elements that differ, and reports the first ten on standard error.
// When the layouts differ, it reports those and gives -1.
llvm.func @__stratir_verify_memref(%rank: i64, %actual: !llvm.ptr, %expected_rank: i64, %expected: !llvm.ptr,
                                   %kind: i32, %formats: !llvm.ptr, %bytes: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %same_rank = arith.cmpi eq, %rank, %expected_rank : i64
  cf.cond_br %same_rank, ^layouts, ^mismatch

  // The offset, the sizes and the strides lie one after another.
^layouts:
  %equal = arith.constant 0 : i32
  %c8 = arith.constant 8 : i64
  %c16 = arith.constant 16 : i64
  %list_bytes = arith.muli %rank, %c16 : i64
  %layout_bytes = arith.addi %list_bytes, %c8 : i64
  %actual_layout = llvm.getelementptr %actual[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %expected_layout = llvm.getelementptr %expected[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %order = llvm.call @memcmp(%actual_layout, %expected_layout, %layout_bytes) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %same_layout = arith.cmpi eq, %order, %equal : i32
  cf.cond_br %same_layout, ^elements, ^mismatch

^elements:
  %offset = llvm.call @__stratir_offset(%actual) : (!llvm.ptr) -> i64
  %errors = llvm.call @__stratir_verify_slice(%rank, %actual, %expected, %kind, %formats, %bytes, %c0, %offset, %c0)
    : (i64, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr, i64, i64, i64, i64) -> i64
  llvm.return %errors : i64

^mismatch:
  %stderr = arith.constant 2 : i32
  %failure = arith.constant -1 : i64
  %format = llvm.mlir.addressof @__stratir_two_layouts : !llvm.ptr
  %left = llvm.call @__stratir_format_layout(%rank, %actual) : (i64, !llvm.ptr) -> !llvm.ptr
  %right = llvm.call @__stratir_format_layout(%expected_rank, %expected) : (i64, !llvm.ptr) -> !llvm.ptr
  llvm.call @dprintf(%stderr, %format, %left, %right) vararg(!llvm.func<i32 (i32, ptr, ...)>)
    : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  llvm.call @free(%left) : (!llvm.ptr) -> ()
  llvm.call @free(%right) : (!llvm.ptr) -> ()
  llvm.return %failure : i64
}

llvm.mlir.global private constant @__stratir_difference("%c%s != %c%s offset = %lld\0A\00")

// Adds to `errors` the differences in the dimensions from `dim` on, starting at the element at `offset`.
llvm.func @__stratir_verify_slice(%rank: i64, %actual: !llvm.ptr, %expected: !llvm.ptr, %kind: i32,
                                  %formats: !llvm.ptr, %bytes: i64, %dim: i64, %offset: i64, %errors: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %left = llvm.alloca %c1 x !llvm.array<512 x i8> : (i64) -> !llvm.ptr
  %right = llvm.alloca %c1 x !llvm.array<512 x i8> : (i64) -> !llvm.ptr
  %is_element = arith.cmpi eq, %dim, %rank : i64
  cf.cond_br %is_element, ^element, ^list

^list:
  %size = llvm.call @__stratir_size(%actual, %dim) : (!llvm.ptr, i64) -> i64
  %stride = llvm.call @__stratir_stride(%rank, %actual, %dim) : (i64, !llvm.ptr, i64) -> i64
  %next = arith.addi %dim, %c1 : i64
  %total = scf.for %i = %c0 to %size step %c1 iter_args(%so_far = %errors) -> (i64) : i64 {
    %distance = arith.muli %i, %stride : i64
    %item = arith.addi %offset, %distance : i64
    %sum = llvm.call @__stratir_verify_slice(%rank, %actual, %expected, %kind, %formats, %bytes, %next, %item, %so_far)
      : (i64, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr, i64, i64, i64, i64) -> i64
    scf.yield %sum : i64
  }
  llvm.return %total : i64

^element:
  %a = llvm.call @__stratir_element(%actual, %offset, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %b = llvm.call @__stratir_element(%expected, %offset, %bytes) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  %agree = llvm.call @__stratir_elements_agree(%kind, %bytes, %a, %b) : (i32, i64, !llvm.ptr, !llvm.ptr) -> i1
  cf.cond_br %agree, ^same, ^different
^same:
  llvm.return %errors : i64
^different:
  %limit = arith.constant 10 : i64
  %report = arith.cmpi slt, %errors, %limit : i64
  scf.if %report {
    %stderr = arith.constant 2 : i32
    %format = llvm.mlir.addressof @__stratir_difference : !llvm.ptr
    llvm.call @__stratir_format_element(%left, %kind, %formats, %a) : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
    llvm.call @__stratir_format_element(%right, %kind, %formats, %b) : (!llvm.ptr, i32, !llvm.ptr, !llvm.ptr) -> ()
    %left_byte = llvm.load %left : !llvm.ptr -> i8
    %right_byte = llvm.load %right : !llvm.ptr -> i8
    %left_first = arith.extui %left_byte : i8 to i32
    %right_first = arith.extui %right_byte : i8 to i32
    %left_rest = llvm.getelementptr %left[1] : (!llvm.ptr) -> !llvm.ptr, i8
    %right_rest = llvm.getelementptr %right[1] : (!llvm.ptr) -> !llvm.ptr, i8
    llvm.call @dprintf(%stderr, %format, %left_first, %left_rest, %right_first, %right_rest, %offset)
      vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, i32, !llvm.ptr, i32, !llvm.ptr, i64) -> i32
  }
  %one_more = arith.addi %errors, %c1 : i64
  llvm.return %one_more : i64
}

// An f32 or an f64 must be close, a complex number equal, and anything else the same bits.
llvm.func @__stratir_elements_agree(%kind: i32, %bytes: i64, %actual: !llvm.ptr, %expected: !llvm.ptr) -> i1 {
  %c4 = arith.constant 4 : i64
  %c8 = arith.constant 8 : i64
  cf.switch %kind : i32, [default: ^bits, 6: ^f32, 7: ^f64]

^bits:
  %equal = arith.constant 0 : i32
  %order = llvm.call @memcmp(%actual, %expected, %bytes) : (!llvm.ptr, !llvm.ptr, i64) -> i32
  %same_bits = arith.cmpi eq, %order, %equal : i32
  llvm.return %same_bits : i1

  // Both parts are loaded the same way: a real number is its own last part.
^f32:
  %tolerance32 = arith.constant 1.0e-6 : f64
  %last32 = arith.subi %bytes, %c4 : i64
  %a32_last_at = llvm.getelementptr %actual[%last32] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %b32_last_at = llvm.getelementptr %expected[%last32] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %a32 = llvm.load %actual : !llvm.ptr -> f32
  %b32 = llvm.load %expected : !llvm.ptr -> f32
  %a32_last = llvm.load %a32_last_at : !llvm.ptr -> f32
  %b32_last = llvm.load %b32_last_at : !llvm.ptr -> f32
  %last32_equal = arith.cmpf oeq, %a32_last, %b32_last : f32
  %a_wide = arith.extf %a32 : f32 to f64
  %b_wide = arith.extf %b32 : f32 to f64
  cf.br ^float(%a_wide, %b_wide, %tolerance32, %last32, %last32_equal : f64, f64, f64, i64, i1)
^f64:
  %tolerance64 = arith.constant 1.0e-12 : f64
  %last64 = arith.subi %bytes, %c8 : i64
  %a64_last_at = llvm.getelementptr %actual[%last64] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %b64_last_at = llvm.getelementptr %expected[%last64] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %a64 = llvm.load %actual : !llvm.ptr -> f64
  %b64 = llvm.load %expected : !llvm.ptr -> f64
  %a64_last = llvm.load %a64_last_at : !llvm.ptr -> f64
  %b64_last = llvm.load %b64_last_at : !llvm.ptr -> f64
  %last64_equal = arith.cmpf oeq, %a64_last, %b64_last : f64
  cf.br ^float(%a64, %b64, %tolerance64, %last64, %last64_equal : f64, f64, f64, i64, i1)

^float(%a: f64, %b: f64, %tolerance: f64, %last: i64, %last_equal: i1):
  %c0 = arith.constant 0 : i64
  %is_real = arith.cmpi eq, %last, %c0 : i64
  cf.cond_br %is_real, ^real, ^complex
^complex:
  %first_equal = arith.cmpf oeq, %a, %b : f64
  %both_equal = arith.andi %first_equal, %last_equal : i1
  llvm.return %both_equal : i1

  // An infinity or a NaN is close to nothing, and makes the difference one too.
^real:
  %infinity = arith.constant 0x7FF0000000000000 : f64
  %difference = arith.subf %a, %b : f64
  %error = llvm.intr.fabs(%difference) : (f64) -> f64
  %scale = llvm.intr.fabs(%b) : (f64) -> f64
  %allowed = arith.mulf %tolerance, %scale : f64
  %within = arith.cmpf ole, %error, %allowed : f64
  %finite = arith.cmpf olt, %error, %infinity : f64
  %close = arith.andi %within, %finite : i1
  llvm.return %close : i1
}
