/* The generator's command line. */
#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

static int usage(void)
{
    fputs("usage: generate modules COUNT [SEED]  random modules from SEED on, between '// -----'\n"
          "       generate graph LAYERS [SEED]   a model as a graph of tensor ops\n"
          "       generate chain OPS [SEED]      a function of copies and computes\n"
          "       generate wide OPS              ops with nine operands\n"
          "       generate dictionary COUNT      a large dictionary that many ops share\n"
          "       generate arguments COUNT       a function that loads many arguments\n"
          "       generate pointwise OPS         a long function of TOSA ops\n"
          "       generate functions COUNT       many short ones\n"
          "       generate weights COUNT         literals of 1 MiB each\n",
          stderr);
    return 2;
}

/* Each module depends on its own seed alone, so that one that fails can be had by itself. */
static void print_modules(generator *g, size_t count)
{
    uint64_t first = g->state;
    for (size_t i = 0; i < count; i++) {
        generator one = {wf_scratch_open(wf_arena_heap(g->arena)), first + i};
        if (i)
            puts("// -----");
        print_laid_out(&one, expand_file(&one));
        wf_arena_close(one.arena);
    }
}

static const struct {
    const char *name;
    void (*print)(generator *, size_t);
} kinds[] = {{"modules", print_modules},
             {"graph", print_graph},
             {"chain", print_chain},
             {"wide", print_wide_ops},
             {"dictionary", print_shared_dictionary},
             {"arguments", print_many_arguments},
             {"pointwise", print_pointwise},
             {"functions", print_many_functions},
             {"weights", print_weights}};

int main(int argc, char **argv)
{
    uint64_t count, seed = 1;
    if (argc < 3 || argc > 4 || !wf_parse_unsigned(wf_str_of(argv[2]), &count) ||
        (argc == 4 && !wf_parse_unsigned(wf_str_of(argv[3]), &seed)))
        return usage();
    void (*print)(generator *, size_t) = NULL;
    for (size_t i = 0; i < WF_COUNT_OF(kinds); i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            print = kinds[i].print;
    if (!print)
        return usage();

    wf_heap heap;
    wf_guard guard;
    wf_heap_init(&heap, NULL, NULL);
    wf_guard_enter(&guard, &heap);
    if (setjmp(guard.target)) {
        fputs("generate: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    generator g = {wf_scratch_open(&heap), seed};
    print(&g, (size_t)count);
    wf_arena_close(g.arena);
    wf_guard_leave(&guard);
    return fflush(stdout) == 0 && !ferror(stdout) ? EXIT_SUCCESS : EXIT_FAILURE;
}
