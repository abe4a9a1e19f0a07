/* Opaque ops: custom forms that weft does not know. Their text is kept, with holes for the values
 * it mentions, its types and its regions, and the grammar reads the regions.
 *
 * Without the op's own parser, three things must be told from the look of the text: where the op
 * ends, which braces hold a region, and which %names the op defines rather than uses. */
#include "grammar/build.h"

typedef struct wf_opaque {
    wf_brackets brackets;
    size_t settled_mentions; /* those before the latest region */
    bool has_symbol;
    bool has_tail; /* it has come to its types or a region, after which no op's name is a part */
    bool awaits_region; /* it has named values that only a region could define */
} opaque;

/* The token after "%a, %b:2 =", or `start` if the text there is not like that. */
static uint32_t skip_results(const wf_parser *p, uint32_t start)
{
    uint32_t offset = start;
    while (p->text[offset] == '%') {
        offset = wf_skip_blanks(p, wf_skip_name(p, offset));
        if (p->text[offset] == ':') {
            offset = wf_skip_blanks(p, offset + 1);
            if (!wf_is_digit(p->text[offset]))
                break;
            offset = wf_skip_blanks(p, wf_skip_word(p, offset));
        }
        if (p->text[offset] == '=')
            return wf_skip_blanks(p, offset + 1);
        if (p->text[offset] != ',')
            break;
        offset = wf_skip_blanks(p, offset + 1);
    }
    return start;
}

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static wf_str word_at(const wf_parser *p, uint32_t offset)
{
    bool starts = wf_is_letter(p->text[offset]) || p->text[offset] == '_';
    return wf_span_text(p, (wf_source_span){offset, starts ? wf_skip_word(p, offset) : offset});
}

static char after_word(const wf_parser *p, uint32_t offset)
{
    return p->text[wf_skip_blanks(p, wf_skip_word(p, offset))];
}

static bool has_dialect(wf_str word)
{
    return word.length && memchr(word.data, '.', word.length);
}

/* The opaque ops of the builtin and func dialects, which need not name them. */
static bool is_core_op(wf_str word)
{
    return wf_str_is(word, "constant") || wf_str_is(word, "call_indirect") ||
           wf_str_is(word, "unrealized_conversion_cast");
}

static bool is_return(wf_str word)
{
    return wf_str_is(word, "return") || wf_str_is(word, "func.return");
}

/* Whether a block, or an op other than one whose name lacks a dialect, plainly starts here. */
static bool starts_op(wf_parser *p, uint32_t offset)
{
    char first = p->text[offset];
    if (first == '%') {
        uint32_t name = skip_results(p, offset);
        return p->text[name] == '"' || word_at(p, name).length;
    }
    if (first == '"')
        return p->text[wf_skip_blanks(p, wf_skip_string(p, offset))] == '(';
    wf_str word = word_at(p, offset);
    bool names_op = has_dialect(word) || is_return(word) || wf_str_is(word, "call") ||
                    wf_str_is(word, "module");
    const char *next = p->text + wf_skip_blanks(p, offset + (uint32_t)word.length);
    return first == '^' || (names_op && (!is_one_of(*next, "=,") || strncmp(next, "=>", 2) == 0));
}

/* How many blanks start the line, counting no further back than a real indentation goes. */
static size_t indent_at(const wf_parser *p, uint32_t offset)
{
    enum {
        FARTHEST = 1024
    };
    uint32_t start = offset;
    while (start && p->text[start - 1] != '\n' && offset - start < FARTHEST)
        start--;
    return strspn(p->text + start, " \t");
}

/* A line that continues an op is indented further than the op. */
static bool is_level_with_op(const wf_parser *p, uint32_t offset)
{
    return indent_at(p, offset) <= indent_at(p, wf_current_scope(p)->offset);
}

/* Inside some ops, those of the same dialect go without its name, as "yield" does. Such a line is
 * told from a continuation such as "ins(...)" or "to memref<...>" by what follows the word. */
