/* --report-json, and --sweep as JSON. Every function has every key, so that a reader needs no test
 * but for null. */
#include "report/forms.h"

static void put_device(wf_text *text, const wf_device *device)
{
    wf_putf(text, "{\"preset\": \"%s\"", device->preset);
    const wf_device_key *key;
    for (size_t i = 0; (key = wf_device_key_at(i)); i++) {
        wf_putf(text, ", \"%s\": ", key->name);
        wf_ints shape = wf_device_value(device, key);
        if (!wf_device_key_is_shape(key)) {
            wf_put_device_value(text, device, key);
            continue;
        }
        wf_put_char(text, '[');
        for (size_t dim = 0; dim < shape.count; dim++) {
            wf_put(text, dim ? ", " : "");
            wf_put_int(text, shape.items[dim]);
        }
        wf_put_char(text, ']');
    }
    wf_put_char(text, '}');
}

static void put_key(wf_text *text, const char *key)
{
    wf_putf(text, ",\n      \"%s\": ", key);
}

/* Leaves the object open for more keys. */
static void open_label(wf_text *text, wf_report_label label)
{
    wf_put(text, "{\"name\": ");
    wf_put_json_string(text, label.name);
    wf_put(text, ", \"line\": ");
    wf_put_json_line(text, label.line);
}

static void put_label(wf_text *text, wf_report_label label)
{
    if (label.name.data)
        open_label(text, label);
    wf_put(text, label.name.data ? "}" : "null");
}

static void put_sized(wf_text *text, wf_report_label label, int64_t bytes)
{
    open_label(text, label);
    wf_put_json_field(text, "bytes", bytes);
    wf_put_char(text, '}');
}

static void put_stall(wf_text *text, const wf_activity *stall)
{
    open_label(text, stall->op);
    wf_put_json_field(text, "cycles", stall->end - stall->start);
    wf_putf(text, ", \"cause\": \"%s\", \"waits_for\": ", wf_stall_cause_name(stall->cause));
    put_label(text, stall->awaited);
    wf_put_char(text, '}');
}

static void put_kind(wf_text *text, const wf_kind_total *kind)
{
    wf_put(text, "{\"name\": ");
    wf_put_json_string(text, kind->name);
    wf_put_json_field(text, "count", kind->count);
    wf_put_json_field(text, "cycles", kind->cycles);
    wf_put_json_field(text, "dram_bytes", kind->dram_bytes);
    wf_put_char(text, '}');
}

static void put_cascade(wf_text *text, const wf_cascade_bar *cascade)
{
    wf_put(text, "{\"first\": ");
    put_label(text, cascade->first);
    wf_put(text, ", \"last\": ");
    put_label(text, cascade->last);
    wf_put_json_field(text, "ops", cascade->op_count);
    wf_put_json_field(text, "stripes", cascade->stripes);
    wf_put_json_field(text, "start", cascade->start);
    wf_put_json_field(text, "end", cascade->end);
    wf_put_char(text, '}');
}

static void put_gap(wf_text *text, const wf_function_report *f)
{
    static const char *const causes[] = {[WF_GAP_TRIPS] = "trip_count",
                                         [WF_GAP_COST] = "size",
                                         [WF_GAP_CALLEE] = "callee",
                                         [WF_GAP_RANGE] = "range"};
    if (f->gap == WF_GAP_NONE) {
        wf_put(text, "null");
        return;
    }
    open_label(text, f->gap_op);
    wf_putf(text, ", \"cause\": \"%s\", \"counted_cycles\": ", causes[f->gap]);
    wf_put_json_int(text, f->gap == WF_GAP_RANGE ? WF_UNKNOWN : f->counted.cycles);
    wf_put_char(text, '}');
}

/* The test of a loop over a list's items, which writes what goes before, between and after them. */
static bool next_item(wf_writer *writer, size_t index, size_t count)
{
    wf_writer_spill(writer);
    if (index < count)
        wf_put(&writer->text, index ? ",\n        " : "[\n        ");
    else
        wf_put(&writer->text, count ? "\n      ]" : "[]");
    return index < count;
}

