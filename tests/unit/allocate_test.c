/* --allocate-l1 on small seeded programs, against a search of every address. Sizes and addresses
 * count units of the device's alignment. */
#include "ir/attr.h"
#include "ir/func.h"
#include "suites.h"
#include "support/fixture.h"

enum {
    UNIT = 16,
    MOST_ITEMS = 24,
    PROGRAMS = 1500,
    NO_ADDRESS = -1
};

/* A buffer, or the scratch of a compute, live during the steps [start, end). */
typedef struct item {
    int start, end, size, alignment, address;
    bool given, is_scratch;
} item;

typedef struct program {
    item items[MOST_ITEMS];
    int count, capacity;
    wf_text text;
} program;

static int below(int limit)
{
    return (int)fixture_random(limit);
}

static void put_attributes(program *p, const item *it)
{
    wf_put(&p->text, "{tag");
    if (it->given)
        wf_putf(&p->text, ", weft.address = %d, weft.pinned", it->address * UNIT);
    else if (below(4) == 0)
        wf_putf(&p->text, ", weft.address = %d", below(100));
    if (it->alignment > 1)
        wf_putf(&p->text, ", alignment = %d", it->alignment * UNIT);
    wf_put(&p->text, "}");
}

static item *add_buffer(program *p, int step, int size)
{
    item *it = &p->items[p->count++];
    *it = (item){.start = step, .end = INT32_MAX, .size = size, .alignment = 1};
    it->given = below(12) == 0;
    it->address = it->given ? below(p->capacity - size + 1) : NO_ADDRESS;
    return it;
}

static void add_alloc(program *p, int step, int size)
{
    item *it = add_buffer(p, step, size);
    it->alignment = below(8) ? 1 : 2;
    wf_putf(&p->text, "  %%b%d = memref.alloc() ", p->count - 1);
    put_attributes(p, it);
    wf_putf(&p->text, " : memref<%dxi8, \"l1\">\n", size * UNIT);
}

static void add_scratch(program *p, int step, int size)
{
    p->items[p->count++] = (item){step, step + 1, size, 1, 0, true, true};
    wf_putf(&p->text,
            "  \"weft.compute\"(%%y) {kernel = \"k\", outs = 1, scratch = %d}"
            " : (memref<4xi8>) -> ()\n",
            size * UNIT - below(UNIT));
}

/* Returns the units that it frees. */
static int add_dealloc(program *p, int step)
{
    int index = below(p->count);
    item *it = &p->items[index];
    if (it->start == 0 || it->end != INT32_MAX)
        return 0;
    it->end = step;
    wf_putf(&p->text, "  memref.dealloc %%b%d : memref<%dxi8, \"l1\">\n", index, it->size * UNIT);
    return it->size;
}

/* Stays close to the budget, where packing is hard. */
static void generate(program *p)
{
    *p = (program){.capacity = 7 + below(4), .text = {.arena = fixture_arena()}};
    const item *argument = add_buffer(p, 0, 1);
    wf_putf(&p->text, "func.func @f(%%y: memref<4xi8>, %%b0: memref<%dxi8, \"l1\"> ", UNIT);
    put_attributes(p, argument);
    wf_putf(&p->text, ") attributes {weft.device = {preset = \"ethos-u65\", l1_bytes = %d}} {\n",
            p->capacity * UNIT);
    int free_units = p->capacity - 1 + (below(20) == 0);
    for (int step = 1; step < 60 && p->count < 10; step++) {
        int size = 1 + below(4);
        if (size > free_units) {
            free_units += add_dealloc(p, step);
        } else if (below(8) == 0) {
            add_scratch(p, step, size);
        } else {
            add_alloc(p, step, size);
            free_units -= size;
        }
    }
    wf_put(&p->text, "  return\n}\n");
}

