#include "plan/chain.h"

#include "target/cost.h"

static size_t member_count(const wf_chain *chain)
{
    return chain->spec.last - chain->spec.first + 1;
}

/* NULL for a kernel outside the chain. */
static wf_member *member_of(wf_chain *chain, const wf_kernel *kernel)
{
    bool is_in = kernel && kernel->index >= chain->spec.first && kernel->index <= chain->spec.last;
    return is_in ? &chain->members[kernel->index - chain->spec.first] : NULL;
}

static const wf_live_range *range_of(const wf_chain *chain, const wf_alias_set *set)
{
    return &chain->planner->ranges[set->index];
}

static bool is_joined(const wf_chain *chain, const wf_member *member)
{
    return chain->spec.joins && member->kernel->index == chain->spec.last;
}

/* ---- The cuts ---- */

/* The dim of its input that a reader in the chain goes along, or WF_NO_DIM. */
static size_t dim_read(wf_chain *chain, wf_reader reader)
{
    const wf_member *member = member_of(chain, reader.kernel);
    const wf_tensor *tensor = reader.kernel->inputs.items[reader.input].tensor;
    bool is_view = tensor->set->writer && tensor != tensor->set->first;
    return member && member->cut && !is_view ? member->cut->cut->dims[reader.input] : WF_NO_DIM;
}

/* A member is cut along the dim that all its readers in the chain go along. */
static wf_member cut_member(wf_chain *chain, wf_kernel *kernel)
{
    wf_member member = {.kernel = kernel, .is_sink = true, .ring = WF_NONE, .first_step = WF_NONE};
    if (chain->spec.stripes == 1)
        return member;
    const wf_alias_set *set = kernel->outputs.items[0]->set;
    size_t dim = WF_NO_DIM;
    member.rolls = !set->settled_by && !set->is_updated;
    WF_EACH (const wf_reader, reader, set->readers) {
        member.rolls &= reader->kernel->index <= chain->spec.last;
        if (reader->kernel->index > chain->spec.last)
            break;
        dim = member.is_sink || dim == dim_read(chain, *reader) ? dim_read(chain, *reader)
                                                                : WF_NO_DIM;
        member.is_sink = false;
    }
    size_t rank = chain->spec.cut_rank;
    if (rank == WF_SUM_RANK && kernel->index == chain->spec.last)
        member.cut = wf_sum_stripe_cut(chain->planner, kernel);
    else if (member.is_sink)
        member.cut = wf_nth_stripe_cut(chain->planner, kernel, rank == WF_SUM_RANK ? 0 : rank);
    else
        member.cut = wf_stripe_cut_of(chain->planner, kernel, dim);
    member.rolls &= member.cut && !member.is_sink;
    if (member.cut)
        member.height =
            wf_round_up(wf_ceil_div(member.cut->extent, chain->spec.stripes), member.cut->granule);
    return member;
}

const wf_alias_set *wf_overwritable_set(const wf_planner *planner, size_t first, size_t last)
{
    const wf_tensor *result = planner->kernels->all.items[last]->outputs.items[0];
    WF_EACH (const wf_kernel_input, input, planner->kernels->all.items[first]->inputs) {
        const wf_alias_set *set = input->tensor ? input->tensor->set : NULL;
        if (set && planner->freedom.reuses && wf_is_held(planner, set) &&
            wf_is_held(planner, result->set) && !result->set->is_result && !result->set->outer &&
            !set->is_result && planner->ranges[set->index].dies <= last &&
            wf_same(set->first->type, result->type) && input->tensor == set->first &&
            !result->layout && !set->first->layout)
            return set;
    }
    return NULL;
}

static bool suits_overwriting(wf_chain *chain, const wf_member *last)
{
    const wf_alias_set *set = chain->spec.overwritten;
    for (size_t i = 0; set && i < set->readers.count; i++) {
        wf_reader reader = set->readers.items[i];
        const wf_kernel_input *input = &reader.kernel->inputs.items[reader.input];
        if (member_of(chain, reader.kernel) &&
            (input->tensor != set->first || dim_read(chain, reader) != last->cut->cut->loop ||
             (reader.kernel == last->kernel && !input->may_overwrite)))
            return false;
    }
    return true;
}

static bool suits_chunks(wf_chain *chain)
{
    const wf_alias_set *in = chain->spec.chunked_in, *out = chain->spec.chunked_out;
    for (size_t i = 0; in && i < in->readers.count; i++)
        if (dim_read(chain, in->readers.items[i]) != range_of(chain, in)->chunk_dim)
            return false;
    const wf_member *writer = out ? member_of(chain, out->writer) : NULL;
    return !out ||
           (writer && writer->cut && writer->cut->cut->loop == range_of(chain, out)->chunk_dim);
}

