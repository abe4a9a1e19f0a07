/* libweft: an MLIR-style layout and DMA compiler. This is its one public header.
 *
 * Ownership. The caller owns contexts, modules, reports, analyses and steppers, and destroys them,
 * in any order. A module owns its ops, blocks, values, types and attributes, and every string that
 * they give out: all of these stay valid until it is destroyed. Strings and arrays that are passed
 * in are copied.
 *
 * Failure. A function that fails reports why to the context's handler, and returns a status other
 * than WEFT_OK, or NULL. Passing that NULL on is one more failure and no crash, so a run of calls
 * needs only one check at its end: see weft_context_take_status. Functions that only read give
 * NULL, 0 or false for NULL, for an index past the end and for an object of another kind.
 *
 * Threads. The library has no globals. A context, with its modules and reports, is for one thread
 * at a time.
 *
 * Callbacks must return: no longjmp and no C++ exception may leave one. A diagnostic handler or
 * write function must not change or destroy the context or its modules. */
#ifndef WEFT_H
#define WEFT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEFT_VERSION_MAJOR 0
#define WEFT_VERSION_MINOR 3
#define WEFT_VERSION_PATCH 0
#define WEFT_VERSION "0.3.0"

/* A dynamic size or offset, or a figure that is not known. */
#define WEFT_UNKNOWN INT64_MIN

#ifdef __GNUC__
#define WEFT_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#pragma GCC visibility push(default)
#else
#define WEFT_PRINTF(format_index, first)
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct weft_context weft_context;
typedef struct weft_diagnostic weft_diagnostic;
typedef struct weft_module weft_module;
typedef struct weft_op weft_op;
typedef struct weft_region weft_region;
typedef struct weft_block weft_block;
typedef struct weft_value weft_value;
typedef struct weft_use weft_use;
typedef struct weft_type weft_type;
typedef struct weft_attr weft_attr;
typedef struct weft_report weft_report;
typedef struct weft_analysis weft_analysis;
typedef struct weft_stepper weft_stepper;
typedef struct weft_descriptor weft_descriptor;
typedef struct weft_axis weft_axis;
typedef struct weft_pass weft_pass;
typedef struct weft_pass_run weft_pass_run;

typedef enum weft_status {
    WEFT_OK,
    WEFT_ERROR_INPUT,  /* the IR is malformed, or a pass failed on it */
    WEFT_ERROR_USAGE,  /* a bad argument, pipeline or device; nothing was changed */
    WEFT_ERROR_MEMORY, /* nothing has leaked */
    WEFT_ERROR_IO      /* a file could not be read, or a write failed */
} weft_status;

/* The WEFT_VERSION of the library, which may be newer than this header. */
const char *weft_version(void);
/* A few static words, such as "out of memory". */
const char *weft_status_text(weft_status status);

/* ---- Contexts ---- */

/* Like realloc, and frees `memory` when `size` is 0. */
typedef void *weft_reallocate_fn(void *user, void *memory, size_t size);

/* Both give NULL when memory runs out. */
weft_context *weft_context_create(void);
weft_context *weft_context_create_with_allocator(weft_reallocate_fn *reallocate, void *user);
/* The handler is dropped at once, and the memory goes with the last of its modules and reports. */
void weft_context_destroy(weft_context *context);
/* The first failure in this context since the last call, or WEFT_OK. For a NULL context, which is
 * one that could not be created, WEFT_ERROR_MEMORY. */
weft_status weft_context_take_status(weft_context *context);

/* As --device: "wormhole l1_bytes=65536 grid=4x4". NULL leaves the choice to each module. */
weft_status weft_context_set_device(weft_context *context, const char *spec);
/* As --op-table; the passes that use the table check it. `name` is for diagnostics. A NULL text
 * removes the table. */
weft_status weft_context_set_op_table(weft_context *context, const char *name, const char *text,
                                      size_t length);
/* As --remarks. */
void weft_context_set_remarks(weft_context *context, bool wanted);

/* ---- Diagnostics ---- */

typedef enum weft_severity {
    WEFT_SEVERITY_ERROR,
    WEFT_SEVERITY_WARNING,
    WEFT_SEVERITY_REMARK,
    WEFT_SEVERITY_NOTE /* belongs to the diagnostic before it, and is dropped with it */
} weft_severity;

/* The diagnostic and its strings last only for the call. */
typedef void weft_diagnostic_fn(void *user, const weft_diagnostic *diagnostic);
/* Returns false if the write failed. */
typedef bool weft_write_fn(void *user, const char *data, size_t length);

/* A new context has no handler, and so says nothing. */
void weft_context_set_handler(weft_context *context, weft_diagnostic_fn *handler, void *user);

