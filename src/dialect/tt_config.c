#include "dialect/tt.h"

#include "ir/attr.h"

static wf_str leading_word(wf_str text)
{
    size_t end = 0;
    while (end < text.length && wf_is_word(text.data[end]))
        end++;
    return wf_str_slice(text, 0, end);
}

static wf_str after(wf_str text, size_t length)
{
    return wf_str_trim(wf_str_slice(text, length, text.length));
}

wf_str wf_tt_field(wf_str text, const char *key)
{
    while (text.length) {
        wf_str word = leading_word(text);
        text = after(text, word.length ? word.length : 1);
        if (!wf_str_is(word, key) || !wf_str_starts(text, "="))
            continue;
        text = after(text, 1);
        if (wf_str_starts(text, "#"))
            text = after(text, 1 + leading_word(after(text, 1)).length);
        return leading_word(wf_str_starts(text, "<") ? after(text, 1) : text);
    }
    return text;
}

int64_t wf_tt_fidelity_phases(const weft_op *op)
{
    static const char *const names[] = {"lofi", "hifi2", "hifi3", "hifi4"};
    wf_str name = wf_tt_field(wf_dialect_body(wf_attr(op, "compute_config")), "math_fidelity");
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        if (wf_str_is(name, names[i]))
            return (int64_t)i + 1;
    return 0;
}

static bool read_extent(wf_str config, const char *key, int64_t *extent)
{
    return wf_parse_int(wf_tt_field(config, key), extent) && *extent > 0;
}

bool wf_tt_matmul_block(const weft_op *op, wf_tt_block *block)
{
    const wf_term *attr = wf_attr(op, "matmul_program_config");
    wf_str config = wf_dialect_body(attr ? attr : wf_attr(op, "program_config"));
    return read_extent(config, "in0_block_w", &block->depth) &&
           (read_extent(config, "out_block_h", &block->rows) ||
            read_extent(config, "per_core_m", &block->rows)) &&
           (read_extent(config, "out_block_w", &block->columns) ||
            read_extent(config, "per_core_n", &block->columns));
}