static bool starts_short_op(const wf_parser *p, uint32_t offset)
{
    static const char *const connectives[] = {
        "to",     "into", "from",    "else", "step", "with",    "in",  "attributes", "applies",
        "across", "case", "default", "do",   "cond", "reducer", "ins", "outs"};
    wf_str word = word_at(p, offset);
    bool is_func_op = wf_str_is(word, "call_indirect");
    if (!word.length || (!is_func_op && !wf_current_scope(p)->within_unknown_op))
        return false;
    for (size_t i = 0; i < WF_COUNT_OF(connectives); i++)
        if (wf_str_is(word, connectives[i]))
            return false;
    bool follows_short_op = !has_dialect(wf_current_scope(p)->name->spelled);
    return (!wf_current_scope(p)->within_unknown_op || is_level_with_op(p, offset)) &&
           !is_one_of(after_word(p, offset), follows_short_op ? "=," : "(=:<{[,");
}

/* Past the loc(...) that starts at `offset`, or `offset` if there is none. */
static uint32_t skip_location(wf_parser *p, uint32_t offset)
{
    if (p->text[offset] != 'l' || !wf_str_is(word_at(p, offset), "loc") ||
        after_word(p, offset) != '(')
        return offset;
    uint32_t at = wf_skip_blanks(p, wf_skip_blanks(p, wf_skip_word(p, offset)) + 1);
    for (size_t depth = 1; depth && p->text[at];) {
        char c = p->text[at];
        depth = c == '(' ? depth + 1 : c == ')' ? depth - 1 : depth;
        at = c == '"' ? wf_skip_string(p, at) : at + 1;
        at = depth ? wf_skip_blanks(p, at) : at;
    }
    return at;
}

/* A location belongs to the op, unless its line goes on as in "%i loc(...) = 0 to 4". */
static bool starts_own_location(wf_parser *p, uint32_t offset)
{
    uint32_t end = skip_location(p, offset);
    return end > offset && !is_one_of(p->text[end + strspn(p->text + end, " \t")], "=,:{");
}

/* The op's text so far, without the blanks at its end. */
static wf_str text_so_far(const wf_parser *p)
{
    wf_str text = wf_str_slice(wf_text_str(&p->raw), wf_current_scope(p)->base.raw, p->raw.length);
    while (text.length && text.data[text.length - 1] == ' ')
        text.length--;
    return text;
}

/* Whether the text so far calls for more. */
static bool is_unfinished(const wf_parser *p)
{
    wf_str text = text_so_far(p);
    return text.length &&
           (is_one_of(text.data[text.length - 1], ",=:") || wf_str_ends(text, "->") ||
            wf_str_ends(text, "=>") || wf_str_ends(text, " to") || wf_str_ends(text, " into") ||
            wf_str_ends(text, " applies"));
}

/* Whether the word or string here is the name of an op that weft knows, or of its dialect. */
static bool names_known_op(const wf_parser *p, uint32_t offset)
{
    wf_str word = word_at(p, offset + (p->text[offset] == '"'));
    return has_dialect(word) && wf_describe(p->module->context, word) != wf_unknown_op();
}

/* Whether the string here goes on as a generic op does, unlike that in `pdl.operation "a.b"(%x :
 * T)`. */
static bool has_generic_operands(wf_parser *p, uint32_t offset)
{
    offset = wf_skip_string(p, offset);
    if (!wf_accept_char(p, &offset, '('))
        return false;
    do
        offset = wf_skip_value(p, wf_skip_blanks(p, offset));
    while (wf_accept_char(p, &offset, ','));
    return wf_accept_char(p, &offset, ')') && is_one_of(p->text[wf_skip_blanks(p, offset)], ":<{");
}

/* Within a line it takes more, since "%i = max" or "with a.b" can be part of an op. */
static bool starts_op_within_line(wf_parser *p, uint32_t offset, const opaque *op)
{
    if (op->has_tail)
        return p->text[offset] != '^' && starts_op(p, offset);
    uint32_t name = skip_results(p, offset);
    if (name > offset)
        return starts_op(p, name);
    wf_str text = text_so_far(p), word = word_at(p, name);
    bool follows_word = text.length && wf_is_word(text.data[text.length - 1]);
    /* In `emitc.call_opaque "a.b"(%x) : ...`, only the name tells that it is no second op. */
    if (p->text[name] == '"')
        return !follows_word && names_known_op(p, name) && has_generic_operands(p, name);
    if (wf_str_is(word, "call"))
        return !text.length && after_word(p, name) == '@' &&
               !wf_current_scope(p)->within_unknown_op;
    return has_dialect(word) && (!follows_word || names_known_op(p, name)) && starts_op(p, name);
}

