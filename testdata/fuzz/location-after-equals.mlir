t.a k = loc("a")
t.b
