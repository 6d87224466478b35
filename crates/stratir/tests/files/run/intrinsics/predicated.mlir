// RUN: run
// RUN: run -O3

!i = vector<4xi32>
!f = vector<4xf32>
!m = vector<4xi1>

// Lanes 0 and 2 are active. The inactive lanes of %b would make a division trap.
func.func @integers(%a: !i, %b: !i, %m: !m, %n: i32) {
  %none = arith.constant dense<0> : !i
  %start = arith.constant 6 : i32
  %sub = "llvm.intr.vp.sub"(%a, %b, %m, %n) : (!i, !i, !m, i32) -> !i
  %sub_ = "llvm.intr.vp.merge"(%m, %sub, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %sub_ : !i
  %sdiv = "llvm.intr.vp.sdiv"(%a, %b, %m, %n) : (!i, !i, !m, i32) -> !i
  %sdiv_ = "llvm.intr.vp.merge"(%m, %sdiv, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %sdiv_ : !i
  %urem = "llvm.intr.vp.urem"(%a, %b, %m, %n) : (!i, !i, !m, i32) -> !i
  %urem_ = "llvm.intr.vp.merge"(%m, %urem, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %urem_ : !i
  %ashr = "llvm.intr.vp.ashr"(%a, %b, %m, %n) : (!i, !i, !m, i32) -> !i
  %ashr_ = "llvm.intr.vp.merge"(%m, %ashr, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %ashr_ : !i
  %smin = "llvm.intr.vp.smin"(%a, %b, %m, %n) : (!i, !i, !m, i32) -> !i
  %smin_ = "llvm.intr.vp.merge"(%m, %smin, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %smin_ : !i
  %f = "llvm.intr.vp.sitofp"(%a, %m, %n) : (!i, !m, i32) -> !f
  %back = "llvm.intr.vp.fptosi"(%f, %m, %n) : (!f, !m, i32) -> !i
  %back_ = "llvm.intr.vp.merge"(%m, %back, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %back_ : !i
  %all_add = "llvm.intr.vp.reduce.add"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_add : i32
  %all_mul = "llvm.intr.vp.reduce.mul"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_mul : i32
  %all_and = "llvm.intr.vp.reduce.and"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_and : i32
  %all_or = "llvm.intr.vp.reduce.or"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_or : i32
  %all_xor = "llvm.intr.vp.reduce.xor"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_xor : i32
  %all_smax = "llvm.intr.vp.reduce.smax"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_smax : i32
  %all_smin = "llvm.intr.vp.reduce.smin"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_smin : i32
  %all_umax = "llvm.intr.vp.reduce.umax"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_umax : i32
  %all_umin = "llvm.intr.vp.reduce.umin"(%start, %a, %m, %n) : (i32, !i, !m, i32) -> i32
  vector.print %all_umin : i32
  return
}

func.func @floats(%a: !f, %b: !f, %m: !m, %n: i32) {
  %none = arith.constant dense<0.0> : !f
  %start = arith.constant 0.5 : f32
  %fneg = "llvm.intr.vp.fneg"(%a, %m, %n) : (!f, !m, i32) -> !f
  %fneg_ = "llvm.intr.vp.merge"(%m, %fneg, %none, %n) : (!m, !f, !f, i32) -> !f
  vector.print %fneg_ : !f
  %frem = "llvm.intr.vp.frem"(%a, %b, %m, %n) : (!f, !f, !m, i32) -> !f
  %frem_ = "llvm.intr.vp.merge"(%m, %frem, %none, %n) : (!m, !f, !f, i32) -> !f
  vector.print %frem_ : !f
  %fma = "llvm.intr.vp.fma"(%a, %b, %a, %m, %n) : (!f, !f, !f, !m, i32) -> !f
  %fma_ = "llvm.intr.vp.merge"(%m, %fma, %none, %n) : (!m, !f, !f, i32) -> !f
  vector.print %fma_ : !f
  %all_fadd = "llvm.intr.vp.reduce.fadd"(%start, %a, %m, %n) : (f32, !f, !m, i32) -> f32
  vector.print %all_fadd : f32
  %all_fmul = "llvm.intr.vp.reduce.fmul"(%start, %a, %m, %n) : (f32, !f, !m, i32) -> f32
  vector.print %all_fmul : f32
  %all_fmax = "llvm.intr.vp.reduce.fmax"(%start, %a, %m, %n) : (f32, !f, !m, i32) -> f32
  vector.print %all_fmax : f32
  %all_fmin = "llvm.intr.vp.reduce.fmin"(%start, %a, %m, %n) : (f32, !f, !m, i32) -> f32
  vector.print %all_fmin : f32
  return
}

func.func @memory(%a: !i, %m: !m, %n: i32) {
  %none = arith.constant dense<0> : !i
  %p = llvm.alloca %n x !i : (i32) -> !llvm.ptr
  %steps = llvm.intr.stepvector : vector<8xi32>
  llvm.store %steps, %p {alignment = 4} : vector<8xi32>, !llvm.ptr
  %last = llvm.getelementptr %p[7] : (!llvm.ptr) -> !llvm.ptr, i32
  %stride = arith.constant -4 : i32
  %near = "llvm.intr.vp.load"(%p, %m, %n) : (!llvm.ptr, !m, i32) -> !i
  %near_ = "llvm.intr.vp.merge"(%m, %near, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %near_ : !i
  %far = "llvm.intr.experimental.vp.strided.load"(%last, %stride, %m, %n) : (!llvm.ptr, i32, !m, i32) -> !i
  %far_ = "llvm.intr.vp.merge"(%m, %far, %none, %n) : (!m, !i, !i, i32) -> !i
  vector.print %far_ : !i
  "llvm.intr.vp.store"(%a, %p, %m, %n) : (!i, !llvm.ptr, !m, i32) -> ()
  "llvm.intr.experimental.vp.strided.store"(%a, %last, %stride, %m, %n) : (!i, !llvm.ptr, i32, !m, i32) -> ()
  %all = llvm.load %p {alignment = 4} : !llvm.ptr -> vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

func.func @main() {
  %a = arith.constant dense<[-20, 100, 7, -100]> : !i
  %b = arith.constant dense<[3, 0, 2, 0]> : !i
  %m = arith.constant dense<[true, false, true, true]> : !m
  %n = arith.constant 3 : i32
  call @integers(%a, %b, %m, %n) : (!i, !i, !m, i32) -> ()
  %x = arith.sitofp %a : !i to !f
  %y = arith.sitofp %b : !i to !f
  call @floats(%x, %y, %m, %n) : (!f, !f, !m, i32) -> ()
  call @memory(%a, %m, %n) : (!i, !m, i32) -> ()
  return
}
