#include "schedule/linear.h"

#include "ir/func.h"

enum {
    MOST_CASES = 64,  /* combinations of remainders that one claim is tried for */
    MOST_STEPS = 2048 /* for one case; an expression may use one value many times */
};

typedef enum role {
    AT_THEN = WF_THEN,
    AT_NOW = WF_NOW,
    AT_BOTH,
    SPREAD, /* how far a count of trips is above the least that a fact allows */
    SLACK = SPREAD + WF_TRIPS_BEFORE_END + 1 /* how much of the last step is past the upper bound */
} role;

/* It stands for modulus * v + remainder, where v is the variable that forms are made of. */
typedef struct variable {
    const void *key; /* an expression, or a loop for a count of its trips */
    role role;
    bool counts_trips;
    int64_t modulus, remainder;
    wf_range range; /* of v */
} variable;

struct wf_evaluator {
    wf_trip_facts facts;
    variable variables[WF_MOST_VARIABLES];
    size_t count;
    int64_t steps_left;
    int64_t cases; /* the product of the moduli, or 0 if none may be raised */
    bool has_split, is_impossible;
};

static const wf_linear unknown = {.constant = WF_UNKNOWN};
static const wf_range any_number = {WF_UNKNOWN, WF_UNKNOWN};

static wf_linear constant(int64_t number)
{
    return (wf_linear){.constant = number};
}

static int64_t floor_div(int64_t a, int64_t b)
{
    return a == WF_UNKNOWN ? a : a / b - (a % b < 0);
}

wf_linear wf_linear_sum(wf_linear a, int64_t factor, wf_linear b)
{
    a.constant = wf_add(a.constant, wf_mul(factor, b.constant));
    for (size_t i = 0; i < WF_MOST_VARIABLES; i++) {
        a.factors[i] = wf_add(a.factors[i], wf_mul(factor, b.factors[i]));
        if (a.factors[i] == WF_UNKNOWN)
            return unknown;
    }
    return a;
}

wf_range wf_linear_range(const wf_evaluator *e, wf_linear form)
{
    wf_range sum = {form.constant, form.constant};
    for (size_t i = 0; i < e->count; i++) {
        int64_t factor = form.factors[i];
        wf_range own = e->variables[i].range;
        if (factor)
            sum = (wf_range){wf_add(sum.first, wf_mul(factor, factor > 0 ? own.first : own.last)),
                             wf_add(sum.last, wf_mul(factor, factor > 0 ? own.last : own.first))};
    }
    return sum;
}

bool wf_is_multiple(wf_linear form, int64_t divisor)
{
    for (size_t i = 0; i < WF_MOST_VARIABLES; i++)
        if (form.factors[i] % divisor)
            return false;
    return form.constant != WF_UNKNOWN && form.constant % divisor == 0;
}

static int64_t value_of(const wf_evaluator *e, wf_linear form)
{
    wf_range range = wf_linear_range(e, form);
    return range.first == range.last ? range.first : WF_UNKNOWN;
}

/* Whether a + gap <= b for certain. */
static bool is_below(const wf_evaluator *e, wf_linear a, int64_t gap, wf_linear b)
{
    return wf_linear_range(e, wf_linear_sum(b, -1, a)).first >= gap;
}

/* ---- Variables ---- */

static wf_linear variable_for(wf_evaluator *e, variable wanted)
{
    size_t i = 0;
    while (i < e->count &&
           (e->variables[i].key != wanted.key || e->variables[i].role != wanted.role))
        i++;
    if (i == WF_MOST_VARIABLES)
        return unknown;
    variable *v = &e->variables[i];
    if (i == e->count) {
        *v = wanted;
        v->modulus = 1;
        e->count++;
    }
    v->range.first =
        floor_div(wf_add(wanted.range.first, v->modulus - 1 - v->remainder), v->modulus);
    v->range.last = floor_div(wf_add(wanted.range.last, -v->remainder), v->modulus);
    e->is_impossible |= v->range.last != WF_UNKNOWN && v->range.first > v->range.last;
    if (v->range.first != WF_UNKNOWN && v->range.first == v->range.last)
        return constant(v->modulus * v->range.first + v->remainder);
    wf_linear form = constant(v->remainder);
    form.factors[i] = v->modulus;
    return form;
}