weft_severity weft_diagnostic_severity(const weft_diagnostic *diagnostic);
const char *weft_diagnostic_message(const weft_diagnostic *diagnostic);
/* NULL when it concerns no input. */
const char *weft_diagnostic_file(const weft_diagnostic *diagnostic);
/* Both count from 1, and are 0 when it concerns no place. Columns count bytes. */
size_t weft_diagnostic_line(const weft_diagnostic *diagnostic);
size_t weft_diagnostic_column(const weft_diagnostic *diagnostic);
/* Writes "file:line:col: error: message", the source line and a caret. */
weft_status weft_diagnostic_print(const weft_diagnostic *diagnostic, weft_write_fn *write,
                                  void *user);

/* A handler and a write function whose `user` is a FILE *. The caller flushes it. */
void weft_log_to_stream(void *stream, const weft_diagnostic *diagnostic);
bool weft_write_to_stream(void *stream, const char *data, size_t length);

/* Send a diagnostic. An error gives WEFT_ERROR_INPUT, so that a pass can return the call. */
weft_status weft_op_diagnose(const weft_op *op, weft_severity severity, const char *format, ...)
    WEFT_PRINTF(3, 4);
weft_status weft_module_diagnose(weft_module *module, weft_severity severity, const char *format,
                                 ...) WEFT_PRINTF(3, 4);

/* ---- Modules: the contents of one file, with or without a `module` op ---- */

/* An empty one. */
weft_module *weft_module_create(weft_context *context);
/* Parses and verifies text[0..length), which is MLIR or the bytes of a .tflite file. `name` is for
 * diagnostics, and may be NULL. */
weft_module *weft_module_parse(weft_context *context, const char *name, const char *text,
                               size_t length);
/* The path "-" is standard input. */
weft_module *weft_module_parse_file(weft_context *context, const char *path);
void weft_module_destroy(weft_module *module);

weft_context *weft_module_context(const weft_module *module);
/* The block of top-level ops. */
weft_block *weft_module_body(const weft_module *module);

weft_status weft_module_verify(weft_module *module);
/* Verifies, and runs a pipeline such as "elide-copies,reorder-copies{max-moves=2}". If a pass fails
 * or memory runs out, the module is safe to read, print and destroy, but may be half rewritten. */
weft_status weft_module_run(weft_module *module, const char *pipeline);

enum {
    WEFT_PRINT_GENERIC = 1 << 0,     /* no custom forms */
    WEFT_PRINT_LOCAL_SCOPE = 1 << 1, /* what each alias names, in its place */
    WEFT_PRINT_UNVERIFIED = 1 << 2   /* for debugging: generic text that may not read back */
};

/* A module that has changed is verified first, and nothing is written if it is invalid. */
weft_status weft_module_print(weft_module *module, unsigned flags, weft_write_fn *write,
                              void *user);
weft_status weft_op_print(weft_op *op, unsigned flags, weft_write_fn *write, void *user);
/* Writes the text and a NUL. *length, unless NULL, gets the length of the whole text, even if it
 * did not fit, which is WEFT_ERROR_IO. A NULL buffer of size 0 only measures. */
weft_status weft_module_print_to_buffer(weft_module *module, unsigned flags, char *buffer,
                                        size_t size, size_t *length);

/* ---- C for a planned function ---- */

/* As --emit-c=STEM.c --entry=ENTRY, where `entry` may be NULL. It verifies the schedule, and then
 * calls `write` with `source` for the text of STEM.c and with `header` for that of STEM.h. After an
 * error in the module, nothing has been written. */
weft_status weft_module_emit_c(weft_module *module, const char *stem, const char *entry,
                               weft_write_fn *write, void *source, void *header);

/* ---- Reports: the timeline and L1 use of each function ---- */

typedef enum weft_report_format {
    WEFT_REPORT_TEXT,       /* as --report */
    WEFT_REPORT_JSON,       /* as --report-json */
    WEFT_REPORT_TRACE,      /* as --trace */
    WEFT_REPORT_PLOT,       /* as --plot */
    WEFT_REPORT_SWEEP_JSON, /* as --sweep=FILE.json; see weft_module_request_sweep */
    WEFT_REPORT_SWEEP_PLOT  /* as --sweep=FILE.svg */
} weft_report_format;

/* Makes the "plan" pass also find the best plan for each size of L1, for later reports. */
weft_status weft_module_request_sweep(weft_module *module);

/* Verifies the module, and describes it as it is now. The report does not refer to it later. */
weft_report *weft_report_create(weft_module *module);
void weft_report_destroy(weft_report *report);

