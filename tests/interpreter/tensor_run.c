#include "interpreter/tensor_run.h"

#include "interpreter/linalg_ops.h"
#include "ir/attr.h"
#include "ir/func.h"
#include "ir/module.h"

enum {
    JUNK = 0xee /* in each byte of what nothing has written */
};

typedef struct transfer {
    array from, to;
} transfer;

typedef struct runner {
    wf_arena *arena;
    const wf_device *device;
    bool lands_late;
    wf_symbols symbols;
    array *values; /* by id */
    word32 *l1;    /* a word for each byte; an element has that of its first */
    int64_t cores;
    WF_VEC(transfer) queue;
    size_t landed;
    tensor_outcome outcome;
} runner;

static array_vec run_function(runner *r, const weft_op *func, array_vec arguments);

static bool require(runner *r, bool holds, const weft_op *op, const char *otherwise)
{
    if (!holds && !r->outcome.fault)
        r->outcome.fault = wf_format(r->arena, "'%s' %s", op->name->full, otherwise);
    return holds;
}

static array_vec operands_of(const runner *r, const weft_op *op, size_t count)
{
    array_vec operands = {0};
    for (size_t i = 0; i < count; i++)
        WF_PUSH(r->arena, operands, r->values[wf_operand(op, i)->id]);
    return operands;
}

static weft_op *symbol(runner *r, const weft_op *op, const char *key)
{
    return wf_symbols_find(&r->symbols, wf_parent(wf_enclosing(op, WF_OP_FUNC)),
                           wf_symbol_name(wf_attr(op, key), 0));
}

/* ---- Buffers ---- */

static void spoil(array buffer)
{
    word32 junk;
    memset(&junk, JUNK, sizeof junk);
    array_copy(array_at(&junk, array_shape(&buffer), 0), buffer);
}

static const weft_value *storage_of(const weft_value *buffer)
{
    while (wf_is_result_of(buffer, WF_OP_SUBVIEW) ||
           wf_is_result_of(buffer, WF_OP_REINTERPRET_CAST))
        buffer = wf_operand(wf_value_op(buffer), 0);
    return buffer;
}

static bool is_part(const weft_value *buffer)
{
    return wf_is_result_of(buffer, WF_OP_SUBVIEW);
}

static bool is_in_l1(const weft_value *buffer)
{
    return wf_str_is(wf_string_value(wf_memref_space(buffer->type)), "l1");
}

static bool is_constant(const weft_value *buffer)
{
    buffer = storage_of(buffer);
    return !is_in_l1(buffer) &&
           (wf_value_op(buffer) ? wf_code(wf_value_op(buffer)) != WF_OP_ALLOC
                                : wf_value_attr(buffer, "weft.constant") != NULL);
}

static array allocate(runner *r, const weft_op *op)
{
    const wf_term *type = wf_result(op, 0)->type;
    if (!is_in_l1(wf_result(op, 0)))
        return array_new(r->arena, wf_shape(type));
    int64_t address = wf_int_or(wf_attr(op, "weft.address"), -1);
    int64_t width = wf_scalar_bytes(wf_element_type(type));
    int64_t end = address + wf_ceil_div(wf_element_count(type) * width, r->cores);
    r->outcome.l1_end = wf_max(r->outcome.l1_end, end);
    if (address < 0 || end > r->device->l1_bytes)
        return (array){0};
    return array_at(r->l1 + address * r->cores, wf_shape(type), width);
}

static int64_t spacing_of(array dense)
{
    return dense.rank ? dense.strides[dense.rank - 1] : 1;
}

static array reinterpret(const weft_op *op, array whole)
{
    wf_ints shape = wf_shape(wf_result(op, 0)->type);
    int64_t offset = wf_op_ints(op, "static_offsets").items[0], spacing = spacing_of(whole);
    if (offset + wf_product(shape.items, shape.count) > array_count(&whole))
        return (array){0};
    return array_at(whole.words + offset * spacing, shape, spacing);
}

/* ---- Copies and computes ---- */

static void await_copies(runner *r, int64_t pending)
{
    for (; r->landed + (size_t)pending < r->queue.count; r->landed++)
        array_copy(r->queue.items[r->landed].from, r->queue.items[r->landed].to);
}

/* The source, or the target, of a weft.dma. Its offsets and strides count in the whole storage. */
static array dma_side(const runner *r, const weft_op *op, size_t side)
{
    array storage = r->values[storage_of(wf_operand(op, side))->id];
    int64_t spacing = spacing_of(storage);
    int64_t offset = wf_int_or(wf_attr(op, side ? "dst_offset" : "src_offset"), 0);
    wf_ints strides = wf_op_ints(op, side ? "dst_strides" : "src_strides");
    array view = array_at(storage.words + offset * spacing, wf_op_ints(op, "sizes"), spacing);
    for (size_t dim = 0; dim < strides.count; dim++)
        view.strides[dim] = strides.items[dim] * spacing;
    return view;
}

