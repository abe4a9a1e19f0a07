/* The measured ops of a file, as text in weft-fit's own columns. */
#ifndef WEFT_FIT_ROWS_H
#define WEFT_FIT_ROWS_H

#include "fit/csv.h"

/* X(index, name). Those from CHIP on may be left out. */
#define FIT_COLUMNS(X)          \
    X(OP, "op")                 \
    X(IN_SHAPES, "in_shapes")   \
    X(IN_DTYPES, "in_dtypes")   \
    X(IN_MEMORY, "in_memory")   \
    X(OUT_SHAPE, "out_shape")   \
    X(OUT_DTYPE, "out_dtype")   \
    X(OUT_MEMORY, "out_memory") \
    X(NS, "ns")                 \
    X(CHIP, "chip")             \
    X(GRID, "grid")             \
    X(SHARD_GRID, "shard_grid") \
    X(ATTRIBUTES, "attributes") \
    X(FIDELITY, "fidelity")

typedef enum fit_column {
#define X(index, name) FIT_##index,
    FIT_COLUMNS(X)
#undef X
    FIT_COLUMN_COUNT
} fit_column;

typedef struct fit_row {
    wf_str fields[FIT_COLUMN_COUNT];  /* with no quotes, and in lower case where case is free */
    wf_str sources[FIT_COLUMN_COUNT]; /* where each is in the file, or else the row's start */
    wf_str line;                      /* in the file */
    wf_str before_ns, after_ns;       /* the row as --estimates writes it, around its time */
    double ns;
} fit_row;

typedef struct fit_rows {
    fit_row *items;
    size_t count, capacity;
    wf_str header; /* as --estimates writes it */
    bool is_profile;
    const char *remark; /* on what was left out of a profile, or NULL */
} fit_rows;

const char *fit_column_name(fit_column column);
void fit_sort_numbers(double *numbers, size_t count);
/* From weft-fit's own CSV. */
bool fit_read_rows(fit_csv *csv, fit_rows *rows);
/* From tt-metal's ops_perf_results. Rows that differ only in their times become one. */
bool fit_read_profile(fit_csv *csv, const weft_context *context, fit_rows *rows);

#endif