size_t weft_report_function_count(const weft_report *report);
/* Without the @. The report owns it. */
const char *weft_report_function_name(const weft_report *report, size_t function);
/* A figure by its key in the JSON form, such as "cycles", "lower_bound" or "l1_peak". WEFT_UNKNOWN
 * where that has null, and on failure, as for a key that does not exist. */
int64_t weft_report_figure(const weft_report *report, size_t function, const char *key);
weft_status weft_report_print(const weft_report *report, weft_report_format format,
                              weft_write_fn *write, void *user);

/* ---- Analyses: what weft knows of each op and buffer ---- */

typedef enum weft_effect {
    WEFT_EFFECT_UNKNOWN, /* calls, loops, terminators, ops on tensors, and ops weft does not know */
    WEFT_EFFECT_NONE,    /* constants, views and arithmetic on scalars */
    WEFT_EFFECT_ALLOC,
    WEFT_EFFECT_DEALLOC,
    WEFT_EFFECT_COPY,
    WEFT_EFFECT_COMPUTE,
    WEFT_EFFECT_WAIT
} weft_effect;

/* What the op does to buffers. */
weft_effect weft_op_effect(const weft_op *op);
/* The device that the op is for, from all sources: a dictionary with "preset" and every device
 * key. "grid" and "tile" are array<i64>, and a rate with a fraction is a float. */
const weft_attr *weft_op_device(const weft_op *op);

/* Verifies the module, and describes its functions on buffers as they are now. After an edit the
 * answers are the old ones, and new ops and values are not known. Once the module is destroyed, an
 * analysis can only be destroyed. A figure that is not known is WEFT_UNKNOWN. */
weft_analysis *weft_analysis_create(weft_module *module);
void weft_analysis_destroy(weft_analysis *analysis);

typedef enum weft_engine {
    WEFT_ENGINE_NONE, /* the op takes no time of its own */
    WEFT_ENGINE_COMPUTE,
    WEFT_ENGINE_DMA,
    WEFT_ENGINE_BOTH /* a call, or a compute that streams operands */
} weft_engine;

weft_engine weft_analysis_op_engine(const weft_analysis *analysis, const weft_op *op);
/* When a copy, compute or call has its engine, in cycles from its function's start, which is
 * also an op to ask about. In a loop, they are for the first trip. */
int64_t weft_analysis_op_start(const weft_analysis *analysis, const weft_op *op);
int64_t weft_analysis_op_end(const weft_analysis *analysis, const weft_op *op);

/* The alloc, argument or other value that a memref is a view of, which may be itself. The next four
 * are about that whole buffer: its range of L1 on each core, and the cycles that it is held for.
 * What a loop carries is another buffer on each trip: ask a stepper for that. */
weft_value *weft_analysis_buffer(const weft_analysis *analysis, const weft_value *value);
int64_t weft_analysis_buffer_address(const weft_analysis *analysis, const weft_value *value);
int64_t weft_analysis_buffer_bytes(const weft_analysis *analysis, const weft_value *value);
int64_t weft_analysis_buffer_start(const weft_analysis *analysis, const weft_value *value);
int64_t weft_analysis_buffer_end(const weft_analysis *analysis, const weft_value *value);

typedef enum weft_access_kind {
    WEFT_ACCESS_NONE, /* past the last */
    WEFT_ACCESS_READ,
    WEFT_ACCESS_WRITE,
    WEFT_ACCESS_FREE
} weft_access_kind;

/* What an op, and those within it, may do to memory. The value is NULL for a compute's read of all
 * "local" memory. An op of unknown effect may also reach any buffer that escapes. */
size_t weft_analysis_access_count(const weft_analysis *analysis, const weft_op *op);
weft_access_kind weft_analysis_access_kind(const weft_analysis *analysis, const weft_op *op,
                                           size_t index);
weft_value *weft_analysis_access_value(const weft_analysis *analysis, const weft_op *op,
                                       size_t index);
/* Whether two ops must keep their order, because one may write or free memory that the other
 * accesses. Uses of values do not count, and nor do waits. True where that is not known, as for ops
 * of two functions, and on failure. */
bool weft_analysis_conflict(const weft_analysis *analysis, const weft_op *a, const weft_op *b);

/* ---- Steppers: following a plan through its loops ----
 *
 * A stepper gives the ops of a function on buffers in the order in which they run. It goes through
 * each scf.for and scf.if, and works out views and integers, by itself. The rest is the caller's to
 * do: allocs, copies, waits, computes, calls, loads, and at last the return. For a call, make a
 * stepper for the callee. */

/* Verifies the module, which must then not change. Once the module is destroyed, a stepper can only
 * be destroyed. */
