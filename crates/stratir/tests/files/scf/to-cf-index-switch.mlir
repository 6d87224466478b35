// RUN: opt --convert-scf-to-cf
// RUN: opt --convert-scf-to-cf=wide-index-switch=true

func.func @small_cases(%n: index, %x: f32, %y: f32) -> f32 {
  %r = scf.index_switch %n -> f32
  case -1 { scf.yield %x : f32 }
  default { scf.yield %y : f32 }
  return %r : f32
}

// In 32 bits the two cases would be the same.
func.func @large_case(%n: index) {
  scf.index_switch %n
  case 1 { scf.yield }
  case 4294967297 { scf.yield }
  default {}
  return
}
