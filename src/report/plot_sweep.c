/* --sweep as SVG: for each function, the cycles of the best plan against the L1 that it may use.
 * The curve is a staircase, since a plan holds until there is room for the next. */
#include "report/plot.h"

#include <math.h>

/* In pixels. */
enum {
    CHART_TOP = 72,
    CHART_HEIGHT = 340,
    PANEL_HEIGHT = CHART_TOP + CHART_HEIGHT + 52,
    REMARK_HEIGHT = 36,
    SIDE_MARGIN = 40, /* between the chart's edges and the first and last points */
    TICK_PITCH = 72,  /* the least between two figures of an axis */
    DOT_SIZE = 7
};

typedef struct chart {
    wf_panel *panel;
    const wf_sweep_point *first, *last;
    double bottom;
    int64_t cycle_step, cycle_steps; /* the vertical scale is their product */
} chart;

/* Sizes are on a logarithmic scale, as chips double their SRAM from one to the next. */
static double octaves(int64_t bytes)
{
    return log2((double)wf_max(bytes, 1));
}

static double x_of(const chart *c, int64_t bytes)
{
    double from = octaves(c->first->l1_bytes), range = octaves(c->last->l1_bytes) - from;
    return WF_PLOT_LEFT + SIDE_MARGIN +
           (octaves(bytes) - from) * (WF_PLOT_COLUMNS - 2 * SIDE_MARGIN) / (range > 0 ? range : 1);
}

static double y_of(const chart *c, int64_t cycles)
{
    return c->bottom -
           (double)cycles * CHART_HEIGHT / ((double)c->cycle_step * (double)c->cycle_steps);
}

static void draw_cycle_scale(const chart *c)
{
    for (int64_t i = 0; i < c->cycle_steps; i++) {
        double y = y_of(c, i * c->cycle_step);
        wf_svg_line(c->panel, "grid", WF_PLOT_LEFT - 4, y, WF_PLOT_RIGHT, y);
        wf_svg_text(c->panel, "muted end", WF_PLOT_LEFT - 8, y + 4,
                    wf_spell_count(i * c->cycle_step).text);
    }
}

/* Marks each power of two and, where there is room, halves, quarters or eighths of the way on. */
static void draw_size_scale(const chart *c)
{
    double octave = x_of(c, 2) - x_of(c, 1);
    int64_t parts = 1;
    while (parts < 8 && octave * log2(1 + 1.0 / (double)(4 * parts - 1)) >= TICK_PITCH)
        parts *= 2;
    double taken = 0;
    for (int64_t power = 1; power <= c->last->l1_bytes && power < INT64_MAX / 4; power *= 2) {
        for (int64_t bytes = power; bytes < 2 * power; bytes += wf_max(power / parts, 1)) {
            double x = x_of(c, bytes);
            if (x < WF_PLOT_LEFT || x > WF_PLOT_RIGHT || x < taken)
                continue;
            wf_svg_line(c->panel, "grid", x, c->bottom - CHART_HEIGHT, x, c->bottom + 5);
            wf_svg_text(c->panel, "muted middle", x, c->bottom + 18, wf_spell_size(bytes).text);
            taken = x + TICK_PITCH;
        }
    }
    wf_svg_text(c->panel, "muted middle", WF_PLOT_LEFT + WF_PLOT_COLUMNS / 2.0, c->bottom + 38,
                "L1 on each core, on a logarithmic scale");
}

static const char *spell_point(const chart *c, const wf_sweep_point *point)
{
    return wf_format(
        c->panel->arena, "%s B: %s cycles, %s", wf_grouped(point->l1_bytes).text,
        wf_grouped(point->cycles).text,
        wf_spell_time(wf_nanoseconds(point->cycles, &c->panel->function->device)).text);
}

static void draw_curve(const chart *c)
{
    wf_panel *panel = c->panel;
    for (const wf_sweep_point *point = c->first; point <= c->last; point++) {
        double x = x_of(c, point->l1_bytes), y = y_of(c, point->cycles);
        double next = point < c->last ? x_of(c, point[1].l1_bytes) : WF_PLOT_RIGHT;
        wf_svg_line(panel, "curve", x, y, next, y);
        if (point < c->last)
            wf_svg_line(panel, "curve", next, y, next, y_of(c, point[1].cycles));
    }
    for (const wf_sweep_point *point = c->first; point <= c->last; point++)
        wf_svg_rect(panel, "compute edged",
                    (wf_pixel_box){x_of(c, point->l1_bytes) - DOT_SIZE / 2.0,
                                   y_of(c, point->cycles) - DOT_SIZE / 2.0, DOT_SIZE, DOT_SIZE},
                    wf_format(panel->arena, "%s\n%s B of DRAM traffic", spell_point(c, point),
                              wf_grouped(point->dram_bytes).text));
    wf_svg_text(panel, "caption", x_of(c, c->first->l1_bytes) - DOT_SIZE,
                y_of(c, c->first->cycles) - 10, spell_point(c, c->first));
    if (c->last != c->first)
        wf_svg_text(panel, "end", WF_PLOT_RIGHT - 6, y_of(c, c->last->cycles) + 19,
                    spell_point(c, c->last));
}

static void draw_panel(wf_panel *panel, double top)
{
    const wf_function_report *f = panel->function;
    chart c = {panel, f->sweep.items, &WF_LAST(f->sweep), top + CHART_TOP + CHART_HEIGHT, 1, 1};
    c.cycle_step = wf_round_step((double)c.first->cycles / 6);
    /* Leaves room above the first point for its words. */
    c.cycle_steps = (int64_t)((double)c.first->cycles * 1.1 / (double)c.cycle_step) + 1;
    wf_svg_heading(
        panel, top,
        wf_format(panel->arena,
                  "Estimated cycles against L1, in %zu plan%s; the smallest takes %s "
                  "times as long as the fastest",
                  f->sweep.count, wf_plural((int64_t)f->sweep.count),
                  wf_spell_ratio(wf_max(c.first->cycles, 1), wf_max(c.last->cycles, 1)).text));
    wf_svg_rect(panel, "well",
                (wf_pixel_box){WF_PLOT_LEFT, top + CHART_TOP, WF_PLOT_COLUMNS, CHART_HEIGHT}, NULL);
    wf_svg_text(panel, "muted end", WF_PLOT_LEFT - 8, top + CHART_TOP + 10, "cycles");
    draw_cycle_scale(&c);
    draw_size_scale(&c);
    draw_curve(&c);
}

void wf_write_sweep_plot(wf_writer *writer, const wf_report_data *report)
{
    wf_panel panel = {.writer = writer, .text = &writer->text, .arena = writer->text.arena};
    int height = 0, top = 0;
    WF_EACH (const wf_function_report, f, report->functions)
        height += f->sweep.count ? PANEL_HEIGHT : 0;
    wf_svg_open(&panel, height ? height : REMARK_HEIGHT);
    WF_EACH (const wf_function_report, f, report->functions) {
        if (!f->sweep.count)
            continue;
        panel.function = f;
        draw_panel(&panel, top);
        top += PANEL_HEIGHT;
    }
    if (!height)
        wf_svg_text(&panel, "muted", WF_PLOT_LEFT, 22, "No function has a sweep.");
    wf_put(panel.text, "</svg>\n");
}
