func.func @f() {
  t.a :   return
}
