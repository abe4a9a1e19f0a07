/* Every value is turned into the text that the flag would have, so that one parser checks them
 * all. */
#include "target/device_attr.h"

#include "dialect/tt/config.h"
#include "dialect/weft/weft.h"
#include "ir/attr.h"
#include "ir/module.h"
#include "ir/type.h"

enum {
    LONGEST_DESCRIPTOR = 1 << 24, /* in bytes, with aliases expanded */
    USABLE_L1_THOUSANDTHS = 950
};

static wf_str flag_spelling(wf_arena *arena, const wf_term *value)
{
    wf_ints extents;
    if (wf_as(value, WF_STRING))
        return wf_string_value(value);
    if (wf_as(value, WF_INTEGER) || wf_as(value, WF_FLOAT))
        return wf_number_text(value);
    if (wf_int_list(value, &extents))
        return wf_str_of(extents.count ? wf_spell_shape(arena, extents) : "none");
    return wf_str_of(wf_spell(arena, value));
}

bool wf_device_attr_read(wf_arena *arena, const weft_op *op, wf_device_spec *spec)
{
    const wf_term *attr = wf_device_attr_of(op);
    *spec = (wf_device_spec){0};
    if (!wf_as(attr, WF_DICTIONARY))
        return wf_op_error(op,
                           "weft.device must be a dictionary such as {preset = \"wormhole\"}, "
                           "not %s",
                           wf_spell(arena, attr));
    WF_EACH (const wf_term *const, entry, wf_entries(attr)) {
        wf_str value = flag_spelling(arena, wf_entry_value(*entry));
        const char *fault = wf_device_spec_set(arena, spec, wf_entry_key(*entry), value);
        if (fault)
            return wf_op_error(op, "in weft.device: %s", fault);
    }
    return true;
}

static const wf_term *value_attr(weft_module *module, const wf_device *device,
                                 const wf_device_key *key)
{
    wf_ints value = wf_device_value(device, key);
    if (wf_device_key_is_shape(key))
        return value.count ? wf_dense_array_attr(module, "i64", value)
                           : wf_string_attr(module, WF_STR("none"));
    if (key->kind == WF_KEY_FLAG)
        return wf_bool_attr(module, value.items[0]);
    if (key->kind == WF_KEY_COUNT)
        return wf_int_attr(module, value.items[0]);
    if (value.items[0] % 1000 == 0)
        return wf_int_attr(module, value.items[0] / 1000);
    wf_text *text = wf_template(module);
    wf_put_thousandths(text, value.items[0]);
    return wf_term_leaf(module, WF_FLOAT, wf_text_str(text));
}

const wf_term *wf_device_attr(weft_module *module, const wf_device *device)
{
    const wf_term *attr = wf_dictionary_with(module, NULL, "preset",
                                             wf_string_attr(module, wf_str_of(device->preset)));
    const wf_device_key *key;
    for (size_t i = 0; (key = wf_device_key_at(i)); i++)
        if (wf_device_overrides(device, key))
            attr = wf_dictionary_with(module, attr, key->name, value_attr(module, device, key));
    return attr;
}

typedef struct reader {
    wf_arena *arena;
    wf_device_spec *spec;
    const weft_op *op; /* has the descriptor being read */
    const char *noun;
    wf_str text;
} reader;

wf_str wf_descriptor_text(wf_arena *arena, wf_device_source descriptor)
{
    wf_text text = {.arena = arena};
    if (descriptor.attr && descriptor.attr->expanded_bytes <= LONGEST_DESCRIPTOR)
        wf_put_expanded(&text, descriptor.attr);
    return wf_text_str(&text);
}

static bool open_descriptor(reader *r, wf_device_source descriptor, const char *noun)
{
    r->op = descriptor.op;
    r->noun = noun;
    if (descriptor.attr->expanded_bytes > LONGEST_DESCRIPTOR)
        return wf_op_error(r->op, "the %s expands to more than %s bytes", noun,
                           wf_grouped(LONGEST_DESCRIPTOR).text);
    r->text = wf_descriptor_text(r->arena, descriptor);
    return true;
}

static bool set(reader *r, const char *key, wf_str value)
{
    const char *fault = wf_device_spec_set(r->arena, r->spec, wf_str_of(key), value);
    return !fault || wf_op_error(r->op, "in the %s: %s", r->noun, fault);
}

