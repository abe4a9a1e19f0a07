/* macOS has st_mtim only under another name. */
#ifdef __APPLE__
#define _DARWIN_C_SOURCE
#define st_mtim st_mtimespec
#endif
#include "support/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first `kept` bytes have no CR. Returns the new length. */
static size_t unify_line_ends(char *text, size_t length, size_t kept)
{
    for (size_t i = kept; i < length; i++) {
        if (text[i] != '\r')
            text[kept++] = text[i];
        else if (i + 1 == length || text[i + 1] != '\n')
            text[kept++] = '\n';
    }
    return kept;
}

wf_source *wf_source_adopt(wf_arena *arena, const char *name, char *text, size_t length)
{
    /* The offset before the mark is small, so it has a NUL, which no text has. */
    bool is_tflite = length >= 8 && memcmp(text + 4, "TFL3", 4) == 0 && memchr(text, '\0', 4);
    if (!is_tflite && wf_str_starts((wf_str){text, length}, "\xef\xbb\xbf")) {
        text += 3;
        length -= 3;
    }
    text[length] = '\0';
    size_t plain = strcspn(text, "\r");
    bool is_plain = plain == length;
    length = is_tflite ? length : unify_line_ends(text, length, plain);
    text[length] = text[length + 1] = '\0';
    wf_source *source = WF_NEW(arena, wf_source);
    *source = (wf_source){.name = wf_str_c(arena, wf_str_of(name)),
                          .text = text,
                          .length = length,
                          .first_line = 1,
                          .is_plain = is_plain,
                          .is_tflite = is_tflite,
                          .arena = arena};
    return source;
}

wf_source *wf_source_copy(wf_arena *arena, const char *name, wf_str text)
{
    char *copy = wf_alloc(arena, text.length + 2);
    if (text.length)
        memcpy(copy, text.data, text.length);
    return wf_source_adopt(arena, name, copy, text.length);
}

/* Whether a regular file is still as `before` describes it. */
static bool is_unchanged(int file, const struct stat *before)
{
    struct stat now;
    return fstat(file, &now) == 0 && now.st_size == before->st_size &&
           now.st_mtim.tv_sec == before->st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == before->st_mtim.tv_nsec;
}

/* Returns 0 or an errno. A file of known size is read with no copying. */
static int read_all(int file, wf_text *text)
{
    struct stat status;
    bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    if (is_regular) {
        if ((uintmax_t)status.st_size > WF_MAX_SOURCE_BYTES)
            return EFBIG;
        wf_text_reserve(text, (size_t)status.st_size + 8);
    }
    for (;;) {
        wf_text before = *text;
        wf_text_reserve(text, 8);
        if (text->data != before.data)
            wf_release(text->arena, before.data, before.capacity);
        ssize_t got = read(file, text->data + text->length, text->capacity - text->length - 2);
        if (got == 0)
            return is_regular && !is_unchanged(file, &status) ? WF_FILE_CHANGED : 0;
        if (got < 0 && errno != EINTR)
            return errno;
        text->length += got > 0 ? (size_t)got : 0;
        if (text->length > WF_MAX_SOURCE_BYTES)
            return EFBIG;
    }
}

/* Closes the file even when memory runs out. */
static int read_and_close(int file, wf_text *text)
{
    wf_heap *heap = wf_arena_heap(text->arena);
    wf_guard guard;
    wf_guard_enter(&guard, heap);
    if (setjmp(guard.target)) {
        close(file);
        wf_out_of_memory(heap);
    }
    int error = read_all(file, text);
    wf_guard_leave(&guard);
    close(file);
    return error;
}

wf_source *wf_source_read(wf_arena *arena, const char *path)
{
    wf_text text = {.arena = arena};
    bool standard_input = strcmp(path, "-") == 0;
    int file = standard_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    int error = read_and_close(file, &text);
    errno = error;
    if (error || !text.data)
        return NULL;
    return wf_source_adopt(arena, standard_input ? "<stdin>" : path, text.data, text.length);
}

/* Whether `copy` got all of the file as it was at one moment. */
static bool copy_file(int file, const struct stat *status, int copy)
{
    char block[1 << 16];
    off_t copied = 0;
    for (ssize_t got; (got = read(file, block, sizeof block)) > 0; copied += got)
        if (write(copy, block, (size_t)got) != got)
            return false;
    return copied == status->st_size && is_unchanged(file, status);
}

