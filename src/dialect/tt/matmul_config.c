#include "dialect/tt/matmul_config.h"

#include "dialect/tt/attr_fields.h"
#include "ir/attr.h"

const wf_term *wf_matmul_config_attr(const weft_op *op)
{
    const wf_term *attr = wf_attr(op, "matmul_program_config");
    return wf_as(attr ? attr : wf_attr(op, "program_config"), WF_DIALECT_ATTR);
}

static wf_matmul_kernel kernel_named(wf_str name)
{
    static const char *const endings[] = {[WF_MATMUL_REUSE] = "_reuse_program_config",
                                          [WF_MATMUL_1D] = "_multi_cast_1d_program_config",
                                          [WF_MATMUL_2D] = "_multi_cast_program_config",
                                          [WF_MATMUL_DRAM_SHARDED] =
                                              "_multi_cast_dram_sharded_program_config"};
    for (wf_matmul_kernel kernel = WF_MATMUL_REUSE; kernel < WF_MATMUL_OTHER; kernel++)
        if (wf_str_ends(name, endings[kernel]))
            return kernel;
    return WF_MATMUL_OTHER;
}

static int64_t number_in(wf_str text)
{
    int64_t number;
    return wf_parse_int(wf_str_trim(text), &number) && number != WF_UNKNOWN ? number : 0;
}

static void read_field(wf_matmul_config *config, wf_field field)
{
    const struct {
        const char *key;
        int64_t *number;
        bool *flag;
    } fields[] = {{"in0_block_w", &config->in0_block_w, NULL},
                  {"per_core_m", &config->per_core_m, NULL},
                  {"per_core_n", &config->per_core_n, NULL},
                  {"out_block_h", &config->out_block_h, NULL},
                  {"out_block_w", &config->out_block_w, NULL},
                  {"out_subblock_h", &config->out_subblock_h, NULL},
                  {"out_subblock_w", &config->out_subblock_w, NULL},
                  {"fuse_batch", NULL, &config->fuse_batch},
                  {"mcast_in0", NULL, &config->mcast_in0},
                  {"gather_in0", NULL, &config->gather_in0},
                  {"transpose_mcast", NULL, &config->transpose_mcast}};
    for (size_t i = 0; i < WF_COUNT_OF(fields); i++) {
        if (!wf_take_key(&field, fields[i].key))
            continue;
        if (fields[i].number)
            *fields[i].number = number_in(field.text);
        else
            *fields[i].flag = wf_str_is(field.text, "true");
        return;
    }
    if (wf_take_key(&field, "compute_with_storage_grid_size")) {
        wf_str text = wf_field_inside(field).text;
        config->grid_x = number_in(wf_str_split(&text, ','));
        config->grid_y = number_in(text);
    } else if (wf_take_key(&field, "fused_activation")) {
        config->has_activation = true;
    }
}

wf_matmul_config wf_matmul_config_of(const weft_op *op)
{
    const wf_term *attr = wf_matmul_config_attr(op);
    if (!attr)
        return (wf_matmul_config){0};
    /* No config holds this, so it tells a block that is not given from one of 0. */
    wf_matmul_config config = {.kernel = kernel_named(wf_dialect_name(attr)),
                               .out_block_h = WF_UNKNOWN,
                               .out_block_w = WF_UNKNOWN};
    wf_field rest = wf_fields_of(attr), field;
    while (wf_next_field(&rest, &field))
        read_field(&config, field);
    if (config.out_block_h == WF_UNKNOWN)
        config.out_block_h = config.per_core_m;
    if (config.out_block_w == WF_UNKNOWN)
        config.out_block_w = config.per_core_n;
    return config;
}

/* The op_type of an activation, or of one among an attribute's fields; or empty. */
static wf_str activation_in(const wf_term *attr)
{
    wf_field rest = wf_fields_of(attr), field;
    while (wf_next_field(&rest, &field)) {
        if (wf_take_key(&field, "op_type"))
            return field.text;
        if (wf_take_key(&field, "fused_activation") || wf_take_key(&field, "activation"))
            rest = wf_field_inside(field);
    }
    return WF_STR("");
}

bool wf_tt_applies_function(const weft_op *op)
{
    wf_str name = wf_string_value(wf_attr(op, "activation"));
    const wf_term *holders[] = {wf_attr(op, "activation"), wf_matmul_config_attr(op),
                                wf_attr(op, "conv2d_config")};
    for (size_t i = 0; i < WF_COUNT_OF(holders) && !name.length; i++)
        name = activation_in(holders[i]);
    return name.length && !wf_str_starts(name, "relu");
}
