/* Goes down a function, and replaces each op once its operands have been replaced. Ops on constants
 * fold as they are built, so a loop is unrolled by building its condition until that is false. */
#include "import/stablehlo/stablehlo.h"

#include "dialect/element.h"
#include "dialect/func_edit.h"
#include "dialect/unroll.h"
#include "import/stablehlo/ops.h"
#include "ir/module.h"
#include "ir/names.h"

typedef struct lowering {
    wf_hlo_writer writer; /* first, so that the rows for control flow can find the rest */
    wf_hlo_fault fault;
    wf_hlo_keeper keeper;
    size_t first_new_op;
    bool is_speculating; /* the ops at hand belong to a branch that may not be taken */
} lowering;

static bool lower_op(lowering *l, weft_op *source);

/* ---- Control flow ---- */

static lowering *lowering_of(wf_hlo_writer *w)
{
    return (lowering *)w;
}

/* Lowers a copy of a region before its op, and sets `results` to what it returns. The two lists may
 * be one. */
static bool run_region(lowering *l, const wf_hlo_op *op, wf_hlo_region region, wf_values arguments,
                       weft_value **results)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const wf_term *type = region.arguments[i] ? region.arguments[i]->type : NULL;
        if (!wf_hlo_require(&l->fault, !type || wf_same(type, arguments.items[i]->type)))
            return false;
    }
    weft_op *before = op->source->previous;
    weft_op *end = wf_paste_block(wf_before(op->source), region.block, region.arguments, arguments);
    bool is_lowered = true;
    for (weft_op *inner = before ? before->next : end->block->first, *next;
         inner != end && is_lowered; inner = next) {
        next = inner->next;
        is_lowered = lower_op(l, inner);
    }
    l->writer.at = wf_builder_before(op->source);
    l->fault.op = is_lowered ? op->source : l->fault.op;
    for (size_t i = 0; i < end->operand_count; i++) {
        results[i] = wf_operand(end, i);
        wf_hlo_require(&l->fault, wf_is_tensor(results[i]->type));
    }
    wf_op_erase(end);
    return !l->fault.why;
}

static bool has_result_types(const wf_hlo_op *op, weft_value *const *values)
{
    bool agrees = true;
    for (size_t i = 0; i < op->result_types.count; i++)
        agrees &= values[i] && wf_same(values[i]->type, op->result_types.items[i]);
    return wf_hlo_require(op->fault, agrees);
}

static bool is_scalar_of(const wf_hlo_writer *w, const weft_value *tensor, const char *type)
{
    return wf_same(tensor->type, wf_tensor_type(WF_NO_INTS, wf_hlo_type(w, type)));
}

static void lower_while(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    lowering *l = lowering_of(w);
    size_t count = op->result_types.count;
    wf_hlo_region condition, body;
    wf_hlo_lower_identity(w, op, results);
    if (!wf_hlo_read_region(op, 0, count, 1, &condition) ||
        !wf_hlo_read_region(op, 1, count, count, &body))
        return;
    wf_values carried = {results, count};
    for (int64_t trips = 0; has_result_types(op, results); trips++) {
        weft_value *goes_on = NULL;
        wf_number known;
        if (!run_region(l, op, condition, carried, &goes_on) ||
            !wf_hlo_require(w->fault, is_scalar_of(w, goes_on, "i1")))
            return;
        if (!wf_known_number(goes_on, &known)) {
            wf_hlo_fail(w->fault, "its trip count depends on its data; give it a constant one, as "
                                  "jax.lax.scan has, or export one trip and loop in the caller");
        } else if (!known.integer) {
            wf_remark_unrolled(op->source, trips);
            return;
        } else if (wf_has_unrolled_too_much(w->module, l->first_new_op)) {
            wf_hlo_fail(w->fault, "%s", wf_why_not_unrolled(w->arena));
        } else {
            run_region(l, op, body, carried, results);
        }
    }
}

/* An `if` takes its first branch when its operand is true. A `case` takes the one that its operand
 * numbers, or else its last. Where only the running program knows which, all are computed. */
