/* Names, types and buffers, and the choice of operands among them. */
#include "interpreter/writer.h"

#include "ir/attr.h"
#include "ir/type.h"

#include <inttypes.h>

void write_line(writer *w, const char *format, ...)
{
    wf_put_repeated(&w->f.body, ' ', 4 + 2 * w->f.depth);
    va_list arguments;
    va_start(arguments, format);
    wf_vputf(&w->f.body, format, arguments);
    va_end(arguments);
    wf_put_char(&w->f.body, '\n');
}

const char *new_name(writer *w, const char *stem)
{
    return wf_format(w->g->arena, "%%%s%zu", stem, w->f.name_count++);
}

const char *join_ints(writer *w, const int64_t *values, size_t count)
{
    wf_text text = {.arena = w->g->arena};
    for (size_t i = 0; i < count; i++) {
        wf_put(&text, i ? ", " : "");
        wf_put_extent(&text, values[i]);
    }
    return wf_text_c(&text);
}

const char *join_memrefs(writer *w, memref_vec values, bool types)
{
    wf_text text = {.arena = w->g->arena};
    WF_EACH (const memref *, value, values) {
        wf_put(&text, text.length ? ", " : "");
        wf_put(&text, types ? (*value)->type : (*value)->name);
    }
    return wf_text_c(&text);
}

/* Most values share a type and a shape, so that most pairs of them can be copied. */
const scalar *random_scalar(writer *w)
{
    static const scalar scalars[] = {{"f32", 4}, {"bf16", 2}, {"f16", 2}, {"i32", 4}, {"ui8", 1}};
    return w->usual_element && !one_in(w->g, 8) ? w->usual_element : &PICK(w->g, scalars);
}

extents random_shape(writer *w)
{
    static const extents shapes[] = {{1, {4}},    {1, {8}},    {1, {12}},      {2, {2, 4}},
                                     {2, {4, 4}}, {2, {4, 6}}, {3, {2, 3, 4}}, {3, {2, 1, 4}}};
    return w->usual_shape.rank && !one_in(w->g, 3) ? w->usual_shape : PICK(w->g, shapes);
}

const char *write_index(writer *w, int64_t value)
{
    const char *name = new_name(w, "c");
    if (!w->is_straight && one_in(w->g, 5))
        write_line(w, "%s = \"test.index\"() {value = %" PRId64 "} : () -> index", name, value);
    else
        write_line(w, "%s = arith.constant %" PRId64 " : index", name, value);
    return name;
}

static bool has_row_major_strides(const memref *value, bool but_for_unit_dims)
{
    int64_t strides[WRITER_MAX_RANK];
    wf_row_major_strides((wf_ints){value->shape.sizes, value->shape.rank}, strides);
    for (size_t i = 0; i < value->shape.rank; i++)
        if (value->strides[i] != strides[i] && !(but_for_unit_dims && value->shape.sizes[i] == 1))
            return false;
    return !value->hides_sizes && element_count(value) > 0;
}

bool is_row_major(const memref *value)
{
    return has_row_major_strides(value, false);
}

bool is_dense(const memref *value)
{
    return has_row_major_strides(value, true);
}

static const char *spell_type(writer *w, const memref *value)
{
    wf_text text = {.arena = w->g->arena};
    wf_put(&text, "memref<");
    for (size_t i = 0; i < value->shape.rank; i++) {
        wf_put_extent(&text, value->hides_sizes ? WF_UNKNOWN : value->shape.sizes[i]);
        wf_put_char(&text, 'x');
    }
    wf_put(&text, value->element->name);
    if (value->offset || !is_row_major(value)) {
        wf_putf(&text, ", strided<[%s], offset: ", join_ints(w, value->strides, value->shape.rank));
        wf_put_extent(&text, value->offset);
        wf_put_char(&text, '>');
    }
    wf_putf(&text, ", \"%s\">", wf_space_name(value->space));
    return wf_text_c(&text);
}

const memref *define_memref(writer *w, memref value, const char *stem)
{
    value.name = new_name(w, stem);
    value.type = spell_type(w, &value);
    const memref *defined = wf_duplicate(w->g->arena, &value, sizeof value);
    WF_PUSH(w->g->arena, w->f.visible, defined);
    return defined;
}

memref new_root(writer *w, extents shape, const scalar *type, wf_space space)
{
    memref root = {.element = type,
                   .space = space,
                   .shape = shape,
                   .roots = ~w->f.live & (w->f.live + 1),
                   .is_root = true,
                   .is_unreachable = space == WF_SPACE_HOST};
    wf_row_major_strides((wf_ints){shape.sizes, shape.rank}, root.strides);
    w->f.live |= root.roots;
    w->f.initialised &= ~root.roots;
    return root;
}

static int64_t l1_bytes(const writer *w, const memref *root)
{
    wf_ints shape = {root->shape.sizes, root->shape.rank};
    return root->space == WF_SPACE_L1 ? hardware_footprint(&w->device, shape, root->element->bytes)
                                      : 0;
}

