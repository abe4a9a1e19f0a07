/* --plot: one SVG, with a panel for each function. A panel has a heading, the two engines' lanes,
 * L1 beneath them on the same axis of time, and a legend. */
#include "report/plot.h"

#include <inttypes.h>

enum {
    MOST_PANELS = 16,
    FEWEST_SHAPES = 300, /* that a panel may have in a lane or in L1 */
    MOST_SHAPES = 4000,  /* the panels share what is above the fewest, by their sizes */

    HEADING_COLUMNS = 48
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
    int64_t cycles = f->figures[WF_FIGURE_CYCLES], before = f->figures[WF_FIGURE_CYCLES_BEFORE];
    if (f->on_tensors)
        return wf_format(
            panel->arena, "%s of %s tensors are in L1; kernels' scratch is not counted",
            wf_grouped((int64_t)f->l1_count).text, wf_grouped((int64_t)f->tensor_count).text);
    if (f->gap != WF_GAP_NONE)
        return wf_format(panel->arena,
                         "Drawn with 1 for an unknown trip count and 0 for an unknown cost: %s",
                         wf_spell_gap(panel->arena, f));
    wf_text text = {.arena = panel->arena};
    wf_putf(&text, "An estimated %s cycles, or %s", wf_grouped(cycles).text,
            wf_spell_time(f->figures[WF_FIGURE_TIME_NS]).text);
    if (before != WF_UNKNOWN)
        wf_putf(&text, "; %s before reordering", wf_grouped(before).text);
    wf_putf(&text, "; lower bound %s; %s, %s", wf_grouped(f->figures[WF_FIGURE_LOWER_BOUND]).text,
            spell_share(panel->arena, "compute", f->figures[WF_FIGURE_COMPUTE_CYCLES], cycles),
            spell_share(panel->arena, "DMA", f->figures[WF_FIGURE_DMA_CYCLES], cycles));
    return wf_text_c(&text);
}

static void draw_heading(wf_panel *panel, double top)
{
    const wf_function_report *f = panel->function;
    wf_text device = {.arena = panel->arena};
    wf_put_device(&device, &f->device);
    wf_svg_text(panel, "heading", WF_PLOT_LEFT, top + 30,
                wf_format(panel->arena, "@%s on %s",
                          wf_printable(panel->arena, f->label.name, HEADING_COLUMNS),
                          wf_printable(panel->arena, wf_text_str(&device), HEADING_COLUMNS)));
    wf_svg_text(panel, "muted", WF_PLOT_LEFT, top + 50, summary_of(panel));
}

static int memory_top(const wf_function_report *f)
{
    return HEADING_HEIGHT + (f->on_tensors ? 0 : 2 * LANE_PITCH) + MEMORY_CAPTION_HEIGHT;
}

static int panel_height(const wf_function_report *f)
{
    return memory_top(f) + WF_PLOT_MEMORY_HEIGHT + FOOT_HEIGHT;
}

static void draw_panel(wf_panel *panel, double top)
{
    const wf_function_report *f = panel->function;
    wf_plot_fit_time(panel);
    draw_heading(panel, top);
    if (!f->on_tensors) {
        wf_plot_lane(panel, "compute", f->compute_lane, top + HEADING_HEIGHT);
        wf_plot_lane(panel, "DMA", f->dma_lane, top + HEADING_HEIGHT + LANE_PITCH);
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
        if (size)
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
    wf_putf(page.text,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n",
            WF_PLOT_WIDTH, height, WF_PLOT_WIDTH, height);
    wf_svg_style_sheet(page.text);
    wf_svg_rect(&page, "page", (wf_box){0, 0, WF_PLOT_WIDTH, height}, NULL);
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
