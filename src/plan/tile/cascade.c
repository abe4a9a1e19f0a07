#include "plan/tile/cascade.h"

static wf_kernel *kernel_at(const wf_tile_cascade *c, size_t member)
{
    return c->planner->kernels->all.items[c->members[member].kernel->index];
}

/* WF_NONE for a kernel outside the cascade. */
static size_t member_of(const wf_tile_cascade *c, const wf_kernel *kernel)
{
    size_t member = kernel ? kernel->index - c->members[0].kernel->index : WF_NONE;
    return member < c->member_count ? member : WF_NONE;
}

/* A tile cannot be handed on through a view, whose rows are not those of its source. */
static bool feeds_later_member(const wf_tile_cascade *c, const wf_kernel *kernel)
{
    bool feeds = false;
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        WF_EACH (const wf_reader, reader, (*output)->set->readers) {
            if (member_of(c, reader->kernel) == WF_NONE)
                break;
            if (reader->kernel->inputs.items[reader->input].tensor != *output)
                return false;
            feeds = true;
        }
    return feeds;
}

/* ---- Loops ---- */

static size_t dim_read(const wf_cascade_member *member, size_t loop, size_t input)
{
    return member->cuts[loop] ? member->cuts[loop]->dims[input] : WF_NO_DIM;
}

/* The dim of a member's results that all their readers in the cascade go along, or WF_NO_DIM. */
static size_t agreed_dim(const wf_tile_cascade *c, const wf_kernel *kernel, size_t loop)
{
    size_t agreed = WF_NO_DIM;
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        WF_EACH (const wf_reader, reader, (*output)->set->readers) {
            size_t member = member_of(c, reader->kernel);
            if (member == WF_NONE)
                break;
            size_t dim = dim_read(&c->members[member], loop, reader->input);
            if (dim == WF_NO_DIM || (agreed != WF_NO_DIM && agreed != dim))
                return WF_NO_DIM;
            agreed = dim;
        }
    return agreed;
}

static void add_loop(wf_tile_cascade *c, size_t start, const wf_cut *cut)
{
    size_t loop = c->loop_count++;
    c->loops[loop] = (wf_tile_loop){
        cut->extent, cut->period && cut->period < cut->extent ? cut->period : cut->granule};
    for (size_t i = start + 1; i-- > 0;) {
        wf_cascade_member *member = &c->members[i];
        member->cuts[loop] = i == start ? cut
                                        : wf_allowed_cut(c->planner, kernel_at(c, i),
                                                         agreed_dim(c, member->kernel, loop));
        member->moves |= member->cuts[loop] ? 1U << loop : 0;
    }
}

static bool add_loops(wf_tile_cascade *c)
{
    wf_kernel *last = kernel_at(c, c->member_count - 1);
    for (size_t dim = 0; dim < last->root->nest->rank; dim++)
        if (wf_allowed_cut(c->planner, last, dim))
            add_loop(c, c->member_count - 1, wf_allowed_cut(c->planner, last, dim));
    if (c->sum_member == WF_NONE)
        return true;
    wf_kernel *sum_member = kernel_at(c, c->sum_member);
    const wf_cut *sum = wf_allowed_cut(c->planner, sum_member, sum_member->root->nest->rank);
    if (!sum || c->loop_count == WF_MOST_DIMS)
        return false;
    add_loop(c, c->sum_member, sum);
    return true;
}

/* ---- Operands ---- */

/* With the dims along which the member has one of its kernel's values. */
static wf_tile_operand operand_of(const wf_tile_cascade *c, size_t member, size_t value,
                                  const wf_tensor *tensor)
{
    wf_tile_operand operand = {.tensor = tensor, .writer = WF_NONE};
    for (size_t loop = 0; loop < c->loop_count; loop++) {
        operand.dims[loop] = dim_read(&c->members[member], loop, value);
        operand.moves |= operand.dims[loop] == WF_NO_DIM ? 0 : 1U << loop;
    }
    return operand;
}

/* Two reads share a buffer if what one needs includes what the other does, but for halos. */
static bool can_share(const wf_tile_cascade *c, const wf_tile_operand *a, const wf_tile_operand *b)
{
    wf_loop_set both = a->moves & b->moves;
    for (size_t loop = 0; loop < c->loop_count; loop++)
        if (both >> loop & 1 && a->dims[loop] != b->dims[loop])
            return false;
    return !a->is_immediate && !b->is_immediate && (both == a->moves || both == b->moves);
}

static size_t add_read(wf_arena *arena, wf_tile_cascade *c, size_t member, size_t index)
{
    const wf_kernel_input *input = &c->members[member].kernel->inputs.items[index];
    wf_tile_operand read = operand_of(c, member, index, input->tensor);
    read.readers = 1U << member;
    read.is_immediate = input->is_immediate;
    WF_EACH (wf_tile_operand, operand, c->operands) {
        if (operand->tensor != read.tensor ||
            (operand->writer == WF_NONE && !can_share(c, operand, &read)))
            continue;
        operand->readers |= read.readers;
        operand->moves &= read.moves;
        for (size_t loop = 0; loop < c->loop_count; loop++)
            operand->dims[loop] = operand->moves >> loop & 1 ? operand->dims[loop] : WF_NO_DIM;
        return (size_t)(operand - c->operands.items);
    }
    WF_PUSH(arena, c->operands, read);
    return c->operands.count - 1;
}

