#include "dialect/tt/config.h"

#include "ir/attr.h"

enum {
    /* TTNN scans from tile to tile. To scan within tiles it first gives each of their rows a tile
     * of its own, which was measured to take about this many passes. */
    PASSES_TO_SCAN_WITHIN_TILES = 400
};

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

wf_op_dims wf_tt_scan_dims(const weft_op *op)
{
    wf_ints shape = wf_operand_shape(op, 0);
    int64_t outer = (int64_t)shape.count - 2, dim;
    bool is_within_tiles = outer <= 0 || wf_product(shape.items, (uint64_t)outer) == 1;
    if (wf_int_value(wf_attr(op, "dim"), &dim))
        is_within_tiles = dim < 0 ? dim >= -2 : dim >= outer;
    return (wf_op_dims){.taps = is_within_tiles ? PASSES_TO_SCAN_WITHIN_TILES : 1};
}

/* The caches are blocks x heads x keys x width, and operand 3 lists each user's blocks. How many of
 * them are filled is known only at run time, so all count. */
wf_op_dims wf_tt_paged_attention_dims(const weft_op *op)
{
    wf_ints cache = wf_operand_shape(op, 1), pages = wf_operand_shape(op, 3);
    if (cache.count != 4 || pages.count != 2 || pages.items[0] < 1)
        return (wf_op_dims){.touched = wf_product(cache.items, cache.count)};
    int64_t blocks = wf_min(wf_product(pages.items, 2), cache.items[0]);
    return (wf_op_dims){.taps = wf_mul(wf_ceil_div(blocks, pages.items[0]), cache.items[2]),
                        .touched = wf_mul(blocks, wf_product(cache.items + 1, 3))};
}

bool wf_tt_reads_whole_cache(const weft_op *op)
{
    return wf_str_ends(wf_str_of(op->name->full), "_attention_decode");
}
