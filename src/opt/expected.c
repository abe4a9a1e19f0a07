/* The comments are those of mlir-opt:
 *
 *     // expected-SEVERITY[-re] [@+N | @-N | @above | @below | @unknown] {{text}}
 *
 * The text must occur in the message. With -re, it may hold regular expressions in {{...}}.
 * @above and @below name the nearest line that has no such comment itself. */
#include "opt/expected.h"

#include "api/api.h"

#include <regex.h>

typedef struct wf_expectation {
    weft_severity severity;
    int64_t line; /* 0 for a diagnostic with no place */
    bool below;   /* the line is yet to be found */
    bool met;
    uint32_t offset;
    const char *text, *pattern; /* the pattern is NULL without -re */
    struct wf_expectation *next_on_line;
} expectation;

static bool skip(wf_str *rest, const char *word)
{
    bool found = wf_str_starts(*rest, word);
    if (found)
        *rest = wf_str_slice(*rest, strlen(word), rest->length);
    return found;
}

/* Cuts off the text before `mark`, which is all of it if there is no mark. */
static wf_str take_until(wf_str *rest, const char *mark)
{
    wf_str taken = wf_str_slice(*rest, 0, wf_str_find(*rest, mark));
    *rest = wf_str_slice(*rest, taken.length, rest->length);
    return taken;
}

/* NULL if a {{ is not closed. */
static const char *to_pattern(wf_arena *arena, wf_str text)
{
    wf_text pattern = {.arena = arena};
    while (text.length) {
        wf_str literal = take_until(&text, "{{");
        for (size_t i = 0; i < literal.length; i++) {
            if (strchr(".[\\()*+?{|^$", literal.data[i]))
                wf_put_char(&pattern, '\\');
            wf_put_char(&pattern, literal.data[i]);
        }
        if (!skip(&text, "{{"))
            break;
        wf_str regex = take_until(&text, "}}");
        if (!skip(&text, "}}"))
            return NULL;
        while (skip(&text, "}")) /* the first belonged to a bound, as in {{a{2}}} */
            regex.length++;
        wf_putf(&pattern, "(%.*s)", WF_STR_ARG(regex));
    }
    return wf_text_c(&pattern);
}

/* Returns regcomp's or regexec's code. The compiled form lives outside the arenas, so it is not
 * kept across anything that may run out of memory. */
static int search(wf_arena *arena, const char *pattern, const char *message)
{
    regex_t regex;
    int code = regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB);
    if (!code) {
        code = regexec(&regex, message, 0, NULL, 0);
        regfree(&regex);
    }
    if (code == REG_ESPACE)
        wf_out_of_memory(wf_arena_heap(arena));
    return code;
}

static bool is_valid_pattern(wf_arena *arena, const char *pattern)
{
    int code = pattern ? search(arena, pattern, "") : REG_BADPAT;
    return code == 0 || code == REG_NOMATCH;
}

static bool read_place(wf_str place, int64_t last_plain_line, expectation *wanted)
{
    wanted->below = wf_str_is(place, "@below");
    if (!place.length || wanted->below)
        return true;
    if (wf_str_is(place, "@above") || wf_str_is(place, "@unknown")) {
        wanted->line = wf_str_is(place, "@above") ? last_plain_line : 0;
        return true;
    }
    bool up = skip(&place, "@-");
    uint64_t distance;
    if (!(up || skip(&place, "@+")) || !wf_parse_unsigned(place, &distance) || distance > INT32_MAX)
        return false;
    wanted->line += up ? -(int64_t)distance : (int64_t)distance;
    return true;
}

/* Reads what follows "expected-SEVERITY". Returns what is wrong with it, or NULL. */
static const char *read_details(wf_arena *arena, wf_str rest, int64_t last_plain_line,
                                expectation *wanted)
{
    bool is_regex = skip(&rest, "-re");
    if (!read_place(wf_str_trim(take_until(&rest, "{{")), last_plain_line, wanted))
        return "expected '@+N', '@-N', '@above', '@below', '@unknown' or nothing before '{{'";
    skip(&rest, "{{");
    while (rest.length && !wf_str_ends(rest, "}}"))
        rest.length--;
    if (!rest.length)
        return "expected '}}' at the end of the text";
    rest.length -= 2;
    wanted->text = wf_str_c(arena, rest);
    if (!is_regex)
        return NULL;
    wanted->pattern = to_pattern(arena, rest);
    return is_valid_pattern(arena, wanted->pattern) ? NULL : "invalid regular expression";
}

