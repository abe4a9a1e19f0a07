/* An engine's lane. Each activity is a shape of its own, unless there are too many: then the narrow
 * ones are gathered in columns, each stacked to show what share of its time each kind takes. */
#include "report/plot.h"

#include <inttypes.h>

static const wf_style style_of[WF_ACTIVITY_KIND_COUNT] = {
    [WF_ACTIVITY_COMPUTE] = WF_STYLE_COMPUTE, [WF_ACTIVITY_CALL] = WF_STYLE_CALL,
    [WF_ACTIVITY_STALL] = WF_STYLE_STALL,     [WF_ACTIVITY_LOAD] = WF_STYLE_LOAD,
    [WF_ACTIVITY_STORE] = WF_STYLE_STORE,     [WF_ACTIVITY_STREAM] = WF_STYLE_STREAM,
    [WF_ACTIVITY_TRIPS] = WF_STYLE_TRIPS};

enum {
    GROUP_PIXELS = 4
};

static const char *title_of(const wf_panel *panel, const wf_activity *activity)
{
    wf_text text = {.arena = panel->arena};
    wf_putf(&text, "%s: %s", wf_activity_kind_name(activity->kind),
            activity->kind == WF_ACTIVITY_STALL ? wf_spell_stall(panel->arena, activity)
                                                : wf_spell_label(panel->arena, activity->op));
    if (activity->kind == WF_ACTIVITY_TRIPS)
        wf_putf(&text, ", %s more", wf_grouped(activity->trips).text);
    wf_putf(&text, "\n%s cycles from %s", wf_grouped(activity->end - activity->start).text,
            wf_grouped(activity->start).text);
    if (activity->bytes > 0)
        wf_putf(&text, "\n%s B", wf_grouped(activity->bytes).text);
    return wf_text_c(&text);
}

static void draw_activity(wf_panel *panel, const wf_activity *activity, double top)
{
    wf_str name = activity->kind == WF_ACTIVITY_STALL ? WF_STR("stall") : activity->op.name;
    if (activity->kind == WF_ACTIVITY_TRIPS)
        name = wf_str_of(wf_format(panel->arena, "+%s trip%s", wf_grouped(activity->trips).text,
                                   wf_plural(activity->trips)));
    wf_svg_shape(panel, style_of[activity->kind],
                 wf_plot_box(panel, activity->start, activity->end, top, WF_PLOT_LANE_HEIGHT), name,
                 title_of(panel, activity));
}

/* The activities [first, last], which lie side by side. */
static void draw_group(wf_panel *panel, const wf_activity *first, const wf_activity *last,
                       double top)
{
    int64_t busy[WF_ACTIVITY_KIND_COUNT] = {0}, length = wf_max(last->end - first->start, 1);
    for (const wf_activity *activity = first; activity <= last; activity++)
        busy[activity->kind] =
            wf_add_saturating(busy[activity->kind], activity->end - activity->start);
    wf_pixel_box whole = wf_plot_box(panel, first->start, last->end, top, WF_PLOT_LANE_HEIGHT),
                 part = whole;
    wf_text title = {.arena = panel->arena};
    wf_putf(&title, "from %s to %s", wf_spell_label(panel->arena, first->op),
            wf_spell_label(panel->arena, last->op));
    part.y += whole.height;
    for (size_t kind = 0; kind < WF_ACTIVITY_KIND_COUNT; kind++) {
        if (!busy[kind])
            continue;
        part.height = whole.height * (double)busy[kind] / (double)length;
        part.y -= part.height;
        wf_svg_fill(panel, style_of[kind], part);
        wf_putf(&title, "\n%s %" PRId64 "%%", wf_activity_kind_name((wf_activity_kind)kind),
                wf_share(busy[kind], length, 100));
    }
    wf_svg_rect(panel, "hover", whole, wf_text_c(&title));
}

static void draw_well(wf_panel *panel, const char *name, double top)
{
    wf_svg_text(panel, "end", WF_PLOT_LEFT - 8, top + WF_PLOT_LANE_HEIGHT / 2.0 + 4, name);
    wf_svg_rect(panel, "well",
                (wf_pixel_box){WF_PLOT_LEFT, top, WF_PLOT_COLUMNS, WF_PLOT_LANE_HEIGHT}, NULL);
}

void wf_plot_cascades(wf_panel *panel, double top)
{
    draw_well(panel, "cascades", top);
    WF_EACH (const wf_cascade_bar, cascade, panel->function->cascades) {
        const char *name = wf_spell_cascade(panel->arena, cascade);
        const char *brief =
            wf_format(panel->arena, "%" PRId64 "x%" PRId64, cascade->op_count, cascade->stripes);
        wf_pixel_box box =
            wf_plot_box(panel, cascade->start, cascade->end, top, WF_PLOT_LANE_HEIGHT);
        wf_svg_shape(panel, WF_STYLE_CASCADE, box,
                     wf_str_of(wf_svg_name_fits(box, name) ? name : brief),
                     wf_format(panel->arena, "%s\nfrom %s to %s", name,
                               wf_spell_label(panel->arena, cascade->first),
                               wf_spell_label(panel->arena, cascade->last)));
    }
}

void wf_plot_lane(wf_panel *panel, const char *name, wf_activities lane, double top)
{
    draw_well(panel, name, top);
    bool crowded = lane.count > panel->most_shapes;
    for (size_t i = 0; i < lane.count; i++) {
        const wf_activity *first = &lane.items[i];
        double reach = wf_plot_x(panel, first->start) + GROUP_PIXELS;
        while (crowded && i + 1 < lane.count && wf_plot_x(panel, lane.items[i + 1].end) <= reach)
            i++;
        if (first == &lane.items[i])
            draw_activity(panel, first, top);
        else
            draw_group(panel, first, &lane.items[i], top);
    }
}
