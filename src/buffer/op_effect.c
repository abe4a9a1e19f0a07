#include "buffer/op_effect.h"

#include "dialect/linalg/linalg.h"
#include "dialect/memref/memref.h"
#include "ir/type.h"

static bool is_scalar(const wf_term *type)
{
    return !wf_is_memref(type) && !wf_is_tensor(type);
}

static bool is_scalar_arithmetic(const weft_op *op)
{
    bool pure = true;
    /* Alone among these, a select can pass on a buffer, and so one of unknown type. */
    bool selects = wf_has_trait(op, WF_IS_SELECT);
    for (size_t i = 0; pure && i < op->operand_count; i++) {
        const wf_term *type = wf_operand_type(op, i);
        pure = is_scalar(type) && (type || !selects || i == 0);
    }
    for (size_t i = 0; pure && i < op->result_count; i++)
        pure = is_scalar(wf_result(op, i)->type);
    return pure && op->result_count && !wf_region_count(op) && !wf_successor_count(op);
}

static wf_effect described_effect(const weft_op *op)
{
    wf_effect effect = wf_descriptor_of(op)->effect;
    if (effect != WF_EFFECT_SCALAR)
        return effect;
    return is_scalar_arithmetic(op) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
}

static bool has_scalar_operands(const weft_op *op)
{
    for (size_t i = 0; i < op->operand_count; i++)
        if (!is_scalar(wf_operand_type(op, i)))
            return false;
    return true;
}

/* Whether it is a linalg op on buffers that accesses nothing but its operands. */
static bool is_linalg_kernel(const weft_op *op)
{
    if (op->result_count || wf_region_count(op) > 1 || !wf_is_linalg_op(op))
        return false;
    for (size_t i = 0; i < op->operand_count; i++)
        if (wf_is_tensor(wf_operand_type(op, i)))
            return false;
    const weft_block *body = wf_body(op);
    for (const weft_op *inner = body ? body->first : NULL; inner; inner = inner->next) {
        bool is_pure = inner->next ? described_effect(inner) == WF_EFFECT_PURE
                                   : wf_descriptor_of(inner)->tag == WF_LINALG_YIELD;
        if (!is_pure || !has_scalar_operands(inner))
            return false;
    }
    return true;
}

static bool may_be_one_shape(wf_ints a, wf_ints b)
{
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = a.items[i] == b.items[i] || wf_min(a.items[i], b.items[i]) == WF_UNKNOWN;
    return same;
}

static wf_effect linalg_effect(const weft_op *op)
{
    if (!is_linalg_kernel(op))
        return WF_EFFECT_UNKNOWN;
    const wf_term *from = wf_operand_type(op, 0);
    if (wf_descriptor_of(op)->tag != WF_LINALG_COPY || !wf_is_memref(from))
        return WF_EFFECT_COMPUTE;
    /* The verifier does not look at the shapes of linalg ops. */
    return may_be_one_shape(wf_shape(from), wf_shape(wf_operand_type(op, 1))) ? WF_EFFECT_COPY
                                                                              : WF_EFFECT_UNKNOWN;
}

bool wf_is_memref_view(const weft_op *op)
{
    return wf_descriptor_of(op)->tag == WF_MEMREF_VIEW && wf_tag_of(op) &&
           wf_as(wf_operand_type(op, 0), WF_MEMREF_TYPE) &&
           wf_as(wf_result(op, 0)->type, WF_MEMREF_TYPE);
}

bool wf_is_tagged_dma(const weft_op *op)
{
    unsigned tag = wf_descriptor_of(op)->tag;
    wf_memref_dma dma;
    if ((tag != WF_MEMREF_DMA_START && tag != WF_MEMREF_DMA_WAIT) || !wf_read_memref_dma(op, &dma))
        return false;
    return tag == WF_MEMREF_DMA_WAIT || (wf_is_memref(wf_operand_type(op, dma.source.buffer)) &&
                                         wf_is_memref(wf_operand_type(op, dma.target.buffer)));
}

wf_effect wf_effect_of(const weft_op *op)
{
    const wf_descriptor *descriptor = wf_descriptor_of(op);
    if (descriptor->linalg)
        return linalg_effect(op);
    switch (descriptor->tag) {
    case WF_LINALG_YIELD:
        return is_linalg_kernel(wf_parent(op)) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
    case WF_MEMREF_VIEW:
        return wf_is_memref_view(op) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
    case WF_MEMREF_DIM:
    case WF_MEMREF_RANK:
        return wf_reads_shape_only(op) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
    case WF_MEMREF_GET_GLOBAL:
        return wf_tag_of(op) ? WF_EFFECT_PURE : WF_EFFECT_UNKNOWN;
    case WF_MEMREF_DMA_START:
        return wf_is_tagged_dma(op) ? WF_EFFECT_COPY : WF_EFFECT_UNKNOWN;
    case WF_MEMREF_DMA_WAIT:
        return wf_is_tagged_dma(op) ? WF_EFFECT_WAIT : WF_EFFECT_UNKNOWN;
    default:
        return described_effect(op);
    }
}

bool wf_may_defer_regions(const weft_op *op)
{
    return wf_region_count(op) && !wf_has_trait(op, WF_IS_ISOLATED | WF_IS_MODULE) &&
           wf_descriptor_of(op)->regions == WF_RUNS_ANY_TIME;
}

const weft_op *wf_deferring_op(const weft_op *op)
{
    const weft_op *found = NULL;
    while ((op = wf_parent(op)) && wf_code(op) != WF_OP_FUNC)
        if (wf_may_defer_regions(op))
            found = op;
    return found;
}
