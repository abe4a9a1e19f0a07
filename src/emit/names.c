#include "emit/names.h"

enum {
    LONGEST_HINT = 40,
    LONGEST_COMMENT = 400
};

const char *wf_c_name(wf_map *taken, const char *prefix, wf_str hint)
{
    wf_text name = {.arena = taken->arena};
    wf_put(&name, prefix);
    for (size_t i = 0; i < hint.length && i < LONGEST_HINT; i++)
        if (wf_is_letter(hint.data[i]) || wf_is_digit(hint.data[i]))
            wf_put_char(&name, hint.data[i]);
        else if (name.length && name.data[name.length - 1] != '_')
            wf_put_char(&name, '_');
    void **slot = wf_map_slot(taken, wf_text_str(&name));
    size_t length = name.length;
    int64_t *uses = *slot ? *slot : WF_NEW(taken->arena, int64_t);
    while (*slot) {
        name.length = length;
        wf_put(&name, "_");
        wf_put_int(&name, ++*uses);
        slot = wf_map_slot(taken, wf_text_str(&name));
    }
    *slot = uses;
    return wf_text_c(&name);
}

const char *wf_comment_text(wf_arena *arena, const char *text)
{
    wf_text safe = {.arena = arena};
    char last = ' ';
    for (; *text && safe.length < LONGEST_COMMENT; text++) {
        /* Two question marks may start a trigraph. */
        bool is_unsafe = *text < ' ' || *text > '~' || *text == '\\' || *text == '*' ||
                         (*text == '?' && last == '?');
        last = (char)(is_unsafe ? '_' : *text);
        wf_put_char(&safe, last);
    }
    wf_put(&safe, *text ? "..." : "");
    return wf_text_c(&safe);
}
