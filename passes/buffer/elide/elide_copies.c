/* elide-copies: remove the copies that are not needed.
 *
 *     func.func @f(%w: memref<64xf32> {weft.resident}, %y: memref<64xf32>) {
 *       %t = memref.alloc() : memref<64xf32>
 *       "weft.copy"(%w, %t)
 *       "weft.compute"(%t, %y)             =>      "weft.compute"(%w, %y)
 *       memref.dealloc %t
 *
 * A round has three steps: moves that change nothing go, then those that nothing reads, and then
 * those whose readers can find the data elsewhere. One removal can allow another, so rounds
 * repeat; but each step runs in the direction in which chains resolve at once. */
#include "passes/buffer/elide/elide.h"

#include "buffer/check.h"

enum {
    MOST_ROUNDS = 16 /* so that time stays linear */
};

/* A copy as the pass found it. */
typedef struct record {
    weft_op *copy;
    wf_verdict *verdicts;
    size_t count;
} record;
typedef WF_VEC(record) record_vec;

static void read_sides(const wf_elider *e, wf_buffer_copy *move)
{
    size_t part = (move->read->time - wf_times_of_op(e->index, move->copy).begin) / 2;
    move->sides = wf_copy_part_of(e->buffers, move->copy, part);
}

static void add_moves(wf_elider *e, const record *r)
{
    uint32_t time = wf_times_of_op(e->index, r->copy).begin;
    bool whole = wf_copies_whole_operands(r->copy);
    for (size_t i = 0; i < r->count; i++) {
        if (wf_is_removal(r->verdicts[i]))
            continue;
        wf_buffer_copy move = {.copy = r->copy, .whole = whole, .verdict = &r->verdicts[i]};
        move.read = wf_access_at(e->index, time++);
        move.write = wf_access_at(e->index, time++);
        move.sides = (wf_copy_part){move.read->access.view, move.write->access.view};
        WF_PUSH(e->arena, e->moves, move);
    }
}

/* A dealloc that can be moved is no obstacle, so the index need not know of it. */
static void note_access(wf_elider *e, wf_timed_access *entry)
{
    const wf_root *root = entry->access.view.root;
    wf_root_facts *facts = &e->facts[root->index];
    if (entry->access.kind == WF_FREE && root->kind == WF_ROOT_ALLOC && !root->escapes &&
        !facts->dealloc && entry->op->block == wf_value_op(root->value)->block) {
        facts->dealloc = entry->op;
        wf_remove_access(e->index, entry);
        return;
    }
    facts->accesses++;
    facts->last_use = entry->op;
    facts->computed |= entry->access.kind == WF_WRITE && wf_is_compute(entry->op);
}

/* A buffer that is asked for its size stays allocated, though no one accesses it. */
static void note_hidden_uses(wf_elider *e)
{
    WF_WALK (op, e->module->root)
        if (wf_reads_shape_only(op) && wf_root_of(e->buffers, wf_operand(op, 0)))
            e->facts[wf_root_of(e->buffers, wf_operand(op, 0))->index].accesses++;
}

/* By group. What no copy accesses has no bearing on any decision. */
static const bool *copied_groups(const wf_elider *e, record_vec records)
{
    bool *copied = WF_NEW_ARRAY(e->arena, bool, e->buffers->group_count);
    WF_EACH (const record, r, records)
        for (size_t i = 0; r->copy->block && i < r->copy->operand_count; i++)
            copied[wf_root_of(e->buffers, wf_operand(r->copy, i))->group] = true;
    return copied;
}

static void survey(wf_elider *e, record_vec records)
{
    e->index = wf_access_index_of(e->arena, e->buffers, copied_groups(e, records));
    e->loads.arena = e->stand_ins.arena = e->arena;
    e->facts = WF_NEW_ARRAY(e->arena, wf_root_facts, e->buffers->roots.count);
    uint32_t end = wf_times_of_op(e->index, e->module->root).end;
    for (uint32_t time = 0; time < end; time++)
        if (wf_access_at(e->index, time)->access.view.root)
            note_access(e, wf_access_at(e->index, time));
    note_hidden_uses(e);
    WF_EACH (const record, r, records)
        e->moves.capacity += r->count;
    e->moves.items = wf_alloc(e->arena, e->moves.capacity * sizeof(wf_buffer_copy));
    WF_EACH (const record, r, records)
        if (r->copy->block)
            add_moves(e, r);
    e->move_at = WF_NEW_ARRAY(e->arena, wf_buffer_copy *, end);
    WF_EACH (wf_buffer_copy, move, e->moves)
        e->move_at[move->write->time] = move;
}

/* Whether `earlier` copied, among others perhaps, the elements of `from` to those of `to`. */
static bool made_equal(wf_elider *e, const wf_buffer_copy *earlier, const wf_buffer_copy *move,
                       const wf_view *from, const wf_view *to)
{
    const wf_copy_part *sides = &earlier->sides;
    if (!wf_same_base(&sides->source, from) || !wf_same_base(&sides->target, to))
        return false;
    if (wf_same_side(earlier, &sides->source, move, from) &&
        wf_same_side(earlier, &sides->target, move, to))
        return true;
    wf_elements origin;
    return wf_origin_in(e, sides, to, &origin) && wf_same_elements(&origin, &from->elements);
}

