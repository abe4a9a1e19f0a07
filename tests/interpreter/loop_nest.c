/* Random nests of loops over tiles of rows. Most trips load, compute and store, as tiled code does;
 * the rest is what makes that hard: rows that another trip wrote, buffers that outlive a trip,
 * slots chosen by the index, conditions, short tiles, bounds that are arguments or of type i8, and
 * two loops within one. */
#include "interpreter/program.h"

#include "support/fixture.h"

#include <inttypes.h>

enum {
    MOST_LEVELS = 3,
    MOST_TILES = 8,
    ARRAYS = 3,
    BEFORE_NEST = -1
};

typedef struct tile {
    int home; /* the level that allocates it */
    bool is_written;
    bool has_slots; /* it has the rows of three tiles, and each use picks two of them */
} tile;

typedef struct nest {
    wf_text body, arguments;
    int levels, names;
    tile tiles[MOST_TILES];
    int tile_count;
    int64_t factors[ARRAYS][MOST_LEVELS]; /* the usual rows for each step of an index */
    bool has_short_tiles, is_wild;
} nest;

typedef struct operand {
    const char *name, *type;
} operand;

static bool one_in(int64_t count)
{
    return fixture_random(count) == 0;
}

static const char *fresh_name(nest *n)
{
    return wf_format(fixture_arena(), "%%v%d", n->names++);
}

/* An index from 0 to below `limit`, or a sum of the indices if that is 0. */
static const char *write_index(nest *n, int level, const int64_t *factors, int64_t limit)
{
    wf_text dims = {.arena = fixture_arena()}, values = dims, sum = dims;
    wf_putf(&sum, "%" PRId64, one_in(2) && !limit ? 0 : fixture_random(5));
    for (int i = 0; i <= level; i++) {
        int64_t factor = factors ? factors[i] : fixture_random(3);
        const char *comma = dims.length ? ", " : "";
        if (!factor)
            continue;
        wf_putf(&dims, "%sd%d", comma, i);
        wf_putf(&values, "%s%%%c%d", comma, limit && one_in(3) ? 'p' : 'i', i);
        wf_putf(&sum, " + d%d * %" PRId64, i, factor);
    }
    const char *name = fresh_name(n), *all = wf_text_c(&sum);
    if (limit)
        all = wf_format(fixture_arena(), "((%s) floordiv %d) mod %" PRId64, all, one_in(3) ? 2 : 1,
                        limit);
    wf_putf(&n->body, "%s = affine.apply affine_map<(%s) -> (%s)>(%s)\n", name, wf_text_c(&dims),
            all, wf_text_c(&values));
    return name;
}

static operand write_rows(nest *n, int level, operand whole, const char *first, const char *space)
{
    bool is_short = n->has_short_tiles && level == n->levels - 1;
    operand part = {fresh_name(n),
                    wf_format(fixture_arena(), "memref<%cx2xf32, strided<[2, 1]%s>, \"%s\">",
                              is_short ? '?' : '2', first ? ", offset: ?" : "", space)};
    wf_putf(&n->body, "%s = memref.subview %s[%s, 0] [%s, 2] [1, 1] : %s to %s\n", part.name,
            whole.name, first ? first : "0", is_short ? "%rows" : "2", whole.type, part.type);
    return part;
}

static operand array_rows(nest *n, int level, int64_t array)
{
    const char *first = write_index(n, level, n->is_wild && one_in(4) ? NULL : n->factors[array],
                                    n->is_wild && one_in(8) ? 6 : 0);
    return write_rows(n, level,
                      (operand){wf_format(fixture_arena(), "%%a%" PRId64, array), "!array"}, first,
                      "dram");
}

static operand whole_tile(const nest *n, int index)
{
    return (operand){wf_format(fixture_arena(), "%%t%d", index),
                     n->tiles[index].has_slots ? "!slots" : "!tile"};
}

static operand tile_rows(nest *n, int level, int index)
{
    const char *first = NULL;
    if (n->tiles[index].has_slots) {
        const char *slot = write_index(n, level, NULL, 2 + fixture_random(2));
        first = fresh_name(n);
        wf_putf(&n->body, "%s = arith.muli %s, %%c%d : index\n", first, slot, one_in(6) ? 1 : 2);
    } else if (!n->has_short_tiles || level < n->levels - 1) {
        return whole_tile(n, index);
    }
    return write_rows(n, level, whole_tile(n, index), first, "l1");
}

static void write_copy(nest *n, operand from, operand to)
{
    wf_putf(&n->body, "\"weft.copy\"(%s, %s) {cycles = %" PRId64 "} : (%s, %s) -> ()\n", from.name,
            to.name, 5 + fixture_random(40), from.type, to.type);
}

