#r = dense_resource<%b> : tensor<2xi32>
t.a #r
