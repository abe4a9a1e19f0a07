/* The SVG elements and their colours. The picture brings its own background, light or dark as
 * the reader prefers, and needs no script or font. */
#include "report/plot.h"

/* In pixels. Glyphs are measured by their count, so these err on the wide side. */
#define NAME_GLYPH_WIDTH 6.1
#define LEGEND_GLYPH_WIDTH 7.0
#define NAME_HEIGHT 10.0
#define NAME_HALF_HEIGHT 3.3 /* from the baseline to the middle */
#define THINNEST_EDGED 6.0

enum {
    FUNCTION_COLUMNS = 32, /* of a heading, as are the next */
    DEVICE_COLUMNS = 76,
    FEWEST_GLYPHS = 7 /* of a name that is cut */
};

/* An L1 buffer has a lighter shade of the engine that fills it. */
static const struct {
    const char *class_name, *colour, *legend;
} styles[WF_STYLE_COUNT] = {
    [WF_STYLE_CASCADE] = {"cascade", "#a9dba0", "cascade (ops x stripes)"},
    [WF_STYLE_COMPUTE] = {"compute", "#5b9fe8", "compute"},
    [WF_STYLE_CALL] = {"call", "#b292e6", "call"},
    [WF_STYLE_STALL] = {"stall", "#f0665c", "stall"},
    [WF_STYLE_LOAD] = {"load", "#f2b134", "load"},
    [WF_STYLE_STORE] = {"store", "#3cbf9b", "store or move"},
    [WF_STYLE_STREAM] = {"stream", "#c9a27e", "streamed"},
    [WF_STYLE_TRIPS] = {"trips", "#d3d9df", "more trips"},
    [WF_STYLE_COMPUTED] = {"computed", "#9cc5f2", "computed buffer"},
    [WF_STYLE_LOADED] = {"loaded", "#f8d488", "loaded buffer"},
    [WF_STYLE_ARGUMENT] = {"argument", "#d0bdf0", "argument"},
    [WF_STYLE_SCRATCH] = {"scratch", "#b4bcc6", "scratch"},
    [WF_STYLE_INTERLEAVED] = {"interleaved", "#b4bcc6", "interleaved"},
    [WF_STYLE_HEIGHT_SHARDS] = {"height", "#4cc3a1", "height-sharded"},
    [WF_STYLE_WIDTH_SHARDS] = {"width", "#f5b82e", "width-sharded"},
    [WF_STYLE_BLOCK_SHARDS] = {"block", "#e07fb7", "block-sharded"},
    [WF_STYLE_CALLEE] = {"callee", "#d0bdf0", "in a call"},
    [WF_STYLE_IN_USE] = {"used", "#8fb0cf", "L1 in use"},
    [WF_STYLE_REACHED] = {"reached", "#8fb0cf", "highest address"},
};

static void put_style_sheet(wf_text *text)
{
    wf_put(text,
           "<style>\n"
           "text{font:12px system-ui,Helvetica,Arial,sans-serif;fill:#1f2328}\n"
           ".heading{font-size:16px;font-weight:600}.muted{fill:#59636e}\n"
           ".end{text-anchor:end}.middle{text-anchor:middle}\n"
           ".name{font:10px ui-monospace,Menlo,Consolas,monospace;fill:#14181d;"
           "pointer-events:none}\n"
           ".page{fill:#fff}.well{fill:#f3f5f7}.grid{stroke:#d5dbe1}\n"
           ".edged{stroke:#1f2328;stroke-opacity:.45;stroke-width:.6}\n"
           ".fine{stroke:#1f2328;stroke-opacity:.45;stroke-width:.15}\n"
           ".budget{stroke:#d1242f;stroke-width:1.5;stroke-dasharray:6 4}.alarm{fill:#d1242f}\n"
           ".fold{fill:#8c959f;fill-opacity:.25}.gap{fill:none;stroke:#8c959f}\n"
           ".curve{stroke:#5b9fe8;stroke-width:2;stroke-linecap:square}\n"
           ".hover{fill:#888;fill-opacity:0}.hover:hover{fill-opacity:.5}\n");
    for (size_t i = 0; i < WF_STYLE_COUNT; i++)
        wf_putf(text, ".%s{fill:%s}.%s:hover{opacity:.7}\n", styles[i].class_name, styles[i].colour,
                styles[i].class_name);
    wf_put(text, "@media(prefers-color-scheme:dark){text{fill:#e6edf3}.muted{fill:#9aa4af}"
                 ".page{fill:#0d1117}.well{fill:#1a2029}.grid{stroke:#353d48}"
                 ".budget{stroke:#ff7b72}.alarm{fill:#ff7b72}}\n"
                 "</style>\n");
}