static void write_compute(nest *n, const operand *operands, size_t count)
{
    wf_text names = {.arena = fixture_arena()}, types = names;
    for (size_t i = 0; i < count; i++) {
        wf_putf(&names, "%s%s", i ? ", " : "", operands[i].name);
        wf_putf(&types, "%s%s", i ? ", " : "", operands[i].type);
    }
    wf_putf(&n->body,
            "\"weft.compute\"(%s) {kernel = \"k%d\", outs = 1, cycles = %" PRId64
            "} : (%s) -> ()\n",
            wf_text_c(&names), n->names++, 5 + fixture_random(80), wf_text_c(&types));
}

/* Mostly one that is, or is not, written yet. Recent ones are the likeliest. */
static int pick_tile(const nest *n, bool written)
{
    for (int i = n->tile_count; i-- > 0;)
        if (n->tiles[i].is_written == written && !one_in(written ? 3 : 8))
            return i;
    int index = (int)fixture_random(n->tile_count);
    return written && !n->tiles[index].is_written ? 0 : index;
}

typedef enum statement {
    LOAD,
    COMPUTE,
    STORE,
    ACCUMULATE,
    CHOICE,
    STATEMENT_COUNT
} statement;

static void write_statement(nest *n, int level, statement kind)
{
    static const char *const predicates[] = {"eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"};
    int in = pick_tile(n, true), out = pick_tile(n, false);
    int64_t array = n->is_wild || one_in(4) ? fixture_random(ARRAYS)
                    : kind == LOAD          ? fixture_random(2)
                                            : 2;
    operand source = kind == LOAD || kind == ACCUMULATE || (kind == COMPUTE && one_in(12))
                         ? array_rows(n, level, array)
                         : tile_rows(n, level, in);
    if (kind == CHOICE) {
        const char *condition = fresh_name(n);
        wf_putf(&n->body, "%s = arith.cmpi %s, %%%c%d, %%c%" PRId64 " : index\nscf.if %s {\n",
                condition, predicates[fixture_random(WF_COUNT_OF(predicates))],
                one_in(4) ? 'p' : 'i', (int)fixture_random(level + 1), fixture_random(4),
                condition);
        write_statement(n, level, (statement)fixture_random(ACCUMULATE));
        if (one_in(3)) {
            wf_put(&n->body, "} else {\n");
            write_statement(n, level, (statement)fixture_random(ACCUMULATE));
        }
        wf_put(&n->body, "}\n");
        return;
    }
    operand target = kind == STORE ? array_rows(n, level, array) : tile_rows(n, level, out);
    if (kind == COMPUTE) {
        operand other = tile_rows(n, level, pick_tile(n, true));
        write_compute(n, (operand[]){source, n->tiles[out].is_written ? target : other, target}, 3);
    } else {
        write_copy(n, source, target);
    }
    if (kind == ACCUMULATE) {
        write_compute(n, (operand[]){tile_rows(n, level, in), target, target}, 3);
        write_copy(n, target, source);
    }
    n->tiles[out].is_written |= kind != STORE;
}

static void allocate_tiles(nest *n, int level, int64_t count)
{
    for (; count > 0 && n->tile_count < MOST_TILES; count--) {
        tile *made = &n->tiles[n->tile_count];
        *made = (tile){level, .has_slots = n->is_wild && level == BEFORE_NEST && one_in(2)};
        operand whole = whole_tile(n, n->tile_count);
        wf_putf(&n->body, "%s = memref.alloc() : %s\n", whole.name, whole.type);
        made->is_written = made->has_slots || !n->tile_count || one_in(8);
        n->tile_count++;
        if (made->is_written)
            write_compute(n, &whole, 1);
    }
}

static void free_tiles(nest *n, int level)
{
    while (n->tile_count && n->tiles[n->tile_count - 1].home == level) {
        operand whole = whole_tile(n, --n->tile_count);
        wf_putf(&n->body, "memref.dealloc %s : %s\n", whole.name, whole.type);
    }
}

/* A constant, or now and then an argument that has its value. */
static const char *write_bound(nest *n, const char *type, int64_t value, bool is_hidden)
{
    const char *name = fresh_name(n);
    if (is_hidden)
        wf_putf(&n->arguments, ", %s: %s {test.values = [%" PRId64 "]}", name, type, value);
    else
        wf_putf(&n->body, "%s = arith.constant %" PRId64 " : %s\n", name, value, type);
    return name;
}

