/* A plan in stripes repeats a few calls many times, with other addresses. Such a run becomes a
 * table with a row for each call: the number of its case, and then the numbers that vary.
 *
 *     for (const uint8_t *step = steps; step < steps + 58;)
 *         switch (*step++) {
 *         case 0: conv(l1 + (512 + 96 * step[0]), ...); step += 1; break; */
#include "emit/statements.h"

enum {
    LEAST_REPEATS = 12 /* of steps like an earlier one, for which a table pays */
};

/* ---- Kernels ---- */

static void put_kernel(wf_text *out, wf_pattern *pattern)
{
    const wf_kernel_label *label = pattern->user;
    wf_text text = {.arena = out->arena};
    const char **names = WF_NEW_ARRAY(out->arena, const char *, pattern->variables.count);
    for (size_t i = 0; i < pattern->variables.count; i++)
        names[i] = wf_format(out->arena, "n%zu", i);
    wf_put_pattern(&text, pattern, names);
    wf_str body = wf_text_str(&text), parameters = wf_str_split(&body, '\n');
    wf_putf(out, "/* %s%s */\nWEFT_KERNEL void %s(%.*s", label->comment,
            pattern->variables.count ? ", and other sizes" : "", label->name,
            WF_STR_ARG(parameters));
    for (size_t i = 0; i < pattern->variables.count; i++)
        wf_putf(out, ", ptrdiff_t %s", names[i]);
    wf_put(out, ")\n{\n");
    wf_put_str(out, body);
    wf_put(out, "}\n\n");
}

void wf_put_kernels(wf_text *out, const wf_c_statements *statements)
{
    WF_EACH (const wf_c_statement, statement, statements->all) {
        wf_pattern *pattern = statement->kernel ? statement->kernel->pattern : NULL;
        wf_kernel_label *label = pattern ? pattern->user : NULL;
        if (!label || label->is_defined)
            continue;
        wf_settle_pattern(out->arena, pattern);
        label->is_defined = true;
        put_kernel(out, pattern);
    }
}

/* ---- Steps ---- */

typedef struct step {
    const wf_c_statement *statement;
    const char *text;
    wf_pattern *pattern;
    size_t member;
} step;

/* One variable of a case is base + unit * its item in the table. */
typedef struct column {
    int64_t base, unit;
} column;

typedef struct table_case {
    const step *first;
    size_t number;
    column *columns;
} table_case;

static const char *text_of(wf_arena *arena, const wf_c_statement *statement)
{
    if (!statement->kernel)
        return statement->text;
    const wf_pattern *pattern = statement->kernel->pattern;
    wf_text text = {.arena = arena};
    wf_putf(&text, "%s(%s", ((const wf_kernel_label *)pattern->user)->name, statement->text);
    WF_EACH (const size_t, hole, pattern->variables)
        wf_putf(&text, ", %s",
                wf_hole(arena, pattern->members.items[statement->kernel->member].items[*hole]));
    wf_put(&text, ");");
    return wf_text_c(&text);
}

static void indent(wf_text *out, size_t depth)
{
    wf_put_repeated(out, ' ', 4 * depth);
}

static void end_line(wf_text *out, const wf_c_statement *statement)
{
    if (statement->comment)
        wf_putf(out, " /* %s */", statement->comment);
    wf_put_char(out, '\n');
}

static int64_t item_of(const step *s, size_t variable)
{
    const column *c = &((const table_case *)s->pattern->user)->columns[variable];
    return (s->pattern->members.items[s->member].items[s->pattern->variables.items[variable]] -
            c->base) /
           c->unit;
}

static table_case *case_for(wf_arena *arena, const step *first, size_t number)
{
    wf_pattern *pattern = first->pattern;
    wf_settle_pattern(arena, pattern);
    table_case *c = pattern->user = WF_NEW(arena, table_case);
    *c = (table_case){first, number, WF_NEW_ARRAY(arena, column, pattern->variables.count)};
    for (size_t i = 0; i < pattern->variables.count; i++) {
        size_t hole = pattern->variables.items[i];
        c->columns[i].base = INT64_MAX;
        WF_EACH (const wf_ints, member, pattern->members)
            c->columns[i].base = wf_min(c->columns[i].base, member->items[hole]);
        WF_EACH (const wf_ints, member, pattern->members)
            c->columns[i].unit =
                wf_gcd(c->columns[i].unit, member->items[hole] - c->columns[i].base);
    }
    return c;
}

