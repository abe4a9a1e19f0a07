/* --split-input-file: the pieces of a file between its marker lines. */
#ifndef WEFT_OPT_SPLIT_H
#define WEFT_OPT_SPLIT_H

#include "support/source.h"

#define WF_SPLIT_MARKER "// -----"

/* Start one as {.file = source, .marker = marker}. */
typedef struct wf_splitter {
    const wf_source *file;
    const char *marker;
    size_t offset;
    uint32_t lines_before;
    bool done; /* the last chunk has been taken */
} wf_splitter;

/* A copy of the next chunk, which keeps the file's name and line numbers. */
wf_source *wf_next_chunk(wf_splitter *splitter, wf_arena *arena);

#endif
