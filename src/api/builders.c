/* Making ops and blocks. An op is put in its block last, so one that fails leaves no trace. */
#include "api/api.h"
#include "dialect/buffer_ops.h"
#include "ir/attr.h"
#include "ir/type.h"

static bool check_operands(weft_module *module, const char *caller, wf_values values)
{
    if (!wf_check_array(module->context, caller, values.items, values.count, "a list of values"))
        return false;
    for (size_t i = 0; i < values.count; i++)
        if (!wf_check_operand(module, caller, values.items[i]))
            return false;
    return true;
}

static bool check_place(const char *caller, const weft_block *block, wf_values operands)
{
    return block && wf_check_block(block->module, caller, block) &&
           check_operands(block->module, caller, operands);
}

weft_status weft_module_set_insertion_point(weft_module *module, weft_op *before)
{
    if (!module || (before && !wf_check_op(module, __func__, before)))
        return WEFT_ERROR_USAGE;
    module->insertion_point = before;
    return WEFT_OK;
}

static weft_op *append(weft_block *block, const wf_op_parts *parts)
{
    wf_mark_reshaped(block->module);
    return wf_op_create(wf_build_cursor(block), parts);
}

weft_op *weft_op_create(weft_block *block, const char *name, weft_value *const *operands,
                        size_t operand_count, const weft_type *const *result_types,
                        size_t result_count, size_t region_count)
{
    wf_op_parts parts = {.operands = {operands, operand_count}, .region_count = region_count};
    if (!check_place(__func__, block, parts.operands))
        return NULL;
    weft_module *module = block->module;
    if (!wf_check_op_name(module->context, __func__, name) ||
        !wf_check_types(module, __func__, result_types, result_count) ||
        !wf_check_count(module->context, __func__, region_count, "the list of regions") ||
        !wf_check_nesting(__func__, block, region_count > 0))
        return NULL;
    WF_GUARD(guard, module->context, NULL);
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    parts.name = wf_op_name_get(module, wf_str_of(name));
    parts.result_types = wf_terms_of_types(scratch, result_types, result_count);
    weft_op *op = append(block, &parts);
    wf_arena_close(scratch);
    wf_guard_leave(&guard);
    return op;
}

weft_block *weft_region_add_block(weft_region *region)
{
    if (!region || !wf_check_subject(__func__, region->op) ||
        !wf_check_editable(__func__, region->op))
        return NULL;
    weft_module *module = wf_module_of(region->op);
    WF_GUARD(guard, module->context, NULL);
    weft_block *block = wf_block_create(module);
    wf_guard_leave(&guard);
    wf_region_append(region, block);
    region->declared = NULL;
    wf_mark_reshaped(module);
    return block;
}

static weft_value *add_argument(weft_block *block, const wf_term *type)
{
    weft_value *argument = wf_block_add_argument(block, type);
    argument->name = wf_keep_name(block->module, WF_STR("arg"));
    argument->name_is_hint = true;
    wf_mark_reshaped(block->module);
    return argument;
}

weft_value *weft_block_add_argument(weft_block *block, const weft_type *type)
{
    if (!block || !wf_check_block(block->module, __func__, block) ||
        !wf_check_editable(__func__, wf_block_owner(block)) ||
        !wf_check_term(block->module, __func__, type))
        return NULL;
    if (!weft_block_parent(block)) {
        wf_misuse(block->module->context, __func__, "a module's body cannot have arguments");
        return NULL;
    }
    WF_GUARD(guard, block->module->context, NULL);
    weft_value *argument = add_argument(block, wf_term_of(type));
    wf_guard_leave(&guard);
    return argument;
}

static weft_op *build_func(weft_block *block, const char *name, const wf_term *type)
{
    weft_module *module = block->module;
    weft_block *body = wf_block_create(module);
    WF_EACH (const wf_term *const, input, wf_function_inputs(type))
        add_argument(body, *input);
    const wf_term *properties = wf_dictionary_with(module, NULL, "function_type", type);
    properties =
        wf_dictionary_with(module, properties, "sym_name", wf_string_attr(module, wf_str_of(name)));
    weft_op *func = append(
        block, &(wf_op_parts){.code = WF_OP_FUNC, .properties = properties, .region_count = 1});
    wf_region_append(wf_region(func, 0), body);
    return func;
}

