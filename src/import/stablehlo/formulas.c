#include "import/stablehlo/formulas.h"

#include "ir/attr.h"
#include "ir/floats.h"
#include "ir/format.h"
#include "ir/module.h"

#include <math.h>

enum {
    MOST_ARGUMENTS = 10
};

/* In a formula, a name with a dot is an op of arith or math; $ in it stands for the row's name, and
 * a predicate follows a colon. Alone, it takes all the operands. */
typedef struct row {
    const char *names;
    size_t operand_count;
    /* Where one of the last two is NULL, that before it serves. */
    const char *for_float, *for_signed, *for_unsigned, *for_boolean;
    bool is_for_f32; /* it approximates to that precision */
} row;

#define ANY(formula) .for_float = (formula), .for_signed = (formula)
#define FLOATS(formula) .for_float = (formula)
#define INTEGERS(formula) .for_signed = (formula)
#define IN_F32(formula) .for_float = (formula), .is_for_f32 = true
#define COMPARISON(name, ordered, with_sign, without)                                   \
    {                                                                                   \
        name, 2, "arith.cmpf:" ordered, "arith.cmpi:" with_sign, "arith.cmpi:" without, \
            .is_for_f32 = false                                                         \
    }
/* Stirling's series needs an argument of about 6, so a small one first takes six steps up. */
#define SIX_STEPS(join, f)                                                               \
    join "(" join "(" join "(" f "(a), " f "(add(a, 1))), " join "(" f "(add(a, 2)), " f \
         "(add(a, 3)))), " join "(" f "(add(a, 4)), " f "(add(a, 5))))"

static const row ops[] = {
    {"add", 2, "arith.addf", "arith.addi", .for_boolean = "arith.ori"},
    {"subtract", 2, "arith.subf", .for_signed = "arith.subi"},
    {"multiply", 2, "arith.mulf", "arith.muli", .for_boolean = "arith.andi"},
    {"divide", 2, "arith.divf",
     "select(eq(b, 0), -1, select(eq(b, -1), negate(a), arith.divsi(a, divisor(b))))",
     .for_unsigned = "select(eq(b, 0), -1, arith.divui(a, divisor(b)))"},
    {"remainder", 2, "arith.remf", "select(eq(b, 0), a, arith.remsi(a, divisor(b)))",
     .for_unsigned = "select(eq(b, 0), a, arith.remui(a, divisor(b)))"},
    {"maximum", 2, "arith.maximumf", "arith.maxsi", "arith.maxui", .for_boolean = "arith.ori"},
    {"minimum", 2, "arith.minimumf", "arith.minsi", "arith.minui", .for_boolean = "arith.andi"},
    {"clamp", 3, ANY("minimum(maximum(b, a), c)")},
    {"power", 2, "math.powf", "select(lt(b, 0), inverse_power(a, b), repeated_product(a, b))",
     .for_unsigned = "repeated_product(a, b)"},
    {"negate", 1, "arith.negf", .for_signed = "subtract(0, a)"},
    {"abs", 1, "math.absf", "math.absi", .for_unsigned = "a"},
    {"sign", 1, "select(lt(0, abs(a)), math.copysign(1, a), a)", "clamp(-1, a, 1)",
     .for_unsigned = "minimum(a, 1)"},
    {"square", 1, ANY("multiply(a, a)")},
    {"real conj", 1, FLOATS("a")},
    {"imag", 1, FLOATS("0")},

    {"and or xor", 2, INTEGERS("arith.$i")},
    {"not", 1, INTEGERS("xor(a, -1)")},
    {"shift_left", 2, INTEGERS("select(arith.cmpi:ult(b, width), arith.shli(a, b), 0)")},
    {"shift_right_logical", 2, INTEGERS("select(arith.cmpi:ult(b, width), arith.shrui(a, b), 0)")},
    {"shift_right_arithmetic", 2, INTEGERS("arith.shrsi(a, arith.minui(b, subtract(width, 1)))")},
    {"count_leading_zeros", 1, INTEGERS("math.ctlz")},
    {"popcnt", 1,
     INTEGERS("sum_of_bytes(add_fields(add_fields(add_fields(a, 1, 0x5555555555555555), 2, "
              "0x3333333333333333), 4, 0x0F0F0F0F0F0F0F0F))")},

    {"acos acosh asin asinh atan atanh cbrt ceil cosh erf erfc floor log rsqrt sinh sqrt tan tanh",
     1, FLOATS("math.$")},
    {"atan2", 2, FLOATS("math.$")},
    {"cosine", 1, FLOATS("math.cos")},
    {"sine", 1, FLOATS("math.sin")},
    {"exponential", 1, FLOATS("math.exp")},
    {"exponential_minus_one", 1, FLOATS("math.expm1")},
    {"log_plus_one", 1, FLOATS("math.log1p")},
    {"logistic", 1, FLOATS("divide(1, add(1, exponential(negate(a))))")},
    {"round_nearest_afz", 1, FLOATS("math.round")},
    {"round_nearest_even", 1, FLOATS("math.roundeven")},
    {"is_finite", 1, FLOATS("lt(abs(a), inf)")},
    {"is_inf", 1, FLOATS("eq(abs(a), inf)")},
    {"is_pos_inf", 1, FLOATS("eq(a, inf)")},
    {"is_neg_inf", 1, FLOATS("eq(a, negate(inf))")},
    {"next_after", 2,
     FLOATS("select(arith.cmpf:uno(a, b), add(a, b), select(eq(a, b), b, select(eq(a, 0), "
            "math.copysign(with_bits(step(bits(0), eq(0, 0)), a), b), "
            "with_bits(step(bits(a), eq(lt(a, b), lt(0, a))), a))))")},
    {"erf_inv", 1,
     IN_F32("multiply(a, select(eq(abs(a), 1), inf, "
            "erf_inv_factor(negate(log_plus_one(negate(square(a)))))))")},
    {"lgamma", 1,
     IN_F32("select(is_inf(a), inf, select(lt(a, 0), subtract(log(divide(pi, "
            "abs(sine(half_turns(a))))), positive_lgamma(subtract(1, a))), positive_lgamma(a)))")},
    {"digamma", 1,
     IN_F32("select(le(a, 0), select(eq(a, floor(a)), nan, subtract(positive_digamma(subtract(1, "
            "a)), divide(pi, tan(half_turns(a))))), positive_digamma(a))")},
};

