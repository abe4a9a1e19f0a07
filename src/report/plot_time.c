/* The axis of time. It is linear, but for a fold at each loop's unshown trips: to scale, a
 * thousand of those would leave no room for the few that are drawn. */
#include "report/plot.h"

/* In pixels. */
#define THINNEST_BOX 0.4
#define WIDEST_FOLD 100.0
#define ALL_FOLDS (WF_PLOT_COLUMNS / 3.0)
#define TICK_PITCH 100.0
#define DIGIT_WIDTH 7.0

void wf_plot_fit_time(wf_panel *panel)
{
    const wf_function_report *f = panel->function;
    int64_t length = wf_max(f->length, 1), unfolded = length, folded_to = 0;
    size_t loops = 0;
    WF_EACH (const wf_activity, activity, f->compute_lane)
        loops += activity->kind == WF_ACTIVITY_TRIPS;
    double width =
        (double)loops * WIDEST_FOLD > ALL_FOLDS ? ALL_FOLDS / (double)loops : WIDEST_FOLD;
    WF_EACH (const wf_activity, activity, f->compute_lane) {
        int64_t cycles = activity->end - activity->start;
        if (activity->kind != WF_ACTIVITY_TRIPS || activity->start < folded_to ||
            (double)cycles * WF_PLOT_COLUMNS / (double)length <= width)
            continue;
        WF_PUSH(panel->arena, panel->folds,
                (wf_time_fold){.start = activity->start, .end = activity->end});
        unfolded -= cycles;
        folded_to = activity->end;
    }
    panel->pixels_per_cycle =
        (WF_PLOT_COLUMNS - width * (double)panel->folds.count) / (double)wf_max(unfolded, 1);
    wf_time_fold before = {.right = WF_PLOT_LEFT};
    WF_EACH (wf_time_fold, fold, panel->folds) {
        fold->left = before.right + (double)(fold->start - before.end) * panel->pixels_per_cycle;
        fold->right = fold->left + width;
        before = *fold;
    }
}

double wf_plot_x(const wf_panel *panel, int64_t time)
{
    size_t low = 0, high = panel->folds.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (panel->folds.items[middle].start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    wf_time_fold last = low ? panel->folds.items[low - 1] : (wf_time_fold){.right = WF_PLOT_LEFT};
    if (time >= last.end)
        return last.right + (double)(time - last.end) * panel->pixels_per_cycle;
    return last.left +
           (last.right - last.left) * (double)(time - last.start) / (double)(last.end - last.start);
}

wf_pixel_box wf_plot_box(const wf_panel *panel, int64_t start, int64_t end, double y, double height)
{
    double x = wf_plot_x(panel, start), width = wf_plot_x(panel, end) - x;
    return (wf_pixel_box){x, y, width > THINNEST_BOX ? width : THINNEST_BOX, height};
}

int64_t wf_round_step(double least)
{
    int64_t power = 1;
    while (5 * (double)power < least)
        power *= 10;
    return least <= (double)power ? power : least <= 2 * (double)power ? 2 * power : 5 * power;
}

/* Those in [start, end] whose figures clear *taken, the right end of the last, and the page's. */
static void draw_ticks(wf_panel *panel, int64_t start, int64_t end, double y, double *taken)
{
    int64_t step = wf_round_step(TICK_PITCH / panel->pixels_per_cycle);
    for (int64_t i = wf_ceil_div(start, step); i <= end / step; i++) {
        wf_figure figure = wf_grouped(i * step);
        double x = wf_plot_x(panel, i * step), half = (double)strlen(figure.text) * DIGIT_WIDTH / 2;
        if (x - half < *taken || x + half > WF_PLOT_WIDTH)
            continue;
        wf_svg_line(panel, "grid", x, y, x, y + 5);
        wf_svg_text(panel, "muted middle", x, y + 18, figure.text);
        *taken = x + half + DIGIT_WIDTH;
    }
}

void wf_plot_time_axis(wf_panel *panel, double y)
{
    const wf_function_report *f = panel->function;
    double taken = 0;
    int64_t start = 0;
    WF_EACH (const wf_time_fold, fold, panel->folds) {
        draw_ticks(panel, start, fold->start, y, &taken);
        start = fold->end;
    }
    draw_ticks(panel, start, f->length, y, &taken);
    wf_svg_text(panel, "muted middle", WF_PLOT_LEFT + WF_PLOT_COLUMNS / 2.0, y + 36,
                !f->timed ? "ops, in program order"
                          : wf_format(panel->arena, "cycles at %s MHz%s",
                                      wf_grouped(f->device.clock_mhz).text,
                                      panel->folds.count ? "; more trips are not to scale" : ""));
}
