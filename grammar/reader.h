/* The state of one parse, shared by the scanner, the grammar and the builders they call.
 *
 * The grammar only recognises. Its actions push the parts of what they read on the stacks below
 * and call a builder, which checks, allocates and pops. The first error ends the parse by a jump,
 * so no builder has a failure path. */
#ifndef WEFT_GRAMMAR_READER_H
#define WEFT_GRAMMAR_READER_H

#include "ir/affine_map.h"
#include "ir/module.h"

/* Byte offsets in the source. */
typedef struct wf_source_span {
    uint32_t begin, end;
} wf_source_span;

/* A %name, perhaps with a number: the index in %name#1, or the count in %name:2. */
typedef struct wf_value_name {
    const wf_str *name; /* from wf_intern_name */
    uint32_t number, offset;
    bool numbered;
} wf_value_name;

typedef struct wf_argument {
    wf_value_name name; /* NULL in a signature that gives only types */
    const wf_term *type, *attributes, *location;
} wf_argument;

/* A %name in the text of an opaque op. */
typedef struct wf_mention {
    wf_value_name name;
    wf_source_span span;
    size_t child; /* its place on the stack of terms */
    bool is_operand, was_defined, may_bind, is_declared;
} wf_mention;

typedef struct wf_awaited_alias {
    wf_term *alias;
    uint32_t offset; /* of its first use */
} wf_awaited_alias;

/* With its hash, so that a new literal is told apart without fetching an old term. */
typedef struct wf_recent_literal {
    const wf_term *term;
    uint32_t hash;
} wf_recent_literal;

/* The heights of the stacks that hold the parts of an op. */
typedef struct wf_marks {
    size_t terms, results, operands, arguments, regions, successors, mentions, bindings, raw;
} wf_marks;

/* A region being read, and the op being read in it. */
typedef struct wf_scope {
    weft_region *region;
    weft_block *block;
    wf_marks base;
    size_t shadowed_base, forward_base, label_base;
    size_t visible_from; /* the outermost scope whose names can be used here */
    size_t unique_from;  /* the outermost whose names cannot be defined again here */
    bool within_unknown_op;

    const wf_op_name *name;
    uint32_t offset;
    bool reading_opaque, reading_formatted;
    struct wf_opaque *opaque; /* these two are reused for each op at this depth */
    struct wf_formatted *formatted;
    size_t op_shadowed_base;
} wf_scope;

/* A token that stands for no text, which the grammar gets before the scanner reads on: what to
 * start with, or that other code has read some text for it. */
#define WF_CUES(X)      \
    X(START_FILE)       \
    X(START_TERM)       \
    X(START_TYPE)       \
    X(START_ATTRIBUTE)  \
    X(START_AFFINE_MAP) \
    X(START_LOCATION)   \
    X(END_OF_OP)        \
    X(END_OF_ALIASES)   \
    X(END_OF_ARGUMENTS)

typedef enum wf_cue {
    WF_NO_CUE,
#define X(name) WF_CUE_##name,
    WF_CUES(X)
#undef X
} wf_cue;

typedef struct wf_parser {
    weft_module *module;
    wf_arena *scratch;
    wf_source *source;
    const char *text;
    uint32_t length;
    void *scanner;
    uint32_t at;                             /* where the scanner reads on */
    uint32_t window_end;                     /* of the text that flex has a copy of */
    int (*run_grammar)(struct wf_parser *p); /* a piece runs it within itself */
    wf_cue cue;
    const wf_term *parsed;
    uint32_t parsed_end;

    jmp_buf *on_error;
    const char *error, *note, *next_note;
    uint32_t error_offset, note_offset;

    wf_map spellings;                   /* see recall.c */
    wf_recent_literal *recent_literals; /* by a hash of their text */
    size_t literal_slots;
    wf_table aliases, values;
    WF_VEC(struct wf_name_entry *) numbered_values; /* those of %0, %1 and so on */
    wf_map labels;
    bool sees_module_aliases;
    WF_VEC(wf_awaited_alias) awaited_aliases; /* used before they were defined */
    size_t next_awaited;                      /* the one likeliest to be defined next */
    size_t undefined_aliases;
    size_t aliases_before_last_op;
    size_t untyped_results;
    unsigned body_depth;

    WF_VEC(wf_scope) scopes;
    size_t deepest_scope;
    WF_VEC(struct wf_shadowed) shadowed;
    WF_VEC(struct wf_forward) forwards;
    WF_VEC(struct wf_label *) region_labels;

    wf_term_vec terms;
    WF_VEC(int64_t) ints;
    WF_VEC(wf_value_name) results, operands;
    WF_VEC(wf_argument) arguments;
    WF_VEC(weft_region *) regions;
    WF_VEC(weft_block *) successors;
    WF_VEC(wf_mention) mentions;
    wf_value_vec bindings;
    wf_text raw;  /* templates being read by hand */
    wf_text line; /* see wf_one_line */
    WF_VEC(wf_str) affine_names;
    size_t affine_dims;
    WF_VEC(wf_affine_item) affine_items;
    WF_VEC(int64_t) affine_ends; /* of each result, among the items */
} wf_parser;

