/* The files that the opt tool writes. Those of one run are replaced together, and only if the run
 * succeeds. Pipes and devices cannot be replaced, and get their bytes at once. */
#ifndef WEFT_OPT_OUTPUT_H
#define WEFT_OPT_OUTPUT_H

#include "support/diagnostic.h"

#include <signal.h>

typedef struct wf_output wf_output;

/* Start one as {.arena = arena, .reporter = reporter}. The arena must outlast running out of
 * memory, so that wf_outputs_discard can still be called. */
typedef struct wf_outputs {
    wf_arena *arena;
    wf_reporter *reporter;
    WF_VEC(wf_output *) files;
    bool holds_signals;
    sigset_t old_mask;
} wf_outputs;

/* The path "-" is standard output. NULL on an error, which is reported. */
wf_output *wf_output_open(wf_outputs *outputs, const char *path);
/* For a file written bit by bit during long work: gathers it in memory until the commit. */
void wf_output_defer(wf_output *output);
/* A weft_write_fn for a wf_output. wf_outputs_commit reports a failure. */
bool wf_output_write(void *output, const char *data, size_t length);
bool wf_output_failed(const wf_output *output);

/* Puts every file in place, unless one could not be written, which is reported. */
bool wf_outputs_commit(wf_outputs *outputs);
/* Closes the files, and removes what was not committed. Always comes last; allocates nothing. */
void wf_outputs_discard(wf_outputs *outputs);

/* Whether both name one regular file, which need not exist yet. Either may be NULL or "-". */
bool wf_paths_collide(wf_arena *arena, const char *a, const char *b);
/* Whether standard input reads this regular file, which may be NULL or "-". */
bool wf_feeds_standard_input(const char *path);
const char *wf_base_name(const char *path);

/* A weft_write_fn for standard error, which ignores `user`. */
bool wf_write_stderr(void *user, const char *data, size_t length);

#endif
