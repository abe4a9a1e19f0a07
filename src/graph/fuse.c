/* Two sweeps, both from the end. In the first, each main op takes the cheap ops after it, as far as
 * the narrowest tensor among them, so that a rescale to int8 goes with the convolution before it
 * and one to int32 with the add after it. In the second, each cheap op that is left joins the
 * kernels of its users, or else starts one. */
#include "graph/fuse.h"

#include "ir/attr.h"
#include "ir/elements.h"
#include "ir/type.h"

enum {
    MOST_OPS = 48, /* in one kernel, but for literals and scalars */
    MOST_REPEATS = 8
};

typedef WF_VEC(wf_fusion *) fusion_vec;

typedef struct fuser {
    const wf_graph *graph;
    wf_fusing fusing;
    wf_fusion **by_root;
    fusion_vec *within;   /* by node: the fusions that have it */
    size_t *mains_before; /* by node */
    size_t *sizes;        /* by root: the ops that count towards MOST_OPS */
    size_t *marks;        /* by root: 1 + the last node that was offered to it */
    bool *feeds_window;   /* by node: a window slides over its result, or over a move of that */
} fuser;

static bool is_unplaced(const wf_tensor *tensor)
{
    return !tensor || (!tensor->is_placed && !tensor->obstacle &&
                       !wf_as(wf_element_type(tensor->type), WF_TILE_TYPE));
}

bool wf_is_plain_node(const wf_node *node)
{
    const wf_op_row *row = node->row;
    if (!wf_node_is(node, WF_NODE_COMPUTE) || !node->is_explained || row->has_effects ||
        row->in_place || row->written || row->patched || row->dram_operands || row->dram_results ||
        node->operand_count != node->op->operand_count ||
        (!node->nest && (node->op->result_count != 1 || wf_region_count(node->op))))
        return false;
    WF_EACH (const wf_input, input, node->inputs)
        if (!is_unplaced(input->tensor) || (!input->tensor && !row->needs_body))
            return false;
    for (size_t i = 0; i < node->op->result_count; i++)
        if (!is_unplaced(node->results[i]) || node->results[i]->updates.count)
            return false;
    return true;
}

/* Such as a fill or an iota, which costs less to do again than to store. */
static bool reads_no_tensor(const wf_node *node)
{
    WF_EACH (const wf_input, input, node->inputs)
        if (input->tensor && !(input->source && input->source->kind == WF_NODE_EMPTY))
            return false;
    return true;
}

/* Whether a reshape does more than add and drop dims of one element. */
static bool keeps_a_dim_whole(const wf_node *node)
{
    for (size_t loop = 0; node->role == WF_ROLE_RESHAPE && node->nest && loop < node->nest->rank;
         loop++)
        if (node->nest->loops[loop].extent > 1 && node->nest->loops[loop].granule != 1)
            return true;
    return false;
}

/* Such as one time step of a sequence. No tile loop runs along that dim, so a kernel would load all
 * of it, while the op on its own is a copy of just that part. */
static bool picks_one_index(const wf_node *node)
{
    const wf_tensor *source = node->inputs.count ? node->inputs.items[0].tensor : NULL;
    if (node->role != WF_ROLE_MOVE || !node->nest || !source ||
        wf_element_count(node->results[0]->type) >= wf_element_count(source->type))
        return false;
    for (size_t dim = 0; dim < node->nest->inputs[0].shape.count; dim++) {
        size_t loop = node->nest->inputs[0].axes[dim].loop;
        if (node->nest->inputs[0].shape.items[dim] > 1 &&
            (loop == WF_NO_LOOP || node->nest->loops[loop].extent == 1))
            return true;
    }
    return false;
}

/* The user's cycles are for the op alone. */
static bool can_share_kernel(const wf_node *node)
{
    return wf_is_plain_node(node) && node->work.given_cycles == WF_UNKNOWN;
}

static bool can_fuse(const fuser *f, const wf_node *node)
{
    if (!f->fusing.joins_ops || !can_share_kernel(node) ||
        (f->fusing.stays_alone && f->fusing.stays_alone[node->index]))
        return false;
    return !f->fusing.is_for_tiles ||
           !(keeps_a_dim_whole(node) || picks_one_index(node) || wf_is_lookup(node));
}

static bool is_main(const wf_node *node)
{
    return wf_node_is(node, WF_NODE_COMPUTE) &&
           (node->role == WF_ROLE_MAIN || node->row->leads || node->op->result_count > 1);
}

static int64_t bytes_of(const wf_tensor *tensor)
{
    return wf_stored_bytes(tensor->storage);
}