static void issue(runner *r, const weft_op *op, array from, array to)
{
    require(r, wf_ints_equal(array_shape(&from), array_shape(&to)), op, "has unequal shapes");
    require(r, !is_constant(wf_operand(op, 1)), op, "writes to a constant");
    r->outcome.sliced_loads += is_part(wf_operand(op, 0)) && is_constant(wf_operand(op, 0));
    WF_PUSH(r->arena, r->queue, (transfer){from, to});
    await_copies(r, r->lands_late ? r->device->dma_depth : 0);
}

static bool is_read_in_place(const weft_value *value)
{
    WF_EACH_USE (use, value)
        if (wf_code(wf_user(use)) != WF_OP_RETURN &&
            !((is_upstream_op(wf_user(use))
                   ? is_read_in_its_place(wf_user(use), wf_operand_index(use))
                   : keeps_elements_in_place(wf_user(use))) &&
              is_read_in_place(wf_result(wf_user(use), 0))))
            return false;
    return true;
}

/* A kernel may write its out and its scratch at any time, so both are spoilt before it reads. */
static void clobber(runner *r, const weft_op *op, const weft_op *body, array_vec ins, array out)
{
    memset(r->l1, JUNK, (size_t)(wf_int_or(wf_attr(op, "scratch"), 0) * r->cores) * sizeof(word32));

    for (size_t i = 0; i < ins.count; i++) {
        r->outcome.wraps += i && is_part(wf_operand(op, i)) && is_in_l1(wf_operand(op, i)) &&
                            storage_of(wf_operand(op, i)) == storage_of(wf_operand(op, i - 1)) &&
                            ins.items[i].words < ins.items[i - 1].words;
        if (!array_is_same_view(ins.items[i], out))
            continue;
        require(r,
                body ? is_read_in_place(wf_body(body)->arguments.items[i])
                     : keeps_elements_in_place(op),
                op, "writes over an operand that it still reads");
        r->outcome.overwritings++;
        ins.items[i] = array_packed(r->arena, out);
    }
    spoil(out);
}

static void compute(runner *r, const weft_op *op)
{
    const weft_value *target = wf_operand(op, op->operand_count - 1);
    const weft_op *body = wf_attr(op, "body") ? symbol(r, op, "body") : NULL;
    array_vec ins = operands_of(r, op, op->operand_count - 1);
    array out = r->values[target->id], result = {0};
    require(r, !is_constant(target), op, "writes to a constant");
    for (size_t i = 0; !r->device->streaming && i < op->operand_count; i++)
        require(r, !wf_is_memref(wf_operand(op, i)->type) || is_in_l1(wf_operand(op, i)), op,
                "reaches outside L1");
    r->outcome.pieces += is_part(target);
    clobber(r, op, body, ins, out);
    if (body) {
        array_vec results = run_function(r, body, ins);
        result = results.count == 1 ? results.items[0] : result;
    } else {
        result = apply_tensor_op(r->arena, op, ins, target->type);
    }
    require(r, array_copy(result, out), op, "does not give its out");
    /* What it streams queues behind all copies. */
    if (wf_int_or(wf_attr(op, "stream_cycles"), 0))
        await_copies(r, 0);
}

/* ---- Functions ---- */

static array result_of(runner *r, const weft_op *op, array_vec operands)
{
    const wf_term *type = op->result_count ? wf_result(op, 0)->type : NULL;
    if (wf_code(op) == WF_OP_ALLOC) {
        array buffer = allocate(r, op);
        spoil(buffer);
        return buffer;
    }
    if (wf_code(op) == WF_OP_REINTERPRET_CAST)
        return reinterpret(op, operands.items[0]);
    if (strcmp(op->name->full, "memref.get_global") == 0)
        return literal_array(r->arena, wf_attr(symbol(r, op, "name"), "initial_value"));
    return apply_tensor_op(r->arena, op, operands, type);
}

static array_vec run_block(runner *r, const weft_block *block, array_vec arguments);

static array_vec run_loop(runner *r, const weft_op *op, array_vec operands)
{
    array index = array_new(r->arena, WF_NO_INTS);
    array_vec carried = {operands.items + 3, operands.count - 3, 0};
    for (int64_t i = scalar_of(operands.items[0]);
         i < scalar_of(operands.items[1]) && !r->outcome.fault; i += scalar_of(operands.items[2])) {
        array_vec arguments = {0};
        *index.words = (word32)i;
        WF_PUSH(r->arena, arguments, index);
        WF_EACH (const array, buffer, carried)
            WF_PUSH(r->arena, arguments, *buffer);
        carried = run_block(r, wf_body(op), arguments);
        r->outcome.trips++;
    }
    return carried;
}

