/* Expands a body into nests of stores (dialect/element.h), arranges their loops (loops.h), and
 * prints them (print.h). */
#include "emit/kernels.h"

#include "dialect/tensor.h"
#include "emit/cmsis.h"
#include "emit/print.h"
#include "emit/simd.h"
#include "ir/type.h"

typedef struct writer {
    wf_c_kernel *kernel;
    const wf_kernel_call *call;
    wf_pool *pool;
    wf_expander expander;
    const wf_scalar **addresses; /* by operand; the value of a scalar */
    wf_store_nests nests;
    wf_map used; /* the names of the operands that the code reads or writes */
    WF_VEC(const wf_array *) literals;
} writer;

static const char *operand_name(wf_arena *arena, const wf_kernel_call *call, size_t operand)
{
    size_t ins = call->count - call->outs;
    if (operand >= ins && call->outs == 1)
        return "out";
    return operand < ins ? wf_format(arena, "in%zu", operand)
                         : wf_format(arena, "out%zu", operand - ins);
}

static wf_number_type stored_type_of(const wf_term *memref)
{
    wf_number_type type;
    wf_number_type_of(memref, &type);
    return wf_stored_type(type);
}

/* An expander in which the body's arguments are the call's operands. Gives their addresses. */
static wf_expander bind_call(wf_literals *literals, const wf_kernel_call *call,
                             const wf_scalar **addresses)
{
    wf_expander x = wf_expander_of(literals);
    wf_pool *pool = x.pool;
    for (size_t i = call->count; i-- > 0;) {
        const wf_kernel_operand *operand = &call->operands[i];
        const char *name = operand_name(pool->arena, call, i);
        wf_number_type type;
        bool is_known = wf_number_type_of(operand->type, &type),
             is_buffer = wf_is_memref(operand->type);
        wf_number_facts facts = wf_facts_of(!is_buffer && type == WF_INDEX ? WF_I32
                                            : is_buffer                    ? wf_stored_type(type)
                                                                           : type);
        wf_array array = {wf_stored_type(type), name, .low = facts.low, .high = facts.high};
        if (!is_buffer)
            addresses[i] = wf_symbol(pool, type, name, facts.low, facts.high);
        else if (operand->literal)
            addresses[i] = wf_offset(pool, wf_address_of(pool, operand->literal),
                                     wf_index(pool, operand->offset));
        else if (operand->alias != i &&
                 stored_type_of(call->operands[operand->alias].type) == array.type)
            addresses[i] = addresses[operand->alias];
        else
            addresses[i] = wf_address_of(pool, wf_duplicate(pool->arena, &array, sizeof array));
        const weft_value *argument = call->body && i < call->count - call->outs
                                         ? wf_body(call->body)->arguments.items[i]
                                         : NULL;
        if (argument && is_known && is_buffer)
            wf_bind_tensor(&x, argument, (wf_tensor_place){addresses[i], operand->strides});
        else if (argument && is_known)
            wf_bind_scalar(&x, argument, addresses[i]);
    }
    return x;
}

/* ---- The stores ---- */

static wf_store_nest nest_over(writer *w, wf_ints shape)
{
    wf_store_nest nest = {.depth = shape.count};
    for (size_t dim = 0; dim < shape.count; dim++)
        nest.loops[dim] = wf_new_loop(w->pool, shape.items[dim]);
    return nest;
}

/* Leaves out a store of what is there already. */
static void add_store(writer *w, wf_store_nest *nest, size_t operand, const wf_scalar *const *index,
                      const wf_scalar *value)
{
    const wf_scalar *offset = wf_offset_of(w->pool, index, w->call->operands[operand].strides);
    const wf_scalar *store = wf_store(w->pool, w->addresses[operand], offset, value);
    if (store->operands[2] == wf_load(w->pool, w->addresses[operand], offset))
        return;
    const wf_scalar **stores = WF_NEW_ARRAY(w->pool->arena, const wf_scalar *, nest->count + 1);
    for (size_t i = 0; i < nest->count; i++)
        stores[i] = nest->stores[i];
    stores[nest->count++] = store;
    nest->stores = stores;
}

