/* --report: at most one screen for each function, with a topic on each line. */
#include "report/forms.h"

#include <inttypes.h>

enum {
    BAR_COLUMNS = 20,
    SOURCE_COLUMNS = 72,
    NAME_COLUMNS = 32,
    MOST_LISTED = 3,
    MOST_KINDS = 8,
    MOST_OP_ROWS = 8
};

typedef struct page {
    wf_text *text;
    wf_arena *arena;
    const wf_function_report *function;
    const int64_t *figures;
} page;

static void put_topic(const page *p, const char *topic)
{
    wf_putf(p->text, "  %-9s", topic);
}

/* A bar and a percentage, or nothing if either figure is unknown. */
static void put_bar(const page *p, int64_t part, int64_t whole)
{
    if (part == WF_UNKNOWN || whole == WF_UNKNOWN)
        return;
    size_t filled = (size_t)wf_min(wf_share(part, whole, BAR_COLUMNS), BAR_COLUMNS);
    wf_put_repeated(p->text, '#', filled);
    wf_put_repeated(p->text, '.', BAR_COLUMNS - filled);
    wf_putf(p->text, " %3" PRId64 "%%  ", wf_share(part, whole, 100));
}

static void put_cycles(const page *p, int64_t cycles)
{
    wf_putf(p->text, "%s cycle%s", wf_grouped(cycles).text, wf_plural(cycles));
}

static void put_duration(const page *p, int64_t cycles)
{
    put_cycles(p, cycles);
    wf_putf(p->text, ", %s", wf_spell_time(wf_nanoseconds(cycles, &p->function->device)).text);
}

static void put_before(const page *p)
{
    int64_t now = p->figures[WF_FIGURE_CYCLES], before = p->figures[WF_FIGURE_CYCLES_BEFORE];
    if (before == WF_UNKNOWN)
        return;
    put_topic(p, "before");
    put_duration(p, before);
    if (now > 0 && before > 0 && now != before)
        wf_putf(p->text, "; now %s times as %s",
                wf_spell_ratio(wf_max(now, before), wf_min(now, before)).text,
                now < before ? "fast" : "slow");
    wf_put_char(p->text, '\n');
}

/* The bound holds for these copies and computes only, so it is worded as a limit of reordering and
 * is left out where there is nothing to reorder. */
static void put_bound(const page *p)
{
    int64_t now = p->figures[WF_FIGURE_CYCLES], bound = p->figures[WF_FIGURE_LOWER_BOUND];
    if (bound == WF_UNKNOWN || now <= 0 || !p->figures[WF_FIGURE_DMA_CYCLES])
        return;
    put_topic(p, "bound");
    put_cycles(p, bound);
    wf_put(p->text, " with these copies and computes");
    if (now <= bound) {
        wf_put(p->text, "; reordering alone gains nothing\n");
        return;
    }
    int64_t tenths = wf_max(wf_share(now - bound, now, 1000), 1);
    wf_putf(p->text, "; %s at most %" PRId64 ".%d%%\n",
            p->function->has_loop ? "more overlap gains" : "reordering alone gains", tenths / 10,
            (int)(tenths % 10));
}

static void put_roofline(const page *p)
{
    int64_t now = p->figures[WF_FIGURE_CYCLES], roofline = p->figures[WF_FIGURE_ROOFLINE_CYCLES];
    if (roofline <= 0 || now == WF_UNKNOWN)
        return;
    put_topic(p, "roofline");
    put_cycles(p, roofline);
    wf_putf(p->text, "; the plan takes %s times that\n", wf_spell_ratio(now, roofline).text);
}

static void put_setup(const page *p)
{
    if (p->figures[WF_FIGURE_SETUP_CYCLES] <= 0)
        return;
    put_topic(p, "set-up");
    put_duration(p, p->figures[WF_FIGURE_SETUP_CYCLES]);
    wf_put(p->text, "; runs once, and is not counted above\n");
}

