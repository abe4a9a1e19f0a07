/* A small interpreter. Each node is evaluated once for each trip of the innermost loop that it
 * depends on, as it would be in C. */
#include "dialect/scalar/tabulate.h"

enum {
    FREE_TABLE_BYTES = 512 /* a table may have so many, whatever it replaces */
};

typedef struct step step;
typedef WF_VEC(step *) step_vec;

/* A node, and its value on the trips at hand. */
struct step {
    const wf_scalar *node;
    step **operands;
    wf_number value;
    const wf_array *array; /* of an address, whose value is its offset */
    step_vec body;         /* of a loop: the steps of each trip */
};

typedef struct machine {
    wf_arena *arena;
    wf_map steps;
    step *loops[WF_LOOP_SLOTS];
    step_vec once;
} machine;

static void run_steps(step_vec steps);

static void run_reduction(const step *s)
{
    size_t count = s->node->count / 3;
    step *loop = s->operands[0], **firsts = s->operands + 1, **carried = firsts + count,
         **nexts = carried + count;
    for (size_t i = 0; i < count; i++)
        carried[i]->value = firsts[i]->value;
    for (loop->value.integer = 0; loop->value.integer <= loop->node->high; loop->value.integer++) {
        run_steps(loop->body);
        wf_number values[WF_MOST_ADDENDS];
        for (size_t i = 0; i < count; i++)
            values[i] = nexts[i]->value;
        for (size_t i = 0; i < count; i++)
            carried[i]->value = values[i];
    }
}

static void run_step(step *s)
{
    const wf_scalar *node = s->node;
    step *const *in = s->operands;
    wf_number values[3];
    switch (node->kind) {
    case WF_S_LINEAR:
        s->value = node->value;
        for (size_t i = 0; i < node->count; i++)
            s->value.integer =
                (int64_t)((uint64_t)s->value.integer +
                          (uint64_t)node->factors[i] * (uint64_t)in[i]->value.integer);
        break;
    case WF_S_QUOTIENT:
        s->value.integer = in[0]->value.integer / node->value.integer;
        break;
    case WF_S_SELECT:
        s->value = in[in[0]->value.integer ? 1 : 2]->value;
        s->array = in[in[0]->value.integer ? 1 : 2]->array;
        break;
    case WF_S_OFFSET:
        s->value.integer = in[0]->value.integer + in[1]->value.integer;
        s->array = in[0]->array;
        break;
    case WF_S_LOAD:
        s->value = wf_array_item(in[0]->array, in[0]->value.integer + in[1]->value.integer);
        break;
    case WF_S_REDUCTION:
        run_reduction(s);
        break;
    case WF_S_RESULT:
        s->value = in[0]->operands[1 + in[0]->node->count / 3 + (size_t)node->value.integer]->value;
        break;
    default:
        for (size_t i = 0; i < node->count; i++)
            values[i] = in[i]->value;
        s->value = wf_operate(node, values);
    }
}

static void run_steps(step_vec steps)
{
    for (size_t i = 0; i < steps.count; i++)
        run_step(steps.items[i]);
}

static step *step_for(machine *m, const wf_scalar *node)
{
    void **slot = wf_map_slot(&m->steps, WF_KEY(node->id));
    if (*slot)
        return *slot;
    step *s = *slot = WF_NEW(m->arena, step);
    *s = (step){node, WF_NEW_ARRAY(m->arena, step *, node->count), .array = node->array};
    if (wf_is_constant(node))
        s->value = node->value;
    if (node->kind == WF_S_LOOP)
        m->loops[node->value.integer] = s;
    for (size_t i = 0; i < node->count; i++)
        s->operands[i] = step_for(m, node->operands[i]);
    step_vec *list =
        node->count && node->loops ? &m->loops[wf_last_slot(node->loops)]->body : &m->once;
    if (node->count)
        WF_PUSH(m->arena, *list, s);
    return s;
}

typedef struct table {
    wf_number_type type;
    uint8_t *data;
    const step *result;
    int64_t strides[WF_LOOP_SLOTS]; /* in bytes */
} table;

