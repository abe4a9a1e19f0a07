/* A scope is what a module or function says about the device, together with all around it. One
 * that adds nothing shares the scope around it. Descriptors are read only when no preset is named
 * above them, so a user can always override one that weft cannot read. */
#include "target/device_lookup.h"

#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "target/device_attr.h"

typedef enum verdict {
    UNASKED,
    YES,
    NO
} verdict;

typedef struct description {
    wf_device_sources descriptors;
    verdict readable;
    wf_device_spec spec;
} description;

typedef struct scope {
    description *described;
    wf_device_spec attributes; /* every weft.device so far, merged */
    bool has_attribute, broken;
    bool resolved;
    wf_device device;            /* with the flag applied */
    const weft_op *unfit_holder; /* a module already found unable to hold the record */
} scope;

static bool is_scope(const weft_op *op)
{
    return wf_has_trait(op, WF_IS_MODULE) || wf_code(op) == WF_OP_FUNC;
}

static scope *inner_scope(wf_devices *devices, const scope *outer)
{
    scope *inner = WF_NEW(devices->arena, scope);
    *inner = (scope){.described = outer->described,
                     .attributes = outer->attributes,
                     .has_attribute = outer->has_attribute,
                     .broken = outer->broken};
    return inner;
}

static scope *add_attribute(wf_devices *devices, const scope *outer, const weft_op *op)
{
    scope *inner = inner_scope(devices, outer);
    wf_device_spec own;
    inner->has_attribute = true;
    inner->broken |= !wf_device_attr_read(devices->arena, op, &own);
    wf_device_spec_override(&inner->attributes, &own);
    return inner;
}

static scope *add_descriptors(wf_devices *devices, scope *outer, const weft_op *module)
{
    description own = {.descriptors = outer->described->descriptors};
    if (!wf_device_sources_find(module, &own.descriptors))
        return outer;
    scope *inner = inner_scope(devices, outer);
    inner->described = wf_duplicate(devices->arena, &own, sizeof own);
    return inner;
}

static scope *scope_of(wf_devices *devices, const weft_op *op)
{
    while (op && !is_scope(op))
        op = wf_parent(op);
    if (!op) {
        scope *nothing = WF_NEW(devices->arena, scope);
        nothing->described = WF_NEW(devices->arena, description);
        nothing->described->readable = YES;
        return nothing;
    }
    bool is_module = wf_has_trait(op, WF_IS_MODULE), has_attribute = wf_device_attr_of(op);
    if (!is_module && !has_attribute)
        return scope_of(devices, wf_parent(op));
    scope *found = wf_map_get(&devices->scopes, WF_KEY(op->id));
    if (found)
        return found;
    found = scope_of(devices, wf_parent(op));
    if (is_module)
        found = add_descriptors(devices, found, op);
    if (has_attribute)
        found = add_attribute(devices, found, op);
    *wf_map_slot(&devices->scopes, WF_KEY(op->id)) = found;
    return found;
}

/* What the file alone says. */
static bool file_spec(wf_devices *devices, const scope *where, wf_device_spec *spec)
{
    description *described = where->described;
    if (where->broken)
        return false;
    if (!where->attributes.preset) {
        if (described->readable == UNASKED)
            described->readable =
                wf_device_sources_read(devices->arena, &described->descriptors, &described->spec)
                    ? YES
                    : NO;
        if (described->readable == NO)
            return false;
    }
    *spec = described->spec;
    wf_device_spec_override(spec, &where->attributes);
    return true;
}

static bool start(wf_devices *devices, weft_context *context)
{
    wf_device_spec *flag = WF_NEW(devices->arena, wf_device_spec);
    const char *text = context->device_spec ? context->device_spec : "";
    const char *fault = wf_device_spec_parse(devices->arena, wf_str_of(text), flag);
    if (fault)
        return wf_complain(&context->reporter, "%s", fault);
    devices->scopes.arena = devices->arena;
    devices->flag = flag;
    return true;
}

const wf_device *wf_device_of(wf_devices *devices, const weft_op *op)
{
    if (!devices->flag && !start(devices, wf_module_of(op)->context))
        return NULL;
    scope *where = scope_of(devices, op);
    if (!where->resolved) {
        wf_device_spec spec = {0};
        if (where->broken || (!devices->flag->preset && !file_spec(devices, where, &spec)))
            return NULL;
        wf_device_spec_override(&spec, devices->flag);
        where->device = wf_device_from_spec(&spec);
        where->resolved = true;
    }
    return &where->device;
}

const wf_device_sources *wf_device_sources_of(wf_devices *devices, const weft_op *op)
{
    return &scope_of(devices, op)->described->descriptors;
}

bool wf_is_files_own_device(wf_devices *devices, const weft_op *op)
{
    const scope *where = scope_of(devices, op);
    const wf_device_sources *sources = &where->described->descriptors;
    wf_device_spec spec;
    if (!(where->has_attribute || sources->system.attr || sources->workers.attr) ||
        devices->flag->preset || !file_spec(devices, where, &spec))
        return false;
    wf_device written = wf_device_from_spec(&spec);
    return written.l1_bytes == where->device.l1_bytes &&
           wf_ints_equal(WF_INTS_OF(written.grid), WF_INTS_OF(where->device.grid));
}

/* Descriptors that the flag overrides are not read even here, since they may be unreadable. */
static bool is_recorded(wf_devices *devices, const scope *where)
{
    wf_device_spec spec;
    bool rests_on_descriptors = !where->attributes.preset && where->described->readable != YES;
    if (!where->has_attribute || (devices->flag->preset && rests_on_descriptors) ||
        !file_spec(devices, where, &spec))
        return false;
    wf_device written = wf_device_from_spec(&spec);
    return wf_device_equal(&written, &where->device);
}

/* An attribute on such a module would override the descriptors within it. */
static bool holds_described_module(const weft_op *module)
{
    wf_device_sources ignored;
    const weft_op *op = wf_walk_next(module, module);
    while (op) {
        bool is_module = wf_has_trait(op, WF_IS_MODULE);
        if (is_module && wf_device_sources_find(op, &ignored))
            return true;
        op = is_module ? wf_walk_next(op, module) : wf_walk_past(op, module);
    }
    return false;
}

static weft_op *record_holder(scope *where, weft_op *func)
{
    weft_op *module = wf_parent(func);
    if (wf_code(module) != WF_OP_MODULE || wf_device_attr_of(func) || module == where->unfit_holder)
        return func;
    if (!holds_described_module(module))
        return module;
    where->unfit_holder = module;
    return func;
}

bool wf_device_record(wf_devices *devices, weft_op *func)
{
    const wf_device *device = wf_device_of(devices, func);
    if (!device)
        return false;
    scope *where = scope_of(devices, func);
    if (is_recorded(devices, where))
        return true;
    weft_op *holder = record_holder(where, func);
    wf_set_device_attr(holder, wf_device_attr(wf_module_of(func), device));
    scope *recorded = add_attribute(devices, where, holder);
    *wf_map_slot(&devices->scopes, WF_KEY(holder->id)) = recorded;
    return true;
}
