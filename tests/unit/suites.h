/* The suites of the unit tests. Each is defined in NAME_test.c. */
#ifndef WEFT_TESTS_UNIT_SUITES_H
#define WEFT_TESTS_UNIT_SUITES_H

#include <check.h>

// clang-format off
#define SUITES(X)       \
    X(allocate)         \
    X(api)              \
    X(api_analysis)     \
    X(api_arithmetic)   \
    X(api_edit)         \
    X(api_emit)         \
    X(api_numbers)      \
    X(api_pass)         \
    X(api_random)       \
    X(api_report)       \
    X(api_stepper)      \
    X(cost)             \
    X(device)           \
    X(dialect)          \
    X(elements)         \
    X(footprint)        \
    X(interpreter)      \
    X(layout)           \
    X(op)               \
    X(op_table)         \
    X(optimize_layouts) \
    X(order)            \
    X(out_of_memory)    \
    X(overlap)          \
    X(packing)          \
    X(parser)           \
    X(placed_cost)      \
    X(plan)             \
    X(plan_check)       \
    X(printer)          \
    X(property)         \
    X(report)           \
    X(rewrite)          \
    X(schedule)         \
    X(shard)            \
    X(support)          \
    X(term)             \
    X(threads)          \
    X(timeline)         \
    X(verify)           \
    X(views)
// clang-format on

#define X(name) Suite *name##_suite(void);
SUITES(X)
#undef X

#endif