static void add_nest(writer *w, wf_store_nest nest)
{
    if (nest.count)
        WF_PUSH(w->pool->arena, w->nests, nest);
}

/* The shape that a value had before it was reshaped, looking through pointwise ops. */
static wf_ints computed_shape(const weft_value *value)
{
    wf_ints shape = wf_shape(value->type);
    for (const weft_op *op = wf_value_op(value); op && op->operand_count; op = wf_value_op(value)) {
        const wf_op_row *row = wf_descriptor_of(op)->row;
        const wf_term *type = wf_operand_type(op, 0);
        if (!row || !wf_is_tensor(type) || wf_shape(type).count > WF_MOST_DIMS ||
            wf_element_count(type) != wf_element_count(value->type))
            break;
        if (row->element != wf_reshaped_element && row->kind != WF_KIND_ELEMENTWISE)
            break;
        value = wf_operand(op, 0);
        shape = wf_shape(type);
    }
    return shape;
}

/* Loops over the shape in which a value is computed need no division to find its operands. Gives
 * the index in the value. */
static wf_store_nest nest_for(writer *w, const weft_value *value, const wf_scalar **index)
{
    wf_ints own = wf_shape(value->type), shape = computed_shape(value);
    wf_store_nest nest = nest_over(w, shape);
    const wf_scalar *place = wf_index(w->pool, 0);
    for (size_t dim = 0; dim < shape.count; dim++)
        place = wf_add_multiple(w->pool, nest.loops[dim], place, shape.items[dim]);
    for (size_t dim = own.count; dim-- > 0; place = wf_quotient(w->pool, place, own.items[dim]))
        index[dim] = wf_modulo(w->pool, place, own.items[dim]);
    return nest;
}

/* An update of a part stores just that part, after the rest unless that is in place. */
static void add_result(writer *w, const weft_value *value, size_t operand)
{
    const weft_op *op = wf_value_op(value);
    wf_tensor_slice slice;
    bool is_update =
        op && wf_tag_of(op) == WF_TENSOR_INSERT_SLICE && wf_read_tensor_slice(op, &slice);
    if (is_update)
        add_result(w, wf_operand(op, 1), operand);
    const weft_value *stored = is_update ? wf_operand(op, 0) : value;
    const wf_scalar *own[WF_MOST_DIMS], *index[WF_MOST_DIMS];
    wf_store_nest nest = nest_for(w, stored, own);
    if (is_update)
        wf_index_in_whole(&w->expander, &slice, wf_shape(value->type), wf_shape(stored->type), own,
                          index);
    add_store(w, &nest, operand, is_update ? index : own, wf_element_at(&w->expander, stored, own));
    add_nest(w, nest);
}

static void add_body(writer *w)
{
    const weft_op *end = wf_body(w->call->body)->last;
    size_t ins = w->call->count - w->call->outs;
    bool are_alike = end->operand_count > 1;
    for (size_t i = 1; i < end->operand_count; i++)
        are_alike &= wf_ints_equal(wf_operand_shape(end, i), wf_operand_shape(end, 0));
    /* Results of one shape share their loops, and so their reductions. */
    wf_store_nest shared = nest_over(w, are_alike ? wf_operand_shape(end, 0) : WF_NO_INTS);
    for (size_t i = 0; i < end->operand_count; i++)
        if (are_alike)
            add_store(w, &shared, ins + i, shared.loops,
                      wf_element_at(&w->expander, wf_operand(end, i), shared.loops));
        else
            add_result(w, wf_operand(end, i), ins + i);
    add_nest(w, shared);
}

static void add_cast(writer *w)
{
    const wf_kernel_operand *source = w->call->operands;
    wf_store_nest nest = nest_over(w, wf_shape(source->type));
    wf_number_type from, to;
    wf_number_type_of(source->type, &from);
    wf_number_type_of(source[1].type, &to);
    const wf_scalar *value = wf_convert(
        w->pool,
        wf_load(w->pool, w->addresses[0], wf_offset_of(w->pool, nest.loops, source->strides)),
        from);
    add_store(
        w, &nest, 1, nest.loops,
        wf_convert(w->pool, from == WF_BOOLEAN ? wf_with_sign(w->pool, value, true) : value, to));
    add_nest(w, nest);
}

