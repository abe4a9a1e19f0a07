/* What the files of --elide-copies share. The unit of work is a move: a whole copy, or one region
 * of a weft.copy_region. Each decision hides the move's accesses from the index at once, so that
 * the next is made on the program as it then stands; the ops themselves go when a round ends. */
#ifndef WEFT_PASSES_BUFFER_ELIDE_ELIDE_H
#define WEFT_PASSES_BUFFER_ELIDE_ELIDE_H

#include "buffer/access_index.h"
#include "passes/buffer/edit.h"
#include "schedule/l1_usage.h"
#include "support/range_max.h"
#include "target/device_lookup.h"

typedef enum wf_fate {
    /* Removed. */
    WF_FATE_EMPTY,
    WF_FATE_ONTO_ITSELF,
    WF_FATE_RELOAD,
    WF_FATE_OVERWRITTEN,
    WF_FATE_UNREAD,
    WF_FATE_IN_PLACE,
    WF_FATE_HOP,
    WF_FATE_REUSED,
    /* Kept. */
    WF_FATE_LOCAL,
    WF_FATE_ARGUMENT,
    WF_FATE_ESCAPES,
    WF_FATE_NO_ALLOC,
    WF_FATE_PINNED,
    WF_FATE_CASTS,
    WF_FATE_LAYOUTS,
    WF_FATE_UNKNOWN_LAYOUT,
    WF_FATE_ALIGNMENT,
    WF_FATE_OVERLAPS,
    WF_FATE_LOAD,
    WF_FATE_NOT_RESIDENT,
    WF_FATE_OTHER_MEMORY,
    WF_FATE_STRIDED,
    WF_FATE_MAYBE_STRIDED,
    WF_FATE_PADDED,
    WF_FATE_TILES,
    WF_FATE_COMPUTED,
    WF_FATE_READER_CASTS,
    WF_FATE_TAGGED,
    WF_FATE_NO_ROUTE,
    WF_FATE_READ_AGAIN,
    WF_FATE_READ_ELSEWHERE,
    WF_FATE_NO_VIEW,
    WF_FATE_WRITTEN,
    WF_FATE_BUDGET,
    WF_FATE_GAVE_UP
} wf_fate;

/* What became of a move, and the value and the op that a remark names. */
typedef struct wf_verdict {
    wf_fate fate;
    const weft_value *value;
    const weft_op *op;
} wf_verdict;

static inline bool wf_is_removal(wf_verdict verdict)
{
    return verdict.fate < WF_FATE_LOCAL;
}

/* Whether the move would go if its resident source were dense. The user is warned of those. */
static inline bool wf_blames_strides(wf_verdict verdict)
{
    return verdict.fate == WF_FATE_STRIDED || verdict.fate == WF_FATE_MAYBE_STRIDED;
}

typedef struct wf_buffer_copy {
    weft_op *copy;
    wf_copy_part sides;
    bool whole; /* each side is all of its value, so that equal values mean equal elements */
    wf_timed_access *read, *write;
    wf_verdict *verdict; /* outlasts the round */
} wf_buffer_copy;

typedef struct wf_root_facts {
    size_t accesses;   /* that are left, less a `dealloc` */
    weft_op *dealloc;  /* that can be moved: the only one, in the alloc's block */
    weft_op *last_use; /* or NULL */
    bool computed;     /* a kernel writes it */
} wf_root_facts;

typedef WF_VEC(wf_timed_access *) wf_timed_accesses;

/* One round over the module. */
typedef struct wf_elider {
    wf_arena *arena;
    weft_module *module;
    wf_edit *edit;
    wf_devices *devices;
    wf_buffers *buffers;
    wf_access_index *index;
    WF_VEC(wf_buffer_copy) moves; /* in source order */
    wf_buffer_copy **move_at;     /* by the time of its write */
    wf_root_facts *facts;         /* by root index */
    wf_value_vec released;        /* values that have lost a use */

    wf_timed_accesses readers; /* of the last wf_find_readers */
    wf_access_vec overwrites;  /* its working space */
    wf_map loads;              /* the latest move of each source into each space */
    wf_map stand_ins;          /* the views made so far, by move and value */
    bool is_numbered;          /* ops get positions when a reader is first redirected */
    wf_l1_usage *usage;        /* made when first needed, with `need` */
    wf_range_max need;         /* the L1 in use, by the position of an op */
} wf_elider;