weft_stepper *weft_stepper_create(weft_op *function);
void weft_stepper_destroy(weft_stepper *stepper);
/* NULL after the return, and on failure, as where a loop or a view needs an unknown integer. */
weft_op *weft_stepper_next(weft_stepper *stepper);

/* What an integer or an index is now, or WEFT_UNKNOWN. */
int64_t weft_stepper_integer(const weft_stepper *stepper, const weft_value *value);
/* For an argument, or the result of an op that the caller has just done, such as a memref.load. */
weft_status weft_stepper_set_integer(weft_stepper *stepper, const weft_value *value,
                                     int64_t integer);

/* The alloc, argument or other result that a memref is now a view of; NULL before it is reached. */
weft_value *weft_stepper_buffer(const weft_stepper *stepper, const weft_value *value);
/* Offsets, also those of a weft.dma, count from so many bytes into that buffer. It is 0 unless a
 * memref.view lies between. */
int64_t weft_stepper_shift(const weft_stepper *stepper, const weft_value *value);
/* The L1 address that offsets count from, or WEFT_UNKNOWN for a buffer that has none. */
int64_t weft_stepper_address(const weft_stepper *stepper, const weft_value *value);
/* Fills sizes[0..rank), strides[0..rank) and *offset of a ranked memref, in elements. Those that
 * follow from an argument's dynamic shape are WEFT_UNKNOWN. */
bool weft_stepper_view(const weft_stepper *stepper, const weft_value *value, int64_t *sizes,
                       int64_t *strides, int64_t *offset);

/* ---- Reading ops ---- */

/* The op after this one in source order, entering regions; NULL at the end of `root`, which is
 * the whole module if NULL. To erase or move an op in a walk, first fetch weft_op_walk_past. */
weft_op *weft_op_walk_next(const weft_op *op, const weft_op *root);
/* The same, without entering the op's own regions. */
weft_op *weft_op_walk_past(const weft_op *op, const weft_op *root);
/* Its neighbours in its block. */
weft_op *weft_op_next(const weft_op *op);
weft_op *weft_op_previous(const weft_op *op);
/* NULL for a top-level op. */
weft_op *weft_op_parent(const weft_op *op);
/* NULL once the op is erased. */
weft_block *weft_op_block(const weft_op *op);
weft_module *weft_op_module(const weft_op *op);

/* In full, as "func.return". */
const char *weft_op_name(const weft_op *op);
/* Whether it is in a custom form that weft does not know. Such an op is kept as text: it shows no
 * attributes, and takes no edit that would leave that text wrong. */
bool weft_op_is_opaque(const weft_op *op);
/* 0 if it was not read from text, nor made from an op that was. */
size_t weft_op_line(const weft_op *op);
/* What stands inside its loc(...), or NULL. */
const char *weft_op_location(const weft_op *op);

size_t weft_op_operand_count(const weft_op *op);
weft_value *weft_op_operand(const weft_op *op, size_t index);
size_t weft_op_result_count(const weft_op *op);
weft_value *weft_op_result(const weft_op *op, size_t index);
size_t weft_op_region_count(const weft_op *op);
weft_region *weft_op_region(const weft_op *op, size_t index);
size_t weft_op_successor_count(const weft_op *op);
weft_block *weft_op_successor(const weft_op *op, size_t index);
/* The first block of its first region. */
weft_block *weft_op_body(const weft_op *op);

/* Looks among the properties and then the attributes. */
const weft_attr *weft_op_attr(const weft_op *op, const char *key);
/* Each is a dictionary, or NULL if there are none. */
const weft_attr *weft_op_properties(const weft_op *op);
const weft_attr *weft_op_attributes(const weft_op *op);

weft_block *weft_region_first_block(const weft_region *region);
weft_block *weft_block_next(const weft_block *block);
/* NULL for the module's body. */
weft_op *weft_block_parent(const weft_block *block);
weft_op *weft_block_first_op(const weft_block *block);
weft_op *weft_block_last_op(const weft_block *block);
size_t weft_block_argument_count(const weft_block *block);
weft_value *weft_block_argument(const weft_block *block, size_t index);

/* NULL where only an opaque op could tell. */
const weft_type *weft_value_type(const weft_value *value);
/* As a use of it would print now: "%x" or "%0#1". The first call after ops are made or moved names
 * the values of the whole module. */
const char *weft_value_name(const weft_value *value);
/* The op that defines it; NULL for a block's argument. */
weft_op *weft_value_op(const weft_value *value);
/* The block that holds that op, or has this argument. */
weft_block *weft_value_block(const weft_value *value);
/* An attribute of a function's argument, or of the op that defines a result. */
const weft_attr *weft_value_attr(const weft_value *value, const char *key);

