/* Computes and unknown ops. Each fills its outputs from a hash of all that it could depend on. */
#include "interpreter/machine.h"

#include "ir/attr.h"

typedef struct digest {
    uint64_t hash;
    bool is_poisoned;
} digest;

static void digest_name(digest *sum, wf_str name)
{
    for (size_t i = 0; i < name.length; i++)
        sum->hash = hash_with(sum->hash, (unsigned char)name.data[i]);
}

static void digest_elements(digest *sum, const element *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        sum->is_poisoned |= is_poison(values[i]);
        sum->hash = hash_with_element(sum->hash, values[i]);
    }
}

/* The order in which tables were allocated does not count, nor does one that is not yet loaded. */
static void digest_tables(const machine *m, digest *sum)
{
    WF_EACH (storage *, each, m->storages) {
        const storage *table = *each;
        if (table->space != WF_SPACE_LOCAL || table->is_freed || !table->is_written)
            continue;
        digest one = {0};
        digest_elements(&one, table->elements, (size_t)table->count);
        sum->hash += one.hash;
        sum->is_poisoned |= one.is_poisoned;
    }
}

static void fill(machine *m, digest *sum, span out)
{
    element *values = WF_NEW_ARRAY(m->arena, element, out.count);
    for (size_t i = 0; i < out.count; i++) {
        sum->hash = hash_with(sum->hash, i);
        values[i] =
            sum->is_poisoned ? POISON : element_from_hash(sum->hash, out.root->element_type);
    }
    if (out.count)
        span_write(m, out, values);
}

/* An operand that is no memref gets an empty span. */
static span *operand_spans(machine *m, const weft_op *op)
{
    span *spans = WF_NEW_ARRAY(m->arena, span, op->operand_count);
    for (size_t i = 0; i < op->operand_count; i++)
        if (machine_operand(m, op, i)->root)
            spans[i] = span_of(m, machine_operand(m, op, i));
    return spans;
}

/* A kernel is built for operands in certain memories, and may write an out before it has read the
 * ins, so a pass must change neither which are in L1 nor which overlap an out. */
static void digest_placement(machine *m, digest *sum, const weft_op *op, const span *spans)
{
    for (size_t i = 0; i < op->operand_count; i++) {
        const storage *root = spans[i].root;
        if (root && root->space == WF_SPACE_HOST &&
            !wf_is_set(wf_value_attr(root->value, "weft.resident")))
            machine_fault(m, "the device cannot reach %%%.*s", WF_STR_ARG(wf_name_of(root->value)));
        sum->hash = hash_with(sum->hash, root && root->space == WF_SPACE_L1);
        for (size_t out = wf_compute_in_count(op); out < op->operand_count; out++)
            sum->hash = hash_with(sum->hash, out != i && spans_meet(spans[i], spans[out]));
    }
}

void run_compute(machine *m, const weft_op *op)
{
    const span *spans = operand_spans(m, op);
    size_t ins = wf_compute_in_count(op);
    machine_use_scratch(m, wf_int_or(wf_attr(op, "scratch"), 0));
    for (size_t i = ins; i < op->operand_count; i++)
        span_clobber(m, spans[i]);

    digest sum = {0};
    digest_name(&sum, wf_string_value(wf_attr(op, "kernel")));
    digest_placement(m, &sum, op, spans);
    digest_tables(m, &sum);
    for (size_t i = 0; i < ins; i++)
        digest_elements(&sum, span_read(m, spans[i]), spans[i].count);
    for (size_t i = ins; i < op->operand_count; i++)
        fill(m, &sum, spans[i]);
}

void machine_observe(machine *m, const char *label, span where)
{
    WF_PUSH(m->arena, m->result.seen, (observation){label, span_read(m, where), where.count});
}

static descriptor unknown_result(const machine *m, const weft_op *op, const wf_term *type)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (!type || wf_same(type, wf_operand_type(op, i)))
            return *machine_operand(m, op, i);
    return (descriptor){.offset = wf_int_or(wf_attr(op, "value"), 0)};
}

void run_unknown_op(machine *m, const weft_op *op)
{
    const span *spans = operand_spans(m, op);
    digest sum = {0};
    digest_name(&sum, op->name->spelled);
    for (size_t i = 0; i < op->operand_count; i++) {
        machine_observe(m, wf_format(m->arena, "operand %zu of %s", i, op->name->full), spans[i]);
        digest_elements(&sum, WF_LAST(m->result.seen).items, spans[i].count);
    }
    for (size_t i = 0; i < op->operand_count; i++)
        fill(m, &sum, spans[i]);
    for (size_t i = 0; i < op->result_count; i++)
        machine_bind(m, wf_result(op, i), unknown_result(m, op, wf_result(op, i)->type));
}

void change_watched_buffers(machine *m)
{
    WF_EACH (const span, watched, m->watched) {
        if (watched->root->is_freed)
            continue;
        machine_observe(m, "a watched buffer", *watched);
        digest sum = {0};
        digest_elements(&sum, WF_LAST(m->result.seen).items, watched->count);
        fill(m, &sum, *watched);
    }
}
