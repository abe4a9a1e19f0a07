/* A value that several ops use gets the union of their parts, and each slices out its own. An op
 * that cannot make just the part that is needed, since that lies wholly in its padding or between
 * its granules, makes a little more. So only the root and the main op must be able to be cut. */
#include "graph/cut.h"

#include "dialect/literal_slice.h"
#include "dialect/tensor_access.h"
#include "ir/type.h"

enum {
    MOST_PLACES = 512 /* at which one dim is cut */
};
#define LARGEST_FIGURE (INT64_C(1) << 30)

typedef struct cutter {
    wf_arena *arena;
    wf_cut *cut;
    size_t places;
    bool *is_reached; /* by value */
} cutter;

int64_t wf_storage_granule(const wf_tensor *tensor, size_t dim)
{
    size_t from_end = wf_shape(tensor->type).count - dim;
    wf_cell cell = tensor->storage.cell;
    return !wf_is_tile(cell) || from_end > 2 ? 1 : from_end == 2 ? cell.height : cell.width;
}

static bool is_sane(const wf_axis *axis, wf_ints shape)
{
    const int64_t positive[] = {axis->step, axis->divisor, axis->granule,
                                axis->dim < shape.count ? shape.items[axis->dim] : 0};
    for (size_t i = 0; i < WF_COUNT_OF(positive); i++)
        if (positive[i] <= 0 || positive[i] > LARGEST_FIGURE)
            return false;
    return axis->offset >= -LARGEST_FIGURE && axis->offset <= LARGEST_FIGURE &&
           axis->halo > -axis->step && axis->halo <= LARGEST_FIGURE;
}

/* A setting that is a literal must stay one, so its part has to be cut out of its text. */
static bool can_cut_operand(const wf_node *node, size_t index, const wf_axis *axis)
{
    const wf_input *input = &node->inputs.items[index];
    if (!is_sane(axis, wf_operand_shape(node->op, index)) ||
        wf_has_scales_along(input->value->type, axis->dim))
        return false;
    const wf_term *data = input->source && input->source->kind == WF_NODE_COMPUTE
                              ? wf_literal_data(input->source->row, input->source->op)
                              : NULL;
    return !data || !wf_has_operand(node->row->immediate, index) || wf_has_inline_elements(data);
}

/* NULL if the op cannot be cut along the dim. */
static wf_axis *axes_of(wf_arena *arena, const wf_node *node, size_t dim)
{
    if (node->kind != WF_NODE_COMPUTE || !node->row->access ||
        wf_has_scales_along(node->results[0]->type, dim))
        return NULL;
    wf_axis *axes = WF_NEW_ARRAY(arena, wf_axis, node->inputs.count + 1);
    /* An op without operands is asked once too. */
    for (size_t i = 0; i < node->inputs.count || i == 0; i++) {
        axes[i] = wf_same_axis(WF_NO_DIM);
        if (!node->row->access(node->op, dim, i, &axes[i]) ||
            (axes[i].dim != WF_NO_DIM && !can_cut_operand(node, i, &axes[i])))
            return NULL;
    }
    return axes;
}

static wf_interval clipped_reach(const wf_axis *axis, wf_interval part, int64_t extent)
{
    wf_interval reach = wf_axis_reach(axis, part);
    return (wf_interval){wf_min(wf_max(reach.begin, 0), extent),
                         wf_max(wf_min(reach.end, extent), 0)};
}

static void round_outwards(const cutter *c, wf_reach *reach, int64_t granule)
{
    for (size_t place = 0; granule > 1 && place < c->places; place++) {
        reach->begins[place] = (int32_t)(reach->begins[place] / granule * granule);
        reach->ends[place] =
            (int32_t)wf_min(wf_round_up(reach->ends[place], granule), reach->extent);
    }
}

/* So that the part has some of the operand under it, and not only padding. */
static void widen(const cutter *c, wf_reach *reach, const wf_axis *axis, int64_t operand_extent)
{
    int64_t least_end =
        wf_min(wf_max(-(axis->offset + axis->halo), 0) / axis->step + 1, reach->extent);
    int64_t last_begin = wf_max(operand_extent * axis->divisor - axis->offset - 1, 0) / axis->step;
    for (size_t place = 0; place < c->places; place++) {
        reach->begins[place] = (int32_t)wf_min(reach->begins[place], last_begin);
        reach->ends[place] = (int32_t)wf_max(reach->ends[place], least_end);
    }
    round_outwards(c, reach, axis->granule);
}

static wf_reach new_reach(const cutter *c, size_t dim, int64_t extent)
{
    wf_reach reach = {dim, extent, WF_NEW_ARRAY(c->arena, int32_t, c->places),
                      WF_NEW_ARRAY(c->arena, int32_t, c->places)};
    for (size_t place = 0; place < c->places; place++)
        reach.begins[place] = INT32_MAX;
    return reach;
}

