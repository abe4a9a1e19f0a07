# Writes an int8 TOSA network from a description of one layer a line, such as
#
#     input 1x12x11x3 weights=dense
#     conv kernel=3,3 stride=2,1 pad=0,1,1,1 channels=8 as=a
#     depthwise kernel=3,3 pad=1,1,1,1
#     add with=a
#
# A layer reads the one before it, or the one named by `from`. The last is the network's result, as
# is any that says `result`. `random seed=N layers=N` draws layers. Weights are `arguments`, `dense`
# or `resource`. Scales keep the values spread over all of int8, so that no fault is rounded away.

# The same numbers in every awk: the products stay below 2^53.
function draw(n) {
    state = state * 48271 % 2147483647
    return int(state / 7) % n
}

function option(key, fallback) {
    return key in options ? options[key] : fallback
}

function tensor(shape, element) {
    return "tensor<" shape "x" element ">"
}

function volume(shape,    dims, n, count) {
    count = 1
    for (n = split(shape, dims, "x"); n > 0; n--)
        count *= dims[n]
    return count
}

function spaced(list) {
    gsub(/[,x]/, ", ", list)
    return list
}

function array(key, list) {
    return key " = array<i64: " spaced(list) ">"
}

function define(text, result_type,    name) {
    name = "%" values++
    type[name] = result_type
    body = body "  " name " = " text " -> " result_type "\n"
    return name
}

# `operands` are separated by spaces.
function op(name, operands, attributes, shape, element,    list, n, i, names, types, result) {
    n = split(operands, list, " ")
    for (i = 1; i <= n; i++) {
        names = names (i > 1 ? ", " : "") list[i]
        types = types (i > 1 ? ", " : "") type[list[i]]
    }
    attributes = attributes == "" ? "" : " {" attributes "}"
    result = define("tosa." name " " names attributes " : (" types ")", tensor(shape, element))
    shape_of[result] = shape
    return result
}

function constant(value, result_type) {
    return define("\"tosa.const\"() <{values = " value " : " result_type "}> : ()", result_type)
}

function scalar(value, element) {
    return constant("dense<" value ">", tensor(1, element))
}

function shape_constant(list,    items, n) {
    n = split(list, items, /[,x]/)
    return define("tosa.const_shape {values = dense<[" spaced(list) "]> : " tensor(n, "index") \
                  "} : ()", "!tosa.shape<" n ">")
}

function argument(name, argument_type, attributes) {
    type[name] = argument_type
    arguments = arguments (arguments == "" ? "" : ",\n                ") name ": " argument_type attributes
    return name
}

function weight(shape, element,    n, hex, byte, name) {
    if (weights == "arguments")
        return argument("%w" weight_count++, tensor(shape, element), " {weft.constant}")
    for (n = volume(shape); n > 0; n--) {
        byte = draw(256)
        hex = hex sprintf("%02X", byte) (element == "i8" ? "" : byte < 128 ? "000000" : "FFFFFF")
    }
    if (weights == "dense")
        return constant("dense<\"0x" hex "\">", tensor(shape, element))
    name = "w" weight_count++
    resources = resources (resources == "" ? "" : ",\n") "      " name ": \"0x04000000" hex "\""
    return constant("dense_resource<" name ">", tensor(shape, element))
}

# Divides by about 2^bits, and by a little less in each further channel if there are `channels`.
function rescale(value, bits, from, to, channels, input_zero, output_zero,    i, factors, n) {
    n = channels > 1 ? channels : 1
    for (i = 0; i < n; i++)
        factors = factors (i ? ", " : "") sprintf("%d", 1073741824 + 16777259 * (i % 32))
    return op("rescale", value " " constant("dense<[" factors "]>", tensor(n, "i32")) " " \
              constant("dense<" 30 + bits ">", tensor(n, "i8")) " " scalar(input_zero, from) " " \
              scalar(output_zero, to),
              "input_unsigned = " option("unsigned", "false") ", output_unsigned = false, " \
              "per_channel = " (n > 1 ? "true" : "false") ", rounding_mode = DOUBLE_ROUND, scale32 = true",
              shape_of[value], to)
}

