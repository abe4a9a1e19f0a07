#include "dialect/tt/shard_attrs.h"

#include "dialect/tt/attr_fields.h"
#include "dialect/tt/config.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    DESTINATION_REGISTERS = 8 /* tiles of 16-bit elements, in the half that a kernel works in */
};

/* Those of tt-mlir's unary op types that it fuses by their name alone. */
static const char fusable_activations[] = "gelu hardsigmoid relu relu6 sigmoid silu tanh";
static const char matmul_key[] = "matmul_program_config", convolution_key[] = "conv2d_config";

/* The value of `key = value` among an attribute's own fields; empty if there is none. */
static wf_field field_named(const wf_term *attr, const char *key)
{
    wf_field rest = wf_fields_of(attr), field;
    while (wf_next_field(&rest, &field))
        if (wf_take_key(&field, key))
            return field;
    return (wf_field){WF_STR(""), WF_NO_TERMS};
}

static bool is_true(const wf_term *attr, const char *key)
{
    return wf_str_is(field_named(attr, key).text, "true");
}

/* The name of a config's activation; "?" if that has parameters, and empty if there is none. */
static wf_str fused_activation(const weft_op *op)
{
    wf_field rest = wf_field_inside(field_named(wf_attr(op, matmul_key), "fused_activation")), name;
    if (!wf_next_field(&rest, &name))
        return WF_STR("");
    return wf_take_key(&name, "op_type") && !rest.text.length ? name.text : WF_STR("?");
}

wf_shard_attrs wf_shard_attrs_of(const weft_op *op)
{
    const wf_term *compute = wf_attr(op, "compute_config"), *dim = wf_attr(op, "dim");
    wf_str activation = wf_string_value(wf_attr(op, "activation"));
    wf_shard_attrs attrs = {.dim = wf_int_or(dim ? dim : wf_attr(op, "dimension"), -1),
                            .num_heads = wf_int_or(wf_attr(op, "num_heads"), 0),
                            .transpose_a = wf_is_set(wf_attr(op, "transpose_a")),
                            .sums_in_f32 = is_true(compute, "fp32_dest_acc_en"),
                            .registers = DESTINATION_REGISTERS,
                            .fits_any_config = !wf_attr(op, "activation") ||
                                               wf_str_in_list(activation, fusable_activations),
                            .window_rows = 1,
                            .window_columns = 1,
                            .shard_layout =
                                field_named(wf_attr(op, convolution_key), "shard_layout").text};
    if (attrs.dim >= 0)
        attrs.dim -= (int64_t)wf_operand_shape(op, 0).count;
    attrs.registers *= is_true(compute, "dst_full_sync_en") ? 2 : 1;
    attrs.registers /= attrs.sums_in_f32 ? 2 : 1;
    wf_ints window;
    if (wf_int_list(wf_attr(op, "kernel_size"), &window) && window.count == 2) {
        attrs.window_rows = wf_max(window.items[0], 1);
        attrs.window_columns = wf_max(window.items[1], 1);
    }
    return attrs;
}

static bool can_rewrite_matmul_config(const weft_op *op)
{
    wf_matmul_config config = wf_matmul_config_of(op);
    wf_str activation = fused_activation(op);
    return (config.kernel == WF_MATMUL_1D || config.kernel == WF_MATMUL_2D) && !config.gather_in0 &&
           !is_true(wf_attr(op, matmul_key), "untilize_out") &&
           (!activation.length ||
            (wf_str_in_list(activation, fusable_activations) && !wf_attr(op, "activation")));
}

const char *wf_attr_that_fixes_shards(const weft_op *op)
{
    const wf_term *convolution = wf_attr(op, convolution_key);
    if (wf_attr(op, matmul_key) && !can_rewrite_matmul_config(op))
        return matmul_key;
    if ((convolution && !wf_as(convolution, WF_DIALECT_ATTR)) ||
        field_named(convolution, "core_grid").text.length ||
        is_true(convolution, "override_sharding_config") ||
        is_true(convolution, "reshard_if_not_optimal") || is_true(convolution, "transpose_shards"))
        return convolution_key;
    if (wf_attr(op, "applied_shard_scheme"))
        return "applied_shard_scheme";
    /* Attention's says how to cut its work, wherever the tensors lie. */
    wf_str name = wf_dialect_name(wf_attr(op, "program_config"));
    return wf_attr(op, "program_config") && !wf_str_starts(name, "ttnn.sdpa") ? "program_config"
                                                                              : NULL;
}

