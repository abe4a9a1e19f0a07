/* At each op that frees, and each call that may free an operand, no root that may be the freed
 * buffer may be live: that is, have a use that some path reaches without defining the root anew. */
#include "buffer/freed.h"

#include "buffer/effects.h"
#include "buffer/identity.h"
#include "ir/control.h"
#include "ir/names.h"
#include "support/indices.h"

enum {
    BASE_STEPS = 1 << 23,
    STEPS_PER_OP = 64,
    MOST_ROUNDS = 64 /* over the module, when calls come before their callees in any order */
};

typedef struct misuse {
    const weft_op *free_op; /* NULL if there is none */
    const weft_value *freed;
    const wf_use *use; /* NULL if the steps ran out */
    bool in_callee;    /* the use is another operand of the call that frees it */
} misuse;

/* The first of each function, by its id. */
struct wf_misuses {
    const misuse **first;
};

/* The roots that are born and may still have a use ahead. */
typedef struct family {
    wf_root_vec distinct, others;
    wf_root_vec arguments; /* that it is not known to free; these stay to the end */
} family;

typedef WF_VEC(const weft_block *) block_vec;

typedef struct checker {
    const wf_buffers *buffers;
    wf_arena *arena;
    wf_identities *identities;
    const wf_use **uses;  /* by root, and then by position */
    size_t *first_use;    /* by root index, with one more */
    bool *is_freed;       /* by the root index of an argument */
    bool *outlives_free;  /* the same: it may be used after another argument is freed */
    bool *is_checked;     /* by the id of a function, in this round */
    bool is_out_of_order; /* some call came before its callee was checked */
    bool has_learned;     /* this round has set `is_freed` or `outlives_free` for some argument */
    family **families;    /* by root index */
    size_t *visits;       /* by block id: the last search that came there */
    size_t search;
    block_vec blocks;

    bool is_cyclic;
    wf_root_vec arguments; /* of a function that is called: those that may yet outlive a free */
    int64_t steps;
    misuse found;
} checker;

static void list_uses(checker *c)
{
    weft_op *file = c->buffers->module->root;
    size_t count = c->buffers->roots.count;
    size_t *next = WF_NEW_ARRAY(c->arena, size_t, count + 2);
    for (size_t pass = 0; pass < 2; pass++) {
        WF_WALK (op, file)
            for (size_t i = wf_reads_shape_only(op); i < op->operand_count; i++) {
                const wf_root *root = wf_root_of(c->buffers, wf_operand(op, i));
                if (root && pass == 0)
                    next[root->index + 2]++;
                else if (root)
                    c->uses[next[root->index + 1]++] = wf_use_at(op, i);
            }
        for (size_t i = 0; pass == 0 && i < count; i++)
            next[i + 2] += next[i + 1];
        if (pass == 0)
            c->uses = WF_NEW_ARRAY(c->arena, const wf_use *, next[count + 1]);
    }
    c->first_use = next;
}

/* The root's first use at the positions [begin, end), or NULL. */
static const wf_use *use_within(const checker *c, const wf_root *root, uint32_t begin, uint32_t end)
{
    size_t low = c->first_use[root->index], last = c->first_use[root->index + 1], high = last;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (wf_user(c->uses[middle])->position < begin)
            low = middle + 1;
        else
            high = middle;
    }
    return low < last && wf_user(c->uses[low])->position < end ? c->uses[low] : NULL;
}

static void follow_branch(checker *c, const weft_block *block, const wf_root *root)
{
    for (size_t i = 0; i < wf_successor_count(block->last); i++) {
        const weft_block *next = wf_successors(block->last)[i];
        if (c->visits[next->id] == c->search || !next->first || next == wf_value_block(root->value))
            continue;
        c->visits[next->id] = c->search;
        if (c->is_cyclic || use_within(c, root, next->first->position, UINT32_MAX))
            WF_PUSH(c->arena, c->blocks, next);
    }
}

/* Whether all its uses are in or under this block, which defines it. */
static bool is_confined(const checker *c, const wf_root *root, const weft_block *block)
{
    return block == wf_value_block(root->value) &&
           !use_within(c, root, 0, block->first->position) &&
           !use_within(c, root, wf_end_position(block->last), UINT32_MAX);
}

static const wf_use *use_past_block(checker *c, const weft_block *block, const wf_root *root)
{
    if (!wf_successor_count(block->last) || is_confined(c, root, block))
        return NULL;
    c->search++;
    c->blocks.count = 0;
    follow_branch(c, block, root);
    for (size_t i = 0; i < c->blocks.count && --c->steps >= 0; i++) {
        block = c->blocks.items[i];
        const wf_use *use =
            use_within(c, root, block->first->position, wf_end_position(block->last));
        if (use)
            return use;
        follow_branch(c, block, root);
    }
    return NULL;
}