# Back to int8 after a sum of so many products.
function requantize(value, terms, channels) {
    return rescale(value, int(log(74 * sqrt(terms)) / log(2) + 0.8), "i32", "i8", channels, 0, -3)
}

function widen(value) {
    return rescale(value, -4, "i8", "i32", 1, 2, 0)
}

# Sets `kernel` and `window_attributes`, and returns the result's shape less its channels.
function window(    stride, dilation, pad, d, span, shape) {
    split(option("kernel", "1,1"), kernel, ",")
    split(option("stride", "1,1"), stride, ",")
    split(option("dilation", "1,1"), dilation, ",")
    split(option("pad", "0,0,0,0"), pad, ",")
    shape = dim[1]
    for (d = 1; d <= 2; d++) {
        span = dim[d + 1] + pad[2 * d - 1] + pad[2 * d] - (kernel[d] - 1) * dilation[d] - 1
        shape = shape "x" span / stride[d] + 1
    }
    window_attributes = array("pad", option("pad", "0,0,0,0")) ", " array("stride", option("stride", "1,1"))
    return shape "x"
}

function convolution(name,    shape, channels, filter, terms) {
    shape = window()
    terms = kernel[1] * kernel[2]
    if (name == "conv2d") {
        channels = option("channels", dim[4])
        filter = channels "x" kernel[1] "x" kernel[2] "x" dim[4]
        terms *= dim[4]
    } else {
        channels = dim[4] * option("multiplier", 1)
        filter = kernel[1] "x" kernel[2] "x" dim[4] "x" option("multiplier", 1)
    }
    x = op(name, x " " weight(filter, "i8") " " weight(channels, "i32") " " \
           scalar(option("zero", -3), "i8") " " scalar(0, "i8"),
           "acc_type = i32, " array("dilation", option("dilation", "1,1")) ", " window_attributes,
           shape channels, "i32")
    return requantize(x, terms, channels)
}

function pool(name,    shape, average) {
    shape = window()
    average = name == "avg_pool2d"
    return op(name, x (average ? " " scalar(-3, "i8") " " scalar(5, "i8") : ""),
              (average ? "acc_type = i32, " : "") array("kernel", kernel[1] "," kernel[2]) ", " \
              window_attributes, shape dim[4], "i8")
}

function shape_with(axis, extent,    d, shape) {
    for (d = 1; d <= rank; d++)
        shape = shape (d > 1 ? "x" : "") (d == axis + 1 ? extent : dim[d])
    return shape
}

function pad_layer(    by, d, shape) {
    split(options["by"], by, ",")
    for (d = 1; d <= rank; d++)
        shape = shape (d > 1 ? "x" : "") dim[d] + by[2 * d - 1] + by[2 * d]
    return op("pad", x " " shape_constant(options["by"]) " " scalar(option("value", -3), "i8"), "",
              shape, "i8")
}

function transpose(    order, d, shape) {
    split(options["order"], order, ",")
    for (d = 1; d <= rank; d++)
        shape = shape (d > 1 ? "x" : "") dim[order[d] + 1]
    return op("transpose", x, "perms = array<i32: " spaced(options["order"]) ">", shape, "i8")
}

# The nearest pixel is found from half-pixel centres. Bilinear ones start at the first pixel, since
# mlir-opt 22 extrapolates before it, where TOSA repeats it.
function resize(    by, scale, start, offset, shape) {
    by = option("by", 2)
    scale = shape_constant(2 * by ",2," 2 * by ",2")
    start = "bilinear" in options ? 0 : 1 - by
    offset = shape_constant(start "," start) " " shape_constant(start + 2 * by - 2 "," start + 2 * by - 2)
    shape = dim[1] "x" dim[2] * by "x" dim[3] * by "x" dim[4]
    if (!("bilinear" in options))
        return op("resize", x " " scale " " offset, "mode = NEAREST_NEIGHBOR", shape, "i8")
    return rescale(op("resize", x " " scale " " offset, "mode = BILINEAR", shape, "i32"), 4, "i32", "i8", 1, 0, 0)
}

