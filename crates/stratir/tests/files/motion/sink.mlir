// RUN: opt --control-flow-sink

func.func private @use(index)

func.func @branches(%n: index, %small: i32, %go: i1, %m: memref<?xindex>) {
  %shared = arith.muli %n, %n : index
  %a = arith.addi %shared, %n : index
  %b = arith.divui %a, %n : index
  %loaded = memref.load %m[%n] : memref<?xindex>
  // It is an affine symbol only at the top.
  %symbol = arith.index_cast %small : i32 to index
  scf.index_switch %n
  case 0 {
    func.call @use(%b) : (index) -> ()
    func.call @use(%a) : (index) -> ()
    scf.yield
  }
  default {
    scf.if %go {
      affine.store %loaded, %m[symbol(%symbol)] : memref<?xindex>
      func.call @use(%shared) : (index) -> ()
    }
  }
  return
}
