/* Reads and writes the attributes of weft's ops that belong together. */
#include "dialect/weft/weft.h"

#include "ir/module.h"

static const wf_term *int_array(weft_module *module, wf_ints values)
{
    return values.count ? wf_dense_array_attr(module, "i64", values) : NULL;
}

wf_copy_regions wf_copy_regions_of(const weft_op *copy)
{
    return (wf_copy_regions){wf_op_ints(copy, "src_offsets"), wf_op_ints(copy, "dst_offsets"),
                             wf_op_ints(copy, "counts")};
}

void wf_set_copy_regions(weft_op *op, wf_copy_regions regions)
{
    wf_set_attr(op, "src_offsets", int_array(wf_module_of(op), regions.src_offsets));
    wf_set_attr(op, "dst_offsets", int_array(wf_module_of(op), regions.dst_offsets));
    wf_set_attr(op, "counts", int_array(wf_module_of(op), regions.counts));
}

wf_dma_tables wf_dma_tables_of(const weft_op *dma)
{
    return (wf_dma_tables){
        wf_string_value(wf_attr(dma, "kind")),
        wf_op_ints(dma, "sizes"),
        {wf_int_or(wf_attr(dma, "src_offset"), WF_UNKNOWN), wf_op_ints(dma, "src_strides")},
        {wf_int_or(wf_attr(dma, "dst_offset"), WF_UNKNOWN), wf_op_ints(dma, "dst_strides")}};
}

void wf_set_dma_tables(weft_op *dma, const wf_dma_tables *tables)
{
    weft_module *module = wf_module_of(dma);
    const struct {
        const char *key;
        const wf_term *value;
    } fields[] = {{"kind", wf_string_attr(module, tables->kind)},
                  {"sizes", int_array(module, tables->sizes)},
                  {"src_offset", wf_int_attr(module, tables->source.offset)},
                  {"dst_offset", wf_int_attr(module, tables->target.offset)},
                  {"src_strides", int_array(module, tables->source.strides)},
                  {"dst_strides", int_array(module, tables->target.strides)}};
    /* One dictionary is made for all six, which matters in a long program. */
    const wf_term *entries[WF_COUNT_OF(fields)];
    size_t count = 0;
    for (size_t i = 0; i < WF_COUNT_OF(fields); i++) {
        const wf_term *old = wf_attr(dma, fields[i].key);
        if (old && !wf_same(old, fields[i].value))
            wf_set_attr(dma, fields[i].key, fields[i].value);
        else if (!old && fields[i].value)
            entries[count++] = wf_entry(module, fields[i].key, fields[i].value);
    }
    if (!count)
        return;
    wf_term_vec *all = wf_term_buffer(module);
    wf_terms_append(module, all, (wf_terms){entries, count});
    wf_terms_append(module, all, wf_entries(dma->attributes));
    dma->attributes = wf_dictionary(module, WF_TERMS_OF(*all));
}

/* A figure that is there already keeps its spelling. */
static const wf_term *with_range(weft_module *module, const wf_term *dictionary, wf_l1_range range)
{
    static const char *const keys[] = {"weft.address", "weft.bytes"};
    const int64_t values[] = {range.address, range.bytes};
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        if (wf_int_or(wf_lookup(dictionary, keys[i]), WF_UNKNOWN) != values[i])
            dictionary =
                wf_dictionary_with(module, dictionary, keys[i],
                                   values[i] == WF_UNKNOWN ? NULL : wf_int_attr(module, values[i]));
    return dictionary;
}

void wf_set_alloc_range(weft_op *alloc, wf_l1_range range)
{
    bool removes = range.address == WF_UNKNOWN;
    bool in_properties = wf_lookup(alloc->properties, "weft.address") != NULL;
    if (removes || in_properties)
        alloc->properties = with_range(wf_module_of(alloc), alloc->properties, range);
    if (removes || !in_properties)
        alloc->attributes = with_range(wf_module_of(alloc), alloc->attributes, range);
}

void wf_set_argument_ranges(weft_op *func, const wf_l1_range *ranges)
{
    size_t count = wf_body(func)->arguments.count;
    wf_arena *arena = wf_scratch_open(wf_module_heap(wf_module_of(func)));
    const wf_term **dictionaries = WF_NEW_ARRAY(arena, const wf_term *, count);
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        const wf_term *old = wf_func_attrs(func, "arg_attrs", i);
        dictionaries[i] = with_range(wf_module_of(func), old, ranges[i]);
        changed |= dictionaries[i] != old;
    }
    if (changed)
        wf_func_set_attrs(func, "arg_attrs", (wf_terms){dictionaries, count});
    wf_arena_close(arena);
}