static void lower_choice(wf_hlo_writer *w, const wf_hlo_op *op, weft_value **results)
{
    lowering *l = lowering_of(w);
    weft_value *chooser = op->operands.items[0];
    size_t count = op->result_types.count, branches = wf_region_count(op->source);
    bool is_if = wf_str_is(op->name, "if"), was_speculating = l->is_speculating;
    if (!wf_hlo_require(w->fault, is_scalar_of(w, chooser, is_if ? "i1" : "i32") &&
                                      (is_if ? branches == 2 : branches > 0)))
        return;
    wf_number known;
    bool is_known = wf_known_number(chooser, &known);
    size_t last = !is_known                            ? branches - 1
                  : is_if                              ? !known.integer
                  : (uint64_t)known.integer < branches ? (size_t)known.integer
                                                       : branches - 1;
    weft_value **own = WF_NEW_ARRAY(w->arena, weft_value *, count);
    l->is_speculating |= !is_known;
    for (size_t branch = last + 1; branch-- > (is_known ? last : 0);) {
        wf_hlo_region region;
        if (!wf_hlo_read_region(op, branch, 0, count, &region) ||
            !run_region(l, op, region, (wf_values){0}, own) || !has_result_types(op, own))
            return;
        for (size_t i = 0; i < count; i++) {
            if (branch == last || own[i] == results[i] || !wf_element_count(own[i]->type)) {
                results[i] = own[i];
                continue;
            }
            wf_hlo_nest *nest = wf_hlo_open(w, wf_hlo_shape(own[i]));
            wf_hlo_scalar sides[4] = {wf_hlo_read(nest, chooser, nest->loops)};
            sides[1] = wf_hlo_integer(w, sides[0].type, is_if ? 1 : (int64_t)branch);
            sides[2] = wf_hlo_read(nest, own[i], nest->loops);
            sides[3] = wf_hlo_read(nest, results[i], nest->loops);
            results[i] = wf_hlo_close(
                nest, wf_hlo_formula(w, "select(eq(a, b), c, d)", (wf_hlo_scalars){sides, 4}));
        }
    }
    l->is_speculating = was_speculating;
    if (!is_known)
        wf_op_remark(op->source, "all %zu branches are computed, and data selects among them",
                     branches);
}

/* ---- One op ---- */

enum {
    MORE = 1 << 16 /* added to a count that is only the least */
};

typedef struct op_row {
    const char *names;
    size_t operand_count, result_count;
    wf_hlo_lower_fn *lower;
    bool takes_empty_results;
} op_row;

#define ROW(names_, operands, results, lower_)                                     \
    {                                                                              \
        .names = (names_), .operand_count = (operands), .result_count = (results), \
        .lower = (lower_)                                                          \
    }

/* The dynamic_ ops are those whose last operand only repeats the result's static shape. */
static const op_row rows[] = {
    ROW("constant", 0, 1, wf_hlo_lower_constant),
    ROW("constant_like", 1, 1, wf_hlo_lower_constant),
    ROW("iota dynamic_iota", MORE, 1, wf_hlo_lower_iota),
    ROW("get_dimension_size", 1, 1, wf_hlo_lower_dimension_size),
    ROW("bitcast_convert", 1, 1, wf_hlo_lower_bitcast),
    ROW("map", 1 + MORE, 1, wf_hlo_lower_map),
    ROW("batch_norm_inference", 5, 1, wf_hlo_lower_batch_norm),
    ROW("batch_norm_training", 3, 3, wf_hlo_lower_batch_norm),

    ROW("broadcast broadcast_in_dim dynamic_broadcast_in_dim", 1 + MORE, 1, wf_hlo_lower_broadcast),
    ROW("reshape dynamic_reshape", 1 + MORE, 1, wf_hlo_lower_reshape),
    ROW("transpose", 1, 1, wf_hlo_lower_transpose),
    ROW("reverse", 1, 1, wf_hlo_lower_reverse),
    ROW("slice", 1, 1, wf_hlo_lower_slice),
    ROW("pad", 2, 1, wf_hlo_lower_pad),
    ROW("concatenate", 1 + MORE, 1, wf_hlo_lower_concatenate),

    ROW("dot dot_general", 2, 1, wf_hlo_lower_dot),
    ROW("convolution", 2, 1, wf_hlo_lower_convolution),
    ROW("reduce", 2 + MORE, 1 + MORE, wf_hlo_lower_reduce),
    ROW("reduce_window", 2 + MORE, 1 + MORE, wf_hlo_lower_reduce_window),

    ROW("dynamic_slice", 1 + MORE, 1, wf_hlo_lower_dynamic_slice),
    ROW("dynamic_update_slice", 2 + MORE, 1, wf_hlo_lower_dynamic_update),
    ROW("gather", 2, 1, wf_hlo_lower_gather),
    ROW("scatter", 3 + MORE, 1 + MORE, wf_hlo_lower_scatter),
    ROW("sort", 1 + MORE, 1 + MORE, wf_hlo_lower_sort),
    ROW("top_k", 1, 2, wf_hlo_lower_top_k),

    {"optimization_barrier sharding_constraint reshard", MORE, MORE, wf_hlo_lower_identity, true},
    {"while", MORE, MORE, lower_while, true},
    {"if case", 1, MORE, lower_choice, true},
};

