/* L1 against time. With addresses, each buffer is a rectangle at its own. Without them, each is a
 * band that rests on the older ones. Where there are too many, the small ones show only in an
 * outline of the whole. */
#include "report/plot.h"

#include <inttypes.h>

enum {
    MOST_TICKS = 6,
    STEPS_PER_SHAPE = 16, /* that the stacked bands may have on average */
    HEADROOM = 22,        /* pixels above the highest thing, for the words there */
    BREAK_HEIGHT = 30     /* pixels that stand for what lies between the scale and a far budget */
};

#define THINNEST_BAND 0.5
#define SMALLEST_IN_A_CROWD 3.0

static const wf_style style_of[WF_HOLDER_KIND_COUNT] = {
    [WF_HOLDS_COMPUTED] = WF_STYLE_COMPUTED,
    [WF_HOLDS_LOADED] = WF_STYLE_LOADED,
    [WF_HOLDS_ARGUMENT] = WF_STYLE_ARGUMENT,
    [WF_HOLDS_SCRATCH] = WF_STYLE_SCRATCH,
    [WF_HOLDS_INTERLEAVED] = WF_STYLE_INTERLEAVED,
    [WF_HOLDS_HEIGHT_SHARDS] = WF_STYLE_HEIGHT_SHARDS,
    [WF_HOLDS_WIDTH_SHARDS] = WF_STYLE_WIDTH_SHARDS,
    [WF_HOLDS_BLOCK_SHARDS] = WF_STYLE_BLOCK_SHARDS,
    [WF_HOLDS_CALLEE] = WF_STYLE_CALLEE};

typedef struct chart {
    wf_panel *panel;
    const wf_function_report *function;
    wf_levels levels;
    double top, bottom;
    double height;   /* of the scale, in pixels */
    int64_t highest; /* the bytes at the top of the scale */
} chart;

static double y_of(const chart *c, int64_t bytes)
{
    return c->bottom - (double)wf_min(bytes, c->highest) * c->height / (double)c->highest;
}

static bool is_placed(const wf_holder *holder)
{
    return holder->bytes > 0 && holder->address != WF_UNKNOWN;
}

static int64_t end_address(const wf_holder *holder)
{
    return wf_add_saturating(holder->address, holder->bytes);
}

/* The scale reaches the budget, unless that would leave the buffers too flat to read. */
static void choose_scale(chart *c)
{
    const int64_t *figures = c->function->figures;
    int64_t used = wf_max(figures[WF_FIGURE_L1_PEAK], 0), budget = figures[WF_FIGURE_L1_BUDGET];
    WF_EACH (const wf_level, level, c->levels)
        used = wf_max(used, level->bytes);
    WF_EACH (const wf_holder, holder, c->function->holders)
        if (c->function->addressed && is_placed(holder))
            used = wf_max(used, end_address(holder));
    bool broken = used > 0 && used < budget / 2;
    c->highest = wf_max(broken ? used : wf_max(used, budget), 1);
    c->height = WF_PLOT_MEMORY_HEIGHT - HEADROOM - (broken ? BREAK_HEIGHT : 0);
}

static void draw_scale(const chart *c)
{
    /* Powers of two, which are round in KiB. */
    int64_t step = 1;
    while (c->highest / step > MOST_TICKS)
        step *= 2;
    for (int64_t i = 0; i <= c->highest / step; i++) {
        double y = y_of(c, i * step);
        wf_svg_line(c->panel, "grid", WF_PLOT_LEFT - 4, y, WF_PLOT_RIGHT, y);
        wf_svg_text(c->panel, "muted end", WF_PLOT_LEFT - 8, y + 4, wf_spell_size(i * step).text);
    }
}

static void draw_budget(const chart *c)
{
    int64_t budget = c->function->figures[WF_FIGURE_L1_BUDGET];
    bool broken = budget > c->highest;
    double y = broken ? c->top + HEADROOM : y_of(c, budget);
    wf_svg_line(c->panel, "budget", WF_PLOT_LEFT, y, WF_PLOT_RIGHT, y);
    wf_svg_text(c->panel, "alarm end", WF_PLOT_RIGHT - 4, c->top + HEADROOM - 7,
                wf_format(c->panel->arena, "budget %s B%s", wf_grouped(budget).text,
                          broken ? ", not to scale" : ""));
    if (broken)
        wf_svg_gap(c->panel, y + BREAK_HEIGHT / 2.0);
}

