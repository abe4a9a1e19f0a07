/* The device: a few figures, from a preset and keys that override it. One table of keys serves
 * the --device flag, the weft.device attribute and the reports. */
#ifndef WEFT_TARGET_DEVICE_H
#define WEFT_TARGET_DEVICE_H

#include "ir/term.h"

enum {
    WF_MAX_DEVICE_RANK = 4
};

typedef struct wf_device_shape {
    int64_t items[WF_MAX_DEVICE_RANK];
    size_t count;
} wf_device_shape;

/* Every figure is at most 2^40, as is the number of cores, and what divides is above 0. */
typedef struct wf_device {
    const char *preset;
    wf_device_shape grid;
    wf_device_shape tile; /* height and width, or empty */
    int64_t l1_bytes;     /* usable on each core */
    int64_t l1_align;
    int64_t dma_bytes_per_cycle; /* in thousandths */
    int64_t dma_depth;
    int64_t dma_setup_cycles;
    int64_t dma_run_cycles;     /* in thousandths, for each separate run after the first */
    int64_t flops_per_cycle;    /* on each core */
    int64_t elements_per_cycle; /* on each core, for elementwise work */
    int64_t clock_mhz;
    int64_t l1_space;      /* an integer memory space that is L1, or 0 for none */
    int64_t dram_writable; /* 0 where the slow memory is flash, and else 1 */
    int64_t streaming;     /* 0 where kernels can touch only L1, and else 1 */
    int64_t direct_reads;  /* 1 where they read the slow memory as they read L1, with no queue */
    int64_t
        kernel_buffer_bytes; /* in which a kernel that streams holds blocks, beside its scratch */
    int64_t vectors; /* 1 where the core that runs emitted C has vector instructions, and else 0 */
    int64_t simd_bytes; /* 4 where it has Arm's DSP instructions, 16 with Helium, and else 0 */

    /* What a kernel costs; see docs/reference/costs.md. */
    int64_t launch_cycles;
    int64_t gap_cycles;          /* between two kernels, where a profiler does not see it */
    int64_t dram_efficiency;     /* in thousandths of dma_bytes_per_cycle */
    int64_t noc_bytes_per_cycle; /* in thousandths, on each core; 0 if there is no NoC */
    int64_t row_cycles;          /* to read or write one row of a row-major tensor */
    int64_t product_cycles;      /* to unpack the two tiles of a product */
    int64_t step_cycles;         /* to pass one tile of a matmul's depth among the cores */
    /* For TTNN's own kernels, on tensors with layouts. */
    int64_t link_bytes_per_cycle;      /* in thousandths, of a core that has the NoC to itself */
    int64_t multicast_bytes_per_cycle; /* in thousandths */
    int64_t block_cycles;              /* that a core waits for a block, however small */
    int64_t page_cycles;               /* in thousandths: the least that DRAM takes for a tile */
    int64_t dram_banks;
    /* As dram_efficiency: for a matmul's interleaved inputs, and for weights sharded by bank. */
    int64_t read_efficiency, bank_efficiency;
    /* In thousandths: how much longer than flops_per_cycle says a product takes, and one of a
     * depthwise convolution. */
    int64_t dot_cost, depthwise_cost;
    /* In thousandths: the cycles that a core takes for elements_per_cycle elements. */
    int64_t add_cost, multiply_cost, vector_cost, function_cost;
    int64_t move_cost, shuffle_cost, tilize_cost, output_cost;
} wf_device;

static inline int64_t wf_device_cores(const wf_device *device)
{
    return wf_product(device->grid.items, device->grid.count);
}

static inline bool wf_device_has_tiles(const wf_device *device)
{
    return device->tile.count != 0;
}

/* Whether a tensor in L1 is one range of plain elements. */
static inline bool wf_has_flat_l1(const wf_device *device)
{
    return wf_device_cores(device) == 1 && !wf_device_has_tiles(device);
}

/* The presets, of which the first is the default; NULL past the last. */
const wf_device *wf_device_preset(size_t index);
bool wf_device_equal(const wf_device *a, const wf_device *b);

typedef enum wf_device_key_kind {
    WF_KEY_COUNT,
    WF_KEY_THOUSANDTHS,
    WF_KEY_FLAG,
    WF_KEY_GRID,
    WF_KEY_TILE
} wf_device_key_kind;

typedef struct wf_device_key {
    const char *name;
    wf_device_key_kind kind;
    size_t offset;
    int64_t least, most; /* for a shape, `most` bounds the product */
} wf_device_key;

/* Every key but "preset"; NULL past the last. */
const wf_device_key *wf_device_key_at(size_t index);

static inline bool wf_device_key_is_shape(const wf_device_key *key)
{
    return key->kind == WF_KEY_GRID || key->kind == WF_KEY_TILE;
}

/* A shape's extents, or one number. Borrowed from the device. */
wf_ints wf_device_value(const wf_device *device, const wf_device_key *key);
/* As the flag spells it: 8x8, none, true, 3.75 or 4096. All but shapes are valid JSON. */
void wf_put_device_value(wf_text *text, const wf_device *device, const wf_device_key *key);
/* Whether the key's value is not that of the device's preset. */
bool wf_device_overrides(const wf_device *device, const wf_device_key *key);
/* As the flag spells it: the preset, and the keys that differ from it. */
void wf_put_device(wf_text *text, const wf_device *device);

/* What one source says about the device. All zeros says nothing. */
typedef struct wf_device_spec {
    const wf_device *preset; /* or NULL, to keep what an earlier source said */
    wf_device values;
    uint64_t given; /* a bit for each key whose value is set */
} wf_device_spec;

/* These three return NULL, or a message in `arena` that says what is wrong. */
/* Reads "wormhole l1_bytes=65536 grid=4x4". */
const char *wf_device_spec_parse(wf_arena *arena, wf_str text, wf_device_spec *spec);
/* Sets one key, or "preset", from text as the flag spells it. */
const char *wf_device_spec_set(wf_arena *arena, wf_device_spec *spec, wf_str key, wf_str value);
/* Only checks a flag's text. */
const char *wf_device_spec_fault(wf_arena *arena, const char *text);

/* Lets `later` win over `spec`. A preset in it starts afresh. */
void wf_device_spec_override(wf_device_spec *spec, const wf_device_spec *later);
/* With the default preset if the spec names none. */
wf_device wf_device_from_spec(const wf_device_spec *spec);

#endif
