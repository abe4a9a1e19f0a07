/* The user's rows: {"my.op" = {kind = "matmul", scratch = 4096}, matmul = {dram_results}}.
 * A row for an op that has one changes only the keys that it gives. */
#include "target/op_table.h"

#include "dialect/kinds.h"
#include "ir/attr.h"
#include "ir/module.h"

#include <stddef.h>

typedef enum key_type {
    KIND,
    RATE,
    SHARDS,
    COUNT,
    OPERANDS,
    FLAG,
    STRING,
    REASON
} key_type;

#define KEY(name, type)                        \
    {                                          \
#name, type, offsetof(wf_op_row, name) \
    }
static const struct key {
    const char *name;
    key_type type;
    size_t offset;
} keys[] = {
    KEY(kind, KIND),           KEY(passes, COUNT),        KEY(inputs, COUNT),
    KEY(partial, OPERANDS),    KEY(in_place, OPERANDS),   KEY(dram_operands, OPERANDS),
    KEY(dram_results, FLAG),   KEY(why, STRING),          KEY(scratch, COUNT),
    KEY(scratch_tiles, COUNT), KEY(row_major, OPERANDS),  KEY(reusable, OPERANDS),
    KEY(constant, FLAG),       KEY(rate, RATE),           KEY(like_result, OPERANDS),
    KEY(twins, OPERANDS),      KEY(no_l1_result, REASON), KEY(written, OPERANDS),
    KEY(has_effects, FLAG),    KEY(shards, SHARDS),
};

#define X(code, name) name,
static const char *const kind_names[] = {WF_OP_KINDS(X) NULL};
static const char *const rate_names[] = {WF_OP_RATES(X) NULL};
static const char *const shard_rule_names[] = {WF_SHARD_RULES(X) NULL};
#undef X

typedef struct reader {
    wf_op_table *table;
    wf_source *source;
    wf_reporter *reporter;
    size_t row, key; /* the places of the entries being read, or NO_ENTRY */
} reader;

#define NO_ENTRY SIZE_MAX

/* Terms do not know where they were written, so an error finds its place in the text again. */
static size_t skip_blanks(const char *text, size_t at)
{
    for (;;) {
        if (text[at] == '/' && text[at + 1] == '/')
            at += strcspn(text + at, "\n");
        if (!wf_is_space(text[at]))
            return at;
        at++;
    }
}

static size_t skip_piece(const char *text, size_t at)
{
    if (text[at] == '"')
        for (at++; text[at] && text[at] != '"'; at++)
            at += text[at] == '\\';
    return skip_blanks(text, at + (text[at] != '\0'));
}

/* The start of an entry of the first dictionary at or after `at`; `at` itself if there is none. */
static size_t find_entry(const char *text, size_t at, size_t index)
{
    size_t depth = 0, seen = 0;
    for (size_t next = at; text[next] && index != NO_ENTRY;) {
        char c = text[next];
        next = skip_piece(text, next);
        depth += c == '{' || c == '[' || c == '(' || c == '<';
        depth -= (c == '}' || c == ']' || c == ')' || c == '>') && depth;
        if (depth == 1 && (c == '{' || c == ',') && seen++ == index)
            return next;
    }
    return at;
}

WF_PRINTF(2, 3) static bool fail(const reader *r, const char *format, ...)
{
    const char *text = r->source->text;
    size_t offset = find_entry(text, find_entry(text, skip_blanks(text, 0), r->row), r->key);
    va_list arguments;
    va_start(arguments, format);
    wf_vreport(r->reporter, WEFT_SEVERITY_ERROR, r->source, (uint32_t)offset, format, arguments);
    va_end(arguments);
    return false;
}

/* The index of the value among the names, or -1. */
static int find_name(const char *const *names, const wf_term *value)
{
    for (int i = 0; names[i]; i++)
        if (wf_str_is(wf_string_value(value), names[i]))
            return i;
    return -1;
}

static const char *choices(wf_arena *arena, const char *const *names)
{
    wf_text text = {.arena = arena};
    for (size_t i = 0; names[i]; i++)
        wf_putf(&text, "%s\"%s\"", i ? ", " : "one of ", names[i]);
    return wf_text_c(&text);
}

static bool read_operands(const wf_term *value, wf_operand_set *set)
{
    wf_ints indices;
    *set = wf_str_is(wf_string_value(value), "all") ? WF_ALL_OPERANDS : 0;
    if (*set)
        return true;
    if (!wf_int_list(value, &indices))
        return false;
    WF_EACH (const int64_t, index, indices) {
        if (*index < 0 || *index >= WF_LAST_OPERAND_BIT)
            return false;
        *set |= UINT64_C(1) << *index;
    }
    return true;
}

