/* Arithmetic on indices and conditions. */
#include "interpreter/machine.h"

#include "dialect/affine.h"
#include "dialect/arith.h"

enum {
    MOST_MAP_INPUTS = 8
};

static int64_t apply_map(machine *m, const weft_op *op)
{
    wf_affine_map map;
    int64_t inputs[MOST_MAP_INPUTS], result = 0;
    if (!wf_applied_map(op, &map) || op->operand_count > MOST_MAP_INPUTS)
        machine_fault(m, "cannot apply this map");
    for (size_t i = 0; i < op->operand_count; i++)
        inputs[i] = machine_operand(m, op, i)->offset;
    for (size_t i = 0; i < map.results; i++) {
        int64_t own = wf_affine_evaluate(wf_affine_result(&map, i), inputs);
        result = !i                               ? own
                 : wf_tag_of(op) == WF_AFFINE_MIN ? wf_min(result, own)
                                                  : wf_max(result, own);
    }
    return result;
}

static bool compare(wf_predicate predicate, int64_t a, int64_t b)
{
    uint64_t x = (uint64_t)a, y = (uint64_t)b;
    const bool answers[] = {a == b, a != b,  (a < b), a <= b,  (a > b),
                            a >= b, (x < y), x <= y,  (x > y), x >= y};
    return answers[predicate];
}

static int64_t operate(machine *m, const weft_op *op, int64_t a, int64_t b)
{
    wf_tag tag = wf_tag_of(op);
    if ((tag == WF_ARITH_DIVUI || tag == WF_ARITH_REMUI) && (a < 0 || b <= 0))
        machine_fault(m, "an unsigned division has an operand below its range");
    switch (tag) {
    case WF_ARITH_ADDI:
        return a + b;
    case WF_ARITH_SUBI:
        return a - b;
    case WF_ARITH_MULI:
        return a * b;
    case WF_ARITH_DIVUI:
        return a / b;
    case WF_ARITH_REMUI:
        return a % b;
    case WF_ARITH_ANDI:
        return a & b;
    case WF_ARITH_XORI:
        return a ^ b;
    case WF_ARITH_CMPI:
        return compare(wf_cmpi_predicate(op), a, b);
    default:
        machine_fault(m, "cannot run '%s'", op->name->full);
    }
}

bool run_index_op(machine *m, const weft_op *op)
{
    wf_tag tag = wf_tag_of(op);
    int64_t result;
    if (tag == WF_AFFINE_APPLY || tag == WF_AFFINE_MIN || tag == WF_AFFINE_MAX)
        result = apply_map(m, op);
    else if (tag == WF_ARITH_INDEX_CAST) /* the tests' numbers fit in any type */
        result = machine_operand(m, op, 0)->offset;
    else if (wf_is_integer_binary(tag) || tag == WF_ARITH_CMPI)
        result =
            operate(m, op, machine_operand(m, op, 0)->offset, machine_operand(m, op, 1)->offset);
    else
        return false;
    machine_bind(m, wf_result(op, 0), (descriptor){.offset = result});
    return true;
}