/* MLIR prints properties by the order of their keys. */
static void set_in_order(wf_arena *scratch, weft_op *op, const char *key, const wf_term *value)
{
    if (wf_attr(op, key) || (op->attributes && !op->properties)) {
        wf_set_attr(op, key, value);
        return;
    }
    wf_term_vec entries = {0};
    const wf_term *entry = wf_entry(value->module, key, value);
    WF_EACH (const wf_term *const, old, wf_entries(op->properties)) {
        if (entry && strcmp(wf_str_c(scratch, wf_entry_key(*old)), key) > 0) {
            WF_PUSH(scratch, entries, entry);
            entry = NULL;
        }
        WF_PUSH(scratch, entries, *old);
    }
    if (entry)
        WF_PUSH(scratch, entries, entry);
    op->properties = wf_dictionary(value->module, WF_TERMS_OF(entries));
}

/* ---- Matmuls ---- */

typedef struct field_list {
    wf_arena *arena;
    weft_module *module;
    WF_VEC(wf_field) fields;
} field_list;

static void add_word(field_list *list, const char *key, const char *word)
{
    const char *text = wf_format(list->arena, "%s = %s", key, word);
    WF_PUSH(list->arena, list->fields, (wf_field){wf_str_of(text), WF_NO_TERMS});
}

static void add_number(field_list *list, const char *key, int64_t number)
{
    add_word(list, key, wf_format(list->arena, "%lld", (long long)number));
}

static void add_flag(field_list *list, const char *key, bool flag)
{
    add_word(list, key, flag ? "true" : "false");
}

/* The attribute is a term of its own, as the parser would make it. */
static void add_attr(field_list *list, const char *key, const char *attr)
{
    const wf_term *term = wf_term_leaf(list->module, WF_DIALECT_ATTR, wf_str_of(attr));
    add_word(list, key, "");
    wf_field *field = &WF_LAST(list->fields);
    field->text.length++; /* the NUL that ends the text is the hole */
    field->children = (wf_terms){wf_duplicate(list->arena, &term, sizeof(wf_term *)), 1};
}

static const wf_term *matmul_config_attr(field_list *list, const wf_matmul_config *config,
                                         wf_str activation)
{
    bool is_1d = config->kernel == WF_MATMUL_1D;
    add_attr(list, "compute_with_storage_grid_size",
             wf_format(list->arena, "#ttnn.core_coord<%lld, %lld>", (long long)config->grid_x,
                       (long long)config->grid_y));
    add_number(list, "in0_block_w", config->in0_block_w);
    add_number(list, "out_subblock_h", config->out_subblock_h);
    add_number(list, "out_subblock_w", config->out_subblock_w);
    add_number(list, "out_block_h", config->out_block_h);
    add_number(list, "out_block_w", config->out_block_w);
    add_number(list, "per_core_m", config->per_core_m);
    add_number(list, "per_core_n", config->per_core_n);
    add_flag(list, is_1d ? "fuse_batch" : "transpose_mcast",
             is_1d ? config->fuse_batch : config->transpose_mcast);
    if (activation.length)
        add_attr(list, "fused_activation",
                 wf_format(list->arena, "#ttnn.unary_with_param<op_type = %.*s>",
                           WF_STR_ARG(activation)));
    add_flag(list, is_1d ? "mcast_in0" : "fuse_batch",
             is_1d ? config->mcast_in0 : config->fuse_batch);
    if (is_1d) {
        add_flag(list, "gather_in0", false);
        add_attr(list, "hop_cores", "#ttnn.core_range_set<>");
        add_number(list, "num_global_cb_receivers", 0);
        add_flag(list, "untilize_out", false);
    }
    return wf_attr_of_fields(list->module,
                             is_1d ? "ttnn.matmul_multi_core_reuse_multi_cast_1d_program_config"
                                   : "ttnn.matmul_multi_core_reuse_multi_cast_program_config",
                             list->fields.items, list->fields.count);
}