/* ---- The steps ---- */

static int64_t extent_of(const wf_member *member)
{
    return member->cut ? member->cut->extent : 1;
}

/* The first index of the set that a reader will still need. Those in the chain are cut. */
static int64_t first_needed(wf_chain *chain, const wf_alias_set *set)
{
    int64_t first = INT64_MAX;
    WF_EACH (const wf_reader, reader, set->readers) {
        const wf_member *member = member_of(chain, reader->kernel);
        if (member && member->done < member->cut->extent)
            first = wf_min(
                first,
                member->cut->needs[reader->input][member->done / member->cut->granule].begin);
    }
    return first;
}

/* Shortens a piece until it writes one chunk and reads two at most. False if it cannot. */
static bool fit_chunks(const wf_chain *chain, const wf_member *member, wf_interval *piece)
{
    const wf_stripe_cut *cut = member->cut;
    const wf_alias_set *in = chain->spec.chunked_in, *out = chain->spec.chunked_out;
    if (out && out->writer == member->kernel)
        piece->end =
            wf_min(piece->end, wf_round_up(piece->begin + 1, range_of(chain, out)->chunk_rows));
    for (size_t i = 0; in && i < in->readers.count; i++) {
        if (in->readers.items[i].kernel != member->kernel)
            continue;
        size_t input = in->readers.items[i].input;
        int64_t rows = range_of(chain, in)->chunk_rows,
                limit = (wf_stripe_needs(cut, input, *piece).begin / rows + 2) * rows;
        while (piece->end > piece->begin && wf_stripe_needs(cut, input, *piece).end > limit)
            piece->end = (piece->end - 1) / cut->granule * cut->granule;
    }
    return piece->end > piece->begin;
}

static void write_ring(wf_chain *chain, wf_member *member, wf_chain_step *step)
{
    int64_t needed =
        member->rolls ? first_needed(chain, member->kernel->outputs.items[0]->set) : INT64_MAX;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only a member that is cut has a ring */
    int64_t granule = member->cut->granule;
    if (member->ring == WF_NONE || needed >= step->trips.begin) {
        member->ring = chain->rings.count;
        WF_PUSH(chain->arena, chain->rings,
                (wf_ring){step->member, step->trips.begin, .first_step = chain->steps.count});
    }
    step->ring = member->ring;
    wf_ring *ring = &chain->rings.items[step->ring];
    ring->end = step->trips.end;
    ring->rows = wf_max(
        ring->rows,
        wf_round_up(ring->end - wf_min(needed, step->trips.begin) / granule * granule, granule));
    ring->last_step = chain->steps.count;
}

static int64_t chunk_bytes(const wf_chain *chain, const wf_alias_set *set, int64_t chunk)
{
    const wf_live_range *range = range_of(chain, set);
    wf_reader reader = set->readers.items[0];
    const wf_tensor *tensor = reader.kernel->inputs.items[reader.input].tensor;
    int64_t rows = wf_min(range->chunk_rows, wf_shape(tensor->type).items[range->chunk_dim] -
                                                 chunk * range->chunk_rows);
    return rows > 0 ? wf_rows_bytes(chain->planner->device, tensor, range->chunk_dim, rows) : 0;
}

static void count_chunks(wf_chain *chain, const wf_member *member, wf_chain_step *step,
                         bool reads_chunks)
{
    const wf_alias_set *in = chain->spec.chunked_in, *out = chain->spec.chunked_out;
    if (out && out->writer == member->kernel &&
        step->trips.begin % range_of(chain, out)->chunk_rows == 0)
        step->takes +=
            chunk_bytes(chain, out, step->trips.begin / range_of(chain, out)->chunk_rows);
    int64_t dead = reads_chunks ? first_needed(chain, in) / range_of(chain, in)->chunk_rows : 0;
    for (; chain->freed_chunks < dead && chunk_bytes(chain, in, chain->freed_chunks);
         chain->freed_chunks++)
        step->frees += chunk_bytes(chain, in, chain->freed_chunks);
}

