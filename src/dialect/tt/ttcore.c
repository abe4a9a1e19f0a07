/* tt-mlir's modules and devices. "tt" is the dialect's older name. */
#include "dialect/tt/ttcore.h"

#include "dialect/dialects.h"
#include "dialect/verify.h"

static const wf_descriptor ops[] = {
    {"device_module", WF_OP_DEVICE_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
    {"cpu_module", WF_OP_CPU_MODULE, WF_HAS_CUSTOM_FORM | WF_IS_MODULE | WF_IS_ISOLATED,
     .verify = wf_verify_builtin_op},
    {"device", WF_OP_DEVICE, WF_HAS_CUSTOM_FORM, .verify = wf_verify_builtin_op},
    {"load_cached", WF_OP_LOAD_CACHED, .format = "($symbol<callee>, [$values])$attrs : $signature",
     .verify = wf_verify_builtin_op},
};

const wf_dialect wf_dialect_ttcore = {"ttcore tt", WF_OPS(ops)};

/* Keeps the first that is offered. */
static void offer(wf_device_source *descriptor, const weft_op *op, const char *key)
{
    const wf_term *attr = wf_attr(op, key);
    if (attr && !descriptor->attr)
        *descriptor = (wf_device_source){op, attr};
}

static bool replace(wf_device_source *outer, wf_device_source inner)
{
    if (inner.attr)
        *outer = inner;
    return inner.attr != NULL;
}

bool wf_device_sources_find(const weft_op *module, wf_device_sources *descriptors)
{
    wf_device_sources own = {0};
    WF_EACH_CHILD_BLOCK (block, module)
        WF_EACH_OP (op, block)
            if (wf_code(op) == WF_OP_DEVICE)
                offer(&own.workers, op, "device_attr");
    offer(&own.workers, module, "ttcore.device");
    offer(&own.workers, module, "tt.device");
    offer(&own.system, module, "ttcore.system_desc");
    offer(&own.system, module, "tt.system_desc");
    offer(&own.const_eval, module, "ttnn.l1_const_eval_usage");
    offer(&own.usage_cap, module, "ttnn.tensor_l1_usage_cap");
    bool any = replace(&descriptors->system, own.system);
    any |= replace(&descriptors->workers, own.workers);
    any |= replace(&descriptors->const_eval, own.const_eval);
    any |= replace(&descriptors->usage_cap, own.usage_cap);
    return any;
}
