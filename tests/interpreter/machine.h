/* The interpreter's state, shared by its files. */
#ifndef WEFT_TESTS_INTERPRETER_MACHINE_H
#define WEFT_TESTS_INTERPRETER_MACHINE_H

#include "dialect/buffer_ops.h"
#include "interpreter/interpreter.h"
#include "ir/func.h"

enum {
    MACHINE_MAX_RANK = 6,
    MACHINE_MAX_ELEMENTS = 1 << 20
};

/* The storage of an argument, or of one execution of an alloc. */
typedef struct storage {
    const weft_value *value;
    const wf_term *element_type;
    wf_space space;
    element *elements;
    int64_t count;
    int64_t address, bytes; /* in L1; the address is WF_UNKNOWN until it has one */
    bool is_written, is_freed;
    bool rounds; /* as block floats would */
} storage;

/* The value of a memref, or with no `root` that of an index, which is `offset`. */
typedef struct descriptor {
    storage *root;
    size_t rank;
    int64_t offset, sizes[MACHINE_MAX_RANK], strides[MACHINE_MAX_RANK];
} descriptor;

/* Elements of one storage, in the order in which they are accessed. */
typedef struct span {
    storage *root;
    const int64_t *items;
    size_t count;
} span;

typedef struct machine {
    wf_arena *arena;
    const hardware *device;
    landing mode;
    wf_symbols symbols;
    descriptor *values; /* by id: functions do not recurse */
    WF_VEC(storage *) storages;
    WF_VEC(span) watched; /* by test.watch */
    const weft_op *op;    /* the one that is running */
    int64_t l1_live;
    int64_t queue_free; /* when the last copy ends; the stream's time is in `result` */
    outcome result;
    jmp_buf on_fault;
} machine;

static inline descriptor *machine_operand(const machine *m, const weft_op *op, size_t index)
{
    return &m->values[wf_operand(op, index)->id];
}

/* interpreter.c */
_Noreturn void machine_fault(machine *m, const char *format, ...) WF_PRINTF(2, 3);
wf_ints machine_ints(machine *m, const weft_op *op, const char *key);

/* elements.c */
uint64_t hash_with(uint64_t hash, uint64_t more);
uint64_t hash_with_element(uint64_t hash, element value);
/* A value of the type that uses all its precision. */
element element_from_hash(uint64_t hash, const wf_term *type);

/* storage.c */
descriptor storage_create(machine *m, const weft_value *value);
void storage_free(machine *m, storage *root);
/* Both fault once the storage is freed, but for a copy in flight at a known address. */
element *span_read(machine *m, span from);
void span_write(machine *m, span to, const element *values);
/* Poisons whatever else lies at the L1 addresses of these elements. */
void span_clobber(machine *m, span to);
void machine_use_scratch(machine *m, int64_t bytes);
bool spans_meet(span a, span b);
/* In tiled L1, all the elements of the tiles that it reaches; elsewhere, itself. */
span span_whole_tiles(machine *m, span part);

/* descriptors.c */
descriptor descriptor_of_view(machine *m, const weft_op *view);
/* Gives a value its descriptor, which must be as its type says. */
void machine_bind(machine *m, const weft_value *value, descriptor given);
/* In row-major order. Faults if the storage is freed, or an element is outside it. */
span span_of(machine *m, const descriptor *view);

/* indices.c: false if the op is no such arithmetic. */
bool run_index_op(machine *m, const weft_op *op);

/* queue.c: the copies that one call of a function has in flight, oldest first. */
typedef struct dma_queue {
    WF_VEC(struct flight) flights;
    size_t landed;
} dma_queue;

void queue_issue(machine *m, dma_queue *queue, const weft_op *copy);
void queue_wait(machine *m, dma_queue *queue, int64_t pending);

/* kernels.c */
void run_compute(machine *m, const weft_op *op);
void run_unknown_op(machine *m, const weft_op *op);
void change_watched_buffers(machine *m);
void machine_observe(machine *m, const char *label, span where);

#endif