static const op_row pointwise = ROW("", 1 + MORE, 1, wf_hlo_lower_pointwise);

static wf_str call_target(const wf_hlo_op *op)
{
    return wf_hlo_symbol_in(op, op->source->form == WF_FORM_OPAQUE
                                    ? op->text
                                    : wf_hlo_field_text(op, "call_target_name"));
}

/* Exporters write hints of sharding, and ops that StableHLO lacks, as custom calls. */
static void name_custom_call(wf_hlo_op *op)
{
    static const char *const names[][2] = {{"Sharding", "sharding_constraint"},
                                           {"mhlo.topk", "top_k"}};
    wf_str target = call_target(op), name = target;
    if (wf_str_is(wf_str_split(&name, '.'), "mhlo") && wf_hlo_is_pointwise(name))
        op->name = name;
    for (size_t i = 0; i < WF_COUNT_OF(names); i++)
        if (wf_str_is(target, names[i][0]))
            op->name = wf_str_of(names[i][1]);
}

static const op_row *row_of(wf_hlo_op *op)
{
    if (wf_str_is(op->name, "custom_call"))
        name_custom_call(op);
    for (size_t i = 0; i < WF_COUNT_OF(rows); i++)
        if (wf_str_in_list(op->name, rows[i].names))
            return &rows[i];
    wf_str name = op->name;
    if (wf_str_starts(name, "broadcast_"))
        wf_str_split(&name, '_');
    if (wf_hlo_is_pointwise(name))
        return &pointwise;
    if (wf_str_is(op->name, "custom_call"))
        wf_hlo_refuse(op->fault, "weft does not know what @%.*s computes",
                      WF_STR_ARG(call_target(op)));
    wf_hlo_refuse(op->fault, "weft has no loops for it");
    return NULL;
}

static bool has_count(size_t count, size_t wanted)
{
    return wanted >= MORE ? count >= wanted - MORE : count == wanted;
}

static bool build(wf_hlo_writer *w, wf_hlo_op *op, weft_value **results)
{
    const op_row *row = row_of(op);
    if (!row)
        return false;
    bool is_sound = has_count(op->operands.count, row->operand_count) &&
                    has_count(op->result_types.count, row->result_count);
    WF_EACH (weft_value *, operand, op->operands)
        is_sound &= (*operand)->type != NULL;
    if (!wf_hlo_require(w->fault, is_sound))
        return false;
    if (row->takes_empty_results || wf_element_count(op->result_types.items[0]))
        row->lower(w, op, results);
    else
        for (size_t i = 0; i < op->result_types.count; i++)
            results[i] = wf_build_empty(w->at, op->result_types.items[i]);
    return has_result_types(op, results);
}

/* The planner takes any op in the generic form that has no regions for one kernel. */
static bool can_stay(const lowering *l, const weft_op *op)
{
    return op->form == WF_FORM_GENERIC && !wf_region_count(op) && !l->is_speculating;
}

static bool lower_op(lowering *l, weft_op *source)
{
    wf_hlo_writer *w = &l->writer;
    l->fault.op = source;
    if (!wf_stablehlo_name(source).length)
        return !l->is_speculating || wf_is_upstream_value(source) ||
               wf_hlo_refuse(&l->fault,
                             "it may have effects, and is in a branch that data chooses");
    if (can_stay(l, source) && l->keeper.keeps(l->keeper.user, source))
        return true;
    wf_hlo_op op;
    size_t known_values = w->module->value_count;
    weft_value **results = WF_NEW_ARRAY(w->arena, weft_value *, source->result_count);
    w->at = wf_builder_before(source);
    if (!wf_hlo_read_op(&l->fault, source, &op) || !build(w, &op, results)) {
        if (!l->fault.is_unsupported || !can_stay(l, source))
            return false;
        l->fault.why = NULL;
        return true;
    }
    for (size_t i = 0; i < source->result_count; i++) {
        if (results[i]->id >= known_values)
            wf_name_after(results[i], wf_result(source, i), "");
        wf_replace_uses(wf_result(source, i), results[i]);
    }
    wf_op_erase(source);
    return true;
}