/* Returns NULL, or what the value should have been. */
static const char *read_value(wf_arena *arena, key_type type, const wf_term *value, void *field)
{
    const char *const *names = type == KIND   ? kind_names
                               : type == RATE ? rate_names
                                              : shard_rule_names;
    int index = find_name(names, value);
    switch (type) {
    case KIND:
        *(wf_op_kind *)field = (wf_op_kind)index;
        return index >= 0 ? NULL : choices(arena, names);
    case RATE:
        *(wf_op_rate *)field = (wf_op_rate)index;
        return index >= 0 ? NULL : choices(arena, names);
    case SHARDS:
        *(wf_shard_rule *)field = (wf_shard_rule)index;
        return index >= 0 ? NULL : choices(arena, names);
    case COUNT:
        *(int64_t *)field = wf_int_or(value, -1);
        return *(int64_t *)field >= 0 ? NULL : "an integer, 0 or more";
    case OPERANDS:
        return read_operands(value, field) ? NULL : "a list of operands from 0 to 62, or \"all\"";
    case FLAG:
        *(bool *)field = wf_is_set(value);
        return wf_as(value, WF_UNIT) || wf_as(value, WF_BOOL) ? NULL : "true or false";
    default:
        *(const char **)field = NULL;
        if (type == REASON && wf_as(value, WF_BOOL) && !wf_is_set(value))
            return NULL;
        if (!wf_as(value, WF_STRING))
            return type == REASON ? "a string that gives the reason, or false" : "a string";
        *(const char **)field = wf_str_c(arena, wf_string_value(value));
        return NULL;
    }
}

static bool read_key(const reader *r, const wf_term *entry, wf_op_row *row)
{
    wf_arena *arena = r->table->arena;
    wf_suggestion suggestion = {.typed = wf_entry_key(entry)};
    const wf_term *value = wf_entry_value(entry);
    for (const struct key *key = keys; key < keys + WF_COUNT_OF(keys); key++) {
        wf_suggest(&suggestion, key->name);
        if (!wf_str_is(suggestion.typed, key->name))
            continue;
        const char *wanted = read_value(arena, key->type, value, (char *)row + key->offset);
        return !wanted ||
               fail(r, "'%s' must be %s, not %s", key->name, wanted, wf_spell(arena, value));
    }
    return fail(r, "unknown key '%.*s' in a row of the op table%s", WF_STR_ARG(suggestion.typed),
                wf_suggestion_hint(arena, &suggestion, ""));
}

static bool read_row(reader *r, wf_str name, const wf_term *given)
{
    wf_op_table *table = r->table;
    if (!wf_as(given, WF_DICTIONARY))
        return fail(r, "the row for '%.*s' must be a dictionary, such as {kind = \"elementwise\"}",
                    WF_STR_ARG(name));
    const wf_op_row *old = wf_op_row_named(table, given->module->context, name);
    const wf_term *kind_given = wf_lookup(given, "kind");
    wf_op_kind kind = (wf_op_kind)wf_max(find_name(kind_names, kind_given), 0);
    wf_op_row row = old ? *old : wf_op_row_for_kind(kind);
    if (kind_given && kind != row.kind) {
        row.rate = WF_RATE_USUAL;
        row.dims = wf_op_row_for_kind(kind).dims;
    }
    row.is_scratch_fixed |= wf_lookup(given, "scratch") || wf_lookup(given, "scratch_tiles");
    wf_terms entries = wf_entries(given);
    for (r->key = 0; r->key < entries.count; r->key++)
        if (!read_key(r, entries.items[r->key], &row))
            return false;
    r->key = NO_ENTRY;
    /* This also catches a mistyped name, which would otherwise change nothing in silence. */
    if (!old && !kind_given)
        return fail(r, "'%.*s' has no built-in row, so its row needs a 'kind'", WF_STR_ARG(name));
    if ((row.in_place || row.written) && row.kind >= WF_KIND_RESHAPE)
        return fail(r, "an op of kind \"%s\" updates nothing in place", kind_names[row.kind]);
    row.why = row.why ? row.why : "the op table says so";
    *wf_map_slot(&table->overrides, name) = wf_duplicate(table->arena, &row, sizeof row);
    return true;
}

static bool read_rows(wf_op_table *table, const wf_term *rows, wf_source *source)
{
    reader r = {table, source, &rows->module->context->reporter, NO_ENTRY, NO_ENTRY};
    if (!wf_as(rows, WF_DICTIONARY))
        return fail(&r, "an op table is a dictionary of rows, such as "
                        "{\"my.op\" = {kind = \"elementwise\"}}");
    table->overrides.arena = table->arena;
    wf_terms entries = wf_entries(rows);
    /* Rows with no dialect go first, so that those for one dialect build on them. */
    for (int with_dialect = 0; with_dialect <= 1; with_dialect++) {
        for (r.row = 0; r.row < entries.count; r.row++) {
            wf_str name = wf_entry_key(entries.items[r.row]);
            if ((wf_str_find(name, ".") < name.length) == with_dialect &&
                !read_row(&r, name, wf_entry_value(entries.items[r.row])))
                return false;
        }
    }
    return true;
}

bool wf_op_table_load(wf_op_table *table, weft_module *module)
{
    const wf_source *given = module->context->op_table;
    if (!given)
        return true;
    /* The scanner writes to its text, and running out of memory would leave that changed. */
    wf_source *source =
        wf_source_copy(table->arena, given->name, (wf_str){given->text, given->length});
    const wf_term *rows = module->context->parse_term(module, source);
    return rows && read_rows(table, rows, source);
}
