// RUN: opt --loop-invariant-code-motion

func.func private @use(index)

// Each op leaves as many loops as it can, and stays within a branch.
func.func @nest(%n: index, %go: i1, %m: memref<?xindex>) {
  affine.for %i = 0 to %n {
    scf.forall (%j) in (%n) {
      %a = arith.muli %n, %n : index
      %b = arith.addi %a, %i : index
      %c = arith.addi %b, %j : index
      %d = memref.load %m[%a] : memref<?xindex>
      %e = scf.if %go -> index {
        %f = arith.subi %a, %n : index
        scf.yield %f : index
      } else {
        scf.yield %b : index
      }
      scf.if %go {
        affine.for %k = 0 to 4 {
          %g = arith.xori %a, %n : index
          func.call @use(%g) : (index) -> ()
        }
      }
    }
  }
  return
}

func.func @may_fail(%n: index, %v: vector<2xi8>, %t: tensor<4xi8>) {
  affine.for %i = 0 to %n {
    %one = arith.constant 1 : index
    %minus = arith.constant -1 : index
    %good = arith.constant dense<[2, 3]> : vector<2xi8>
    %bad = arith.constant dense<[2, 0]> : vector<2xi8>
    %0 = arith.remui %n, %minus : index
    %1 = arith.remsi %n, %minus : index
    %2 = index.floordivs %one, %n
    %3 = arith.divsi %v, %good : vector<2xi8>
    %4 = arith.divsi %v, %bad : vector<2xi8>
    %5 = affine.apply affine_map<()[s] -> (s mod 4)>()[%n]
    %6 = affine.apply affine_map<()[s, t] -> (t mod s)>()[%n, %one]
    %7 = tensor.extract %t[%one] : tensor<4xi8>
    %8 = tensor.extract %t[%n] : tensor<4xi8>
    scf.for %j = %one to %n step %one {}
    scf.for %j = %one to %n step %n {}
    scf.while : () -> () {
      %more = arith.cmpi eq, %n, %one : index
      scf.condition(%more)
    } do {
      scf.yield
    }
  }
  return
}