/* Adds what one user needs to a value's reach. `axis` is NULL if that is all of it. */
static void extend(cutter *c, size_t value, const wf_reach *user, const wf_axis *axis,
                   int64_t extent)
{
    wf_reach *reach = &c->cut->reaches[value];
    if (!c->is_reached[value] && axis)
        *reach = new_reach(c, axis->dim, extent);
    c->is_reached[value] = true;
    if (!axis || reach->dim != axis->dim) {
        reach->dim = WF_NO_DIM;
        return;
    }
    for (size_t place = 0; place < c->places; place++) {
        wf_interval part =
            clipped_reach(axis, (wf_interval){user->begins[place], user->ends[place]}, extent);
        reach->begins[place] = (int32_t)wf_min(reach->begins[place], part.begin);
        reach->ends[place] = (int32_t)wf_max(reach->ends[place], part.end);
    }
}

static void pass_back(cutter *c, size_t place)
{
    const wf_kernel *kernel = c->cut->kernel;
    const wf_kernel_op *op = &kernel->ops.items[place];
    wf_reach *own = &c->cut->reaches[kernel->inputs.count + place];
    wf_axis *axes = c->cut->axes[place] =
        own->dim == WF_NO_DIM ? NULL : axes_of(c->arena, op->node, own->dim);
    if (!axes)
        own->dim = WF_NO_DIM;
    for (size_t i = 0; axes && i < op->node->inputs.count; i++)
        if (axes[i].dim != WF_NO_DIM)
            widen(c, own, &axes[i], wf_operand_shape(op->node->op, i).items[axes[i].dim]);
    for (size_t i = 0; i < op->node->inputs.count; i++) {
        const wf_axis *axis = axes && axes[i].dim != WF_NO_DIM ? &axes[i] : NULL;
        extend(c, op->sources[i], own, axis,
               axis ? wf_operand_shape(op->node->op, i).items[axis->dim] : 0);
    }
}

static int64_t granule_of(const wf_kernel *kernel, size_t dim, int64_t extent, const wf_axis *axes)
{
    int64_t granule = wf_storage_granule(kernel->root->results[0], dim);
    for (size_t i = 0; i < kernel->root->inputs.count && granule < extent; i++)
        granule = granule / wf_gcd(granule, axes[i].granule) * axes[i].granule;
    while (extent / granule > MOST_PLACES)
        granule *= 2;
    return granule;
}

static bool has_empty_part(const cutter *c, const wf_reach *reach)
{
    for (size_t place = 0; reach->dim != WF_NO_DIM && place + 1 < c->places; place++)
        if (reach->begins[place] >= reach->ends[place + 1])
            return true;
    return false;
}

static wf_cut *find_cut(wf_arena *arena, const wf_kernel *kernel, size_t dim)
{
    int64_t extent = wf_shape(kernel->root->results[0]->type).items[dim];
    const wf_axis *axes =
        extent < 2 || extent > LARGEST_FIGURE ? NULL : axes_of(arena, kernel->root, dim);
    int64_t granule = axes ? granule_of(kernel, dim, extent, axes) : extent;
    if (granule >= extent || wf_element_count(kernel->root->results[0]->type) <= 0)
        return NULL;
    size_t inputs = kernel->inputs.count, values = inputs + kernel->ops.count;
    cutter c = {arena, WF_NEW(arena, wf_cut), (size_t)wf_ceil_div(extent, granule) + 1,
                WF_NEW_ARRAY(arena, bool, values)};
    *c.cut = (wf_cut){kernel,
                      dim,
                      extent,
                      granule,
                      WF_NEW_ARRAY(arena, wf_reach, values),
                      WF_NEW_ARRAY(arena, wf_axis *, kernel->ops.count)};
    for (size_t i = 0; i < values; i++)
        c.cut->reaches[i].dim = WF_NO_DIM;
    wf_reach *root = &c.cut->reaches[values - 1];
    *root = new_reach(&c, dim, extent);
    for (size_t place = 0; place < c.places; place++)
        root->begins[place] = root->ends[place] = (int32_t)wf_min((int64_t)place * granule, extent);
    for (size_t place = kernel->ops.count; place-- > 0;) {
        pass_back(&c, place);
        if (kernel->ops.items[place].node == kernel->main && !c.cut->axes[place])
            return NULL;
    }
    for (size_t i = 0; i < values; i++) {
        wf_reach *reach = &c.cut->reaches[i];
        if (i < inputs && reach->dim != WF_NO_DIM)
            round_outwards(&c, reach,
                           wf_storage_granule(kernel->inputs.items[i].tensor, reach->dim));
        if (has_empty_part(&c, reach))
            return NULL;
    }
    return c.cut;
}

const wf_cut *wf_cut_of(const wf_kernels *kernels, wf_kernel *kernel, size_t dim)
{
    size_t rank = kernel->is_plain ? wf_shape(kernel->root->results[0]->type).count : 0;
    if (dim >= rank)
        return NULL;
    if (!kernel->cuts) {
        kernel->cuts = WF_NEW_ARRAY(kernels->graph->arena, wf_cut *, rank);
        for (size_t i = 0; i < rank; i++)
            kernel->cuts[i] = find_cut(kernels->graph->arena, kernel, i);
    }
    return kernel->cuts[dim];
}