static const char *title_of(const chart *c, const wf_holder *holder)
{
    wf_text text = {.arena = c->panel->arena};
    wf_putf(&text, "%s%s\n%s B", holder->kind == WF_HOLDS_SCRATCH ? "scratch of " : "",
            wf_spell_label(text.arena, holder->label), wf_grouped(holder->bytes).text);
    if (c->function->on_tensors)
        wf_putf(&text, ", %s", wf_style_name(style_of[holder->kind]));
    if (holder->cores)
        wf_putf(&text, " on %" PRId64 " core%s", holder->cores, wf_plural(holder->cores));
    if (holder->address != WF_UNKNOWN)
        wf_putf(&text, " at address %" PRId64, holder->address);
    wf_putf(&text, "\ncycles %s to %s", wf_grouped(holder->start).text,
            wf_grouped(holder->end).text);
    return wf_text_c(&text);
}

static wf_str name_of(const wf_holder *holder)
{
    return holder->kind == WF_HOLDS_SCRATCH ? WF_STR("scratch") : holder->label.name;
}

static wf_pixel_box box_of(const chart *c, int64_t start, int64_t end, int64_t base, int64_t bytes)
{
    double floor = y_of(c, base), height = floor - y_of(c, wf_add_saturating(base, bytes));
    height = height > THINNEST_BAND ? height : THINNEST_BAND;
    return wf_plot_box(c->panel, start, end, floor - height, height);
}

/* ---- The outline of a crowd ---- */

static size_t column_of(const chart *c, int64_t time)
{
    return (size_t)(wf_plot_x(c->panel, time) - WF_PLOT_LEFT);
}

static void raise_columns(const chart *c, int64_t *columns, int64_t start, int64_t end,
                          int64_t bytes)
{
    size_t last = column_of(c, end);
    for (size_t i = column_of(c, start); i <= last && i < WF_PLOT_COLUMNS; i++)
        columns[i] = wf_max(columns[i], bytes);
}

static void draw_columns(const chart *c, wf_style style, const int64_t *columns, const char *title)
{
    wf_svg_open_outline(c->panel, style, (wf_pixel_box){0}, WF_PLOT_LEFT, c->bottom);
    for (size_t i = 0; i <= WF_PLOT_COLUMNS; i++)
        if (i == 0 || columns[i] != columns[i - 1])
            wf_svg_step(c->panel, WF_PLOT_LEFT + (double)i, y_of(c, columns[i]));
    wf_svg_close_outline(c->panel, title);
}

/* The most in use, or the highest address, in each column of pixels. */
static void draw_outline(const chart *c)
{
    int64_t *columns = WF_NEW_ARRAY(c->panel->arena, int64_t, WF_PLOT_COLUMNS + 1);
    if (c->function->addressed) {
        WF_EACH (const wf_holder, holder, c->function->holders)
            if (is_placed(holder))
                raise_columns(c, columns, holder->start, holder->end, end_address(holder));
    } else {
        for (const wf_level *level = c->levels.items; level && level < &WF_LAST(c->levels); level++)
            raise_columns(c, columns, level->time, level[1].time, level->bytes);
    }
    if (c->function->addressed)
        draw_columns(c, WF_STYLE_REACHED, columns,
                     "the highest address in use; too many buffers to draw each");
    else
        draw_columns(c, WF_STYLE_IN_USE, columns,
                     "the most L1 in use; too many parts to draw each");
}

/* For each column of pixels, the time in it at which the most is in use; -1 if nothing is. */
static int64_t *fullest_times(const chart *c)
{
    int64_t *times = WF_NEW_ARRAY(c->panel->arena, int64_t, WF_PLOT_COLUMNS);
    int64_t *most = WF_NEW_ARRAY(c->panel->arena, int64_t, WF_PLOT_COLUMNS);
    for (size_t i = 0; i < WF_PLOT_COLUMNS; i++)
        times[i] = -1;
    for (const wf_level *level = c->levels.items; level && level < &WF_LAST(c->levels); level++) {
        size_t last = column_of(c, level[1].time);
        for (size_t i = column_of(c, level->time); i <= last && i < WF_PLOT_COLUMNS; i++) {
            if (level->bytes > most[i]) {
                most[i] = level->bytes;
                times[i] = level->time;
            }
        }
    }
    return times;
}

/* A crowd of tensors: each column shows its fullest moment, with a layer for each kind. The top
 * layer is drawn first, down to the floor, and the others over it. */