/* Moves *rest past the "expected-SEVERITY" of a comment, and returns where that starts, or NULL. */
static const char *find_directive(wf_str *rest, weft_severity *severity)
{
    take_until(rest, "//");
    while (take_until(rest, "expected-"), rest->length) {
        const char *start = rest->data;
        skip(rest, "expected-");
        for (*severity = WEFT_SEVERITY_ERROR; *severity <= WEFT_SEVERITY_NOTE; ++*severity)
            if (skip(rest, wf_severity_name(*severity)))
                return wf_str_find(*rest, "{{") < rest->length ? start : NULL;
    }
    return NULL;
}

/* Whether the line holds an expectation. */
static bool read_line(wf_expectations *all, wf_str line, int64_t number, int64_t last_plain_line)
{
    expectation wanted = {.line = number};
    const char *start = find_directive(&line, &wanted.severity);
    if (!start)
        return false;
    wanted.offset = (uint32_t)(start - all->source->text);
    const char *fault = read_details(all->arena, line, last_plain_line, &wanted);
    if (fault)
        wf_report(all->reporter, WEFT_SEVERITY_ERROR, all->source, wanted.offset, "%s", fault);
    else
        WF_PUSH(all->arena, all->list, wanted);
    return true;
}

wf_expectations *wf_expectations_read(wf_arena *arena, wf_reporter *reporter, wf_source *source)
{
    wf_expectations *all = WF_NEW(arena, wf_expectations);
    *all = (wf_expectations){
        .arena = arena, .reporter = reporter, .source = source, .by_line.arena = arena};
    wf_str rest = {source->text, source->length};
    size_t placed = 0;
    for (int64_t number = 1, last_plain_line = -1; rest.length; number++) {
        if (read_line(all, wf_str_split(&rest, '\n'), number, last_plain_line))
            continue;
        last_plain_line = number;
        for (; placed < all->list.count; placed++)
            if (all->list.items[placed].below)
                all->list.items[placed].line = number;
    }
    for (size_t i = all->list.count; i--;) {
        expectation *wanted = &all->list.items[i];
        void **first = wf_map_slot(&all->by_line, WF_KEY(wanted->line));
        wanted->next_on_line = *first;
        *first = wanted;
        all->wants_remarks |= wanted->severity == WEFT_SEVERITY_REMARK;
    }
    return all;
}

static bool describes(wf_arena *arena, const expectation *wanted, const weft_diagnostic *diagnostic)
{
    if (wanted->severity != diagnostic->severity)
        return false;
    if (wanted->pattern)
        return search(arena, wanted->pattern, diagnostic->message) == 0;
    return strstr(diagnostic->message, wanted->text) != NULL;
}

/* Each diagnostic meets one expectation, so two alike need two diagnostics. A repeat of one that
 * has been met is no mismatch. */
static void match(wf_expectations *all, const weft_diagnostic *diagnostic)
{
    bool in_input = diagnostic->file && strcmp(diagnostic->file, all->source->name) == 0;
    int64_t line = in_input ? diagnostic->position.line : 0;
    bool repeats = false;
    for (expectation *wanted = wf_map_get(&all->by_line, WF_KEY(line)); wanted;
         wanted = wanted->next_on_line) {
        if (!describes(all->arena, wanted, diagnostic))
            continue;
        repeats = wanted->met;
        wanted->met = true;
        if (!repeats)
            return;
    }
    if (repeats || all->ignores_others)
        return;
    weft_diagnostic unexpected = *diagnostic;
    unexpected.severity = WEFT_SEVERITY_ERROR;
    unexpected.message = wf_format(all->arena, "unexpected %s: %s",
                                   wf_severity_name(diagnostic->severity), diagnostic->message);
    wf_deliver(all->reporter, &unexpected);
}

/* A handler may be called from within a user's pass, so no jump may leave it. */
void wf_expectations_match(void *expectations, const weft_diagnostic *diagnostic)
{
    wf_expectations *all = expectations;
    wf_guard guard;
    wf_guard_enter(&guard, all->reporter->heap);
    if (setjmp(guard.target)) {
        wf_report_no_memory(all->reporter);
        return;
    }
    match(all, diagnostic);
    wf_guard_leave(&guard);
}

void wf_expectations_finish(wf_expectations *expectations)
{
    WF_EACH (const expectation, wanted, expectations->list)
        if (!wanted->met)
            wf_report(expectations->reporter, WEFT_SEVERITY_ERROR, expectations->source,
                      wanted->offset, "expected %s \"%s\" was not produced",
                      wf_severity_name(wanted->severity), wanted->text);
}
