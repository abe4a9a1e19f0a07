/* What TTNN's ops say about memory: their memory configs, what they free, and traces. */
#ifndef WEFT_DIALECT_TT_TTNN_CONFIG_H
#define WEFT_DIALECT_TT_TTNN_CONFIG_H

#include "dialect/tt/attr_fields.h"
#include "ir/func.h"

bool wf_is_ttnn_op(const weft_op *op);
/* Whether it is a ttnn.to_memory_config, which changes nothing but where a tensor lies. */
bool wf_ttnn_only_moves(const weft_op *op);

/* Whether it is a convolution whose config has it free operand 0, if that is in L1. */
bool wf_ttnn_frees_input(const weft_op *op);
/* Whether it is a convolution that works on slices of tensors in DRAM. */
bool wf_ttnn_slices_in_dram(const weft_op *op);
bool wf_ttnn_is_deallocate(const weft_op *op);
/* Whether a ttnn.deallocate frees its tensor's memory even if a view still shares it. */
bool wf_ttnn_is_forced(const weft_op *deallocate);
void wf_ttnn_force(weft_op *deallocate);
weft_op *wf_ttnn_build_deallocate(wf_cursor where, weft_value *tensor, const weft_op *origin);
/* Whether a module around the op sets L1 aside for the results of ttcore.load_cached. */
bool wf_ttnn_reserves_cached_l1(const weft_op *op);

typedef enum wf_trace_role {
    WF_TRACE_NONE,
    WF_TRACE_BEGIN, /* the ops from here to the end are recorded */
    WF_TRACE_END,
    WF_TRACE_REPLAY,
    WF_TRACE_CALL /* records through a function on the first run, and replays on all later ones */
} wf_trace_role;

wf_trace_role wf_ttnn_trace_role(const weft_op *op);
/* The function through which a WF_TRACE_CALL records, or NULL if the module has none such. */
weft_op *wf_ttnn_recording_function(wf_symbols *symbols, const weft_op *op);
/* Whether a tensor's encoding marks it as the handle of a trace, which takes no memory. */
bool wf_is_trace_handle(const wf_term *encoding);

typedef enum wf_config_subject {
    WF_CONFIG_OF_RESULTS,
    /* On an op that prepares a convolution's weights or bias: that convolution's input. */
    WF_CONFIG_OF_CONVOLUTION_INPUT
} wf_config_subject;

/* An op's #ttnn.memory_config, or NULL. */
const wf_term *wf_ttnn_memory_config(const weft_op *op, wf_config_subject subject);
void wf_ttnn_set_memory_config(weft_op *op, wf_config_subject subject, const wf_term *config);

/* What a memory config repeats of a layout. */
typedef struct wf_memory_facts {
    const wf_term *buffer_type;
    wf_str memory; /* such as "interleaved"; empty on the host */
    bool sharded;
    wf_ints shard;                     /* in tiles, or in scalars without tiles */
    int64_t shard_height, shard_width; /* in scalars */
    wf_field cores;                    /* <[RANGES]>, or empty if the layout names none */
} wf_memory_facts;

/* The config with these facts, which is the config itself if it has them. NULL if it would need a
 * shard_spec whose cores are not known, or has a form that weft cannot read. */
const wf_term *wf_memory_config_with(wf_arena *scratch, const wf_term *config,
                                     const wf_memory_facts *facts);

#endif
