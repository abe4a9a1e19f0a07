/* --trace: Chrome's trace event format, for Perfetto. A function is a process, each engine is one
 * of its threads, and L1 is a counter, with an async event for each buffer. */
#include "report/forms.h"

enum {
    COMPUTE_THREAD = 1,
    DMA_THREAD = 2,
    CASCADE_THREAD = 3
};

typedef struct tracer {
    wf_writer *writer;
    wf_text *text;
    const wf_function_report *function;
    size_t process, events;
} tracer;

/* Leaves the object open for more keys. */
static void open_event(tracer *t, char phase, wf_str name, int thread)
{
    wf_writer_spill(t->writer);
    wf_putf(t->text,
            "%s{\"ph\": \"%c\", \"pid\": %zu, \"tid\": %d, \"name\": ", t->events++ ? ",\n" : "\n",
            phase, t->process, thread);
    wf_put_json_string(t->text, name);
}

static void put_name(tracer *t, const char *what, int thread, wf_str name)
{
    open_event(t, 'M', wf_str_of(what), thread);
    wf_put(t->text, ", \"args\": {\"name\": ");
    wf_put_json_string(t->text, name);
    wf_put(t->text, "}}");
}

/* A function that is not timed takes a microsecond for each op. */
static int64_t nanoseconds(const tracer *t, int64_t time)
{
    int64_t result = t->function->timed ? wf_nanoseconds(time, &t->function->device) : time * 1000;
    return result == WF_UNKNOWN ? INT64_MAX : result;
}

static void put_time(tracer *t, int64_t time)
{
    wf_put(t->text, ", \"ts\": ");
    wf_put_thousandths(t->text, nanoseconds(t, time));
}

static void open_arguments(tracer *t, wf_report_label label)
{
    wf_put(t->text, ", \"args\": {\"line\": ");
    wf_put_json_line(t->text, label.line);
}

/* Leaves its arguments open. */
static void open_slice(tracer *t, int thread, const char *category, wf_report_label op,
                       int64_t start, int64_t end)
{
    open_event(t, 'X', op.name, thread);
    wf_putf(t->text, ", \"cat\": \"%s\"", category);
    put_time(t, start);
    /* The difference of the rounded times, so that neighbours never overlap. */
    wf_put(t->text, ", \"dur\": ");
    wf_put_thousandths(t->text, nanoseconds(t, end) - nanoseconds(t, start));
    open_arguments(t, op);
}

static void put_lane(tracer *t, int thread, wf_activities lane)
{
    WF_EACH (const wf_activity, activity, lane) {
        bool is_stall = activity->kind == WF_ACTIVITY_STALL;
        wf_report_label label = {is_stall ? WF_STR("stall") : activity->op.name, activity->op.line};
        open_slice(t, thread, wf_activity_kind_name(activity->kind), label, activity->start,
                   activity->end);
        wf_put_json_field(t->text, "cycles", activity->end - activity->start);
        if (activity->kind == WF_ACTIVITY_LOAD || activity->kind == WF_ACTIVITY_STORE ||
            activity->bytes > 0)
            wf_put_json_field(t->text, "bytes", activity->bytes);
        if (activity->kind == WF_ACTIVITY_TRIPS)
            wf_put_json_field(t->text, "trips", activity->trips);
        if (is_stall) {
            wf_put(t->text, ", \"op\": ");
            wf_put_json_string(t->text, activity->op.name);
            wf_putf(t->text,
                    ", \"cause\": \"%s\", \"waits_for\": ", wf_stall_cause_name(activity->cause));
            wf_put_json_string(t->text, activity->awaited.name);
        }
        wf_put(t->text, "}}");
    }
}

static void put_level(tracer *t, int64_t time, int64_t bytes)
{
    open_event(t, 'C', WF_STR("L1"), 0);
    put_time(t, time);
    wf_put(t->text, ", \"args\": {\"bytes\": ");
    wf_put_int(t->text, bytes);
    wf_put(t->text, "}}");
}

static void open_holder_event(tracer *t, char phase, const wf_holder *holder, int64_t time)
{
    open_event(t, phase, WF_STR("L1 buffers"), 0);
    wf_putf(t->text, ", \"cat\": \"l1\", \"id2\": {\"local\": \"0x%zx\"}",
            (size_t)(holder - t->function->holders.items));
    put_time(t, time);
}

static void put_holders(tracer *t)
{
    WF_EACH (const wf_holder, holder, t->function->holders) {
        open_holder_event(t, 'b', holder, holder->start);
        open_arguments(t, holder->label);
        wf_put(t->text, ", \"name\": ");
        wf_put_json_string(t->text, holder->label.name);
        wf_put_json_field(t->text, "bytes", holder->bytes);
        wf_put_json_field(t->text, "address", holder->address);
        wf_put(t->text, "}}");
        open_holder_event(t, 'e', holder, holder->end);
        wf_put_char(t->text, '}');
    }
}

static void put_untimed_ops(tracer *t)
{
    put_name(t, "thread_name", COMPUTE_THREAD, WF_STR("ops, in order and not to time"));
    WF_EACH (const wf_op_need, need, t->function->needs) {
        open_slice(t, COMPUTE_THREAD, "op", need->op, need->start, need->end);
        wf_put_json_field(t->text, "l1_bytes", need->bytes);
        wf_put(t->text, "}}");
    }
}

static void put_cascades(tracer *t)
{
    if (t->function->cascades.count)
        put_name(t, "thread_name", CASCADE_THREAD, WF_STR("cascades"));
    WF_EACH (const wf_cascade_bar, cascade, t->function->cascades) {
        wf_report_label label = {wf_str_of(wf_spell_cascade(t->text->arena, cascade)),
                                 cascade->first.line};
        open_slice(t, CASCADE_THREAD, "cascade", label, cascade->start, cascade->end);
        wf_put_json_field(t->text, "cycles", cascade->end - cascade->start);
        wf_put(t->text, "}}");
    }
}

static void put_function(tracer *t)
{
    const wf_function_report *f = t->function;
    put_name(t, "process_name", 0, f->label.name);
    if (!f->timed) {
        put_untimed_ops(t);
    } else {
        put_name(t, "thread_name", COMPUTE_THREAD, WF_STR("compute"));
        put_name(t, "thread_name", DMA_THREAD, WF_STR("DMA"));
        put_lane(t, COMPUTE_THREAD, f->compute_lane);
        put_lane(t, DMA_THREAD, f->dma_lane);
        put_cascades(t);
        put_holders(t);
    }
    wf_levels levels = wf_l1_levels(t->text->arena, f);
    WF_EACH (const wf_level, level, levels)
        put_level(t, level->time, level->bytes);
}

void wf_write_trace(wf_writer *writer, const wf_report_data *report)
{
    tracer t = {.writer = writer, .text = &writer->text};
    wf_put(t.text,
           "{\"displayTimeUnit\": \"ns\", \"otherData\": {\"note\": \"Times are estimates.\"}, "
           "\"traceEvents\": [");
    WF_EACH (const wf_function_report, f, report->functions) {
        t.function = f;
        t.process++;
        put_function(&t);
    }
    wf_put(t.text, "\n]}\n");
}