/* The op itself or the one around it that stands in a region which defines the value, or NULL. */
static const weft_op *peer_of(const weft_op *op, const weft_value *value)
{
    for (; op->block; op = wf_parent(op))
        if (value->bound ? wf_parent(op) == wf_value_op(value)
                         : op->block->region == wf_value_block(value)->region)
            return op;
    return NULL;
}

/* An op that weft does not know may well run its regions once, so nothing is held against it. */
static bool is_loop(const weft_op *op)
{
    int64_t runs = wf_most_runs(op);
    return wf_descriptor_of(op)->regions == WF_RUNS_IN_ORDER && (runs == WF_UNKNOWN || runs > 1);
}

/* A use of the root's present buffer that may run after the op, or NULL. */
static const wf_use *use_after(checker *c, const weft_op *op, const wf_root *root)
{
    const weft_op *peer = peer_of(op, root->value);
    if (!peer ||
        (peer->block == wf_value_block(root->value) && wf_birth(root) > 2 * (int64_t)op->position))
        return NULL;
    for (;; op = wf_parent(op)) {
        const wf_use *use =
            use_within(c, root, wf_end_position(op), wf_end_position(op->block->last));
        use = use ? use : use_past_block(c, op->block, root);
        if (use || op == peer)
            return use;
        const weft_op *owner = wf_parent(op);
        if (is_loop(owner))
            use = use_within(c, root, owner->position + 1, wf_end_position(owner));
        if (use)
            return use;
    }
}

/* Whether no op from this one on has a use of the root after it. */
static bool is_past(const checker *c, const wf_root *root, const weft_op *op)
{
    size_t first = c->first_use[root->index], end = c->first_use[root->index + 1];
    if (first == end || c->is_cyclic)
        return first == end;
    const weft_op *last = peer_of(wf_user(c->uses[end - 1]), root->value);
    return !last || wf_end_position(last) <= op->position;
}

static family *family_of(checker *c, const wf_root *root)
{
    family **slot = &c->families[wf_family_of(c->identities, root)];
    return *slot = *slot ? *slot : WF_NEW(c->arena, family);
}

static void check_rivals(checker *c, const weft_op *op, const wf_root *freed, wf_root_vec *rivals)
{
    size_t kept = 0;
    c->steps -= (int64_t)rivals->count;
    WF_EACH (const wf_root *, rival, *rivals) {
        if (is_past(c, *rival, op))
            continue;
        rivals->items[kept++] = *rival;
        const wf_use *use = c->found.use ? NULL : use_after(c, op, *rival);
        if (use && wf_may_be_same(c->identities, freed, *rival, &c->steps))
            c->found.use = use;
    }
    rivals->count = kept;
}

/* Sets a fact about an argument that callers need. */
static void learn(checker *c, bool *facts, const wf_root *root)
{
    if (!root || root->kind != WF_ROOT_ARGUMENT)
        return;
    c->has_learned |= !facts[root->index];
    facts[root->index] = true;
}

static void note_survivors(checker *c, const weft_op *op, const wf_root *freed)
{
    size_t kept = 0;
    c->steps -= (int64_t)c->arguments.count;
    WF_EACH (const wf_root *, each, c->arguments) {
        const wf_root *argument = *each;
        bool has_other_names = c->families[wf_family_of(c->identities, argument)] != NULL;
        if (argument != freed && (has_other_names || use_after(c, op, argument)))
            learn(c, c->outlives_free, argument);
        else if (has_other_names || !is_past(c, argument, op))
            c->arguments.items[kept++] = argument;
    }
    c->arguments.count = kept;
}

static void note_freed_arguments(checker *c, const wf_root *freed, wf_root_vec *arguments)
{
    size_t kept = 0;
    c->steps -= (int64_t)arguments->count;
    WF_EACH (const wf_root *, argument, *arguments)
        if (wf_may_be_same(c->identities, freed, *argument, &c->steps))
            learn(c, c->is_freed, *argument);
        else
            arguments->items[kept++] = *argument;
    arguments->count = kept;
}

static void check_free(checker *c, const weft_op *op, const weft_value *value)
{
    const wf_root *freed = wf_root_of(c->buffers, value);
    if (!freed || c->found.free_op)
        return;
    c->found.use = use_after(c, op, freed);
    learn(c, c->is_freed, freed);
    if (freed->kind != WF_ROOT_ALLOC)
        note_survivors(c, op, freed);
    family *own = c->families[wf_family_of(c->identities, freed)];
    if (own)
        check_rivals(c, op, freed, &own->others);
    if (own && !wf_is_distinct(freed)) {
        check_rivals(c, op, freed, &own->distinct);
        note_freed_arguments(c, freed, &own->arguments);
    }
    if (c->found.use || c->steps < 0)
        c->found = (misuse){op, value, c->steps < 0 ? NULL : c->found.use, false};
}

