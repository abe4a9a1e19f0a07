#include "ir/module.h"
#include "ir/names.h"
#include "ir/printer.h"

enum {
    /* Aliases can double a text at each line. Expanded, it may take this much... */
    EXPANSION_ALLOWANCE = 256 << 20,
    EXPANSION_FACTOR = 64 /* ...and this many bytes for each byte of input */
};

static void end_line(wf_printer *p)
{
    wf_put_char(&p->writer.text, '\n');
    wf_writer_spill(&p->writer);
}

static void print_generic(wf_printer *p, const weft_op *op)
{
    wf_put_char(&p->writer.text, '"');
    wf_put(&p->writer.text, op->name->full);
    wf_put(&p->writer.text, "\"(");
    wf_print_operands(p, op, 0, op->operand_count);
    wf_put_char(&p->writer.text, ')');
    for (size_t i = 0; i < wf_successor_count(op); i++) {
        wf_put(&p->writer.text, i ? ", ^" : "[^");
        wf_put_str(&p->writer.text, wf_successors(op)[i]->label);
        wf_put(&p->writer.text, i + 1 == wf_successor_count(op) ? "]" : "");
    }
    if (op->properties) {
        wf_put(&p->writer.text, " <");
        wf_print_term(p, op->properties);
        wf_put_char(&p->writer.text, '>');
    }
    for (size_t i = 0; i < wf_region_count(op); i++) {
        wf_put(&p->writer.text, i ? ", " : " (");
        p->print_region(p, wf_region(op, i), 0);
        wf_put(&p->writer.text, i + 1 == wf_region_count(op) ? ")" : "");
    }
    if (op->attributes) {
        wf_put_char(&p->writer.text, ' ');
        wf_print_term(p, op->attributes);
    }
    wf_put(&p->writer.text, " : ");
    wf_print_signature(p, op);
}

static void print_opaque(wf_printer *p, const weft_op *op)
{
    wf_str rest = wf_text_of(wf_syntax(op));
    WF_EACH (const wf_term *const, piece, wf_children(wf_syntax(op))) {
        wf_put_str(&p->writer.text, wf_str_split(&rest, '\0'));
        if ((*piece)->kind == WF_MENTION)
            wf_print_use(p, wf_use_at(op, (size_t)wf_int_at(*piece, 0)));
        else if ((*piece)->kind == WF_REGION_SLOT)
            p->print_region(p, wf_region(op, (size_t)wf_int_at(*piece, 0)), 0);
        else if ((*piece)->kind == WF_LOCATION)
            wf_print_location(p, *piece);
        else
            wf_print_term(p, *piece);
    }
    wf_put_str(&p->writer.text, rest);
}

static bool prints_custom(const wf_printer *p, const weft_op *op)
{
    bool may = !p->options.generic || (op->name->format && op->name->format->is_custom_only);
    return may && (op->form == WF_FORM_CUSTOM || op->form == WF_FORM_IMPLICIT);
}

/* MLIR lets "func." be left out only directly within the custom form of a function. */
static void print_name(wf_printer *p, const weft_op *op)
{
    const weft_op *parent = wf_parent(op);
    bool in_func = parent && wf_code(parent) == WF_OP_FUNC;
    bool of_func = wf_code(op) == WF_OP_CALL || wf_code(op) == WF_OP_RETURN ||
                   (in_func && op->form == WF_FORM_OPAQUE);
    if (of_func && !(in_func && prints_custom(p, parent)) && !strchr(op->name->spelled.data, '.'))
        wf_put(&p->writer.text, "func.");
    wf_put_str(&p->writer.text, op->name->spelled);
}

static void print_results(wf_printer *p, const weft_op *op)
{
    if (!op->result_count || !wf_result(op, 0)->name)
        return;
    for (size_t i = 0; i < op->result_count; i++) {
        const weft_value *result = wf_result(op, i);
        if (result->group_index)
            continue;
        wf_put_str(&p->writer.text, i ? WF_STR(", %") : WF_STR("%"));
        wf_put_str(&p->writer.text, wf_name_of(result));
        if (result->is_grouped) {
            wf_put_char(&p->writer.text, ':');
            wf_put_int(&p->writer.text, (int64_t)wf_group_size(result));
        }
    }
    wf_put(&p->writer.text, " = ");
}

static void print_op(wf_printer *p, const weft_op *op)
{
    wf_format_match match;
    wf_put_repeated(&p->writer.text, ' ', 2 * p->depth);
    print_results(p, op);
    if (op->form == WF_FORM_OPAQUE) {
        print_name(p, op);
        print_opaque(p, op);
    } else if (prints_custom(p, op) && op->name->format && wf_match_format(op, &match)) {
        print_name(p, op);
        wf_print_formatted(p, &match);
    } else if (prints_custom(p, op) && !op->name->format) {
        print_name(p, op);
        wf_print_custom(p, op);
    } else {
        print_generic(p, op);
    }
    wf_print_location(p, op->location);
    end_line(p);
}

static bool may_be_left_out(const weft_op *op)
{
    return op->form == WF_FORM_IMPLICIT && !op->attributes && !op->location && !op->operand_count;
}

static void print_ops(wf_printer *p, const weft_block *block, unsigned implied)
{
    for (const weft_op *op = block->first; op && !p->writer.failed; op = op->next)
        if (!(implied & WF_IMPLIES_YIELD && may_be_left_out(op)))
            print_op(p, op);
}