static void put_case(wf_text *out, const table_case *c)
{
    const wf_pattern *pattern = c->first->pattern;
    size_t depth = c->first->statement->depth + 1, count = pattern->variables.count;
    const char **names = WF_NEW_ARRAY(out->arena, const char *, count);
    for (size_t i = 0; i < count; i++) {
        column own = c->columns[i];
        names[i] = own.unit == 1 ? wf_format(out->arena, "(ptrdiff_t)step[%zu]", i)
                                 : wf_format(out->arena, "(ptrdiff_t)step[%zu] * %lld", i,
                                             (long long)own.unit);
        names[i] = own.base ? wf_format(out->arena, "(%lld + %s)", (long long)own.base, names[i])
                            : names[i];
    }
    indent(out, depth);
    wf_putf(out, "case %zu:", c->number);
    end_line(out, c->first->statement);
    indent(out, depth + 1);
    wf_put_pattern(out, pattern, names);
    wf_put_char(out, '\n');
    indent(out, depth + 1);
    wf_put(out, count ? wf_format(out->arena, "step += %zu;\n%*sbreak;\n", count,
                                  4 * (int)(depth + 1), "")
                      : "break;\n");
}

static void put_table(wf_text *out, const step *steps, size_t count, size_t number)
{
    wf_arena *arena = out->arena;
    WF_VEC(const table_case *) cases = {0};
    wf_text rows = {.arena = arena};
    size_t depth = steps->statement->depth, items = 0, line = 0;
    int64_t largest = 0;
    for (const step *s = steps; s < steps + count; s++) {
        if (!s->pattern->user)
            WF_PUSH(arena, cases, case_for(arena, s, cases.count));
        if (s == steps || rows.length - line > 80) {
            wf_put_char(&rows, '\n');
            line = rows.length;
            indent(&rows, depth + 1);
        }
        for (size_t i = 0; i <= s->pattern->variables.count; i++, items++) {
            int64_t item =
                i ? item_of(s, i - 1) : (int64_t)((const table_case *)s->pattern->user)->number;
            largest = wf_max(largest, item);
            wf_put(&rows, i || rows.data[rows.length - 1] == ' ' ? "" : " ");
            wf_put_int(&rows, item);
            wf_put_char(&rows, ',');
        }
    }
    const char *type = largest <= UINT8_MAX    ? "uint8_t"
                       : largest <= UINT16_MAX ? "uint16_t"
                       : largest <= UINT32_MAX ? "uint32_t"
                                               : "int64_t";
    indent(out, depth);
    wf_putf(out, "static const %s steps%zu[] = {%s};\n", type, number, wf_text_c(&rows));
    indent(out, depth);
    wf_putf(out,
            "for (const %s *step = steps%zu; step < steps%zu + %zu;) {\n%*sswitch (*step++) {\n",
            type, number, number, items, 4 * (int)(depth + 1), "");
    WF_EACH (const table_case *, c, cases)
        put_case(out, *c);
    wf_putf(out, "%*s}\n%*s}\n", 4 * (int)(depth + 1), "", 4 * (int)depth, "");
}

/* A table takes all the steps from one to the last that is like it, or like any step between. */
static void put_steps(wf_text *out, step *steps, size_t count, size_t *tables)
{
    wf_map patterns = {.arena = out->arena};
    for (size_t i = 0; i < count; i++) {
        step *s = &steps[i];
        s->pattern = wf_add_to_pattern(&patterns, s->text);
        s->member = s->pattern->members.count - 1;
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t missing = 0, repeats = 0;
        do {
            const step *s = &steps[end++];
            missing = s->member ? missing - 1 : missing + s->pattern->members.count - 1;
            repeats += s->member > 0;
        } while (missing);
        if (repeats >= LEAST_REPEATS && 2 * repeats >= end - first) {
            put_table(out, steps + first, end - first, (*tables)++);
            continue;
        }
        for (const step *s = steps + first; s < steps + end; s++) {
            indent(out, s->statement->depth);
            wf_put_filled(out, s->text);
            end_line(out, s->statement);
        }
    }
}

void wf_put_statements(wf_text *out, const wf_c_statements *statements)
{
    WF_VEC(step) steps = {0};
    size_t tables = 0;
    WF_EACH (const wf_c_statement, statement, statements->all) {
        if (statement->is_for_queue && !statements->has_copies)
            continue;
        if (statement->is_step) {
            WF_PUSH(out->arena, steps, (step){statement, text_of(out->arena, statement), NULL, 0});
            continue;
        }
        put_steps(out, steps.items, steps.count, &tables);
        steps.count = 0;
        indent(out, statement->depth);
        wf_put_filled(out, statement->text);
        end_line(out, statement);
        if (statement->declares && !wf_map_get(&statements->used, wf_str_of(statement->declares)))
            wf_putf(out, "%*s(void)%s;\n", 4 * (int)statement->depth, "", statement->declares);
    }
    put_steps(out, steps.items, steps.count, &tables);
}