/* Each loop also carries a number that goes round, or counts. Returns the name of its result. */
static const char *write_level(nest *n, int level)
{
    static const statement usual[] = {LOAD, LOAD, COMPUTE, COMPUTE, STORE};
    int64_t first = one_in(3) ? fixture_random(3) : 0, stride = 1 + fixture_random(3);
    int64_t trips = one_in(6) ? fixture_random(2) : 2 + fixture_random(n->levels > 1 ? 3 : 10);
    bool is_narrow = !n->has_short_tiles && one_in(4);
    const char *type = is_narrow ? "i8" : "index", *result = fresh_name(n);
    const char *lower = write_bound(n, type, first, one_in(12));
    const char *upper =
        write_bound(n, type, first + trips * stride - fixture_random(stride), one_in(5));
    const char *step = write_bound(n, type, stride, one_in(12));
    wf_putf(&n->body,
            "%s = scf.for %%%c%d = %s to %s step %s iter_args(%%p%d = %%c0) -> (index) : %s {\n",
            result, is_narrow ? 'n' : 'i', level, lower, upper, step, level, type);
    if (is_narrow)
        wf_putf(&n->body, "%%i%d = arith.index_cast %%n%d : i8 to index\n", level, level);
    bool is_innermost = level == n->levels - 1;
    if (is_innermost && n->has_short_tiles)
        wf_putf(&n->body, "%%rows = affine.min affine_map<(d0, d1) -> (2, d1 - d0)>(%%i%d, %s)\n",
                level, upper);
    allocate_tiles(n, level, fixture_random(is_innermost ? 4 : 3));
    for (size_t i = 0; i < WF_COUNT_OF(usual); i++) {
        if (!is_innermost && (i == 3 || (i == 4 && one_in(3))))
            write_level(n, level + 1);
        if (one_in(n->is_wild ? 4 : 12))
            write_statement(n, level, (statement)fixture_random(STATEMENT_COUNT));
        else if (one_in(4) != is_innermost)
            write_statement(n, level, usual[i]);
    }
    free_tiles(n, level);
    wf_putf(&n->body, "%%q%d = arith.%s %%p%d, %%c1 : index\nscf.yield %%q%d : index\n}\n", level,
            one_in(2) ? "xori" : "addi", level, level);
    return result;
}

program random_loop_nest(wf_arena *arena, uint64_t seed)
{
    static const int64_t depths[] = {1, 2, 3, 8, 8};
    fixture_seed(seed);
    nest n = {.body = {.arena = arena}, .arguments = {.arena = arena}};
    n.levels = 1 + (int)fixture_random(MOST_LEVELS);
    n.has_short_tiles = one_in(5);
    n.is_wild = one_in(3);
    for (size_t array = 0; array < ARRAYS; array++)
        for (size_t level = 0; level < MOST_LEVELS; level++)
            n.factors[array][level] = fixture_random(3);
    for (int i = 0; i < 4; i++)
        wf_putf(&n.body, "%%c%d = arith.constant %d : index\n", i, i);
    allocate_tiles(&n, BEFORE_NEST, 1 + fixture_random(3));
    if (one_in(8))
        write_level(&n, 0);
    const char *last = write_level(&n, 0);
    for (int array = 0; array < 2; array++)
        if (one_in(3))
            write_statement(&n, BEFORE_NEST, STORE);
    wf_putf(&n.body, "%%end = memref.subview %%a2[%s, 0] [2, 2] [1, 1] : !array to !rows\n", last);
    write_compute(&n, &(operand){"%end", "!rows"}, 1);
    free_tiles(&n, BEFORE_NEST);

    /* A tile takes 16 B, and one with slots 48. */
    program made = {.device = {.l1_align = 16, .cores = 1}, .has_ample_l1 = !one_in(3)};
    made.device.l1_bytes = made.has_ample_l1 ? 4096 : 16 * (4 + fixture_random(10));
    made.device.dma_depth = depths[fixture_random(WF_COUNT_OF(depths))];
    made.device.tile = one_in(5) ? 2 : 0;
    made.text =
        wf_format(arena,
                  "!array = memref<96x2xf32, \"dram\">\n!tile = memref<2x2xf32, \"l1\">\n"
                  "!rows = memref<2x2xf32, strided<[2, 1], offset: ?>, \"dram\">\n"
                  "!slots = memref<6x2xf32, \"l1\">\n"
                  "func.func @main(%%a0: !array, %%a1: !array, %%a2: !array%s) attributes "
                  "{weft.device = %s} {\n%sreturn\n}\n",
                  wf_text_c(&n.arguments), spell_device(arena, &made.device), wf_text_c(&n.body));
    return made;
}
