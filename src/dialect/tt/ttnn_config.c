#include "dialect/tt/ttnn_config.h"

#include "dialect/tt/core_set.h"
#include "dialect/tt/layouts.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

static bool is_named(const weft_op *op, const char *name)
{
    return strcmp(op->name->full, name) == 0;
}

bool wf_is_ttnn_op(const weft_op *op)
{
    return wf_str_starts(wf_str_of(op->name->full), "ttnn.");
}

bool wf_ttnn_only_moves(const weft_op *op)
{
    return is_named(op, "ttnn.to_memory_config") && op->operand_count == 1 && op->result_count == 1;
}

bool wf_ttnn_frees_input(const weft_op *op)
{
    /* The ops that prepare its weights carry the same config, and free nothing. */
    if (!op->operand_count || !wf_str_starts(wf_str_of(op->name->full), "ttnn.conv"))
        return false;
    wf_field rest = wf_fields_of(wf_attr(op, "conv2d_config")), field;
    while (wf_next_field(&rest, &field))
        if (wf_take_key(&field, "deallocate_activation"))
            return wf_str_is(field.text, "true");
    return false;
}

bool wf_ttnn_slices_in_dram(const weft_op *op)
{
    return wf_str_starts(wf_dialect_body(wf_attr(op, "conv2d_slice_config")), "dram");
}

bool wf_ttnn_is_deallocate(const weft_op *op)
{
    return is_named(op, "ttnn.deallocate");
}

bool wf_ttnn_is_forced(const weft_op *deallocate)
{
    return wf_is_set(wf_attr(deallocate, "force"));
}

void wf_ttnn_force(weft_op *deallocate)
{
    wf_set_property(deallocate, "force", wf_bool_attr(wf_module_of(deallocate), true));
}

weft_op *wf_ttnn_build_deallocate(wf_cursor where, weft_value *tensor, const weft_op *origin)
{
    weft_module *module = wf_module_of(origin);
    const wf_term *force = wf_dictionary_with(module, NULL, "force", wf_bool_attr(module, false));
    return wf_op_create(where,
                        &(wf_op_parts){.name = wf_op_name_get(module, WF_STR("ttnn.deallocate")),
                                       .operands = WF_VALUES(tensor),
                                       .properties = force,
                                       .origin = origin});
}

bool wf_ttnn_reserves_cached_l1(const weft_op *op)
{
    for (; op; op = wf_parent(op))
        if (wf_has_trait(op, WF_IS_MODULE) && wf_attr(op, "ttnn.l1_const_eval_usage"))
            return true;
    return false;
}

wf_trace_role wf_ttnn_trace_role(const weft_op *op)
{
    static const char *const names[] = {[WF_TRACE_BEGIN] = "ttnn.begin_trace_capture",
                                        [WF_TRACE_END] = "ttnn.end_trace_capture",
                                        [WF_TRACE_REPLAY] = "ttnn.execute_trace",
                                        [WF_TRACE_CALL] = "ttnn.capture_or_execute_trace"};
    for (wf_trace_role role = WF_TRACE_BEGIN; role <= WF_TRACE_CALL; role++)
        if (is_named(op, names[role]))
            return role;
    return WF_TRACE_NONE;
}

weft_op *wf_ttnn_recording_function(wf_symbols *symbols, const weft_op *op)
{
    const weft_op *caller = wf_enclosing(op, WF_OP_FUNC);
    wf_str name = wf_symbol_name(wf_attr(op, "capture_callee"), 0);
    weft_op *found = caller && name.data ? wf_symbols_find(symbols, wf_parent(caller), name) : NULL;
    return found && wf_code(found) == WF_OP_FUNC ? found : NULL;
}

bool wf_is_trace_handle(const wf_term *encoding)
{
    return wf_str_is(wf_dialect_name(encoding), "ttnn.trace_id");
}

static const char *config_key(wf_config_subject subject)
{
    return subject == WF_CONFIG_OF_RESULTS ? "memory_config" : "input_memory_config";
}

const wf_term *wf_ttnn_memory_config(const weft_op *op, wf_config_subject subject)
{
    const wf_term *config = wf_attr(op, config_key(subject));
    return wf_str_is(wf_dialect_name(config), "ttnn.memory_config") ? config : NULL;
}

void wf_ttnn_set_memory_config(weft_op *op, wf_config_subject subject, const wf_term *config)
{
    wf_set_attr(op, config_key(subject), config);
}

/* Rewrites an attribute field by field. Versions of tt-mlir order a config's fields differently,
 * so each is known by what it holds. */
typedef struct field_editor {
    wf_arena *arena;
    WF_VEC(wf_field) fields;
    bool changed;
} field_editor;

static void keep(field_editor *e, wf_field field)
{
    WF_PUSH(e->arena, e->fields, field);
}

static void put_new(field_editor *e, wf_field field)
{
    keep(e, field);
    e->changed = true;
}