static inline wf_str wf_span_text(const wf_parser *p, wf_source_span span)
{
    return (wf_str){p->text + span.begin, span.end - span.begin};
}

/* These loops read most of the input. They step a pointer, which is quicker than a 32-bit offset
 * that may wrap. */

/* Past blanks and comments. */
static inline uint32_t wf_skip_blanks(const wf_parser *p, uint32_t offset)
{
    for (const char *at = p->text + offset;; at += strcspn(at, "\n")) {
        while (wf_is_space(*at))
            at++;
        if (at[0] != '/' || at[1] != '/')
            return (uint32_t)(at - p->text);
    }
}

static inline uint32_t wf_skip_word(const wf_parser *p, uint32_t offset)
{
    const char *at = p->text + offset;
    while (wf_is_word(*at))
        at++;
    return (uint32_t)(at - p->text);
}

/* Past the name after a %, ^, # or !, which is at `offset`. */
static inline uint32_t wf_skip_name(const wf_parser *p, uint32_t offset)
{
    const char *at = p->text + offset + 1;
    if (wf_is_digit(*at)) {
        while (wf_is_digit(*at))
            at++;
    } else {
        while (wf_is_word(*at) || (at[0] == '-' && at[1] != '>'))
            at++;
    }
    return (uint32_t)(at - p->text);
}

/* Past the #alias at `offset`, or `offset` if there is none that starts with a letter. */
static inline uint32_t wf_skip_alias(const wf_parser *p, uint32_t offset)
{
    const char *at = p->text + offset;
    if (at[0] != '#' || !wf_is_letter(at[1]))
        return offset;
    for (at += 2; wf_is_word(*at) && *at != '.';)
        at++;
    return (uint32_t)(at - p->text);
}

/* Past the %name or %name#1 at `offset`, or `offset` if there is none. */
static inline uint32_t wf_skip_value(const wf_parser *p, uint32_t offset)
{
    uint32_t end = p->text[offset] == '%' ? wf_skip_name(p, offset) : offset;
    if (end <= offset + 1)
        return offset;
    return p->text[end] == '#' && wf_is_digit(p->text[end + 1]) ? wf_skip_name(p, end) : end;
}

static inline wf_scope *wf_current_scope(const wf_parser *p)
{
    return &WF_LAST(p->scopes);
}

/* Directly within an opaque op, an op name with no dialect is in that op's dialect. */
static inline bool wf_in_opaque_region(const wf_parser *p)
{
    return p->scopes.count > 1 && p->scopes.items[p->scopes.count - 2].reading_opaque;
}

static inline void wf_push_term(wf_parser *p, const wf_term *term)
{
    WF_PUSH(p->scratch, p->terms, term);
}

static inline void wf_push_int(wf_parser *p, int64_t value)
{
    WF_PUSH(p->scratch, p->ints, value);
}

/* What is popped stays valid until the next push. */
static inline wf_terms wf_pop_terms(wf_parser *p, size_t count)
{
    p->terms.count -= count;
    return (wf_terms){count ? p->terms.items + p->terms.count : NULL, count};
}

static inline wf_ints wf_pop_ints(wf_parser *p, size_t count)
{
    p->ints.count -= count;
    return (wf_ints){count ? p->ints.items + p->ints.count : NULL, count};
}

