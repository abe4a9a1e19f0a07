#include "dialect/dialects.h"
#include "dialect/element.h"
#include "dialect/tags.h"
#include "dialect/verify.h"
#include "ir/type.h"

/* arith takes only signless integers, so this cast is how upstream computes with unsigned ones. */
static const wf_scalar *cast_element(wf_site *site)
{
    const weft_op *op = site->op;
    if (!wf_tag_of(op) || !wf_same(wf_signless_type(wf_operand(op, 0)->type),
                                   wf_signless_type(wf_result(op, 0)->type)))
        return wf_give_up(site, "changes more than a sign");
    return wf_operand_element(site, 0);
}

static const wf_descriptor ops[] = {
    {"module", WF_OP_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
    {"unrealized_conversion_cast", .effect = WF_EFFECT_SCALAR, .tag = WF_BUILTIN_CAST,
     .format = " $value : $type<0> to $type<r>$attrs",
     WF_ROW(WF_POINTWISE_ROW(1, 1), .needs_body = true, .keys = "", .element = cast_element)},
};

const wf_dialect wf_dialect_builtin = {"builtin", WF_OPS(ops)};