/* A use is one operand of one op. They come in no set order. */
const weft_use *weft_value_first_use(const weft_value *value);
const weft_use *weft_use_next(const weft_use *use);
weft_op *weft_use_op(const weft_use *use);
size_t weft_use_index(const weft_use *use);

/* ---- Building and changing ops ----
 *
 * New ops go at the end of a block, or at the insertion point if it is in that block. The IR may be
 * invalid between calls; what could not be printed or undone is refused at once. All arguments of a
 * call must belong to one module. */

/* Makes new ops in the block of `before` go ahead of it; NULL ends that. If that op is erased, the
 * next takes its part. It is cleared as a pass of the user's starts or ends on its module. */
weft_status weft_module_set_insertion_point(weft_module *module, weft_op *before);

/* Any op, by its full name. Its regions start with no blocks. */
weft_op *weft_op_create(weft_block *block, const char *name, weft_value *const *operands,
                        size_t operand_count, const weft_type *const *result_types,
                        size_t result_count, size_t region_count);
/* A copy with all within it, which uses the same values from outside. `block` is not within `op`.
 */
weft_op *weft_op_clone(weft_op *op, weft_block *block);
weft_block *weft_region_add_block(weft_region *region);
weft_value *weft_block_add_argument(weft_block *block, const weft_type *type);

/* A func.func of a weft_type_function, whose body has the arguments and no ops. */
weft_op *weft_build_func(weft_block *block, const char *name, const weft_type *type);
weft_op *weft_build_return(weft_block *block, weft_value *const *values, size_t count);
/* A memref.alloc of a static type. Returns the buffer. */
weft_value *weft_build_alloc(weft_block *block, const weft_type *type);
weft_op *weft_build_dealloc(weft_block *block, weft_value *buffer);
weft_op *weft_build_copy(weft_block *block, weft_value *source, weft_value *destination);
/* A buffer that is updated in place is among both the ins and the outs. */
weft_op *weft_build_compute(weft_block *block, const char *kernel, weft_value *const *ins,
                            size_t in_count, weft_value *const *outs, size_t out_count);

/* Both change a key where it is. A new key goes among the attributes or the properties. */
weft_status weft_op_set_attr(weft_op *op, const char *key, const weft_attr *value);
weft_status weft_op_set_property(weft_op *op, const char *key, const weft_attr *value);
/* From either place. A key that is absent is no error. */
weft_status weft_op_remove_attr(weft_op *op, const char *key);
weft_status weft_op_set_operand(weft_op *op, size_t index, weft_value *value);
/* For an op in the generic form. They are blocks of its region, other than the first. */
weft_status weft_op_set_successors(weft_op *op, weft_block *const *blocks, size_t count);
/* Gives it the location of `origin`, and its line for diagnostics. */
weft_status weft_op_copy_location(weft_op *op, const weft_op *origin);

weft_status weft_op_move_before(weft_op *op, weft_op *other);
weft_status weft_op_move_after(weft_op *op, weft_op *other);
weft_status weft_op_move_to_end(weft_op *op, weft_block *block);
/* With all within it. Nothing outside may still use what it defines. */
weft_status weft_op_erase(weft_op *op);

/* A hint, with or without the %, which is adjusted if it is taken or invalid. */
weft_status weft_value_set_name(weft_value *value, const char *name);
weft_status weft_value_set_type(weft_value *value, const weft_type *type);
/* Both change what weft_value_attr reads, such as weft.resident on an argument. Each call remakes
 * the function's "arg_attrs", so for many thousands of arguments set that property at once. */
weft_status weft_value_set_attr(weft_value *value, const char *key, const weft_attr *attr);
weft_status weft_value_remove_attr(weft_value *value, const char *key);
weft_status weft_value_replace_uses(weft_value *value, weft_value *replacement);

/* Call it after changing a function on buffers, with the function or any op in it. Verifies the
 * module, redoes the waits if the function is weft.async, and drops the unpinned L1 addresses of
 * the function and its callers; the "allocate-l1" pass gives new ones. */
weft_status weft_op_finish_edit(weft_op *op);

/* ---- Types ----
 *
 * Types and attributes never change. Readers look through aliases. One type can have several
 * spellings, so compare with weft_type_equal and weft_attr_equal, and not with ==. One that uses an
 * alias cannot be put back in the IR once a pass has redefined or dropped that alias. */

typedef enum weft_type_kind {
    WEFT_TYPE_OTHER, /* unranked tensors and memrefs among them */
    WEFT_TYPE_INTEGER,
    WEFT_TYPE_FLOAT,
    WEFT_TYPE_INDEX,
    WEFT_TYPE_TENSOR,
    WEFT_TYPE_MEMREF,
    WEFT_TYPE_TILE,
    WEFT_TYPE_FUNCTION
} weft_type_kind;

