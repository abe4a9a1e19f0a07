/* The state of the program generator, shared by its files. */
#ifndef WEFT_TESTS_INTERPRETER_WRITER_H
#define WEFT_TESTS_INTERPRETER_WRITER_H

#include "dialect/buffer_ops.h"
#include "generator/generator.h"
#include "interpreter/program.h"

enum {
    WRITER_MAX_RANK = 4,
    WRITER_MAX_SCRATCH = 96
};

/* Sets of memory spaces. */
enum {
    IN_DRAM = 1 << WF_SPACE_DRAM,
    IN_L1 = 1 << WF_SPACE_L1,
    IN_HOST = 1 << WF_SPACE_HOST,
    IN_LOCAL = 1 << WF_SPACE_LOCAL,
    ON_DEVICE = IN_DRAM | IN_L1,
    ANYWHERE = ON_DEVICE | IN_HOST
};

typedef struct scalar {
    const char *name;
    int64_t bytes;
} scalar;

typedef struct extents {
    size_t rank;
    int64_t sizes[WRITER_MAX_RANK];
} extents;

/* A value of memref type. */
typedef struct memref {
    const char *name, *type;
    const scalar *element;
    wf_space space;
    extents shape;
    int64_t strides[WRITER_MAX_RANK], offset; /* WF_UNKNOWN where the type has a ? */
    uint64_t roots;                           /* a bit for each that it may alias */
    bool is_root;                             /* the whole of a row-major argument or alloc */
    bool hides_sizes;                         /* its type has a ? for each */
    bool repeats;                             /* two indices may name one element */
    bool is_unreachable;                      /* on the host and not resident: only for copies */
} memref;
typedef WF_VEC(const memref *) memref_vec;

typedef struct induction {
    const char *name;
    int64_t last;
} induction;

/* A function that later ones may call. */
typedef struct callee {
    const char *name;
    memref_vec parameters;
    const memref *result; /* a parameter, a new buffer, or NULL */
    int64_t l1_peak;
} callee;

/* The function that is being written. */
typedef struct function_draft {
    wf_text top, body;
    size_t depth, name_count;
    memref_vec visible;
    memref_vec owned;  /* the allocs that the current block has yet to free */
    const memref *log; /* an argument that is never overwritten, so errors stay in it; or NULL */
    WF_VEC(induction) inductions;
    uint64_t live, initialised; /* roots */
    int64_t l1_live, l1_peak;
    bool has_branches;
    bool allocates_at_top; /* and never frees */
} function_draft;

/* Pinned buffers are stacked from `base`, and start there again once all of them are freed. */
typedef struct pins {
    bool are_used;
    int64_t base, next, end;
    uint64_t live; /* roots */
} pins;

typedef struct writer {
    generator *g;
    hardware device;
    const scalar *usual_element;
    extents usual_shape;
    bool gives_cycles, is_straight, reads_garbage, has_layouts, watches;
    pins pins;
    size_t kernel_count;
    WF_VEC(callee) callees;
    function_draft f;
} writer;

/* What an operand must be. NULL and 0 leave a choice open. */
typedef struct need {
    unsigned spaces;
    const extents *shape;
    const scalar *element;
    bool to_read, to_write, to_compute;
    bool dense;
    uint64_t apart_from; /* roots */
} need;

static inline int64_t random_up_to(writer *w, int64_t last)
{
    return (int64_t)random_below(w->g, (size_t)last + 1);
}

static inline int64_t element_count(const memref *value)
{
    return wf_product(value->shape.sizes, value->shape.rank);
}

/* write_values.c */
void write_line(writer *w, const char *format, ...) WF_PRINTF(2, 3);
const char *new_name(writer *w, const char *stem);
const char *join_ints(writer *w, const int64_t *values, size_t count);
/* Their names or their types, with commas. */
const char *join_memrefs(writer *w, memref_vec values, bool types);
const scalar *random_scalar(writer *w);
extents random_shape(writer *w);
/* An index that has this value, whether or not a pass can tell. */
const char *write_index(writer *w, int64_t value);
/* Gives it a name and a type, and makes it visible. */
const memref *define_memref(writer *w, memref value, const char *stem);
/* Not yet defined. */
memref new_root(writer *w, extents shape, const scalar *type, wf_space space);
/* Now and then, attributes that pin a new L1 root or give one in DRAM a layout; else "". Counts its
 * L1 as live. */
const char *place_root(writer *w, const memref *root);
const memref *write_alloc(writer *w, extents shape, const scalar *type, wf_space space);
/* Does nothing unless the current block owns it. */
void write_dealloc(writer *w, const memref *root);
bool is_row_major(const memref *value);
/* The same, but for dims of size 1. */
bool is_dense(const memref *value);
/* Most often a recent one. NULL if there is none. */
const memref *pick_memref(writer *w, need wanted);
/* Makes a view or a new buffer if need be. */
const memref *obtain_memref(writer *w, need wanted);

/* write_views.c. Each gives NULL if the source does not allow it. */
const memref *write_subview(writer *w, const memref *source, extents shape, bool dense);
const memref *write_reinterpret_cast(writer *w, const memref *source, extents shape, bool dense);
/* Rows [first, first + count) of a source of rank 1 or more. */
const memref *write_rows(writer *w, const memref *source, int64_t first, int64_t count);
/* To the type of `model`. */
const memref *write_cast(writer *w, const memref *source, const memref *model);
/* Of any kind; the source itself if the chosen one does not suit it. */
const memref *write_any_view(writer *w, const memref *source);

/* write_ops.c */
void write_copy(writer *w, const memref *from, const memref *to);
/* Each may be NULL. */
void write_compute(writer *w, const memref *in, const memref *other_in, const memref *out);
void write_any_copy(writer *w);
void write_any_compute(writer *w);
void write_region_copy(writer *w);
void write_unknown_op(writer *w);
void write_call(writer *w);

/* write_nested.c */
void write_nested(writer *w);
void write_spawn(writer *w, const memref *from, const memref *to);

/* write_blocks.c */
void write_statements(writer *w, size_t count);
void free_owned(writer *w, uint64_t kept_roots);

#endif
