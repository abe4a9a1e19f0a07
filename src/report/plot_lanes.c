/* An engine's lane. Each span is a shape of its own, unless there are too many: then the narrow
 * ones are gathered in columns, each stacked to show what share of its time each kind takes. */
#include "report/plot.h"

#include <inttypes.h>

static const wf_style style_of[WF_SPAN_KIND_COUNT] = {
    [WF_SPAN_COMPUTE] = WF_STYLE_COMPUTE, [WF_SPAN_CALL] = WF_STYLE_CALL,
    [WF_SPAN_STALL] = WF_STYLE_STALL,     [WF_SPAN_LOAD] = WF_STYLE_LOAD,
    [WF_SPAN_STORE] = WF_STYLE_STORE,     [WF_SPAN_STREAM] = WF_STYLE_STREAM,
    [WF_SPAN_TRIPS] = WF_STYLE_TRIPS};

enum {
    GROUP_PIXELS = 4
};

static const char *title_of(const wf_panel *panel, const wf_span *span)
{
    wf_text text = {.arena = panel->arena};
    wf_putf(&text, "%s: %s", wf_span_kind_name(span->kind),
            span->kind == WF_SPAN_STALL ? wf_spell_stall(panel->arena, span)
                                        : wf_spell_label(panel->arena, span->op));
    if (span->kind == WF_SPAN_TRIPS)
        wf_putf(&text, ", %s more", wf_grouped(span->trips).text);
    wf_putf(&text, "\n%s cycles from %s", wf_grouped(span->end - span->start).text,
            wf_grouped(span->start).text);
    if (span->bytes > 0)
        wf_putf(&text, "\n%s B", wf_grouped(span->bytes).text);
    return wf_text_c(&text);
}

static void draw_span(wf_panel *panel, const wf_span *span, double top)
{
    wf_str name = span->kind == WF_SPAN_STALL ? WF_STR("stall") : span->op.name;
    if (span->kind == WF_SPAN_TRIPS)
        name = wf_str_of(wf_format(panel->arena, "+%s trip%s", wf_grouped(span->trips).text,
                                   wf_plural(span->trips)));
    wf_svg_shape(panel, style_of[span->kind],
                 wf_plot_box(panel, span->start, span->end, top, WF_PLOT_LANE_HEIGHT), name,
                 title_of(panel, span));
}

/* The spans [first, last], which lie side by side. */
static void draw_group(wf_panel *panel, const wf_span *first, const wf_span *last, double top)
{
    int64_t busy[WF_SPAN_KIND_COUNT] = {0}, length = wf_max(last->end - first->start, 1);
    for (const wf_span *span = first; span <= last; span++)
        busy[span->kind] = wf_add_saturating(busy[span->kind], span->end - span->start);
    wf_box whole = wf_plot_box(panel, first->start, last->end, top, WF_PLOT_LANE_HEIGHT),
           part = whole;
    wf_text title = {.arena = panel->arena};
    wf_putf(&title, "from %s to %s", wf_spell_label(panel->arena, first->op),
            wf_spell_label(panel->arena, last->op));
    part.y += whole.height;
    for (size_t kind = 0; kind < WF_SPAN_KIND_COUNT; kind++) {
        if (!busy[kind])
            continue;
        part.height = whole.height * (double)busy[kind] / (double)length;
        part.y -= part.height;
        wf_svg_fill(panel, style_of[kind], part);
        wf_putf(&title, "\n%s %" PRId64 "%%", wf_span_kind_name((wf_span_kind)kind),
                wf_share(busy[kind], length, 100));
    }
    wf_svg_rect(panel, "hover", whole, wf_text_c(&title));
}

void wf_plot_lane(wf_panel *panel, const char *name, wf_spans lane, double top)
{
    wf_svg_text(panel, "end", WF_PLOT_LEFT - 8, top + WF_PLOT_LANE_HEIGHT / 2.0 + 4, name);
    wf_svg_rect(panel, "well", (wf_box){WF_PLOT_LEFT, top, WF_PLOT_COLUMNS, WF_PLOT_LANE_HEIGHT},
                NULL);
    bool crowded = lane.count > panel->most_shapes;

    for (size_t i = 0; i < lane.count; i++) {
        const wf_span *first = &lane.items[i];
        double reach = wf_plot_x(panel, first->start) + GROUP_PIXELS;
        while (crowded && i + 1 < lane.count && wf_plot_x(panel, lane.items[i + 1].end) <= reach)
            i++;
        if (first == &lane.items[i])
            draw_span(panel, first, top);
        else
            draw_group(panel, first, &lane.items[i], top);
    }
}
