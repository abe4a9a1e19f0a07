/* The builders that the grammar's actions call. A count stands for that many items on top of the
 * parser's stack of terms or of ints, which the builder pops. */
#ifndef WEFT_GRAMMAR_BUILD_H
#define WEFT_GRAMMAR_BUILD_H

#include "grammar/reader.h"

/* (inputs) -> (results), on the stack of terms. One word, as all the grammar's values are, since
 * bison copies them at each step. */
typedef struct wf_signature {
    uint32_t inputs, results;
} wf_signature;

/* build_terms.c */
const wf_term *wf_read_tensor(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              const wf_term *element, const wf_term *encoding);
/* The parts are the element type and the attributes after it. */
const wf_term *wf_read_memref(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              size_t count);
const wf_term *wf_read_vector(wf_parser *p, wf_source_span span, const wf_dimensions *dimensions,
                              const wf_term *element);
const wf_term *wf_read_function_type(wf_parser *p, wf_source_span span, wf_signature signature);
const wf_term *wf_read_list(wf_parser *p, wf_source_span span, wf_kind kind, const char *open,
                            size_t count, const char *close);
int64_t wf_read_int(wf_parser *p, wf_source_span span);
/* Fails unless the literal is a value of the type, for which NULL means i64. */
void wf_check_integer(wf_parser *p, uint32_t offset, wf_str text, const wf_term *type);
const wf_term *wf_read_integer(wf_parser *p, wf_source_span span, const wf_term *type);
const wf_term *wf_read_float(wf_parser *p, wf_source_span span, const wf_term *type);
/* A term of this kind that is just the span's text, or that with " : type" after it. */
const wf_term *wf_read_literal(wf_parser *p, wf_kind kind, wf_source_span span,
                               const wf_term *type);
const wf_term *wf_add_type(wf_parser *p, wf_source_span span, const wf_term *dialect_attr,
                           const wf_term *type);
const wf_term *wf_read_symbol(wf_parser *p, wf_source_span span);
const wf_term *wf_read_entry(wf_parser *p, wf_source_span key, const wf_term *value);
const wf_term *wf_read_entries(wf_parser *p, wf_source_span span, size_t count);
/* The same, for text that the scanner may then recall. */
const wf_term *wf_read_dictionary(wf_parser *p, wf_source_span span, size_t count);
void wf_read_array_element(wf_parser *p, const wf_term *type, wf_source_span span);
const wf_term *wf_read_dense_array(wf_parser *p, const wf_term *type, size_t count,
                                   wf_source_span values);
const wf_term *wf_read_strided(wf_parser *p, wf_source_span span, size_t count, int64_t offset);
/* The span's text, then `rest`, whose holes are for the children. */
const wf_term *wf_read_prefixed(wf_parser *p, wf_kind kind, wf_source_span prefix, wf_str rest,
                                wf_terms children);
const wf_term *wf_read_fused(wf_parser *p, wf_source_span span, const wf_term *metadata,
                             size_t count);
/* loc(place) as an attribute. */
const wf_term *wf_read_location(wf_parser *p, wf_source_span span, const wf_term *place);

/* pieces.c. Each advances *offset past what it reads, and those that give a count push the types.
 */
const wf_term *wf_scan_type(wf_parser *p, uint32_t *offset);
const wf_term *wf_scan_attribute(wf_parser *p, uint32_t *offset);
size_t wf_scan_types(wf_parser *p, uint32_t *offset);
size_t wf_scan_result_types(wf_parser *p, uint32_t *offset);
wf_signature wf_scan_signature(wf_parser *p, uint32_t *offset);
/* These two give NULL if there is none. */
const wf_term *wf_scan_location(wf_parser *p, uint32_t *offset);
const wf_term *wf_scan_dictionary(wf_parser *p, uint32_t *offset, bool allows_keywords);

/* build_elements.c */
const wf_term *wf_read_elements(wf_parser *p, wf_source_span span, const wf_term *type);

