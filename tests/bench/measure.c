/* measure RUNS COMMAND...: prints the command's shortest time in seconds and its peak resident
 * memory in KiB. Its output is thrown away, and it must succeed every time. */
#include <fcntl.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __APPLE__
#define MAXRSS_PER_KIB 1024
#else
#define MAXRSS_PER_KIB 1
#endif

extern char **environ;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool run(char *const *command, const posix_spawn_file_actions_t *actions)
{
    pid_t child;
    int status;
    return posix_spawnp(&child, command[0], actions, NULL, command, environ) == 0 &&
           waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

int main(int argc, char **argv)
{
    long runs = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    if (runs < 1) {
        fputs("usage: measure RUNS COMMAND...\n", stderr);
        return 2;
    }
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0 ||
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) != 0)
        return EXIT_FAILURE;

    double best = 0;
    for (long i = 0; i < runs; i++) {
        double start = now();
        if (!run(argv + 2, &actions)) {
            fprintf(stderr, "measure: %s failed\n", argv[2]);
            return EXIT_FAILURE;
        }
        double seconds = now() - start;
        if (i == 0 || seconds < best)
            best = seconds;
    }
    posix_spawn_file_actions_destroy(&actions);

    struct rusage usage;
    if (getrusage(RUSAGE_CHILDREN, &usage) != 0)
        return EXIT_FAILURE;
    printf("%.6f %ld\n", best, usage.ru_maxrss / MAXRSS_PER_KIB);
    return EXIT_SUCCESS;
}
