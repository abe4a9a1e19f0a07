/* One function's part of the SVG, and the shapes that it is drawn with. */
#ifndef WEFT_REPORT_PLOT_H
#define WEFT_REPORT_PLOT_H

#include "report/forms.h"

/* In pixels. */
enum {
    WF_PLOT_LEFT = 84,
    WF_PLOT_COLUMNS = 1092,
    WF_PLOT_RIGHT = WF_PLOT_LEFT + WF_PLOT_COLUMNS,
    WF_PLOT_WIDTH = WF_PLOT_RIGHT + 24,
    WF_PLOT_LANE_HEIGHT = 30,
    WF_PLOT_MEMORY_HEIGHT = 320
};

/* The trips of a loop that are not shown op by op, which get less than their share of the width. */
typedef struct wf_time_fold {
    int64_t start, end;
    double left, right; /* in pixels */
} wf_time_fold;

typedef struct wf_panel {
    wf_writer *writer;
    wf_text *text;
    wf_arena *arena;
    const wf_function_report *function;
    WF_VEC(wf_time_fold) folds;
    double pixels_per_cycle; /* outside the folds */
    size_t most_shapes;      /* in a lane or in L1; beyond it, the small ones are merged */
    unsigned styles;         /* a bit for each that has been drawn, for the legend */
} wf_panel;

typedef enum wf_style {
    WF_STYLE_CASCADE,
    WF_STYLE_COMPUTE,
    WF_STYLE_CALL,
    WF_STYLE_STALL,
    WF_STYLE_LOAD,
    WF_STYLE_STORE,
    WF_STYLE_STREAM,
    WF_STYLE_TRIPS,
    WF_STYLE_COMPUTED,
    WF_STYLE_LOADED,
    WF_STYLE_ARGUMENT,
    WF_STYLE_SCRATCH,
    WF_STYLE_INTERLEAVED,
    WF_STYLE_HEIGHT_SHARDS,
    WF_STYLE_WIDTH_SHARDS,
    WF_STYLE_BLOCK_SHARDS,
    WF_STYLE_CALLEE,
    WF_STYLE_IN_USE,
    WF_STYLE_REACHED,
    WF_STYLE_COUNT
} wf_style;

typedef struct wf_pixel_box {
    double x, y, width, height;
} wf_pixel_box;

/* Sets the panel's scale of time. */
void wf_plot_fit_time(wf_panel *panel);
double wf_plot_x(const wf_panel *panel, int64_t time);
/* Across [start, end), and wide enough to be seen. */
wf_pixel_box wf_plot_box(const wf_panel *panel, int64_t start, int64_t end, double y,
                         double height);
/* For a scale: 1, 2 or 5 times a power of ten, and at least `least`. */
int64_t wf_round_step(double least);
void wf_plot_time_axis(wf_panel *panel, double y);

/* All text is printable (see wf_printable), and a NULL title gives no hover. */
void wf_svg_open(wf_panel *page, int height);
/* The function and its device, over a line of summary. */
void wf_svg_heading(wf_panel *panel, double top, const char *summary);
void wf_svg_rect(wf_panel *panel, const char *class_name, wf_pixel_box box, const char *title);
/* A rectangle in a style, with the name inside if there is room. */
void wf_svg_shape(wf_panel *panel, wf_style style, wf_pixel_box box, wf_str name,
                  const char *title);
/* One with no edge, name or hover. */
void wf_svg_fill(wf_panel *panel, wf_style style, wf_pixel_box box);
/* Whether the name would not be cut. */
bool wf_svg_name_fits(wf_pixel_box box, const char *name);
void wf_svg_name(wf_panel *panel, wf_pixel_box box, wf_str name);
void wf_svg_line(wf_panel *panel, const char *class_name, double x1, double y1, double x2,
                 double y2);
void wf_svg_text(wf_panel *panel, const char *class_name, double x, double y, const char *words);
/* A zigzag across the panel, where a scale is cut. */
void wf_svg_gap(wf_panel *panel, double y);
/* A filled outline of about that size: open it, go across to x and then up or down to y, any number
 * of times, and close it. */
void wf_svg_open_outline(wf_panel *panel, wf_style style, wf_pixel_box size, double x, double y);
void wf_svg_step(wf_panel *panel, double x, double y);
void wf_svg_close_outline(wf_panel *panel, const char *title);
const char *wf_style_name(wf_style style);
/* Of the styles that have been drawn. */
void wf_svg_legend(wf_panel *panel, double y);

void wf_plot_lane(wf_panel *panel, const char *name, wf_activities lane, double top);
void wf_plot_cascades(wf_panel *panel, double top);
void wf_plot_memory(wf_panel *panel, double top);

#endif
