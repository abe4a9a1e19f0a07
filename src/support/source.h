/* Input text, and the way from a byte offset in it to a line and column. */
#ifndef WEFT_SUPPORT_SOURCE_H
#define WEFT_SUPPORT_SOURCE_H

#include "support/text.h"

/* Flex counts in int, and the reader wants two NULs after the text. */
#define WF_MAX_SOURCE_BYTES ((size_t)INT32_MAX - 2)
/* The offset of something that was not read from text. */
#define WF_NOWHERE UINT32_MAX
/* Beside the values of errno, which are positive. */
#define WF_FILE_CHANGED (-1)

typedef struct wf_source {
    const char *name;
    const char *text; /* followed by two NULs */
    size_t length;
    uint32_t first_line; /* above 1 for a later chunk of a split file */
    wf_arena *arena;
    WF_VEC(uint32_t) line_starts; /* filled when first needed */
    bool is_plain;                /* it was found to have no CR, and no NUL */
    bool is_tflite;    /* it is such a model and no text, so its bytes are as they came */
    bool mirrors_file; /* the text is a view of a file, so its memory can be given back */
    size_t released;   /* how much of it has been */
} wf_source;

typedef struct wf_position {
    uint32_t line, column; /* from 1; the column counts bytes */
    wf_str line_text;
} wf_position;

/* Takes over `text`, which has room for two more bytes. Drops a byte-order mark and turns
 * every line end into LF, so that nothing later meets either. */
wf_source *wf_source_adopt(wf_arena *arena, const char *name, char *text, size_t length);
wf_source *wf_source_copy(wf_arena *arena, const char *name, wf_str text);
/* NULL with errno set on failure: EFBIG past the limit, and WF_FILE_CHANGED for a file that was
 * written meanwhile. The path "-" is standard input. */
wf_source *wf_source_read(wf_arena *arena, const char *path);

/* A large regular file as a view of a temporary copy, which takes memory only where it is being
 * read; else NULL. */
wf_source *wf_source_map(wf_arena *arena, const char *path);

/* Says how far a reader has come, so that a view's memory can be given back. All the text stays
 * readable. */
static inline void wf_source_release(wf_source *source, size_t offset)
{
    if (source->mirrors_file && offset > source->released + (1 << 20)) {
        wf_drop_pages(source->text + source->released, offset - source->released);
        source->released = offset;
    }
}

/* Why the source is not MLIR text at all, and where; NULL if it may be. */
const char *wf_source_fault(const wf_source *source, uint32_t *offset);
wf_position wf_source_position(wf_source *source, uint32_t offset);

/* Why a call failed with this errno. */
const char *wf_errno_text(wf_arena *arena, int error);

#endif
