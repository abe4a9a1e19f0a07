/* From tt-metal's ops_perf_results to weft-fit's own rows. A profile lists all that ran, so a
 * kernel that weft has no op for is counted and left out, and is no error. */
#include "fit/rows.h"

#include "dialect/tt/kernel_names.h"
#include "support/map.h"
#include "target/op_table.h"

#include <inttypes.h>

enum {
    MOST_NAMED = 6,      /* of the kernels that are left out */
    MOST_CORES = 1 << 20 /* beyond which a count is no chip's */
};

/* Where a tensor's columns are. */
typedef struct tensor_columns {
    size_t dims[4], layout, dtype, memory;
} tensor_columns;

typedef struct repeats {
    size_t row;
    WF_VEC(double) times;
} repeats;

typedef struct omission {
    wf_str code;
    size_t count;
} omission;

typedef struct profile {
    fit_csv *csv;
    wf_arena *arena;
    const weft_context *context;
    size_t code, attributes, fidelity, cores, workers, arch, time;
    WF_VEC(tensor_columns) inputs;
    tensor_columns output;
    wf_map by_text, by_code; /* of repeats, and of omissions */
    WF_VEC(repeats *) repeats;
    WF_VEC(omission *) omissions;
    size_t kernels, omitted;
} profile;

static tensor_columns columns_of(const profile *p, const char *tensor)
{
    tensor_columns columns = {
        .layout = fit_csv_column(p->csv, wf_format(p->arena, "%s_layout", tensor)),
        .dtype = fit_csv_column(p->csv, wf_format(p->arena, "%s_datatype", tensor)),
        .memory = fit_csv_column(p->csv, wf_format(p->arena, "%s_memory", tensor))};
    for (size_t i = 0; i < WF_COUNT_OF(columns.dims); i++) {
        const char *name = wf_format(p->arena, "%s_%c", tensor, "wzyx"[i]);
        columns.dims[i] = fit_csv_column(p->csv, wf_format(p->arena, "%s_pad[logical]", name));
        if (columns.dims[i] == SIZE_MAX)
            columns.dims[i] = fit_csv_column(p->csv, name);
    }
    return columns;
}

static wf_str field_of(const profile *p, size_t column)
{
    return fit_lower_case(p->arena, fit_csv_field(p->csv, column));
}

/* 0 unless it is a whole number above that. A spreadsheet may have made 64 into 64.0. */
static int64_t count_in(wf_str text)
{
    int64_t thousandths;
    return wf_parse_thousandths(text, &thousandths) && thousandths > 0 && thousandths % 1000 == 0
               ? thousandths / 1000
               : 0;
}

/* Each dim is 32[19], padded and logical, or in older files only one of them. */
static bool put_shape(const profile *p, wf_text *text, const tensor_columns *columns)
{
    for (size_t i = 0; i < WF_COUNT_OF(columns->dims); i++) {
        wf_str logical = fit_csv_field(p->csv, columns->dims[i]);
        wf_str padded = wf_str_split(&logical, '[');
        int64_t extent = count_in(logical.length ? wf_str_split(&logical, ']') : padded);
        if (!extent)
            return false;
        wf_putf(text, "%s%" PRId64, i ? "x" : "", extent);
    }
    return true;
}

static bool put_dtype(const profile *p, wf_text *text, const tensor_columns *columns)
{
    static const char *const names[][2] = {{"bfloat16", "bf16"},     {"bfloat8_b", "bfp_bf8"},
                                           {"bfloat4_b", "bfp_bf4"}, {"float32", "f32"},
                                           {"int32", "si32"},        {"uint32", "ui32"},
                                           {"uint16", "ui16"},       {"uint8", "ui8"}};
    for (size_t i = 0; i < WF_COUNT_OF(names); i++) {
        if (wf_str_is_any_case(fit_csv_field(p->csv, columns->dtype), names[i][0])) {
            wf_put(text, names[i][1]);
            return true;
        }
    }
    return false;
}

/* From DEV_0_L1_HEIGHT_SHARDED. */
static bool put_memory(const profile *p, wf_text *text, const tensor_columns *columns)
{
    wf_str memory = field_of(p, columns->memory);
    if (!wf_str_is(wf_str_split(&memory, '_'), "dev"))
        return false;
    wf_str_split(&memory, '_');
    wf_put_str(text, memory);
    wf_put(text, wf_str_is(field_of(p, columns->layout), "row_major") ? "_rm" : "");
    return wf_str_in_list(wf_str_split(&memory, '_'), "dram l1") &&
           wf_str_in_list(memory, "interleaved height_sharded width_sharded block_sharded");
}

