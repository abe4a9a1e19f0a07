#include "interpreter/trial.h"

#include "support/fixture.h"

#include <inttypes.h>
#include <stdio.h>

/* A program between two passes. */
typedef struct stage {
    const char *text;
    outcome meaning;
    const char *refusal; /* from --verify-schedule, or NULL */
} stage;

static const char *schedule_refusal(weft_module *module)
{
    bool is_accepted = fixture_try_run(module, "verify-schedule");
    const char *diagnostics = fixture_diagnostics();
    return is_accepted ? NULL : diagnostics;
}

static stage examine(const trial *t, weft_module *module)
{
    stage now = {.text = fixture_print(module)};
    now.meaning = interpret(fixture_arena(), module, &t->input.device, LAND_IN_ORDER);
    now.refusal = schedule_refusal(module);
    return now;
}

/* NULL if it means the same on the machine, however its copies land. */
static const char *machine_difference(const trial *t, weft_module *module, const stage *now)
{
    static const char *const names[] = {
        [LAND_EARLY] = "early", [LAND_LATE] = "late", [LAND_STRETCHED] = "stretched"};
    landing last = strstr(now->text, "weft.async")     ? LAND_STRETCHED
                   : strstr(now->text, "weft.address") ? LAND_EARLY
                                                       : LAND_IN_ORDER;
    for (landing mode = LAND_EARLY; mode <= last; mode++) {
        outcome actual = interpret(fixture_arena(), module, &t->input.device, mode);
        const char *difference = outcome_difference(fixture_arena(), &now->meaning, &actual);
        if (difference)
            return wf_format(fixture_arena(), "with %s copies, %s", names[mode], difference);
    }
    return NULL;
}

static bool fits(const trial *t, const stage *now)
{
    return now->meaning.l1_peak <= t->input.device.l1_bytes;
}

static bool find_flaw(verdict *v, flaw kind, const char *detail)
{
    if (detail) {
        v->flaw = kind;
        v->detail = detail;
    }
    return detail != NULL;
}

static bool is_input_flawed(const trial *t, verdict *v, weft_module *module, const stage *input)
{
    const char *danger = input->meaning.fault;
    if (!danger)
        danger = machine_difference(t, module, input);
    if (input->refusal)
        return find_flaw(v, FLAW_BAD_INPUT, danger) ||
               find_flaw(v, FLAW_BAD_INPUT, t->input.has_ample_l1 ? input->refusal : NULL);
    return find_flaw(v, FLAW_MISSED_ERROR, danger) ||
           find_flaw(v, FLAW_MISSED_ERROR, fits(t, input) ? NULL : "L1 is over budget");
}

static bool is_output_flawed(const trial *t, verdict *v, weft_module *module, const stage *before,
                             const stage *after)
{
    return find_flaw(v, FLAW_VALUES,
                     outcome_difference(fixture_arena(), &before->meaning, &after->meaning)) ||
           find_flaw(v, FLAW_VALUES, machine_difference(t, module, after)) ||
           find_flaw(v, FLAW_BUDGET,
                     (fits(t, before) || !after->refusal) && !fits(t, after) ? "L1 is over budget"
                                                                             : NULL) ||
           find_flaw(v, FLAW_UNVERIFIED, before->refusal ? NULL : after->refusal);
}

/* Buffers whose total fits may still have no packing. */
static bool may_refuse(const trial *t, const char *pass, const stage *before, const char *why)
{
    return before->refusal ||
           (strcmp(pass, "allocate-l1") == 0 && !t->input.has_ample_l1 && strstr(why, "packing"));
}

/* Those that move copies may move them further when run again. */
static bool settles(const char *pass)
{
    return !wf_str_starts(wf_str_of(pass), "reorder-copies") &&
           !wf_str_starts(wf_str_of(pass), "pipeline-loops");
}

