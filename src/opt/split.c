#include "opt/split.h"

wf_source *wf_next_chunk(wf_splitter *splitter, wf_arena *arena)
{
    const wf_source *file = splitter->file;
    wf_str text = {file->text + splitter->offset, file->length - splitter->offset}, rest = text;
    uint32_t first_line = file->first_line + splitter->lines_before;
    splitter->done = true;
    while (splitter->done && rest.length) {
        wf_str line = wf_str_split(&rest, '\n');
        splitter->lines_before++;
        if (wf_str_is(wf_str_trim(line), splitter->marker)) {
            text.length = (size_t)(line.data - text.data);
            splitter->done = false;
        }
    }
    splitter->offset = file->length - rest.length;
    wf_source *chunk = wf_source_copy(arena, file->name, text);
    chunk->first_line = first_line;
    return chunk;
}
