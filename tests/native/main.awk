# Adds @run to a module as mlir-opt prints it. @run calls @main, on tensors or on buffers, with fixed
# pseudo-random data, and prints a checksum of each result and then of each argument. With `timed`
# it first prints the seconds that the call took.

# Finds the tensor or memref types in the text, and returns how many there are.
function find_types(text, shapes,    n) {
    while (match(text, /(tensor|memref)<[0-9a-z]*>/)) {
        kind = substr(text, RSTART, 6)
        shapes[++n] = substr(text, RSTART + 7, RLENGTH - 8)
        text = substr(text, RSTART + RLENGTH)
    }
    return n + 0
}

# Defines NAME_flat, which has all the elements of the buffer NAME, and sets `element`.
function flatten(name, shape,    dims, n, count) {
    n = split(shape, dims, "x")
    element = dims[n]
    for (count = 1; --n > 0;)
        count *= dims[n]
    elements[element]
    print name "_count = arith.constant " count " : index"
    print name "_flat = memref.reinterpret_cast " name " to offset: [0], sizes: [" name "_count], " \
          "strides: [1] : memref<" shape "> to memref<?x" element ">"
}

function print_checksum(name) {
    print "func.call @checksum_" element "(" name "_flat) : (memref<?x" element ">) -> ()"
}

function for_each_element(type) {
    print "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index"
    print "%factor = arith.constant 1664525 : i32\n%c24 = arith.constant 24 : i32"
    print "%count = memref.dim %data, %c0 : memref<?x" type ">"
    print "%last = scf.for %i = %c0 to %count step %c1 iter_args(%state = %seed) -> i32 {"
    print "%scaled = arith.muli %state, %factor : i32"
}

# Elements of every type get values from -128 to 127.
function print_helpers(type,    bits, to_element, from_element) {
    bits = substr(type, 2) + 0
    to_element = type == "f32" ? "sitofp" : bits < 32 ? "trunci" : "bitcast"
    from_element = bits < 32 ? "extsi" : "bitcast"
    print "func.func private @fill_" type "(%data: memref<?x" type ">, %seed: i32) {"
    for_each_element(type)
    print "%step = arith.constant 1013904223 : i32\n%next = arith.addi %scaled, %step : i32"
    print "%top = arith.shrsi %next, %c24 : i32\n%value = arith." to_element " %top : i32 to " type
    print "memref.store %value, %data[%i] : memref<?x" type ">\nscf.yield %next : i32\n}\nreturn\n}"

    print "func.func private @checksum_" type "(%data: memref<?x" type ">) {\n%seed = arith.constant 1 : i32"
    for_each_element(type)
    print "%value = memref.load %data[%i] : memref<?x" type ">"
    print "%bits = arith." from_element " %value : " type " to i32\n%next = arith.addi %scaled, %bits : i32"
    print "%high = arith.shrui %next, %c24 : i32\n%mixed = arith.xori %next, %high : i32"
    print "scf.yield %mixed : i32\n}\nvector.print %last : i32\nreturn\n}"
}

function print_run(    i, name, shape, operands, inputs, outputs, call) {
    print "func.func @run() {"
    for (i = 1; i <= argument_count; i++) {
        name = "%a" i
        shape = argument_shapes[i]
        print name " = memref.alloc() : memref<" shape ">\n" name "_seed = arith.constant " i * 7919 " : i32"
        flatten(name, shape)
        print "func.call @fill_" element "(" name "_flat, " name "_seed) : (memref<?x" element ">, i32) -> ()"
        argument_elements[i] = element
        if (kind == "tensor")
            print name "_tensor = bufferization.to_tensor " name " restrict : memref<" shape "> to tensor<" shape ">"
        operands = operands (i > 1 ? ", " : "") name (kind == "tensor" ? "_tensor" : "")
        inputs = inputs (i > 1 ? ", " : "") kind "<" shape ">"
    }
    for (i = 1; i <= result_count; i++)
        outputs = outputs (i > 1 ? ", " : "") kind "<" result_shapes[i] ">"
    call = "func.call @main(" operands ") : (" inputs ") -> (" outputs ")"
    if (timed)
        print "%start = func.call @rtclock() : () -> f64"
    print (result_count ? "%r:" result_count " = " : "") call
    if (timed)
        print "%end = func.call @rtclock() : () -> f64\n%time = arith.subf %end, %start : f64\nvector.print %time : f64"
    for (i = 1; i <= result_count; i++) {
        name = "%r" i
        shape = "<" result_shapes[i] ">"
        print name " = memref.alloc() : memref" shape
        if (kind == "tensor")
            print "bufferization.materialize_in_destination %r#" i - 1 " in writable " name \
                  " : (tensor" shape ", memref" shape ") -> ()"
        else
            print "memref.copy %r#" i - 1 ", " name " : memref" shape " to memref" shape
        flatten(name, result_shapes[i])
        print_checksum(name)
    }
    for (i = 1; i <= argument_count; i++) {
        element = argument_elements[i]
        print_checksum("%a" i)
    }
    print "return\n}" (timed ? "\nfunc.func private @rtclock() -> f64" : "")
    for (element in elements)
        print_helpers(element)
}

/func\.func @main\(/ {
    split($0, sides, " -> ")
    argument_count = find_types(sides[1], argument_shapes)
    result_count = find_types(sides[2], result_shapes)
}

/^}/ { print_run() }

{ print }
