/* The opt tool's command line. */
#ifndef WEFT_OPT_FLAGS_H
#define WEFT_OPT_FLAGS_H

#include "ir/print.h"
#include "passes/manager/pipeline.h"

/* The passes before or after which the IR is dumped. */
typedef struct wf_dump_points {
    bool all;
    bool only_changed, only_failed; /* either selects all passes, unless some are named */
    WF_VEC(const wf_pass *) passes;
} wf_dump_points;

/* How far --verify-diagnostics goes. */
typedef enum wf_checking {
    WF_CHECK_NOTHING,
    WF_CHECK_EXPECTED, /* other diagnostics are dropped */
    WF_CHECK_ALL
} wf_checking;

enum {
    WF_REPORT_FORMATS = WEFT_REPORT_SWEEP_PLOT + 1
};

/* What was asked for. Text that was not given is NULL. */
typedef struct wf_command {
    const char *input, *output, *device, *op_table;
    const char *c_source, *c_header, *c_stem, *entry; /* --emit-c gives the first three */
    const char *sweep;        /* also among the report_paths, by its suffix */
    const char *split_marker; /* the line between chunks, if the input is to be split */
    const char *report_paths[WF_REPORT_FORMATS]; /* the text has none: see `report` */
    wf_pipeline pipeline;
    wf_print_options print;
    wf_dump_points dump_before, dump_after;
    wf_checking checking;
    bool remarks, report, timing, help, version;
    bool ignored; /* set by the flags that change nothing */
} wf_command;

typedef enum wf_flag_kind {
    WF_FLAG_SWITCH,    /* sets a bool */
    WF_FLAG_CHECKING,  /* sets a wf_checking */
    WF_FLAG_MARKER,    /* sets a const char *, which has a default */
    WF_FLAG_TEXT,      /* sets a const char *, once */
    WF_FLAG_PLUGIN,    /* sets nothing: plugins are loaded before the other flags are read */
    WF_FLAG_PIPELINE,  /* adds to a wf_pipeline */
    WF_FLAG_PASS_NAMES /* adds to a wf_dump_points */
} wf_flag_kind;

typedef struct wf_flag {
    const char *name;
    wf_flag_kind kind;
    size_t field;      /* its offset in wf_command */
    const char *value; /* what --help calls its value; NULL for a switch */
    const char *help;
} wf_flag;

/* All flags but the passes, in the order of --help. NULL past the last. */
const wf_flag *wf_flag_at(size_t index);
const wf_flag *wf_find_flag(wf_str name);

/* Fills in a command from argv[1] on. Returns false after reporting a mistake. */
bool wf_parse_command(weft_context *context, wf_arena *arena, int argc, char *const *argv,
                      wf_command *command);

void wf_put_help(wf_text *text, const weft_context *context, const char *program);

#endif