/* Whether a loop that is `inner`, or lies around it, went round between the moments. */
static bool went_round(wf_trip_facts facts, const weft_op *inner)
{
    WF_EACH (const wf_trip_fact, fact, facts)
        for (const weft_op *op = inner; op && fact->relation != WF_TRIPS_SINCE_START;
             op = wf_parent(op))
            if (op == fact->loop)
                return true;
    return false;
}

bool wf_is_same_at_both(wf_trip_facts facts, const weft_value *value)
{
    return !went_round(facts, wf_block_owner(wf_value_block(value)));
}

static role role_at(const wf_evaluator *e, const weft_op *loop, wf_moment moment)
{
    return went_round(e->facts, loop) ? (role)moment : AT_BOTH;
}

/* For an expression that is not linear. */
static wf_linear some_value(wf_evaluator *e, const wf_expr *expr, wf_moment moment, wf_range range)
{
    return variable_for(e, (variable){expr, role_at(e, expr->loop, moment), .range = range});
}

/* ---- Loops ---- */

static const wf_trip_fact *fact_about(const wf_evaluator *e, const weft_op *loop,
                                      wf_trip_relation relation)
{
    WF_EACH (const wf_trip_fact, fact, e->facts)
        if (fact->loop == loop && fact->relation == relation)
            return fact;
    return NULL;
}

static wf_linear some_trips(wf_evaluator *e, const weft_op *loop, role which, int64_t most)
{
    return variable_for(e, (variable){loop, which, .counts_trips = true, .range = {0, most}});
}

/* The count that the fact gives, which the loop's own count limits to `most`. */
static wf_linear trips_in(wf_evaluator *e, const wf_trip_fact *fact, int64_t most)
{
    if (fact->least == fact->most)
        return constant(fact->least);
    int64_t spread = wf_add(fact->most == WF_UNKNOWN ? most : fact->most, -fact->least);
    return wf_linear_sum(constant(fact->least), 1,
                         some_trips(e, fact->loop, (role)(SPREAD + fact->relation), spread));
}

static wf_linear trip_number(wf_evaluator *e, const weft_op *loop, wf_moment moment)
{
    int64_t trips = wf_trip_count(loop), last = wf_add(trips, -1);
    const wf_trip_fact *fact =
        fact_about(e, loop, moment == WF_NOW ? WF_TRIPS_SINCE_START : WF_TRIPS_BEFORE_END);
    if (fact && moment == WF_NOW)
        return trips_in(e, fact, last);
    if (fact && trips != WF_UNKNOWN)
        return wf_linear_sum(constant(trips), -1, trips_in(e, fact, trips));
    fact = fact_about(e, loop, WF_TRIPS_BETWEEN);
    if (!fact)
        return some_trips(e, loop, role_at(e, loop, moment), last);
    wf_linear then = some_trips(e, loop, AT_THEN, wf_add(last, -fact->least));
    return moment == WF_THEN ? then : wf_linear_sum(then, 1, trips_in(e, fact, last));
}

static wf_linear loop_index(wf_evaluator *e, const wf_expr *index, wf_moment moment)
{
    const weft_op *loop = index->loop;
    wf_linear step = wf_evaluate(e, index->operands[2], moment);
    int64_t stride = value_of(e, step);
    if (stride <= 0) {
        const wf_trip_fact *apart = fact_about(e, loop, WF_TRIPS_BETWEEN);
        if (moment == WF_NOW && apart && apart->least == apart->most)
            return wf_linear_sum(some_value(e, index, WF_THEN, any_number), apart->least, step);
        return some_value(e, index, moment, any_number);
    }
    const wf_trip_fact *ended = moment == WF_THEN ? fact_about(e, loop, WF_TRIPS_BEFORE_END) : NULL;
    if (!ended || wf_trip_count(loop) != WF_UNKNOWN)
        return wf_linear_sum(wf_evaluate(e, index->operands[0], moment), stride,
                             trip_number(e, loop, moment));
    wf_linear end =
        wf_linear_sum(wf_evaluate(e, index->operands[1], moment), 1,
                      variable_for(e, (variable){loop, SLACK, .range = {0, stride - 1}}));
    return wf_linear_sum(end, -stride, trips_in(e, ended, WF_UNKNOWN));
}

/* ---- Arithmetic ---- */

