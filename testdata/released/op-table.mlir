{
  matmul = {dram_results, why = "its kernel is slow with a result in L1"},
  "my.lookup" = {kind = "movement", passes = 2, partial = [0], row_major = [0], dram_operands = [0],
                 scratch = 4096, scratch_tiles = 0, inputs = 1},
  "my.scale" = {kind = "elementwise", reusable = [0]},
  "my.update" = {kind = "movement", in_place = [0]},
  "my.iota" = {kind = "movement", constant}
}
