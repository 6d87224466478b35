// RUN: opt --allow-unregistered-dialect
// RUN: opt --allow-unregistered-dialect --mlir-print-local-scope

// The aliases of the input are not kept. Maps, sets and long tuples get new ones.
!word = i32
!pair = tuple<!word, !word>
!long = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1>
#answer = 42 : !word
#swap = affine_map<(i, j) -> (j, i)>
#both = [#answer, #swap]
#never_used = affine_map<(i) -> (i + 1)>
#positive = affine_set<(i) : (i - 1 >= 0)>

func.func private @f(!pair, memref<2x3xf32, #swap>) -> !long attributes {my.both = #both}

// An alias may be defined between ops.
#halve = affine_map<(i) -> (i floordiv 2)>
"my.op"() {a = #positive, b = #halve, c = affine_map<(a, b) -> (b, a)>} : () -> ()