/* Whether the op would read the same if it ran as late as `root`. */
static bool can_wait_for(const wf_node *node, const wf_node *root)
{
    WF_EACH (const wf_input, input, node->inputs)
        if (input->tensor)
            WF_EACH (const size_t, update, input->tensor->updates)
                if (node->index < *update && *update <= root->index)
                    return false;
    return true;
}

static void join(fuser *f, wf_fusion *fusion, wf_node *node)
{
    WF_PUSH(f->graph->arena, fusion->nodes, node);
    WF_PUSH(f->graph->arena, f->within[node->index], fusion);
    f->sizes[fusion->root->index] += node->inputs.count && node->kind == WF_NODE_COMPUTE;
    fusion->has_body |= node != fusion->root || node->row->needs_body;
}

static wf_fusion *start_fusion(fuser *f, wf_node *root)
{
    wf_fusion *fusion = f->by_root[root->index] = WF_NEW(f->graph->arena, wf_fusion);
    fusion->root = root;
    return fusion;
}

/* ---- After a main op ---- */

static bool is_among(wf_node *const *nodes, size_t count, const wf_node *node)
{
    for (size_t i = 0; i < count; i++)
        if (nodes[i] == node)
            return true;
    return false;
}

/* The first op outside the list that uses one of these, or NULL. */
static wf_node *next_user(wf_node *const *nodes, size_t count, size_t of_first)
{
    wf_node *first = NULL;
    for (size_t i = 0; i < of_first; i++)
        WF_EACH (wf_node *, user, nodes[i]->users)
            if (!is_among(nodes, count, *user)) {
                first = first && first->index < (*user)->index ? first : *user;
                break;
            }
    return first;
}

static size_t count_tensors(const wf_node *node, bool constants_too)
{
    size_t count = 0;
    WF_EACH (const wf_input, input, node->inputs)
        count += input->tensor && (constants_too || !input->tensor->is_constant);
    return count;
}

static bool can_follow(const fuser *f, wf_node *const *nodes, size_t count, const wf_node *node)
{
    if (!can_fuse(f, node) || f->within[node->index].count || nodes[0]->op->result_count > 1)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!can_wait_for(nodes[i], node))
            return false;
    if (is_main(node))
        return node->row == nodes[0]->row && node->row->chains;
    bool rearranges = node->role == WF_ROLE_MOVE;
    return wf_element_count(node->results[0]->type) ==
               wf_element_count(nodes[count - 1]->results[0]->type) &&
           !(rearranges && count_tensors(node, true) > 1);
}

static void fuse_after(fuser *f, wf_node *main)
{
    wf_node *nodes[MOST_OPS / 2] = {main};
    size_t best = 1;
    for (size_t count = 1; count < WF_COUNT_OF(nodes) && can_fuse(f, main); count++) {
        wf_node *next = nodes[count] = next_user(nodes, count, count);
        if (!next || !can_follow(f, nodes, count, next))
            break;
        bool is_closed = !next_user(nodes, count + 1, count);
        /* A result of the function is stored whatever its size. */
        if (is_closed && (next->results[0]->is_result ||
                          bytes_of(next->results[0]) <= bytes_of(nodes[best - 1]->results[0])))
            best = count + 1;
    }
    wf_fusion *fusion = start_fusion(f, nodes[best - 1]);
    fusion->main = main;
    for (size_t i = 0; i < best; i++)
        join(f, fusion, nodes[i]);
}

/* ---- Before an op ---- */

static bool reads_windows(const wf_node *main)
{
    wf_op_kind kind = main ? main->row->kind : WF_KIND_MOVEMENT;
    return kind == WF_KIND_CONVOLUTION || kind == WF_KIND_TRANSPOSED_CONVOLUTION ||
           kind == WF_KIND_POOLING;
}

/* A window reads its image through moves only, since it reads each element many times. It reads
 * two runs of rows at most, which a rolling buffer may need for itself. So a concat can go before
 * it only if it joins the last dim. */
static bool suits_windows(const wf_node *node)
{
    size_t rank = wf_shape(node->results[0]->type).count;
    for (size_t dim = 0; count_tensors(node, false) > 1 && dim + 1 < rank; dim++)
        if (!node->nest || !node->nest->loops[dim].granule)
            return false;
    return node->role != WF_ROLE_POINTWISE;
}

static bool slides_over(const wf_node *user, const wf_node *node)
{
    for (size_t i = 0; user->nest && i < user->inputs.count; i++)
        for (size_t dim = 0; dim < user->nest->inputs[i].shape.count; dim++)
            if (user->inputs.items[i].source == node && user->nest->inputs[i].axes[dim].halo > 0)
                return true;
    return false;
}