/* Any type. The text may use the module's aliases. */
const weft_type *weft_type_parse(weft_module *module, const char *text);
/* "bf16", "i32", "index" and the like. */
const weft_type *weft_type_scalar(weft_module *module, const char *name);
/* `encoding` may be NULL. */
const weft_type *weft_type_tensor(weft_module *module, const int64_t *shape, size_t rank,
                                  const weft_type *element, const weft_attr *encoding);
/* Row-major. `space` is "host", "dram", "l1", "local" or NULL. */
const weft_type *weft_type_memref(weft_module *module, const int64_t *shape, size_t rank,
                                  const weft_type *element, const char *space);
const weft_type *weft_type_function(weft_module *module, const weft_type *const *inputs,
                                    size_t input_count, const weft_type *const *results,
                                    size_t result_count);

weft_type_kind weft_type_kind_of(const weft_type *type);
bool weft_type_equal(const weft_type *a, const weft_type *b);
const char *weft_type_text(const weft_type *type);
/* The bits of an integer or float. */
size_t weft_type_width(const weft_type *type);
/* Of a tensor, memref or tile. A dim may be WEFT_UNKNOWN. */
size_t weft_type_rank(const weft_type *type);
int64_t weft_type_dim(const weft_type *type, size_t index);
/* Of a tensor or memref. */
const weft_type *weft_type_element(const weft_type *type);
/* A tensor's encoding, or a memref's layout. */
const weft_attr *weft_type_layout(const weft_type *type);
/* Fills strides[0..rank) and *offset of a memref, in elements; dynamic ones are WEFT_UNKNOWN. False
 * if its layout has no such form. */
bool weft_type_strides(const weft_type *type, int64_t *strides, int64_t *offset);
/* Where passes take a memref to be: "host", "dram", "l1" or "local". */
const char *weft_type_space(const weft_type *type);
/* Of a function type. */
size_t weft_type_input_count(const weft_type *type);
const weft_type *weft_type_input(const weft_type *type, size_t index);
size_t weft_type_result_count(const weft_type *type);
const weft_type *weft_type_result(const weft_type *type, size_t index);

/* ---- Attributes ---- */

typedef enum weft_attr_kind {
    WEFT_ATTR_OTHER, /* dense<...> among them: see weft_attr_dense_type */
    WEFT_ATTR_UNIT,
    WEFT_ATTR_BOOL,
    WEFT_ATTR_INTEGER,
    WEFT_ATTR_FLOAT,
    WEFT_ATTR_STRING,
    WEFT_ATTR_SYMBOL,
    WEFT_ATTR_TYPE,
    WEFT_ATTR_ARRAY,       /* [...] */
    WEFT_ATTR_DENSE_ARRAY, /* array<...> */
    WEFT_ATTR_DICTIONARY
} weft_attr_kind;

/* Any attribute, such as "2.5 : f32". The text may use the module's aliases. */
const weft_attr *weft_attr_parse(weft_module *module, const char *text);
const weft_attr *weft_attr_unit(weft_module *module);
const weft_attr *weft_attr_bool(weft_module *module, bool value);
/* An i64. */
const weft_attr *weft_attr_int(weft_module *module, int64_t value);
/* Of the type f64, f32, f16 or bf16. */
const weft_attr *weft_attr_float(const weft_type *type, double value);
/* An array<i64: ...>. */
const weft_attr *weft_attr_ints(weft_module *module, const int64_t *values, size_t count);
const weft_attr *weft_attr_string(weft_module *module, const char *value);
/* @name, from a name without the @. */
const weft_attr *weft_attr_symbol(weft_module *module, const char *name);
const weft_attr *weft_attr_array(weft_module *module, const weft_attr *const *elements,
                                 size_t count);
const weft_attr *weft_attr_type(const weft_type *type);
/* A dense<...> of a static tensor type, with all its elements in row-major order, or one for all.
 */
const weft_attr *weft_attr_dense_ints(const weft_type *type, const int64_t *values, size_t count);
const weft_attr *weft_attr_dense_floats(const weft_type *type, const double *values, size_t count);

weft_attr_kind weft_attr_kind_of(const weft_attr *attr);
bool weft_attr_equal(const weft_attr *a, const weft_attr *b);
const char *weft_attr_text(const weft_attr *attr);
/* Whether it is a unit attribute or `true`. */
bool weft_attr_is_set(const weft_attr *attr);
/* False unless it is an integer that fits. */
bool weft_attr_as_int(const weft_attr *attr, int64_t *value);
/* A float or an integer. A decimal is read as written, and not rounded to its type. */
bool weft_attr_as_float(const weft_attr *attr, double *value);
/* The type of a dense<...>; NULL for any other attribute. */
const weft_type *weft_attr_dense_type(const weft_attr *attr);
/* Fills values[0..count) with all its elements, or with a count of 1 if it is written as one for
 * all. False for any other count, and for elements of another kind or that do not fit. */