/* build_affine.c: an expression is a row of coefficients on the stack of ints. */
void wf_affine_begin(wf_parser *p);
void wf_affine_declare(wf_parser *p, wf_source_span name);
void wf_affine_name(wf_parser *p, wf_source_span name);
void wf_affine_constant(wf_parser *p, wf_source_span span);
void wf_affine_negate(wf_parser *p);
void wf_affine_combine(wf_parser *p, wf_affine_kind operation);
/* Of floordiv, ceildiv or mod. */
void wf_affine_divide(wf_parser *p, wf_source_span word);
/* Ends a result. Returns the count of them so far, unless it is past the limit. */
size_t wf_affine_count(wf_parser *p, wf_source_span span, size_t count);
const wf_term *wf_read_affine_map(wf_parser *p, wf_source_span span, size_t results);
const wf_term *wf_read_affine_set(wf_parser *p, wf_source_span span, size_t constraints);

/* build_ops.c. An op's results, operands, successors and regions are all that is on their stacks
 * above the current scope's base. */
void wf_push_result(wf_parser *p, wf_source_span span, const wf_source_span *count);
void wf_push_operand(wf_parser *p, wf_source_span span);
/* The span is that of its name or, if it has none, of its type. */
void wf_push_argument(wf_parser *p, wf_source_span span, const wf_term *type,
                      const wf_term *attributes, const wf_term *location);
void wf_begin_op(wf_parser *p, wf_source_span name);
void wf_begin_generic_op(wf_parser *p, wf_source_span quoted_name);
size_t wf_operand_count(const wf_parser *p);
size_t wf_named_result_count(const wf_parser *p);
/* Makes the op and pops its parts. A list of types whose items are NULL leaves them unknown. */
weft_op *wf_finish_op(wf_parser *p, wf_form form, wf_terms operand_types, wf_terms result_types,
                      const wf_term *properties, const wf_term *attributes);
void wf_check_operand_types(wf_parser *p, size_t operands, size_t types);
weft_op *wf_read_generic_op(wf_parser *p, const wf_term *properties, const wf_term *attributes,
                            wf_signature signature);

/* runs.c. Each reads on from the first token of an op, of a function's arguments or of an alias
 * definition. If it has read that and all like it that follow, it says so with a token. */
void wf_read_generic_ops(wf_parser *p, wf_source_span quoted_name);
void wf_read_named_arguments(wf_parser *p, wf_source_span bracket);
void wf_read_location_aliases(wf_parser *p, wf_source_span first);

/* build_custom.c */
typedef struct wf_function_head {
    const wf_term *symbol, *properties, *attributes;
} wf_function_head;

weft_op *wf_read_module(wf_parser *p, const wf_term *symbol, const wf_term *attributes);
weft_op *wf_read_device(wf_parser *p, const wf_term *symbol, const wf_term *device,
                        const wf_term *attributes);
const wf_term *wf_read_device_body(wf_parser *p, wf_source_span op_name, wf_source_span bracket);
/* Each result is two terms: its type, and its attributes or NULL. */
const wf_function_head *wf_read_function_head(wf_parser *p, wf_source_span visibility,
                                              const wf_term *symbol, size_t results,
                                              const wf_term *attributes);
weft_op *wf_read_function(wf_parser *p, const wf_function_head *head, bool has_body);
/* Leaves the type of the bounds on the stack, above the result types. */
void wf_read_loop_head(wf_parser *p, size_t results, const wf_term *bound_type);
weft_op *wf_read_loop(wf_parser *p, bool is_unsigned, const wf_term *attributes);
/* The string that a @name defines. */
const wf_term *wf_read_symbol_name(wf_parser *p, const wf_term *symbol);
/* Fails if the dictionary has a key that the custom form says by itself. */
void wf_check_implied_keys(wf_parser *p, const wf_term *implied, const wf_term *dictionary);
/* Ends the region with an scf.yield, unless it has a terminator. */
void wf_add_implied_yield(wf_parser *p, weft_region *region);

#endif
