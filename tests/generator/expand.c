/* Expands the templates of rules.c. The state kept here is what makes the result valid and not
 * only well formed: which values are in scope, and which aliases and resources need defining. */
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_RULE_DEPTH = 14,
    MAX_OPS_IN_BODY = 5
};

/* A value and its type, or an alias and the template that it was made from. */
typedef struct binding {
    const char *name, *meaning;
} binding;
typedef WF_VEC(binding) bindings;

/* One use of a template. Its results come into scope at its end, and its arguments in its next
 * body. */
typedef struct frame {
    bindings results, arguments;
} frame;

typedef struct expander {
    generator *g;
    wf_arena *arena;
    size_t depth, last_number;
    bindings scope, aliases;
    wf_text *block; /* the ops so far of the innermost body */
    wf_text header, footer, resources;
} expander;

static const char *expand(expander *e, frame *f, const char *template);

size_t quoted_length(const char *text)
{
    size_t length = 1;
    while (text[length] != '\'')
        length += text[length] == '\\' ? 2 : 1;
    return length + 1;
}

/* The length of the text up to the parenthesis that closes one before it. */
static size_t enclosed_length(const char *text)
{
    size_t length = 0;
    for (size_t open = 0; open || text[length] != ')';) {
        open += text[length] == '(';
        open -= text[length] == ')';
        length += text[length] == '\'' ? quoted_length(text + length) : 1;
    }
    return length;
}

/* One of the bindings with this meaning, or NULL. */
static const char *pick_binding(expander *e, const bindings *among, const char *meaning)
{
    const char *name = NULL;
    size_t seen = 0;
    WF_EACH (const binding, each, *among)
        if (strcmp(each->meaning, meaning) == 0 && one_in(e->g, ++seen))
            name = each->name;
    return name;
}

static const char *new_value(expander *e, bindings *into, const char *type)
{
    static const char *const stems[] = {"", "", "arg", "x.y_", "c-", "_"};
    const char *name = wf_format(e->arena, "%%%s%zu", PICK(e->g, stems), ++e->last_number);
    WF_PUSH(e->arena, *into, (binding){name, type});
    return name;
}

static const char *use_value(expander *e, const char *type)
{
    const char *name = pick_binding(e, &e->scope, type);
    if (name)
        return name;
    name = new_value(e, &e->scope, type);
    wf_putf(e->block, "%s = 'gen.source'() : () -> %s\n", name, type);
    return name;
}

static void bring_into_scope(expander *e, bindings *values)
{
    WF_EACH (const binding, value, *values)
        WF_PUSH(e->arena, e->scope, *value);
    values->count = 0;
}

static const char *expand_body(expander *e, frame *f, const char *terminator)
{
    wf_text block = {.arena = e->arena}, *outer_block = e->block;
    size_t outer_values = e->scope.count;
    e->block = &block;
    bring_into_scope(e, &f->arguments);
    /* Expanding an op may first add to the block the sources of its operands. */
    for (size_t count = random_below(e->g, MAX_OPS_IN_BODY + 1); count; count--)
        wf_put(&block, expand(e, f, "$(op)$(at)\n"));
    wf_put(&block, expand(e, f, terminator));
    e->scope.count = outer_values;
    e->block = outer_block;
    return wf_text_c(&block);
}

static const char *define_alias(expander *e, frame *f, char sigil, const char *template,
                                wf_text *definitions)
{
    const char *value = expand(e, f, template);
    const char *name = wf_format(e->arena, "%calias%zu", sigil, ++e->last_number);
    wf_putf(definitions, "%s = %s\n", name, value);
    return name;
}

static const char *use_alias(expander *e, frame *f, const char *sigil_and_template)
{
    const char *name = pick_binding(e, &e->aliases, sigil_and_template);
    if (name && one_in(e->g, 2))
        return name;
    name = define_alias(e, f, sigil_and_template[0], sigil_and_template + 1, &e->header);
    WF_PUSH(e->arena, e->aliases, (binding){name, sigil_and_template});
    return name;
}

static const char *define_resource(expander *e, const char *bytes)
{
    const char *key = wf_format(e->arena, "blob%zu", ++e->last_number);
    /* A blob starts with its alignment. */
    wf_putf(&e->resources, "%s%s: '0x04000000%s'", e->resources.length ? ",\n" : "", key, bytes);
    return key;
}

static const char *substitute(expander *e, const char *template, const char *a, const char *b)
{
    wf_text text = {.arena = e->arena};
    const char *number = wf_format(e->arena, "%zu", ++e->last_number);
    for (const char *c = template; *c; c++) {
        if (c[0] == '$' && c[1] != '(') {
            c++;
            wf_put(&text, *c == 'A' ? a : *c == 'B' ? b : number);
        } else {
            wf_put_char(&text, *c);
        }
    }
    return wf_text_c(&text);
}

static const char *expand_rule(expander *e, wf_str name, wf_str arguments)
{
    const rule *chosen = find_rule(name);
    if (!chosen) {
        fprintf(stderr, "generate: there is no rule '%.*s'\n", WF_STR_ARG(name));
        exit(EXIT_FAILURE);
    }
    frame f = {0};
    const char *a = expand(e, &f, wf_str_c(e->arena, wf_str_split(&arguments, '|')));
    const char *b = expand(e, &f, wf_str_c(e->arena, arguments));
    size_t choice = e->depth < MAX_RULE_DEPTH ? random_below(e->g, chosen->count) : 0;
    e->depth++;
    const char *text = expand(e, &f, substitute(e, chosen->choices[choice], a, b));
    e->depth--;
    bring_into_scope(e, &f.results);
    return text;
}

/* What is between "$(" and ")". */
static const char *expand_directive(expander *e, frame *f, wf_str directive)
{
    wf_str name = wf_str_split(&directive, ' ');
    const char *argument = wf_str_c(e->arena, directive);
    if (wf_str_is(name, "use"))
        return use_value(e, argument);
    if (wf_str_is(name, "def"))
        return new_value(e, &f->results, argument);
    if (wf_str_is(name, "arg"))
        return new_value(e, &f->arguments, argument);
    if (wf_str_is(name, "body"))
        return expand_body(e, f, argument);
    if (wf_str_is(name, "alias"))
        return use_alias(e, f, argument);
    if (wf_str_is(name, "late"))
        return define_alias(e, f, '#', argument, &e->footer);
    if (wf_str_is(name, "resource"))
        return define_resource(e, argument);
    return expand_rule(e, name, directive);
}

static const char *expand(expander *e, frame *f, const char *template)
{
    wf_text text = {.arena = e->arena};
    for (const char *start; (start = strstr(template, "$("));) {
        wf_put_bytes(&text, template, (size_t)(start - template));
        wf_str directive = {start + 2, enclosed_length(start + 2)};
        wf_put(&text, expand_directive(e, f, directive));
        template = directive.data + directive.length + 1;
    }
    wf_put(&text, template);
    return wf_text_c(&text);
}

const char *expand_file(generator *g)
{
    wf_text empty = {.arena = g->arena};
    expander e = {.g = g, .arena = g->arena, .header = empty, .footer = empty, .resources = empty};
    frame f = {0};
    expand(&e, &f, "$(alias #$(attribute))"); /* which may stay unused */
    const char *items = expand(&e, &f, "$(items)\n");
    if (e.resources.length)
        wf_putf(&e.footer, "`{-#`\ndialect_resources: {\nbuiltin: {\n%s\n}\n}\n`#-}`\n",
                wf_text_c(&e.resources));
    return wf_format(g->arena, "%s%s%s", wf_text_c(&e.header), items, wf_text_c(&e.footer));
}