static bool holds_for_parameter(const checker *c, const bool *facts, const weft_op *call,
                                size_t operand, const weft_op *callee)
{
    const weft_value *parameter = wf_parameter_for(call, operand, callee);
    const wf_root *root = parameter ? wf_root_of(c->buffers, parameter) : NULL;
    return root && facts[root->index] && wf_root_of(c->buffers, wf_operand(call, operand));
}

/* The operands that the callee may use after it has freed another: a wf_index_vec for each family.
 */
static wf_map list_survivors(checker *c, const weft_op *call, const weft_op *callee)
{
    wf_map survivors = {.arena = c->arena};
    for (uint32_t i = 0; i < call->operand_count; i++) {
        if (!holds_for_parameter(c, c->outlives_free, call, i, callee))
            continue;
        const wf_root *root = wf_root_of(c->buffers, wf_operand(call, i));
        uint32_t key = wf_family_of(c->identities, root);
        void **slot = wf_map_slot(&survivors, WF_KEY(key));
        wf_index_vec *operands = *slot = *slot ? *slot : WF_NEW(c->arena, wf_index_vec);
        WF_PUSH(c->arena, *operands, i);
        learn(c, c->outlives_free, root);
    }
    return survivors;
}

/* The callee frees one operand, and may then use the same buffer as another. */
static void check_survivors(checker *c, const weft_op *call, size_t freed, const wf_map *survivors)
{
    const wf_root *root = wf_root_of(c->buffers, wf_operand(call, freed));
    uint32_t key = wf_family_of(c->identities, root);
    const wf_index_vec *operands = wf_map_get(survivors, WF_KEY(key));
    for (size_t k = 0; operands && k < operands->count && !c->found.free_op; k++) {
        const wf_use *use = wf_use_at(call, operands->items[k]);
        if (operands->items[k] != freed &&
            (--c->steps < 0 ||
             wf_may_be_same(c->identities, root, wf_root_of(c->buffers, use->value), &c->steps)))
            c->found = (misuse){call, wf_operand(call, freed), c->steps < 0 ? NULL : use, true};
    }
}

static bool is_retained(checker *c, const weft_op *op, const wf_root *root)
{
    for (size_t i = wf_first_retained_operand(op); i < op->operand_count && --c->steps >= 0; i++) {
        const wf_root *retained = wf_root_of(c->buffers, wf_operand(op, i));
        if (retained && wf_may_be_same(c->identities, root, retained, &c->steps))
            return true;
    }
    return false;
}

/* A condition that the program computes mostly says which of its names owns a buffer, and weft
 * cannot follow that. One that the caller chooses may hold, as that of an scf.if may. */
static bool is_held_to_free(checker *c, const weft_op *op, size_t index)
{
    const wf_root *root = wf_root_of(c->buffers, wf_operand(op, index));
    wf_answer frees = wf_frees_operand(op, index);
    if (frees == WF_MAYBE &&
        !wf_is_func_argument(wf_operand(op, wf_freed_operand_count(op) + index)))
        return false;
    return root && frees != WF_NO && !is_retained(c, op, root);
}

static void check_op(checker *c, const weft_op *op)
{
    for (size_t i = 0, count = wf_freed_operand_count(op); i < count; i++)
        if (is_held_to_free(c, op, i))
            check_free(c, op, wf_operand(op, i));
    wf_callee_list callees = wf_possible_callees(c->buffers->callees, op);
    WF_EACH (weft_op *const, callee, callees) {
        c->is_out_of_order |= !c->is_checked[(*callee)->id];
        wf_map survivors = list_survivors(c, op, *callee);
        for (size_t i = 0; i < op->operand_count; i++) {
            if (!holds_for_parameter(c, c->is_freed, op, i, *callee))
                continue;
            check_free(c, op, wf_operand(op, i));
            check_survivors(c, op, i, &survivors);
        }
    }
}

/* Most roots are alone in their family, which then needs no lists. */
static void enlist(checker *c, const wf_root *root, bool is_called)
{
    family *own = c->families[wf_family_of(c->identities, root)];
    if (own && wf_is_distinct(root))
        WF_PUSH(c->arena, own->distinct, root);
    else if (own && root->value->type) /* else it may well be no buffer */
        WF_PUSH(c->arena, own->others, root);
    if (own && is_called && root->kind == WF_ROOT_ARGUMENT)
        WF_PUSH(c->arena, own->arguments, root);
    if (is_called && root->kind == WF_ROOT_ARGUMENT)
        WF_PUSH(c->arena, c->arguments, root);
}

