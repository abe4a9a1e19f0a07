/* How far the estimates are from the measurements, as a table and as a plot. */
#include "fit/fit.h"

#include <math.h>

typedef enum group {
    POINTWISE,
    MATRIX,
    REDUCTION,
    MOVE,
    TILIZE,
    GROUP_COUNT
} group;

/* The colours can be told apart with the common kinds of colour blindness. */
static const struct {
    const char *name, *color;
} groups[] = {{"pointwise", "#0072b2"},        {"matmul, convolution", "#d55e00"},
              {"norm, scan, pool", "#cc79a7"}, {"move", "#009e73"},
              {"to_layout", "#e69f00"},        {"all", NULL}};

static group group_of(const wf_op_row *row)
{
    switch (row->kind) {
    case WF_KIND_ELEMENTWISE:
        return POINTWISE;
    case WF_KIND_REDUCTION:
    case WF_KIND_POOLING:
        return REDUCTION;
    default:
        return wf_is_matrix_kind(row->kind) ? MATRIX : row->rate == WF_RATE_TILIZE ? TILIZE : MOVE;
    }
}

/* Of `count` sorted factors, by the nearest rank. */
static double percentile(const double *factors, size_t count, size_t percent)
{
    return factors[(count * percent + 99) / 100 - 1];
}

void fit_put_errors(wf_text *text, const fit_samples *samples, bool held_back)
{
    double *factors = WF_NEW_ARRAY(text->arena, double, samples->count);
    wf_putf(text, "| %-19s | Ops | Median | 90th percentile |\n|---|---|---|---|\n",
            held_back ? "Error, held back" : "Error");
    for (group which = 0; which <= GROUP_COUNT; which++) {
        size_t count = 0;
        WF_EACH (const fit_sample, sample, *samples)
            if (sample->is_held_back == held_back &&
                (which == GROUP_COUNT || which == group_of(sample->placed.row)))
                factors[count++] = exp(fabs(log(sample->estimated_ns / sample->measured_ns)));
        if (!count)
            continue;
        fit_sort_numbers(factors, count);
        wf_putf(text, "| %-19s | %3zu | %6.2f | %15.2f |\n", groups[which].name, count,
                percentile(factors, count, 50), percentile(factors, count, 90));
    }
}

enum {
    LEFT = 72,
    TOP = 36,
    SIDE = 360,
    RIGHT = LEFT + SIDE,
    BOTTOM = TOP + SIDE,
    LINE_HEIGHT = 16
};

/* Both axes run from 10^first to 10^last nanoseconds. */
typedef struct axes {
    int first, last;
} axes;

static double distance_of(axes range, double ns)
{
    return (log10(ns) - range.first) / (range.last - range.first) * SIDE;
}

static axes axes_for(const fit_samples *samples)
{
    double least = INFINITY, most = 0;
    WF_EACH (const fit_sample, sample, *samples) {
        least = fmin(least, fmin(sample->measured_ns, sample->estimated_ns));
        most = fmax(most, fmax(sample->measured_ns, sample->estimated_ns));
    }
    return (axes){(int)floor(log10(least)), (int)floor(log10(most)) + 1};
}

static void put_grid(wf_text *text, axes range)
{
    static const char *const units[] = {"ns", "\xc2\xb5s", "ms", "s"};
    for (int power = range.first; power <= range.last; power++) {
        int unit = (int)wf_min(wf_max(power / 3, 0), 3);
        const char *label = wf_format(text->arena, "%g %s", pow(10, power - 3 * unit), units[unit]);
        double at = distance_of(range, pow(10, power));
        wf_putf(text, "<path d='M%.1f %dV%dM%d %.1fH%d' stroke='#ddd'/>\n", LEFT + at, TOP, BOTTOM,
                LEFT, BOTTOM - at, RIGHT);
        wf_putf(text, "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>\n", LEFT + at,
                BOTTOM + LINE_HEIGHT, label);
        wf_putf(text, "<text x='%d' y='%.1f' text-anchor='end'>%s</text>\n", LEFT - 6,
                BOTTOM - at + 4, label);
    }
    double twice = log10(2) / (range.last - range.first) * SIDE;
    wf_putf(text, "<path d='M%d %dL%d %d' stroke='#444'/>\n", LEFT, BOTTOM, RIGHT, TOP);
    wf_putf(text,
            "<path d='M%.1f %dL%d %.1fM%d %.1fL%.1f %d' stroke='#888' stroke-dasharray='4'/>\n",
            LEFT + twice, BOTTOM, RIGHT, TOP + twice, LEFT, BOTTOM - twice, RIGHT - twice, TOP);
}

static void put_dot(wf_text *text, double x, double y, const char *color, bool is_filled)
{
    wf_putf(text, "<circle cx='%.1f' cy='%.1f' r='2.5' stroke='%s' fill='%s'/>\n", x, y, color,
            is_filled ? color : "none");
}

static void put_legend_line(wf_text *text, int line, const char *name, const char *color,
                            bool is_filled)
{
    int y = TOP + LINE_HEIGHT * (line + 1);
    put_dot(text, LEFT + 12, y - 4, color, is_filled);
    wf_putf(text, "<text x='%d' y='%d'>%s</text>\n", LEFT + 22, y, name);
}

void fit_put_plot(wf_text *text, const fit_samples *samples, const wf_device *device)
{
    axes range = axes_for(samples);
    wf_putf(text,
            "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-size='11' "
            "font-family='sans-serif'>\n<rect width='100%%' height='100%%' fill='white'/>\n"
            "<text x='%d' y='22' font-size='13'>%s: %zu ops; dashes mark a factor of 2</text>\n",
            RIGHT + 28, BOTTOM + 44, LEFT, device->preset, samples->count);
    put_grid(text, range);
    wf_putf(text, "<text x='%d' y='%d' text-anchor='middle'>measured</text>\n", LEFT + SIDE / 2,
            BOTTOM + 2 * LINE_HEIGHT + 2);
    wf_putf(text,
            "<text transform='translate(16 %d) rotate(-90)' text-anchor='middle'>"
            "estimated</text>\n",
            TOP + SIDE / 2);
    bool any_held_back = false;
    WF_EACH (const fit_sample, sample, *samples) {
        put_dot(text, LEFT + distance_of(range, sample->measured_ns),
                BOTTOM - distance_of(range, sample->estimated_ns),
                groups[group_of(sample->placed.row)].color, sample->is_held_back);
        any_held_back |= sample->is_held_back;
    }
    for (int which = 0; which < GROUP_COUNT; which++)
        put_legend_line(text, which, groups[which].name, groups[which].color, false);
    if (any_held_back)
        put_legend_line(text, GROUP_COUNT, "filled: held back", "#444", true);
    wf_put(text, "</svg>\n");
}