static void put_time(const page *p)
{
    const wf_function_report *f = p->function;
    int64_t untimed = p->figures[WF_FIGURE_UNTIMED_OPS];
    int64_t full = p->figures[WF_FIGURE_FULL_CACHE_OPS];
    put_topic(p, f->only_sets_up ? "once" : "time");
    if (f->gap == WF_GAP_NONE)
        put_duration(p, f->counted.cycles);
    else
        wf_putf(p->text, "unknown: %s", wf_spell_gap(p->arena, f));
    if (untimed)
        wf_putf(p->text, "; leaves out %s op%s that weft cannot time", wf_grouped(untimed).text,
                wf_plural(untimed));
    if (f->only_sets_up)
        wf_putf(p->text, "; it %s, which counts as its callers' set-up",
                f->only_captures ? "captures a trace" : "prepares constants");
    wf_put_char(p->text, '\n');
    if (full > 0) {
        put_topic(p, "assumes");
        wf_putf(p->text, "that every page of the cache is full, in %s attention op%s\n",
                wf_grouped(full).text, wf_plural(full));
    }
    if (f->gap != WF_GAP_NONE && f->gap != WF_GAP_RANGE) {
        put_topic(p, "counted");
        put_duration(p, f->counted.cycles);
        wf_put(p->text, "; here and below, an unknown trip count is 1 and an unknown cost 0\n");
    }
    put_setup(p);
    put_before(p);
    put_bound(p);
    put_roofline(p);
}

static void put_engine(const page *p, const char *engine, int64_t busy)
{
    put_topic(p, engine);
    put_bar(p, busy, p->function->counted.cycles);
    put_cycles(p, busy);
    wf_put_char(p->text, '\n');
}

/* One item of a line that lists the largest few of `count`. */
static void put_listed(const page *p, size_t index, size_t count, wf_str name, int64_t bytes)
{
    wf_putf(p->text, "%s%s %s B", index ? ", " : "", wf_printable(p->arena, name, NAME_COLUMNS),
            wf_grouped(bytes).text);
    if (index + 1 == MOST_LISTED && count > MOST_LISTED)
        wf_putf(p->text, " and %zu more", count - MOST_LISTED);
}

static void put_excess(const page *p)
{
    const wf_excess_row *rows = p->function->excess.items;
    size_t count = p->function->excess.count;
    if (!count)
        return;
    put_topic(p, "");
    wf_put(p->text, "beyond that: ");
    for (size_t i = 0; i < count && i < MOST_LISTED; i++)
        put_listed(p, i, count, rows[i].tensor.name, rows[i].bytes);
    wf_put_char(p->text, '\n');
}

static void put_dram(const page *p)
{
    int64_t bytes = p->figures[WF_FIGURE_DRAM_BYTES];
    put_topic(p, "DRAM");
    wf_putf(p->text, "%s%s", wf_grouped(bytes).text,
            bytes == WF_UNKNOWN ? "" : " B read and written");
    int64_t needed = p->figures[WF_FIGURE_NEEDED_BYTES];
    if (needed > 0 && bytes != WF_UNKNOWN)
        wf_putf(p->text, ", %s times the %s B that the graph needs",
                wf_spell_ratio(bytes, needed).text, wf_grouped(needed).text);
    wf_put_char(p->text, '\n');
    put_excess(p);
}

static void put_live(const page *p)
{
    const wf_holders *live = &p->function->at_peak;
    if (!live->count)
        return;
    put_topic(p, "");
    wf_put(p->text, "held by ");
    for (size_t i = 0; i < live->count && i < MOST_LISTED; i++)
        put_listed(p, i, live->count, live->items[i].label.name, live->items[i].bytes);
    wf_put_char(p->text, '\n');
}