static bool read_grid(reader *r, const char *key)
{
    wf_str grid = wf_tt_field(r->text, key);
    if (!grid.length)
        return wf_op_error(r->op, "the %s has no '%s'; name a preset with --device", r->noun, key);
    return set(r, "grid", grid);
}

static bool read_count(reader *r, const char *key, int64_t *count)
{
    return wf_parse_int(wf_tt_field(r->text, key), count) ||
           wf_op_error(r->op, "the %s has no number for '%s'; name a preset with --device", r->noun,
                       key);
}

static bool set_l1_bytes(reader *r, int64_t bytes)
{
    wf_text text = {.arena = r->arena};
    wf_put_int(&text, bytes);
    return set(r, "l1_bytes", wf_text_str(&text));
}

static bool read_arch(reader *r)
{
    wf_str arch = wf_tt_field(r->text, "arch");
    if (wf_str_is(arch, "blackhole"))
        return set(r, "preset", arch);
    if (!wf_str_is(arch, "wormhole_b0"))
        wf_op_warning(r->op,
                      "there is no preset for arch '%.*s', so all but the grid and the size "
                      "of L1 is taken from wormhole",
                      WF_STR_ARG(arch));
    return set(r, "preset", WF_STR("wormhole"));
}

static bool read_system(reader *r, wf_device_source system, int64_t *unreserved)
{
    int64_t size, base;
    if (!open_descriptor(r, system, "system descriptor") || !read_grid(r, "grid") ||
        !read_count(r, "l1_size", &size) || !read_count(r, "l1_unreserved_base", &base))
        return false;
    if (base > size)
        return wf_op_error(r->op, "in the %s: l1_unreserved_base, %s, lies past l1_size, %s",
                           r->noun, wf_grouped(base).text, wf_grouped(size).text);
    *unreserved = size - base;
    return read_arch(r);
}

static bool read_usage_cap(reader *r, wf_device_source cap, int64_t *thousandths)
{
    *thousandths = USABLE_L1_THOUSANDTHS;
    if (!cap.attr)
        return true;
    bool is_number = wf_as(cap.attr, WF_FLOAT) || wf_as(cap.attr, WF_INTEGER);
    return (is_number && wf_parse_thousandths(wf_number_text(cap.attr), thousandths) &&
            *thousandths <= 1000) ||
           wf_op_error(cap.op, "ttnn.tensor_l1_usage_cap must be a number from 0 to 1, not %s",
                       wf_spell(r->arena, cap.attr));
}

/* With no system descriptor, the chip is the default one. */
static bool read_l1(reader *r, const wf_device_sources *descriptors)
{
    int64_t unreserved = wf_ceil_div(wf_device_preset(0)->l1_bytes * 1000, USABLE_L1_THOUSANDTHS);
    int64_t share;
    if (!descriptors->system.attr && !descriptors->usage_cap.attr)
        return true;
    return (!descriptors->system.attr || read_system(r, descriptors->system, &unreserved)) &&
           read_usage_cap(r, descriptors->usage_cap, &share) &&
           set_l1_bytes(r, unreserved / 1000 * share + unreserved % 1000 * share / 1000);
}

static bool read_const_eval(reader *r, wf_device_source usage)
{
    int64_t usable = wf_device_from_spec(r->spec).l1_bytes, used = wf_int_or(usage.attr, -1);
    if (used < 0 || used > usable)
        return wf_op_error(
            usage.op, "ttnn.l1_const_eval_usage must be from 0 to the %s B of usable L1, not %s",
            wf_grouped(usable).text, wf_spell(r->arena, usage.attr));
    return set_l1_bytes(r, usable - used);
}

bool wf_device_sources_read(wf_arena *arena, const wf_device_sources *descriptors,
                            wf_device_spec *spec)
{
    reader r = {.arena = arena, .spec = spec};
    *spec = (wf_device_spec){0};
    if (!read_l1(&r, descriptors))
        return false;
    if (descriptors->workers.attr &&
        !(open_descriptor(&r, descriptors->workers, "device descriptor") &&
          read_grid(&r, "workerGrid")))
        return false;
    return !descriptors->const_eval.attr || read_const_eval(&r, descriptors->const_eval);
}
