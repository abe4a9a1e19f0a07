/* From a CSV of timings to ops. Line N of the file becomes a function on line N of a module, so the
 * parser's messages about a row's attributes name the right line. */
#include "fit/fit.h"

#include "ir/context.h"
#include "ir/module.h"
#include "ir/type.h"

typedef enum column {
    OP,
    IN_SHAPES,
    IN_DTYPES,
    IN_MEMORY,
    OUT_SHAPE,
    OUT_DTYPE,
    OUT_MEMORY,
    NS,
    CHIP, /* the columns from here on may be left out */
    GRID,
    ATTRIBUTES,
    FIDELITY,
    COLUMN_COUNT
} column;

static const char *const column_names[] = {"op",        "in_shapes", "in_dtypes",  "in_memory",
                                           "out_shape", "out_dtype", "out_memory", "ns",
                                           "chip",      "grid",      "attributes", "fidelity"};

typedef struct reader {
    weft_context *context;
    wf_arena *arena;
    wf_source *csv;
    const wf_device *device;
    WF_VEC(wf_str) fields;       /* of the current line */
    size_t places[COLUMN_COUNT]; /* of each column among them; `width` if it is left out */
    size_t width;
    wf_text module;
} reader;

WF_PRINTF(3, 4) static bool fail(const reader *r, wf_str where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_vreport(&r->context->reporter, WEFT_SEVERITY_ERROR, r->csv,
               (uint32_t)(where.data - r->csv->text), format, arguments);
    va_end(arguments);
    return false;
}

/* A field loses its outer quotes, and keeps any doubled ones within. */
static bool split_fields(reader *r, wf_str line)
{
    bool is_quoted = false;
    size_t start = 0;
    r->fields.count = 0;
    for (size_t i = 0; i <= line.length; i++) {
        if (i < line.length && (is_quoted || line.data[i] != ',')) {
            is_quoted ^= line.data[i] == '"';
            continue;
        }
        wf_str field = wf_str_trim(wf_str_slice(line, start, i));
        if (is_quoted)
            return fail(r, field, "this field's quote is not closed on its line");
        if (wf_str_starts(field, "\"") && wf_str_ends(field, "\""))
            field = wf_str_slice(field, 1, field.length - 1);
        WF_PUSH(r->arena, r->fields, field);
        start = i + 1;
    }
    return true;
}

static wf_str field_of(const reader *r, column which)
{
    return r->places[which] < r->width ? r->fields.items[r->places[which]] : WF_STR("");
}

static bool read_header(reader *r, wf_str line)
{
    if (!split_fields(r, line))
        return false;
    r->width = r->fields.count;
    for (column which = 0; which < COLUMN_COUNT; which++) {
        size_t place = 0;
        while (place < r->width && !wf_str_is(r->fields.items[place], column_names[which]))
            place++;
        if (place == r->width && which < CHIP)
            return fail(r, line, "the first line names no column '%s'", column_names[which]);
        r->places[which] = place;
    }
    return true;
}

/* The rank of a shape such as 1x32x64, or 0 if it is none. */
static size_t rank_of(wf_str shape)
{
    size_t rank = 0;
    int64_t extent;
    if (wf_str_ends(shape, "x"))
        return 0;
    for (; shape.length; rank++)
        if (!wf_parse_int(wf_str_split(&shape, 'x'), &extent) || extent < 1)
            return 0;
    return rank;
}

static void put_map(wf_text *text, size_t rank)
{
    for (size_t i = 0; i < rank; i++)
        wf_putf(text, "%sd%zu", i ? ", " : "(", i);
    wf_put(text, rank == 1 ? ") -> (0" : ") -> (");
    for (size_t i = 0; i + 1 < rank; i++)
        wf_putf(text, "%sd%zu", i ? " + " : "", i);
    wf_putf(text, ", d%zu)", rank - 1);
}

/* Shards are spread over the whole grid. --compute-layouts fills in their shapes and the strides.
 */