/* Whether a nest reads an element of an out, other than for the store to that very element, in a
 * place where an earlier store may have changed it. */
static bool reads_what_it_overwrites(const writer *w, const wf_store_nest *nest,
                                     const wf_scalar *node, wf_map *seen)
{
    void **slot = wf_map_slot(seen, WF_KEY(node->id));
    uint64_t all = 0;
    for (size_t level = 0; level < nest->depth; level++)
        all |= nest->loops[level]->loops;
    /* A reduction of a whole row is done before any of that row is stored. */
    if (*slot || (node->kind == WF_S_REDUCTION && (node->loops & all) != all))
        return false;
    *slot = (void *)node;
    for (size_t i = 0; node->kind == WF_S_LOAD && i < nest->count; i++)
        if (node->operands[0] == nest->stores[i]->operands[0] &&
            node->operands[1] != nest->stores[i]->operands[1])
            return all != 0;
    for (size_t i = 0; i < node->count; i++)
        if (reads_what_it_overwrites(w, nest, node->operands[i], seen))
            return true;
    return false;
}

/* A plan leaves scratch for CMSIS-NN where that is faster. NULL if it has not. */
static const wf_scalar *library_call(writer *w, const wf_device *device)
{
    static const wf_array scratch = {WF_I8, "scratch", .low = INT8_MIN, .high = INT8_MAX};
    if (!w->call->scratch || w->nests.count != 1 || w->nests.items[0].count != 1)
        return NULL;
    WF_EACH_OP (op, wf_body(w->call->body)) {
        const wf_op_row *row = wf_descriptor_of(op)->row;
        const wf_nest *nest = row ? wf_nest_of(w->pool->arena, row, op) : NULL;
        wf_cmsis_layer layer;
        if (wf_cmsis_layer_of(nest, device, &layer) && layer.scratch <= w->call->scratch)
            return wf_cmsis_call(&w->expander, nest, &layer, w->nests.items,
                                 wf_address_of(w->pool, &scratch));
    }
    return NULL;
}

/* ---- The text ---- */

static const char *name_array(void *user, const wf_array *array)
{
    writer *w = user;
    if (!array->data) {
        *wf_map_slot(&w->used, wf_str_of(array->name)) = (void *)array;
        return array->name;
    }
    size_t index = 0;
    while (index < w->literals.count && w->literals.items[index] != array)
        index++;
    if (index == w->literals.count)
        WF_PUSH(w->pool->arena, w->literals, array);
    return wf_format(w->pool->arena, "c%zu", index);
}

static void put_parameters(writer *w, wf_text *text)
{
    wf_arena *arena = w->pool->arena;
    const wf_kernel_call *call = w->call;
    /* Two pointers to one place are needed only where their types differ. */
    bool are_apart = true;
    for (size_t i = 0; i < call->count; i++)
        are_apart &= call->operands[i].alias == i ||
                     w->addresses[i] == w->addresses[call->operands[i].alias];
    for (size_t i = 0; i < call->count; i++) {
        const char *name = operand_name(arena, call, i),
                   *type = wf_facts_of(w->addresses[i]->type).c_name;
        if (!wf_map_get(&w->used, wf_str_of(name)))
            continue;
        bool is_buffer = w->addresses[i]->is_address;
        wf_putf(text, "%s%s%s %s%s%s", text->length ? ", " : "",
                is_buffer && i < call->count - call->outs ? "const " : "", type,
                is_buffer ? "*" : "", is_buffer && are_apart ? "restrict " : "", name);
        WF_PUSH(arena, w->kernel->arguments, (wf_kernel_argument){.operand = i});
    }
    if (wf_map_get(&w->used, WF_STR("scratch"))) {
        wf_put(text, ", int8_t *scratch");
        WF_PUSH(arena, w->kernel->arguments, (wf_kernel_argument){.operand = call->count});
    }
    for (size_t i = 0; i < w->literals.count; i++) {
        wf_putf(text, ", const %s *restrict c%zu", wf_facts_of(w->literals.items[i]->type).c_name,
                i);
        WF_PUSH(arena, w->kernel->arguments, (wf_kernel_argument){w->literals.items[i], 0});
    }
}

