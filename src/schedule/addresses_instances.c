/* An address belongs to an alloc op, and not to each buffer that the op makes. So no two buffers
 * of one alloc may be live together, and none may outlive the call that made it. */
#include "schedule/addresses.h"

#include "ir/control.h"
#include "ir/module.h"
#include "ir/names.h"

typedef struct finder {
    const wf_addresses *addresses;
    wf_arena *arena;
    wf_map carried; /* the groups of one op's block arguments */
    wf_map made;    /* for each of those, the first alloc that the walk has passed */
    wf_map yielded; /* the roots that the op, if it is a loop, may hand to its next trip */
    bool may_yield_any;
} finder;

static bool needs_address(const finder *f, const wf_root *root)
{
    const wf_addresses *addresses = f->addresses;
    return root && root->kind == WF_ROOT_ALLOC && root->space == WF_SPACE_L1 &&
           (addresses->source == WF_PINNED_ADDRESSES ||
            addresses->of_root[root->index] != WF_UNKNOWN);
}

/* The root of a value that may stand for some other L1 buffer, or NULL. */
static const wf_root *stand_in(const finder *f, const weft_value *value)
{
    const wf_root *root = wf_root_of(f->addresses->buffers, value);
    return root && !wf_is_distinct(root) && (root->space == WF_SPACE_L1 || !value->type) ? root
                                                                                         : NULL;
}

static bool check_return(const finder *f, const weft_op *op)
{
    const wf_buffers *buffers = f->addresses->buffers;
    for (size_t i = 0; i < op->operand_count; i++) {
        const wf_root *returned = wf_root_of(buffers, wf_operand(op, i));
        if (!returned || returned->space != WF_SPACE_L1)
            continue;
        wf_roots roots = wf_kept_alive(buffers, returned);
        WF_EACH (const wf_root *const, root, roots) {
            if (!needs_address(f, *root))
                continue;
            wf_op_error(wf_value_op((*root)->value),
                        "%s cannot have a fixed L1 address, as it outlives the call that makes it; "
                        "allocate it in the caller and pass it in",
                        wf_spell_value(f->arena, (*root)->value));
            wf_op_note(op, "it is returned here");
            return false;
        }
    }
    return true;
}

static bool refuse_carried(const finder *f, const wf_root *root, const weft_op *op,
                           const char *note)
{
    wf_op_error(wf_value_op(root->value),
                "%s cannot have a fixed L1 address, as the buffer of one trip may still be live "
                "when the next is allocated; allocate two before the loop and swap them",
                wf_spell_value(f->arena, root->value));
    wf_op_note(op, "%s", note);
    return false;
}

static bool is_freed_in_its_block(const weft_op *alloc)
{
    WF_EACH_USE (use, wf_result(alloc, 0))
        if (wf_code(wf_user(use)) == WF_OP_DEALLOC && wf_user(use)->block == alloc->block)
            return true;
    return false;
}

static void add_yielded(finder *f, const weft_value *value, wf_root_vec *work)
{
    const wf_root *root = wf_root_of(f->addresses->buffers, value);
    if (!root || wf_map_get(&f->yielded, WF_KEY(root->index)))
        return;
    wf_map_add(&f->yielded, WF_KEY(root->index), root);
    if (!wf_is_distinct(root))
        WF_PUSH(f->arena, *work, root);
}

/* Goes back from the yield through inner loops. An alias group would be too coarse: an inner loop
 * that swaps a temporary with a carried buffer puts both in one. */
static void find_yielded(finder *f, const weft_op *owner)
{
    f->yielded = (wf_map){.arena = f->arena};
    f->may_yield_any = wf_code(owner) != WF_OP_FOR;
    wf_root_vec work = {0};
    for (size_t i = 0; !f->may_yield_any && i < owner->result_count; i++)
        add_yielded(f, wf_operand(wf_body(owner)->last, i), &work);
    while (work.count) {
        const weft_value *value = work.items[--work.count]->value;
        const weft_op *op = wf_defining_op(value);
        if (op == owner || !wf_ancestor_in(op, wf_body(owner)))
            continue;
        if (wf_code(op) != WF_OP_FOR) {
            f->may_yield_any = true;
            return;
        }
        size_t index = value->index - !wf_value_op(value);
        add_yielded(f, wf_operand(op, WF_FOR_CONTROL_OPERANDS + index), &work);
        add_yielded(f, wf_operand(wf_body(op)->last, index), &work);
    }
}