static void fill_table(const machine *m, const table *t, uint64_t loops, uint8_t *place)
{
    if (!loops) {
        wf_store_number(place, t->type, t->result->value);
        return;
    }
    int slot = __builtin_ctzll(loops);
    step *loop = m->loops[slot];
    for (loop->value.integer = 0; loop->value.integer <= loop->node->high; loop->value.integer++) {
        run_steps(loop->body);
        fill_table(m, t, loops & (loops - 1), place + loop->value.integer * t->strides[slot]);
    }
}

static const wf_array *evaluate_as(wf_pool *pool, const wf_scalar *node,
                                   const wf_scalar *const *loops, size_t count,
                                   const wf_array *like)
{
    wf_arena *scratch = wf_scratch_open(wf_arena_heap(pool->arena));
    machine m = {scratch, .steps = {.arena = scratch}};
    table t = {like->type, .data = NULL};
    int64_t size = (int64_t)wf_number_bytes(t.type), bytes = size;
    uint64_t slots = 0;
    for (size_t i = count; i-- > 0; bytes *= wf_trips_of(loops[i])) {
        step_for(&m, loops[i]);
        slots |= loops[i]->loops;
        if (loops[i]->loops)
            t.strides[loops[i]->value.integer] = bytes;
    }
    t.result = step_for(&m, node);
    t.data = wf_alloc(pool->arena, (size_t)bytes);
    run_steps(m.once);
    fill_table(&m, &t, slots, t.data);
    wf_arena_close(scratch);
    return wf_literal_array(pool->arena, t.type, like->name, t.data, bytes / size);
}

const wf_array *wf_evaluate_over(wf_pool *pool, const wf_scalar *node,
                                 const wf_scalar *const *loops, size_t count)
{
    return evaluate_as(pool, node, loops, count,
                       &(wf_array){node->type == WF_INDEX ? WF_I64 : node->type, .name = "table"});
}

static wf_number_type narrowest_type(const wf_scalar *node)
{
    wf_number_type type = WF_I8;
    while (type < node->type && node->type != WF_F32 &&
           (type == WF_INDEX || node->low < wf_facts_of(type).low ||
            node->high > wf_facts_of(type).high))
        type++;
    return node->type == WF_F32 ? WF_F32 : type == WF_INDEX ? WF_I64 : type;
}

static const wf_scalar *find_table(wf_pool *pool, const wf_scalar *node)
{
    const wf_scalar *loops[WF_LOOP_SLOTS] = {NULL};
    wf_array like = {narrowest_type(node), .name = "table"};
    int64_t read_bytes = FREE_TABLE_BYTES, operations = 0;
    wf_scalar_vec parts = wf_nodes_of(pool->arena, &node, 1);
    WF_EACH (const wf_scalar *, each, parts) {
        const wf_scalar *part = *each;
        if (part->kind == WF_S_LOOP && part->loops & node->loops)
            loops[part->value.integer] = part;
        if (part->array && part->array->name) {
            read_bytes += part->array->count * (int64_t)wf_number_bytes(part->type);
            like.name = part->array->name;
        }
        bool is_costly =
            part->kind == WF_S_DIV || part->kind == WF_S_FUNCTION || part->kind == WF_S_REDUCTION;
        operations += is_costly || (part->kind != WF_S_CONVERT && part->kind <= WF_S_FUNCTION &&
                                    part->loads && part->type != WF_INDEX);
    }
    size_t count = 0;
    int64_t bytes = (int64_t)wf_number_bytes(like.type);
    for (size_t slot = 0; slot < WF_LOOP_SLOTS; slot++)
        if (loops[slot]) {
            bytes = wf_mul(bytes, wf_trips_of(loops[slot]));
            loops[count++] = loops[slot];
        }
    if (!operations || bytes == WF_UNKNOWN || bytes > read_bytes)
        return node;
    const wf_scalar *index = wf_index(pool, 0);
    for (size_t i = 0; i < count; i++)
        index = wf_add_multiple(pool, loops[i], index, wf_trips_of(loops[i]));
    return wf_convert(
        pool,
        wf_load(pool, wf_address_of(pool, evaluate_as(pool, node, loops, count, &like)), index),
        node->type);
}

const wf_scalar *wf_tabulate(wf_pool *pool, const wf_scalar *node)
{
    void **slot = wf_map_slot(&pool->tables, WF_KEY(node->id));
    if (!*slot)
        *slot = (void *)find_table(pool, node);
    return *slot == node ? NULL : *slot;
}