static void take_step(wf_chain *chain, wf_member *member, wf_interval piece)
{
    wf_chain_step step = {(size_t)(member - chain->members), piece, .ring = WF_NONE};
    bool reads_chunks = false;
    WF_EACH (const wf_kernel_input, input, member->kernel->inputs) {
        const wf_member *source =
            input->tensor ? member_of(chain, input->tensor->set->writer) : NULL;
        if (source && source->rolls)
            chain->rings.items[source->ring].last_step = chain->steps.count;
        reads_chunks |= input->tensor && input->tensor->set == chain->spec.chunked_in;
    }
    if (member->rolls || is_joined(chain, member))
        write_ring(chain, member, &step);
    member->done = piece.end;
    member->first_step = member->first_step == WF_NONE ? chain->steps.count : member->first_step;
    member->last_step = chain->steps.count;
    count_chunks(chain, member, &step, reads_chunks);
    if (member->cut && member->cut->cut->is_sum) {
        int64_t bytes = wf_buffer_bytes(chain->planner->device,
                                        wf_partial_sums_of(member->kernel)->tensors, NULL);
        step.takes += piece.begin ? 0 : bytes;
        step.frees += piece.end < member->cut->extent ? 0 : bytes;
    }
    WF_PUSH(chain->arena, chain->steps, step);
}

/* The recursion goes to earlier members only. */
static bool produce(wf_chain *chain, wf_member *member, int64_t end)
{
    const wf_stripe_cut *cut = member->cut;
    end = cut ? wf_min(wf_round_up(end, cut->granule), cut->extent) : 1;
    while (member->done < end) {
        /* A sliver would cost a launch of its own, so the piece before it takes it. */
        bool is_last = !cut || end - member->done <= member->height + member->height / 2;
        wf_interval piece = {member->done, is_last ? end : member->done + member->height};
        if (cut && !fit_chunks(chain, member, &piece))
            return false;
        for (size_t i = 0; i < member->kernel->inputs.count; i++) {
            const wf_tensor *tensor = member->kernel->inputs.items[i].tensor;
            wf_member *source = tensor ? member_of(chain, tensor->set->writer) : NULL;
            if (source && source != member &&
                !produce(chain, source, source->cut ? wf_stripe_needs(cut, i, piece).end : 1))
                return false;
        }
        take_step(chain, member, piece);
        if (chain->spec.overwritten && member->kernel->index == chain->spec.last &&
            first_needed(chain, chain->spec.overwritten) < piece.end)
            return false;
    }
    return true;
}

bool wf_walk_chain(wf_chain *chain, wf_planner *planner, wf_chain_spec spec)
{
    chain->planner = planner;
    chain->spec = spec;
    chain->steps.count = chain->rings.count = 0;
    chain->freed_chunks = 0;
    size_t count = member_count(chain);
    for (size_t i = count; i-- > 0;)
        chain->members[i] = cut_member(chain, planner->kernels->all.items[spec.first + i]);
    const wf_member *last = &chain->members[count - 1];
    if ((spec.stripes > 1 && !(last->cut && chain->members[0].cut)) || !suits_chunks(chain) ||
        !suits_overwriting(chain, last))
        return false;
    /* The sinks keep abreast of the last, since they may share what they read. */
    for (int64_t end = 0; end < extent_of(last);) {
        end = last->cut ? end + last->height : 1;
        for (wf_member *member = chain->members; member <= last; member++)
            if (member->is_sink &&
                !produce(chain, member, wf_ceil_div(end * extent_of(member), extent_of(last))))
                return false;
    }
    for (wf_member *member = chain->members; member <= last; member++)
        if (!member->rolls && !produce(chain, member, extent_of(member)))
            return false;
    WF_EACH (wf_ring, ring, chain->rings)
        ring->rows = wf_min(ring->rows, ring->end - ring->origin);
    return true;
}

/* ---- Bytes and cycles ---- */

static int64_t peak_of(const wf_chain *chain, int64_t held)
{
    int64_t peak = held;
    WF_EACH (const wf_chain_step, step, chain->steps) {
        peak = wf_max(peak, held + step->takes);
        held += step->takes - step->frees;
    }
    return peak;
}

static void count_rings(wf_chain *chain)
{
    int64_t rows[WF_LONGEST_CHAIN] = {0}, bytes[WF_LONGEST_CHAIN];
    WF_EACH (const wf_ring, ring, chain->rings) {
        const wf_member *member = &chain->members[ring->member];
        if (rows[ring->member] != ring->rows)
            bytes[ring->member] =
                wf_rows_bytes(chain->planner->device, member->kernel->outputs.items[0],
                              member->cut->cut->loop, ring->rows);
        rows[ring->member] = ring->rows;
        chain->steps.items[ring->first_step].takes += bytes[ring->member];
        if (member->rolls)
            chain->steps.items[ring->last_step].frees += bytes[ring->member];
    }
}