static void draw_layers(const chart *c)
{
    wf_arena *arena = c->panel->arena;
    const int64_t *times = fullest_times(c);
    int64_t *tops[WF_HOLDER_KIND_COUNT] = {0};
    const int64_t *beneath = WF_NEW_ARRAY(arena, int64_t, WF_PLOT_COLUMNS);
    for (size_t kind = 0; kind < WF_HOLDER_KIND_COUNT; kind++) {
        wf_levels levels = wf_l1_levels_of(arena, c->function, (wf_holder_kind)kind);
        if (!levels.count)
            continue;
        tops[kind] = WF_NEW_ARRAY(arena, int64_t, WF_PLOT_COLUMNS + 1);
        for (size_t i = 0, next = 0; i < WF_PLOT_COLUMNS; i++) {
            while (next < levels.count && levels.items[next].time <= times[i])
                next++;
            int64_t bytes = next && times[i] >= 0 ? levels.items[next - 1].bytes : 0;
            tops[kind][i] = wf_add_saturating(beneath[i], bytes);
        }
        beneath = tops[kind];
    }
    for (size_t kind = WF_HOLDER_KIND_COUNT; kind-- > 0;)
        if (tops[kind])
            draw_columns(c, style_of[kind], tops[kind],
                         wf_format(arena, "%s; too many tensors to draw each",
                                   wf_style_name(style_of[kind])));
}

/* ---- With addresses ---- */

static void draw_addressed(const chart *c)
{
    bool crowded = c->function->holders.count > c->panel->most_shapes;
    size_t drawn = 0;
    if (crowded)
        draw_outline(c);
    WF_EACH (const wf_holder, holder, c->function->holders) {
        if (!is_placed(holder))
            continue;
        wf_pixel_box box = box_of(c, holder->start, holder->end, holder->address, holder->bytes);
        bool small = box.width < SMALLEST_IN_A_CROWD ||
                     box.width * box.height < SMALLEST_IN_A_CROWD * SMALLEST_IN_A_CROWD;
        if (!(crowded && small) && drawn++ < c->panel->most_shapes)
            wf_svg_shape(c->panel, style_of[holder->kind], box, name_of(holder),
                         title_of(c, holder));
    }
}

/* ---- Without addresses ---- */

/* A holder, and the bytes beneath it from each time on. */
typedef struct band {
    const wf_holder *holder;
    wf_levels floors;
} band;
typedef WF_VEC(band) bands;
typedef WF_VEC(const wf_holder *) holder_list;

/* Drops those that have ended, and keeps the rest in order of their ends. */
static void make_live(wf_arena *arena, holder_list *live, const wf_holder *holder)
{
    size_t kept = 0;
    WF_EACH (const wf_holder *, other, *live)
        if ((*other)->end > holder->start)
            live->items[kept++] = *other;
    live->count = kept;
    WF_PUSH(arena, *live, holder);
    for (; kept && live->items[kept - 1]->end > holder->end; kept--)
        live->items[kept] = live->items[kept - 1];
    live->items[kept] = holder;
}

static wf_levels floors_of(wf_arena *arena, const holder_list *live, const wf_holder *holder)
{
    int64_t beneath = 0;
    WF_EACH (const wf_holder *, other, *live)
        beneath = wf_add_saturating(beneath, *other == holder ? 0 : (*other)->bytes);
    wf_levels floors = {0};
    WF_PUSH(arena, floors, (wf_level){holder->start, beneath});
    for (const wf_holder **other = live->items; (*other)->end < holder->end; other++) {
        beneath = wf_max(beneath - (*other)->bytes, 0);
        if (WF_LAST(floors).time == (*other)->end)
            floors.count--;
        WF_PUSH(arena, floors, (wf_level){(*other)->end, beneath});
    }
    return floors;
}

/* False if the picture would be too large. */
static bool stack_bands(const chart *c, bands *stacked)
{
    wf_arena *arena = c->panel->arena;
    holder_list live = {0};
    size_t steps = 0;
    if (c->function->holders.count > c->panel->most_shapes)
        return false;
    WF_EACH (const wf_holder, holder, c->function->holders) {
        if (holder->bytes <= 0)
            continue;
        make_live(arena, &live, holder);
        WF_PUSH(arena, *stacked, (band){holder, floors_of(arena, &live, holder)});
        steps += WF_LAST(*stacked).floors.count;
        if (steps > STEPS_PER_SHAPE * c->panel->most_shapes)
            return false;
    }
    return true;
}