weft_op *weft_build_func(weft_block *block, const char *name, const weft_type *type)
{
    if (!block || !wf_check_block(block->module, __func__, block))
        return NULL;
    weft_context *context = block->module->context;
    if (!wf_check_given(context, __func__, name, "the name") ||
        !wf_check_term(block->module, __func__, type) || !wf_check_nesting(__func__, block, 1))
        return NULL;
    if (weft_type_kind_of(type) != WEFT_TYPE_FUNCTION) {
        wf_misuse(context, __func__, "the type is not a function type");
        return NULL;
    }
    WF_GUARD(guard, context, NULL);
    weft_op *func = build_func(block, name, wf_resolve(wf_term_of(type)));
    wf_guard_leave(&guard);
    return func;
}

/* An op with nothing but operands. */
static weft_op *build_plain(const char *caller, weft_block *block, wf_opcode code,
                            wf_values operands)
{
    if (!check_place(caller, block, operands))
        return NULL;
    WF_GUARD(guard, block->module->context, NULL);
    weft_op *op = append(block, &(wf_op_parts){.code = code, .operands = operands});
    wf_guard_leave(&guard);
    return op;
}

weft_op *weft_build_return(weft_block *block, weft_value *const *values, size_t count)
{
    return build_plain(__func__, block, WF_OP_RETURN, (wf_values){values, count});
}

weft_op *weft_build_dealloc(weft_block *block, weft_value *buffer)
{
    return build_plain(__func__, block, WF_OP_DEALLOC, WF_VALUES(buffer));
}

weft_op *weft_build_copy(weft_block *block, weft_value *source, weft_value *destination)
{
    return build_plain(__func__, block, WF_OP_COPY, WF_VALUES(source, destination));
}

weft_value *weft_build_alloc(weft_block *block, const weft_type *type)
{
    if (!block || !wf_check_block(block->module, __func__, block) ||
        !wf_check_term(block->module, __func__, type))
        return NULL;
    if (!wf_is_memref(wf_term_of(type)) || !wf_has_static_shape(wf_term_of(type))) {
        wf_misuse(block->module->context, __func__, "the type is not a memref of a static shape");
        return NULL;
    }
    WF_GUARD(guard, block->module->context, NULL);
    wf_mark_reshaped(block->module);
    weft_op *alloc = wf_build_alloc(wf_build_cursor(block), wf_term_of(type), NULL, NULL);
    wf_guard_leave(&guard);
    return wf_result(alloc, 0);
}

static weft_op *build_compute(weft_block *block, const char *kernel, wf_values ins, wf_values outs)
{
    weft_module *module = block->module;
    wf_arena *scratch = wf_scratch_open(wf_module_heap(module));
    wf_value_vec operands = {0};
    for (size_t i = 0; i < ins.count + outs.count; i++)
        WF_PUSH(scratch, operands, i < ins.count ? ins.items[i] : outs.items[i - ins.count]);
    const wf_term *attributes =
        wf_dictionary_with(module, NULL, "kernel", wf_string_attr(module, wf_str_of(kernel)));
    attributes =
        wf_dictionary_with(module, attributes, "outs", wf_int_attr(module, (int64_t)outs.count));
    weft_op *op = append(block, &(wf_op_parts){.code = WF_OP_COMPUTE,
                                               .operands = WF_VALUES_OF(operands),
                                               .attributes = attributes});
    wf_arena_close(scratch);
    return op;
}

weft_op *weft_build_compute(weft_block *block, const char *kernel, weft_value *const *ins,
                            size_t in_count, weft_value *const *outs, size_t out_count)
{
    wf_values reads = {ins, in_count}, writes = {outs, out_count};
    if (!check_place(__func__, block, reads) || !check_operands(block->module, __func__, writes) ||
        !wf_check_given(block->module->context, __func__, kernel, "the kernel"))
        return NULL;
    WF_GUARD(guard, block->module->context, NULL);
    weft_op *op = build_compute(block, kernel, reads, writes);
    wf_guard_leave(&guard);
    return op;
}