/* Asks for the claim to be tried again, in cases that make the form's factors multiples. */
static void split_cases(wf_evaluator *e, wf_linear form, int64_t divisor)
{
    for (size_t i = 0; i < e->count && !e->has_split; i++) {
        int64_t rest = form.factors[i] % divisor;
        int64_t more = divisor / wf_gcd(rest < 0 ? -rest : rest, divisor);
        if (more == 1 || !e->variables[i].counts_trips || !e->cases || more > MOST_CASES / e->cases)
            continue;
        e->variables[i].modulus *= more;
        e->cases *= more;
        e->has_split = true;
    }
}

static wf_linear divide(wf_evaluator *e, const wf_expr *expr, wf_moment moment, wf_linear form,
                        int64_t divisor)
{
    /* form = divisor * quotient + rest */
    wf_linear quotient = {0}, rest = form;
    for (size_t i = 0; i < e->count; i++)
        if (form.factors[i] % divisor == 0) {
            quotient.factors[i] = form.factors[i] / divisor;
            rest.factors[i] = 0;
        }
    wf_range range = wf_linear_range(e, rest);
    quotient.constant = floor_div(range.first, divisor);
    if (quotient.constant != WF_UNKNOWN && quotient.constant == floor_div(range.last, divisor))
        return expr->kind == WF_EXPR_MOD ? wf_linear_sum(form, -divisor, quotient) : quotient;
    split_cases(e, form, divisor);
    range = wf_linear_range(e, form);
    return some_value(e, expr, moment,
                      expr->kind == WF_EXPR_MOD ? (wf_range){0, divisor - 1}
                                                : (wf_range){floor_div(range.first, divisor),
                                                             floor_div(range.last, divisor)});
}

static wf_linear extreme(wf_evaluator *e, const wf_expr *expr, wf_moment moment, wf_linear a,
                         wf_linear b)
{
    bool is_min = expr->kind == WF_EXPR_MIN;
    if (is_below(e, a, 0, b))
        return is_min ? a : b;
    if (is_below(e, b, 0, a))
        return is_min ? b : a;
    /* WF_UNKNOWN is the least of all numbers, which suits a lower end but not an upper one. */
    wf_range x = wf_linear_range(e, a), y = wf_linear_range(e, b);
    bool is_open = x.last == WF_UNKNOWN || y.last == WF_UNKNOWN;
    int64_t (*lower)(int64_t, int64_t) = is_min ? wf_min : wf_max;
    int64_t (*upper)(int64_t, int64_t) = is_min == is_open ? wf_max : wf_min;
    return some_value(e, expr, moment, (wf_range){lower(x.first, y.first), upper(x.last, y.last)});
}

static wf_linear compare(wf_evaluator *e, const wf_expr *expr, wf_moment moment, wf_linear a,
                         wf_linear b)
{
    bool is_less = expr->kind == WF_EXPR_LESS;
    if (is_below(e, a, 1, b))
        return constant(is_less);
    if (is_below(e, b, !is_less, a))
        return constant(0);
    if (value_of(e, wf_linear_sum(a, -1, b)) == 0)
        return constant(1);
    return some_value(e, expr, moment, (wf_range){0, 1});
}

static wf_range range_of_width(int64_t width)
{
    if (width < 2 || width > 63)
        return any_number;
    int64_t half = INT64_C(1) << (width - 1);
    return (wf_range){-half, half - 1};
}

/* An index lies between its bounds, though its linear form may not show that. */
static wf_range range_within_bounds(wf_evaluator *e, const wf_expr *expr, wf_moment moment,
                                    wf_linear form)
{
    wf_range range = wf_linear_range(e, form);
    if (expr->kind == WF_EXPR_INDEX && range.last == WF_UNKNOWN) {
        range.first = wf_linear_range(e, wf_evaluate(e, expr->operands[0], moment)).first;
        range.last = wf_add(wf_linear_range(e, wf_evaluate(e, expr->operands[1], moment)).last, -1);
    }
    return range;
}

static wf_linear wrap(wf_evaluator *e, const wf_expr *expr, wf_moment moment)
{
    wf_linear form = wf_evaluate(e, expr->operands[0], moment);
    wf_range range = range_within_bounds(e, expr->operands[0], moment, form);
    wf_range limits = range_of_width(expr->width);
    int64_t period = wf_mul(limits.first, -2);
    int64_t wraps = floor_div(wf_add(range.first, -limits.first), period);
    if (wraps == WF_UNKNOWN || wraps != floor_div(wf_add(range.last, -limits.first), period))
        return some_value(e, expr, moment, limits);
    return wf_linear_sum(form, -wraps, constant(period));
}