/* Whether `next`, the next token after `offset`, is not part of the op. */
static bool ends_before(wf_parser *p, uint32_t offset, uint32_t next, const opaque *op)
{
    char first = p->text[next];
    if (starts_own_location(p, next) ||
        ((first == 'r' || first == 'f') && is_return(word_at(p, next))))
        return !is_unfinished(p);
    /* Asking this first keeps a long list of values from being searched for an '=' at each. */
    if (next == offset || is_unfinished(p))
        return false;
    if (!memchr(p->text + offset, '\n', next - offset))
        return starts_op_within_line(p, next, op);
    if (first == '#' || first == '!')
        return p->text[wf_skip_blanks(p, wf_skip_name(p, next))] == '=';
    bool assigns = has_dialect(word_at(p, next)) && after_word(p, next) == '=';
    return starts_op(p, next) || starts_short_op(p, next) || (assigns && is_level_with_op(p, next));
}

/* For an offset outside all brackets. */
static bool ends_here(wf_parser *p, uint32_t offset, const opaque *op)
{
    uint32_t next = wf_skip_blanks(p, offset);
    const char *rest = p->text + next;
    if (*rest && *rest != '}' && (*rest != '{' || strncmp(rest, "{-#", 3) != 0))
        return ends_before(p, offset, next, op);
    if (is_unfinished(p))
        wf_fail(p, offset, "the op ends here, but is not complete");
    return true;
}

bool wf_op_text_ends(wf_parser *p, uint32_t offset)
{
    static const opaque complete = {.has_tail = true};
    return ends_here(p, offset, &complete);
}

static bool names_terminator(wf_str word)
{
    return is_return(word) || wf_str_ends(word, ".return") || wf_str_ends(word, ".yield") ||
           wf_str_ends(word, ".terminator");
}

static bool opens_region(wf_parser *p, uint32_t brace, const opaque *op)
{
    for (size_t i = 0; i < op->brackets.depth; i++)
        if (p->text[op->brackets.opened_at[i]] != '(')
            return false;
    uint32_t next = wf_skip_blanks(p, brace + 1);
    bool breaks_line = memchr(p->text + brace, '\n', next - brace);
    if (p->text[next] == '}')
        return breaks_line || op->awaits_region;
    /* On one line, {a.b} is more likely a unit attribute than an op. */
    wf_str word = word_at(p, next);
    if (word.length && after_word(p, next) == '}')
        return names_terminator(word) ||
               (breaks_line && (has_dialect(word) || wf_str_is(word, "yield")));
    return starts_op(p, next) || (word.length && is_one_of(after_word(p, next), "%\"@"));
}

static bool opens_dictionary(wf_parser *p, uint32_t brace)
{
    uint32_t key = wf_skip_blanks(p, brace + 1);
    uint32_t end = p->text[key] == '"' ? wf_skip_string(p, key) : wf_skip_word(p, key);
    return end > key && is_one_of(p->text[wf_skip_blanks(p, end)], "=,");
}

/* A dictionary is a term of its own, so that its types count as parts of attributes. One that
 * mentions values is not a dictionary after all. */
static bool scan_dictionary(wf_parser *p, uint32_t *offset)
{
    size_t raw = p->raw.length, terms = p->terms.count;
    uint32_t end = *offset;
    wf_scan_bracketed(p, &end, true);
    const wf_term *dictionary = wf_take_raw(p, WF_TEXT, WF_NO_INTS, raw, terms);
    for (uint32_t at = *offset; at < end; at = wf_skip_blanks(p, at)) {
        if (p->text[at] == '%')
            return false;
        at = p->text[at] == '"' ? wf_skip_string(p, at) : at + 1;
    }
    wf_put_hole(p, dictionary);
    *offset = end;
    return true;
}