static bool put_type(const reader *r, wf_text *text, wf_str shape, wf_str dtype, wf_str memory,
                     const wf_device_shape *grid)
{
    bool is_row_major = wf_str_ends(memory, "_rm");
    wf_str layout = wf_str_slice(memory, 0, memory.length - (is_row_major ? strlen("_rm") : 0));
    wf_str buffer = wf_str_split(&layout, '_');
    if (!rank_of(shape))
        return fail(r, shape, "expected a shape such as 1x32x64");
    if (!wf_str_in_list(dtype, "f32 f16 bf16 bfp_bf8 bfp_bf4 bfp_bf2 si32 ui32 ui16 ui8"))
        return fail(r, dtype, "expected a data type such as bf16, bfp_bf8 or ui32");
    if (!wf_str_in_list(buffer, "dram l1") ||
        !wf_str_in_list(layout, "interleaved height_sharded width_sharded block_sharded"))
        return fail(r, memory, "expected a memory such as dram_interleaved or l1_block_sharded_rm");

    int64_t cores = wf_product(grid->items, grid->count), width = WF_LAST(*grid);
    if (wf_str_is(buffer, "dram"))
        cores = width = wf_str_is(layout, "interleaved") ? 1 : wf_max(r->device->dram_banks, 1);
    if (wf_str_in_list(layout, "height_sharded width_sharded"))
        width = wf_str_starts(layout, "height") ? 1 : cores;
    wf_str scalar = wf_str_starts(dtype, "bfp") ? WF_STR("bf16") : dtype;
    wf_putf(text, "tensor<%.*sx%.*s, #ttnn.ttnn_layout<", WF_STR_ARG(shape), WF_STR_ARG(scalar));
    put_map(text, rank_of(shape));
    wf_putf(text, ", <%s>, memref<1x1x", wf_spell_shape(r->arena, WF_INTS(cores / width, width)));
    if (is_row_major)
        wf_put_str(text, scalar);
    else if (wf_str_starts(dtype, "ui"))
        wf_putf(text, "!ttcore.tile<32x32, u%.*s>", (int)dtype.length - 2, dtype.data + 2);
    else
        wf_putf(text, "!ttcore.tile<32x32, %.*s>", WF_STR_ARG(dtype));
    wf_putf(text, ", #ttnn.buffer_type<%.*s>>, <%.*s>>>", WF_STR_ARG(buffer), WF_STR_ARG(layout));
    return true;
}

static bool put_attributes(reader *r)
{
    static const char *const fidelities[] = {"lofi", "hifi2", "hifi3", "hifi4"};
    wf_str attributes = field_of(r, ATTRIBUTES), fidelity = field_of(r, FIDELITY);
    for (size_t i = 0; i < attributes.length; i += attributes.data[i] == '"' ? 2 : 1)
        wf_put_char(&r->module, attributes.data[i]);
    for (size_t i = 0; i < WF_COUNT_OF(fidelities); i++) {
        if (wf_str_is_any_case(fidelity, fidelities[i])) {
            wf_putf(&r->module,
                    "%scompute_config = #ttnn.device_compute_kernel_config<math_fidelity = %s>",
                    attributes.length ? ", " : "", fidelities[i]);
            return true;
        }
    }
    return !fidelity.length || fail(r, fidelity, "expected LoFi, HiFi2, HiFi3, HiFi4 or nothing");
}

