/* The helpers' source is cut into paragraphs at its empty lines. A paragraph defines the first name
 * in it that starts with weft_ or WEFT_ and that no earlier one defines. It may use only earlier
 * ones. */
#include "emit/helpers.h"

#include "support/map.h"

static const char *const lines[] = {
#include "helper_lines.inc"
};

typedef struct helper {
    wf_str text;
    bool is_used;
} helper;

static bool is_in_name(char c)
{
    return wf_is_letter(c) || wf_is_digit(c) || c == '_';
}

/* Cuts the text up to the end of its next such name. Empty if there is none. */
static wf_str next_name(wf_str *rest)
{
    while (rest->length) {
        size_t end = 0;
        while (end < rest->length && is_in_name(rest->data[end]))
            end++;
        wf_str word = wf_str_slice(*rest, 0, end);
        *rest = wf_str_slice(*rest, end ? end : 1, rest->length);
        if (wf_str_starts(word, "weft_") || wf_str_starts(word, "WEFT_"))
            return word;
    }
    return *rest;
}

static void use_helpers(const wf_map *helpers, wf_str code)
{
    for (wf_str name = next_name(&code); name.length; name = next_name(&code)) {
        helper *h = wf_map_get(helpers, name);
        if (h && !h->is_used) {
            h->is_used = true;
            use_helpers(helpers, h->text);
        }
    }
}

void wf_put_helpers(wf_text *out, wf_str code)
{
    wf_map by_name = {.arena = out->arena};
    WF_VEC(helper *) all = {0};
    for (size_t line = 0; line < WF_COUNT_OF(lines); line++) {
        wf_text text = {.arena = out->arena};
        for (; *lines[line]; line++)
            wf_putf(&text, "%s\n", lines[line]);
        wf_str rest = wf_text_str(&text), name = next_name(&rest);
        while (name.length && wf_map_get(&by_name, name))
            name = next_name(&rest);
        WF_PUSH(out->arena, all,
                wf_duplicate(out->arena, &(helper){wf_text_str(&text), false}, sizeof(helper)));
        *wf_map_slot(&by_name, name) = WF_LAST(all);
    }
    use_helpers(&by_name, code);
    WF_EACH (helper *, h, all)
        if ((*h)->is_used)
            wf_putf(out, "%.*s\n", WF_STR_ARG((*h)->text));
}