wf_source *wf_source_map(wf_arena *arena, const char *path)
{
    enum {
        WORTH_MAPPING = 16 << 20
    };
    struct stat status;
    /* Opening a pipe, only to close it again, would end it. */
    if (strcmp(path, "-") == 0 || stat(path, &status) || !S_ISREG(status.st_mode) ||
        status.st_size < WORTH_MAPPING || (uintmax_t)status.st_size > WF_MAX_SOURCE_BYTES)
        return NULL;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return NULL;
    /* A view of the file itself would change with it, and end in SIGBUS if it shrank. */
    FILE *copy = tmpfile();
    size_t size = (size_t)status.st_size;
    char *text = copy && copy_file(file, &status, fileno(copy))
                     ? wf_map_file(arena, fileno(copy), size)
                     : NULL;
    close(file);
    if (copy)
        fclose(copy);
    if (!text)
        return NULL;
    wf_source *source = wf_source_adopt(arena, path, text, size);
    source->mirrors_file = source->is_plain;
    return source;
}

const char *wf_source_fault(const wf_source *source, uint32_t *offset)
{
    wf_str text = {source->text, source->length};
    const char *nul = source->is_plain ? NULL : memchr(text.data, '\0', text.length);
    *offset = 0;
    /* After the magic comes a byte for the version, and then the name of what wrote the file. */
    if (wf_str_starts(text, "ML\xefR") && text.length > 5 &&
        wf_str_starts(wf_str_slice(text, 5, text.length), "StableHLO"))
        return "this is StableHLO bytecode, and weft reads text; write what mlir_module() gives in "
               "JAX, or get_stablehlo_text() in PyTorch/XLA";
    if (wf_str_starts(text, "ML\xefR"))
        return "this is MLIR bytecode, and weft reads text; convert it with "
               "'mlir-opt --allow-unregistered-dialect FILE -o FILE.mlir'";
    bool alternates = text.length >= 4 && !text.data[0] != !text.data[1] &&
                      !text.data[0] == !text.data[2] && !text.data[1] == !text.data[3];
    if (wf_str_starts(text, "\xff\xfe") || wf_str_starts(text, "\xfe\xff") || alternates)
        return "this text is UTF-16 or UTF-32, and weft reads UTF-8; convert it, as with "
               "'iconv -f UTF-16 -t UTF-8'";
    if (!nul)
        return NULL;
    *offset = (uint32_t)(nul - text.data);
    return "NUL byte in the input, which must be text";
}

static void index_lines(wf_source *source)
{
    WF_VEC(uint32_t) starts = {0};
    wf_str rest = {source->text, source->length};
    WF_PUSH(source->arena, starts, 0);
    /* This reads the pages in again, so it gives up once more those that the parser had. */
    size_t released = source->released;
    source->released = 0;
    while (rest.length) {
        wf_str line = wf_str_split(&rest, '\n');
        size_t passed = (size_t)(rest.data - source->text);
        wf_source_release(source, passed < released ? passed : released);
        if (line.data + line.length != rest.data)
            WF_PUSH(source->arena, starts, (uint32_t)(rest.data - source->text));
    }
    source->line_starts.items = starts.items;
    source->line_starts.count = starts.count;
}

wf_position wf_source_position(wf_source *source, uint32_t offset)
{
    if (!source->line_starts.count)
        index_lines(source);
    const uint32_t *starts = source->line_starts.items;
    size_t low = 0, high = source->line_starts.count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (starts[middle] <= offset)
            low = middle;
        else
            high = middle;
    }
    size_t end = high < source->line_starts.count ? starts[high] - 1 : source->length;
    return (wf_position){source->first_line + (uint32_t)low, offset - starts[low] + 1,
                         (wf_str){source->text + starts[low], end - starts[low]}};
}

const char *wf_errno_text(wf_arena *arena, int error)
{
    char buffer[128];
    if (error == WF_FILE_CHANGED)
        return "it changed while it was being read";
    if (strerror_r(error, buffer, sizeof buffer))
        return wf_format(arena, "error %d", error);
    return wf_str_c(arena, wf_str_of(buffer));
}
