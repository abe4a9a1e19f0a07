/* Turns expanded templates into MLIR text. A third of the files are spaced as a printer would do
 * it. In the others, a gap may be anything that MLIR skips, may appear beside any bracket or
 * comma, and may vanish where no two tokens would join. */
#include "generator.h"

#include <stdio.h>

enum {
    ODD_GAP_ODDS = 12
};

typedef struct layout {
    generator *g;
    bool odd;
    int indent;
} layout;

static bool is_among(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool chooses_oddly(layout *l)
{
    return l->odd && one_in(l->g, ODD_GAP_ODDS);
}

static void print_odd_gap(layout *l, bool may_break)
{
    static const char *const within_line[] = {" ", "   ", "\t"};
    static const char *const breaks[] = {"\n", "\n\n      ", " // a } comment \" with ( %0\n",
                                         "\r\n", " //\n"};
    fputs(may_break && one_in(l->g, 3) ? PICK(l->g, breaks) : PICK(l->g, within_line), stdout);
}

/* `at` is a space or a tilde, with text on both sides. */
static void print_gap(layout *l, const char *at)
{
    static const char separators[] = ",:=()[]{}";
    if (!chooses_oddly(l))
        putchar(' ');
    else if (!(is_among(at[-1], separators) || is_among(at[1], separators)) || one_in(l->g, 2))
        print_odd_gap(l, *at == ' ');
}

static void print_line_end(layout *l, char next)
{
    if (chooses_oddly(l))
        print_odd_gap(l, true);
    printf("\n%*s", 2 * (l->indent - is_among(next, "}^")), "");
}

static void print_punctuation(layout *l, const char *at)
{
    bool half_of_token = (*at == '>' && at[-1] == '-') || at[1] == '=';
    if (!half_of_token && chooses_oddly(l))
        print_odd_gap(l, true);
    putchar(*at);
    if (!half_of_token && chooses_oddly(l))
        print_odd_gap(l, true);
    l->indent += (*at == '{') - (*at == '}');
}

static void print_verbatim(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (text[i] != '`')
            putchar(text[i] == '\'' ? '"' : text[i]);
}

void print_laid_out(generator *g, const char *text)
{
    layout l = {.g = g, .odd = !one_in(g, 3)};
    while (*text) {
        size_t length = *text == '\''  ? quoted_length(text)
                        : *text == '`' ? strcspn(text + 1, "`") + 2
                                       : 1;
        if (is_among(*text, " ~"))
            print_gap(&l, text);
        else if (*text == '\n')
            print_line_end(&l, text[1]);
        else if (is_among(*text, ",()[]{}<>"))
            print_punctuation(&l, text);
        else
            print_verbatim(text, length);
        text += length;
    }
}
