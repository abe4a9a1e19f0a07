#include "ir/structure.h"

#include "ir/module.h"

typedef struct writer {
    wf_text *key;
    wf_value_vec inner; /* the values and blocks' arguments that the op defines, in order */
} writer;

static void put_word(const writer *w, uintptr_t word)
{
    wf_put_bytes(w->key, &word, sizeof word);
}

/* Terms are unique, so the address of the canonical one stands for its meaning. */
static void put_meaning(const writer *w, const wf_term *term)
{
    put_word(w, term ? (uintptr_t)wf_canonical(term) : 0);
}

/* An inner value is known by its number, which is below any address. Most uses follow closely. */
static void put_operand(const writer *w, const weft_value *value)
{
    size_t number = w->inner.count;
    while (number && w->inner.items[number - 1] != value)
        number--;
    put_word(w, number ? number : (uintptr_t)value);
}

static void put_definition(writer *w, weft_value *value)
{
    put_meaning(w, value->type);
    WF_PUSH(w->key->arena, w->inner, value);
}

static void put_op(writer *w, const weft_op *op)
{
    const size_t counts[] = {op->operand_count, op->result_count, wf_region_count(op)};
    put_word(w, (uintptr_t)op->name);
    wf_put_bytes(w->key, counts, sizeof counts);
    put_meaning(w, op->properties);
    put_meaning(w, op->attributes);
    /* The short form of a linalg.reduce has its arithmetic here. */
    put_meaning(w, wf_syntax(op));
    for (size_t i = 0; i < op->operand_count; i++)
        put_operand(w, wf_operand(op, i));
    for (size_t i = 0; i < wf_successor_count(op); i++)
        put_word(w, (uintptr_t)wf_successors(op)[i]);
    WF_EACH_CHILD_BLOCK (block, op) {
        put_word(w, block->region->index);
        put_word(w, block->arguments.count);
        WF_EACH (weft_value *const, argument, block->arguments)
            put_definition(w, *argument);
        WF_EACH_OP (inner, block)
            put_op(w, inner);
        put_word(w, 0);
    }
    for (size_t i = 0; i < op->result_count; i++)
        put_definition(w, wf_result(op, i));
}

void wf_put_structure(wf_text *key, const weft_op *op)
{
    weft_value *few[16];
    writer w = {key, {few, 0, WF_COUNT_OF(few)}};
    put_op(&w, op);
}