/* To a hundredth of a pixel. Nothing is drawn at a negative place. */
static void put_pixels(wf_text *text, double pixels)
{
    wf_put_thousandths(text, pixels > 0 ? (int64_t)(pixels * 100 + 0.5) * 10 : 0);
}

static void put_point(wf_text *text, double x, double y)
{
    put_pixels(text, x);
    wf_put_char(text, ' ');
    put_pixels(text, y);
}

static void put_attribute(wf_text *text, const char *name, double pixels)
{
    wf_putf(text, " %s=\"", name);
    put_pixels(text, pixels);
    wf_put_char(text, '"');
}

static void close_element(wf_panel *panel, const char *element, const char *title)
{
    if (title) {
        wf_put(panel->text, "><title>");
        wf_put_xml(panel->text, title);
        wf_putf(panel->text, "</title></%s>\n", element);
    } else {
        wf_put(panel->text, "/>\n");
    }
    wf_writer_spill(panel->writer);
}

void wf_svg_rect(wf_panel *panel, const char *class_name, wf_pixel_box box, const char *title)
{
    wf_putf(panel->text, "<rect class=\"%s\"", class_name);
    put_attribute(panel->text, "x", box.x);
    put_attribute(panel->text, "y", box.y);
    put_attribute(panel->text, "width", box.width);
    put_attribute(panel->text, "height", box.height);
    close_element(panel, "rect", title);
}

/* "ttir.matmul" is cut to "matmul", and "%w -> %w_l1" to "%w", before either gets dots. */
static wf_str short_name(wf_str name)
{
    size_t arrow = wf_str_find(name, " -> "), dot = wf_str_find(name, ".");
    if (arrow < name.length)
        return wf_str_slice(name, 0, arrow);
    bool has_dialect = dot + 1 < name.length && wf_is_letter(name.data[0]);
    return has_dialect ? wf_str_slice(name, dot + 1, name.length) : name;
}

static double glyphs_along(double pixels)
{
    return (pixels - 5) / NAME_GLYPH_WIDTH;
}

/* The name as it fits along so many pixels, or NULL. */
static const char *fit_name(wf_arena *arena, wf_str name, double along, double across)
{
    double room = glyphs_along(along);
    if (!name.length || across < NAME_HEIGHT || room < 2)
        return NULL;
    size_t glyphs = (size_t)room;
    if (name.length > glyphs)
        name = short_name(name);
    return name.length <= glyphs || glyphs >= FEWEST_GLYPHS ? wf_printable(arena, name, glyphs)
                                                            : NULL;
}

bool wf_svg_name_fits(wf_pixel_box box, const char *name)
{
    return glyphs_along(box.width) >= (double)strlen(name);
}

void wf_svg_name(wf_panel *panel, wf_pixel_box box, wf_str name)
{
    const char *level = fit_name(panel->arena, name, box.width, box.height);
    if (level) {
        wf_svg_text(panel, "name", box.x + 3, box.y + box.height / 2 + NAME_HALF_HEIGHT, level);
        return;
    }
    bool is_tall = box.height > WF_PLOT_LANE_HEIGHT;
    const char *upright = is_tall ? fit_name(panel->arena, name, box.height, box.width) : NULL;
    if (!upright)
        return;
    wf_put(panel->text, "<text class=\"name\" transform=\"translate(");
    put_point(panel->text, box.x + box.width / 2 + NAME_HALF_HEIGHT, box.y + box.height - 3);
    wf_put(panel->text, ")rotate(-90)\">");
    wf_put_xml(panel->text, upright);
    wf_put(panel->text, "</text>\n");
}