static bool feeds_window(const fuser *f, const wf_node *node)
{
    WF_EACH (wf_node *const, user, node->users)
        if (slides_over(*user, node) ||
            (f->feeds_window[(*user)->index] && !f->by_root[(*user)->index]))
            return true;
    return false;
}

/* Of its inputs that are computed, and so must be held until it runs. */
static int64_t held_bytes(const wf_node *node)
{
    int64_t bytes = 0;
    WF_EACH (const wf_input, input, node->inputs)
        if (input->tensor && input->source && !input->tensor->is_constant)
            bytes = wf_add_saturating(bytes, bytes_of(input->tensor));
    return bytes;
}

static bool can_precede(const fuser *f, const wf_fusion *fusion, const wf_node *node)
{
    const wf_node *root = fusion->root, *main = fusion->main;
    if (!can_fuse(f, root) || f->sizes[root->index] >= MOST_OPS || !can_wait_for(node, root))
        return false;
    if ((f->feeds_window[node->index] || (reads_windows(main) && node->index < main->index)) &&
        !suits_windows(node))
        return false;
    /* One that narrows its inputs is best done before other kernels run. */
    size_t between = f->mains_before[root->index + 1] - f->mains_before[node->index];
    return between <= (main && main->index > node->index) ||
           held_bytes(node) <= bytes_of(node->results[0]);
}

/* Whether doing it again in each kernel costs less than storing its result. */
static bool is_worth_repeating(const fuser *f, const wf_node *node)
{
    int64_t read = 0;
    WF_EACH (const wf_input, input, node->inputs)
        read = wf_max(read, input->tensor ? bytes_of(input->tensor) : 0);
    const wf_tensor *first = node->inputs.items[0].tensor;
    if (node->role == WF_ROLE_RESHAPE && first)
        return wf_same_storage(first->type, node->results[0]->type, f->graph->device);
    return bytes_of(node->results[0]) > wf_max(read, held_bytes(node));
}

/* The fusions of all the node's users, each once. False if a user is in none. */
static bool find_user_fusions(fuser *f, const wf_node *node, fusion_vec *found)
{
    bool all = true;
    WF_EACH (wf_node *const, user, node->users) {
        all &= f->within[(*user)->index].count > 0;
        WF_EACH (wf_fusion *, fusion, f->within[(*user)->index])
            if (f->marks[(*fusion)->root->index] != node->index + 1) {
                f->marks[(*fusion)->root->index] = node->index + 1;
                WF_PUSH(f->graph->arena, *found, *fusion);
            }
    }
    return all && found->count;
}

/* As in x times its own transpose, where one tile needs two parts of x that may lie far apart. */
static bool is_read_in_two_ways(const wf_node *node)
{
    WF_EACH (wf_node *const, user, node->users) {
        size_t reads = 0, in_place = 0;
        for (size_t i = 0; (*user)->nest && i < (*user)->inputs.count; i++) {
            bool is_read = (*user)->inputs.items[i].source == node;
            reads += is_read;
            in_place += is_read && wf_is_read_in_place((*user)->nest, i);
        }
        if (reads > 1 && in_place < reads)
            return true;
    }
    return false;
}

static bool can_join_users(fuser *f, const wf_node *node, fusion_vec *users)
{
    if (!node->inputs.count || !find_user_fusions(f, node, users))
        return false;
    bool is_fill = node->nest && reads_no_tensor(node) && can_share_kernel(node) &&
                   (f->fusing.joins_ops || f->fusing.is_for_tiles);
    bool joins =
        is_fill ||
        (can_fuse(f, node) && !(f->fusing.is_for_tiles && is_read_in_two_ways(node)) &&
         (users->count == 1 || (users->count <= MOST_REPEATS && is_worth_repeating(f, node))));
    WF_EACH (wf_fusion *, fusion, *users)
        joins =
            joins && (is_fill ? can_share_kernel((*fusion)->root) : can_precede(f, *fusion, node));
    return joins;
}

static void fuse_cheap(fuser *f, wf_node *node)
{
    fusion_vec users = {0};
    f->feeds_window[node->index] = feeds_window(f, node);
    if (!can_join_users(f, node, &users)) {
        join(f, start_fusion(f, node), node);
        return;
    }
    WF_EACH (wf_fusion *, fusion, users)
        join(f, *fusion, node);
}

/* ---- Literals and scalars ---- */

/* A tile may need only some of a list, so there the list is an input. */
static bool is_immediate(const fuser *f, const wf_node *literal, const wf_node *user, size_t input)
{
    const wf_term *data =
        literal->kind == WF_NODE_COMPUTE ? wf_literal_data(literal->row, literal->op) : NULL;
    if (user->inputs.items[input].in_place)
        return false;
    if (!data || wf_is_splat(data) || !wf_is_tensor(user->inputs.items[input].value->type))
        return true;
    bool follows_a_loop = user->nest && user->nest->inputs[input].shape.count &&
                          user->nest->inputs[input].axes[0].loop != WF_NO_LOOP;
    return input < user->operand_count && wf_has_operand(user->row->immediate, input) &&
           !(follows_a_loop && f->fusing.is_for_tiles);
}