static wf_pixel_box step_box(const chart *c, const band *b, size_t index)
{
    const wf_level *floor = &b->floors.items[index];
    int64_t end = index + 1 < b->floors.count ? floor[1].time : b->holder->end;
    return box_of(c, floor->time, end, floor->bytes, b->holder->bytes);
}

static void draw_band(const chart *c, const band *b)
{
    wf_style style = style_of[b->holder->kind];
    size_t count = b->floors.count;
    wf_pixel_box box = step_box(c, b, 0), widest = box;
    if (count == 1) {
        wf_svg_shape(c->panel, style, box, name_of(b->holder), title_of(c, b->holder));
        return;
    }
    wf_pixel_box whole = box_of(c, b->holder->start, b->holder->end, 0, b->holder->bytes);
    wf_svg_open_outline(c->panel, style, whole, box.x, box.y);
    for (size_t i = 1; i < count; i++) {
        box = step_box(c, b, i);
        widest = box.width > widest.width ? box : widest;
        wf_svg_step(c->panel, box.x, box.y);
    }
    wf_svg_step(c->panel, box.x + box.width, box.y + box.height);
    for (size_t i = count; i-- > 0;) {
        wf_pixel_box previous = step_box(c, b, i ? i - 1 : 0);
        wf_svg_step(c->panel, step_box(c, b, i).x, previous.y + previous.height);
    }
    wf_svg_close_outline(c->panel, title_of(c, b->holder));
    wf_svg_name(c->panel, widest, name_of(b->holder));
}

static void draw_stacked(const chart *c)
{
    bands stacked = {0};
    if (stack_bands(c, &stacked)) {
        WF_EACH (const band, b, stacked)
            draw_band(c, b);
    } else if (c->function->on_tensors) {
        draw_layers(c);
    } else {
        draw_outline(c);
    }
}

/* ---- On tensors ---- */

static void draw_needs(const chart *c)
{
    if (c->function->needs.count > c->panel->most_shapes) {
        draw_outline(c);
        return;
    }
    WF_EACH (const wf_op_need, need, c->function->needs) {
        if (need->bytes > 0)
            wf_svg_shape(c->panel, WF_STYLE_IN_USE,
                         box_of(c, need->start, need->end, 0, need->bytes), need->op.name,
                         wf_format(c->panel->arena, "%s\n%s B",
                                   wf_spell_label(c->panel->arena, need->op),
                                   wf_grouped(need->bytes).text));
    }
}

static const char *caption_of(const chart *c)
{
    const wf_function_report *f = c->function;
    wf_text text = {.arena = c->panel->arena};
    wf_put(&text, f->addressed    ? "L1 addresses on each core"
                  : f->on_tensors ? "L1 in use on each core"
                                  : "L1 in use on each core, stacked without addresses");
    if (f->figures[WF_FIGURE_L1_PEAK] == WF_UNKNOWN)
        wf_put(&text, "; the peak is unknown");
    else if (f->peak_op.name.data)
        wf_putf(&text, "; the peak is %s B, at %s", wf_grouped(f->figures[WF_FIGURE_L1_PEAK]).text,
                wf_spell_label(text.arena, f->peak_op));
    return wf_text_c(&text);
}

void wf_plot_memory(wf_panel *panel, double top)
{
    const wf_function_report *f = panel->function;
    chart c = {.panel = panel,
               .function = f,
               .levels = wf_l1_levels(panel->arena, f),
               .top = top,
               .bottom = top + WF_PLOT_MEMORY_HEIGHT};
    choose_scale(&c);
    wf_svg_text(panel, "caption", WF_PLOT_LEFT, top - 7, caption_of(&c));
    wf_svg_rect(panel, "well",
                (wf_pixel_box){WF_PLOT_LEFT, top, WF_PLOT_COLUMNS, WF_PLOT_MEMORY_HEIGHT}, NULL);
    draw_scale(&c);
    WF_EACH (const wf_activity, activity, f->compute_lane)
        if (activity->kind == WF_ACTIVITY_TRIPS && f->compute_lane.count <= panel->most_shapes)
            wf_svg_rect(
                panel, "fold",
                wf_plot_box(panel, activity->start, activity->end, top, WF_PLOT_MEMORY_HEIGHT),
                "the buffers of these trips are not drawn");
    if (f->on_tensors && !f->holders.count)
        draw_needs(&c);
    else if (f->addressed)
        draw_addressed(&c);
    else
        draw_stacked(&c);
    draw_budget(&c);
}
