/* For the suites that use libweft as a program that embeds it would. */
#ifndef WEFT_TESTS_SUPPORT_EMBEDDING_H
#define WEFT_TESTS_SUPPORT_EMBEDDING_H

#include "support/fixture.h"

/* A small tensor graph that the whole of --plan has work to do on. */
extern const char embedding_graph[];

/* A weft_write_fn that folds the bytes into a uint64_t, and so needs no memory. */
bool embedding_digest(void *digest, const char *data, size_t length);
/* Folds in the module's text, and its report in every format. */
void embedding_digest_module(weft_module *module, uint64_t *digest);
/* What weft_module_print writes, in the fixture's arena; NULL if it fails. */
const char *embedding_print(weft_module *module, unsigned flags);

/* That the fixture's context has seen this failure, and said these words, since last asked. */
#define ASSERT_FAILURE(status, words)                                          \
    do {                                                                       \
        ASSERT_CONTAINS(fixture_diagnostics(), words);                         \
        ck_assert_int_eq(weft_context_take_status(fixture_context()), status); \
    } while (0)
/* For a call that returns a status, and for one that returns a pointer. */
#define ASSERT_REFUSED(call, words)               \
    do {                                          \
        ck_assert_int_eq(call, WEFT_ERROR_USAGE); \
        ASSERT_FAILURE(WEFT_ERROR_USAGE, words);  \
    } while (0)
#define ASSERT_NOT_MADE(call, words)             \
    do {                                         \
        ck_assert_ptr_null(call);                \
        ASSERT_FAILURE(WEFT_ERROR_USAGE, words); \
    } while (0)
#define ASSERT_OK(call) ck_assert_msg((call) == WEFT_OK, "%s", fixture_diagnostics())

#endif
