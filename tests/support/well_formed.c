/* Each function takes one production from the front of *at, and is false if it cannot. */
#include "support/well_formed.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-"

static bool take(const char **at, const char *literal)
{
    size_t length = strlen(literal);
    bool found = strncmp(*at, literal, length) == 0;
    *at += found ? length : 0;
    return found;
}

static size_t take_any(const char **at, const char *set)
{
    const char *start = *at;
    while (**at && strchr(set, **at))
        ++*at;
    return (size_t)(*at - start);
}

static bool take_token(const char **at, const char *literal)
{
    take_any(at, " \n");
    return take(at, literal);
}

/* A code point in its shortest form, or -1. */
static int32_t take_character(const char **at)
{
    static const int32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)*at;
    int more = bytes[0] < 0x80 ? 0 : bytes[0] < 0xE0 ? 1 : bytes[0] < 0xF0 ? 2 : 3;
    if ((bytes[0] & 0xC0) == 0x80 || bytes[0] >= 0xF8)
        return -1;
    int32_t code = more ? bytes[0] & (0x3F >> more) : bytes[0];
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return -1;
        code = code << 6 | (bytes[i] & 0x3F);
    }
    *at += more + 1;
    return code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? -1 : code;
}

static bool take_string(const char **at)
{
    if (!take_token(at, "\""))
        return false;
    while (!take(at, "\"")) {
        if (take(at, "\\u")) {
            if (take_any(at, DIGITS "abcdef") < 4)
                return false;
        } else if (!take(at, "\\\"") && !take(at, "\\\\") &&
                   (**at == '\\' || take_character(at) < ' ')) {
            return false;
        }
    }
    return true;
}

static bool take_number(const char **at)
{
    take(at, "-");
    return (take(at, "0") || take_any(at, DIGITS)) && (!take(at, ".") || take_any(at, DIGITS));
}

static bool take_value(const char **at)
{
    bool is_object = take_token(at, "{");
    if (!is_object && !take(at, "["))
        return **at == '"'
                   ? take_string(at)
                   : take(at, "null") || take(at, "true") || take(at, "false") || take_number(at);
    const char *close = is_object ? "}" : "]";
    if (take_token(at, close))
        return true;
    do {
        if ((is_object && !(take_string(at) && take_token(at, ":"))) || !take_value(at))
            return false;
    } while (take_token(at, ","));
    return take(at, close);
}

const char *json_fault(const char *text)
{
    return take_value(&text) && take(&text, "\n") && !*text ? NULL : text;
}

/* Up to the character `end`. */
static bool take_xml_text(const char **at, char end)
{
    while (**at != end) {
        if (take(at, "&lt;") || take(at, "&gt;") || take(at, "&amp;") || take(at, "\n"))
            continue;
        if (take(at, "]]>"))
            return false;
        int32_t code = **at ? take_character(at) : -1;
        if (code < ' ' || code == '<' || code == '&' || code == 0xFFFE || code == 0xFFFF)
            return false;
    }
    return true;
}

static bool take_element(const char **at)
{
    const char *name = *at + 1;
    size_t length = take(at, "<") ? take_any(at, NAME_CHARACTERS) : 0;
    while (take(at, " "))
        if (!take_any(at, NAME_CHARACTERS) || !take(at, "=\"") || !take_xml_text(at, '"') ||
            !take(at, "\""))
            return false;
    if (!length || !take(at, ">"))
        return length && take(at, "/>");
    while (take_xml_text(at, '<')) {
        if (take(at, "</"))
            return strncmp(*at, name, length) == 0 && take_any(at, NAME_CHARACTERS) == length &&
                   take(at, ">");
        if (!take_element(at))
            return false;
    }
    return false;
}

const char *xml_fault(const char *text)
{
    return take_element(&text) && take(&text, "\n") && !*text ? NULL : text;
}