static void print_block_header(wf_printer *p, const weft_block *block)
{
    wf_labels labels = {.region = block->region, .taken.arena = p->writer.text.arena};
    wf_put_repeated(&p->writer.text, ' ', 2 * p->depth);
    wf_put_char(&p->writer.text, '^');
    wf_put_str(&p->writer.text, block->label.length ? block->label : wf_fresh_label(&labels));
    wf_put(&p->writer.text, block->arguments.count ? "(" : "");
    wf_print_arguments(p, block);
    wf_put(&p->writer.text, block->arguments.count ? "):" : ":");
    end_line(p);
}

static void print_region(wf_printer *p, const weft_region *region, unsigned implied)
{
    wf_put_char(&p->writer.text, '{');
    end_line(p);
    WF_EACH_BLOCK (block, region) {
        bool plain = !block->label.length && !block->arguments.count && block->first;
        if (block != region->first || !(implied & WF_IMPLIES_ENTRY || plain))
            print_block_header(p, block);
        p->depth++;
        print_ops(p, block, implied);
        p->depth--;
    }
    wf_put_repeated(&p->writer.text, ' ', 2 * p->depth);
    wf_put_char(&p->writer.text, '}');
}

static void print_aliases(wf_printer *p, const weft_module *module, bool trailing)
{
    WF_EACH (const wf_alias_definition, definition, module->aliases) {
        if (definition->trailing != trailing || p->options.local_scope)
            continue;
        wf_put_str(&p->writer.text, wf_text_of(definition->alias));
        wf_put(&p->writer.text, " = ");
        wf_put_term(&p->writer.text, wf_child(definition->alias, 0));
        end_line(p);
    }
}

static void print_file(wf_printer *p, const weft_module *module)
{
    /* mlir-opt takes no text at all for no module, and a blank line for an empty one. */
    bool blank =
        !wf_body(module->root)->first && (!module->aliases.count || p->options.local_scope);
    if (blank && module->source && module->source->length && !module->resources.count)
        end_line(p);
    print_aliases(p, module, false);
    print_ops(p, wf_body(module->root), 0);
    print_aliases(p, module, true);
    WF_EACH (const wf_str, resource, module->resources) {
        end_line(p);
        wf_writer_flush(&p->writer);
        p->writer.failed =
            p->writer.failed || !p->writer.write(p->writer.user, resource->data, resource->length);
        end_line(p);
    }
}

static void add_expansion(int64_t *bytes, const wf_term *term)
{
    if (term)
        *bytes = wf_add_saturating(
            *bytes, term->expanded_bytes < UINT32_MAX ? (int64_t)term->expanded_bytes : INT64_MAX);
}

static void add_block_expansion(int64_t *bytes, const weft_block *block)
{
    WF_EACH (weft_value *const, argument, block->arguments) {
        add_expansion(bytes, (*argument)->type);
        add_expansion(bytes, wf_as_argument(*argument)->location);
    }
}

static void add_op_expansion(int64_t *bytes, const weft_op *op)
{
    add_expansion(bytes, op->properties);
    add_expansion(bytes, op->attributes);
    add_expansion(bytes, op->location);
    /* A location's alias may have been defined only after the term around it was measured. */
    for (size_t i = 0; wf_syntax(op) && i < wf_syntax(op)->child_count; i++) {
        const wf_term *piece = wf_child(wf_syntax(op), i);
        add_expansion(bytes, piece);
        add_expansion(bytes, piece->kind == WF_LOCATION ? wf_child(piece, 0) : NULL);
    }
    for (size_t i = 0; i < op->operand_count; i++)
        add_expansion(bytes, wf_operand(op, i) ? wf_operand_type(op, i) : NULL);
    for (size_t i = 0; i < op->result_count; i++)
        add_expansion(bytes, wf_result(op, i)->type);
    WF_EACH_CHILD_BLOCK (block, op)
        add_block_expansion(bytes, block);
    if (wf_region_count(op) && wf_region(op, 0)->declared)
        add_block_expansion(bytes, wf_region(op, 0)->declared);
}

static bool check_expansion(weft_op *root)
{
    const wf_source *source = wf_module_of(root)->source;
    int64_t limit = EXPANSION_ALLOWANCE + EXPANSION_FACTOR * (int64_t)(source ? source->length : 0);
    int64_t bytes = 0;
    WF_WALK (op, root) {
        add_op_expansion(&bytes, op);
        if (bytes > limit)
            return wf_op_error(op,
                               "expanding the aliases would pass the limit of %s bytes here; "
                               "print without local scope",
                               wf_grouped(limit).text);
    }
    return true;
}

wf_print_status wf_print(weft_op *op, wf_print_options options, weft_write_fn *write, void *user)
{
    weft_module *module = wf_module_of(op);
    if (options.local_scope && module->aliases.count && !check_expansion(op))
        return WF_PRINT_REFUSED;
    wf_settle_names(module);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    wf_printer p = {.writer = {.text.arena = scratch, .write = write, .user = user},
                    .options = options,
                    .print_region = print_region};
    if (op == module->root)
        print_file(&p, module);
    else
        print_op(&p, op);
    wf_writer_flush(&p.writer);
    wf_arena_close(scratch);
    return p.writer.failed ? WF_PRINT_WRITE_FAILED : WF_PRINTED;
}