static bool put_function(reader *r, size_t number, const wf_device_shape *grid)
{
    wf_text *text = &r->module, operands = {.arena = r->arena}, types = {.arena = r->arena};
    wf_str shapes = field_of(r, IN_SHAPES), dtypes = field_of(r, IN_DTYPES),
           memories = field_of(r, IN_MEMORY);
    if (!wf_str_is_identifier(field_of(r, OP)))
        return fail(r, field_of(r, OP), "expected the name of an op, such as ttnn.add");
    wf_putf(text, "func.func @row%zu(", number);
    for (size_t i = 0; shapes.length || dtypes.length || memories.length; i++) {
        const char *comma = i ? ", " : "";
        wf_put(&types, comma);
        size_t start = types.length;
        if (!put_type(r, &types, wf_str_split(&shapes, ';'), wf_str_split(&dtypes, ';'),
                      wf_str_split(&memories, ';'), grid))
            return false;
        wf_putf(&operands, "%s%%in%zu", comma, i);
        wf_putf(text, "%s%%in%zu: %s", comma, i, wf_text_c(&types) + start);
    }
    wf_putf(text, ") { %%out = \"%.*s\"(%s) {", WF_STR_ARG(field_of(r, OP)), wf_text_c(&operands));
    if (!put_attributes(r))
        return false;
    wf_putf(text, "} : (%s) -> ", wf_text_c(&types));
    if (!put_type(r, text, field_of(r, OUT_SHAPE), field_of(r, OUT_DTYPE), field_of(r, OUT_MEMORY),
                  grid))
        return false;
    wf_put(text, " func.return }");
    return true;
}

static bool read_row(reader *r, wf_str line, fit_samples *samples)
{
    if (!split_fields(r, line))
        return false;
    if (r->fields.count != r->width)
        return fail(r, line, "this row has %zu field%s, and the first line has %zu",
                    r->fields.count, wf_plural((int64_t)r->fields.count), r->width);
    wf_str chip = field_of(r, CHIP), grid = field_of(r, GRID), ns = field_of(r, NS);
    if (chip.length && !wf_str_is(chip, r->device->preset))
        return true;
    wf_device_spec spec = {.values = *r->device};
    const char *fault = grid.length ? wf_device_spec_set(r->arena, &spec, WF_STR("grid"), grid) : 0;
    if (fault)
        return fail(r, grid, "%s", fault);
    int64_t picoseconds;
    if (!wf_parse_thousandths(ns, &picoseconds) || picoseconds <= 0)
        return fail(r, ns, "expected a time in nanoseconds, above 0");
    WF_PUSH(r->arena, *samples,
            (fit_sample){line, ns, spec.values.grid, .measured_ns = (double)picoseconds / 1e3});
    return put_function(r, samples->count, &spec.values.grid);
}

static bool attach_ops(const reader *r, fit_samples *samples)
{
    wf_op_table table = {.arena = r->arena};
    if (!wf_op_table_load(&table, samples->module))
        return false;
    const weft_op *func = weft_module_body(samples->module)->first;
    WF_EACH (fit_sample, sample, *samples) {
        if (!func || wf_code(func) != WF_OP_FUNC)
            return fail(r, sample->line, "the attributes of an earlier row are not balanced");
        wf_device device = *r->device;
        device.grid = sample->grid;
        sample->op = wf_walk_next(func, func);
        sample->row = wf_op_row_of(&table, sample->op);
        if (!sample->row->known)
            return fail(r, sample->line,
                        "the op table has no row for '%s'; add one with --op-table",
                        sample->op->name->full);
        sample->placed = wf_placed_op_of(r->arena, sample->row, sample->op, &device);
        if (wf_placed_cost(&sample->placed).cycles == WF_UNKNOWN)
            return fail(r, sample->line, "the sizes in this row are too large");
        func = func->next;
    }
    return true;
}

bool fit_read_samples(weft_context *context, wf_arena *arena, wf_source *csv,
                      const wf_device *device, fit_samples *samples)
{
    reader r = {context, arena, csv, device, .module.arena = arena};
    wf_str rest = {csv->text, csv->length};
    samples->header = wf_str_split(&rest, '\n');
    if (!read_header(&r, samples->header))
        return false;
    while (rest.length) {
        wf_str line = wf_str_split(&rest, '\n');
        wf_put_char(&r.module, '\n');
        if (wf_str_trim(line).length && !read_row(&r, line, samples))
            return false;
    }
    if (!samples->count)
        return fail(&r, samples->header, "no row is for %s; name the chip with --device",
                    device->preset);
    samples->module = weft_module_parse(context, csv->name, r.module.data, r.module.length);
    return samples->module && weft_module_run(samples->module, "compute-layouts") == WEFT_OK &&
           attach_ops(&r, samples);
}
