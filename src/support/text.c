#include "support/text.h"

#include "support/checked.h"

#include <stdio.h>

#define TWO(c) [(c)] = true, [(c) + 1] = true
#define TEN(c) TWO(c), TWO((c) + 2), TWO((c) + 4), TWO((c) + 6), TWO((c) + 8)
#define ALPHABET(a) TEN(a), TEN((a) + 10), TWO((a) + 20), TWO((a) + 22), TWO((a) + 24)

const bool wf_word_characters[256] = {
    TEN('0'), ALPHABET('A'), ALPHABET('a'), ['_'] = true, ['.'] = true, ['$'] = true};

int wf_hex_digit(char c)
{
    if (wf_is_digit(c))
        return c - '0';
    int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

bool wf_str_in_list(wf_str str, const char *list)
{
    for (wf_str rest = wf_str_of(list); rest.length;)
        if (wf_str_equal(wf_str_split(&rest, ' '), str))
            return true;
    return false;
}

bool wf_str_starts(wf_str str, const char *prefix)
{
    size_t length = strlen(prefix);
    return str.length >= length && wf_str_is(wf_str_slice(str, 0, length), prefix);
}

bool wf_str_ends(wf_str str, const char *suffix)
{
    size_t length = strlen(suffix);
    return str.length >= length &&
           wf_str_is(wf_str_slice(str, str.length - length, str.length), suffix);
}

bool wf_str_is_any_case(wf_str str, const char *lower_case)
{
    if (str.length != strlen(lower_case))
        return false;
    for (size_t i = 0; i < str.length; i++)
        if ((wf_is_letter(str.data[i]) ? str.data[i] | 0x20 : str.data[i]) != lower_case[i])
            return false;
    return true;
}

size_t wf_str_find(wf_str str, const char *needle)
{
    size_t length = strlen(needle);
    for (size_t i = 0; i + length <= str.length; i++)
        if (str.data[i] == needle[0] && memcmp(str.data + i, needle, length) == 0)
            return i;
    return str.length;
}

wf_str wf_str_trim(wf_str str)
{
    while (str.length && wf_is_space(str.data[0]))
        str = wf_str_slice(str, 1, str.length);
    while (str.length && wf_is_space(str.data[str.length - 1]))
        str.length--;
    return str;
}

wf_str wf_str_split(wf_str *rest, char separator)
{
    const char *found = rest->length ? memchr(rest->data, separator, rest->length) : NULL;
    wf_str head = {rest->data, found ? (size_t)(found - rest->data) : rest->length};
    *rest = wf_str_slice(*rest, head.length + (found != NULL), rest->length);
    return head;
}

bool wf_str_is_identifier(wf_str str)
{
    if (!str.length || !(wf_is_letter(str.data[0]) || str.data[0] == '_'))
        return false;
    for (size_t i = 1; i < str.length; i++)
        if (!wf_is_word(str.data[i]))
            return false;
    return true;
}

size_t wf_utf8_length(wf_str str)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned char first = (unsigned char)str.data[0];
    if (first < 0x80)
        return 1;
    size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
    if (first < 0xc0 || first > 0xf7 || str.length < length)
        return 0;
    uint32_t code = first & (0xffU >> (length + 1));
    for (size_t i = 1; i < length; i++) {
        if (((unsigned char)str.data[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | ((unsigned char)str.data[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code < 0xe000;
    return code < least[length] || code > 0x10ffff || surrogate ? 0 : length;
}

bool wf_parse_unsigned(wf_str str, uint64_t *value)
{
    int base = str.length > 2 && wf_str_starts(str, "0x") ? 16 : 10;
    *value = 0;
    for (size_t i = base == 16 ? 2 : 0; i < str.length; i++) {
        int digit = wf_hex_digit(str.data[i]);
        if (digit < 0 || digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return str.length > 0;
}

bool wf_parse_int(wf_str str, int64_t *value)
{
    bool negative = str.length && str.data[0] == '-';
    uint64_t magnitude;
    if (!wf_parse_unsigned(wf_str_slice(str, negative, str.length), &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + negative)
        return false;
    *value = (int64_t)(negative ? 0 - magnitude : magnitude);
    return true;
}

bool wf_parse_thousandths(wf_str str, int64_t *value)
{
    int64_t digits = 0, exponent = 3, written = 0;
    bool in_fraction = false;
    size_t i = 0;
    for (; i < str.length && (str.data[i] | 0x20) != 'e'; i++) {
        if (str.data[i] == '.' && !in_fraction && i > 0) {
            in_fraction = true;
        } else if (!wf_is_digit(str.data[i])) {
            return false;
        } else if (digits < INT64_MAX / 100) {
            digits = digits * 10 + (str.data[i] - '0');
            exponent -= in_fraction;
        } else {
            exponent += !in_fraction;
        }
    }
    if (i < str.length) {
        size_t first = i + 1 + (i + 1 < str.length && str.data[i + 1] == '+');
        if (!wf_parse_int(wf_str_slice(str, first, str.length), &written) || written < -400 ||
            written > 400)
            return false;
    }
    for (exponent += written; exponent > 0; exponent--)
        digits = wf_mul(digits, 10);
    for (; exponent < 0; exponent++)
        digits = (digits + (exponent == -1 ? 5 : 0)) / 10;
    *value = digits;
    return i > 0 && digits != WF_UNKNOWN;
}

enum {
    LONGEST_SUGGESTION = 63
};

static size_t edit_distance(wf_str a, wf_str b)
{
    size_t row[LONGEST_SUGGESTION + 1];
    for (size_t j = 0; j <= b.length; j++)
        row[j] = j;
    for (size_t i = 0; i < a.length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= b.length; j++) {
            size_t replaced = diagonal + (a.data[i] != b.data[j - 1]);
            size_t shifted = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < shifted ? replaced : shifted;
        }
    }
    return row[b.length];
}

void wf_suggest(wf_suggestion *suggestion, const char *candidate)
{
    wf_str typed = suggestion->typed, other = wf_str_of(candidate);
    if (typed.length > LONGEST_SUGGESTION || other.length > LONGEST_SUGGESTION)
        return;
    size_t distance = edit_distance(typed, other);
    bool abbreviates = typed.length >= 3 && distance + typed.length == other.length;
    if ((abbreviates || distance <= 1 + typed.length / 3) &&
        (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *wf_suggestion_hint(wf_arena *arena, const wf_suggestion *suggestion, const char *prefix)
{
    return suggestion->best ? wf_format(arena, "; did you mean '%s%s'?", prefix, suggestion->best)
                            : "";
}

void wf_text_reserve(wf_text *text, size_t extra)
{
    if (extra < text->capacity - text->length)
        return;
    /* The slack spares a huge constant being copied again for the few bytes after it. */
    size_t needed = text->length + extra + extra / 8 + 64, doubled = 2 * text->capacity;
    size_t capacity = needed > doubled ? needed : doubled;
    char *data = wf_alloc(text->arena, capacity);
    if (text->length)
        memcpy(data, text->data, text->length);
    text->data = data;
    text->capacity = capacity;
}

/* Writes backwards from `end`, and returns the first character. */
static char *spell_int(char *end, int64_t value, bool grouped)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    int digits = 0;
    do {
        if (grouped && digits && digits % 3 == 0)
            *--end = ',';
        *--end = (char)('0' + magnitude % 10);
        digits++;
        magnitude /= 10;
    } while (magnitude);
    if (value < 0)
        *--end = '-';
    return end;
}

void wf_put_int(wf_text *text, int64_t value)
{
    char buffer[24], *end = buffer + sizeof buffer;
    const char *first = spell_int(end, value, false);
    wf_put_bytes(text, first, (size_t)(end - first));
}

wf_figure wf_grouped(int64_t value)
{
    wf_figure figure = {"unknown"};
    if (value != WF_UNKNOWN) {
        char buffer[sizeof figure.text] = {0};
        const char *first = spell_int(buffer + sizeof buffer - 1, value, true);
        memcpy(figure.text, first, strlen(first) + 1);
    }
    return figure;
}

void wf_put_thousandths(wf_text *text, int64_t value)
{
    wf_put_int(text, value / 1000);
    if (value % 1000) {
        wf_putf(text, ".%03d", (int)(value % 1000));
        while (text->data[text->length - 1] == '0')
            text->length--;
    }
}

void wf_put_hex(wf_text *text, wf_str bytes)
{
    static const char digits[] = "0123456789ABCDEF";
    wf_text_reserve(text, 2 * bytes.length);
    char *next = text->data + text->length;
    for (size_t i = 0; i < bytes.length; i++) {
        *next++ = digits[(unsigned char)bytes.data[i] >> 4];
        *next++ = digits[bytes.data[i] & 15];
    }
    text->length += 2 * bytes.length;
}

void wf_put_repeated(wf_text *text, char c, size_t count)
{
    wf_text_reserve(text, count);
    memset(text->data + text->length, c, count);
    text->length += count;
}

void wf_vputf(wf_text *text, const char *format, va_list arguments)
{
    va_list again;
    wf_text_reserve(text, 0);
    va_copy(again, arguments);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(text->data + text->length, room, format, again);
    va_end(again);
    if (length < 0)
        return;
    if ((size_t)length >= room) {
        wf_text_reserve(text, (size_t)length);
        (void)vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    }
    text->length += (size_t)length;
}

void wf_putf(wf_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(text, format, arguments);
    va_end(arguments);
}

const char *wf_text_c(wf_text *text)
{
    wf_text_reserve(text, 0);
    text->data[text->length] = '\0';
    return text->data;
}

const char *wf_str_c(wf_arena *arena, wf_str str)
{
    char *copy = wf_alloc(arena, str.length + 1);
    if (str.length)
        memcpy(copy, str.data, str.length);
    copy[str.length] = '\0';
    return copy;
}

const char *wf_vformat(wf_arena *arena, const char *format, va_list arguments)
{
    wf_text text = {.arena = arena};
    wf_vputf(&text, format, arguments);
    return wf_text_c(&text);
}

const char *wf_format(wf_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = wf_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
