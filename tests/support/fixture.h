/* What most Check suites need: a context that records its diagnostics, and IR to and from text.
 * All that these functions return lasts until the test ends. */
#ifndef WEFT_TESTS_SUPPORT_FIXTURE_H
#define WEFT_TESTS_SUPPORT_FIXTURE_H

#include "ir/module.h"
#include "target/device.h"

#include <check.h>

/* Adds a case to the suite, each of whose tests gets a fresh fixture. */
TCase *fixture_case(Suite *suite, const char *name);
/* Frees all that was returned so far and forgets the diagnostics, for tests that loop over many
 * programs. The context's settings and the random sequence go on. */
void fixture_reset(void);

/* Set its device_spec or reporter.remarks directly. */
weft_context *fixture_context(void);
wf_arena *fixture_arena(void);
/* Those since the last call, each as "LINE:COLUMN: SEVERITY: MESSAGE\n". */
const char *fixture_diagnostics(void);

/* From text as --device takes it; the test fails if it is refused. */
const wf_device *fixture_device(const char *flag);

/* Parses and verifies. NULL if the text is refused. */
weft_module *fixture_try_parse(const char *text);
/* The same, but the test fails if it is refused. */
weft_module *fixture_parse(const char *text);
/* One type or attribute, which may use the module's aliases; the test fails if it is refused. */
const wf_term *fixture_term(weft_module *module, const char *text);
/* Runs a pipeline such as "elide-copies,reorder-copies{max-moves=1}". */
bool fixture_try_run(weft_module *module, const char *pipeline);
/* The same, but the test fails on an error. */
void fixture_run(weft_module *module, const char *pipeline);
const char *fixture_print(weft_module *module);
/* A weft_write_fn that appends to a wf_text. */
bool fixture_append(void *text, const char *data, size_t length);

/* The op at `index` among those with this full name, in source order; the test fails if none. */
weft_op *fixture_op(const weft_module *module, const char *name, size_t index);
size_t fixture_count_ops(const weft_module *module, const char *name);
/* The first result or block argument with this name, without the %; the test fails if none. */
weft_value *fixture_value(const weft_module *module, const char *name);

/* Each test starts from the seed 0. */
void fixture_seed(uint64_t seed);
/* From 0 up to, but without, `limit`. */
int64_t fixture_random(int64_t limit);

#define ASSERT_CONTAINS(text, part) fixture_assert_contains(text, part, __FILE__, __LINE__)
void fixture_assert_contains(const char *text, const char *part, const char *file, int line);

#endif