static void put_l1(const page *p)
{
    int64_t peak = p->figures[WF_FIGURE_L1_PEAK], budget = p->figures[WF_FIGURE_L1_BUDGET];
    int64_t before = p->figures[WF_FIGURE_L1_PEAK_BEFORE];
    put_topic(p, "L1 peak");
    if (peak == WF_UNKNOWN) {
        wf_put(p->text, "unknown\n");
        return;
    }
    put_bar(p, peak, budget);
    wf_putf(p->text, "%s of %s B a core%s\n", wf_grouped(peak).text, wf_grouped(budget).text,
            peak > budget ? ": OVER BUDGET" : "");
    if (p->function->peak_op.name.data) {
        put_topic(p, "");
        wf_putf(p->text, "at %s", wf_spell_label(p->arena, p->function->peak_op));
        if (before != WF_UNKNOWN)
            wf_putf(p->text, "; %s B before", wf_grouped(before).text);
        wf_put_char(p->text, '\n');
    }
    put_live(p);
    if (p->figures[WF_FIGURE_L1_END] > peak) {
        put_topic(p, "");
        wf_putf(p->text, "addresses reach %s B\n", wf_grouped(p->figures[WF_FIGURE_L1_END]).text);
    }
}

static void put_stalls(const page *p)
{
    const wf_function_report *f = p->function;
    int width = 0;
    put_engine(p, "stalls", f->counted.cycles - f->counted.compute_cycles);
    WF_EACH (const wf_stall, stall, f->longest_stalls) {
        wf_figure cycles = wf_grouped(stall->activity.end - stall->activity.start);
        width = width ? width : (int)strlen(cycles.text);
        put_topic(p, "");
        wf_putf(p->text, "%*s  %s\n", width, cycles.text,
                wf_spell_stall(p->arena, &stall->activity));
        if (!stall->source.length)
            continue;
        put_topic(p, "");
        wf_putf(p->text, "%*s  | %s\n", width, "",
                wf_printable(p->arena, stall->source, SOURCE_COLUMNS));
    }
}

static void put_cascades(const page *p)
{
    const wf_function_report *f = p->function;
    for (size_t i = 0; i < f->cascades.count && i < MOST_KINDS; i++) {
        const wf_cascade_bar *cascade = &f->cascades.items[i];
        put_topic(p, i ? "" : "cascades");
        wf_putf(p->text, "%s, from %s to %s\n", wf_spell_cascade(p->arena, cascade),
                wf_spell_label(p->arena, cascade->first), wf_spell_label(p->arena, cascade->last));
    }
    if (f->cascades.count > MOST_KINDS) {
        put_topic(p, "");
        wf_putf(p->text, "and %zu more\n", f->cascades.count - MOST_KINDS);
    }
}

static void put_timeline(const page *p)
{
    const wf_function_report *f = p->function;
    put_time(p);
    if (f->gap == WF_GAP_RANGE) {
        put_l1(p);
        return;
    }
    put_dram(p);
    put_engine(p, "compute", f->counted.compute_cycles);
    put_engine(p, "DMA", f->counted.dma_cycles);
    put_l1(p);
    put_cascades(p);
    put_stalls(p);
}

/* A long function gets a row for each stretch of ops, which shows the op that needs most. The
 * stretches leave out ops at either end that need nothing. */
static void put_needs(const page *p)
{
    const wf_op_need *needs = p->function->needs.items;
    size_t all = p->function->needs.count, count = all;
    for (; count > MOST_OP_ROWS && needs->bytes == 0; count--)
        needs++;
    while (count > MOST_OP_ROWS && needs[count - 1].bytes == 0)
        count--;
    size_t rows = count < MOST_OP_ROWS ? count : MOST_OP_ROWS;
    int width = (int)strlen(wf_grouped(p->figures[WF_FIGURE_L1_PEAK]).text);
    if (rows < all) {
        put_topic(p, "by op");
        wf_putf(p->text, "the most in each of %zu stretches; --report-json has all %s ops\n", rows,
                wf_grouped((int64_t)all).text);
    }
    for (size_t row = 0; row < rows; row++) {
        const wf_op_need *most = &needs[row * count / rows];
        for (const wf_op_need *need = most; need < &needs[(row + 1) * count / rows]; need++)
            most = need->bytes > most->bytes ? need : most;
        put_topic(p, row == 0 && rows == all ? "by op" : "");
        put_bar(p, most->bytes, p->figures[WF_FIGURE_L1_BUDGET]);
        wf_putf(p->text, "%*s B  %s\n", width, wf_grouped(most->bytes).text,
                wf_spell_label(p->arena, most->op));
    }
}

