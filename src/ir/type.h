/* Making and reading types. Readers look through aliases. */
#ifndef WEFT_IR_TYPE_H
#define WEFT_IR_TYPE_H

#include "ir/term.h"

typedef enum wf_signedness {
    WF_SIGNLESS,
    WF_SIGNED,
    WF_UNSIGNED
} wf_signedness;

/* i32, ui8, bf16, index, none and the like; NULL for any other word. */
const wf_term *wf_scalar_type(weft_module *module, wf_str name);
/* A ranked or unranked tensor or memref. `parts` are its children, in which NULLs are skipped. */
const wf_term *wf_shaped_type(weft_module *module, wf_kind kind, wf_ints shape, wf_terms parts);
/* The ranked tensor or memref type with another shape. */
const wf_term *wf_with_shape(const wf_term *type, wf_ints shape);
/* With no encoding. */
const wf_term *wf_tensor_type(wf_ints shape, const wf_term *element);
const wf_term *wf_function_type(weft_module *module, wf_terms inputs, wf_terms results);
/* `prefix` is "!ttcore.tile" or "!tt.tile". */
const wf_term *wf_tile_type(weft_module *module, wf_str prefix, int64_t height, int64_t width,
                            wf_str data_type);

/* Ranked or not. Both are false for NULL, the unknown type. */
bool wf_is_tensor(const wf_term *type);
bool wf_is_memref(const wf_term *type);
/* Of a memref, or else of a tensor or vector. */
bool wf_can_be_element(const wf_term *type, bool in_memref);
/* Ranked, with no dynamic size. */
bool wf_has_static_shape(const wf_term *type);

static inline wf_ints wf_shape(const wf_term *type)
{
    return wf_ints_of(wf_resolve(type));
}

static inline const wf_term *wf_element_type(const wf_term *type)
{
    return wf_child(wf_resolve(type), 0);
}

static inline const wf_term *wf_tensor_encoding(const wf_term *type)
{
    return wf_child(wf_resolve(type), 1);
}

/* WF_UNKNOWN when dynamic, unranked or too large. */
int64_t wf_element_count(const wf_term *type);
/* Whole bytes of one scalar, complex number or vector; WF_UNKNOWN for other types. */
int64_t wf_scalar_bytes(const wf_term *type);
/* The storage type of a quantised element, such as ui8 for !quant.uniform<u8<0:254>:f32, 0.5>.
 * Any other type is returned as it is. */
const wf_term *wf_storage_type(const wf_term *element);
/* The signless integer type as wide as this one. Any other type is returned as it is. */
const wf_term *wf_signless_type(const wf_term *scalar);
/* The power of two to which compilers align such an element; 1 for other types. */
int64_t wf_natural_alignment(const wf_term *element);

/* Each is NULL where the type has none. */
const wf_term *wf_memref_layout(const wf_term *type);
const wf_term *wf_memref_space(const wf_term *type);
/* Whether it is ranked, and has no layout or the identity map, which MLIR takes for none. */
bool wf_is_plain_memref(const wf_term *type);
/* The strides and offset of a ranked memref, with WF_UNKNOWN for dynamic ones. False when its
 * layout is not of that form. */
bool wf_memref_strides(const wf_term *type, int64_t strides[WF_MAX_RANK], int64_t *offset);
void wf_row_major_strides(wf_ints shape, int64_t *strides);
/* How many of these sizes, offsets or strides are WF_UNKNOWN. */
size_t wf_count_dynamic(wf_ints values);

wf_terms wf_function_inputs(const wf_term *type);
wf_terms wf_function_results(const wf_term *type);

/* A number, or ? for WF_UNKNOWN. */
void wf_put_extent(wf_text *text, int64_t value);
/* 4x?x8, and nothing for rank 0. */
void wf_put_shape(wf_text *text, wf_ints shape);
const char *wf_spell_shape(wf_arena *arena, wf_ints shape);

#endif
