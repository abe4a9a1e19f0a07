/* A regular file is written to a temporary beside it, which is renamed over it. The temporary is
 * made at the first write, when the real work is done, and the signals that stop a process wait
 * until it is gone; so an interrupt leaves none behind, and needs no handler and no global. */
#include "opt/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_LINKS = 40,
    MAX_LINK_BYTES = 4096,
    MAX_TEMPORARY_NAMES = 1000,
    NEW_FILE_MODE = 0666,
    MODE_BITS = 07777
};

struct wf_output {
    wf_outputs *outputs;
    const char *name;      /* for messages */
    const char *target;    /* the file to replace; NULL when writing directly */
    const char *temporary; /* NULL while there is none */
    int descriptor;        /* -1 while closed */
    int error;             /* the first errno */
    bool exists, deferred;
    struct stat old; /* if it exists */
    wf_text pending;
};

/* Returns 0 or an errno. */
static int write_all(int descriptor, const char *data, size_t length)
{
    while (length) {
        ssize_t written = write(descriptor, data, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written <= 0)
            return written ? errno : EIO;
        data += written;
        length -= (size_t)written;
    }
    return 0;
}

bool wf_write_stderr(void *user, const char *data, size_t length)
{
    (void)user;
    return write_all(STDERR_FILENO, data, length) == 0;
}

const char *wf_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *beside(wf_arena *arena, const char *path, const char *name)
{
    return wf_format(arena, "%.*s%s", (int)(wf_base_name(path) - path), path, name);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static const char *follow_links(wf_arena *arena, const char *path)
{
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[MAX_LINK_BYTES];
        ssize_t length = readlink(path, link, sizeof link - 1);
        if (length <= 0)
            break;
        link[length] = '\0';
        path = beside(arena, link[0] == '/' ? "" : path, link);
    }
    return path;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool wf_paths_collide(wf_arena *arena, const char *a, const char *b)
{
    struct stat first, second;
    if (!a || !b || strcmp(a, "-") == 0 || strcmp(b, "-") == 0)
        return false;
    if (stat(a, &first) == 0)
        return S_ISREG(first.st_mode) && stat(b, &second) == 0 && same_file(&first, &second);
    a = follow_links(arena, a);
    b = follow_links(arena, b);
    return strcmp(wf_base_name(a), wf_base_name(b)) == 0 &&
           stat(beside(arena, a, "."), &first) == 0 && stat(beside(arena, b, "."), &second) == 0 &&
           same_file(&first, &second);
}

bool wf_feeds_standard_input(const char *path)
{
    struct stat file, input;
    return path && strcmp(path, "-") != 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
           fstat(STDIN_FILENO, &input) == 0 && same_file(&file, &input);
}

/* Returns 0 or an errno, as do the next three. The descriptor is kept above the standard ones, or
 * a process that starts with standard error closed would write its diagnostics into the file. */
static int share(wf_output *output, int descriptor)
{
    output->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return output->descriptor < 0 ? errno : 0;
}

static int open_file(wf_output *output, const char *path, int flags, mode_t mode)
{
    int descriptor = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
    if (descriptor < 0)
        return errno;
    if (flags & O_EXCL)
        output->temporary = path;
    int error = share(output, descriptor);
    close(descriptor);
    return error;
}

static int open_existing(wf_output *output, const char *path, const char *target)
{
    struct stat other;
    /* As with /dev/stdout: the shell opened it, perhaps to append. */
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (fstat(stream, &other) == 0 && same_file(&other, &output->old))
            return share(output, stream);
    if (!S_ISREG(output->old.st_mode) || stat(target, &other) || !same_file(&other, &output->old))
        return open_file(output, path, O_TRUNC | O_NOCTTY, 0);
    output->target = target;
    return access(target, W_OK) ? errno : 0;
}

static int open_path(wf_output *output, const char *path)
{
    if (strcmp(path, "-") == 0) {
        output->name = "standard output";
        return share(output, STDOUT_FILENO);
    }
    wf_arena *arena = output->outputs->arena;
    const char *target = follow_links(arena, path);
    output->name = wf_format(arena, "'%s'", path);
    output->exists = stat(path, &output->old) == 0;
    if (output->exists)
        return open_existing(output, path, target);
    if (errno != ENOENT)
        return errno;
    output->target = target;
    return access(beside(arena, target, "."), W_OK) ? errno : 0;
}

static bool report_failure(const wf_output *output)
{
    const wf_outputs *outputs = output->outputs;
    return wf_complain(outputs->reporter, "cannot write %s: %s", output->name,
                       wf_errno_text(outputs->arena, output->error));
}

wf_output *wf_output_open(wf_outputs *outputs, const char *path)
{
    wf_output *output = WF_NEW(outputs->arena, wf_output);
    *output = (wf_output){.outputs = outputs, .descriptor = -1, .pending.arena = outputs->arena};
    WF_PUSH(outputs->arena, outputs->files, output);
    output->error = open_path(output, path);
    if (!output->error)
        return output;
    report_failure(output);
    return NULL;
}

static void hold_signals(wf_outputs *outputs)
{
    if (outputs->holds_signals)
        return;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGHUP);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    outputs->holds_signals = sigprocmask(SIG_BLOCK, &stops, &outputs->old_mask) == 0;
}

