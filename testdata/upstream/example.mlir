!dram = memref<64xi32>
!l1 = memref<64xi32, "l1">
func.func @main(%x: !dram, %y: !dram) attributes {weft.async} {
  %a = memref.alloc() {weft.address = 256, weft.bytes = 256} : !l1
  "weft.copy"(%x, %a) : (!dram, !l1) -> ()
  "weft.wait"() {pending = 0} : () -> ()
  "weft.compute"(%a, %y) {kernel = "tosa.abs", body = @abs, outs = 1} : (!l1, !dram) -> ()
  memref.dealloc %a : !l1
  return
}
func.func private @abs(%t: tensor<64xi32>) -> tensor<64xi32> attributes {weft.kernel} {
  %r = tosa.abs %t : (tensor<64xi32>) -> tensor<64xi32>
  return %r : tensor<64xi32>
}