static void put_lists(wf_writer *writer, const wf_function_report *f)
{
    wf_text *text = &writer->text;
    put_key(text, "l1_peak_live");
    for (size_t i = 0; next_item(writer, i, f->at_peak.count); i++)
        put_sized(text, f->at_peak.items[i].label, f->at_peak.items[i].bytes);
    put_key(text, "l1_by_op");
    for (size_t i = 0; next_item(writer, i, f->needs.count); i++)
        put_sized(text, f->needs.items[i].op, f->needs.items[i].bytes);
    put_key(text, "longest_stalls");
    for (size_t i = 0; next_item(writer, i, f->longest_stalls.count); i++)
        put_stall(text, &f->longest_stalls.items[i].activity);
    put_key(text, "by_kind");
    for (size_t i = 0; next_item(writer, i, f->kinds.count); i++)
        put_kind(text, &f->kinds.items[i]);
    put_key(text, "excess_traffic");
    for (size_t i = 0; next_item(writer, i, f->excess.count); i++)
        put_sized(text, f->excess.items[i].tensor, f->excess.items[i].bytes);
    put_key(text, "cascades");
    for (size_t i = 0; next_item(writer, i, f->cascades.count); i++)
        put_cascade(text, &f->cascades.items[i]);
}

static void put_tensor_counts(wf_text *text, const wf_function_report *f)
{
    if (f->on_tensors)
        wf_putf(text, "{\"count\": %zu, \"placed\": %zu, \"in_l1\": %zu}", f->tensor_count,
                f->placed_count, f->l1_count);
    else
        wf_put(text, "null");
}

static void open_function(wf_text *text, const wf_function_report *f)
{
    wf_put(text, "    {\n      \"name\": ");
    wf_put_json_string(text, f->label.name);
    put_key(text, "file");
    wf_put_json_string(text, f->file);
    put_key(text, "line");
    wf_put_json_line(text, f->label.line);
    put_key(text, "device");
    put_device(text, &f->device);
}

static void put_function(wf_writer *writer, const wf_function_report *f)
{
    wf_text *text = &writer->text;
    open_function(text, f);
    put_key(text, "tensors");
    put_tensor_counts(text, f);
    for (size_t i = 0; i < WF_FIGURE_COUNT; i++) {
        put_key(text, wf_figure_key(i));
        wf_put_json_int(text, f->figures[i]);
    }
    put_key(text, "only_sets_up");
    wf_put(text, f->only_sets_up ? "true" : "false");
    put_key(text, "unknown_time");
    put_gap(text, f);
    put_key(text, "l1_peak_op");
    put_label(text, f->peak_op);
    put_lists(writer, f);
    wf_put(text, "\n    }");
}

void wf_write_json(wf_writer *writer, const wf_report_data *report)
{
    wf_text *text = &writer->text;
    wf_put(text, "{\n  \"version\": 1,\n  \"device\": ");
    const wf_device *device =
        report->functions.count ? &report->functions.items[0].device : report->device;
    if (device)
        put_device(text, device);
    else
        wf_put(text, "null");
    wf_put(text, ",\n  \"functions\": [");
    WF_EACH (const wf_function_report, f, report->functions) {
        wf_put(text, f == report->functions.items ? "\n" : ",\n");
        put_function(writer, f);
    }
    wf_put(text, report->functions.count ? "\n  ]\n}\n" : "]\n}\n");
}

static void put_point(wf_text *text, const wf_sweep_point *point, const wf_device *device)
{
    wf_put(text, "{\"l1_bytes\": ");
    wf_put_json_int(text, point->l1_bytes);
    wf_put_json_field(text, "cycles", point->cycles);
    wf_put_json_field(text, "time_ns", wf_nanoseconds(point->cycles, device));
    wf_put_json_field(text, "dram_bytes", point->dram_bytes);
    wf_put_char(text, '}');
}

void wf_write_sweep_json(wf_writer *writer, const wf_report_data *report)
{
    wf_text *text = &writer->text;
    size_t written = 0;
    wf_put(text, "{\n  \"version\": 1,\n  \"functions\": [");
    WF_EACH (const wf_function_report, f, report->functions) {
        if (!f->sweep.count)
            continue;
        wf_put(text, written++ ? ",\n" : "\n");
        open_function(text, f);
        put_key(text, "points");
        for (size_t i = 0; next_item(writer, i, f->sweep.count); i++)
            put_point(text, &f->sweep.items[i], &f->device);
        wf_put(text, "\n    }");
    }
    wf_put(text, written ? "\n  ]\n}\n" : "]\n}\n");
}