static void put_kinds(const page *p)
{
    const wf_function_report *f = p->function;
    int width = 0;
    for (size_t i = 0; i < f->kinds.count && i < MOST_KINDS; i++) {
        const wf_kind_total *kind = &f->kinds.items[i];
        wf_figure cycles = wf_grouped(kind->cycles);
        width = width ? width : (int)strlen(cycles.text);
        put_topic(p, i ? "" : "by kind");
        put_bar(p, kind->cycles, f->counted.cycles);
        wf_putf(p->text, "%*s cycles  %s x %s, %s of DRAM\n", width, cycles.text,
                wf_grouped(kind->count).text, wf_printable(p->arena, kind->name, SOURCE_COLUMNS),
                wf_spell_size(kind->dram_bytes).text);
    }
    if (f->kinds.count > MOST_KINDS) {
        put_topic(p, "");
        wf_putf(p->text, "and %zu more\n", f->kinds.count - MOST_KINDS);
    }
}

static void put_tensors(const page *p)
{
    const wf_function_report *f = p->function;
    put_topic(p, "tensors");
    wf_putf(p->text, "%s in L1, %s elsewhere", wf_grouped((int64_t)f->l1_count).text,
            wf_grouped((int64_t)(f->placed_count - f->l1_count)).text);
    if (f->placed_count < f->tensor_count)
        wf_putf(p->text, ", %s with no layout yet",
                wf_grouped((int64_t)(f->tensor_count - f->placed_count)).text);
    wf_put_char(p->text, '\n');
    if (f->timed) {
        put_time(p);
        put_dram(p);
        put_kinds(p);
    } else if (f->gap != WF_GAP_NONE) {
        put_topic(p, "time");
        wf_putf(p->text, "unknown: %s\n", wf_spell_gap(p->arena, f));
    }
    if (!f->l1_count)
        return;
    put_l1(p);
    put_needs(p);
}

static void put_heading(const page *p)
{
    const wf_function_report *f = p->function;
    wf_putf(p->text, "@%s", wf_printable(p->arena, f->label.name, SIZE_MAX));
    if (f->file.data && f->label.line)
        wf_putf(p->text, " (%s:%" PRIu32 ")", wf_printable(p->arena, f->file, SIZE_MAX),
                f->label.line);
    wf_put(p->text, " on ");
    wf_put_device(p->text, &f->device);
    wf_put_char(p->text, '\n');
}

static bool is_idle(const wf_function_report *f)
{
    return f->on_tensors && (f->only_sets_up || (!f->l1_count && f->counted.cycles <= 0));
}

void wf_write_text(wf_writer *writer, const wf_report_data *report)
{
    bool has_cycles = false, has_unplaced = false;
    size_t idle = 0;
    WF_EACH (const wf_function_report, f, report->functions)
        idle += is_idle(f);
    /* A compiled model has hundreds that only prepare a constant. */
    bool hides_idle = idle > MOST_LISTED;
    WF_EACH (const wf_function_report, f, report->functions) {
        page p = {&writer->text, writer->text.arena, f, f->figures};
        if (hides_idle && is_idle(f))
            continue;
        has_cycles |= f->timed;
        has_unplaced |= f->on_tensors && !f->placed_count;
        put_heading(&p);
        if (f->on_tensors)
            put_tensors(&p);
        else
            put_timeline(&p);
        wf_put_char(p.text, '\n');
        wf_writer_spill(writer);
    }
    if (hides_idle)
        wf_putf(&writer->text,
                "Not shown: %s functions on tensors that only set up, or have no time and no L1.\n",
                wf_grouped((int64_t)idle).text);
    if (has_cycles)
        wf_put(&writer->text, "Cycles and times are estimates, not measured on hardware.\n");
    if (has_unplaced)
        wf_put(&writer->text, "Tensors with no layouts have no time and no L1 yet: see --plan.\n");
    if (!report->functions.count)
        wf_put(&writer->text, "There is no function with a body to report on.\n");
}
