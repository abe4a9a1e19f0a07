/* Single ops on buffers. */
#include "interpreter/writer.h"

#include <inttypes.h>

static void add_operand(writer *w, memref_vec *operands, const memref *value)
{
    if (value)
        WF_PUSH(w->g->arena, *operands, value);
}

static void add_attribute(wf_text *attributes, const char *key, int64_t value)
{
    wf_putf(attributes, "%s%s = %" PRId64, attributes->length ? ", " : "", key, value);
}

static void write_weft_op(writer *w, const char *name, memref_vec operands, wf_text *attributes)
{
    if (w->gives_cycles)
        add_attribute(attributes, "cycles", 10 * random_up_to(w, 9));
    const char *dictionary =
        attributes->length ? wf_format(w->g->arena, " {%s}", wf_text_c(attributes)) : "";
    write_line(w, "\"weft.%s\"(%s)%s : (%s) -> ()", name, join_memrefs(w, operands, false),
               dictionary, join_memrefs(w, operands, true));
}

static void note_written(writer *w, const memref *value)
{
    if (value && value->is_root)
        w->f.initialised |= value->roots;
}

void write_copy(writer *w, const memref *from, const memref *to)
{
    note_written(w, to);
    if (from->element == to->element && one_in(w->g, 5)) {
        write_line(w, "memref.copy %s, %s : %s to %s", from->name, to->name, from->type, to->type);
        return;
    }
    memref_vec operands = {0};
    add_operand(w, &operands, from);
    add_operand(w, &operands, to);
    write_weft_op(w, "copy", operands, &(wf_text){.arena = w->g->arena});
}

static void write_kernel(writer *w, memref_vec operands, size_t outs)
{
    wf_text attributes = {.arena = w->g->arena};
    wf_putf(&attributes, "kernel = \"k%zu\", outs = %zu", w->kernel_count++, outs);
    if (one_in(w->g, 8) && (w->pins.base || !w->pins.live)) {
        int64_t scratch = 1 + random_up_to(w, WRITER_MAX_SCRATCH - 1);
        add_attribute(&attributes, "scratch", scratch);
        w->f.l1_peak = wf_max(w->f.l1_peak, w->f.l1_live + scratch);
    }
    if (one_in(w->g, 8))
        add_attribute(&attributes, "stream_cycles", 10 * random_up_to(w, 4));
    for (size_t i = operands.count - outs; i < operands.count; i++)
        note_written(w, operands.items[i]);
    write_weft_op(w, "compute", operands, &attributes);
}

void write_compute(writer *w, const memref *in, const memref *other_in, const memref *out)
{
    memref_vec operands = {0};
    add_operand(w, &operands, in);
    add_operand(w, &operands, other_in);
    add_operand(w, &operands, out);
    write_kernel(w, operands, out != NULL);
}

/* The sides may be one value, overlap, or differ in type. */
void write_any_copy(writer *w)
{
    const memref *from = obtain_memref(w, (need){ANYWHERE | IN_LOCAL, .to_read = true});
    if (one_in(w->g, 2))
        from = write_any_view(w, from);
    need target = {ANYWHERE, &from->shape, one_in(w->g, 6) ? NULL : from->element,
                   .to_write = true};
    if (one_in(w->g, 8))
        target.spaces |= IN_LOCAL;
    if (one_in(w->g, 2))
        target.apart_from = one_in(w->g, 2) ? from->roots : ~from->roots;
    write_copy(w, from, obtain_memref(w, target));
}

void write_any_compute(writer *w)
{
    need operand = {one_in(w->g, 16) ? ANYWHERE | IN_LOCAL : ANYWHERE, .to_read = true,
                    .to_compute = true};
    memref_vec operands = {0};
    for (size_t ins = random_below(w->g, 3); operands.count < ins;)
        add_operand(w, &operands, obtain_memref(w, operand));
    size_t outs = 1 + one_in(w->g, 6);
    operand.to_write = true;
    for (size_t i = 0; i < outs; i++) {
        operand.to_read = i == 0 && one_in(w->g, 3);
        const memref *out = obtain_memref(w, operand);
        if (operand.to_read)
            add_operand(w, &operands, out);
        add_operand(w, &operands, out);
        operand.apart_from = out->roots;
    }
    write_kernel(w, operands, outs);
}