/* The columns of the shapes, data types and memories follow one another from `first`. */
static bool put_tensor(const profile *p, wf_text *texts, fit_column first,
                       const tensor_columns *columns, wf_str shape)
{
    for (size_t i = 0; i < 3 && texts[first + i].length; i++)
        wf_put_char(&texts[first + i], ';');
    wf_put_str(&texts[first], shape);
    return (shape.length || put_shape(p, &texts[first], columns)) &&
           put_dtype(p, &texts[first + 1], columns) && put_memory(p, &texts[first + 2], columns);
}

/* The squarest grid of so many cores, which is how the chips have theirs. */
static void put_grid(wf_text *text, int64_t cores)
{
    int64_t height = 1;
    for (int64_t side = 2; cores <= MOST_CORES && side * side <= cores; side++)
        height = cores % side ? height : side;
    if (cores && cores <= MOST_CORES)
        wf_putf(text, "%" PRId64 "x%" PRId64, height, cores / height);
}

static void put_shard_grid(const profile *p, wf_text *texts, const wf_profiled_op *op)
{
    bool has_blocks = strstr(wf_text_c(&texts[FIT_IN_MEMORY]), "block") ||
                      strstr(wf_text_c(&texts[FIT_OUT_MEMORY]), "block");
    if (has_blocks && op->grid_height)
        wf_putf(&texts[FIT_SHARD_GRID], "%" PRId64 "x%" PRId64, op->grid_height, op->grid_width);
    else if (strstr(wf_text_c(&texts[FIT_IN_MEMORY]), "shard") ||
             strstr(wf_text_c(&texts[FIT_OUT_MEMORY]), "shard"))
        put_grid(&texts[FIT_SHARD_GRID], count_in(fit_csv_field(p->csv, p->cores)));
}

/* False if weft cannot describe the kernel. */
static bool convert(const profile *p, fit_row *row)
{
    size_t inputs = 0;
    while (inputs < p->inputs.count && fit_csv_field(p->csv, p->inputs.items[inputs].memory).length)
        inputs++;
    wf_profiled_op op =
        wf_profiled_op_of(p->arena, field_of(p, p->code), field_of(p, p->attributes), inputs);
    if (!op.name || !op.inputs ||
        !wf_op_row_named(&(wf_op_table){.arena = p->arena}, p->context, wf_str_of(op.name)))
        return false;
    wf_text texts[FIT_COLUMN_COUNT];
    for (fit_column column = 0; column < FIT_COLUMN_COUNT; column++)
        texts[column] = (wf_text){.arena = p->arena};
    for (size_t i = 0; i < op.inputs; i++)
        if (!put_tensor(p, texts, FIT_IN_SHAPES, &p->inputs.items[i],
                        i ? WF_STR("") : op.first_shape))
            return false;
    if (!put_tensor(p, texts, FIT_OUT_SHAPE, &p->output, WF_STR("")))
        return false;
    wf_str arch = field_of(p, p->arch), fidelity = field_of(p, p->fidelity);
    wf_put(&texts[FIT_OP], op.name);
    wf_put_str(&texts[FIT_CHIP], wf_str_split(&arch, '_'));
    put_grid(&texts[FIT_GRID], count_in(fit_csv_field(p->csv, p->workers)));
    put_shard_grid(p, texts, &op);
    wf_put_str(&texts[FIT_ATTRIBUTES], op.attributes);
    if (wf_str_in_list(fidelity, "lofi hifi2 hifi3 hifi4"))
        wf_put_str(&texts[FIT_FIDELITY], fidelity);
    *row = (fit_row){.line = p->csv->line, .after_ns = WF_STR("")};
    for (fit_column column = 0; column < FIT_COLUMN_COUNT; column++) {
        row->fields[column] = wf_text_str(&texts[column]);
        row->sources[column] = wf_str_slice(row->line, 0, 0);
    }
    return true;
}

/* All but its time, which comes last. With no row, it is the header. */
static wf_str spell_row(wf_arena *arena, const fit_row *row)
{
    wf_text text = {.arena = arena};
    for (fit_column column = 0; column < FIT_COLUMN_COUNT; column++) {
        if (column == FIT_NS)
            continue;
        wf_str field = row ? row->fields[column] : wf_str_of(fit_column_name(column));
        bool has_quotes =
            memchr(field.data, ',', field.length) || memchr(field.data, '"', field.length);
        wf_put(&text, has_quotes ? "\"" : "");
        for (size_t i = 0; i < field.length; i++) {
            wf_put(&text, field.data[i] == '"' ? "\"" : "");
            wf_put_char(&text, field.data[i]);
        }
        wf_put(&text, has_quotes ? "\"," : ",");
    }
    wf_put(&text, row ? "" : fit_column_name(FIT_NS));
    return wf_text_str(&text);
}