/* Whether "in" follows the name that ends here, or the few names after it: "%i, %j in %space". */
static bool precedes_in(const wf_parser *p, uint32_t offset)
{
    for (size_t i = 0; i < WF_MAX_RANK && wf_accept_char(p, &offset, ','); i++)
        offset = wf_skip_value(p, wf_skip_blanks(p, offset));
    return wf_str_is(word_at(p, wf_skip_blanks(p, offset)), "in");
}

/* Whether the op has declared the name already, as where a result is tied to an argument. */
static bool is_declared_before(const wf_parser *p, const opaque *op, const wf_str *name)
{
    for (size_t i = p->mentions.count; op->has_symbol && i-- > op->settled_mentions;)
        if (p->mentions.items[i].is_declared && p->mentions.items[i].name.name == name)
            return true;
    return false;
}

static void scan_mention(wf_parser *p, uint32_t *offset, opaque *op)
{
    wf_source_span span = {*offset, wf_skip_value(p, *offset)};
    wf_mention mention = {
        .name = wf_read_value_name(p, span), .span = span, .child = p->terms.count};
    const weft_value *value = wf_find_value(p, mention.name.name);
    char next = p->text[wf_skip_blanks(p, skip_location(p, wf_skip_blanks(p, span.end)))];
    bool enclosed = op->brackets.depth > 0, typed = enclosed && p->text[span.end] == ':';
    mention.was_defined = value != NULL;
    mention.is_operand = !wf_is_own_binding(p, mention.name.name);
    /* "(%a: f32)" may bind a name that is also defined outside; then it counts as both. */
    mention.may_bind =
        !mention.name.numbered &&
        (next == '=' || typed || (!value && (enclosed || next == ':' || precedes_in(p, span.end))));
    mention.is_declared = !value && enclosed && next == ':' && op->has_symbol;
    if (!value && op->has_tail && is_declared_before(p, op, mention.name.name)) {
        mention.is_declared = true;
        mention.may_bind = false;
    }
    op->awaits_region |= mention.may_bind && !value;
    WF_PUSH(p->scratch, p->mentions, mention);
    wf_put_hole(p, NULL);
    *offset = span.end;
}

/* That of a name that the op binds. It is a term, so that its alias is expanded and stripped. */
static bool scan_location(wf_parser *p, uint32_t *offset)
{
    wf_str text = text_so_far(p);
    if (skip_location(p, *offset) == *offset || !text.length ||
        is_one_of(text.data[text.length - 1], "@^=,([{<"))
        return false;
    p->raw.length = wf_current_scope(p)->base.raw + text.length;
    uint32_t begin = *offset;
    const wf_term *place = wf_scan_location(p, offset);
    wf_put_hole(p, wf_read_location(p, (wf_source_span){begin, *offset}, place));
    return true;
}

static void bind_names(wf_parser *p, opaque *op)
{
    op->awaits_region = false;
    for (; op->settled_mentions < p->mentions.count; op->settled_mentions++) {
        wf_mention *mention = &p->mentions.items[op->settled_mentions];
        if (!mention->may_bind)
            continue;
        mention->is_operand &= mention->was_defined;
        weft_value *value = wf_value_create(p->module);
        value->offset = mention->name.offset;
        value->bound = true;
        WF_PUSH(p->scratch, p->bindings, value);
        wf_define_values(p, mention->name.name, value, 1);
    }
}

/* Reads up to the next region or the op's end, and leaves the scanner there. */
static void scan_on(wf_parser *p, uint32_t offset)
{
    wf_scope *scope = wf_current_scope(p);
    opaque *op = scope->opaque;
    for (;;) {
        if (!op->brackets.depth && ends_here(p, offset, op)) {
            p->cue = WF_CUE_END_OF_OP;
            break;
        }
        char c = p->text[offset];
        if (c == '{' && opens_region(p, offset, op)) {
            int64_t index = (int64_t)(p->regions.count - scope->base.regions);
            wf_put_hole(p, wf_term_get(p->module, WF_REGION_SLOT, WF_STR("{...}"), WF_INTS(index),
                                       WF_NO_TERMS));
            bind_names(p, op);
            op->has_tail = true;
            break;
        }
        if (c == '{' && !op->brackets.depth && opens_dictionary(p, offset) &&
            scan_dictionary(p, &offset))
            continue;
        bool named = (c == '%' || c == '^') && wf_skip_name(p, offset) > offset + 1;
        if (named && c == '%') {
            scan_mention(p, &offset, op);
            continue;
        }
        if (c == 'l' && scan_location(p, &offset))
            continue;
        if (named)
            wf_push_successor(p, (wf_source_span){offset, wf_skip_name(p, offset)});
        op->has_symbol |= c == '@';
        op->has_tail |=
            !op->brackets.depth && (c == ':' || (c == '-' && p->text[offset + 1] == '>'));
        wf_scan_piece(p, &offset, &op->brackets);
    }
    wf_lexer_seek(p, offset);
}

