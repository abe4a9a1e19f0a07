t.a
#x = 1
t.b = 2