static inline void wf_lexer_seek(wf_parser *p, uint32_t offset)
{
    p->at = offset;
}

/* Moves past the character if it is the next token. */
static inline bool wf_accept_char(const wf_parser *p, uint32_t *offset, char c)
{
    uint32_t at = wf_skip_blanks(p, *offset);
    if (p->text[at] == c)
        *offset = at + 1;
    return p->text[at] == c;
}

/* reader.c */
_Noreturn void wf_fail(wf_parser *p, uint32_t offset, const char *format, ...) WF_PRINTF(3, 4);
/* Adds a note to the failure that follows. */
void wf_prepare_note(wf_parser *p, uint32_t offset, const char *note);
/* Runs `read`. If that fails or returns false, pops all that it pushed and returns false. */
bool wf_try(wf_parser *p, bool (*read)(wf_parser *p, void *argument), void *argument);
/* Runs the grammar on a piece in the midst of text that it otherwise skips, from one of its start
 * tokens, and advances *offset. With `may_fail`, gives NULL where the piece does not parse. */
const wf_term *wf_parse_piece(wf_parser *p, wf_cue start, uint32_t *offset, bool may_fail);
const wf_term *wf_check_depth(wf_parser *p, wf_source_span span, const wf_term *term);
/* Adds a hole to p->raw, and pushes the child that fills it. */
void wf_put_hole(wf_parser *p, const wf_term *child);
/* Makes a term of the text and children above these heights, and pops them. */
const wf_term *wf_take_raw(wf_parser *p, wf_kind kind, wf_ints ints, size_t raw_base,
                           size_t term_base);

/* lexer.l */
void wf_lexer_open(wf_parser *p);

/* scan.c: what flex cannot or should not match. Each advances *offset past what it reads. */
_Noreturn void wf_refuse_byte(wf_parser *p, uint32_t offset);
/* "expected WHAT, found ...", of this token or of the next one after the offset. */
_Noreturn void wf_fail_at_token(wf_parser *p, wf_source_span token, const char *what);
_Noreturn void wf_fail_expecting(wf_parser *p, uint32_t offset, const char *what);
uint32_t wf_skip_string(wf_parser *p, uint32_t offset);
/* The same, and checks its escapes. A string can be too large to copy into flex's window. */
uint32_t wf_scan_string(wf_parser *p, uint32_t offset);
/* The span on one line and without comments, valid until the next call. */
wf_str wf_one_line(wf_parser *p, wf_source_span span);

typedef struct wf_dimensions {
    wf_ints sizes;
    wf_source_span span;
    bool unranked;
} wf_dimensions;
const wf_dimensions *wf_scan_dimensions(wf_parser *p, uint32_t *offset, bool is_vector);
/* Past the <...> of a dense literal or the like, which can be too large to copy about. */
uint32_t wf_skip_elements(wf_parser *p, uint32_t bracket);
void wf_scan_resources(wf_parser *p, wf_source_span *span);

/* recall.c: what the text that starts with the span was read as before, if anything. Where it is
 * found, the span is extended over it. */
const wf_term *wf_recall(wf_parser *p, wf_source_span *span, char open, char close);
const wf_term *wf_remember(wf_parser *p, wf_source_span span, const wf_term *term);
/* The same, for just the text of the span. */
const wf_term *wf_recall_exactly(wf_parser *p, wf_source_span span);

/* body.c: text whose grammar belongs to some dialect. */
typedef struct wf_brackets {
    size_t depth;
    uint32_t opened_at[WF_MAX_NESTING];
    size_t plain_from; /* past this depth nothing is parsed, for a piece there failed to; or 0 */
    bool lenient;      /* in an op, where a '<' need not be closed */
} wf_brackets;

/* Adds the next word, string, bracket, blank or character to p->raw, or a hole for a type or an
 * attribute that it pushes. */
void wf_scan_piece(wf_parser *p, uint32_t *offset, wf_brackets *brackets);
/* From an opening bracket through the one that closes it. */
void wf_scan_bracketed(wf_parser *p, uint32_t *offset, bool lenient);
/* A #dialect.attr or !dialect.type named `name`, with the <body> at *offset if there is one. */
const wf_term *wf_scan_dialect_term(wf_parser *p, wf_str name, uint32_t *offset);