static void run_op(runner *r, const weft_op *op)
{
    array_vec operands = operands_of(r, op, op->operand_count), results = {0};
    wf_opcode code = wf_code(op);
    if (code == WF_OP_COPY && operands.count == 2) {
        issue(r, op, operands.items[0], operands.items[1]);
    } else if (code == WF_OP_DMA) {
        issue(r, op, dma_side(r, op, 0), dma_side(r, op, 1));
    } else if (code == WF_OP_COMPUTE) {
        compute(r, op);
    } else if (code == WF_OP_WAIT) {
        await_copies(r, wf_int_or(wf_attr(op, "pending"), 0));
    } else if (code == WF_OP_DEALLOC && operands.count) {
        spoil(operands.items[0]);
    } else if (code == WF_OP_CALL) {
        results = run_function(r, symbol(r, op, "callee"), operands);
    } else if (code == WF_OP_FOR) {
        results = run_loop(r, op, operands);
    } else if (strcmp(op->name->full, "scf.if") == 0) {
        run_block(r, wf_region(op, !scalar_of(operands.items[0]))->first, (array_vec){0});
    } else if (is_upstream_op(op)) {
        r->outcome.row_loads += strcmp(op->name->full, "memref.load") == 0;
        require(r, run_upstream_op(r->arena, op, r->values), op,
                "is unknown, or does not give its type");
    } else {
        WF_PUSH(r->arena, results, result_of(r, op, operands));
        require(r, results.items[0].words, op, "is unknown, or does not give its type");
    }
    for (size_t i = 0; i < op->result_count && i < results.count; i++)
        r->values[wf_result(op, i)->id] = results.items[i];
}

static array_vec run_block(runner *r, const weft_block *block, array_vec arguments)
{
    const weft_op *func = wf_block_owner(block);
    require(r, arguments.count == block->arguments.count, func, "has other arguments");
    for (size_t i = 0; i < arguments.count && !r->outcome.fault; i++) {
        const weft_value *argument = block->arguments.items[i];
        r->values[argument->id] = arguments.items[i];
        bool is_shaped = wf_is_tensor(argument->type) || wf_is_memref(argument->type);
        require(r,
                !is_shaped ||
                    wf_ints_equal(wf_shape(argument->type), array_shape(&arguments.items[i])),
                func, "is given another shape");
    }
    for (const weft_op *op = block->first; op != block->last && !r->outcome.fault; op = op->next)
        run_op(r, op);
    return r->outcome.fault ? (array_vec){0}
                            : operands_of(r, block->last, block->last->operand_count);
}

static array_vec run_function(runner *r, const weft_op *func, array_vec arguments)
{
    return run_block(r, wf_body(func), arguments);
}

static array arbitrary(wf_arena *arena, const weft_value *argument)
{
    array a = array_new(arena, wf_shape(argument->type));
    /* Wide integers may be indices, so they are small. */
    int shift = wf_str_is(wf_spelling(wf_element_type(argument->type)), "i32") ? 27 : 0;
    for (int64_t i = 0, count = array_count(&a); i < count; i++)
        a.words[i] = hash_words(hash_words(argument->index, (word32)i), 0) >> shift;
    return rounded_array(a, argument->type);
}

tensor_outcome run_tensors(wf_arena *arena, weft_module *module, const wf_device *device,
                           bool lands_late)
{
    runner r = {arena, device, lands_late, .cores = wf_device_cores(device)};
    r.values = WF_NEW_ARRAY(arena, array, module->value_count);
    r.l1 = WF_NEW_ARRAY(arena, word32, (size_t)(device->l1_bytes * r.cores) + 1);
    wf_symbols_init(&r.symbols, arena, module);
    const weft_op *entry = module->root;
    while (wf_code(entry) != WF_OP_FUNC || !wf_str_is(wf_symbol_of(entry), "main"))
        entry = wf_walk_next(entry, module->root);
    array_vec arguments = {0};
    WF_EACH (weft_value *const, argument, wf_body(entry)->arguments)
        WF_PUSH(arena, arguments, arbitrary(arena, *argument));
    array_vec seen = run_function(&r, entry, arguments);
    require(&r, r.landed == r.queue.count, entry, "returns with a copy in flight");
    WF_EACH (const array, argument, arguments)
        WF_PUSH(arena, seen, *argument);
    r.outcome.seen = seen;
    return r.outcome;
}