function concat(other,    axis, dims) {
    axis = option("axis", 3)
    split(shape_of[other], dims, "x")
    return op("concat", x " " other, "axis = " axis " : i32", shape_with(axis, dim[axis + 1] + dims[axis + 1]), "i8")
}

function mean(    sum) {
    sum = op("reduce_sum", widen(x), "axis = 1 : i32", shape_with(1, 1), "i32")
    sum = op("reduce_sum", sum, "axis = 2 : i32", dim[1] "x1x1x" dim[4], "i32")
    return rescale(sum, 4 + int(log(dim[2] * dim[3]) / log(2)), "i32", "i8", 1, 0, 0)
}

function matmul(    columns) {
    columns = options["channels"]
    x = op("matmul", x " " weight(dim[1] "x" dim[3] "x" columns, "i8") " " scalar(-3, "i8") " " \
           scalar(0, "i8"), "", shape_with(2, columns), "i32")
    return requantize(x, dim[3], 1)
}

function make_layer(kind, other,    shape) {
    shape = shape_of[x]
    if (kind == "conv" || kind == "depthwise")
        return convolution(kind == "conv" ? "conv2d" : "depthwise_conv2d")
    if (kind == "max_pool" || kind == "avg_pool")
        return pool(kind "2d")
    if (kind == "add" || kind == "sub")
        return rescale(op(kind, widen(x) " " widen(other), "", shape, "i32"), 5, "i32", "i8", 1, 0, 1)
    if (kind == "mul")
        return rescale(op("mul", x " " other " " scalar(0, "i8"), "", shape, "i32"), 6, "i32", "i8", 1, 0, 0)
    if (kind == "clamp")
        return op("clamp", x, "max_val = 127 : i8, min_val = " option("least", -100) " : i8", shape, "i8")
    if (kind == "table")
        return op("table", x " " weight(256, "i8"), "", shape, "i8")
    if (kind == "rescale")
        return rescale(x, 0, "i8", "i8", 1, option("zero", 0), 0)
    if (kind == "cast")
        return op("cast", op("cast", x, "", shape, options["through"]), "", shape, "i8")
    if (kind == "slice")
        return op("slice", x " " shape_constant(options["start"]) " " shape_constant(options["shape"]), "",
                  options["shape"], "i8")
    if (kind == "reshape")
        return op("reshape", x " " shape_constant(options["shape"]), "", options["shape"], "i8")
    if (kind == "reverse")
        return op("reverse", x, "axis = " options["axis"] " : i32", shape, "i8")
    if (kind == "pad")
        return pad_layer()
    if (kind == "transpose")
        return transpose()
    if (kind == "resize")
        return resize()
    if (kind == "concat")
        return concat(other)
    if (kind == "mean")
        return mean()
    if (kind == "matmul")
        return matmul()
    if (kind == "weight") {
        x = weight(options["shape"], "i8")
        shape_of[x] = options["shape"]
        return x
    }
    print "unknown layer: " kind >"/dev/stderr"
    exit failed = 1
}

function layer(line,    words, n, pair) {
    split("", options)
    for (n = split(line, words, " "); n > 1; n--) {
        split(words[n], pair, "=")
        options[pair[1]] = pair[2]
    }
    if (words[1] == "random")
        return random_layers(options["seed"], options["layers"])
    if (words[1] == "input") {
        weights = option("weights", weights)
        x = argument("%input" input_count++, tensor(words[2], "i8"), "")
        shape_of[x] = words[2]
    } else {
        x = "from" in options ? named[options["from"]] : x
        rank = split(shape_of[x], dim, "x")
        x = make_layer(words[1], named[option("with", "")])
    }
    named[option("as", "layer" ++layer_count)] = x
    if ("result" in options)
        results[++result_count] = x
}