static const row helpers[] = {
    COMPARISON("eq", "oeq", "eq", "eq"),
    COMPARISON("ne", "une", "ne", "ne"),
    COMPARISON("lt", "olt", "slt", "ult"),
    COMPARISON("le", "ole", "sle", "ule"),
    COMPARISON("gt", "ogt", "sgt", "ugt"),
    COMPARISON("ge", "oge", "sge", "uge"),
    /* An integer that sorts as floats do in their total order, from -NaN to NaN. */
    {"sort_key", 1, "signed_magnitude(bits(a))", .for_signed = "a"},
    {"signed_magnitude", 1, INTEGERS("select(lt(a, 0), xor(a, shift_right_logical(-1, 1)), a)")},
    {"same", 1, ANY("a")},
    {"step", 2, INTEGERS("add(a, select(b, 1, -1))")},

    /* One that arith's division is defined for, and that leaves the same remainder. */
    {"divisor", 1, INTEGERS("select(or(eq(a, 0), eq(a, -1)), 1, a)"),
     .for_unsigned = "maximum(a, 1)"},
    {"inverse_power", 2, INTEGERS("select(eq(abs(a), 1), select(eq(and(b, 1), 0), 1, a), 0)")},
    {"add_fields", 3, INTEGERS("add(and(a, c), and(shift_right_logical(a, b), c))")},
    {"sum_of_bytes", 1,
     INTEGERS("shift_right_logical(multiply(a, 0x0101010101010101), "
              "arith.maxsi(subtract(width, 8), 0))")},

    /* M. Giles, "Approximating the erfinv function", for single precision. */
    {"erf_inv_factor", 1,
     FLOATS("select(lt(a, 5), polynomial(subtract(a, 2.5), 2.81022636e-08, 3.43273939e-07, "
            "-3.5233877e-06, -4.39150654e-06, 0.00021858087, -0.00125372503, -0.00417768164, "
            "0.246640727, 1.50140941), polynomial(subtract(sqrt(a), 3), -0.000200214257, "
            "0.000100950558, 0.00134934322, -0.00367342844, 0.00573950773, -0.0076224613, "
            "0.00943887047, 1.00167406, 2.83297682))")},
    /* pi * a, less whole multiples of pi, which would cost precision. */
    {"half_turns", 1, FLOATS("multiply(pi, subtract(a, round_nearest_even(a)))")},
    {"stepped_up", 1, FLOATS("select(lt(a, 6), add(a, 6), a)")},
    {"inverse", 1, FLOATS("divide(1, a)")},
    {"positive_lgamma", 1,
     FLOATS("subtract(large_lgamma(stepped_up(a)), select(lt(a, 6), "
            "log(abs(" SIX_STEPS("multiply", "same") ")), 0))")},
    {"large_lgamma", 1,
     FLOATS("add(multiply(subtract(a, 0.5), subtract(log(a), 1)), polynomial(inverse(a), "
            "0.000793650794, 0, -0.00277777778, 0, 0.0833333333, 0.418938533))")},
    {"positive_digamma", 1,
     FLOATS("subtract(large_digamma(stepped_up(a)), "
            "select(lt(a, 6), " SIX_STEPS("add", "inverse") ", 0))")},
    {"large_digamma", 1,
     FLOATS("add(log(a), polynomial(inverse(a), -0.00396825397, 0, 0.00833333333, 0, "
            "-0.0833333333, -0.5, 0))")},
};

