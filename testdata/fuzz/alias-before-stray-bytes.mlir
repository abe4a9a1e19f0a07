#l = loc("a")
t.a #lé
