/* The words for each verdict of --elide-copies. */
#include "passes/buffer/elide/elide.h"

#include "ir/names.h"

/* $v stands for the verdict's value, and $o for its op. */
static const char *const reasons[] = {
    [WF_FATE_EMPTY] = "it is empty",
    [WF_FATE_ONTO_ITSELF] = "it copies $v onto itself",
    [WF_FATE_RELOAD] = "$v has held the same data since $o",
    [WF_FATE_OVERWRITTEN] = "it is overwritten unread by $o",
    [WF_FATE_UNREAD] = "what it writes to $v is never read",
    [WF_FATE_IN_PLACE] = "its readers use $v in place",
    [WF_FATE_HOP] = "$o now reads $v directly",
    [WF_FATE_REUSED] = "its readers use $v, which has held the same data since $o",

    [WF_FATE_LOCAL] = "it writes local memory, which any kernel may read",
    [WF_FATE_ARGUMENT] = "it writes the argument $v",
    [WF_FATE_ESCAPES] = "$v is returned, or shared with a loop, a call or an unknown op",
    [WF_FATE_NO_ALLOC] = "$v is no 'memref.alloc', so not all of its readers are known",
    [WF_FATE_PINNED] = "$v is pinned",
    [WF_FATE_CASTS] = "it casts",
    [WF_FATE_LAYOUTS] = "its sides may differ in 'weft.layout'",
    [WF_FATE_UNKNOWN_LAYOUT] = "$v may have a layout that weft does not understand",
    [WF_FATE_ALIGNMENT] = "its source is not known to have the alignment that $v asks for",
    [WF_FATE_OVERLAPS] = "its destination may overlap its source, or itself",
    [WF_FATE_LOAD] = "it loads $v into L1 for $o",
    [WF_FATE_NOT_RESIDENT] = "$v is not 'weft.resident', so $o cannot use it in place",
    [WF_FATE_OTHER_MEMORY] =
        "$v is not known to be in the same memory, so $o cannot use it in place",
    [WF_FATE_STRIDED] = ("only a dense slice of the resident $v can be used in place, and this one "
                         "is strided, so staging it costs time"),
    [WF_FATE_MAYBE_STRIDED] =
        ("only a dense slice of the resident $v can be used in place, and this "
         "one is not known to be dense, so staging it costs time"),
    [WF_FATE_PADDED] = "$v is strided, so the copy changes the layout that $o sees",
    [WF_FATE_TILES] = "it cuts a part out of the tiles of $v",
    [WF_FATE_COMPUTED] = "a kernel also writes $v",
    [WF_FATE_READER_CASTS] = "$o casts, and so is not merged with it",
    [WF_FATE_TAGGED] = "$o reads $v, and stays as it is",
    [WF_FATE_NO_ROUTE] = "$v is the way through DRAM between the host and the chip for $o",
    [WF_FATE_READ_AGAIN] = "$v is slower to read, and would be read more than once",
    [WF_FATE_READ_ELSEWHERE] = "$o may read $v without this copy before it, or in another block",
    [WF_FATE_NO_VIEW] = "no view of $v is known to hold all that $o reads",
    [WF_FATE_WRITTEN] = "$o may write or free $v while the data is still needed",
    [WF_FATE_BUDGET] = "L1 has no sure room to keep $v until $o",
    [WF_FATE_GAVE_UP] = "there are too many accesses to its buffers to compare",
};

static void put_op(wf_text *text, const weft_op *op)
{
    wf_putf(text, "the '%s'", op->name->full);
    if (wf_op_line(op))
        wf_putf(text, " at line %u", wf_op_line(op));
}

static void put_reason(wf_text *text, wf_verdict verdict)
{
    for (const char *c = reasons[verdict.fate]; *c; c++) {
        if (*c != '$')
            wf_put_char(text, *c);
        else if (*++c == 'v')
            wf_put(text, wf_spell_value(text->arena, verdict.value));
        else
            put_op(text, verdict.op);
    }
}

void wf_tell_verdicts(wf_arena *arena, const weft_op *copy, const wf_verdict *verdicts,
                      size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool warns = wf_blames_strides(verdicts[i]);
        if (!warns && !wf_wants_remarks(wf_module_of(copy)))
            continue;
        wf_text text = {.arena = arena};
        if (wf_code(copy) == WF_OP_COPY_REGION)
            wf_putf(&text, "region %zu", i);
        else
            wf_put(&text, "copy");
        wf_put(&text, wf_is_removal(verdicts[i]) ? " removed: " : " kept: ");
        put_reason(&text, verdicts[i]);
        (warns ? wf_op_warning : wf_op_remark)(copy, "%s", wf_text_c(&text));
    }
}