static const row *find_row(const row *rows, size_t count, wf_str name)
{
    for (size_t i = 0; i < count; i++)
        if (wf_str_in_list(name, rows[i].names))
            return &rows[i];
    return NULL;
}

/* ---- Casts ---- */

static bool is_boolean(const wf_term *type)
{
    return wf_hlo_width(type) == 1;
}

static const wf_term *integer_type(wf_hlo_writer *w, int64_t width)
{
    return wf_hlo_type(w, wf_format(w->arena, "i%d", (int)width));
}

static wf_hlo_scalar cast(wf_hlo_writer *w, const char *name, wf_hlo_scalar scalar,
                          const wf_term *type)
{
    if (wf_same(scalar.value->type, wf_signless_type(type)))
        return (wf_hlo_scalar){scalar.value, type};
    return wf_hlo_primitive(w, name, WF_VALUES(scalar.value), type, NULL);
}

static wf_hlo_scalar between_floats(wf_hlo_writer *w, wf_hlo_scalar scalar, const wf_term *type)
{
    const wf_term *single = wf_hlo_type(w, "f32");
    int64_t from = wf_hlo_width(scalar.type), to = wf_hlo_width(type);
    wf_hlo_number number;
    /* PyTorch writes its scalars as f64, which emitted C does not have. */
    if (from == 64 && to == 32 && wf_hlo_is_constant(w, scalar, &number))
        return wf_hlo_constant(w, type, (wf_hlo_number){.real = (float)number.real});
    if (from == to)
        scalar = cast(w, "arith.extf", scalar, single);
    return cast(w, from < to ? "arith.extf" : "arith.truncf", scalar, type);
}

/* It saturates, and a NaN gives 0. */
static wf_hlo_scalar to_unsigned(wf_hlo_writer *w, wf_hlo_scalar scalar, const wf_term *type)
{
    wf_hlo_number end = {.real = ldexp(1, (int)wf_hlo_width(type))};
    wf_hlo_scalar limit = wf_hlo_constant(w, scalar.type, end);
    wf_hlo_scalar is_beyond = WF_HLO_FORMULA(w, "ge(a, b)", scalar, limit);
    wf_hlo_scalar inside =
        cast(w, "arith.fptoui", WF_HLO_FORMULA(w, "arith.maxnumf(a, 0)", scalar), type);
    return WF_HLO_FORMULA(w, "select(b, -1, a)", inside, is_beyond);
}

wf_hlo_scalar wf_hlo_convert(wf_hlo_writer *w, wf_hlo_scalar scalar, const wf_term *type)
{
    const wf_term *from = scalar.type;
    bool has_sign = !wf_hlo_is_unsigned(from);
    if (wf_same(from, type))
        return scalar;
    if (is_boolean(type))
        return WF_HLO_FORMULA(w, "ne(a, 0)", scalar);
    if (wf_as(from, WF_INDEX_TYPE) && wf_hlo_is_float(type))
        return cast(w, "arith.sitofp", cast(w, "arith.index_cast", scalar, integer_type(w, 32)),
                    type);
    if (wf_as(from, WF_INDEX_TYPE) || wf_as(type, WF_INDEX_TYPE))
        return cast(w, has_sign ? "arith.index_cast" : "arith.index_castui", scalar, type);
    if (wf_hlo_is_float(from) && wf_hlo_is_float(type))
        return between_floats(w, scalar, type);
    if (wf_hlo_is_float(from))
        return wf_hlo_is_unsigned(type) ? to_unsigned(w, scalar, type)
                                        : cast(w, "arith.fptosi", scalar, type);
    if (wf_hlo_is_float(type))
        return cast(w, has_sign ? "arith.sitofp" : "arith.uitofp", scalar, type);
    return cast(w,
                wf_hlo_width(from) > wf_hlo_width(type) ? "arith.trunci"
                : has_sign                              ? "arith.extsi"
                                                        : "arith.extui",
                scalar, type);
}

