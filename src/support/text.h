/* Slices of text, and text that grows. Nothing here depends on the locale. */
#ifndef WEFT_SUPPORT_TEXT_H
#define WEFT_SUPPORT_TEXT_H

#include "support/memory.h"

#include <stdarg.h>
#include <string.h>

#define WF_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

/* Borrowed bytes, with no NUL promised after them. */
typedef struct wf_str {
    const char *data;
    size_t length;
} wf_str;

/* For a string literal, which may hold NULs. */
#define WF_STR(literal) ((wf_str){"" literal, sizeof(literal) - 1})
/* The two arguments of a "%.*s". */
#define WF_STR_ARG(str) (int)(str).length, (str).data

static inline wf_str wf_str_of(const char *text)
{
    return (wf_str){text, strlen(text)};
}

static inline wf_str wf_str_slice(wf_str str, size_t begin, size_t end)
{
    return (wf_str){str.data + begin, end - begin};
}

static inline bool wf_str_equal(wf_str a, wf_str b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool wf_str_is(wf_str str, const char *text)
{
    return wf_str_equal(str, wf_str_of(text));
}

static inline bool wf_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool wf_is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool wf_is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

extern const bool wf_word_characters[256];

/* A character that continues one of MLIR's bare identifiers. */
static inline bool wf_is_word(char c)
{
    return wf_word_characters[(unsigned char)c];
}

/* The value of a hexadecimal digit, or -1. */
int wf_hex_digit(char c);
/* Whether it is one of the words of a list that has spaces between them. */
bool wf_str_in_list(wf_str str, const char *list);
bool wf_str_starts(wf_str str, const char *prefix);
bool wf_str_ends(wf_str str, const char *suffix);
bool wf_str_is_any_case(wf_str str, const char *lower_case);
/* The index of the first match, or str.length. */
size_t wf_str_find(wf_str str, const char *needle);
wf_str wf_str_trim(wf_str str);
/* Cuts the text before the first separator, and the separator, off the front of *rest. */
wf_str wf_str_split(wf_str *rest, char separator);
/* Whether the whole is one bare identifier. */
bool wf_str_is_identifier(wf_str str);
/* The length of the valid UTF-8 character that starts str, or 0. */
size_t wf_utf8_length(wf_str str);

/* Whole-string decimal or 0x numbers; false when malformed or too large. */
bool wf_parse_unsigned(wf_str str, uint64_t *value);
bool wf_parse_int(wf_str str, int64_t *value);
/* A decimal such as 3.75 or 2.88e+02, times 1000 and rounded to nearest. */
bool wf_parse_thousandths(wf_str str, int64_t *value);

/* Keeps the candidate that `typed` is most likely a slip for. */
typedef struct wf_suggestion {
    wf_str typed;
    const char *best; /* NULL while nothing is close */
    size_t distance;
} wf_suggestion;
void wf_suggest(wf_suggestion *suggestion, const char *candidate);
/* "; did you mean 'PREFIXbest'?", or "". */
const char *wf_suggestion_hint(wf_arena *arena, const wf_suggestion *suggestion,
                               const char *prefix);

/* Start one as {.arena = arena}. */
typedef struct wf_text {
    wf_arena *arena;
    char *data;
    size_t length, capacity;
} wf_text;

void wf_text_reserve(wf_text *text, size_t extra);

static inline void wf_put_bytes(wf_text *text, const void *data, size_t length)
{
    if (length >= text->capacity - text->length)
        wf_text_reserve(text, length);
    if (length)
        memcpy(text->data + text->length, data, length);
    text->length += length;
}

static inline void wf_put_str(wf_text *text, wf_str str)
{
    wf_put_bytes(text, str.data, str.length);
}

static inline void wf_put(wf_text *text, const char *string)
{
    wf_put_bytes(text, string, strlen(string));
}

static inline void wf_put_char(wf_text *text, char c)
{
    wf_put_bytes(text, &c, 1);
}

static inline wf_str wf_text_str(const wf_text *text)
{
    return (wf_str){text->data ? text->data : "", text->length};
}

void wf_put_int(wf_text *text, int64_t value);
/* 3750 as 3.75, and 2000 as 2. */
void wf_put_thousandths(wf_text *text, int64_t value);
/* Two capital digits for each byte. */
void wf_put_hex(wf_text *text, wf_str bytes);
void wf_put_repeated(wf_text *text, char c, size_t count);
void wf_putf(wf_text *text, const char *format, ...) WF_PRINTF(2, 3);
void wf_vputf(wf_text *text, const char *format, va_list arguments) WF_PRINTF(2, 0);
/* The text so far with a NUL after it, valid until the next put. */
const char *wf_text_c(wf_text *text);

const char *wf_str_c(wf_arena *arena, wf_str str);
const char *wf_format(wf_arena *arena, const char *format, ...) WF_PRINTF(2, 3);
const char *wf_vformat(wf_arena *arena, const char *format, va_list arguments) WF_PRINTF(2, 0);

/* A figure for people: wf_grouped(1325652).text is "1,325,652", and WF_UNKNOWN is "unknown". */
typedef struct wf_figure {
    char text[32];
} wf_figure;
wf_figure wf_grouped(int64_t value);

static inline const char *wf_plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