/* Returns the last of the allocs in `top` that the block arguments may stand for, or NULL. */
static const wf_root *note_allocs(finder *f, weft_op *top)
{
    const wf_root *last = NULL;
    WF_WALK (op, top) {
        const wf_root *root =
            wf_code(op) == WF_OP_ALLOC ? wf_root_of(f->addresses->buffers, wf_result(op, 0)) : NULL;
        if (needs_address(f, root) && wf_map_get(&f->carried, WF_KEY(root->group)) &&
            (f->may_yield_any || wf_map_get(&f->yielded, WF_KEY(root->index))) &&
            !is_freed_in_its_block(op)) {
            if (!wf_map_get(&f->made, WF_KEY(root->group)))
                wf_map_add(&f->made, WF_KEY(root->group), root);
            last = root;
        }
    }
    return last;
}

static bool check_old_uses(const finder *f, weft_op *top)
{
    WF_WALK (op, top)
        for (size_t i = 0; i < op->operand_count; i++) {
            const wf_root *old = stand_in(f, wf_operand(op, i));
            const wf_root *made = old ? wf_map_get(&f->made, WF_KEY(old->group)) : NULL;
            if (made)
                return refuse_carried(f, made, op, "the earlier buffer may be used here");
        }
    return true;
}

static bool check_regions(finder *f, const weft_op *owner)
{
    f->carried = f->made = (wf_map){.arena = f->arena};
    bool carries = false;
    WF_EACH_CHILD_BLOCK (block, owner)
        WF_EACH (weft_value *, argument, block->arguments) {
            const wf_root *root = stand_in(f, *argument);
            if (root && !wf_map_get(&f->carried, WF_KEY(root->group)))
                wf_map_add(&f->carried, WF_KEY(root->group), root);
            carries |= root != NULL;
        }
    if (!carries)
        return true;
    find_yielded(f, owner);
    WF_EACH_CHILD_BLOCK (block, owner) {
        if (wf_code(owner) == WF_OP_FUNC && block == wf_body(owner))
            continue; /* it runs once */
        WF_EACH_OP (top, block) {
            const wf_root *made = note_allocs(f, top);
            if (made && wf_code(owner) != WF_OP_FOR)
                return refuse_carried(f, made, owner, "a block of this op may be passed it");
            if (!check_old_uses(f, top))
                return false;
        }
    }
    return true;
}

/* A buffer, a kernel's scratch and a callee's L1 all lie at one address in every trip. */
static bool check_not_in_parallel(const finder *f, const weft_op *op)
{
    const wf_root *root =
        wf_code(op) == WF_OP_ALLOC ? wf_root_of(f->addresses->buffers, wf_result(op, 0)) : NULL;
    bool takes_l1 = needs_address(f, root) || wf_scratch_end(f->addresses, op) > 0;
    const weft_op *loop = takes_l1 ? wf_parallel_owner(op) : NULL;
    if (!loop)
        return true;
    wf_op_error(op,
                "%s cannot have a fixed L1 address, as the trips of '%s' may run at once; make "
                "that loop an scf.for, or give each trip a slice of one buffer",
                root ? wf_spell_value(f->arena, root->value) : "what this op keeps in L1",
                loop->name->full);
    wf_op_note(loop, "the loop is here");
    return false;
}

bool wf_check_one_buffer_each(const wf_addresses *addresses, const weft_op *func, wf_arena *arena)
{
    finder f = {.addresses = addresses, .arena = arena};
    for (const weft_op *op = func; op; op = wf_next_in_function(op, func)) {
        if ((wf_region_count(op) && !check_regions(&f, op)) ||
            (op != func && !check_not_in_parallel(&f, op)))
            return false;
        if (wf_code(op) == WF_OP_RETURN && addresses->calls->is_called[func->id] &&
            !check_return(&f, op))
            return false;
    }
    return true;
}
