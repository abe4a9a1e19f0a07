/* Buffered output to a caller's function. */
#ifndef WEFT_SUPPORT_WRITER_H
#define WEFT_SUPPORT_WRITER_H

#include "support/text.h"
#include "weft.h"

/* Start one as {.text.arena = arena, .write = write, .user = user}. */
typedef struct wf_writer {
    wf_text text; /* not yet written */
    weft_write_fn *write;
    void *user;
    bool failed; /* after which nothing more is written */
} wf_writer;

static inline void wf_writer_flush(wf_writer *writer)
{
    if (!writer->failed && writer->text.length)
        writer->failed = !writer->write(writer->user, writer->text.data, writer->text.length);
    writer->text.length = 0;
}

/* Writes the text once there is enough of it to be worth a call. Call it between records. */
static inline void wf_writer_spill(wf_writer *writer)
{
    if (writer->text.length >= 1 << 16)
        wf_writer_flush(writer);
}

#endif