void wf_set_matmul_config(wf_arena *scratch, weft_op *op, const wf_matmul_config *config)
{
    field_list list = {scratch, .module = wf_module_of(op)};
    wf_str fused = fused_activation(op);
    if (config->kernel == WF_MATMUL_UNCONFIGURED) {
        wf_set_attr(op, matmul_key, NULL);
        if (fused.length)
            set_in_order(scratch, op, "activation", wf_string_attr(list.module, fused));
        return;
    }
    wf_str activation = fused.length ? fused : wf_string_value(wf_attr(op, "activation"));
    set_in_order(scratch, op, matmul_key, matmul_config_attr(&list, config, activation));
    wf_set_attr(op, "activation", NULL);
}

/* ---- Convolutions ---- */

/* Sets a key, or removes it if `word` is NULL. A new one goes after the last of `earlier`, the keys
 * that tt-mlir prints before it. */
static void set_word(field_list *list, const char *key, const char *word, const char *earlier)
{
    field_list old = *list;
    size_t place = 0;
    memset(&list->fields, 0, sizeof list->fields);
    WF_EACH (const wf_field, field, old.fields) {
        wf_str text = field->text, name = wf_str_trim(wf_str_split(&text, '='));
        if (!wf_str_is(name, key))
            WF_PUSH(list->arena, list->fields, *field);
        place = wf_str_in_list(name, earlier) ? list->fields.count : place;
    }
    if (!word)
        return;
    add_word(list, key, word);
    wf_field added = WF_LAST(list->fields), *fields = list->fields.items;
    memmove(fields + place + 1, fields + place, (list->fields.count - 1 - place) * sizeof *fields);
    fields[place] = added;
}

#define BEFORE_DEALLOCATE "weights_dtype activation"
#define BEFORE_BLOCK BEFORE_DEALLOCATE " deallocate_activation reallocate_halo_output"
#define RESHARD_KEYS " reshard_if_not_optimal override_sharding_config"
#define BEFORE_LAYOUT BEFORE_BLOCK " act_block_h_override act_block_w_div" RESHARD_KEYS

void wf_set_convolution_config(wf_arena *scratch, weft_op *op, wf_convolution_config config)
{
    const wf_term *old = wf_attr(op, convolution_key);
    field_list list = {scratch, .module = wf_module_of(op)};
    wf_field rest = wf_fields_of(old), field;
    while (wf_next_field(&rest, &field))
        WF_PUSH(scratch, list.fields, field);
    if (config.frees_input != is_true(old, "deallocate_activation"))
        set_word(&list, "deallocate_activation", config.frees_input ? "true" : "false",
                 BEFORE_DEALLOCATE);
    /* A smaller block that the file asks for may be what lets the op fit, so it stays. */
    if (config.shard_layout && config.act_block_h)
        set_word(&list, "act_block_h_override",
                 wf_format(scratch, "%lld", (long long)config.act_block_h), BEFORE_BLOCK);
    set_word(&list, "shard_layout", config.shard_layout, BEFORE_LAYOUT);
    if (old || list.fields.count)
        set_in_order(scratch, op, convolution_key,
                     wf_attr_of_fields(list.module, "ttnn.conv2d_config", list.fields.items,
                                       list.fields.count));
}

/* ---- Reshards ---- */

weft_op *wf_ttnn_build_reshard(wf_cursor where, weft_value *tensor, const wf_term *type,
                               const wf_term *buffer_type, const weft_op *origin)
{
    weft_module *module = wf_module_of(origin);
    const wf_term *properties = NULL;
    if (buffer_type) {
        const wf_field fields[] = {{WF_STR("\0"), {&buffer_type, 1}},
                                   {WF_STR("<interleaved>"), WF_NO_TERMS}};
        properties = wf_dictionary_with(
            module, NULL, "memory_config",
            wf_attr_of_fields(module, "ttnn.memory_config", fields, WF_COUNT_OF(fields)));
    }
    return wf_op_create(
        where, &(wf_op_parts){.name = wf_op_name_get(module, WF_STR("ttnn.to_memory_config")),
                              .operands = WF_VALUES(tensor),
                              .result_types = WF_TERMS(type),
                              .properties = properties,
                              .origin = origin});
}