static void put_term(field_editor *e, const wf_term *term)
{
    put_new(e, (wf_field){WF_STR("\0"), {wf_duplicate(e->arena, &term, sizeof(wf_term *)), 1}});
}

static void put_text(field_editor *e, const char *text)
{
    put_new(e, (wf_field){wf_str_of(text), WF_NO_TERMS});
}

static const wf_term *edited(const field_editor *e, const wf_term *attr, const char *name)
{
    return e->changed ? wf_attr_of_fields(attr->module, name, e->fields.items, e->fields.count)
                      : attr;
}

/* Whether the field is a shape in any number of brackets. It is then put right. */
static bool edit_shape(field_editor *e, wf_field field, wf_ints shape)
{
    int depth = 0;
    wf_field inner = field;
    for (; wf_str_starts(inner.text, "<") && depth < 2; depth++)
        inner = wf_field_inside(inner);
    int64_t extents[WF_MAX_RANK];
    size_t rank = depth ? wf_read_extents(inner.text, extents) : 0;
    if (rank && wf_ints_equal((wf_ints){extents, rank}, shape))
        keep(e, field);
    else if (rank)
        put_text(e, wf_format(e->arena, "%.*s%s%.*s", depth, "<<", wf_spell_shape(e->arena, shape),
                              depth, ">>"));
    return rank > 0;
}

static const wf_term *shard_spec_with(wf_arena *arena, const wf_term *spec,
                                      const wf_memory_facts *facts)
{
    field_editor e = {.arena = arena};
    wf_field rest = wf_fields_of(spec), field;
    wf_core_set right = wf_core_set_read(arena, facts->cores);
    while (wf_next_field(&rest, &field)) {
        wf_core_set cores = wf_core_set_read(arena, field);
        if (right.count && cores.count && !wf_same_cores(&cores, &right))
            put_new(&e, facts->cores);
        else if (!edit_shape(&e, field, WF_INTS(facts->shard_height, facts->shard_width)))
            keep(&e, field);
    }
    return edited(&e, spec, "ttnn.shard_spec");
}

static const wf_term *new_shard_spec(wf_arena *arena, weft_module *module,
                                     const wf_memory_facts *facts)
{
    field_editor e = {.arena = arena};
    keep(&e, facts->cores);
    put_text(&e,
             wf_format(arena, "<%s>",
                       wf_spell_shape(arena, WF_INTS(facts->shard_height, facts->shard_width))));
    put_text(&e, "<row_major>");
    return wf_attr_of_fields(module, "ttnn.shard_spec", e.fields.items, e.fields.count);
}

static bool is_buffer_type(wf_str word)
{
    return wf_str_is(word, "dram") || wf_str_is(word, "l1") || wf_str_is(word, "l1_small") ||
           wf_str_is(word, "system_memory") || wf_str_is(word, "trace");
}

const wf_term *wf_memory_config_with(wf_arena *scratch, const wf_term *config,
                                     const wf_memory_facts *facts)
{
    field_editor e = {.arena = scratch};
    bool has_buffer_type = false, has_memory = false, has_shard = false;
    wf_field rest = wf_fields_of(config), field;
    while (wf_next_field(&rest, &field)) {
        const wf_term *term = wf_field_term(field);
        wf_str word = wf_field_inside(field).text;
        if (is_buffer_type(word)) {
            has_buffer_type = true;
            if (wf_str_equal(word, wf_dialect_body(facts->buffer_type)))
                keep(&e, field);
            else
                put_term(&e, facts->buffer_type);
        } else if (wf_str_is(word, "interleaved") || wf_str_ends(word, "_sharded")) {
            has_memory = true;
            if (wf_str_equal(word, facts->memory) || !facts->memory.length)
                keep(&e, field);
            else
                put_text(&e, wf_format(scratch, "<%.*s>", WF_STR_ARG(facts->memory)));
        } else if (wf_str_is(wf_dialect_name(term), "ttnn.shard_spec")) {
            has_shard = true;
            const wf_term *spec = facts->sharded ? shard_spec_with(scratch, term, facts) : NULL;
            e.changed |= spec != term;
            if (spec == term)
                keep(&e, field);
            else if (spec)
                put_term(&e, spec);
        } else if (edit_shape(&e, field, facts->shard)) {
            has_shard = true;
        } else {
            keep(&e, field);
        }
    }
    if (!has_buffer_type)
        return NULL;
    if (!has_memory && e.changed && facts->memory.length)
        put_text(&e, wf_format(scratch, "<%.*s>", WF_STR_ARG(facts->memory)));
    /* A sharded config may leave its shard to the op, but one that becomes sharded needs it. */
    if (facts->sharded && !has_shard && e.changed) {
        if (!facts->cores.text.length)
            return NULL;
        put_term(&e, new_shard_spec(scratch, config->module, facts));
    }
    return edited(&e, config, "ttnn.memory_config");
}