/* Only a privileged user can keep another's ownership, so that may fail; the mode may not. */
static int inherit_permissions(const wf_output *output)
{
    const struct stat *old = &output->old;
    mode_t mode = old->st_mode & MODE_BITS;
    if (fchown(output->descriptor, old->st_uid, old->st_gid))
        mode &= ~(mode_t)(S_ISUID | S_ISGID);
    return fchmod(output->descriptor, mode) ? errno : 0;
}

static int create_temporary(wf_output *output)
{
    wf_arena *arena = output->outputs->arena;
    mode_t mode = output->exists ? S_IRUSR | S_IWUSR : NEW_FILE_MODE;
    int error = EEXIST;
    hold_signals(output->outputs);
    for (int i = 0; error == EEXIST && i < MAX_TEMPORARY_NAMES; i++) {
        const char *path =
            beside(arena, output->target, wf_format(arena, ".weft-%ld-%d", (long)getpid(), i));
        error = open_file(output, path, O_CREAT | O_EXCL, mode);
    }
    return error || !output->exists ? error : inherit_permissions(output);
}

void wf_output_defer(wf_output *output)
{
    output->deferred = output->target != NULL;
}

static bool write_now(wf_output *output, const char *data, size_t length)
{
    if (!output->error && output->descriptor < 0)
        output->error = create_temporary(output);
    if (!output->error)
        output->error = write_all(output->descriptor, data, length);
    return !output->error;
}

bool wf_output_write(void *output, const char *data, size_t length)
{
    wf_output *file = output;
    if (!file->deferred)
        return write_now(file, data, length);
    wf_put_bytes(&file->pending, data, length);
    return true;
}

bool wf_output_failed(const wf_output *output)
{
    return output->error != 0;
}

/* Some file systems report a full disk only when the file is closed. */
static bool finish(wf_output *output)
{
    if (!write_now(output, output->pending.data, output->pending.length))
        return false;
    if (close(output->descriptor))
        output->error = errno;
    output->descriptor = -1;
    return !output->error;
}

static bool put_in_place(wf_output *output)
{
    if (output->temporary && rename(output->temporary, output->target))
        output->error = errno;
    else
        output->temporary = NULL;
    return !output->error;
}

bool wf_outputs_commit(wf_outputs *outputs)
{
    WF_EACH (wf_output *, file, outputs->files)
        if (wf_output_failed(*file))
            return report_failure(*file);
    WF_EACH (wf_output *, file, outputs->files)
        if (!finish(*file))
            return report_failure(*file);
    WF_EACH (wf_output *, file, outputs->files)
        if (!put_in_place(*file))
            return report_failure(*file);
    return true;
}

void wf_outputs_discard(wf_outputs *outputs)
{
    WF_EACH (wf_output *, file, outputs->files) {
        if ((*file)->descriptor >= 0)
            close((*file)->descriptor);
        if ((*file)->temporary)
            unlink((*file)->temporary);
    }
    if (outputs->holds_signals)
        sigprocmask(SIG_SETMASK, &outputs->old_mask, NULL);
}
