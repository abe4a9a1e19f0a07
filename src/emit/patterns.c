#include "emit/patterns.h"

#define OPEN '\1'
#define CLOSE '\2'

const char *wf_hole(wf_arena *arena, int64_t value)
{
    wf_text text = {.arena = arena};
    wf_put_char(&text, OPEN);
    wf_put_int(&text, value);
    wf_put_char(&text, CLOSE);
    return wf_text_c(&text);
}

wf_pattern *wf_add_to_pattern(wf_map *patterns, const char *text)
{
    wf_arena *arena = patterns->arena;
    wf_text fixed = {.arena = arena};
    WF_VEC(int64_t) numbers = {0};
    for (wf_str rest = wf_str_of(text); rest.length;) {
        wf_put_str(&fixed, wf_str_split(&rest, OPEN));
        int64_t number;
        if (!wf_parse_int(wf_str_split(&rest, CLOSE), &number))
            continue;
        wf_put_char(&fixed, OPEN);
        WF_PUSH(arena, numbers, number);
    }
    wf_pattern *pattern = wf_map_get(patterns, wf_text_str(&fixed));
    if (!pattern) {
        pattern = WF_NEW(arena, wf_pattern);
        pattern->text = wf_text_c(&fixed);
        wf_map_add(patterns, wf_text_str(&fixed), pattern);
    }
    WF_PUSH(arena, pattern->members, WF_INTS_OF(numbers));
    return pattern;
}

/* Whether a hole always has the number of another hole, or with SIZE_MAX always one number. */
static bool follows(const wf_pattern *pattern, size_t hole, size_t other)
{
    WF_EACH (const wf_ints, member, pattern->members)
        if (member->items[hole] !=
            (other == SIZE_MAX ? pattern->members.items[0].items[hole] : member->items[other]))
            return false;
    return true;
}

void wf_settle_pattern(wf_arena *arena, wf_pattern *pattern)
{
    size_t count = pattern->members.items[0].count;
    pattern->variable_of = WF_NEW_ARRAY(arena, size_t, count);
    for (size_t hole = 0; hole < count; hole++) {
        size_t variable = follows(pattern, hole, SIZE_MAX) ? SIZE_MAX : 0;
        while (variable < pattern->variables.count &&
               !follows(pattern, hole, pattern->variables.items[variable]))
            variable++;
        if (variable == pattern->variables.count)
            WF_PUSH(arena, pattern->variables, hole);
        pattern->variable_of[hole] = variable;
    }
}

void wf_put_pattern(wf_text *out, const wf_pattern *pattern, const char *const *names)
{
    wf_str rest = wf_str_of(pattern->text);
    for (size_t hole = 0; hole < pattern->members.items[0].count; hole++) {
        wf_put_str(out, wf_str_split(&rest, OPEN));
        if (names && pattern->variable_of[hole] != SIZE_MAX)
            wf_put(out, names[pattern->variable_of[hole]]);
        else
            wf_put_int(out, pattern->members.items[0].items[hole]);
    }
    wf_put_str(out, rest);
}

void wf_put_filled(wf_text *out, const char *text)
{
    for (; *text; text++)
        if (*text != OPEN && *text != CLOSE)
            wf_put_char(out, *text);
}