bool weft_attr_as_dense_ints(const weft_attr *attr, int64_t *values, size_t count);
bool weft_attr_as_dense_floats(const weft_attr *attr, double *values, size_t count);
/* The integers of an array<i64: ...> or a [...]. False if it holds anything else. */
bool weft_attr_as_ints(const weft_attr *attr, const int64_t **values, size_t *count);
/* With escapes decoded and a NUL at the end. *length, unless NULL, also counts NULs within. */
const char *weft_attr_as_string(const weft_attr *attr, size_t *length);
/* Without the @. Index 0 is the name in @a, and 1 the second in @a::@b. */
const char *weft_attr_as_symbol(const weft_attr *attr, size_t index);
const weft_type *weft_attr_as_type(const weft_attr *attr);
/* The elements of a [...], or the entries of a {...}. */
size_t weft_attr_count(const weft_attr *attr);
const weft_attr *weft_attr_element(const weft_attr *attr, size_t index);
const char *weft_attr_key(const weft_attr *dictionary, size_t index);
const weft_attr *weft_attr_lookup(const weft_attr *dictionary, const char *key);

/* ---- Passes of one's own, and an opt tool around them ---- */

/* Runs once for a module, on verified IR, which is verified again afterwards. The pass has failed
 * if it returns anything but WEFT_OK, or if any error was reported while it ran. */
typedef weft_status weft_pass_fn(void *user, weft_pass_run *run);

/* The context owns the pass. Names of passes and options are letters, digits, '-' and '_'. */
weft_pass *weft_pass_register(weft_context *context, const char *name, const char *summary,
                              weft_pass_fn *function, void *user);
weft_status weft_pass_add_bool_option(weft_pass *pass, const char *name, bool fallback,
                                      const char *help);
/* An integer, 0 or more. A fallback of -1 stands for none, and is read back as -1. */
weft_status weft_pass_add_count_option(weft_pass *pass, const char *name, int64_t fallback,
                                       const char *help);
/* `choices` is as "fast|small", or NULL for any text. `fallback` may be NULL. */
weft_status weft_pass_add_string_option(weft_pass *pass, const char *name, const char *choices,
                                        const char *fallback, const char *help);

/* A run, and the strings of its options, last only for the call. */
weft_module *weft_pass_run_module(const weft_pass_run *run);
/* The functions with a body that the pipeline's anchors select, in source order. */
size_t weft_pass_run_function_count(const weft_pass_run *run);
weft_op *weft_pass_run_function(const weft_pass_run *run, size_t index);
/* The value of an option, or else its fallback. */
bool weft_pass_run_bool_option(const weft_pass_run *run, const char *option);
int64_t weft_pass_run_count_option(const weft_pass_run *run, const char *option);
const char *weft_pass_run_string_option(const weft_pass_run *run, const char *option);

/* All of weft-opt, with the context's passes beside the built-in ones. Returns the exit status.
 * This is the body of a `main`: unlike the rest of the library it uses the standard streams, and
 * it changes how signals are handled while it runs. */
int weft_opt_main(weft_context *context, int argc, char *const *argv);

/* A plugin is a shared object that defines this function, which registers its passes and
 * descriptors. It need not link the library: `weft-opt --load-pass-plugin=FILE` provides that. */
typedef weft_status weft_plugin_fn(weft_context *context);
weft_plugin_fn weft_plugin_register;

/* Gives that function of the plugin at `path`; or NULL, and then sets *why. */
typedef weft_plugin_fn *weft_plugin_loader_fn(void *user, const char *path, const char **why);
/* Lets weft_opt_main take --load-pass-plugin. The library itself loads no code. */
void weft_context_set_plugin_loader(weft_context *context, weft_plugin_loader_fn *load, void *user);

/* ---- Ops of one's own ----
 *
 * A descriptor lets weft cost, fuse and split an op on tensors, written in the generic form. The op
 * has no effect but its result. All of this comes before the context's first module. */

typedef enum weft_op_kind {
    WEFT_OP_POINTWISE, /* each element follows from those in its place; it fuses with other ops */
    WEFT_OP_MOVEMENT,
    WEFT_OP_REDUCTION,
    WEFT_OP_POOLING,
    WEFT_OP_CONVOLUTION, /* of operand 0, with the filter as operand 1 */
    WEFT_OP_MATMUL       /* it sums over the last dim of operand 0 */
} weft_op_kind;