const char *place_root(writer *w, const memref *root)
{
    int64_t bytes = l1_bytes(w, root), address = w->pins.live ? w->pins.next : w->pins.base;
    w->f.l1_live += bytes;
    w->f.l1_peak = wf_max(w->f.l1_peak, w->f.l1_live);
    if (w->has_layouts && root->space == WF_SPACE_DRAM && one_in(w->g, 2))
        return " {weft.layout = #packed}";
    if (!bytes || !w->pins.are_used || !one_in(w->g, 2))
        return "";
    w->pins.live |= root->roots;
    w->pins.next = address + bytes;
    w->pins.end = wf_max(w->pins.end, w->pins.next);
    return wf_format(w->g->arena,
                     " {weft.address = %" PRId64 ", weft.bytes = %" PRId64 ", weft.pinned}",
                     address, bytes);
}

const memref *write_alloc(writer *w, extents shape, const scalar *type, wf_space space)
{
    const memref *root = define_memref(w, new_root(w, shape, type, space), wf_space_name(space));
    const char *op = wf_format(w->g->arena, "%s = memref.alloc()%s : %s", root->name,
                               place_root(w, root), root->type);
    if (w->f.allocates_at_top) {
        wf_putf(&w->f.top, "    %s\n", op);
    } else {
        write_line(w, "%s", op);
        WF_PUSH(w->g->arena, w->f.owned, root);
    }
    return root;
}

void write_dealloc(writer *w, const memref *root)
{
    size_t kept = 0;
    WF_EACH (const memref *, owned, w->f.owned)
        if (*owned != root)
            w->f.owned.items[kept++] = *owned;
    if (kept == w->f.owned.count)
        return;
    w->f.owned.count = kept;
    const memref *named = one_in(w->g, 16) ? write_cast(w, root, root) : root;
    write_line(w, "memref.dealloc %s : %s", named->name, named->type);
    w->f.live &= ~root->roots;
    w->f.l1_live -= l1_bytes(w, root);
    w->pins.live &= ~root->roots;
    kept = 0;
    WF_EACH (const memref *, value, w->f.visible)
        if (!((*value)->roots & root->roots))
            w->f.visible.items[kept++] = *value;
    w->f.visible.count = kept;
}

static bool meets(const writer *w, const memref *value, need wanted)
{
    if (wanted.shape && !wf_ints_equal((wf_ints){wanted.shape->sizes, wanted.shape->rank},
                                       (wf_ints){value->shape.sizes, value->shape.rank}))
        return false;
    if (wanted.to_read && !w->reads_garbage && value->roots & ~w->f.initialised)
        return false;
    return wanted.spaces & 1U << value->space && !(value->roots & wanted.apart_from) &&
           (!wanted.element || wanted.element == value->element) &&
           !(wanted.to_write && value->repeats) && !(wanted.to_compute && value->is_unreachable) &&
           (!wanted.dense || is_dense(value));
}

const memref *pick_memref(writer *w, need wanted)
{
    memref_vec fitting = {0};
    WF_EACH (const memref *, value, w->f.visible)
        if (meets(w, *value, wanted))
            WF_PUSH(w->g->arena, fitting, *value);
    if (!fitting.count)
        return NULL;
    size_t choices = fitting.count > 3 && one_in(w->g, 2) ? 3 : fitting.count;
    return fitting.items[fitting.count - 1 - random_below(w->g, choices)];
}

static const memref *carve(writer *w, need wanted)
{
    need source = wanted;
    source.shape = NULL;
    const memref *view = NULL;
    for (int tries = 0; !view && tries < 4; tries++) {
        const memref *from = pick_memref(w, source);
        if (!from)
            break;
        view = (one_in(w->g, 4) ? write_reinterpret_cast : write_subview)(w, from, *wanted.shape,
                                                                          wanted.dense);
    }
    return view && meets(w, view, wanted) ? view : NULL;
}

static const memref *allocate(writer *w, need wanted)
{
    bool in_l1 = wanted.spaces & IN_L1 && (!(wanted.spaces & IN_DRAM) || one_in(w->g, 2));
    extents shape = wanted.shape ? *wanted.shape : random_shape(w);
    const scalar *type = wanted.element ? wanted.element : random_scalar(w);
    const memref *root = write_alloc(w, shape, type, in_l1 ? WF_SPACE_L1 : WF_SPACE_DRAM);
    if (wanted.to_read && !(w->reads_garbage && one_in(w->g, 2)))
        write_compute(w, NULL, NULL, root);
    return root;
}

const memref *obtain_memref(writer *w, need wanted)
{
    const memref *found = wanted.shape && one_in(w->g, 4) ? NULL : pick_memref(w, wanted);
    if (!found && wanted.shape)
        found = carve(w, wanted);
    return found ? found : allocate(w, wanted);
}
