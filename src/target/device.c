#include "target/device.h"

#include "ir/type.h"

/* Leaves room to multiply any figure by a thousand, or to add many of them. */
#define LARGEST_FIGURE (INT64_C(1) << 40)
/* The timeline looks at each copy in flight, at every op. */
#define DEEPEST_QUEUE 256

/* The manual's pages on devices and costs say where each figure comes from. */
// clang-format off
#define FULL_RATE .dot_cost = 1000, .depthwise_cost = 1000
#define TENSTORRENT                                                                       \
    .tile = {{32, 32}, 2}, .dma_depth = 8, .dma_setup_cycles = 500, .dma_run_cycles = 250, \
    .flops_per_cycle = 2048, .elements_per_cycle = 32, .dram_writable = 1,                \
    .streaming = 1, .vectors = 1, .add_cost = 2500, .multiply_cost = 2500, FULL_RATE
#define ETHOS_U                                                                           \
    .grid = {{1, 1}, 2}, .l1_align = 16, .launch_cycles = 100, .dram_efficiency = 1000,   \
    .add_cost = 6000, .multiply_cost = 3000, .vector_cost = 2000, .function_cost = 2000,  \
    .move_cost = 2000, .shuffle_cost = 2000, .tilize_cost = 2000, .streaming = 1, .vectors = 1, \
    FULL_RATE
/* A core reads flash as it reads SRAM, so nothing is gained by copying a weight. */
#define CORTEX_M                                                                          \
    .grid = {{1, 1}, 2}, .l1_align = 16, .streaming = 1, .direct_reads = 1, \
    .dma_bytes_per_cycle = 2000, .dma_depth = 1, .dma_setup_cycles = 20, .dma_run_cycles = 20000, \
    .dram_efficiency = 1000, .flops_per_cycle = 2, .elements_per_cycle = 1, .launch_cycles = 120

static const wf_device presets[] = {
    {.preset = "wormhole", TENSTORRENT,
     .grid = {{8, 8}, 2}, .l1_bytes = 1325652, .l1_align = 32, .dma_bytes_per_cycle = 288000,
     .clock_mhz = 1000, .gap_cycles = 660, .dram_banks = 12, .multicast_bytes_per_cycle = 32000,
     /* From weft-fit. */
     .launch_cycles = 1400, .dram_efficiency = 573, .noc_bytes_per_cycle = 6520, .row_cycles = 34,
     .product_cycles = 10, .step_cycles = 359, .vector_cost = 9180, .function_cost = 48400,
     .move_cost = 5420, .shuffle_cost = 86200, .tilize_cost = 20400, .output_cost = 3970,
     /* Blackhole's, with the rates scaled as the two chips' fitted ones are. */
     .link_bytes_per_cycle = 16900, .block_cycles = 471, .page_cycles = 2730,
     .read_efficiency = 665, .bank_efficiency = 793},
    {.preset = "blackhole", TENSTORRENT,
     .grid = {{10, 11}, 2}, .l1_bytes = 1400832, .l1_align = 64, .dma_bytes_per_cycle = 379000,
     .clock_mhz = 1350, .gap_cycles = 890, .dram_banks = 8, .multicast_bytes_per_cycle = 64000,
     /* From weft-fit. */
     .launch_cycles = 1190, .dram_efficiency = 663, .noc_bytes_per_cycle = 9780, .row_cycles = 256,
     .product_cycles = 3, .step_cycles = 550, .vector_cost = 8030, .function_cost = 33100,
     .move_cost = 1820, .shuffle_cost = 88800, .tilize_cost = 7430, .output_cost = 20100,
     .link_bytes_per_cycle = 25300, .block_cycles = 471, .page_cycles = 2730,
     .read_efficiency = 770, .bank_efficiency = 918},
    {.preset = "ethos-u55", ETHOS_U,
     .l1_bytes = 524288, .dma_bytes_per_cycle = 1000, .dma_depth = 1, .dma_setup_cycles = 64,
     .dma_run_cycles = 64000, .flops_per_cycle = 256, .elements_per_cycle = 4, .clock_mhz = 500,
     .dram_writable = 0, .kernel_buffer_bytes = 24576},
    {.preset = "ethos-u65", ETHOS_U,
     .l1_bytes = 393216, .dma_bytes_per_cycle = 3750, .dma_depth = 2, .dma_setup_cycles = 500,
     .dma_run_cycles = 250000, .flops_per_cycle = 512, .elements_per_cycle = 8, .clock_mhz = 1000,
     .dram_writable = 1, .kernel_buffer_bytes = 49152},
    {.preset = "scratchpad", .grid = {{1, 1}, 2}, .l1_bytes = 131072, .l1_align = 16, .dram_writable = 1, .vectors = 1,
     .dma_bytes_per_cycle = 8000, .dma_depth = 8, .dma_setup_cycles = 20, .dma_run_cycles = 1000,
     .flops_per_cycle = 256, .elements_per_cycle = 32, .clock_mhz = 1000, .launch_cycles = 50,
     .dram_efficiency = 1000, .add_cost = 1000, .multiply_cost = 1000, .vector_cost = 1000,
     .function_cost = 1000, .move_cost = 1000, .shuffle_cost = 1000, .tilize_cost = 1000,
     FULL_RATE},
    {.preset = "cortex-m4", CORTEX_M, .l1_bytes = 262144, .clock_mhz = 100, .simd_bytes = 4,
     .dot_cost = 1420, .depthwise_cost = 2000, .output_cost = 19000,
     .add_cost = 22000, .multiply_cost = 18000, .vector_cost = 6000, .function_cost = 30000,
     .move_cost = 4000, .shuffle_cost = 4000, .tilize_cost = 4000},
    {.preset = "cortex-m55", CORTEX_M, .l1_bytes = 524288, .clock_mhz = 200, .simd_bytes = 16,
     .dot_cost = 155, .depthwise_cost = 750, .output_cost = 8400,
     .add_cost = 12000, .multiply_cost = 8000, .vector_cost = 4000, .function_cost = 30000,
     .move_cost = 2000, .shuffle_cost = 2000, .tilize_cost = 2000},
};
// clang-format on

