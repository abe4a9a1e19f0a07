/* The format of a plain custom form: one string that drives both its parsing and its printing.
 *
 *     " $value, $value$attrs : $type<0,1,r>"         arith.muli %a, %b : index
 *
 * It covers what follows the op's name. Text stands for itself, and its blanks matter only to the
 * printer. A directive is $name or $name<arguments>.
 *
 * Operands come in groups, numbered from 0 in the order of their directives:
 *   $value, $values    one operand, or a list with commas
 *   $index, $indices   the same, of type index
 *   $bool              one operand of type i1
 *   $subscripts        an index for each dimension of the operand before
 *   $dims<key>         an index for each dim of the affine map under `key`
 *   $mixed<key>        [1, %i]: indices, and an array<i64> that is dynamic where they stand
 *   $segments          no text: the op has operandSegmentSizes. Without it, lists whose length
 *                      nothing else tells are all equally long.
 * Types:
 *   $type<0,1,r>       one type, which these groups and the one result have. After the first, e0 or
 *                      er means its element type, and br its shape with elements of i1.
 *   $types<0>          the type of each operand of a group
 *   $results           T or (T, U); $results<()> prints (T), unless T was read bare
 *   $signature         (operand types) -> result types
 *   $result<index>     no text: the one result has this type
 *   $tensors<1>        no text: there is a result like each tensor in this group
 * Properties, each under its key:
 *   $attr<key>, $string<key>, $symbol<key>
 *   $name<key>         a string, written as a symbol
 *   $constant<key>     an attribute whose type is that of the one result
 *   $int<key>          an i64, without its type
 *   $int_as_read<key>  the same, but printed here only if it was read here
 *   $ints<key>         an array<i64>, written [1, 2]
 *   $enum<key,type,a,b>  an integer of that type, written as one of these words
 *   $flag<key,word>    a unit attribute, written as the word
 *   $body<key,#a.b>    the <...> of an attribute with this name
 *   $elements<key,other>  dense<...> without its type, which is that of the memref under `other`
 *   $properties        a dictionary of all the other properties
 * The rest:
 *   $attrs             a blank and the dictionary of all that the format does not name, if any
 *   $keyword_attrs     the same, where a value may be a bare word. It is read as WF_TEXT.
 *   $braces            {text}, which is kept in wf_syntax
 *   $arguments         those of the next region's entry block: %a: f32, %b: f32
 *   $region            $region<yield> may leave out an scf.yield that has no operands
 *   $[ ... $]          is read if its first part is there, and printed if it has anything to say
 *   $|                 parts whole formats, of which the first that fits is used
 *   $custom_only       the form leaves out or respells parts of the generic one, so an op that is
 *                      in this form stays in it
 *
 * Text that fits no format is an error if the op has an opcode, and else makes an opaque op. */
#ifndef WEFT_IR_FORMAT_H
#define WEFT_IR_FORMAT_H

#include "ir/term.h"

#define WF_SEGMENT_SIZES "operandSegmentSizes"

enum {
    WF_MAX_FORMAT_STEPS = 40,
    WF_MAX_FORMAT_GROUPS = 8,
    WF_RESULT_GROUP = WF_MAX_FORMAT_GROUPS
};

/* X(kind, name, the least count of arguments) */
#define WF_DIRECTIVES(X)                 \
    X(VALUE, "value", 0)                 \
    X(INDEX, "index", 0)                 \
    X(BOOL, "bool", 0)                   \
    X(VALUES, "values", 0)               \
    X(INDICES, "indices", 0)             \
    X(SUBSCRIPTS, "subscripts", 0)       \
    X(DIMS, "dims", 1)                   \
    X(MIXED, "mixed", 1)                 \
    X(ATTR, "attr", 1)                   \
    X(STRING, "string", 1)               \
    X(SYMBOL, "symbol", 1)               \
    X(NAME, "name", 1)                   \
    X(CONSTANT, "constant", 1)           \
    X(INT, "int", 1)                     \
    X(INT_AS_READ, "int_as_read", 1)     \
    X(INTS, "ints", 1)                   \
    X(ENUM, "enum", 3)                   \
    X(FLAG, "flag", 2)                   \
    X(BODY, "body", 2)                   \
    X(ELEMENTS, "elements", 2)           \
    X(TYPE, "type", 1)                   \
    X(TYPES, "types", 1)                 \
    X(RESULTS, "results", 0)             \
    X(SIGNATURE, "signature", 0)         \
    X(RESULT, "result", 1)               \
    X(TENSORS, "tensors", 1)             \
    X(PROPERTIES, "properties", 0)       \
    X(ATTRS, "attrs", 0)                 \
    X(KEYWORD_ATTRS, "keyword_attrs", 0) \
    X(BRACES, "braces", 0)               \
    X(ARGUMENTS, "arguments", 0)         \
    X(REGION, "region", 0)               \
    X(OPTIONAL, "[", 0)

typedef enum wf_directive {
#define X(kind, name, arguments) WF_STEP_##kind,
    WF_DIRECTIVES(X)
#undef X
    WF_STEP_TEXT
} wf_directive;

typedef struct wf_format_step {
    wf_directive kind;
    wf_str text; /* of WF_STEP_TEXT */
    WF_VEC(const char *) arguments;
    size_t group;     /* of the operands that it reads */
    size_t end;       /* of WF_STEP_OPTIONAL: the first step that is not within it */
    bool is_optional; /* it stands within one */
} wf_format_step;

typedef struct wf_op_format {
    WF_VEC(wf_format_step) steps;
    size_t group_count, region_count;
    bool has_one_result, has_any_results, has_segments, has_properties;
    bool is_custom_only;
    const struct wf_op_format *alternative;
} wf_op_format;

/* NULL if the text is no valid format. It must last as long as the arena. */
const wf_op_format *wf_compile_format(wf_arena *arena, const char *text);

static inline bool wf_step_reads_operands(const wf_format_step *step)
{
    return step->kind <= WF_STEP_MIXED;
}

static inline bool wf_step_reads_property(const wf_format_step *step)
{
    return step->kind >= WF_STEP_MIXED && step->kind <= WF_STEP_ELEMENTS;
}

/* The first argument: for a property, its key. */
static inline const char *wf_step_key(const wf_format_step *step)
{
    return step->arguments.items[0];
}

/* The group that an argument such as "1", "e0" or "r" names. */
size_t wf_named_group(const char *argument);
/* The type that an argument of $type gives its group. NULL if there can be none. */
const wf_term *wf_derived_type(const char *argument, const wf_term *type);
/* The type that a step gives its own operands, or NULL if it gives none. */
const wf_term *wf_implied_operand_type(weft_module *module, const wf_format_step *step);
/* The tensor type that the elements of a global have; NULL unless it is a ranked memref. */
const wf_term *wf_initializer_type(const wf_term *memref);

#endif