/* The context owns the descriptor. `user` goes to its functions, which may read the IR, and must
 * give the same answer each time. */
weft_descriptor *weft_descriptor_register(weft_context *context, const char *name,
                                          weft_op_kind kind, void *user);

/* How many elements of its input a pool or convolution reads for each one of its result. */
typedef int64_t weft_taps_fn(void *user, const weft_op *op);
/* `passes` multiplies the work of the op's kind. Both it and the taps are 1 unless set. */
weft_status weft_descriptor_set_work(weft_descriptor *descriptor, int64_t passes,
                                     weft_taps_fn *taps);

/* Says what a range of one dim of the result needs of an operand: all of it, unless the function
 * calls weft_axis_set_window. Returns false if the op cannot be cut along that dim. */
typedef bool weft_axis_fn(void *user, const weft_op *op, size_t dim, size_t operand,
                          weft_axis *axis);
/* Index i of the result needs `size` indices of the operand's `dim`, from i * stride - padding on.
 * Those outside the operand are padding. */
void weft_axis_set_window(weft_axis *axis, size_t dim, int64_t size, int64_t stride,
                          int64_t padding);
/* `piece` is a copy of `whole` that gives [begin, end) of the dim, from the parts of the operands
 * that it needs. This sets whatever attributes differ, such as the padding, and nothing else. */
typedef weft_status weft_piece_fn(void *user, weft_op *piece, const weft_op *whole, size_t dim,
                                  int64_t begin, int64_t end);
/* For any kind but pointwise, which needs neither. `piece` is NULL if only the types differ. */
weft_status weft_descriptor_set_splitting(weft_descriptor *descriptor, weft_axis_fn *axis,
                                          weft_piece_fn *piece);

/* ---- Arithmetic that needs no IR ----
 *
 * The context gives the device, memory and the handler. A `shape` counts scalars. A `tile` is a
 * height and a width, or NULL for row-major data; a cell is a tile, or else one scalar. */

enum {
    WEFT_SHARD_L1_INTERLEAVED = 1 << 0, /* else the rule for DRAM and for sharded L1 */
    WEFT_SHARD_NO_TILE_PADDING = 1 << 1 /* as tile-padding=false */
};

/* Fills shard[0..grid_rank) with the cells that each core of the grid holds. */
weft_status weft_shard_shape(weft_context *context, const int64_t *shape, size_t rank,
                             const int64_t *tile, const int64_t *grid, size_t grid_rank,
                             unsigned flags, int64_t *shard);
/* `data_type` is as a tile spells it: "bf16", "u8", "bfp_bf8". Else WEFT_UNKNOWN. */
int64_t weft_tile_bytes(const int64_t *tile, const char *data_type);
/* The L1 that a buffer reserves on each core of the context's device. `shard` is that of a sharded
 * buffer, or NULL for an interleaved one. */
weft_status weft_reserved_bytes(weft_context *context, const int64_t *shape, size_t rank,
                                const int64_t *tile, int64_t cell_bytes, const int64_t *shard,
                                size_t shard_rank, int64_t *bytes);

typedef enum weft_copy_kind {
    WEFT_COPY_CONTIGUOUS,
    WEFT_COPY_BURST, /* both innermost strides are 1 */
    WEFT_COPY_STRIDED
} weft_copy_kind;

/* Rewrites a strided copy, in place, to the least rank that pairs the same elements. That is at
 * least 1, so the arrays need room for one item even when *rank is 0. Figures count elements. The
 * order of the moves may change, which matters if the two sides overlap. */
weft_status weft_simplify_copy(weft_context *context, size_t *rank, int64_t *sizes,
                               int64_t *src_strides, int64_t *dst_strides, int64_t *src_offset,
                               int64_t *dst_offset, weft_copy_kind *kind);

typedef enum weft_packing {
    WEFT_PACKING_FITS,
    WEFT_PACKING_IMPOSSIBLE, /* proved */
    WEFT_PACKING_GAVE_UP     /* the effort ran out first */
} weft_packing;

/* Gives each buffer, live during [start, end), an aligned address in [0, capacity) that is clear of
 * all that are live with it. `alignments` may be NULL, for 1. `effort` bounds the steps of the
 * exact search: 0 is greedy only, and -1 the default of --allocate-l1. If they do not fit, which is
 * no failure of the call, those that found no room get the address -1. */
weft_status weft_pack(weft_context *context, size_t count, const int64_t *starts,
                      const int64_t *ends, const int64_t *sizes, const int64_t *alignments,
                      int64_t capacity, int64_t effort, int64_t *addresses, weft_packing *outcome);

#ifdef __cplusplus
}
#endif

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#undef WEFT_PRINTF

#endif
