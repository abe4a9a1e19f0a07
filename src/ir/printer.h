/* The parts of ops as text. print.c has the generic form and the layout of a file, print_format.c
 * the custom forms that have a format, and print_custom.c the others. */
#ifndef WEFT_IR_PRINTER_H
#define WEFT_IR_PRINTER_H

#include "ir/format_match.h"
#include "ir/print.h"
#include "support/writer.h"

/* What an op's own syntax says of a region, so that the region need not. */
enum {
    WF_IMPLIES_ENTRY = 1 << 0, /* the first block and its arguments */
    WF_IMPLIES_YIELD = 1 << 1
};

typedef struct wf_printer {
    wf_writer writer;
    wf_print_options options;
    size_t depth; /* of regions */
    void (*print_region)(struct wf_printer *p, const weft_region *region, unsigned implied);
} wf_printer;

/* The entries of two dictionaries, either of which may be NULL, less those with implied keys. */
typedef struct wf_extras {
    const wf_term *properties, *attributes;
    const char *const *implied; /* ends with NULL; or NULL */
} wf_extras;

void wf_print_term(wf_printer *p, const wf_term *term);
/* " loc(...)", or nothing for NULL. */
void wf_print_location(wf_printer *p, const wf_term *place);
void wf_print_use(wf_printer *p, const wf_use *use);
/* Lists with commas, of the operands from `first` up to `end`. */
void wf_print_operands(wf_printer *p, const weft_op *op, size_t first, size_t end);
void wf_print_operand_types(wf_printer *p, const weft_op *op, size_t first, size_t end);
void wf_print_result_types(wf_printer *p, const weft_op *op, bool always_parenthesized);
/* "(operand types) -> result types" */
void wf_print_signature(wf_printer *p, const weft_op *op);
/* "%a: f32, %b: f32" */
void wf_print_arguments(wf_printer *p, const weft_block *block);
/* The @name that the op defines, spelled as it was read. */
void wf_print_symbol_name(wf_printer *p, const weft_op *op, wf_str name);
bool wf_has_extras(wf_extras extras);
/* `open`, the entries and "}", if there are any entries. */
void wf_print_extras(wf_printer *p, const char *open, wf_extras extras);

/* All that follows the op's name, up to its location. */
void wf_print_formatted(wf_printer *p, const wf_format_match *match);
void wf_print_custom(wf_printer *p, const weft_op *op);

#endif
