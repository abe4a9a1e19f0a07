#!/usr/bin/env python3
"""Compares weft with TFLite's reference kernels. It needs TensorFlow, so `make check` does not run it.

    tflite_oracle.py FIRST LAST [TARGET]   tries random models with these seeds, through tests/run-c
    tflite_oracle.py --write               writes the models of testdata/tflite, and their checksums
"""
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import flatbuffers
import numpy as np
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema

TESTS = Path(__file__).resolve().parent.parent
TYPES = {"float32": 0, "int32": 2, "uint8": 3, "int64": 4, "int16": 7, "int8": 9}


class Model:
    """A tensor is its index. TFLite itself finds the shape of each result."""

    def __init__(self, seed, real=False):
        self.rng, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.type = "float32" if real else "int8"
        self.graph = schema.SubGraphT()
        self.graph.tensors, self.graph.operators, self.graph.inputs, self.graph.outputs = [], [], [], []
        self.file = schema.ModelT()
        self.file.version, self.file.subgraphs = 3, [self.graph]
        self.file.buffers, self.file.operatorCodes = [schema.BufferT()], []

    def tensor(self, shape, kind, quantization=None, data=None, axis=0):
        t = schema.TensorT()
        t.name, t.shape, t.type = f"t{len(self.graph.tensors)}", list(shape), TYPES[kind]
        if quantization and kind != "float32":
            q = t.quantization = schema.QuantizationParametersT()
            q.scale, q.quantizedDimension = np.atleast_1d(quantization[0]).astype("float32"), axis
            q.zeroPoint = [quantization[1]] * len(q.scale)
        if data is not None:
            t.buffer = len(self.file.buffers)
            self.file.buffers.append(schema.BufferT())
            self.file.buffers[-1].data = np.frombuffer(np.asarray(data, kind).tobytes(), "uint8")
        self.graph.tensors.append(t)
        return len(self.graph.tensors) - 1

    def shape(self, x):
        return [int(n) for n in self.graph.tensors[x].shape]

    def quantization(self, x):
        q = self.graph.tensors[x].quantization
        return (float(q.scale[0]), int(q.zeroPoint[0])) if q else (1, 0)

    def any_quantization(self, scale):
        return scale * self.rng.uniform(0.6, 1.6), self.rng.choice((-128, self.rng.randint(-30, 30)))

    def input(self, shape, kind=None, quantization=None):
        self.graph.inputs.append(self.tensor(shape, kind or self.type, quantization or self.any_quantization(0.04)))
        return self.graph.inputs[-1]

    def ints(self, values):
        return self.tensor(np.shape(values), "int32", data=values)

    def weights(self, shape, scale, axis=0, zero=0):
        return self.tensor(shape, self.type, (scale, zero), self.numbers.integers(-127, 128, shape), axis)

    def add(self, name, inputs, outputs, options=None, **fields):
        code, op = schema.OperatorCodeT(), schema.OperatorT()
        code.builtinCode, code.version = getattr(schema.BuiltinOperator, name), 1
        code.deprecatedBuiltinCode = min(code.builtinCode, 127)
        op.opcodeIndex, op.inputs, op.outputs = len(self.file.operatorCodes), inputs, outputs
        if options:
            op.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            op.builtinOptions = getattr(schema, options + "OptionsT")()
            vars(op.builtinOptions).update(fields)
        self.file.operatorCodes.append(code)
        self.graph.operators.append(op)
        self.graph.outputs = [x for x in self.graph.outputs if x not in inputs] + outputs

    def op(self, name, inputs, quantization, options=None, kind=None, count=1, **fields):
        outputs = [self.tensor([], kind or self.type, quantization) for _ in range(count)]
        self.add(name, inputs, outputs, options, **fields)
        for x, value in zip(outputs, self.run()[-count:]):
            self.graph.tensors[x].shape = list(value.shape)
        return outputs[0]

    def bytes(self):
        builder = flatbuffers.Builder(0)
        builder.Finish(self.file.Pack(builder), b"TFL3")
        return bytes(builder.Output())

    def run(self):
        """On the data of main.c."""
        tflite = tf.lite.Interpreter(model_content=self.bytes(), experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF)
        tflite.allocate_tensors()
        for i, about in enumerate(tflite.get_input_details()):
            state, values = (i + 1) * 7919, []
            for _ in range(int(np.prod(about["shape"]))):
                state = (state * 1664525 + 1013904223) % 2**32
                values.append(state >> 24)
            tflite.set_tensor(about["index"], np.array(values, "uint8").view("int8").astype(about["dtype"]).reshape(about["shape"]))
        tflite.invoke()
        return [tflite.get_tensor(x) for x in self.graph.outputs]


