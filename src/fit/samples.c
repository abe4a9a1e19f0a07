/* From a CSV of timings to ops. Line N of the file becomes a function on line N of a module, so the
 * parser's messages about a row's attributes name the right line. */
#include "fit/fit.h"

#include "ir/context.h"
#include "ir/module.h"
#include "ir/type.h"

typedef struct reader {
    weft_context *context;
    wf_arena *arena;
    fit_csv csv;
    wf_device device;
    const fit_row *row; /* the current one */
    wf_text module;
} reader;

static wf_str field_of(const reader *r, fit_column column)
{
    return r->row->fields[column];
}

/* Reports at a part of one of the row's fields. */
static bool fail(reader *r, fit_column column, wf_str part, const char *message)
{
    wf_str source = r->row->sources[column];
    size_t offset = (size_t)(part.data - field_of(r, column).data);
    offset = offset < source.length ? offset : source.length;
    return fit_csv_fail(&r->csv, wf_str_slice(source, offset, offset), "%s", message);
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

/* Cuts one tensor off `lists`, which are the rest of three columns from `first` on: its shape, its
 * data type and its memory. --compute-layouts fills in the strides and the shape of a shard. */
static bool put_type(reader *r, wf_text *text, fit_column first, wf_str *lists,
                     const wf_device_shape *grid)
{
    wf_str shape = wf_str_trim(wf_str_split(&lists[0], ';'));
    wf_str dtype = wf_str_trim(wf_str_split(&lists[1], ';'));
    wf_str memory = wf_str_trim(wf_str_split(&lists[2], ';'));
    bool is_row_major = wf_str_ends(memory, "_rm");
    wf_str layout = wf_str_slice(memory, 0, memory.length - (is_row_major ? strlen("_rm") : 0));
    wf_str buffer = wf_str_split(&layout, '_');
    if (!rank_of(shape))
        return fail(r, first, shape, "expected a shape such as 1x32x64");
    if (!wf_str_in_list(dtype, "f32 f16 bf16 bfp_bf8 bfp_bf4 bfp_bf2 si32 ui32 ui16 ui8"))
        return fail(r, first + 1, dtype, "expected a data type such as bf16, bfp_bf8 or ui32");
    if (!wf_str_in_list(buffer, "dram l1") ||
        !wf_str_in_list(layout, "interleaved height_sharded width_sharded block_sharded"))
        return fail(r, first + 2, memory,
                    "expected a memory such as dram_interleaved or l1_block_sharded_rm");

    int64_t cores = wf_product(grid->items, grid->count), width = WF_LAST(*grid);
    if (wf_str_is(buffer, "dram"))
        cores = width = wf_str_is(layout, "interleaved") ? 1 : wf_max(r->device.dram_banks, 1);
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
    wf_str attributes = field_of(r, FIT_ATTRIBUTES), fidelity = field_of(r, FIT_FIDELITY);
    wf_put_str(&r->module, attributes);
    if (!fidelity.length)
        return true;
    if (!wf_str_in_list(fidelity, "lofi hifi2 hifi3 hifi4"))
        return fail(r, FIT_FIDELITY, fidelity, "expected LoFi, HiFi2, HiFi3, HiFi4 or nothing");
    wf_putf(&r->module,
            "%scompute_config = #ttnn.device_compute_kernel_config<math_fidelity = %.*s>",
            attributes.length ? ", " : "", WF_STR_ARG(fidelity));
    return true;
}

static bool put_function(reader *r, size_t number, const wf_device_shape *grid)
{
    wf_text *text = &r->module, operands = {.arena = r->arena}, types = {.arena = r->arena};
    wf_str op = field_of(r, FIT_OP), inputs[3], result[3];
    memcpy(inputs, &r->row->fields[FIT_IN_SHAPES], sizeof inputs);
    memcpy(result, &r->row->fields[FIT_OUT_SHAPE], sizeof result);
    if (!wf_str_is_identifier(op))
        return fail(r, FIT_OP, op, "expected the name of an op, such as ttnn.add");
    wf_putf(text, "func.func @row%zu(", number);
    for (size_t i = 0; inputs[0].length || inputs[1].length || inputs[2].length; i++) {
        const char *comma = i ? ", " : "";
        wf_put(&types, comma);
        size_t start = types.length;
        if (!put_type(r, &types, FIT_IN_SHAPES, inputs, grid))
            return false;
        wf_putf(&operands, "%s%%in%zu", comma, i);
        wf_putf(text, "%s%%in%zu: %s", comma, i, wf_text_c(&types) + start);
    }
    wf_putf(text, ") { %%out = \"%.*s\"(%s) {", WF_STR_ARG(op), wf_text_c(&operands));
    if (!put_attributes(r))
        return false;
    wf_putf(text, "} : (%s) -> ", wf_text_c(&types));
    if (!put_type(r, text, FIT_OUT_SHAPE, result, grid))
        return false;
    wf_put(text, " func.return }");
    return true;
}

/* Leaves the grid as it is if the field is empty. */
static bool read_grid(reader *r, fit_column column, wf_device_shape *grid)
{
    wf_str text = field_of(r, column);
    wf_device_spec spec = {.values.grid = *grid};
    const char *fault = text.length ? wf_device_spec_set(r->arena, &spec, WF_STR("grid"), text) : 0;
    *grid = spec.values.grid;
    return !fault || fail(r, column, text, fault);
}

static bool add_sample(reader *r, fit_samples *samples)
{
    fit_sample sample = {r->row, r->device.grid, .measured_ns = r->row->ns};
    if (!read_grid(r, FIT_GRID, &sample.grid))
        return false;
    wf_device_shape shard_grid = sample.grid;
    WF_PUSH(r->arena, *samples, sample);
    return read_grid(r, FIT_SHARD_GRID, &shard_grid) &&
           put_function(r, samples->count, &shard_grid);
}

static bool attach_ops(reader *r, fit_samples *samples)
{
    wf_op_table table = {.arena = r->arena};
    if (!wf_op_table_load(&table, samples->module))
        return false;
    const weft_op *func = weft_module_body(samples->module)->first;
    WF_EACH (fit_sample, sample, *samples) {
        wf_str line = sample->row->line;
        if (!func || wf_code(func) != WF_OP_FUNC)
            return fit_csv_fail(&r->csv, line, "the attributes of an earlier row are not balanced");
        wf_device device = r->device;
        device.grid = sample->grid;
        const weft_op *op = wf_walk_next(func, func);
        const wf_op_row *row = wf_op_row_of(&table, op);
        if (!row->known)
            return fit_csv_fail(&r->csv, line,
                                "the op table has no row for '%s'; add one with --op-table",
                                op->name->full);
        sample->placed = wf_placed_op_of(r->arena, row, op, &device);
        if (wf_placed_cost(&sample->placed).cycles == WF_UNKNOWN)
            return fit_csv_fail(&r->csv, line, "the sizes in this row are too large");
        sample->placed.device = NULL;
        func = func->next;
    }
    return true;
}

static bool read_rows(reader *r, fit_rows *rows)
{
    const char *const names[] = {"op code", fit_column_name(FIT_OP),
                                 fit_column_name(FIT_IN_SHAPES)};
    if (!fit_csv_open(&r->csv, names, WF_COUNT_OF(names)))
        return false;
    bool is_profile = fit_csv_column(&r->csv, names[0]) != SIZE_MAX &&
                      fit_csv_column(&r->csv, names[2]) == SIZE_MAX;
    if (!(is_profile ? fit_read_profile(&r->csv, r->context, rows) : fit_read_rows(&r->csv, rows)))
        return false;
    return rows->count || fit_csv_fail(&r->csv, r->csv.header_line, "there is no timed op%s%s",
                                       is_profile ? " to fit. " : " below this header",
                                       is_profile ? rows->remark : "");
}

static bool choose_chip(reader *r, const fit_rows *rows, wf_device_spec *spec)
{
    wf_str chip = rows->items[0].fields[FIT_CHIP];
    WF_EACH (const fit_row, row, *rows)
        if (!wf_str_equal(row->fields[FIT_CHIP], chip))
            return true;
    /* One that has no preset is reported as a chip for which there are no rows. */
    if (chip.length)
        wf_device_spec_set(r->arena, spec, WF_STR("preset"), chip);
    return chip.length || !rows->is_profile ||
           fit_csv_fail(&r->csv, r->csv.header_line,
                        "this profile does not say which chip it is of; name it, as in "
                        "--device=blackhole");
}

bool fit_read_samples(weft_context *context, wf_arena *arena, wf_source *source,
                      wf_device_spec *spec, fit_samples *samples)
{
    reader r = {context,
                arena,
                {&context->reporter, arena, source, .separator = ','},
                .module.arena = arena};
    if (!read_rows(&r, &samples->rows) || (!spec->preset && !choose_chip(&r, &samples->rows, spec)))
        return false;
    r.device = wf_device_from_spec(spec);
    const char *passed = source->text;
    WF_EACH (const fit_row, row, samples->rows) {
        wf_str chip = row->fields[FIT_CHIP];
        for (; passed < row->line.data; passed++)
            wf_put(&r.module, *passed == '\n' ? "\n" : "");
        r.row = row;
        if ((!chip.length || wf_str_is(chip, r.device.preset)) && !add_sample(&r, samples))
            return false;
    }
    if (!samples->count)
        return fit_csv_fail(&r.csv, r.csv.header_line, "no row is for %s; the first is for '%.*s'",
                            r.device.preset, WF_STR_ARG(samples->rows.items[0].fields[FIT_CHIP]));
    samples->module = weft_module_parse(context, source->name, r.module.data, r.module.length);
    return samples->module && weft_module_run(samples->module, "compute-layouts") == WEFT_OK &&
           attach_ops(&r, samples);
}