static const char *remedy_for(const weft_op *op, bool is_speculating)
{
    static const char *const remedies[][2] = {
        {"manual_computation all_gather all_reduce all_slice all_to_all collective_broadcast "
         "collective_permute reduce_scatter partition_id replica_id",
         "export the function for one device"},
        {"tuple get_tuple_element", "pass and return the tensors themselves"},
        {"rng rng_bit_generator", "use JAX's default generator, threefry, or pass the random "
                                  "numbers as an argument"}};
    for (size_t i = 0; i < WF_COUNT_OF(remedies); i++)
        if (wf_str_in_list(wf_stablehlo_name(op), remedies[i][0]))
            return remedies[i][1];
    bool could_stay = wf_str_is(wf_stablehlo_name(op), "custom_call") && !is_speculating &&
                      !wf_region_count(op) && wf_code(wf_parent(op)) == WF_OP_FUNC;
    for (size_t i = 0; i < op->result_count; i++)
        could_stay &= !wf_result(op, i)->type || wf_is_tensor(wf_result(op, i)->type);
    if (!op->result_count)
        return "take it out of the exported function";
    return could_stay ? "compute it outside the exported function, or print the module in the "
                        "generic form to plan it as a kernel of your own"
                      : "compute it outside the exported function, and pass its result as an "
                        "argument";
}

static bool report(const wf_hlo_fault *fault, bool is_speculating)
{
    return wf_op_error(fault->op, "cannot plan '%s': %s%s%s", fault->op->name->full, fault->why,
                       fault->is_unsupported ? "; " : "",
                       fault->is_unsupported ? remedy_for(fault->op, is_speculating) : "");
}

bool wf_lower_stablehlo(weft_op *func, wf_hlo_keeper keeper)
{
    weft_module *module = wf_module_of(func);
    wf_arena *arena = wf_scratch_open(wf_module_heap(module));
    lowering l = {{arena, module, .fault = &l.fault, .views = {.arena = arena}},
                  {.arena = arena},
                  keeper,
                  .first_new_op = module->op_count};
    bool is_lowered = true;
    WF_EACH_CHILD_BLOCK (block, func) {
        WF_EACH_OP_SAFE (op, block)
            is_lowered = is_lowered && lower_op(&l, op);
        if (is_lowered)
            wf_erase_unused(block, l.first_new_op);
    }
    if (!is_lowered)
        report(&l.fault, l.is_speculating);
    wf_arena_close(arena);
    return is_lowered;
}

/* ---- Composites ---- */

static bool call_decomposition(wf_hlo_fault *fault, wf_symbols *symbols, weft_op *source)
{
    wf_hlo_op op;
    if (!wf_hlo_read_op(fault, source, &op))
        return false;
    for (size_t i = 0; i < op.operand_types.count; i++)
        if (!op.operands.items[i]->type)
            wf_value_set_type(op.operands.items[i], op.operand_types.items[i]);
    wf_term_vec types = {0};
    WF_EACH (weft_value *, operand, op.operands) {
        if (!wf_hlo_require(fault, (*operand)->type != NULL))
            return false;
        WF_PUSH(fault->arena, types, (*operand)->type);
    }
    wf_str name = wf_hlo_symbol_in(&op, wf_hlo_field_text(&op, "decomposition"));
    weft_op *call = wf_build_call(wf_before(source), name, WF_VALUES_OF(op.operands),
                                  WF_TERMS_OF(op.result_types), source);
    const weft_op *callee = wf_callee(symbols, call);
    if (!callee || wf_code(callee) != WF_OP_FUNC ||
        !wf_same(wf_func_type(callee), wf_function_type(wf_module_of(source), WF_TERMS_OF(types),
                                                        WF_TERMS_OF(op.result_types)))) {
        wf_op_erase(call);
        return wf_hlo_fail(fault, "the module has no function @%.*s of its type; export it again",
                           WF_STR_ARG(name));
    }
    for (size_t i = 0; i < source->result_count; i++)
        wf_replace_uses(wf_result(source, i), wf_result(call, i));
    wf_op_erase(source);
    return true;
}

bool wf_call_decompositions(wf_arena *arena, weft_module *module, wf_hlo_keeper keeper)
{
    wf_op_vec composites = {0};
    WF_WALK (op, module->root)
        if (wf_str_is(wf_stablehlo_name(op), "composite") &&
            (op->form != WF_FORM_GENERIC || !keeper.keeps(keeper.user, op)))
            WF_PUSH(arena, composites, op);
    wf_symbols symbols;
    if (composites.count)
        wf_symbols_init(&symbols, arena, module);
    wf_hlo_fault fault = {.arena = arena};
    WF_EACH (weft_op *, op, composites)
        if (!call_decomposition(&fault, &symbols, *op)) {
            if (!fault.is_unsupported || (*op)->form != WF_FORM_GENERIC)
                return report(&fault, false);
            fault.why = NULL;
        }
    return true;
}