def checksum(values):
    state = 1
    for value in (values.view("uint32") if values.dtype == "float32" else values).flat:
        state = (state * 1664525 + int(value)) % 2**32
        state ^= state >> 24
    return state - (state >> 31 << 32)


def product(m, name, x, filter_shape, axis, options, extra=(), **fields):
    channels, terms = filter_shape[axis], np.prod(filter_shape) / filter_shape[axis]
    scales = m.numbers.uniform(0.005, 0.02, channels if m.rng.random() < 0.8 else 1)
    scale = m.quantization(x)[0]
    bias = m.tensor([channels], "int32" if m.type == "int8" else m.type, (scales * scale, 0), m.numbers.integers(-5000, 5000, channels))
    weights = m.weights(filter_shape, scales, axis)
    inputs = [*extra, weights, x, bias] if extra else [x, weights, bias if m.rng.random() < 0.7 or name != "FULLY_CONNECTED" else -1]
    fields.setdefault("fusedActivationFunction", m.rng.choice((0, 0, 1, 3)))
    return m.op(name, inputs, m.any_quantization(scale * terms**0.5 * m.rng.choice((2, 2, 2, 0.002))), options, **fields)


def window(m, x, most=4):
    taps = [m.rng.randint(1, min(most, n)) for n in m.shape(x)[1:3]]
    return taps, dict(padding=m.rng.randint(0, 1), strideH=m.rng.randint(1, 3), strideW=m.rng.randint(1, 2))


def dilated(m, x):
    taps, fields = window(m, x)
    for key, tap, size in zip(("dilationHFactor", "dilationWFactor"), taps, m.shape(x)[1:3]):
        fields[key] = 2 if 2 * tap <= size and m.rng.random() < 0.3 else 1
    return taps, fields


def image(m):
    return m.input([m.rng.choice((1, 1, 2)), m.rng.randint(2, 9), m.rng.randint(2, 9), m.rng.choice((1, 3, 4, 6, 8, 16, 20))])


