/* MLIR's textual pipelines:
 *
 *     list    = [element {"," element}]
 *     element = PASS ["{" options "}"] | ANCHOR "(" list ")"
 *
 * The nesting is flattened into steps, each of which remembers the anchors around it. */
#include "passes/manager/pipeline.h"

#include "passes/manager/options.h"
#include "passes/manager/registry.h"

typedef struct reader {
    wf_pipeline *pipeline;
    wf_str rest;
} reader;

bool wf_pipeline_add(wf_pipeline *pipeline, const wf_pass *pass, wf_str options,
                     const wf_anchor *anchor)
{
    const wf_option_value *values =
        wf_parse_options(&pipeline->context->reporter, pipeline->arena, pass, options);
    if (values)
        WF_PUSH(pipeline->arena, pipeline->steps, (wf_pipeline_step){pass, values, anchor});
    return values != NULL;
}

/* Also skips the spaces that follow. */
static wf_str take(reader *in, size_t length)
{
    wf_str taken = wf_str_slice(in->rest, 0, length);
    in->rest = wf_str_trim(wf_str_slice(in->rest, length, in->rest.length));
    return taken;
}

static bool skip(reader *in, const char *punctuation)
{
    bool found = wf_str_starts(in->rest, punctuation);
    if (found)
        take(in, 1);
    return found;
}

static bool expected(const reader *in, const char *what)
{
    wf_reporter *reporter = &in->pipeline->context->reporter;
    if (!in->rest.length)
        return wf_complain(reporter, "expected %s at the end of the pipeline", what);
    return wf_complain(reporter, "expected %s in the pipeline, before '%.*s'", what,
                       WF_STR_ARG(in->rest));
}

static bool parse_pass(reader *in, wf_str name, const wf_anchor *anchor)
{
    const wf_pass *pass = wf_require_pass(in->pipeline->context, in->pipeline->arena, name);
    wf_str options = WF_STR("");
    if (!pass)
        return false;
    if (skip(in, "{")) {
        options = take(in, wf_find_unquoted(in->rest, "}"));
        if (!skip(in, "}"))
            return expected(in, "'}'");
    }
    return wf_pipeline_add(in->pipeline, pass, options, anchor);
}

static bool parse_list(reader *in, const wf_anchor *anchor, unsigned depth);

static bool parse_anchored(reader *in, wf_str name, const wf_anchor *outer, unsigned depth)
{
    wf_pipeline *pipeline = in->pipeline;
    wf_reporter *reporter = &pipeline->context->reporter;
    if (wf_find_pass(pipeline->context, name))
        return wf_complain(reporter, "the options of pass '%.*s' go in braces, not parentheses",
                           WF_STR_ARG(name));
    if (!wf_str_is(name, "any") && wf_str_find(name, ".") == name.length)
        return wf_complain(reporter,
                           "'%.*s' cannot anchor a pipeline: give 'any', or the full name of an "
                           "op such as 'builtin.module' or 'func.func'",
                           WF_STR_ARG(name));
    if (depth == WF_MAX_NESTING)
        return wf_complain(reporter, "the pipeline nests more than %d deep", WF_MAX_NESTING);
    wf_anchor *anchor = WF_NEW(pipeline->arena, wf_anchor);
    *anchor = (wf_anchor){wf_str_c(pipeline->arena, name), outer};
    return parse_list(in, anchor, depth + 1) && (skip(in, ")") || expected(in, "',' or ')'"));
}

static bool parse_list(reader *in, const wf_anchor *anchor, unsigned depth)
{
    if (!in->rest.length || wf_str_starts(in->rest, ")"))
        return true;
    do {
        wf_str name = take(in, wf_find_unquoted(in->rest, ",(){} \t\n\r"));
        if (!name.length)
            return expected(in, "the name of a pass");
        if (!(skip(in, "(") ? parse_anchored(in, name, anchor, depth)
                            : parse_pass(in, name, anchor)))
            return false;
    } while (skip(in, ","));
    return true;
}

bool wf_pipeline_parse(wf_pipeline *pipeline, const char *text)
{
    reader in = {pipeline, wf_str_trim(wf_str_of(text))};
    return parse_list(&in, NULL, 0) && (!in.rest.length || expected(&in, "','"));
}
