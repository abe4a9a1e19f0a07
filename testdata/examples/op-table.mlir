{
  // Changes one fact about ttir.matmul and ttnn.matmul.
  matmul = {dram_results, why = "a matmul into interleaved L1 takes a slow kernel"},
  // Adds an op.
  "my.lookup" = {kind = "movement", partial = [0], scratch = 4096}
}