static void omit(profile *p)
{
    wf_str code = fit_csv_field(p->csv, p->code);
    void **slot = wf_map_slot(&p->by_code, code);
    if (!*slot) {
        omission *first = WF_NEW(p->arena, omission);
        first->code = code;
        *slot = first;
        WF_PUSH(p->arena, p->omissions, first);
    }
    ((omission *)*slot)->count++;
    p->omitted++;
}

static void add_row(profile *p, fit_row row, double ns, fit_rows *rows)
{
    row.before_ns = spell_row(p->arena, &row);
    void **slot = wf_map_slot(&p->by_text, row.before_ns);
    if (!*slot) {
        repeats *first = WF_NEW(p->arena, repeats);
        first->row = rows->count;
        *slot = first;
        WF_PUSH(p->arena, p->repeats, first);
        WF_PUSH(p->arena, *rows, row);
    }
    WF_PUSH(p->arena, ((repeats *)*slot)->times, ns);
}

static int commonest_first(const void *left, const void *right)
{
    const omission *a = *(omission *const *)left, *b = *(omission *const *)right;
    return a->count != b->count ? wf_compare((int64_t)b->count, (int64_t)a->count)
                                : wf_compare(a->code.data - b->code.data, 0);
}

static const char *remark_of(profile *p, const fit_rows *rows)
{
    wf_text text = {.arena = p->arena};
    wf_putf(&text, "The profile times %zu kernel%s, which give %zu distinct op%s.", p->kernels,
            wf_plural((int64_t)p->kernels), rows->count, wf_plural((int64_t)rows->count));
    if (p->omitted)
        wf_putf(&text, " weft has no op for %zu:", p->omitted);
    wf_sort(p->omissions.items, p->omissions.count, sizeof(omission *), commonest_first);
    for (size_t i = 0; i < p->omissions.count && i < MOST_NAMED; i++)
        wf_putf(&text, "%s %zu x %.*s", i ? "," : "", p->omissions.items[i]->count,
                WF_STR_ARG(p->omissions.items[i]->code));
    if (p->omitted)
        wf_put(&text, p->omissions.count > MOST_NAMED ? " and others." : ".");
    return wf_text_c(&text);
}

static bool find_columns(profile *p)
{
    const struct {
        size_t *place;
        const char *name;
        bool is_needed;
    } named[] = {{&p->code, "OP CODE", true},
                 {&p->attributes, "ATTRIBUTES", true},
                 {&p->time, "DEVICE KERNEL DURATION [ns]", true},
                 {&p->output.memory, "OUTPUT_0_MEMORY", true},
                 {&p->fidelity, "MATH FIDELITY", false},
                 {&p->cores, "CORE COUNT", false},
                 {&p->workers, "AVAILABLE WORKER CORE COUNT", false},
                 {&p->arch, "DEVICE ARCH", false}};
    for (size_t i = 0; i < WF_COUNT_OF(named); i++) {
        wf_str name = fit_lower_case(p->arena, wf_str_of(named[i].name));
        *named[i].place = fit_csv_column(p->csv, wf_str_c(p->arena, name));
        if (*named[i].place == SIZE_MAX && named[i].is_needed)
            return fit_csv_fail(p->csv, p->csv->header_line,
                                "this profile has no column '%s'; weft-fit reads the "
                                "ops_perf_results file of a run with the device profiler on",
                                named[i].name);
    }
    p->output = columns_of(p, "output_0");
    for (;;) {
        tensor_columns input = columns_of(p, wf_format(p->arena, "input_%zu", p->inputs.count));
        if (input.memory == SIZE_MAX)
            return true;
        WF_PUSH(p->arena, p->inputs, input);
    }
}

bool fit_read_profile(fit_csv *csv, const weft_context *context, fit_rows *rows)
{
    profile p = {csv, csv->arena, context, .by_text.arena = csv->arena,
                 .by_code.arena = csv->arena};
    if (!find_columns(&p))
        return false;
    while (fit_csv_next(csv)) {
        /* Signposts and ops on the host have no time on the device. */
        wf_str time = fit_csv_field(csv, p.time);
        double ns;
        if (!time.length || wf_str_in_list(time, "- 0 0.0"))
            continue;
        if (!fit_csv_time(csv, time, &ns))
            return false;
        fit_row row;
        p.kernels++;
        if (convert(&p, &row))
            add_row(&p, row, ns, rows);
        else
            omit(&p);
    }
    WF_EACH (repeats *, each, p.repeats) {
        const double *times = (*each)->times.items;
        size_t count = (*each)->times.count;
        fit_sort_numbers((*each)->times.items, count);
        rows->items[(*each)->row].ns = (times[(count - 1) / 2] + times[count / 2]) / 2;
    }
    rows->header = spell_row(p.arena, NULL);
    rows->is_profile = true;
    rows->remark = remark_of(&p, rows);
    return !csv->has_failed;
}
