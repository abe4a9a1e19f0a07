/* The structure of the IR, in one walk: where each value may be used, and how blocks end. It stops
 * at the first fault, so each check can rely on those before it.
 *
 * As in MLIR, order means nothing in a graph region: the body of a module, or the only block in a
 * region of an op that weft does not know. Nor does it in a block that cannot be reached. */
#include "ir/verify.h"

#include "ir/analyses.h"
#include "ir/dominance.h"
#include "ir/module.h"
#include "ir/names.h"

/* Where the walk stands in one of the regions that it is inside. */
typedef struct level {
    const weft_block *block;
    const weft_op *op;
    bool is_graph, is_reachable;
    size_t isolated_from; /* the depth of the innermost isolated region */
} level;

typedef struct verifier {
    wf_arena *scratch;
    wf_symbols symbols;
    bool *passed;            /* by op id: the walk has left it */
    uint16_t *depths;        /* by block id: from 1, once the walk has entered its region */
    wf_dominance *dominance; /* by block id, in regions of several blocks */
    size_t depth;
    level levels[WF_MAX_NESTING + 2]; /* by depth; the file's is 1 */
} verifier;

static bool verify_count(const weft_op *op, size_t wanted, uint32_t found, const char *what)
{
    return wanted == WF_ANY_COUNT || wanted == found ||
           wf_op_error(op, "'%s' must have %zu %s%s, not %u", op->name->full, wanted, what,
                       wf_plural((int64_t)wanted), found);
}

bool wf_verify_counts(const weft_op *op, size_t operands, size_t results, size_t regions)
{
    return verify_count(op, operands, op->operand_count, "operand") &&
           verify_count(op, results, op->result_count, "result") &&
           verify_count(op, regions, wf_region_count(op), "region") &&
           verify_count(op, 0, wf_successor_count(op), "successor");
}

bool wf_verify_indices(wf_arena *scratch, const weft_op *op, size_t first)
{
    for (size_t i = first; i < op->operand_count; i++)
        if (!wf_as(wf_operand_type(op, i), WF_INDEX_TYPE))
            return wf_op_error(op, "operand %zu of '%s' must be an index, not %s", i,
                               op->name->full, wf_spell(scratch, wf_operand_type(op, i)));
    return true;
}

static bool is_erased(const weft_value *value, const weft_op *root)
{
    const weft_op *op = wf_defining_op(value);
    while (op && op != root)
        op = wf_parent(op);
    return !op;
}

static bool refuse_use(const verifier *v, const wf_use *use, const char *fault)
{
    weft_module *module = wf_module_of(wf_user(use));
    wf_error_at(module, use->offset == WF_NOWHERE ? wf_user(use)->offset : use->offset, "'%s' %s",
                wf_spell_value(v->scratch, use->value), fault);
    if (use->value->offset != WF_NOWHERE)
        wf_note_at(module, use->value->offset, "defined here");
    return false;
}

/* Why the op at hand cannot use the value, or NULL if it can. */
static const char *visibility_fault(const verifier *v, const weft_value *value)
{
    const level *here = &v->levels[v->depth];
    const weft_block *defining = wf_value_block(value);
    size_t depth = defining == here->block ? v->depth : defining ? v->depths[defining->id] : 0;
    const level *there = &v->levels[depth];
    bool in_scope = depth && depth <= v->depth && there->block->region == defining->region;
    if (!in_scope || (value->bound && there->op != wf_value_op(value)))
        return is_erased(value, here->block->module->root)
                   ? "is still used, but the op that defined it was erased"
                   : "is used outside the region that defines it";
    if (depth < here->isolated_from)
        return wf_format(v->scratch, "is defined outside the '%s' that uses it",
                         wf_block_owner(v->levels[here->isolated_from].block)->name->full);
    if (value->bound || there->is_graph || !here->is_reachable)
        return NULL;
    if (defining != there->block)
        return wf_dominates(v->dominance[defining->id], v->dominance[there->block->id])
                   ? NULL
                   : "is defined in a block that does not dominate this use";
    return wf_argument_block(value) || v->passed[wf_value_op(value)->id]
               ? NULL
               : "is used before it is defined";
}

static bool verify_operand(const verifier *v, const weft_op *op, size_t index)
{
    const wf_use *use = wf_use_at(op, index);
    if (!use->value)
        return wf_op_error(op, "operand %zu of '%s' has no value", index, op->name->full);
    const char *fault = visibility_fault(v, use->value);
    if (fault)
        return refuse_use(v, use, fault);
    const wf_term *type = use->value->type;
    if (!wf_same(wf_use_type(use), type))
        return refuse_use(v, use,
                          wf_format(v->scratch, "is used as %s, but its type is %s",
                                    wf_spell(v->scratch, wf_use_type(use)),
                                    wf_spell(v->scratch, type)));
    return type || op->form == WF_FORM_OPAQUE ||
           refuse_use(v, use, "has no known type, so only an opaque op can use it");
}

