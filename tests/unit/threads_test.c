/* Separate contexts work on separate threads. CI also runs this suite under ThreadSanitizer. */
#include "suites.h"
#include "support/embedding.h"

#include <pthread.h>

enum {
    THREADS = 4,
    ROUNDS = 10
};

typedef struct job {
    const char *device;
    uint64_t digest; /* of all diagnostics, IR and reports */
    weft_status status;
} job;

static void digest_diagnostic(void *digest, const weft_diagnostic *diagnostic)
{
    weft_diagnostic_print(diagnostic, embedding_digest, digest);
}

static void compile_once(job *work)
{
    weft_context *context = weft_context_create();
    weft_context_set_handler(context, digest_diagnostic, &work->digest);
    weft_context_set_remarks(context, true);
    weft_module_destroy(weft_module_parse(context, NULL, "not MLIR", 8));
    weft_context_take_status(context);

    weft_context_set_device(context, work->device);
    weft_module *module =
        weft_module_parse(context, NULL, embedding_graph, strlen(embedding_graph));
    weft_module_run(module, "plan");
    embedding_digest_module(module, &work->digest);
    if (work->status == WEFT_OK)
        work->status = weft_context_take_status(context);
    weft_module_destroy(module);
    weft_context_destroy(context);
}

static void *compile(void *work)
{
    for (int i = 0; i < ROUNDS; i++)
        compile_once(work);
    return NULL;
}

START_TEST(threads_give_what_one_thread_does)
{
    job jobs[THREADS] = {{.device = "wormhole"},
                         {.device = "blackhole"},
                         {.device = "ethos-u55"},
                         {.device = "wormhole l1_bytes=32768"}};
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, compile, &jobs[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_join(threads[i], NULL), 0);

    for (size_t i = 0; i < THREADS; i++) {
        job alone = {.device = jobs[i].device};
        compile(&alone);
        ck_assert_int_eq(jobs[i].status, WEFT_OK);
        ck_assert_uint_eq(jobs[i].digest, alone.digest);
        ck_assert_uint_ne(jobs[i].digest, jobs[(i + 1) % THREADS].digest);
    }
}
END_TEST

Suite *threads_suite(void)
{
    Suite *suite = suite_create("threads");
    TCase *tests = tcase_create("threads");
    tcase_add_test(tests, threads_give_what_one_thread_does);
    suite_add_tcase(suite, tests);
    return suite;
}
