// ROUND-TRIP
module {
  func.func @all(%arg0: index, %arg1: index, %arg2: i16, %arg3: ui8) {
    %0 = index.add %arg0, %arg1
    %1 = index.sub %arg0, %arg1
    %2 = index.mul %arg0, %arg1
    %3 = index.divs %arg0, %arg1
    %4 = index.divu %arg0, %arg1
    %5 = index.ceildivs %arg0, %arg1
    %6 = index.ceildivu %arg0, %arg1
    %7 = index.floordivs %arg0, %arg1
    %8 = index.rems %arg0, %arg1
    %9 = index.remu %arg0, %arg1
    %10 = index.maxs %arg0, %arg1
    %11 = index.maxu %arg0, %arg1
    %12 = index.mins %arg0, %arg1
    %13 = index.minu %arg0, %arg1
    %14 = index.shl %arg0, %arg1
    %15 = index.shrs %arg0, %arg1
    %16 = index.shru %arg0, %arg1
    %17 = index.and %arg0, %arg1
    %18 = index.or %arg0, %arg1
    %19 = index.xor %arg0, %arg1
    %20 = index.casts %arg2 : i16 to index
    %21 = index.castu %arg0 : index to ui8
    %22 = index.cmp eq(%arg0, %arg1)
    %23 = index.cmp ne(%arg0, %arg1)
    %24 = index.cmp slt(%arg0, %arg1)
    %25 = index.cmp sle(%arg0, %arg1)
    %26 = index.cmp sgt(%arg0, %arg1)
    %27 = index.cmp sge(%arg0, %arg1)
    %28 = index.cmp ult(%arg0, %arg1)
    %29 = index.cmp ule(%arg0, %arg1)
    %30 = index.cmp ugt(%arg0, %arg1)
    %31 = index.cmp uge(%arg0, %arg1)
    %32 = index.sizeof
    %idx-9223372036854775808 = index.constant {tag} -9223372036854775808
    %false = index.bool.constant false
    return
  }
}