verdict judge(const trial *t)
{
    verdict v = {.remarks = "", .output = t->input.text};
    weft_module *module = fixture_try_parse(t->input.text);
    if (find_flaw(&v, FLAW_BAD_INPUT, module ? NULL : fixture_diagnostics()))
        return v;
    stage before = examine(t, module);
    if (is_input_flawed(t, &v, module, &before))
        return v;
    const char *previous = "";
    for (wf_str rest = wf_str_of(t->passes); rest.length;) {
        const char *pass = wf_str_c(fixture_arena(), wf_str_split(&rest, ','));
        bool succeeded = fixture_try_run(module, pass);
        const char *said = fixture_diagnostics();
        v.remarks = wf_format(fixture_arena(), "%s%s", v.remarks, said);
        if (!succeeded) {
            find_flaw(&v, FLAW_REFUSED, may_refuse(t, pass, &before, said) ? NULL : said);
            return v;
        }
        stage after = examine(t, module);
        bool changed = strcmp(before.text, after.text) != 0;
        v.output = after.text;
        v.changes += changed;
        if (is_output_flawed(t, &v, module, &before, &after) ||
            find_flaw(&v, FLAW_UNSETTLED,
                      changed && settles(pass) && !strcmp(pass, previous) ? pass : NULL))
            return v;
        before = after;
        previous = pass;
    }
    if (v.changes && !fixture_try_parse(v.output))
        find_flaw(&v, FLAW_UNVERIFIED, fixture_diagnostics());
    return v;
}

static const char *without(const char *text, const char *begin, const char *end)
{
    return wf_format(fixture_arena(), "%.*s%s", (int)(begin - text), text, end);
}

/* The end of the op that starts at this line, with any region that it opens. */
static const char *end_of_op(const char *line)
{
    for (int depth = 0; *line; line++) {
        depth += (*line == '{') - (*line == '}');
        if (*line == '\n' && depth <= 0)
            return line + 1;
    }
    return line;
}

/* Without the start of an error's message to go by, a refusal would shrink to any other. */
static bool fails_alike(const trial *t, const verdict *wanted)
{
    verdict found = judge(t);
    if (found.flaw != wanted->flaw)
        return false;
    const char *one = strstr(found.detail, "error: "), *other = strstr(wanted->detail, "error: ");
    return one && other ? strncmp(one, other, 24) == 0 : one == other;
}

static bool drop_ops(trial *t, const verdict *wanted)
{
    bool dropped = false;
    for (size_t at = strlen(t->input.text); at-- > 1;) {
        const char *text = t->input.text;
        if (text[at - 1] != '\n')
            continue;
        trial smaller = *t;
        smaller.input.text = without(text, text + at, end_of_op(text + at));
        if (fails_alike(&smaller, wanted)) {
            *t = smaller;
            dropped = true;
        }
    }
    return dropped;
}

static bool drop_pass(trial *t, const verdict *wanted)
{
    for (wf_str rest = wf_str_of(t->passes); rest.length;) {
        const char *begin = wf_str_split(&rest, ',').data;
        trial smaller = *t;
        smaller.passes = rest.length ? without(t->passes, begin, rest.data)
                                     : without(t->passes, begin - (begin > t->passes), "");
        if (fails_alike(&smaller, wanted)) {
            *t = smaller;
            return true;
        }
    }
    return false;
}

trial shrink(trial t)
{
    verdict wanted = judge(&t);
    while (wanted.flaw != FLAW_NONE && (drop_pass(&t, &wanted) || drop_ops(&t, &wanted)))
        continue;
    return t;
}

void print_failure(const trial *t)
{
    trial small = shrink(*t);
    verdict v = judge(&small);
    fprintf(stderr, "Seed %" PRIu64 " fails '%s': %s\n", t->seed, t->passes, v.detail);
    fprintf(stderr, "// weft-opt --pass-pipeline='builtin.module(%s)'\n%s", small.passes,
            small.input.text);
    if (v.changes)
        fprintf(stderr, "// gives\n%s", v.output);
}