/* formatted.c: any op in a custom form that the grammar does not have. Each call reads up to the
 * op's next region or its end. */
void wf_begin_op_text(wf_parser *p, wf_source_span name);
void wf_resume_op_text(wf_parser *p, wf_source_span region);
weft_op *wf_end_op_text(wf_parser *p);

/* opaque.c: the same, for an op that has no format or does not fit it. */
void wf_begin_opaque(wf_parser *p, wf_source_span name);
void wf_resume_opaque(wf_parser *p, wf_source_span region);
weft_op *wf_end_opaque(wf_parser *p);
/* Whether an op whose text is complete at this offset looks as if it ends there. */
bool wf_op_text_ends(wf_parser *p, uint32_t offset);

/* scope.c: names of values, blocks and aliases. */
/* The 1 of %name#1, whose '#' is at `mark`. */
uint32_t wf_read_result_number(wf_parser *p, wf_source_span span, uint32_t mark);

/* The module's one copy of a name without its %. Only such a name can be looked up or defined. */
const wf_str *wf_intern_name(wf_parser *p, wf_str name);

/* Inline, since copying the struct just after a call has filled it stalls on each operand. */
static inline wf_value_name wf_read_value_name(wf_parser *p, wf_source_span span)
{
    uint32_t end = span.begin + 1;
    while (end < span.end && p->text[end] != '#')
        end++;
    bool numbered = end < span.end;
    return (wf_value_name){
        wf_intern_name(p, wf_span_text(p, (wf_source_span){span.begin + 1, end})),
        numbered ? wf_read_result_number(p, span, end) : 0, span.begin, numbered};
}

void wf_open_file(wf_parser *p);
void wf_close_file(wf_parser *p);
/* The arguments on the stack become those of the entry block. */
void wf_open_region(wf_parser *p, wf_source_span brace);
void wf_close_region(wf_parser *p);
/* Starts a labelled block, with the arguments on the stack. */
void wf_start_block(wf_parser *p, wf_source_span name);
/* Moves the arguments on the stack to a block, without making their names visible. */
void wf_add_arguments(wf_parser *p, weft_block *block, size_t base);
weft_block *wf_current_block(wf_parser *p);
void wf_push_successor(wf_parser *p, wf_source_span name);
/* Pops the parts of the op just read. */
void wf_reset_stacks(wf_parser *p);
/* NULL if no such name is visible. */
const weft_value *wf_find_value(const wf_parser *p, const wf_str *name);
/* NULL unless the value is visible and its type known. */
const wf_term *wf_type_of_name(const wf_parser *p, const wf_value_name *name);
/* Whether the text of the opaque op being read has bound this name. */
bool wf_is_own_binding(const wf_parser *p, const wf_str *name);
/* Names `count` results, or one argument or binding. */
void wf_define_values(wf_parser *p, const wf_str *name, weft_value *first, size_t count);
/* Ends the names that the current op's text bound. */
void wf_drop_bindings(wf_parser *p);
/* Links the use now or, for a forward reference, when the name is defined. */
void wf_resolve_use(wf_parser *p, wf_use *use, const wf_value_name *name, const wf_term *type);

/* aliases.c */
typedef struct wf_alias_name {
    wf_source_span span;
    uint32_t hash;
} wf_alias_name;

/* A file may have an alias for each op, so that their table outgrows the cache. This starts to
 * fetch the name's slot, so call it early. */
static inline wf_alias_name wf_alias_at(const wf_parser *p, wf_source_span span)
{
    uint32_t hash = wf_hash(wf_span_text(p, span));
    wf_table_prefetch(&p->aliases, hash);
    return (wf_alias_name){span, hash};
}

void wf_define_alias(wf_parser *p, wf_alias_name defined, const wf_term *value);
/* NULL if it is not defined. */
const wf_term *wf_find_alias(wf_parser *p, wf_str name);
const wf_term *wf_use_alias(wf_parser *p, wf_source_span span);
/* Only the whole location of an op or argument `may_follow` its use. */
const wf_term *wf_use_location_alias(wf_parser *p, wf_alias_name used, bool may_follow);
void wf_finish_aliases(wf_parser *p);

#endif