static bool verify_values(const verifier *v, const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (!verify_operand(v, op, i))
            return false;
    for (size_t i = 0; op->form != WF_FORM_OPAQUE && i < op->result_count; i++)
        if (!wf_result(op, i)->type)
            return wf_op_error(op, "result %zu of '%s' has no type", i, op->name->full);
    return true;
}

static bool verify_successors(const weft_op *op)
{
    const weft_region *region = op->block->region;
    for (size_t i = 0; i < wf_successor_count(op); i++) {
        if (wf_successors(op)[i]->region != region)
            return wf_op_error(op, "'%s' branches to a block of another region", op->name->full);
        if (wf_successors(op)[i] == region->first)
            return wf_op_error(op, "'%s' branches to the entry block of its region",
                               op->name->full);
    }
    return true;
}

/* An op that weft does not know may be a terminator. */
static bool verify_block_end(const weft_block *block)
{
    const weft_op *owner = wf_block_owner(block), *last = block->last;
    if (!last)
        return wf_op_error(owner, "a block of '%s' is empty, but needs a terminator",
                           owner->name->full);
    if (wf_code(last) != WF_OP_OTHER && !wf_has_trait(last, WF_IS_TERMINATOR))
        return wf_op_error(last, "the block must end with a terminator%s, not with '%s'",
                           wf_code(owner) == WF_OP_FUNC ? " such as 'return'" : "",
                           last->name->full);
    return verify_successors(last);
}

static bool verify_form(verifier *v, const weft_op *op)
{
    wf_verify_fn *verify = wf_descriptor_of(op)->verify;
    return !verify || verify(v->scratch, &v->symbols, op);
}

static bool verify_region(verifier *v, const weft_region *region);

static bool verify_op(verifier *v, const weft_op *op)
{
    if (op->next && (wf_successor_count(op) || wf_has_trait(op, WF_IS_TERMINATOR)))
        return wf_op_error(op, "'%s' must be the last op of its block", op->name->full);
    if (op->properties && wf_code(op) != WF_OP_OTHER && !wf_as(op->properties, WF_DICTIONARY))
        return wf_op_error(op, "the properties of '%s' must be a dictionary", op->name->full);
    if (!verify_values(v, op) || !verify_successors(op) || !verify_form(v, op) ||
        !wf_module_of(op)->context->verify_attrs(v->scratch, op))
        return false;
    for (size_t i = 0; i < wf_region_count(op); i++)
        if (wf_region(op, i)->first && !verify_region(v, wf_region(op, i)))
            return false;
    v->passed[op->id] = true;
    return true;
}

/* Recurses once for each level of nesting, which it bounds. */
static bool verify_region(verifier *v, const weft_region *region)
{
    const weft_op *owner = region->op;
    if (v->depth > WF_MAX_NESTING)
        return wf_op_error(owner, "nesting is too deep: the limit is %d regions", WF_MAX_NESTING);
    bool has_branches = region->first != region->last;
    size_t outer_isolation = v->levels[v->depth].isolated_from;
    level *here = &v->levels[++v->depth];
    here->isolated_from = wf_has_trait(owner, WF_IS_ISOLATED) ? v->depth : outer_isolation;
    here->is_graph =
        !has_branches && (wf_has_trait(owner, WF_IS_MODULE) || wf_code(owner) == WF_OP_OTHER);
    WF_EACH_BLOCK (block, region) {
        v->depths[block->id] = (uint16_t)v->depth;
        if (!here->is_graph && !verify_block_end(block))
            return false;
    }
    if (has_branches)
        wf_find_dominance(v->scratch, region, v->dominance);
    WF_EACH_BLOCK (block, region) {
        here->block = block;
        here->is_reachable = !has_branches || v->dominance[block->id].count;
        for (here->op = block->first; here->op; here->op = here->op->next)
            if (!verify_op(v, here->op))
                return false;
    }
    v->depth--;
    return true;
}

static bool verify_symbols(verifier *v, weft_module *module)
{
    const weft_op *repeat = wf_symbols_init(&v->symbols, v->scratch, module);
    if (!repeat)
        return true;
    wf_str name = wf_symbol_of(repeat);
    wf_op_error(repeat, "'@%.*s' is already defined", WF_STR_ARG(name));
    wf_op_note(wf_symbols_find(&v->symbols, wf_parent(repeat), name), "first defined here");
    return false;
}

bool wf_verify(weft_module *module)
{
    module->verified = false;
    wf_forget_analyses(module);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    verifier *v = WF_NEW(scratch, verifier);
    v->scratch = scratch;
    v->passed = WF_NEW_ARRAY(scratch, bool, module->op_count);
    v->depths = WF_NEW_ARRAY(scratch, uint16_t, module->block_count);
    v->dominance = WF_NEW_ARRAY(scratch, wf_dominance, module->block_count);
    bool valid = verify_symbols(v, module) && verify_region(v, wf_region(module->root, 0));
    wf_arena_close(scratch);
    bool (*hook)(weft_module *) = module->context->verify_hook;
    module->verified = valid && (!hook || hook(module));
    return module->verified;
}