/* The first of the set's readers that is not before the chain; they are in the order of kernels. */
static size_t first_reader(const wf_chain *chain, const wf_alias_set *set)
{
    size_t low = 0, high = set->readers.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->readers.items[middle].kernel->index < chain->spec.first)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* For a set that the chain has as one buffer. `member` is the first to need it. */
static void count_whole(wf_chain *chain, const wf_member *member, const wf_alias_set *set,
                        wf_chain_measure *measure)
{
    set = set->outer ? set->outer : set;
    const wf_live_range *range = range_of(chain, set);
    size_t first = member->first_step, last = member->last_step;
    for (size_t i = first_reader(chain, set); i < set->readers.count; i++) {
        const wf_member *other = member_of(chain, set->readers.items[i].kernel);
        if (!other)
            break;
        last = other->last_step > last ? other->last_step : last;
    }
    if (!set->is_given && range->born >= chain->spec.first)
        chain->steps.items[first].takes += range->bytes;
    if (range->dies <= chain->spec.last && set != chain->spec.overwritten)
        chain->steps.items[last].frees += range->bytes;
    measure->touched_bytes += range->bytes;
    measure->largest_touched = wf_max(measure->largest_touched, range->bytes);
}

static bool is_first_read(wf_chain *chain, const wf_alias_set *set, const wf_kernel *kernel,
                          size_t input)
{
    const wf_reader *reader = &set->readers.items[first_reader(chain, set)];
    return reader->kernel == kernel && reader->input == input && !member_of(chain, set->writer);
}

static void count_member(wf_chain *chain, const wf_member *member, wf_chain_measure *measure)
{
    const wf_kernel *kernel = member->kernel;
    for (size_t i = 0; i < kernel->inputs.count; i++) {
        const wf_tensor *tensor = kernel->inputs.items[i].tensor;
        if (!tensor || tensor->set == chain->spec.chunked_in)
            continue;
        if (range_of(chain, tensor->set)->bytes && is_first_read(chain, tensor->set, kernel, i))
            count_whole(chain, member, tensor->set, measure);
        else if (!range_of(chain, tensor->set)->bytes && member->cut && !member->cut->needs[i])
            measure->reread_bytes += wf_buffer_bytes(chain->planner->device, tensor, NULL);
    }
    WF_EACH (wf_tensor *const, output, kernel->outputs)
        if (!member->rolls && !is_joined(chain, member) &&
            (*output)->set != chain->spec.chunked_out &&
            !(chain->spec.overwritten && kernel->index == chain->spec.last))
            count_whole(chain, member, (*output)->set, measure);
}

wf_chain_measure wf_measure_chain(wf_chain *chain)
{
    wf_planner *planner = chain->planner;
    wf_chain_measure measure = {0};
    WF_EACH (const wf_chain_step, step, chain->steps) {
        const wf_member *member = &chain->members[step->member];
        const wf_piece_work *work =
            member->cut ? wf_work_of_height(planner, member->cut, wf_length(step->trips))
                        : planner->wholes[member->kernel->index];
        measure.resident_cycles =
            wf_add_saturating(measure.resident_cycles,
                              step->trips.begin ? work->resident_cycles : work->streamed_cycles);
        measure.streamed_cycles = wf_add_saturating(measure.streamed_cycles, work->streamed_cycles);
    }
    count_rings(chain);
    measure.ring_bytes = peak_of(chain, 0);
    for (size_t i = 0; i < member_count(chain); i++)
        if (chain->members[i].first_step != WF_NONE)
            count_member(chain, &chain->members[i], &measure);
    measure.peak = peak_of(chain, planner->held_before[chain->spec.first]);
    if (chain->spec.joins) {
        const wf_alias_set *joined =
            chain->members[member_count(chain) - 1].kernel->outputs.items[0]->set;
        measure.peak = wf_max(measure.peak, planner->held_before[chain->spec.last + 1] +
                                                range_of(chain, joined)->bytes);
        int64_t copying =
            wf_stream_cycles(planner->device, wf_stored_bytes(joined->first->storage));
        measure.resident_cycles = wf_add_saturating(measure.resident_cycles, copying);
        measure.streamed_cycles = wf_add_saturating(measure.streamed_cycles, copying);
    }
    const wf_kernel *only = chain->spec.stripes == 1 ? chain->members[0].kernel : NULL;
    if (only && wf_in_place_input(planner, only) != WF_NONE)
        measure.peak -= range_of(chain, only->outputs.items[0]->set)->bytes;
    return measure;
}