static bool is_clear(const program *p, int index)
{
    const item *a = &p->items[index];
    for (const item *b = p->items; b < p->items + p->count; b++)
        if (a != b && b->address != NO_ADDRESS && a->start < b->end && b->start < a->end &&
            a->address < b->address + b->size && b->address < a->address + a->size)
            return false;
    return a->address >= 0 && a->address % a->alignment == 0 && a->address + a->size <= p->capacity;
}

static bool fits_from(program *p, int index)
{
    if (index == p->count)
        return true;
    item *it = &p->items[index];
    if (it->given)
        return is_clear(p, index) && fits_from(p, index + 1);
    for (it->address = 0; it->address < p->capacity; it->address++)
        if (is_clear(p, index) && fits_from(p, index + 1))
            return true;
    it->address = NO_ADDRESS;
    return false;
}

static bool has_valid_addresses(program *p, const weft_module *module)
{
    bool valid = true;
    for (int i = 0; i < p->count; i++) {
        item *it = &p->items[i];
        if (it->is_scratch)
            continue;
        const weft_value *value = fixture_value(module, wf_format(fixture_arena(), "b%d", i));
        int address = (int)wf_int_or(wf_value_attr(value, "weft.address"), -UNIT);
        valid &= address % UNIT == 0 && (!it->given || address == it->address * UNIT) &&
                 wf_int_or(wf_value_attr(value, "weft.bytes"), 0) == (int64_t)it->size * UNIT;
        it->address = address / UNIT;
    }
    for (int i = 0; i < p->count; i++)
        valid &= is_clear(p, i);
    return valid;
}

START_TEST(fits_exactly_when_a_packing_exists)
{
    int fitted = 0, searched = 0, proved = 0;
    for (int round = 0; round < PROGRAMS; round++, fixture_reset()) {
        program p;
        generate(&p);
        const char *text = wf_text_c(&p.text);
        weft_module *module = fixture_parse(text);
        bool fits = fixture_try_run(module, "allocate-l1");
        const char *messages = fixture_diagnostics();
        if (fits != fits_from(&p, 0) || (fits && !has_valid_addresses(&p, module)) ||
            strstr(messages, "gave up"))
            ck_abort_msg("%s\n%s", text, messages);
        fitted += fits;
        proved += strstr(messages, "stay free while it is live") != NULL;
        if (fits && !fixture_try_run(fixture_parse(text), "allocate-l1{effort=0}")) {
            ASSERT_CONTAINS(fixture_diagnostics(), "gave up at effort=0");
            searched++;
        }
    }
    /* Each outcome is common enough to be tested. */
    ck_assert_int_gt(fitted, PROGRAMS / 3);
    ck_assert_int_gt(searched, PROGRAMS / 100);
    ck_assert_int_gt(proved, PROGRAMS / 100);
}
END_TEST

START_TEST(a_long_chain_of_calls_needs_no_recursion)
{
    enum {
        DEPTH = 5000
    };
    wf_text text = {.arena = fixture_arena()};
    for (int i = 0; i < DEPTH; i++) {
        wf_putf(&text, "func.func @f%d() {\n  %%b%d = memref.alloc() : memref<16xi8, \"l1\">\n", i,
                i);
        if (i + 1 < DEPTH)
            wf_putf(&text, "  call @f%d() : () -> ()\n", i + 1);
        wf_putf(&text, "  memref.dealloc %%b%d : memref<16xi8, \"l1\">\n  return\n}\n", i);
    }
    fixture_context()->device_spec = "ethos-u65";
    weft_module *module = fixture_parse(wf_text_c(&text));
    fixture_run(module, "allocate-l1");
    const wf_term *address = wf_value_attr(fixture_value(module, "b0"), "weft.address");
    ck_assert_int_eq(wf_int_or(address, -1), (int64_t)(DEPTH - 1) * UNIT);
}
END_TEST

Suite *allocate_suite(void)
{
    Suite *suite = suite_create("allocate");
    TCase *tests = fixture_case(suite, "allocate");
    tcase_add_test(tests, fits_exactly_when_a_packing_exists);
    tcase_add_test(tests, a_long_chain_of_calls_needs_no_recursion);
    return suite;
}
