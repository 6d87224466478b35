// RUN: opt --allow-unregistered-dialect --convert-to-llvm

// What cannot be lowered stays valid.
memref.global @spaced : memref<2xi8, strided<[3]>>

func.func @declined(%ok: i1, %huge: vector<4294967296x2xf32>) {
  %spaced = memref.get_global @spaced : memref<2xi8, strided<[3]>>
  %negated = arith.negf %huge : vector<4294967296x2xf32>
  // With no terminator, this block must stay the only one of its region.
  "my.region"() ({
    cf.assert %ok, "no"
    memref.alloca_scope {
      %none = "memref.alloca"() : () -> memref<i8>
    }
  }) : () -> ()
  return
}