static wf_linear combine(wf_evaluator *e, const wf_expr *expr, wf_moment moment)
{
    wf_linear a = wf_evaluate(e, expr->operands[0], moment);
    wf_linear b = wf_evaluate(e, expr->operands[1], moment);
    int64_t x = value_of(e, a), y = value_of(e, b);
    if (expr->is_unsigned && (wf_linear_range(e, a).first < 0 || wf_linear_range(e, b).first < 0))
        return some_value(e, expr, moment, any_number);
    switch (expr->kind) {
    case WF_EXPR_ADD:
    case WF_EXPR_SUB:
        return wf_linear_sum(a, expr->kind == WF_EXPR_ADD ? 1 : -1, b);
    case WF_EXPR_MUL:
        if (x != WF_UNKNOWN || y != WF_UNKNOWN)
            return wf_linear_sum(constant(0), x == WF_UNKNOWN ? y : x, x == WF_UNKNOWN ? a : b);
        break;
    case WF_EXPR_FLOOR_DIV:
    case WF_EXPR_MOD:
        if (y > 0)
            return divide(e, expr, moment, a, y);
        break;
    case WF_EXPR_MIN:
    case WF_EXPR_MAX:
        return extreme(e, expr, moment, a, b);
    case WF_EXPR_XOR:
        if (x >= 0 && y >= 0)
            return constant(x ^ y);
        break;
    default:
        return compare(e, expr, moment, a, b);
    }
    return some_value(e, expr, moment, any_number);
}

wf_linear wf_evaluate(wf_evaluator *e, const wf_expr *expr, wf_moment moment)
{
    if (e->steps_left-- <= 0)
        return unknown;
    switch (expr->kind) {
    case WF_EXPR_CONSTANT:
        return constant(expr->number);
    case WF_EXPR_OPAQUE:
        return some_value(e, expr, moment, range_of_width(expr->width));
    case WF_EXPR_WRAP:
        return wrap(e, expr, moment);
    case WF_EXPR_INDEX:
        return loop_index(e, expr, moment);
    case WF_EXPR_TRIP:
        return trip_number(e, expr->loop, moment);
    case WF_EXPR_CYCLE:
    case WF_EXPR_SELECT: {
        int64_t choice = value_of(e, wf_evaluate(e, expr->operands[0], moment));
        if (choice == WF_UNKNOWN)
            return some_value(e, expr, moment, any_number);
        return expr->kind == WF_EXPR_CYCLE ? constant(expr->table[choice])
                                           : wf_evaluate(e, expr->operands[choice ? 1 : 2], moment);
    }
    default:
        return combine(e, expr, moment);
    }
}

bool wf_is_at_most(wf_evaluator *e, const wf_expr *expr, wf_moment moment, wf_linear bound)
{
    if (is_below(e, wf_evaluate(e, expr, moment), 0, bound))
        return true;
    return expr->kind == WF_EXPR_MIN && !expr->is_unsigned && e->steps_left > 0 &&
           (wf_is_at_most(e, expr->operands[0], moment, bound) ||
            wf_is_at_most(e, expr->operands[1], moment, bound));
}

/* ---- Questions ---- */

bool wf_always_holds(wf_trip_facts facts, wf_claim_fn *claim, const void *subject)
{
    wf_evaluator e = {.facts = facts, .cases = 1};
    for (int64_t next = 0; next < e.cases;) {
        int64_t digits = next++;
        for (size_t i = 0; i < e.count; i++) {
            e.variables[i].remainder = digits % e.variables[i].modulus;
            digits /= e.variables[i].modulus;
        }
        e.steps_left = MOST_STEPS;
        e.has_split = e.is_impossible = false;
        bool holds = claim(&e, subject);
        if (e.has_split)
            next = 0;
        else if (!holds && !e.is_impossible)
            return false;
    }
    return true;
}

wf_range wf_expr_range(wf_trip_facts facts, const wf_expr *expr, wf_moment moment)
{
    wf_evaluator e = {.facts = facts, .steps_left = MOST_STEPS};
    return wf_linear_range(&e, wf_evaluate(&e, expr, moment));
}

int64_t wf_expr_value(wf_trip_facts facts, const wf_expr *expr, wf_moment moment)
{
    wf_range range = wf_expr_range(facts, expr, moment);
    return range.first == range.last ? range.first : WF_UNKNOWN;
}
