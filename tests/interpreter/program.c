/* Functions, the device, and the traits that one whole program shares. */
#include "interpreter/writer.h"

#include <inttypes.h>

enum {
    AMPLE_L1 = 1 << 16
};

static const char packed_layout[] =
    "#packed = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<1x1x!ttcore.tile<32x32, "
    "bfp_bf8>, #ttnn.buffer_type<dram>>, <interleaved>>\n";

static const memref *write_parameter(writer *w, wf_text *signature, bool is_main)
{
    static const wf_space spaces[] = {WF_SPACE_DRAM, WF_SPACE_DRAM, WF_SPACE_DRAM, WF_SPACE_HOST,
                                      WF_SPACE_L1};
    bool is_first = !signature->length;
    wf_space space = spaces[random_below(w->g, WF_COUNT_OF(spaces) - is_first)];
    if (!is_main && space == WF_SPACE_HOST)
        space = WF_SPACE_DRAM;
    extents shape = random_shape(w);
    memref root = new_root(w, shape, random_scalar(w), space);
    bool is_resident = space != WF_SPACE_L1 && one_in(w->g, 4) != is_first;
    root.is_unreachable &= !is_resident;
    if (space != WF_SPACE_L1 && one_in(w->g, 6)) {
        root.is_root = false;
        root.offset = is_main ? 3 : WF_UNKNOWN;
        bool is_strided = !is_main || one_in(w->g, 2);
        for (size_t i = 0; is_strided && i < shape.rank; i++)
            root.strides[i] = is_main ? 2 * root.strides[i] : WF_UNKNOWN;
    }
    const memref *parameter = define_memref(w, root, "arg");
    w->f.initialised |= parameter->roots;
    wf_putf(signature, "%s%s: %s%s", is_first ? "" : ", ", parameter->name, parameter->type,
            is_resident ? " {weft.resident}" : place_root(w, parameter));
    return parameter;
}

/* A callee gives back a parameter or a whole buffer in DRAM, since that is all callers expect. */
static const memref *pick_result(writer *w, const callee *function, bool is_main)
{
    if (one_in(w->g, 2))
        return NULL;
    const memref *result = pick_memref(w, (need){is_main ? ANYWHERE : IN_DRAM, .to_read = true});
    return is_main || (result && result->is_root) ? result : function->parameters.items[0];
}

static void write_function(writer *w, wf_text *out, const char *name)
{
    wf_arena *arena = w->g->arena;
    bool is_main = strcmp(name, "main") == 0;
    w->f = (function_draft){.top = {.arena = arena}, .body = {.arena = arena}};
    w->f.allocates_at_top = is_main && one_in(w->g, 8);
    w->pins.base = w->f.allocates_at_top || one_in(w->g, 2) ? WRITER_MAX_SCRATCH : 0;
    callee function = {.name = name};
    wf_text signature = {.arena = arena};
    for (size_t count = (is_main ? 3 : 1) + random_below(w->g, 3); count > 0; count--)
        WF_PUSH(arena, function.parameters, write_parameter(w, &signature, is_main));
    if (is_main) {
        w->f.log = define_memref(w, new_root(w, (extents){1, {4}}, w->usual_element, WF_SPACE_DRAM),
                                 "log");
        w->f.visible.count--;
        wf_putf(&signature, ", %s: %s", w->f.log->name, w->f.log->type);
    }
    size_t most = !is_main ? 2 : one_in(w->g, 50) ? 60 : 6;
    write_statements(w, 1 + random_below(w->g, most));
    const memref *result = function.result = pick_result(w, &function, is_main);
    free_owned(w, result ? result->roots : 0);
    if (result)
        write_line(w, "return %s : %s", result->name, result->type);
    else
        write_line(w, "return");
    wf_putf(out, "  func.func @%s(%s)%s%s {\n%s%s  }\n", name, wf_text_c(&signature),
            result ? " -> " : "", result ? result->type : "", wf_text_c(&w->f.top),
            wf_text_c(&w->f.body));
    function.l1_peak = w->f.l1_peak;
    WF_PUSH(arena, w->callees, function);
}

static hardware random_device(generator *g)
{
    static const int64_t depths[] = {1, 2, 2, 3, 8};
    hardware device = {.l1_bytes = AMPLE_L1, .cores = 1};
    device.l1_align = one_in(g, 2) ? 16 : 32;
    device.dma_depth = PICK(g, depths);
    if (one_in(g, 5)) {
        device.tile = one_in(g, 2) ? 2 : 4;
        device.cores = one_in(g, 2) ? 1 : 2;
    }
    return device;
}

/* Just enough, a little more, or where only shorter lifetimes could make it fit, less. */
static int64_t tight_budget(writer *w)
{
    int64_t budget = w->f.l1_peak;
    if (w->f.allocates_at_top && one_in(w->g, 2))
        budget = budget * 3 / 4;
    else if (one_in(w->g, 2))
        budget += random_up_to(w, 128);
    return wf_max(wf_max(budget, w->pins.end), w->device.l1_align);
}

const char *spell_device(wf_arena *arena, const hardware *device)
{
    const char *tile =
        wf_format(arena, "array<i64: %" PRId64 ", %" PRId64 ">", device->tile, device->tile);
    return wf_format(arena,
                     "{preset = \"ethos-u65\", grid = array<i64: 1, %" PRId64
                     ">, tile = %s, l1_bytes = %" PRId64 ", l1_align = %" PRId64
                     ", dma_depth = %" PRId64 ", dma_setup_cycles = 4}",
                     device->cores, device->tile ? tile : "\"none\"", device->l1_bytes,
                     device->l1_align, device->dma_depth);
}

program random_program(wf_arena *arena, uint64_t seed)
{
    generator g = {arena, seed};
    writer w = {.g = &g, .device = random_device(&g)};
    w.usual_element = random_scalar(&w);
    w.usual_shape = random_shape(&w);
    w.gives_cycles = !one_in(&g, 3);
    w.is_straight = one_in(&g, 3);
    w.reads_garbage = one_in(&g, 16);
    w.has_layouts = one_in(&g, 5);
    w.watches = one_in(&g, 2);

    wf_text functions = {.arena = arena};
    if (!w.is_straight && one_in(&g, 2)) {
        write_function(&w, &functions, "inner");
        if (one_in(&g, 4))
            write_function(&w, &functions, "outer");
    } else if (one_in(&g, 5)) {
        w.pins.are_used = true; /* not beside calls, which need the low addresses */
    }
    write_function(&w, &functions, "main");
    bool has_ample_l1 = one_in(&g, 3);
    if (!has_ample_l1)
        w.device.l1_bytes = tight_budget(&w);
    const char *text = wf_format(arena, "%smodule attributes {weft.device = %s} {\n%s}\n",
                                 w.has_layouts ? packed_layout : "", spell_device(arena, &w.device),
                                 wf_text_c(&functions));
    return (program){text, w.device, has_ample_l1};
}
