/* --plot: one SVG, with a panel for each function. A panel has a heading, the two engines' lanes,
 * L1 beneath them on the same axis of time, and a legend. */
#include "report/plot.h"

#include <inttypes.h>

enum {
    MOST_PANELS = 16,
    FEWEST_SHAPES = 300, /* that a panel may have in a lane or in L1 */
    MOST_SHAPES = 1000   /* the panels share what is above the fewest, by their sizes */
};

/* In pixels. */
enum {
    HEADING_HEIGHT = 66,
    LANE_PITCH = WF_PLOT_LANE_HEIGHT + 6,
    MEMORY_CAPTION_HEIGHT = 24,
    FOOT_HEIGHT = 78,
    REMARK_HEIGHT = 36
};

static const char *spell_share(wf_arena *arena, const char *engine, int64_t busy, int64_t cycles)
{
    return wf_format(arena, "%s %" PRId64 "%% busy", engine, wf_share(busy, cycles, 100));
}

static const char *summary_of(const wf_panel *panel)
{
    const wf_function_report *f = panel->function;
    const int64_t *figures = f->figures;
    int64_t cycles = figures[WF_FIGURE_CYCLES];
    if (!f->timed)
        return wf_format(
            panel->arena, "%s of %s tensors are in L1; kernels' scratch is not counted",
            wf_grouped((int64_t)f->l1_count).text, wf_grouped((int64_t)f->tensor_count).text);
    if (f->gap != WF_GAP_NONE)
        return wf_format(panel->arena,
                         "Drawn with 1 for an unknown trip count and 0 for an unknown cost: %s",
                         wf_spell_gap(panel->arena, f));
    wf_text text = {.arena = panel->arena};
    wf_putf(&text, "An estimated %s cycles, or %s", wf_grouped(cycles).text,
            wf_spell_time(figures[WF_FIGURE_TIME_NS]).text);
    if (figures[WF_FIGURE_ROOFLINE_CYCLES] > 0)
        wf_putf(&text, ", %s times the roofline",
                wf_spell_ratio(cycles, figures[WF_FIGURE_ROOFLINE_CYCLES]).text);
    else if (figures[WF_FIGURE_CYCLES_BEFORE] != WF_UNKNOWN)
        wf_putf(&text, "; %s before%s", wf_grouped(figures[WF_FIGURE_CYCLES_BEFORE]).text,
                f->on_tensors ? "" : " reordering");
    wf_putf(&text, "; %s, %s; %s of DRAM traffic",
            spell_share(panel->arena, "compute", f->counted.compute_cycles, cycles),
            spell_share(panel->arena, "DMA", f->counted.dma_cycles, cycles),
            wf_spell_size(figures[WF_FIGURE_DRAM_BYTES]).text);
    if (figures[WF_FIGURE_NEEDED_BYTES] > 0 && figures[WF_FIGURE_DRAM_BYTES] != WF_UNKNOWN)
        wf_putf(
            &text, ", %s times the need",
            wf_spell_ratio(figures[WF_FIGURE_DRAM_BYTES], figures[WF_FIGURE_NEEDED_BYTES]).text);
    if (figures[WF_FIGURE_SETUP_CYCLES] > 0)
        wf_putf(&text, "; set-up %s",
                wf_spell_time(wf_nanoseconds(figures[WF_FIGURE_SETUP_CYCLES], &f->device)).text);
    if (figures[WF_FIGURE_FULL_CACHE_OPS] > 0)
        wf_put(&text, "; caches taken as full");
    if (f->only_captures)
        wf_put(&text, "; runs once, to capture a trace");
    return wf_text_c(&text);
}

static int memory_top(const wf_function_report *f)
{
    int lanes = (f->timed ? 2 : 0) + (f->cascades.count > 0);
    return HEADING_HEIGHT + lanes * LANE_PITCH + MEMORY_CAPTION_HEIGHT;
}

static int panel_height(const wf_function_report *f)
{
    return memory_top(f) + WF_PLOT_MEMORY_HEIGHT + FOOT_HEIGHT;
}

static void draw_panel(wf_panel *panel, double top)
{
    const wf_function_report *f = panel->function;
    wf_plot_fit_time(panel);
    wf_svg_heading(panel, top, summary_of(panel));
    double lane = top + HEADING_HEIGHT;
    if (f->cascades.count) {
        wf_plot_cascades(panel, lane);
        lane += LANE_PITCH;
    }
    if (f->timed) {
        wf_plot_lane(panel, "compute", f->compute_lane, lane);
        wf_plot_lane(panel, "DMA", f->dma_lane, lane + LANE_PITCH);
    }
    double bottom = top + memory_top(f) + WF_PLOT_MEMORY_HEIGHT;
    wf_plot_memory(panel, top + memory_top(f));
    wf_plot_time_axis(panel, bottom);
    wf_svg_legend(panel, bottom + 60);
}

typedef struct choice {
    const wf_function_report *function;
    size_t size;
} choice;
typedef WF_VEC(choice) choices;

static int compare_places(const void *left, const void *right)
{
    const choice *a = left, *b = right;
    return (a->function > b->function) - (a->function < b->function);
}

static int compare_sizes(const void *left, const void *right)
{
    const choice *a = left, *b = right;
    return a->size != b->size ? wf_compare((int64_t)b->size, (int64_t)a->size)
                              : compare_places(a, b);
}

/* The largest functions that have anything to show, in source order. */
static choices choose_functions(wf_arena *arena, const wf_report_data *report, size_t *left_out)
{
    choices chosen = {0};
    WF_EACH (const wf_function_report, f, report->functions) {
        size_t size = f->compute_lane.count + f->dma_lane.count + f->holders.count + f->l1_count;
        /* A trace's own tensors show nowhere but in the function that captures it. */
        if (size && (!f->only_sets_up || (f->only_captures && f->l1_count)))
            WF_PUSH(arena, chosen, (choice){f, size});
    }
    *left_out = chosen.count > MOST_PANELS ? chosen.count - MOST_PANELS : 0;
    wf_sort(chosen.items, chosen.count, sizeof(choice), compare_sizes);
    chosen.count -= *left_out;
    wf_sort(chosen.items, chosen.count, sizeof(choice), compare_places);
    return chosen;
}

void wf_write_plot(wf_writer *writer, const wf_report_data *report)
{
    wf_panel page = {.writer = writer, .text = &writer->text, .arena = writer->text.arena};
    size_t left_out = 0;
    choices chosen = choose_functions(page.arena, report, &left_out);
    const char *remark = left_out       ? wf_format(page.arena, "Left out: %zu smaller function%s.",
                                                    left_out, wf_plural((int64_t)left_out))
                         : chosen.count ? NULL
                                        : "No function has a copy, a compute or anything in L1.";
    int height = remark ? REMARK_HEIGHT : 0, top = 0;
    size_t total_size = 0;
    WF_EACH (const choice, one, chosen) {
        height += panel_height(one->function);
        total_size += one->size;
    }
    wf_svg_open(&page, height);
    WF_EACH (const choice, one, chosen) {
        wf_panel panel = page;
        panel.function = one->function;
        panel.most_shapes = FEWEST_SHAPES + (MOST_SHAPES - FEWEST_SHAPES) * one->size / total_size;
        draw_panel(&panel, top);
        top += panel_height(one->function);
    }
    if (remark)
        wf_svg_text(&page, "muted", WF_PLOT_LEFT, top + 22, remark);
    wf_put(page.text, "</svg>\n");
}