/* ---- Formulas ---- */

typedef struct reader {
    wf_hlo_writer *writer;
    wf_str name, rest;
    wf_hlo_scalars operands;
} reader;

static wf_hlo_scalar read_formula(reader *r);

static wf_hlo_scalar choose(wf_hlo_writer *w, wf_hlo_scalars operands)
{
    const wf_hlo_scalar *x = operands.items;
    wf_hlo_number condition;
    if (!wf_hlo_require(w->fault, operands.count == 3 && is_boolean(x[0].type) &&
                                      wf_same(x[1].type, x[2].type)))
        return x[operands.count - 1];
    if (wf_hlo_is_constant(w, x[0], &condition))
        return x[condition.integer ? 1 : 2];
    return wf_hlo_primitive(w, "arith.select", WF_VALUES(x[0].value, x[1].value, x[2].value),
                            x[1].type, NULL);
}

/* From the words that the op's format has for it. */
static const wf_term *predicate_of(wf_hlo_writer *w, const char *op, wf_str word)
{
    WF_EACH (const wf_format_step, step, wf_op_name_get(w->module, wf_str_of(op))->format->steps)
        for (size_t i = 2; step->kind == WF_STEP_ENUM && i < step->arguments.count; i++)
            if (wf_str_is(word, step->arguments.items[i]))
                return wf_typed_int_attr(w->module, (int64_t)i - 2, "i64");
    return NULL;
}

static wf_hlo_scalar primitive(const reader *r, wf_str word, wf_hlo_scalars operands)
{
    wf_hlo_writer *w = r->writer;
    wf_str tail = wf_str_split(&word, ':');
    bool has_own_name = wf_str_find(tail, "$") < tail.length;
    wf_str head = wf_str_split(&tail, '$');
    const char *name =
        wf_format(w->arena, "%.*s%.*s%.*s", WF_STR_ARG(head),
                  has_own_name ? (int)r->name.length : 0, r->name.data, WF_STR_ARG(tail));
    weft_value *values[MOST_ARGUMENTS];
    for (size_t i = 0; i < operands.count; i++) {
        values[i] = operands.items[i].value;
        wf_hlo_require(w->fault, wf_same(operands.items[i].type, operands.items[0].type));
    }
    return wf_hlo_primitive(w, name, (wf_values){values, operands.count},
                            word.length ? wf_hlo_type(w, "i1") : operands.items[0].type,
                            word.length ? predicate_of(w, name, word) : NULL);
}

/* By squaring, for each bit that the exponent may have. */
static wf_hlo_scalar repeated_product(wf_hlo_writer *w, wf_hlo_scalar base, wf_hlo_scalar exponent)
{
    wf_hlo_scalar product = wf_hlo_integer(w, base.type, 1);
    for (int64_t bit = 0; bit < wf_hlo_width(base.type); bit++) {
        product = WF_HLO_FORMULA(w, "select(eq(and(c, 1), 0), a, multiply(a, b))", product, base,
                                 exponent);
        base = WF_HLO_FORMULA(w, "square(a)", base);
        exponent = WF_HLO_FORMULA(w, "shift_right_logical(a, 1)", exponent);
    }
    return product;
}

/* Of the first operand. The others are its coefficients, from the highest power down. */
static wf_hlo_scalar polynomial(wf_hlo_writer *w, wf_hlo_scalars operands)
{
    wf_hlo_scalar sum = operands.items[1];
    for (size_t i = 2; i < operands.count; i++)
        sum =
            WF_HLO_FORMULA(w, "add(multiply(a, b), c)", sum, operands.items[0], operands.items[i]);
    return sum;
}

static const char *formula_for(const row *found, const wf_term *type)
{
    if (wf_hlo_is_float(type))
        return found->is_for_f32 && wf_hlo_width(type) > 32 ? NULL : found->for_float;
    if (is_boolean(type) && found->for_boolean)
        return found->for_boolean;
    return wf_hlo_is_unsigned(type) && found->for_unsigned ? found->for_unsigned
                                                           : found->for_signed;
}