static void add_operands(wf_arena *arena, wf_tile_cascade *c, size_t index)
{
    wf_cascade_member *member = &c->members[index];
    const wf_kernel *kernel = member->kernel;
    member->inputs = WF_NEW_ARRAY(arena, size_t, kernel->inputs.count);
    for (size_t i = 0; i < kernel->inputs.count; i++)
        member->inputs[i] = kernel->inputs.items[i].tensor ? add_read(arena, c, index, i) : WF_NONE;
    member->first_output = c->operands.count;
    WF_EACH (wf_tensor *const, output, kernel->outputs) {
        const wf_alias_set *set = (*output)->set;
        wf_tile_operand written = operand_of(c, index, wf_value_count(kernel) - 1, *output);
        written.writer = index;
        written.is_needed_after =
            set->is_result || set->is_updated ||
            (set->readers.count && member_of(c, WF_LAST(set->readers).kernel) == WF_NONE);
        WF_PUSH(arena, c->operands, written);
    }
}

static void add_partial_sums(wf_arena *arena, wf_tile_cascade *c)
{
    const wf_kernel *kernel = c->members[c->sum_member].kernel;
    const wf_partial_sums *sums = wf_partial_sums_of(kernel);
    for (size_t i = 0; i < sums->count; i++) {
        wf_tile_operand partial =
            operand_of(c, c->sum_member, kernel->inputs.count + sums->place, &sums->tensors[i]);
        partial.writer = c->sum_member;
        partial.is_partial_sum = true;
        WF_PUSH(arena, c->operands, partial);
    }
}

wf_tile_cascade *wf_tile_cascade_of(wf_arena *arena, const wf_planner *planner, size_t first,
                                    size_t last, size_t sum_member)
{
    wf_tile_cascade *c = WF_NEW(arena, wf_tile_cascade);
    c->planner = planner;
    c->member_count = last - first + 1;
    c->sum_member = sum_member;
    for (size_t i = 0; i < c->member_count; i++)
        c->members[i].kernel = planner->kernels->all.items[first + i];
    for (size_t i = 0; i < c->member_count; i++)
        if (!wf_loop_count(c->members[i].kernel) ||
            (first + i < last && !feeds_later_member(c, c->members[i].kernel)))
            return NULL;
    if (!add_loops(c) || !c->loop_count)
        return NULL;
    for (size_t i = 0; i < c->member_count; i++)
        add_operands(arena, c, i);
    c->first_partial = c->operands.count;
    if (sum_member != WF_NONE)
        add_partial_sums(arena, c);
    c->part_count = c->operands.count;
    for (size_t i = 0; i < c->member_count; i++) {
        c->members[i].first_part = c->part_count;
        c->part_count += 1 + wf_value_count(c->members[i].kernel);
    }
    return c;
}

/* ---- Parts ---- */

static wf_interval united(wf_interval a, wf_interval b)
{
    return a.begin == a.end   ? b
           : b.begin == b.end ? a
                              : (wf_interval){wf_min(a.begin, b.begin), wf_max(a.end, b.end)};
}

/* What its readers have asked of its results, in whole granules. */
static wf_interval trips_for_readers(const wf_cascade_member *member, const wf_cut *cut,
                                     wf_tile_parts parts)
{
    wf_interval trips = {0, 0};
    for (size_t i = 0; i < member->kernel->outputs.count; i++)
        trips = united(trips, parts[member->first_output + i]);
    return (wf_interval){trips.begin / cut->granule * cut->granule,
                         wf_min(wf_round_up(trips.end, cut->granule), cut->extent)};
}

void wf_find_tile_parts(const wf_tile_cascade *cascade, size_t loop, wf_interval trips,
                        wf_tile_parts parts)
{
    memset(parts, 0, cascade->part_count * sizeof *parts);
    size_t start = wf_is_sum_loop(cascade, loop) ? cascade->sum_member : cascade->member_count - 1;
    for (size_t i = start + 1; i-- > 0;) {
        const wf_cascade_member *member = &cascade->members[i];
        const wf_kernel *kernel = member->kernel;
        const wf_cut *cut = member->cuts[loop];
        if (!cut)
            continue;
        wf_interval own = i == start ? trips : trips_for_readers(member, cut, parts),
                    *values = parts + member->first_part + 1;
        parts[member->first_part] = own;
        wf_parts_along(cut, own, values);
        for (size_t output = 0; !cut->is_sum && output < kernel->outputs.count; output++)
            parts[member->first_output + output] = own;
        for (size_t input = 0; input < kernel->inputs.count; input++) {
            size_t operand = member->inputs[input];
            if (operand != WF_NONE && cascade->operands.items[operand].moves >> loop & 1)
                parts[operand] = united(parts[operand], values[input]);
        }
        for (size_t partial = cascade->first_partial;
             i == cascade->sum_member && partial < cascade->operands.count; partial++)
            if (cascade->operands.items[partial].moves >> loop & 1)
                parts[partial] = values[kernel->inputs.count + wf_partial_sums_of(kernel)->place];
    }
}
