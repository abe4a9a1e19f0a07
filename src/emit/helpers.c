/* A helper is a paragraph. It defines the first weft_ name in it, and uses only earlier ones. */
#include "emit/helpers.h"

#include "support/map.h"

static const char *const lines[] = {
#include "helper_lines.inc"
};

/* Cuts the text up to the end of its next weft_ name. Empty if there is none. */
static wf_str next_name(wf_str *rest)
{
    size_t start = wf_str_find(*rest, "weft_"), end = start;
    while (end < rest->length && (wf_is_letter(rest->data[end]) || wf_is_digit(rest->data[end]) ||
                                  rest->data[end] == '_'))
        end++;
    wf_str name = wf_str_slice(*rest, start, end);
    *rest = wf_str_slice(*rest, end, rest->length);
    return name;
}

static void note_names(wf_map *used, wf_str code)
{
    for (wf_str name = next_name(&code); name.length; name = next_name(&code))
        *wf_map_slot(used, name) = used;
}

void wf_put_helpers(wf_text *out, wf_str code)
{
    wf_map used = {.arena = out->arena};
    WF_VEC(wf_str) chosen = {0};
    note_names(&used, code);
    for (size_t end = WF_COUNT_OF(lines), first = end; end > 0; end = first -= first > 0) {
        while (first && *lines[first - 1])
            first--;
        wf_text paragraph = {.arena = out->arena};
        for (size_t line = first; line < end; line++)
            wf_putf(&paragraph, "%s\n", lines[line]);
        wf_str rest = wf_text_str(&paragraph), name = next_name(&rest);
        if (!name.length || !wf_map_get(&used, name))
            continue;
        note_names(&used, rest);
        WF_PUSH(out->arena, chosen, wf_text_str(&paragraph));
    }
    while (chosen.count--)
        wf_putf(out, "%.*s\n", WF_STR_ARG(chosen.items[chosen.count]));
}