static void check_function(checker *c, const weft_op *func)
{
    bool is_called = c->buffers->callees->is_called[func->id];
    c->arguments.count = 0;
    c->found = (misuse){0};
    c->steps = BASE_STEPS + STEPS_PER_OP * (int64_t)(wf_end_position(func) - func->position);
    c->is_cyclic = wf_has_backward_branch(c->arena, func);
    wf_roots roots = wf_add_identities(c->identities, func, c->is_cyclic);
    WF_EACH (const wf_root *const, root, roots)
        if (!wf_is_distinct(*root))
            family_of(c, *root);
    size_t born = 0;
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        while (born < roots.count &&
               (c->is_cyclic || wf_birth(roots.items[born]) <= 2 * (int64_t)op->position))
            enlist(c, roots.items[born++], is_called);
        check_op(c, op);
    }
    if (is_called)
        wf_trace_results(c->identities, func, &c->steps);
    if (c->steps < 0 && !c->found.free_op)
        c->found.free_op = func;
    c->is_checked[func->id] = true;
}

/* Returns whether another round could find more: callees come first, but for recursive and
 * indirect calls. */
static bool check_module(checker *c, struct wf_misuses *misuses)
{
    const wf_buffers *buffers = c->buffers;
    c->arena = wf_scratch_open(wf_module_heap(buffers->module));
    c->identities = wf_identities_create(c->arena, buffers);
    c->families = WF_NEW_ARRAY(c->arena, family *, buffers->roots.count);
    c->is_checked = WF_NEW_ARRAY(c->arena, bool, buffers->module->op_count);
    c->arguments = (wf_root_vec){0};
    c->blocks = (block_vec){0};
    c->is_out_of_order = c->has_learned = false;
    WF_EACH (weft_op *, func, buffers->callees->direct.callees_first) {
        check_function(c, *func);
        if (c->found.free_op && !misuses->first[(*func)->id])
            misuses->first[(*func)->id] = wf_duplicate(buffers->arena, &c->found, sizeof c->found);
    }
    wf_arena_close(c->arena);
    return c->is_out_of_order && c->has_learned;
}

static struct wf_misuses *find_misuses(const wf_buffers *buffers)
{
    weft_module *module = buffers->module;
    struct wf_misuses *misuses = WF_NEW(buffers->arena, struct wf_misuses);
    misuses->first = WF_NEW_ARRAY(buffers->arena, const misuse *, module->op_count);
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    checker c = {.buffers = buffers,
                 .arena = arena,
                 .is_freed = WF_NEW_ARRAY(arena, bool, buffers->roots.count),
                 .outlives_free = WF_NEW_ARRAY(arena, bool, buffers->roots.count),
                 .visits = WF_NEW_ARRAY(arena, size_t, module->block_count)};
    wf_number_ops(module->root);
    list_uses(&c);
    int rounds = 1;
    while (check_module(&c, misuses) && rounds <= MOST_ROUNDS)
        rounds++;
    WF_EACH (weft_op *, func, buffers->callees->direct.callees_first)
        if (rounds > MOST_ROUNDS && !misuses->first[(*func)->id])
            misuses->first[(*func)->id] =
                wf_duplicate(buffers->arena, &(misuse){.free_op = *func}, sizeof(misuse));
    wf_arena_close(arena);
    return misuses;
}

static bool report(const wf_buffers *buffers, const misuse *m)
{
    if (!m->use)
        return wf_op_error(m->free_op, "cannot check for a use after free: too many values here "
                                       "may be the same buffer");
    const weft_op *user = wf_user(m->use);
    const char *used = wf_spell_value(buffers->arena, m->use->value);
    const char *freed = wf_spell_value(buffers->arena, m->freed);
    bool same_root = wf_root_of(buffers, m->freed) == wf_root_of(buffers, m->use->value);
    if (m->in_callee)
        return wf_op_error(user,
                           "use after free: the callee frees %s, and may then use %s, which %s the "
                           "same buffer",
                           freed, m->freed == m->use->value ? "it under another name" : used,
                           same_root ? "is" : "may be");
    bool by_call = wf_is_any_call(m->free_op);
    bool again = wf_operand_index(m->use) < wf_freed_operand_count(user);
    wf_op_error(user, "%s: %s %s been freed%s", again ? "double free" : "use after free", used,
                same_root && !by_call ? "has" : "may have",
                user->position <= m->free_op->position ? " on an earlier trip" : "");
    const char *how = by_call ? "passed to a function that frees it" : "freed";
    if (m->freed == m->use->value)
        wf_op_note(m->free_op, "it is %s here", how);
    else
        wf_op_note(m->free_op, "%s, which %s the same buffer, is %s here", freed,
                   same_root ? "is" : "may be", how);
    return false;
}

bool wf_check_no_use_after_free(const wf_buffers *buffers, const weft_op *func)
{
    if (!*buffers->misuses)
        *buffers->misuses = find_misuses(buffers);
    const misuse *first = (*buffers->misuses)->first[func->id];
    return !first || report(buffers, first);
}
