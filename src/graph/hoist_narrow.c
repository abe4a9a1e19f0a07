#include "graph/hoist_narrow.h"

#include "dialect/tensor_build.h"
#include "ir/module.h"
#include "ir/names.h"
#include "ir/type.h"
#include "target/layout.h"

/* The constant argument whose elements the value holds, or NULL. */
static const weft_value *weight_behind(const wf_updates *updates, const weft_value *value)
{
    while (wf_value_op(value) && wf_value_op(value)->operand_count == 1 &&
           wf_is_movable(updates, wf_value_op(value))) {
        wf_role role = wf_op_row_of(updates->table, wf_value_op(value))->role;
        const weft_value *source = wf_operand(wf_value_op(value), 0);
        if ((role != WF_ROLE_MOVE && role != WF_ROLE_RESHAPE) ||
            !wf_has_static_shape(source->type) ||
            wf_element_count(value->type) > wf_element_count(source->type))
            return NULL;
        value = source;
    }
    return !wf_value_op(value) && wf_is_marked_constant(value) && !wf_is_updated(updates, value)
               ? value
               : NULL;
}

/* NULL if the name is of no floating-point type that is narrower than the element. */
static const wf_term *narrower_element(const wf_term *element, wf_str name, const wf_device *device)
{
    if (!wf_as(element, WF_FLOAT_TYPE))
        return NULL;
    if (wf_is_block_float(name) && wf_device_has_tiles(device)) {
        const wf_term *tile = wf_tile_type(element->module, WF_STR("!ttcore.tile"),
                                           device->tile.items[0], device->tile.items[1], name);
        return wf_cell_of(tile).bytes == WF_UNKNOWN ? NULL : tile;
    }
    const wf_term *scalar = wf_as(wf_scalar_type(element->module, name), WF_FLOAT_TYPE);
    return scalar && wf_scalar_bytes(scalar) < wf_scalar_bytes(element) ? scalar : NULL;
}

/* The value itself if it is no weight to narrow. */
static weft_value *narrowed(wf_arena *arena, const wf_updates *updates, const wf_device *device,
                            weft_op *user, weft_value *value)
{
    bool is_plain = wf_is_tensor(value->type) && wf_has_static_shape(value->type) &&
                    !wf_tensor_encoding(value->type);
    const weft_value *weight = is_plain ? weight_behind(updates, value) : NULL;
    wf_str name = weight ? wf_weight_dtype(weight) : WF_STR("");
    if (!name.length)
        return value;
    const wf_term *element = narrower_element(wf_element_type(value->type), name, device);
    wf_op_remark(user,
                 element ? "%s is narrowed to %.*s"
                         : "%s keeps its type: '%.*s' is no narrower one on this device",
                 wf_spell_value(arena, weight), WF_STR_ARG(name));
    if (!element)
        return value;
    const wf_term *type = wf_shaped_type(wf_module_of(user), WF_TENSOR_TYPE, wf_shape(value->type),
                                         WF_TERMS(element));
    weft_value *narrow =
        wf_builders_of(wf_descriptor_of(user)->row)->cast(wf_builder_before(user), value, type);
    wf_value_op(narrow)->position = user->position;
    wf_name_after(narrow, weight, "_narrow");
    return narrow;
}

void wf_narrow_weights(wf_arena *arena, weft_op *func, const wf_updates *updates,
                       const wf_device *device)
{
    wf_map done = {.arena = arena};
    WF_EACH_OP (op, wf_body(func))
        for (size_t i = 0; i < op->operand_count; i++) {
            if (!wf_has_operand(wf_op_row_of(updates->table, op)->weights, i) ||
                !wf_is_pure(updates, op))
                continue;
            weft_value *value = wf_operand(op, i);
            void **slot = wf_map_slot(&done, WF_KEY(value));
            if (!*slot)
                *slot = narrowed(arena, updates, device, op, value);
            if (*slot != value)
                wf_use_set(wf_use_at(op, i), *slot);
        }
}
