// What copies.ir must do, element by element.
func.func @main(%x: memref<8xi32>, %y: memref<8xi8>, %z: memref<2x4xi32>) -> memref<8xi32> {
  %a = memref.alloc() : memref<8xi32>
  memref.copy %x, %a : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 3 {
    %v = affine.load %x[2 * %i] : memref<8xi32>
    affine.store %v, %a[2 * %i + 2] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xi32>
    %byte = arith.trunci %v : i32 to i8
    affine.store %byte, %y[%i] : memref<8xi8>
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %v = affine.load %a[4 + 2 * %i + %j] : memref<8xi32>
      affine.store %v, %z[%j, %i] : memref<2x4xi32>
    }
    %v = affine.load %x[6 + %i] : memref<8xi32>
    affine.store %v, %z[1, 2 + %i] : memref<2x4xi32>
  }
  affine.for %i = 0 to 2 {
    %v = affine.load %z[1, 1 + %i] : memref<2x4xi32>
    affine.store %v, %x[2 + %i] : memref<8xi32>
  }
  return %a : memref<8xi32>
}
