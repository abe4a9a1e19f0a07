/* Every place in a file where a layout meets a shape: each distinct tensor type that has one,
 * wherever it stands, and each weft.layout beside a memref. */
#ifndef WEFT_TARGET_LAYOUT_USES_H
#define WEFT_TARGET_LAYOUT_USES_H

#include "ir/op.h"
#include "support/map.h"
#include "target/layout.h"

#define WF_TILE_PADDING_HELP "pad the last two dims to whole tiles before collapsing"

typedef struct wf_layout_use {
    const wf_term *type, *layout; /* the layout as spelled, so perhaps an alias */
    uint32_t offset;
    bool repeated; /* an earlier use means the same, so this one needs no diagnostic */
    /* For a weft.layout: the op that has it and, on a function, "arg_attrs" or "res_attrs" and the
     * place in that list. */
    weft_op *op;
    const char *list;
    size_t index;
} wf_layout_use;

typedef struct wf_layout_uses {
    weft_module *module;
    wf_arena *arena;
    WF_VEC(wf_layout_use) all; /* tensors first, each kind in source order */
    wf_term_vec bare;          /* aliases of layouts, at each mention that is no such use */
    wf_map seen;
    bool readable; /* false once a malformed layout has been reported */
} wf_layout_uses;

wf_layout_uses wf_find_layout_uses(wf_arena *arena, weft_module *module);
/* False, with an error unless the use is repeated, if no shard can make its layout right. */
bool wf_layout_use_fit(const wf_layout_uses *uses, const wf_layout_use *use, bool tile_padding,
                       wf_layout_fit *fit);

/* Reports "layout #name of tensor<4x4xf32>: MESSAGE" at the use. */
void wf_layout_use_report(const wf_layout_uses *uses, const wf_layout_use *use,
                          weft_severity severity, const char *format, ...) WF_PRINTF(4, 5);
/* "1x4 tiles (8,192 B)". */
const char *wf_spell_shard(wf_arena *arena, wf_ints shard, wf_cell cell);

#endif