#define KEY(name, kind, least, most)                        \
    {                                                       \
#name, kind, offsetof(wf_device, name), least, most \
    }
static const wf_device_key keys[] = {
    KEY(grid, WF_KEY_GRID, 1, LARGEST_FIGURE),
    KEY(tile, WF_KEY_TILE, 1, LARGEST_FIGURE),
    KEY(l1_bytes, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(l1_align, WF_KEY_COUNT, 1, LARGEST_FIGURE),
    KEY(dma_bytes_per_cycle, WF_KEY_THOUSANDTHS, 1, LARGEST_FIGURE),
    KEY(dma_depth, WF_KEY_COUNT, 1, DEEPEST_QUEUE),
    KEY(dma_setup_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(dma_run_cycles, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(flops_per_cycle, WF_KEY_COUNT, 1, LARGEST_FIGURE),
    KEY(elements_per_cycle, WF_KEY_COUNT, 1, LARGEST_FIGURE),
    KEY(clock_mhz, WF_KEY_COUNT, 1, LARGEST_FIGURE),
    KEY(l1_space, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(dram_writable, WF_KEY_FLAG, 0, 1),
    KEY(streaming, WF_KEY_FLAG, 0, 1),
    KEY(direct_reads, WF_KEY_FLAG, 0, 1),
    KEY(kernel_buffer_bytes, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(vectors, WF_KEY_FLAG, 0, 1),
    KEY(simd_bytes, WF_KEY_COUNT, 0, 16),
    KEY(launch_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(gap_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(dram_efficiency, WF_KEY_THOUSANDTHS, 1, 1000),
    KEY(noc_bytes_per_cycle, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(row_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(product_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(step_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(link_bytes_per_cycle, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(multicast_bytes_per_cycle, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(block_cycles, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(page_cycles, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(dram_banks, WF_KEY_COUNT, 0, LARGEST_FIGURE),
    KEY(read_efficiency, WF_KEY_THOUSANDTHS, 0, 1000),
    KEY(bank_efficiency, WF_KEY_THOUSANDTHS, 0, 1000),
    KEY(dot_cost, WF_KEY_THOUSANDTHS, 1, LARGEST_FIGURE),
    KEY(depthwise_cost, WF_KEY_THOUSANDTHS, 1, LARGEST_FIGURE),
    KEY(add_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(multiply_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(vector_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(function_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(move_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(shuffle_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(tilize_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
    KEY(output_cost, WF_KEY_THOUSANDTHS, 0, LARGEST_FIGURE),
};

const wf_device *wf_device_preset(size_t index)
{
    return index < WF_COUNT_OF(presets) ? &presets[index] : NULL;
}

const wf_device_key *wf_device_key_at(size_t index)
{
    return index < WF_COUNT_OF(keys) ? &keys[index] : NULL;
}

static const wf_device *find_preset(wf_str name)
{
    for (size_t i = 0; i < WF_COUNT_OF(presets); i++)
        if (wf_str_is(name, presets[i].preset))
            return &presets[i];
    return NULL;
}

wf_ints wf_device_value(const wf_device *device, const wf_device_key *key)
{
    const void *field = (const char *)device + key->offset;
    if (!wf_device_key_is_shape(key))
        return (wf_ints){field, 1};
    return WF_INTS_OF(*(const wf_device_shape *)field);
}

static void store(wf_device *device, const wf_device_key *key, wf_ints value)
{
    void *field = (char *)device + key->offset;
    if (wf_device_key_is_shape(key)) {
        wf_device_shape *shape = field;
        *shape = (wf_device_shape){.count = value.count};
        field = shape->items;
    }
    memcpy(field, value.items, value.count * sizeof *value.items);
}

static bool agree(const wf_device *a, const wf_device *b, const wf_device_key *key)
{
    return wf_ints_equal(wf_device_value(a, key), wf_device_value(b, key));
}

bool wf_device_equal(const wf_device *a, const wf_device *b)
{
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        if (!agree(a, b, &keys[i]))
            return false;
    return strcmp(a->preset, b->preset) == 0;
}

bool wf_device_overrides(const wf_device *device, const wf_device_key *key)
{
    return !agree(device, find_preset(wf_str_of(device->preset)), key);
}

static void put_number(wf_text *text, const wf_device_key *key, int64_t number)
{
    if (key->kind == WF_KEY_THOUSANDTHS)
        wf_put_thousandths(text, number);
    else if (key->kind == WF_KEY_FLAG)
        wf_put(text, number ? "true" : "false");
    else
        wf_put_int(text, number);
}

void wf_put_device_value(wf_text *text, const wf_device *device, const wf_device_key *key)
{
    wf_ints value = wf_device_value(device, key);
    if (!wf_device_key_is_shape(key))
        put_number(text, key, value.items[0]);
    else if (value.count)
        wf_put_shape(text, value);
    else
        wf_put(text, "none");
}

void wf_put_device(wf_text *text, const wf_device *device)
{
    wf_put(text, device->preset);
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++) {
        if (wf_device_overrides(device, &keys[i])) {
            wf_putf(text, " %s=", keys[i].name);
            wf_put_device_value(text, device, &keys[i]);
        }
    }
}

static bool parse_shape(wf_str text, wf_device_shape *shape)
{
    if (!text.length || wf_str_ends(text, "x"))
        return false;
    while (text.length) {
        int64_t extent;
        if (shape->count == WF_MAX_DEVICE_RANK ||
            !wf_parse_int(wf_str_split(&text, 'x'), &extent) || extent < 1)
            return false;
        shape->items[shape->count++] = extent;
    }
    return true;
}

/* A number is read as a shape with one extent. */
static bool parse_value(const wf_device_key *key, wf_str text, wf_device_shape *value)
{
    *value = (wf_device_shape){.count = !wf_device_key_is_shape(key)};
    switch (key->kind) {
    case WF_KEY_COUNT:
        return wf_parse_int(text, value->items);
    case WF_KEY_THOUSANDTHS:
        return wf_parse_thousandths(text, value->items);
    case WF_KEY_FLAG:
        value->items[0] = wf_str_is(text, "true") || wf_str_is(text, "1");
        return value->items[0] || wf_str_is(text, "false") || wf_str_is(text, "0");
    case WF_KEY_GRID:
        return parse_shape(text, value);
    case WF_KEY_TILE:
        return wf_str_is(text, "none") || (parse_shape(text, value) && value->count == 2);
    }
    return false;
}

static const char *bad_value(wf_arena *arena, const wf_device_key *key, wf_str value, bool large)
{
    wf_text text = {.arena = arena};
    wf_putf(&text, "device key '%s' takes ", key->name);
    if (key->kind == WF_KEY_GRID) {
        wf_putf(&text, "1 to %d extents above 0, such as 8x8", WF_MAX_DEVICE_RANK);
    } else if (key->kind == WF_KEY_TILE) {
        wf_put(&text, "a height and width above 0, such as 32x32, or 'none'");
    } else if (key->kind == WF_KEY_FLAG) {
        wf_put(&text, "true or false");
    } else {
        wf_put(&text, key->kind == WF_KEY_COUNT ? "a whole number" : "a number");
        wf_put(&text, large ? " of at most " : " of at least ");
        put_number(&text, key, large ? key->most : key->least);
    }
    wf_putf(&text, ", not '%.*s'", WF_STR_ARG(value));
    wf_put(&text, large && wf_device_key_is_shape(key) ? ", which is too large" : "");
    return wf_text_c(&text);
}

/* Suggests the nearest name, or else lists them all. */
static const char *unknown_name(wf_arena *arena, wf_str typed, bool is_preset)
{
    const char *noun = is_preset ? "preset" : "key";
    wf_suggestion suggestion = {.typed = typed};
    wf_text names = {.arena = arena};
    for (size_t i = 0; i < (is_preset ? WF_COUNT_OF(presets) : WF_COUNT_OF(keys) + 1); i++) {
        const char *name = is_preset ? presets[i].preset : i ? keys[i - 1].name : "preset";
        wf_suggest(&suggestion, name);
        wf_putf(&names, "%s%s", i ? ", " : "", name);
    }
    const char *hint = suggestion.best
                           ? wf_suggestion_hint(arena, &suggestion, "")
                           : wf_format(arena, "; the %ss are %s", noun, wf_text_c(&names));
    return wf_format(arena, "unknown device %s '%.*s'%s", noun, WF_STR_ARG(typed), hint);
}

static size_t find_key(wf_str name)
{
    size_t index = 0;
    while (index < WF_COUNT_OF(keys) && !wf_str_is(name, keys[index].name))
        index++;
    return index;
}

const char *wf_device_spec_set(wf_arena *arena, wf_device_spec *spec, wf_str key, wf_str value)
{
    if (wf_str_is(key, "preset")) {
        if (spec->preset)
            return wf_format(arena, "two device presets are given, '%s' and '%.*s'",
                             spec->preset->preset, WF_STR_ARG(value));
        spec->preset = find_preset(value);
        return spec->preset ? NULL : unknown_name(arena, value, true);
    }
    size_t index = find_key(key);
    if (index == WF_COUNT_OF(keys))
        return unknown_name(arena, key, false);
    wf_device_shape parsed;
    if (!parse_value(&keys[index], value, &parsed) ||
        (parsed.count && parsed.items[0] < keys[index].least))
        return bad_value(arena, &keys[index], value, false);
    int64_t size = wf_product(parsed.items, parsed.count);
    if (size == WF_UNKNOWN || size > keys[index].most)
        return bad_value(arena, &keys[index], value, true);
    store(&spec->values, &keys[index], WF_INTS_OF(parsed));
    spec->given |= UINT64_C(1) << index;
    return NULL;
}

static const char *parse_word(wf_arena *arena, wf_str word, wf_device_spec *spec)
{
    if (memchr(word.data, '=', word.length)) {
        wf_str key = wf_str_split(&word, '=');
        return wf_device_spec_set(arena, spec, key, word);
    }
    if (find_key(word) < WF_COUNT_OF(keys))
        return wf_format(arena, "device key '%.*s' needs a value, as in %.*s=VALUE",
                         WF_STR_ARG(word), WF_STR_ARG(word));
    return wf_device_spec_set(arena, spec, WF_STR("preset"), word);
}

const char *wf_device_spec_parse(wf_arena *arena, wf_str text, wf_device_spec *spec)
{
    *spec = (wf_device_spec){0};
    for (text = wf_str_trim(text); text.length;) {
        size_t end = 0;
        while (end < text.length && !wf_is_space(text.data[end]))
            end++;
        const char *fault = parse_word(arena, wf_str_slice(text, 0, end), spec);
        if (fault)
            return fault;
        text = wf_str_trim(wf_str_slice(text, end, text.length));
    }
    return NULL;
}

const char *wf_device_spec_fault(wf_arena *arena, const char *text)
{
    wf_device_spec spec;
    return wf_device_spec_parse(arena, wf_str_of(text), &spec);
}

static void store_given(wf_device *device, const wf_device_spec *spec)
{
    for (size_t i = 0; i < WF_COUNT_OF(keys); i++)
        if (spec->given >> i & 1)
            store(device, &keys[i], wf_device_value(&spec->values, &keys[i]));
}

void wf_device_spec_override(wf_device_spec *spec, const wf_device_spec *later)
{
    if (later->preset)
        *spec = (wf_device_spec){.preset = later->preset};
    store_given(&spec->values, later);
    spec->given |= later->given;
}

wf_device wf_device_from_spec(const wf_device_spec *spec)
{
    wf_device device = spec->preset ? *spec->preset : presets[0];
    store_given(&device, spec);
    return device;
}