/* A full edge would hide the colour of a small shape. A fine one shows when zoomed in. */
static const char *edged_class(wf_panel *panel, wf_style style, wf_pixel_box box)
{
    bool small = box.width < THINNEST_EDGED || box.height < THINNEST_EDGED / 2;
    panel->styles |= 1U << style;
    return wf_format(panel->arena, "%s %s", styles[style].class_name, small ? "fine" : "edged");
}

void wf_svg_fill(wf_panel *panel, wf_style style, wf_pixel_box box)
{
    panel->styles |= 1U << style;
    wf_svg_rect(panel, styles[style].class_name, box, NULL);
}

void wf_svg_shape(wf_panel *panel, wf_style style, wf_pixel_box box, wf_str name, const char *title)
{
    wf_svg_rect(panel, edged_class(panel, style, box), box, title);
    wf_svg_name(panel, box, name);
}

void wf_svg_line(wf_panel *panel, const char *class_name, double x1, double y1, double x2,
                 double y2)
{
    wf_putf(panel->text, "<line class=\"%s\"", class_name);
    put_attribute(panel->text, "x1", x1);
    put_attribute(panel->text, "y1", y1);
    put_attribute(panel->text, "x2", x2);
    put_attribute(panel->text, "y2", y2);
    close_element(panel, "line", NULL);
}

void wf_svg_text(wf_panel *panel, const char *class_name, double x, double y, const char *words)
{
    wf_putf(panel->text, "<text class=\"%s\"", class_name);
    put_attribute(panel->text, "x", x);
    put_attribute(panel->text, "y", y);
    wf_put_char(panel->text, '>');
    wf_put_xml(panel->text, words);
    wf_put(panel->text, "</text>\n");
}

void wf_svg_open(wf_panel *page, int height)
{
    wf_putf(page->text,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\">\n",
            WF_PLOT_WIDTH, height, WF_PLOT_WIDTH, height);
    put_style_sheet(page->text);
    wf_svg_rect(page, "page", (wf_pixel_box){0, 0, WF_PLOT_WIDTH, height}, NULL);
}

void wf_svg_heading(wf_panel *panel, double top, const char *summary)
{
    const wf_function_report *f = panel->function;
    wf_text device = {.arena = panel->arena};
    wf_put_device(&device, &f->device);
    wf_svg_text(panel, "heading", WF_PLOT_LEFT, top + 30,
                wf_format(panel->arena, "@%s on %s",
                          wf_printable(panel->arena, f->label.name, FUNCTION_COLUMNS),
                          wf_printable(panel->arena, wf_text_str(&device), DEVICE_COLUMNS)));
    wf_svg_text(panel, "muted", WF_PLOT_LEFT, top + 50, summary);
}

void wf_svg_gap(wf_panel *panel, double y)
{
    wf_put(panel->text, "<path class=\"gap\" d=\"M");
    put_point(panel->text, WF_PLOT_LEFT, y + 2);
    for (int x = 0; x < WF_PLOT_COLUMNS; x += 12)
        wf_put(panel->text, "l6-4 6 4");
    wf_put(panel->text, "\"/>\n");
}

void wf_svg_open_outline(wf_panel *panel, wf_style style, wf_pixel_box size, double x, double y)
{
    wf_putf(panel->text, "<path class=\"%s\" d=\"M", edged_class(panel, style, size));
    put_point(panel->text, x, y);
}

void wf_svg_step(wf_panel *panel, double x, double y)
{
    wf_put_char(panel->text, 'H');
    put_pixels(panel->text, x);
    wf_put_char(panel->text, 'V');
    put_pixels(panel->text, y);
}

void wf_svg_close_outline(wf_panel *panel, const char *title)
{
    wf_put(panel->text, "Z\"");
    close_element(panel, "path", title);
}

const char *wf_style_name(wf_style style)
{
    return styles[style].legend;
}

void wf_svg_legend(wf_panel *panel, double y)
{
    double x = WF_PLOT_LEFT;
    for (size_t i = 0; i < WF_STYLE_COUNT; i++) {
        if (!(panel->styles & 1U << i))
            continue;
        wf_svg_shape(panel, (wf_style)i, (wf_pixel_box){x, y - 10, 12, 12}, WF_STR(""), NULL);
        wf_svg_text(panel, "legend", x + 17, y, styles[i].legend);
        x += 34 + (double)strlen(styles[i].legend) * LEGEND_GLYPH_WIDTH;
    }
}
