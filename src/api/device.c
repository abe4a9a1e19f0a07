/* The device that an op is for, as a dictionary. */
#include "api/api.h"
#include "grammar/parse.h"
#include "ir/attr.h"
#include "target/device_lookup.h"

static const wf_term *value_of(weft_module *module, wf_arena *scratch, const wf_device *device,
                               const wf_device_key *key)
{
    if (wf_device_key_is_shape(key))
        return wf_dense_array_attr(module, "i64", wf_device_value(device, key));
    wf_text text = {.arena = scratch};
    wf_put_device_value(&text, device, key);
    return wf_parse_term(module, wf_source_copy(scratch, "<device>", wf_text_str(&text)));
}

static const wf_term *describe(weft_module *module, wf_arena *scratch, const wf_device *device)
{
    wf_term_vec entries = {0};
    WF_PUSH(scratch, entries,
            wf_entry(module, "preset", wf_string_attr(module, wf_str_of(device->preset))));
    const wf_device_key *key;
    for (size_t i = 0; (key = wf_device_key_at(i)); i++)
        WF_PUSH(scratch, entries,
                wf_entry(module, key->name, value_of(module, scratch, device, key)));
    return wf_dictionary(module, WF_TERMS_OF(entries));
}

const weft_attr *weft_op_device(const weft_op *op)
{
    if (!wf_check_subject(__func__, op))
        return NULL;
    weft_module *module = wf_module_of(op);
    WF_GUARD(guard, module->context, NULL);
    wf_devices devices = {.arena = wf_scratch_open(wf_module_heap(module))};
    const wf_device *device = wf_device_of(&devices, op);
    const wf_term *dictionary = device ? describe(module, devices.arena, device) : NULL;
    wf_arena_close(devices.arena);
    wf_guard_leave(&guard);
    wf_record(module->context, dictionary ? WEFT_OK : WEFT_ERROR_INPUT);
    return (const weft_attr *)dictionary;
}