/* The move that last wrote `to`, if it copied `from` there and neither has changed since. */
static const wf_buffer_copy *last_copy(wf_elider *e, const wf_buffer_copy *move,
                                       const wf_view *from, const wf_view *to)
{
    wf_search search = {
        .index = e->index, .view = to, .span = {0, move->read->time}, .writes_only = true};
    const wf_timed_access *write = wf_last_access(&search);
    const wf_buffer_copy *earlier = write ? e->move_at[write->time] : NULL;
    if (!earlier || !wf_move_dominates(earlier, move->write) || !wf_is_repeatable(earlier) ||
        !made_equal(e, earlier, move, from, to))
        return NULL;
    wf_time_span span = wf_times_until(e, earlier, move->write);
    wf_verdict why;
    bool unchanged = wf_is_unchanged(e, from, span, move->write, &why) &&
                     wf_is_unchanged(e, to, span, move->write, &why);
    return unchanged ? earlier : NULL;
}

static bool changes_nothing(wf_elider *e, const wf_buffer_copy *move, wf_verdict *why)
{
    const wf_view *source = &move->sides.source, *target = &move->sides.target;
    *why = (wf_verdict){WF_FATE_EMPTY, target->root->value, NULL};
    if (wf_index_count(&source->elements) == 0 || wf_index_count(&target->elements) == 0)
        return true;
    why->fate = WF_FATE_ONTO_ITSELF;
    if (wf_same_side(move, source, move, target))
        return true;
    const wf_buffer_copy *earlier = last_copy(e, move, source, target);
    if (!earlier && wf_is_faithful(move, why))
        earlier = last_copy(e, move, target, source);
    *why = (wf_verdict){WF_FATE_RELOAD, target->root->value, earlier ? earlier->copy : NULL};
    return earlier != NULL;
}

static bool is_open(const wf_buffer_copy *move)
{
    return !move->write->removed && move->sides.target.root->space != WF_SPACE_LOCAL;
}

static void drop(wf_elider *e, wf_buffer_copy *move, wf_verdict why)
{
    *move->verdict = why;
    wf_forget_access(e, move->read);
    wf_forget_access(e, move->write);
}

static void decide(wf_elider *e)
{
    wf_verdict why;
    WF_EACH (wf_buffer_copy, move, e->moves)
        if (is_open(move) && changes_nothing(e, move, &why))
            drop(e, move, why);
    for (size_t i = e->moves.count; i-- > 0;) {
        wf_buffer_copy *move = &e->moves.items[i];
        if (is_open(move) && wf_find_readers(e, move, WF_ANY_READER, &why))
            drop(e, move, why);
    }
    WF_EACH (wf_buffer_copy, move, e->moves) {
        if (!is_open(move))
            continue;
        /* Its source may have been forwarded. */
        read_sides(e, move);
        *move->verdict = wf_forward(e, move);
        /* Its read stays in the index, for the readers that now read the same elements. */
        if (wf_is_removal(*move->verdict))
            wf_forget_access(e, move->write);
    }
}

typedef enum round_result {
    FAILED,
    CHANGED,
    SETTLED
} round_result;

static round_result run_round(wf_elider *e, const wf_pass_run *run, record_vec records, bool first)
{
    e->buffers = first ? wf_kept_buffers(e->module) : wf_buffers_of(e->arena, e->module);
    if (!e->buffers || (first && !wf_check_distinct_arguments(e->buffers, run->functions)))
        return FAILED;
    if (first)
        wf_warn_of_unknown_spaces(e->buffers, run->functions);
    size_t errors = e->module->context->reporter.error_count;
    survey(e, records);
    decide(e);
    wf_sweep(e);
    if (e->module->context->reporter.error_count != errors)
        return FAILED;
    return e->released.count ? CHANGED : SETTLED;
}

static record_vec record_copies(const wf_pass_run *run)
{
    record_vec records = {0};
    WF_EACH (weft_op *const, func, run->functions) {
        wf_op_vec copies = wf_editable_copies(run->arena, *func);
        WF_EACH (weft_op *, copy, copies) {
            record r = {*copy, NULL, wf_copy_part_count(*copy)};
            r.verdicts = WF_NEW_ARRAY(run->arena, wf_verdict, r.count);
            /* No step looks at a local copy, and each other move gets a verdict of its own. */
            for (size_t i = 0; i < r.count; i++)
                r.verdicts[i].fate = WF_FATE_LOCAL;
            WF_PUSH(run->arena, records, r);
        }
    }
    return records;
}

static bool elide_copies(wf_pass_run *run)
{
    record_vec records = record_copies(run);
    wf_edit edit = {.run = run};
    wf_devices devices = {.arena = run->arena};
    round_result result = records.count ? CHANGED : SETTLED;
    for (int round = 0; round < MOST_ROUNDS && result == CHANGED; round++) {
        wf_elider e = {.arena = wf_scratch_open(wf_module_heap(run->module)),
                       .module = run->module,
                       .edit = &edit,
                       .devices = &devices};
        result = run_round(&e, run, records, round == 0);
        wf_arena_close(e.arena);
    }
    if (result == FAILED)
        return false;
    WF_EACH (const record, r, records)
        wf_tell_verdicts(run->arena, r->copy, r->verdicts, r->count);
    run->changed_nothing = !edit.changes;
    return wf_edit_finish(&edit);
}

const wf_pass wf_pass_elide_copies = {
    .name = "elide-copies",
    .summary = "Remove copies that are unread, repeated, or only stage data that is at hand",
    .run = elide_copies,
};