static void check_name(wf_parser *p, wf_source_span span)
{
    wf_str name = wf_span_text(p, span);
    if (wf_str_starts(name, "weft."))
        wf_fail(p, span.begin, "weft's ops have only the generic form: \"%.*s\"(...) : (...) -> ()",
                WF_STR_ARG(name));
    if (is_one_of(after_word(p, span.begin), has_dialect(name) ? "," : "=,"))
        wf_fail(p, span.begin, "expected an op, but '%.*s' is followed by '%c'", WF_STR_ARG(name),
                after_word(p, span.begin));
    if (has_dialect(name) || wf_current_scope(p)->within_unknown_op || is_core_op(name))
        return;
    wf_suggestion suggestion = {.typed = name};
    wf_suggest_op_name(p->module->context, p->scratch, &suggestion);
    wf_fail(p, span.begin, "unknown op '%.*s', which names no dialect%s", WF_STR_ARG(name),
            wf_suggestion_hint(p->scratch, &suggestion, ""));
}

void wf_begin_opaque(wf_parser *p, wf_source_span name)
{
    check_name(p, name);
    wf_scope *scope = wf_current_scope(p);
    if (scope->name->code != WF_OP_OTHER) {
        /* "return" or "call", but of the dialect of the op around it. */
        wf_op_name other = {.module = p->module,
                            .full = scope->name->spelled.data,
                            .spelled = scope->name->spelled,
                            .descriptor = wf_unknown_op()};
        scope->name = wf_duplicate(p->module->arena, &other, sizeof other);
    }
    if (!scope->opaque)
        scope->opaque = WF_NEW(p->scratch, opaque);
    opaque *op = scope->opaque;
    op->brackets.lenient = scope->reading_opaque = true;
    op->settled_mentions = p->mentions.count;
    op->has_symbol = op->has_tail = op->awaits_region = false;
    scope->op_shadowed_base = p->shadowed.count;
    scan_on(p, name.end);
}

void wf_resume_opaque(wf_parser *p, wf_source_span region)
{
    scan_on(p, region.end);
}

weft_op *wf_end_opaque(wf_parser *p)
{
    wf_scope *scope = wf_current_scope(p);
    scope->reading_opaque = false;
    wf_drop_bindings(p);
    for (size_t i = scope->base.mentions; i < p->mentions.count; i++) {
        const wf_mention *mention = &p->mentions.items[i];
        const wf_term **child = &p->terms.items[mention->child];
        if (mention->is_operand && !mention->is_declared) {
            *child = wf_term_get(p->module, WF_MENTION, WF_STR("%"),
                                 WF_INTS((int64_t)wf_operand_count(p)), WF_NO_TERMS);
            WF_PUSH(p->scratch, p->operands, mention->name);
        } else {
            *child = wf_term_leaf(p->module, WF_TEXT, wf_span_text(p, mention->span));
        }
    }
    const wf_term *syntax = wf_take_raw(p, WF_TEXT, WF_NO_INTS, scope->base.raw, scope->base.terms);
    size_t bindings_end = p->bindings.count;
    weft_op *op = wf_finish_op(p, WF_FORM_OPAQUE, (wf_terms){NULL, wf_operand_count(p)},
                               (wf_terms){NULL, wf_named_result_count(p)}, NULL, NULL);
    wf_op_set_syntax(op, syntax);
    for (size_t i = scope->base.bindings; i < bindings_end; i++)
        wf_as_argument(p->bindings.items[i])->binder = op;
    return op;
}
