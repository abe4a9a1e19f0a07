/* libweft: an MLIR-style layout and DMA compiler. */
#ifndef WEFT_H
#define WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct weft_context weft_context;
typedef struct weft_module weft_module;
typedef struct weft_op weft_op;
typedef struct weft_region weft_region;
typedef struct weft_block weft_block;
typedef struct weft_value weft_value;
typedef struct weft_diagnostic weft_diagnostic;

typedef enum weft_severity {
    WEFT_SEVERITY_ERROR,
    WEFT_SEVERITY_WARNING,
    WEFT_SEVERITY_REMARK,
    WEFT_SEVERITY_NOTE
} weft_severity;

typedef void weft_diagnostic_fn(void *user, const weft_diagnostic *diagnostic);
/* Returns false if the write failed. */
typedef bool weft_write_fn(void *user, const char *data, size_t length);
typedef void *weft_reallocate_fn(void *user, void *memory, size_t size);

#define WEFT_VERSION "0.1.0"

#pragma GCC visibility push(default)
weft_context *weft_context_create(void);
void weft_context_destroy(weft_context *context);
int weft_opt_main(weft_context *context, int argc, char *const *argv);
#pragma GCC visibility pop

#endif