static void write_text(wf_c_kernels *kernels, writer *w)
{
    wf_arena *arena = w->pool->arena;
    int64_t simd = kernels->device->simd_bytes;
    wf_loop_aims aims = {kernels->device->vectors && !simd,
                         simd >= WF_VECTOR_BYTES ? WF_VECTOR_BYTES
                         : simd                  ? WF_WORD_BYTES
                                                 : 0,
                         false};
    for (size_t i = 0; i < w->call->count; i++)
        aims.is_in_place |= w->call->operands[i].alias != i;
    wf_store_nests arranged = {0};
    WF_EACH (const wf_store_nest, nest, w->nests) {
        for (size_t i = 0; aims.is_in_place && i < nest->count; i++)
            if (reads_what_it_overwrites(w, nest, nest->stores[i], &(wf_map){.arena = arena})) {
                w->kernel->stuck = w->call->body;
                w->kernel->why = "would read elements that it has overwritten";
                return;
            }
        wf_arrange_loops(w->pool, *nest, aims, &arranged);
    }
    wf_c_printer printer = {w->pool, kernels->module, name_array, w, .used_symbols = &w->used};
    wf_c_scope scope = {.text = {.arena = arena}, .depth = 1};
    const wf_scalar *call = aims.is_in_place ? NULL : library_call(w, kernels->device);
    if (call)
        wf_print_early_return(&printer, &scope, call);
    WF_EACH (const wf_store_nest, nest, arranged)
        wf_print_nest(&printer, &scope, nest, aims);
    wf_text text = {.arena = arena};
    put_parameters(w, &text);
    wf_putf(&text, "\n%s", wf_text_c(&scope.text));
    w->kernel->pattern = wf_add_to_pattern(&kernels->patterns, wf_text_c(&text));
    w->kernel->member = w->kernel->pattern->members.count - 1;
}

static wf_c_kernel *write_kernel(wf_c_kernels *kernels, const wf_kernel_call *call)
{
    wf_pool *pool = kernels->literals->pool;
    writer w = {WF_NEW(pool->arena, wf_c_kernel), call, pool,
                .addresses = WF_NEW_ARRAY(pool->arena, const wf_scalar *, call->count),
                .used = {.arena = pool->arena}};
    for (size_t i = 0; i < call->count; i++) {
        const wf_term *type = call->operands[i].type;
        wf_number_type number;
        w.kernel->stuck = call->body;
        if (!wf_number_type_of(type, &number))
            w.kernel->why = "has a type that is no integer and no f32";
        else if (wf_is_memref(type) &&
                 (wf_shape(type).count > WF_MOST_DIMS || wf_element_count(type) < 1 ||
                  wf_element_count(type) > INT32_MAX))
            w.kernel->why = "has a tensor that is empty or too large";
    }
    if (w.kernel->why)
        return w.kernel;
    w.expander = bind_call(kernels->literals, call, w.addresses);
    if (call->body)
        add_body(&w);
    else
        add_cast(&w);
    w.kernel->stuck = w.expander.stuck;
    w.kernel->why = w.expander.why;
    if (!w.kernel->why)
        write_text(kernels, &w);
    return w.kernel;
}

const wf_c_kernel *wf_kernel_for(wf_c_kernels *kernels, const wf_kernel_call *call)
{
    wf_text key = {.arena = kernels->by_call.arena};
    wf_put_str(&key, WF_KEY(call->body));
    wf_put_str(&key, WF_KEY(call->scratch));
    for (const wf_kernel_operand *operand = call->operands; operand < call->operands + call->count;
         operand++) {
        const int64_t facts[] = {call->body ? 0 : operand->type->id,
                                 (int64_t)(uintptr_t)operand->literal, operand->offset,
                                 (int64_t)operand->alias};
        wf_put_str(&key, WF_KEY(facts));
        wf_put_bytes(&key, operand->strides.items, operand->strides.count * sizeof(int64_t));
    }
    void **slot = wf_map_slot(&kernels->by_call, wf_text_str(&key));
    if (!*slot)
        *slot = write_kernel(kernels, call);
    return *slot;
}