static wf_hlo_scalar by_row(wf_hlo_writer *w, const row *found, wf_str name,
                            wf_hlo_scalars operands)
{
    wf_hlo_scalar first = operands.items[0];
    const char *formula = formula_for(found, first.type);
    if (!formula)
        wf_hlo_refuse(w->fault, "weft cannot compute %.*s of %s", WF_STR_ARG(name),
                      wf_spell(w->arena, first.type));
    if (!formula || !wf_hlo_require(w->fault, operands.count == found->operand_count))
        return first;
    reader r = {w, name, wf_str_of(formula), operands};
    if (!found->is_for_f32)
        return read_formula(&r);
    wf_hlo_scalar single = wf_hlo_convert(w, first, wf_hlo_type(w, "f32"));
    r.operands.items = &single;
    return wf_hlo_convert(w, read_formula(&r), first.type);
}

static wf_hlo_scalar call(const reader *r, wf_str name, wf_hlo_scalars operands)
{
    wf_hlo_writer *w = r->writer;
    const wf_hlo_scalar *x = operands.items;
    const row *found = find_row(ops, WF_COUNT_OF(ops), name);
    found = found ? found : find_row(helpers, WF_COUNT_OF(helpers), name);
    if (found)
        return by_row(w, found, name, operands);
    if (wf_str_is(name, "select"))
        return choose(w, operands);
    if (wf_str_is(name, "bits"))
        return cast(w, "arith.bitcast", x[0], integer_type(w, wf_hlo_width(x[0].type)));
    if (wf_str_is(name, "with_bits"))
        return cast(w, "arith.bitcast", x[0], x[operands.count - 1].type);
    if (wf_str_is(name, "repeated_product"))
        return repeated_product(w, x[0], x[operands.count - 1]);
    return wf_str_is(name, "polynomial") ? polynomial(w, operands) : primitive(r, name, operands);
}

static wf_hlo_scalar leaf(const reader *r, wf_str word)
{
    static const struct {
        const char *name;
        double value;
    } reals[] = {{"inf", INFINITY}, {"nan", NAN}, {"pi", 3.14159265358979323846}};
    wf_hlo_writer *w = r->writer;
    const wf_term *type = r->operands.items[0].type;
    wf_hlo_number number = {wf_hlo_width(type), 0};
    if (word.length == 1 && wf_is_letter(word.data[0]))
        return r->operands.items[word.data[0] - 'a'];
    if (wf_str_is(word, "width") || wf_parse_int(word, &number.integer))
        return wf_hlo_integer(w, type, number.integer);
    for (size_t i = 0; i < WF_COUNT_OF(reals); i++)
        if (wf_str_is(word, reals[i].name))
            return wf_hlo_constant(w, type, (wf_hlo_number){.real = reals[i].value});
    return wf_parse_float(w->arena, word, type, &number.real) ? wf_hlo_constant(w, type, number)
                                                              : primitive(r, word, r->operands);
}

/* Takes a character and the blank after it. Gives 0 at the end. */
static char take_mark(reader *r)
{
    char mark = r->rest.data[0];
    size_t length = mark == ',' ? 2 : mark != 0;
    r->rest = wf_str_slice(r->rest, length, r->rest.length);
    return mark;
}

static wf_hlo_scalar read_formula(reader *r)
{
    wf_str word = {r->rest.data, strcspn(r->rest.data, "(,)")};
    r->rest = wf_str_slice(r->rest, word.length, r->rest.length);
    if (r->rest.data[0] != '(')
        return leaf(r, word);
    wf_hlo_scalar arguments[MOST_ARGUMENTS];
    size_t count = 0;
    take_mark(r);
    do
        arguments[count++] = read_formula(r);
    while (take_mark(r) == ',' && count < MOST_ARGUMENTS);
    return call(r, word, (wf_hlo_scalars){arguments, count});
}

wf_hlo_scalar wf_hlo_formula(wf_hlo_writer *w, const char *formula, wf_hlo_scalars operands)
{
    return read_formula(&(reader){w, WF_STR(""), wf_str_of(formula), operands});
}

/* ---- Ops ---- */

static wf_hlo_scalar compare(wf_hlo_writer *w, const wf_hlo_op *op, wf_hlo_scalars operands)
{
    static const char *const words[][2] = {{"EQ", "eq"}, {"NE", "ne"}, {"LT", "lt"},
                                           {"LE", "le"}, {"GT", "gt"}, {"GE", "ge"}};
    const char *sides = wf_hlo_has_word(op, "TOTALORDER") ? "(sort_key(a), sort_key(b))" : "(a, b)";
    for (size_t i = 0; operands.count == 2 && i < WF_COUNT_OF(words); i++)
        if (wf_hlo_has_word(op, words[i][0]))
            return wf_hlo_formula(w, wf_format(w->arena, "%s%s", words[i][1], sides), operands);
    wf_hlo_require(w->fault, false);
    return operands.items[0];
}