def layers(m):
    x, pick = image(m), m.rng.choice
    batch, height, width, depth = m.shape(x)
    for groups in (1, 1, 2 - depth % 2):
        taps, fields = dilated(m, x)
        product(m, "CONV_2D", x, [groups * pick((1, 4, 5, 8)), *taps, depth // groups], 0, "Conv2D", **fields)
    for multiplier in (1, pick((2, 3, 4))):
        taps, fields = dilated(m, x)
        product(m, "DEPTHWISE_CONV_2D", x, [1, *taps, depth * multiplier], 3, "DepthwiseConv2D", depthMultiplier=multiplier, **fields)
    taps, fields = window(m, x)
    sizes = [n * s + fields["padding"] * max(t - s, 0) for n, s, t in zip((height, width), (fields["strideH"], fields["strideW"]), taps)]
    channels = pick((2, 4, 7))
    product(m, "TRANSPOSE_CONV", x, [channels, *taps, depth], 0, "TransposeConv", [m.ints([batch, *sizes, channels])], **fields)
    product(m, "FULLY_CONNECTED", x, [pick((3, 8)), depth * width], 0, "FullyConnected")
    product(m, "FULLY_CONNECTED", x, [pick((2, 260)), depth], 0, "FullyConnected", keepNumDims=True)
    for name in ("AVERAGE_POOL_2D", "MAX_POOL_2D"):
        taps, fields = window(m, x, 9)
        m.op(name, [x], m.quantization(x), "Pool2D", filterHeight=taps[0], filterWidth=taps[1], fusedActivationFunction=pick((0, 1)), **fields)
    m.op("AVERAGE_POOL_2D", [x], m.quantization(x), "Pool2D", filterHeight=height, filterWidth=width, padding=1, strideH=1, strideW=1)
    for name in ("MEAN", "MEAN" if m.type == "int8" else "SUM", "REDUCE_MAX"):
        same = name == "REDUCE_MAX" or m.rng.random() < 0.3
        m.op(name, [x, m.ints(pick(([1, 2], [-1], [0, 2], [1])))], m.quantization(x) if same else m.any_quantization(0.05), "Reducer", keepDims=pick((True, False)))
    kind = pick(("int32", "int64"))
    m.op("ARG_MAX", [x, m.ints([pick((1, 3, -1))])], None, "ArgMax", kind, outputType=TYPES[kind])
    m.op("SOFTMAX", [x], (1 / 256, -128), "Softmax", beta=pick((1.0, 0.4)))


def pointwise(m):
    x, pick = image(m), m.rng.choice
    others = [m.input(m.shape(x)), m.input([n if m.rng.random() < 0.5 else 1 for n in m.shape(x)][pick((0, 1, 3)):]),
              m.weights([m.shape(x)[3]], 0.03, zero=4), m.weights([1], 0.03, zero=-7)]
    for other in others:
        for name in ("ADD", "SUB", "MUL"):
            m.op(name, m.rng.sample([x, other], 2), m.any_quantization(0.1), name.title(), fusedActivationFunction=pick((0, 1, 2, 3)))
    for name in ("MAXIMUM", "MINIMUM"):
        m.op(name, [x, m.input(m.shape(x)[pick((0, 2)):], None, m.quantization(x))], m.quantization(x))
    m.op("PRELU", [x, m.weights([1, 1, m.shape(x)[3]], 0.005, zero=-3)], m.any_quantization(0.04))
    for name in ("RELU", "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "HARD_SWISH"):
        m.op(name, [x], m.any_quantization(0.03))
    m.op("LEAKY_RELU", [x], m.any_quantization(0.04), "LeakyRelu", alpha=0.2)
    m.op("LOGISTIC", [x], (1 / 256, -128))
    m.op("TANH", [x], (1 / 128, 0))
    if m.type == "int8":
        m.op("QUANTIZE", [x], m.any_quantization(0.04))
        m.op("QUANTIZE", [x], (0.05, 120), kind="uint8")
        m.op("DEQUANTIZE", [x], None, kind="float32")
        m.op("QUANTIZE", [m.input([40], "float32")], (pick((2, 0.7)), 3))
        m.op("QUANTIZE", [m.input([40], "uint8", (0.01, 128))], (pick((0.01, 0.013)), 0))


def moves(m):
    x, pick = image(m), m.rng.choice
    q, shape, axis = m.quantization(x), m.shape(x), m.rng.randrange(4)
    twin = m.input(shape, None, q)
    pads = [[m.rng.randint(0, min(2, n - 1)) for _ in range(2)] for n in shape]
    m.op("PAD", [x, m.ints(pads)], q, "Pad")
    m.op("PADV2", [x, m.ints(pads), m.weights([1], q[0], zero=q[1])], q, "PadV2")
    m.op("MIRROR_PAD", [x, m.ints(pads)], q, "MirrorPad", mode=pick((0, 1)))
    m.op("CONCATENATION", [x, twin, x], q, "Concatenation", axis=axis - pick((0, 4)))
    m.op("PACK", [x, twin], q, "Pack", valuesCount=2, axis=m.rng.randrange(5))
    m.op("UNPACK", [x], q, "Unpack", count=shape[1], num=shape[1], axis=1)
    parts = 2 - shape[axis] % 2
    m.op("SPLIT", [m.ints(axis), x], q, "Split", count=parts, numSplits=parts)
    m.op("SPLIT_V", [x, m.ints([1, -1]), m.ints(2)], q, "SplitV", count=2, numSplits=2)
    m.op("SLICE", [x, m.ints([0, 1, 0, 0]), m.ints([1, -1, 2, shape[3]])], q, "Slice")
    m.op("STRIDED_SLICE", [x, m.ints([0, -1, 1, 0]), m.ints([1, 0, 99, 0]), m.ints([1, pick((-1, -2)), pick((1, 2)), pick((1, 3))])], q,
         "StridedSlice", beginMask=pick((0, 4)), endMask=pick((8, 10)), shrinkAxisMask=pick((0, 1)))
    m.op("GATHER", [x, m.ints(m.numbers.integers(0, shape[axis], pick(((3,), (2, 2), ()))))], q, "Gather", axis=axis)
    m.op("TRANSPOSE", [x, m.ints(m.rng.sample(range(4), 4))], q, "Transpose")
    m.op("RESHAPE", [x], q, "Reshape", newShape=[-1, shape[3]])
    sizes = m.op("SHAPE", [x], None, "Shape", "int32", outType=TYPES["int32"])
    first = m.op("STRIDED_SLICE", [sizes, m.ints([0]), m.ints([1]), m.ints([1])], None, "StridedSlice", "int32", shrinkAxisMask=1)
    m.op("RESHAPE", [twin, m.op("PACK", [first, m.ints(-1)], None, "Pack", "int32", valuesCount=2, axis=0)], q)
    m.op("SQUEEZE", [m.op("EXPAND_DIMS", [x, m.ints(1)], q, "ExpandDims")], q, "Squeeze", squeezeDims=[1])
    blocks = m.op("SPACE_TO_DEPTH", [m.input([1, 4, 6, 3], None, q)], q, "SpaceToDepth", blockSize=2)
    m.op("DEPTH_TO_SPACE", [m.op("TRANSPOSE", [blocks, m.ints([0, 2, 1, 3])], q, "Transpose")], q, "DepthToSpace", blockSize=2)
    block, edges = [pick((1, 2)), 3], [[1, 1], [0, 3]]
    batches = m.op("SPACE_TO_BATCH_ND", [m.input([2, 4, 6, 3], None, q), m.ints(block), m.ints(edges)], q, "SpaceToBatchND")
    m.op("BATCH_TO_SPACE_ND", [m.op("TILE", [batches, m.ints([1, 2, 1, 2])], q, "Tile"), m.ints(block), m.ints(edges)], q, "BatchToSpaceND")
    batches = m.op("SPACE_TO_BATCH_ND", [m.input([1, 7, 2], None, q), m.ints([4]), m.ints([[5, 0]])], q, "SpaceToBatchND")
    m.op("BATCH_TO_SPACE_ND", [batches, m.ints([2]), m.ints([[0, 1]])], q, "BatchToSpaceND")
    count = m.op("REDUCE_PROD", [m.op("SHAPE", [x], None, "Shape", "int32", outType=TYPES["int32"]), m.ints([0])], None, "Reducer", "int32", keepDims=True)
    m.op("RESHAPE", [twin, count], q)
    m.op("FILL", [m.ints([2, 3]), m.weights([], q[0], zero=q[1])], q, "Fill")
    for name, options in (("RESIZE_BILINEAR", "ResizeBilinear"), ("RESIZE_NEAREST_NEIGHBOR", "ResizeNearestNeighbor")):
        for corners, centres in ((False, False), (True, False), (False, True)):
            size = pick(([2 * shape[1], 2 * shape[2]], [m.rng.randint(1, 13), m.rng.randint(1, 13)]))
            m.op(name, [x, m.ints(size)], q, options, alignCorners=corners, halfPixelCenters=centres)


def classifier(m):
    """The layers of a small MobileNet, with random weights."""
    def convolve(x, channels, taps=1, stride=1, activation=1):
        name, options = ("CONV_2D", "Conv2D") if channels else ("DEPTHWISE_CONV_2D", "DepthwiseConv2D")
        shape = [channels or 1, taps, taps, m.shape(x)[3]]
        y = product(m, name, x, shape, 0 if channels else 3, options, strideH=stride, strideW=stride, depthMultiplier=1, fusedActivationFunction=activation)
        q = m.graph.tensors[y].quantization
        q.scale, q.zeroPoint = [m.quantization(x)[0] * taps * (shape[3] if channels else 1)**0.5], [-128 * activation]
        return y
    x = convolve(m.input([1, 64, 64, 3], None, (1 / 255, -128)), 8, 3, 2)
    for channels, stride in ((16, 2), (16, 1), (24, 2), (24, 1)):
        y = convolve(convolve(convolve(x, 4 * m.shape(x)[3]), 0, 3, stride), channels, activation=0)
        x = y if stride > 1 else m.op("ADD", [x, y], (1.5 * m.quantization(y)[0], 0), "Add")
    x = m.op("MEAN", [x, m.ints([1, 2])], m.quantization(x), "Reducer")
    x = product(m, "FULLY_CONNECTED", x, [10, 24], 0, "FullyConnected", fusedActivationFunction=0)
    m.graph.tensors[x].quantization.scale = [m.quantization(x)[0] / 4]
    m.op("SOFTMAX", [x], (1 / 256, -128), "Softmax", beta=0.1 / m.quantization(x)[0] / 4)


def unsupported(m):
    x, wide = m.input([1, 8]), m.input([1, 8], "int16")
    for name, inputs in (("LSTM", [x]), ("RELU", [x]), ("ADD", [wide, wide]), ("CUSTOM", [x]), ("LSTM", [x])):
        m.add(name, inputs, [m.tensor([1, 8], "int8", (1, 0))])
    m.file.operatorCodes[3].customCode = "TFLite_Detection_PostProcess"


def build(kind, seed, real=False):
    m = Model(seed, real)
    kind(m)
    return m


def write():
    folder = TESTS.parent / "testdata/tflite"
    for kind, seed in ((layers, 3), (pointwise, 1), (moves, 1), (classifier, 1), (unsupported, 1)):
        m = build(kind, seed)
        (folder / f"{kind.__name__}.tflite").write_bytes(m.bytes())
        if kind != unsupported:
            (folder / f"{kind.__name__}.sums").write_text("".join(f"{checksum(x)}\n" for x in m.run()))
    m = build(moves, 2, real=True)
    m.graph.outputs = m.graph.outputs[:-6] + m.graph.outputs[-3:]  # a bilinear sum has no one right order
    (folder / "float-moves.tflite").write_bytes(m.bytes())
    (folder / "float-moves.sums").write_text("".join(f"{checksum(x)}\n" for x in m.run()))


def agrees(line, expected):
    if expected.dtype != "float32" or len(line.split()) == 1:
        return int(line.split()[-1]) == checksum(expected)
    return np.allclose(np.array(line.split()[:-1], "float32"), expected.flat, rtol=1e-4, atol=1e-4)


def try_seed(seed, target):
    kind, real = (layers, pointwise, moves)[seed % 3], seed % 4 == 3 and target == "host"
    m = build(kind, seed, real)
    device = {"host": m.rng.choice(("cortex-m4", "cortex-m55")), "dma": "scratchpad l1_bytes=4096"}.get(target, f"cortex-{target}")
    with tempfile.NamedTemporaryFile(suffix=".tflite", delete=False) as file:
        file.write(m.bytes())
    command = [TESTS / "run-c", target, file.name, f"--device={device}", "--plan=optimize=" + ("speed" if target == "dma" or seed % 2 else "size")]
    done = subprocess.run(command, capture_output=True, text=True, env=dict(os.environ, SHOW_VALUES="1"))
    wrong = [x for x, line, expected in zip(m.graph.outputs, done.stdout.splitlines(), m.run()) if not agrees(line, expected)]
    names = {code: name for name, code in vars(schema.BuiltinOperator).items()}
    if not done.returncode and not wrong:
        return os.unlink(file.name) is None
    print(f"seed {seed}:", *command[1:], done.stderr[:600] if done.returncode else "",
          *(f"{names[m.file.operatorCodes[op.opcodeIndex].builtinCode]} t{x}" for op in m.graph.operators for x in op.outputs if x in wrong), flush=True)
    return False


if sys.argv[1] == "--write":
    write()
else:
    sys.exit(not all([try_seed(seed, (sys.argv[3:] or ["host"])[0]) for seed in range(int(sys.argv[1]), int(sys.argv[2]) + 1)]))
