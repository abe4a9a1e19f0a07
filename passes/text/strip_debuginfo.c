/* strip-debuginfo: drop the locations of ops and arguments, and the location aliases that nothing
 * uses any more. A location that is the value of an attribute stays, as in MLIR.
 *
 *     #loc1 = loc("net.py":3:1)
 *     "x.op"() : () -> () loc(#loc1)      =>      "x.op"() : () -> ()
 */
#include "passes/manager/pass.h"

/* `used` is by term id. The recursion is bounded by WF_MAX_TERM_DEPTH. */
static void mark(bool *used, const wf_term *term)
{
    if (!term || used[term->id])
        return;
    used[term->id] = true;
    for (size_t i = 0; i < term->child_count; i++)
        mark(used, term->children[i]);
}

static void strip_arguments(bool *used, weft_block *block)
{
    WF_EACH (weft_value *, argument, block->arguments) {
        wf_as_argument(*argument)->location = NULL;
        mark(used, (*argument)->type);
    }
}

/* The text of an opaque op holds the locations of the names that it binds. */
static const wf_term *strip_syntax(wf_arena *arena, const wf_term *syntax)
{
    wf_term_vec pieces = {0};
    bool changed = false;
    WF_EACH (const wf_term *const, piece, wf_children(syntax)) {
        bool drop = (*piece)->kind == WF_LOCATION;
        WF_PUSH(arena, pieces, drop ? wf_term_leaf(syntax->module, WF_TEXT, WF_STR("")) : *piece);
        changed |= drop;
    }
    return changed ? wf_term_with_children(syntax, pieces.items) : syntax;
}

static void strip_op(bool *used, weft_op *op)
{
    op->location = NULL;
    mark(used, op->properties);
    mark(used, op->attributes);
    mark(used, wf_syntax(op));
    for (size_t i = 0; i < op->operand_count; i++)
        mark(used, wf_operand_type(op, i));
    for (size_t i = 0; i < op->result_count; i++)
        mark(used, wf_result(op, i)->type);
    for (size_t i = 0; i < wf_region_count(op); i++)
        if (wf_region(op, i)->declared)
            strip_arguments(used, wf_region(op, i)->declared);
    WF_EACH_CHILD_BLOCK (block, op)
        strip_arguments(used, block);
}

static void drop_unused_aliases(weft_module *module, bool *used)
{
    WF_EACH (wf_alias_definition, definition, module->aliases)
        if (!wf_as(definition->alias, WF_LOCATION))
            mark(used, definition->alias);
    size_t kept = 0;
    WF_EACH (wf_alias_definition, definition, module->aliases)
        if (used[definition->alias->id])
            module->aliases.items[kept++] = *definition;
    module->aliases.count = kept;
}

static bool strip_debuginfo(wf_pass_run *run)
{
    WF_WALK (op, run->module->root)
        if (op->form == WF_FORM_OPAQUE)
            wf_op_set_syntax(op, strip_syntax(run->arena, wf_syntax(op)));
    bool *used = WF_NEW_ARRAY(run->arena, bool, run->module->term_count);
    WF_WALK (op, run->module->root)
        strip_op(used, op);
    drop_unused_aliases(run->module, used);
    return true;
}

const wf_pass wf_pass_strip_debuginfo = {
    .name = "strip-debuginfo",
    .summary = "Drop all locations, and the aliases that named them",
    .run = strip_debuginfo,
};