/* The bits of the exponent and of the mantissa, which the custom form writes as e5m10. */
static wf_hlo_list precision_of(const wf_hlo_op *op)
{
    wf_str format = wf_hlo_field_text(op, "format");
    if (!format.data)
        return wf_hlo_list_of(
            WF_INTS(wf_hlo_numbers(op, "exponent_bits", 1, 1, WF_UNKNOWN).items[0],
                    wf_hlo_numbers(op, "mantissa_bits", 1, 0, WF_UNKNOWN).items[0]));
    wf_str_split(&format, 'e');
    wf_hlo_list bits = wf_hlo_ints_in(op, wf_str_split(&format, 'm'));
    wf_hlo_append(&bits, wf_hlo_ints_in(op, format).items[0]);
    wf_hlo_require(op->fault, bits.count == 2 && bits.items[0] > 0 && bits.items[1] >= 0);
    return bits;
}

/* Rounds the mantissa to even. What the exponent then cannot hold is infinite, or 0. */
static wf_hlo_scalar reduce_precision(wf_hlo_writer *w, const wf_hlo_op *op, wf_hlo_scalar x)
{
    wf_hlo_list kept = precision_of(op);
    if (!wf_hlo_require(w->fault, wf_hlo_is_float(x.type)))
        return x;
    int64_t width = wf_hlo_width(x.type);
    int64_t exponent = width == 64 ? 11 : wf_same(x.type, wf_hlo_type(w, "f16")) ? 5 : 8;
    int64_t dropped = width - 1 - exponent - kept.items[1];
    wf_hlo_scalar rounded = x;
    if (dropped > 0) {
        wf_hlo_scalar bits = WF_HLO_FORMULA(w, "bits(a)", x);
        rounded = WF_HLO_FORMULA(
            w, "with_bits(and(add(add(a, c), and(arith.shrui(a, b), 1)), arith.shli(-1, b)), d)",
            bits, wf_hlo_integer(w, bits.type, dropped),
            wf_hlo_integer(w, bits.type, (INT64_C(1) << (dropped - 1)) - 1), x);
    }
    if (kept.items[0] < exponent) {
        int bias = (1 << (kept.items[0] - 1)) - 1;
        wf_hlo_scalar least = wf_hlo_constant(w, x.type, (wf_hlo_number){.real = ldexp(2, -bias)});
        rounded = WF_HLO_FORMULA(
            w, "math.copysign(select(lt(abs(a), b), 0, select(lt(abs(a), c), a, inf)), a)", rounded,
            least, wf_hlo_constant(w, x.type, (wf_hlo_number){.real = ldexp(2, bias)}));
    }
    return WF_HLO_FORMULA(w, "select(eq(a, a), b, a)", x, rounded);
}

bool wf_hlo_is_pointwise(wf_str name)
{
    return find_row(ops, WF_COUNT_OF(ops), name) ||
           wf_str_in_list(name, "select compare convert bitcast_convert reduce_precision");
}

wf_hlo_scalar wf_hlo_apply(wf_hlo_writer *w, const wf_hlo_op *op, wf_str name,
                           wf_hlo_scalars operands, const wf_term *type)
{
    bool is_unary = wf_str_in_list(name, "convert bitcast_convert reduce_precision");
    if (!wf_hlo_require(w->fault, is_unary ? operands.count == 1 : operands.count > 0))
        return wf_hlo_integer(w, type, 0);
    wf_hlo_scalar result, first = operands.items[0];
    if (wf_str_is(name, "convert"))
        result = wf_hlo_convert(w, first, type);
    else if (wf_str_is(name, "bitcast_convert"))
        result = wf_hlo_require(w->fault, wf_hlo_width(first.type) == wf_hlo_width(type))
                     ? cast(w, "arith.bitcast", first, type)
                     : first;
    else if (wf_str_is(name, "reduce_precision"))
        result = reduce_precision(w, op, first);
    else if (wf_str_is(name, "compare"))
        result = compare(w, op, operands);
    else
        result = call(&(reader){.writer = w}, name, operands);
    return wf_hlo_require(w->fault, wf_same(result.type, type)) ? result
                                                                : wf_hlo_integer(w, type, 0);
}