/* moves.c: facts about one move. */

/* Whether only its uses can see what the root holds; else `why` says why others can. */
bool wf_is_temporary(const wf_root *root, wf_verdict *why);
/* Whether two sides of moves are the same elements, index by index. */
bool wf_same_side(const wf_buffer_copy *a, const wf_view *of_a, const wf_buffer_copy *b,
                  const wf_view *of_b);
/* Whether a side is surely row-major with no gaps. */
bool wf_side_is_dense(const wf_buffer_copy *move, const wf_view *side);
/* Whether running it twice does no more than running it once. */
bool wf_is_repeatable(const wf_buffer_copy *move);
/* Whether its sides hold the same values after it; else `why` says why not. */
bool wf_is_faithful(const wf_buffer_copy *move, wf_verdict *why);
/* The elements of the source that a part of the target was copied from, in the arena. */
bool wf_origin_in(wf_elider *e, const wf_copy_part *sides, const wf_view *part,
                  wf_elements *origin);
/* Whether `later` runs only after the move, and never twice without the move's block doing so,
 * but for loops within that block. */
bool wf_move_dominates(const wf_buffer_copy *move, const wf_timed_access *later);
/* The times from the move's write to the end of all runs of `later`, which it dominates. */
wf_time_span wf_times_until(const wf_elider *e, const wf_buffer_copy *move,
                            const wf_timed_access *later);
/* Whether nothing but `except` may write the view in the span; else `why` says what does. */
bool wf_is_unchanged(wf_elider *e, const wf_view *view, wf_time_span span,
                     const wf_timed_access *except, wf_verdict *why);
void wf_forget_access(wf_elider *e, wf_timed_access *entry);

/* readers.c */

typedef enum wf_readers_wanted {
    WF_ANY_READER,
    WF_ALL_READERS
} wf_readers_wanted;

/* Puts in e->readers the reads that may see what the move wrote. True if the move dominates them
 * all and nothing else can see it. Otherwise `why` says what else does; with no readers, it says
 * why there are none. */
bool wf_find_readers(wf_elider *e, const wf_buffer_copy *move, wf_readers_wanted wanted,
                     wf_verdict *why);

/* forward.c: makes the readers of the move's target read the same data from where it came,
 * or from an earlier copy of it. The verdict says whether the move is now of no use. */
wf_verdict wf_forward(wf_elider *e, wf_buffer_copy *move);

/* views.c: `pair` is a move, perhaps with another source that holds the same data. */

/* Whether a view of its source can stand for what the reader reads of its target. */
bool wf_can_redirect(wf_elider *e, const wf_buffer_copy *pair, const wf_timed_access *reader);
void wf_redirect(wf_elider *e, const wf_buffer_copy *pair, const wf_timed_access *reader);

/* lifetimes.c: keeps `source` allocated through the op `until`, on the promise that `gone`,
 * if not NULL, is never allocated. If L1 has no room it changes nothing, and says so in `why`. */
bool wf_keep_alive(wf_elider *e, const wf_root *source, weft_op *until, const wf_root *gone,
                   wf_verdict *why);

/* sweep.c: takes the removed moves out of the IR, with the views and buffers that only they
 * used. */
void wf_sweep(wf_elider *e);
/* Call with a copy's estimate from before it changed, to bring estimated `cycles` up to date. */
int64_t wf_estimate_of(wf_elider *e, const weft_op *copy);
void wf_revise_estimate(wf_elider *e, weft_op *copy, int64_t before);

/* remarks.c: `verdicts` has one for each part that the copy first had. */
void wf_tell_verdicts(wf_arena *arena, const weft_op *copy, const wf_verdict *verdicts,
                      size_t count);

#endif