static bool takes_literal(const fuser *f, const wf_fusion *fusion, const wf_node *literal,
                          const wf_node *user)
{
    bool can_hold = fusion->root->row->needs_body ||
                    ((f->fusing.joins_ops || f->fusing.is_for_tiles) &&
                     can_share_kernel(fusion->root) && can_share_kernel(literal));
    for (size_t i = 0; can_hold && i < user->inputs.count; i++)
        can_hold = user->inputs.items[i].source != literal || is_immediate(f, literal, user, i);
    return can_hold && (!literal->results[0] || !literal->results[0]->updates.count) &&
           can_wait_for(literal, fusion->root);
}

/* Puts it in each body that can hold it. Returns whether any user still needs it outside. */
static bool spread(fuser *f, wf_node *literal)
{
    bool is_needed = false;
    WF_EACH (wf_node *, user, literal->users) {
        is_needed |= !f->within[(*user)->index].count;
        WF_EACH (wf_fusion *, fusion, f->within[(*user)->index]) {
            size_t *mark = &f->marks[(*fusion)->root->index];
            if (!takes_literal(f, *fusion, literal, *user)) {
                is_needed = true;
            } else if (*mark != literal->index + 1) {
                join(f, *fusion, literal);
                *mark = literal->index + 1;
            }
        }
    }
    return is_needed;
}

static void fuse_literal(fuser *f, wf_node *literal, bool *is_global)
{
    bool is_upstream = literal->row->needs_body;
    if (!spread(f, literal) && (literal->users.count || is_upstream))
        return;
    const wf_tensor *tensor = literal->results[0];
    const wf_term *data = wf_literal_data(literal->row, literal->op);
    is_global[literal->index] = data && !wf_is_splat(data) &&
                                (f->fusing.joins_ops || f->fusing.is_for_tiles || is_upstream) &&
                                tensor->is_constant && !tensor->is_result && !tensor->is_placed &&
                                !tensor->layout && wf_same(wf_type_of_attr(data), tensor->type);
    if (!is_global[literal->index])
        join(f, start_fusion(f, literal), literal);
}

static int in_source_order(const void *left, const void *right)
{
    return wf_compare((int64_t)(*(wf_node *const *)left)->index,
                      (int64_t)(*(wf_node *const *)right)->index);
}

wf_fusion **wf_fuse(const wf_graph *graph, wf_fusing fusing, bool *is_global)
{
    size_t count = graph->nodes.count;
    wf_node *nodes = graph->nodes.items;
    fuser f = {graph,
               fusing,
               WF_NEW_ARRAY(graph->arena, wf_fusion *, count),
               WF_NEW_ARRAY(graph->arena, fusion_vec, count),
               WF_NEW_ARRAY(graph->arena, size_t, count + 1),
               WF_NEW_ARRAY(graph->arena, size_t, count),
               WF_NEW_ARRAY(graph->arena, size_t, count),
               WF_NEW_ARRAY(graph->arena, bool, count)};
    for (size_t i = 0; i < count; i++)
        f.mains_before[i + 1] = f.mains_before[i] + is_main(&nodes[i]);
    /* An op that chains is taken by the first of its chain, so those go from the start. */
    for (size_t i = 0; i < count; i++)
        if (is_main(&nodes[i]) && nodes[i].row->chains && !f.within[i].count)
            fuse_after(&f, &nodes[i]);
    for (size_t i = count; i-- > 0;)
        if (is_main(&nodes[i]) && !f.within[i].count)
            fuse_after(&f, &nodes[i]);
    for (size_t i = count; i-- > 0;) {
        wf_node *node = &nodes[i];
        if (wf_node_is(node, WF_NODE_SCALAR) || wf_node_is(node, WF_NODE_EMPTY))
            spread(&f, node);
        else if (!wf_node_is(node, WF_NODE_COMPUTE) || f.within[i].count)
            continue;
        else if (node->role == WF_ROLE_LITERAL && !node->inputs.count &&
                 node->op->result_count == 1)
            fuse_literal(&f, node, is_global);
        else
            fuse_cheap(&f, node);
    }
    for (size_t i = 0; i < count; i++)
        if (f.by_root[i])
            wf_sort(f.by_root[i]->nodes.items, f.by_root[i]->nodes.count, sizeof(wf_node *),
                    in_source_order);
    return f.by_root;
}