void write_region_copy(writer *w)
{
    const memref *from = obtain_memref(w, (need){ANYWHERE, .to_read = true, .dense = true});
    need target = {ANYWHERE, .element = from->element, .to_write = true, .dense = true};
    memref_vec operands = {0};
    add_operand(w, &operands, from);
    int64_t sources[3], targets[3], counts[3];
    size_t regions = 1 + random_below(w->g, WF_COUNT_OF(counts));
    for (size_t i = 0; i < regions; i++) {
        const memref *to = WF_LAST(operands);
        int64_t room = 0;
        if (i && one_in(w->g, 2)) { /* it continues the one before */
            sources[i] = sources[i - 1] + counts[i - 1];
            targets[i] = targets[i - 1] + counts[i - 1];
            room = wf_min(element_count(from) - sources[i], element_count(to) - targets[i]);
        }
        if (!room) {
            to = obtain_memref(w, target);
            bool from_start = one_in(w->g, 3);
            sources[i] = from_start ? 0 : random_up_to(w, element_count(from) - 1);
            targets[i] = from_start ? 0 : random_up_to(w, element_count(to) - 1);
            room = wf_min(element_count(from) - sources[i], element_count(to) - targets[i]);
        }
        counts[i] = one_in(w->g, 3) ? room : 1 + random_up_to(w, room - 1);
        add_operand(w, &operands, to);
    }
    wf_text attributes = {.arena = w->g->arena};
    wf_putf(&attributes,
            "src_offsets = array<i64: %s>, dst_offsets = array<i64: %s>, counts = array<i64: %s>",
            join_ints(w, sources, regions), join_ints(w, targets, regions),
            join_ints(w, counts, regions));
    write_weft_op(w, "copy_region", operands, &attributes);
}

static const memref *define_alias(writer *w, const memref *original)
{
    memref alias = *original;
    alias.is_root = false;
    return define_memref(w, alias, "alias");
}

void write_unknown_op(writer *w)
{
    const memref *value = obtain_memref(w, (need){ANYWHERE, .to_read = true, .to_write = true});
    switch (random_below(w->g, 3)) {
    case 0:
        write_line(w, "test.opaque %s : %s", value->name, value->type);
        break;
    case 1:
        write_line(w, "\"test.use\"(%s) : (%s) -> ()", value->name, value->type);
        break;
    default:
        write_line(w, "%s = \"test.alias\"(%s) : (%s) -> %s", define_alias(w, value)->name,
                   value->name, value->type, value->type);
    }
}

/* No two arguments share a root, since the callee takes them to be distinct. */
static const memref *obtain_argument(writer *w, const memref *parameter, uint64_t taken)
{
    need wanted = {1U << parameter->space, &parameter->shape, parameter->element,
                   .to_read = true,        .to_write = true,  .apart_from = taken};
    const memref *value = obtain_memref(w, wanted);
    if (parameter->offset == WF_UNKNOWN)
        return write_cast(w, value, parameter);
    if (strcmp(value->type, parameter->type) == 0)
        return value;
    wanted.apart_from = UINT64_MAX;
    return obtain_memref(w, wanted);
}

/* The text of a call, up to its results. weft refuses an indirect one while L1 may be live. */
static const char *start_call(writer *w, const callee *target, memref_vec arguments)
{
    wf_arena *arena = w->g->arena;
    const char *names = join_memrefs(w, arguments, false),
               *types = join_memrefs(w, arguments, true);
    if (!w->f.log || w->f.l1_live || w->f.allocates_at_top || w->f.has_branches || one_in(w->g, 3))
        return wf_format(arena, "func.call @%s(%s) : (%s)", target->name, names, types);
    const char *function = new_name(w, "f");
    const char *type =
        wf_format(arena, "(%s) -> (%s)", types, target->result ? target->result->type : "");
    write_line(w, "%s = \"func.constant\"() <{value = @%s}> : () -> (%s)", function, target->name,
               type);
    return wf_format(arena, "\"func.call_indirect\"(%s, %s) : (%s, %s)", function, names, type,
                     types);
}

void write_call(writer *w)
{
    if (!w->callees.count)
        return;
    const callee *target = &w->callees.items[random_below(w->g, w->callees.count)];
    memref_vec arguments = {0};
    const memref *returned = NULL;
    uint64_t taken = 0;
    WF_EACH (const memref *, parameter, target->parameters) {
        const memref *argument = obtain_argument(w, *parameter, taken);
        WF_PUSH(w->g->arena, arguments, argument);
        taken |= argument->roots;
        if (w->watches && !argument->repeats && one_in(w->g, 2))
            write_line(w, "\"test.watch\"(%s) : (%s) -> ()", argument->name, argument->type);
        if (*parameter == target->result)
            returned = argument;
    }
    w->f.l1_peak = wf_max(w->f.l1_peak, w->f.l1_live + target->l1_peak);
    const char *call = start_call(w, target, arguments);
    if (!target->result) {
        write_line(w, "%s -> ()", call);
        return;
    }
    const memref *model = target->result;
    const memref *result =
        returned ? define_alias(w, returned)
                 : define_memref(w, new_root(w, model->shape, model->element, model->space), "new");
    note_written(w, result);
    write_line(w, "%s = %s -> %s", result->name, call, result->type);
}