# TOSA wants the windows to end exactly at the edge, so the last padding is chosen to make them.
function random_window(is_pool,    d, size, stride, dilation, span, before, after, text) {
    for (d = 1; d <= 2; d++) {
        do {
            size = 1 + draw(4)
            stride = dim[d + 1] < 6 ? 1 : 1 + draw(2) * (1 + int(draw(4) / 3))
            dilation = is_pool || draw(4) ? 1 : 2
            span = (size - 1) * dilation + 1
            before = draw(span)
            after = draw(span + !is_pool)
            span = dim[d + 1] + before + after - span
        } while (span < 0 || span % stride)
        text["kernel"] = text["kernel"] (d > 1 ? "," : "") size
        text["stride"] = text["stride"] (d > 1 ? "," : "") stride
        text["dilation"] = text["dilation"] (d > 1 ? "," : "") dilation
        text["pad"] = text["pad"] (d > 1 ? "," : "") before "," after
    }
    return " kernel=" text["kernel"] " stride=" text["stride"] " dilation=" text["dilation"] " pad=" text["pad"]
}

function random_layer(    choice, skip) {
    split(shape_of[x], dim, "x")
    choice = draw(16)
    if (choice < 3)
        return layer("conv" random_window(0) " channels=" 2 + draw(11))
    if (choice < 5)
        return layer("depthwise" random_window(0) " multiplier=" (dim[4] < 6 ? 1 + draw(2) : 1))
    if (choice < 7)
        return layer((choice == 5 ? "max_pool" : "avg_pool") random_window(1))
    if (choice < 10) {
        named["skip"] = x
        layer("conv channels=" 4 + draw(21))
        layer("depthwise kernel=3,3 pad=1,1,1,1")
        split(shape_of[named["skip"]], skip, "x")
        layer("conv channels=" skip[4] (draw(6) ? "" : " result"))
        return layer((choice == 7 ? "concat axis=" 1 + draw(3) : choice == 8 ? "add" : "mul") " with=skip")
    }
    if (choice == 10)
        return layer("pad by=0,0," draw(3) "," draw(3) "," draw(2) "," draw(2) ",0,0 value=" (draw(2) ? -3 : 9))
    if (choice == 11 && dim[2] > 4)
        return layer("slice start=0," draw(3) ",0,0 shape=" dim[1] "x" dim[2] - 2 "x" dim[3] "x" dim[4])
    if (choice == 12 && dim[2] * dim[3] < 150)
        return layer("resize" (draw(2) ? "" : " bilinear"))
    if (choice == 13)
        return layer("transpose order=0,2,1,3")
    return layer(choice == 14 ? "table" : "clamp")
}

function random_layers(seed, count,    forms) {
    state = 1 + seed * 7919
    draw(2)
    split("arguments dense resource", forms, " ")
    layer("input " (draw(6) ? 1 : 2) "x" 9 + draw(16) "x" 5 + draw(10) "x" 1 + draw(6) " weights=" forms[1 + draw(3)])
    while (count-- > 0)
        random_layer()
}

BEGIN {
    state = 1
    weights = "arguments"
}

NF && $1 !~ /^#/ { layer($0) }

END {
    if (failed)
        exit 1
    if (results[result_count] != x)
        results[++result_count] = x
    for (i = 1; i <= result_count; i++) {
        names = names (i > 1 ? ", " : "") results[i]
        types = types (i > 1 ? ", " : "") type[results[i]]
    }
    print "func.func @main(" arguments ") -> (" types ") {\n" body "  return " names " : " types "\n}"
    if (resources != "")
        print "{-#\n  dialect_resources: {\n    builtin: {\n" resources "\n    }\n  }\n#-}"
}
