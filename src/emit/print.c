#include "emit/print.h"

#include "emit/patterns.h"
#include "ir/floats.h"
#include "ir/type.h"

#include <math.h>

enum {
    LONGEST_INLINE = 100 /* in characters */,
    NEAR = 128 /* elements that a vector instruction can add to its pointer */
};

typedef struct variable {
    const char *name;
    const wf_c_scope *scope;
    const struct variable *shadowed;
    const char **sums; /* of a reduction: the variable of each result */
} variable;

static wf_c_expression print(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node);

/* ---- Scopes and variables ---- */

static void WF_PRINTF(2, 3) put_line(wf_c_scope *scope, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wf_put_repeated(&scope->text, ' ', 4 * scope->depth);
    wf_vputf(&scope->text, format, arguments);
    wf_put_char(&scope->text, '\n');
    va_end(arguments);
}

static const char *index_number(const wf_c_printer *p, const wf_c_scope *scope, int64_t value)
{
    return scope->is_hot ? wf_format(p->pool->arena, "%lld", (long long)value)
                         : wf_hole(p->pool->arena, value);
}

static wf_c_scope open_scope(wf_c_printer *p, wf_c_scope *outer, const wf_scalar *loop, char letter,
                             bool is_hot)
{
    const char *index =
        loop == p->lane ? "lane" : wf_format(p->pool->arena, "%c%zu", letter, outer->depth - 1);
    return (wf_c_scope){outer, loop, index, {.arena = p->pool->arena}, outer->depth + 1, is_hot};
}

static void close_scope(const wf_c_printer *p, const wf_c_scope *scope, bool fixes_trips)
{
    const char *trips =
        index_number(p, &(wf_c_scope){.is_hot = fixes_trips}, wf_trips_of(scope->loop));
    put_line(scope->outer, "for (ptrdiff_t %s = 0; %s < %s; %s++) {", scope->index, scope->index,
             trips, scope->index);
    wf_put_str(&scope->outer->text, wf_text_str(&scope->text));
    put_line(scope->outer, "}");
}

static wf_c_scope *scope_of(wf_c_scope *scope, uint64_t loops)
{
    while (scope->outer && !(scope->loop->loops & loops))
        scope = scope->outer;
    return scope;
}

static const variable *variable_of(const wf_c_printer *p, const wf_c_scope *scope,
                                   const wf_scalar *node)
{
    for (const variable *v = wf_map_get(&p->variables, WF_KEY(node->id)); v; v = v->shadowed)
        for (const wf_c_scope *open = scope; open; open = open->outer)
            if (open == v->scope)
                return v;
    return NULL;
}

static variable *add_variable(wf_c_printer *p, const wf_c_scope *scope, const wf_scalar *node,
                              const char *name)
{
    void **slot = wf_map_slot(&p->variables, WF_KEY(node->id));
    *slot = wf_duplicate(p->pool->arena, &(variable){name, scope, *slot, NULL}, sizeof(variable));
    return *slot;
}

static const char *new_name(wf_c_printer *p, char letter)
{
    return wf_format(p->pool->arena, "%c%zu", letter, p->variable_count++);
}

static wf_c_expression declare(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node,
                               const char *text, bool is_written)
{
    const char *name = new_name(p, node->is_address ? 'p' : 't');
    put_line(scope, "%s%s %s%s = %s;", is_written ? "" : "const ", wf_facts_of(node->type).c_name,
             node->is_address ? "*" : "", name, text);
    add_variable(p, scope, node, name);
    return (wf_c_expression){name, WF_BINDS_AS_NAME};
}

static size_t uses_of(const wf_c_printer *p, const wf_scalar *node)
{
    const size_t *count = wf_map_get(&p->uses, WF_KEY(node->id));
    return count ? *count : 0;
}

static void add_uses(wf_c_printer *p, const wf_scalar *node, size_t more)
{
    void **slot = wf_map_slot(&p->uses, WF_KEY(node->id));
    *slot = *slot ? *slot : WF_NEW(p->pool->arena, size_t);
    *(size_t *)*slot += more;
}

/* MIN(MAX(value, low), high) of int32. */
static bool is_clamp(const wf_scalar *node)
{
    return node->kind == WF_S_MIN && node->type == WF_I32 && node->operands[0]->kind == WF_S_MAX;
}

static void count_uses(wf_c_printer *p, const wf_scalar *const *roots, size_t count)
{
    p->uses = (wf_map){.arena = p->pool->arena};
    wf_scalar_vec nodes = wf_nodes_of(p->pool->arena, roots, count);
    WF_EACH (const wf_scalar *, each, nodes) {
        const wf_scalar *node = *each;
        for (size_t i = 0; i < node->count; i++)
            if (node->kind != WF_S_REDUCTION || i <= node->count / 3 || i > node->count / 3 * 2)
                add_uses(p, node->operands[i], 1);
    }
}

void wf_start_printing(wf_c_printer *p, const wf_scalar *const *roots, size_t count)
{
    p->variables = p->bases = (wf_map){.arena = p->pool->arena};
    count_uses(p, roots, count);
}

/* ---- Numbers and indices ---- */

const char *wf_print_number(wf_c_printer *p, wf_number_type type, wf_number value)
{
    wf_arena *arena = p->pool->arena;
    if (type == WF_F32 && !isfinite(value.real))
        return isnan(value.real) ? "NAN" : value.real > 0 ? "INFINITY" : "-INFINITY";
    if (type == WF_F32) {
        wf_text text = {.arena = arena};
        wf_put_float(&text, wf_scalar_type(p->module, WF_STR("f32")), value.real);
        wf_put_char(&text, 'F');
        return wf_text_c(&text);
    }
    long long integer = value.integer;
    if (type == WF_U32 || type == WF_U64)
        return wf_format(arena, type == WF_U32 ? "%lluU" : "UINT64_C(%llu)",
                         (unsigned long long)integer);
    if (integer == wf_facts_of(type).low && type >= WF_I32)
        return type == WF_I32 ? "INT32_MIN" : "INT64_MIN";
    return wf_format(arena, type == WF_I64 ? "INT64_C(%lld)" : "%lld", integer);
}

static wf_c_expression print_sum(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    wf_arena *arena = p->pool->arena;
    wf_text text = {.arena = arena};
    for (size_t i = 0; i <= node->count; i++) {
        int64_t factor = i < node->count ? node->factors[i] : node->value.integer,
                size = factor < 0 ? -factor : factor;
        if (!factor)
            continue;
        wf_put(&text, i ? (factor < 0 ? " - " : " + ") : (factor < 0 ? "-" : ""));
        if (i < node->count)
            wf_put(&text,
                   wf_parenthesize(arena, print(p, scope, node->operands[i]),
                                   factor < 0 && !i ? WF_BINDS_AS_NAME : WF_BINDS_AS_PRODUCT));
        if (i == node->count || size != 1)
            wf_putf(&text, "%s%s", i < node->count ? " * " : "", index_number(p, scope, size));
    }
    return (wf_c_expression){wf_text_c(&text), WF_BINDS_AS_SUM};
}

/* ---- Memory ---- */

static const char *print_address(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *address,
                                 bool is_written);

/* The inner loops, as far as they go along memory, are one memcpy. */
static wf_c_expression print_gather(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    wf_pool *pool = p->pool;
    const wf_scalar *value = node->operands[0], *place = wf_index(pool, 0),
                    *from = value->kind == WF_S_LOAD ? value->operands[1] : NULL;
    size_t depth = node->count - 1;
    int64_t run = 1;
    for (; from && depth; run *= wf_trips_of(node->operands[depth--])) {
        const wf_scalar *loop = node->operands[depth],
                        *rest = wf_add_multiple(pool, from, loop, -run);
        if ((rest->loops | value->operands[0]->loops) & loop->loops)
            break;
        from = rest;
    }
    wf_c_scope *scopes = WF_NEW_ARRAY(pool->arena, wf_c_scope, depth), *inner = scope;
    for (size_t i = 0; i < depth; inner = &scopes[i++]) {
        scopes[i] = open_scope(p, inner, node->operands[1 + i], 'k', false);
        place = wf_add_multiple(pool, scopes[i].loop, place, wf_trips_of(scopes[i].loop));
    }
    const char *name = new_name(p, 'w'), *type = wf_facts_of(node->type).c_name;
    put_line(scope, "_Alignas(4) %s %s[%lld];", type, name, ((long long)place->high + 1) * run);
    const char *index = print(p, inner, wf_affine(pool, place, run, 0)).text;
    if (run > 1)
        put_line(inner, "memcpy(&%s[%s], %s, %lld * sizeof(%s));", name, index,
                 print_address(p, inner, wf_offset(pool, value->operands[0], from), false),
                 (long long)run, type);
    else
        put_line(inner, "%s[%s] = %s;", name, index, print(p, inner, value).text);
    while (depth--)
        close_scope(p, &scopes[depth], true);
    add_variable(p, scope, node, name);
    return (wf_c_expression){name, WF_BINDS_AS_NAME};
}

/* Moves what the scope's loop does not change from the index to a pointer outside it. The accesses
 * of a block differ by constants, and so come to share that pointer. */
static wf_c_expression print_base(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *address,
                                  const wf_scalar **index, bool is_written)
{
    wf_pool *pool = p->pool;
    const wf_scalar *base = address;
    if (scope->is_hot && scope->outer && !(address->loops & scope->loop->loops) &&
        wf_is_small_index(*index)) {
        wf_sum all = wf_sum_of(pool, *index), outer = wf_sum_of(pool, wf_index(pool, 0));
        for (size_t i = 0; i < all.count; i++)
            if (!(all.atoms[i]->loops & scope->loop->loops))
                wf_sum_add(pool, &outer, all.atoms[i], all.factors[i]);
        const uint32_t key[] = {address->id, wf_total(pool, &outer)->id};
        void **constant = wf_map_slot(&p->bases, WF_KEY(key));
        *constant =
            *constant ? *constant : wf_duplicate(pool->arena, &all.constant, sizeof all.constant);
        outer.constant = *(const int64_t *)*constant;
        *index = wf_add_multiple(pool, *index, wf_total(pool, &outer), -1);
        base = wf_offset(pool, address, wf_total(pool, &outer));
    }
    const variable *known = variable_of(p, scope, base);
    if (known && !is_written)
        return (wf_c_expression){known->name, WF_BINDS_AS_NAME};
    wf_c_scope *outermost = scope_of(scope, base->loops);
    if (base->kind == WF_S_GATHER)
        return print_gather(p, outermost, base);
    if (base->kind != WF_S_OFFSET)
        return base->kind == WF_S_ARRAY
                   ? print(p, outermost, base)
                   : declare(p, outermost, base, print(p, outermost, base).text, false);
    /* A pointer that is written has a variable of its own, which is not const. */
    const wf_scalar *own =
        is_written
            ? wf_intern(pool, (wf_scalar){WF_S_OFFSET, base->type, 2, base->operands, .value = {1}})
            : base;
    known = variable_of(p, scope, own);
    if (known)
        return (wf_c_expression){known->name, WF_BINDS_AS_NAME};
    const wf_scalar *offset = base->operands[1];
    const char *from = print_base(p, outermost, base->operands[0], &offset, is_written).text;
    const char *step =
        wf_parenthesize(pool->arena, print(p, outermost, offset), WF_BINDS_AS_PRODUCT);
    return declare(p, outermost, own, wf_format(pool->arena, "%s + %s", from, step), is_written);
}

static const char *print_access(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    const wf_scalar *index = node->operands[1];
    const char *base =
        print_base(p, scope, node->operands[0], &index, node->kind == WF_S_STORE).text;
    return wf_format(p->pool->arena, "%s[%s]", base, print(p, scope, index).text);
}

static const char *print_address(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *address,
                                 bool is_written)
{
    bool has_index = address->kind == WF_S_OFFSET;
    const wf_scalar *index = has_index ? address->operands[1] : wf_index(p->pool, 0);
    const char *base =
        print_base(p, scope, has_index ? address->operands[0] : address, &index, is_written).text;
    if (wf_is_integer(index, 0))
        return base;
    return wf_format(p->pool->arena, "%s + %s", base,
                     wf_parenthesize(p->pool->arena, print(p, scope, index), WF_BINDS_AS_PRODUCT));
}

/* An address for a vector instruction: a pointer that its neighbours share, and a small offset. */
static const char *print_near_address(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *address,
                                      bool is_written)
{
    wf_pool *pool = p->pool;
    int64_t constant = wf_constant_offset(pool, address);
    const wf_scalar *rest = wf_offset(pool, address, wf_index(pool, -constant));
    void **slot = wf_map_slot(&p->bases, WF_KEY(rest->id));
    *slot = *slot ? *slot : wf_duplicate(pool->arena, &constant, sizeof constant);
    int64_t offset = ((constant - *(const int64_t *)*slot) % NEAR + NEAR) % NEAR;
    return wf_format(
        pool->arena, "%s, %lld",
        print_address(p, scope, wf_offset(pool, address, wf_index(pool, -offset)), is_written),
        (long long)offset);
}

/* A helper that is a statement writes to its first operand. */
static const char *print_helper(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node,
                                bool is_statement)
{
    wf_text text = {.arena = p->pool->arena};
    wf_put(&text, node->name);
    for (size_t i = 0; i < node->count; i++) {
        const wf_scalar *operand = node->operands[i];
        wf_putf(&text, "%s%s", i ? ", " : "(",
                operand->is_address ? (node->type == WF_LANES ? print_near_address : print_address)(
                                          p, scope, operand, is_statement && !i)
                                    : print(p, scope, operand).text);
    }
    wf_put_char(&text, ')');
    return wf_text_c(&text);
}

/* ---- Reductions ---- */

static bool is_in_lanes(const wf_c_printer *p, const wf_scalar *node)
{
    return p->lane && node->loops & p->lane->loops;
}

static const char *sum_text(const wf_c_printer *p, const char *name, const wf_scalar *like)
{
    return is_in_lanes(p, like) ? wf_format(p->pool->arena, "%s[lane]", name) : name;
}

static const variable *reduction_variable(wf_c_printer *p, wf_c_scope *scope,
                                          const wf_scalar *node);

/* The variable that a first value already has, if nothing else needs that; or NULL. */
static const char *inherited_name(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *first,
                                  const wf_scalar *carried)
{
    if ((first->kind != WF_S_CARRIED && first->kind != WF_S_RESULT) || uses_of(p, first) != 1 ||
        is_in_lanes(p, first) != is_in_lanes(p, carried))
        return NULL;
    const variable *v = first->kind == WF_S_CARRIED
                            ? variable_of(p, scope, first)
                            : reduction_variable(p, scope, first->operands[0]);
    if (v->scope != scope)
        return NULL;
    return first->kind == WF_S_CARRIED ? v->name : v->sums[first->value.integer];
}

/* Whether a trip reads a carried value other than to make that value's own next one. */
static bool mixes_carried(const wf_c_printer *p, wf_reduction r)
{
    for (size_t i = 0; i < r.count; i++) {
        wf_scalar_vec nodes =
            wf_nodes_of(p->pool->arena, &r.nexts[i], r.nexts[i]->kind != WF_S_RESULT);
        WF_EACH (const wf_scalar *, node, nodes)
            if ((*node)->kind == WF_S_CARRIED && (*node)->carries == r.loop->loops &&
                *node != r.carried[i])
                return true;
    }
    return false;
}

static void print_updates(wf_c_printer *p, wf_c_scope *body, wf_reduction r,
                          const char *const *names)
{
    wf_c_scope lanes = p->lane ? open_scope(p, body, p->lane, 'j', true) : *body;
    wf_c_scope *inner =
        is_in_lanes(p, r.carried[0]) ? wf_duplicate(p->pool->arena, &lanes, sizeof lanes) : body;
    const char **values = WF_NEW_ARRAY(p->pool->arena, const char *, r.count);
    bool is_mixed = mixes_carried(p, r);
    for (size_t i = 0; i < r.count; i++) {
        const wf_scalar *next = r.nexts[i];
        bool is_sum = next->kind == WF_S_ADD && next->operands[0] == r.carried[i] &&
                      (!next->wraps || next->type == WF_F32) && uses_of(p, next) == 1;
        const char *own = sum_text(p, names[i], r.carried[i]),
                   *value = print(p, inner, is_sum && !is_mixed ? next->operands[1] : next).text;
        if (is_mixed)
            value = declare(p, inner, next, value, false).text;
        values[i] = strcmp(own, value) == 0 ? NULL
                                            : wf_format(p->pool->arena, "%s %s= %s;", own,
                                                        is_sum && !is_mixed ? "+" : "", value);
    }
    for (size_t i = 0; i < r.count; i++)
        if (values[i])
            put_line(inner, "%s", values[i]);
    if (inner != body && inner->text.length) {
        put_line(body, "WEFT_AS_VECTOR");
        close_scope(p, inner, true);
    }
}

static const variable *reduction_variable(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    const variable *known = variable_of(p, scope, node);
    if (known)
        return known;
    wf_arena *arena = p->pool->arena;
    wf_reduction r = wf_reduced(node);
    bool has_lanes = is_in_lanes(p, r.carried[0]);
    scope = scope_of(scope, node->loops & ~(p->lane ? p->lane->loops : 0));
    wf_c_scope *start = scope;
    if (has_lanes)
        start = wf_duplicate(arena, (wf_c_scope[]){open_scope(p, scope, p->lane, 'j', true)},
                             sizeof *start);
    const char **names = WF_NEW_ARRAY(arena, const char *, r.count);
    for (size_t i = 0; i < r.count; i++) {
        names[i] = inherited_name(p, scope, r.firsts[i], r.carried[i]);
        if (names[i])
            continue;
        const char *first = print(p, start, r.firsts[i]).text,
                   *type = wf_facts_of(r.carried[i]->type).c_name;
        names[i] = new_name(p, 's');
        if (has_lanes)
            put_line(scope, "%s %s[%lld];", type, names[i], (long long)wf_trips_of(p->lane));
        put_line(start, "%s%s%s = %s;", has_lanes ? "" : type, has_lanes ? "" : " ",
                 sum_text(p, names[i], r.carried[i]), first);
    }
    if (has_lanes && start->text.length)
        close_scope(p, start, true);
    bool is_innermost = !wf_has_reduction_in(arena, r.nexts, r.count, r.loop->loops);
    wf_c_scope *body = wf_duplicate(
        arena, (wf_c_scope[]){open_scope(p, scope, r.loop, 'k', is_innermost)}, sizeof *body);
    for (size_t i = 0; i < r.count; i++)
        add_variable(p, body, r.carried[i], names[i]);
    print_updates(p, body, r, names);
    close_scope(p, body, is_innermost);
    variable *v = add_variable(p, scope, node, NULL);
    v->sums = names;
    return v;
}

/* ---- Any node ---- */

/* One that C needs twice, as in a < b ? a : b. */
static wf_c_expression print_named(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    add_uses(p, node, 2);
    return print(p, scope, node);
}

static wf_c_expression print_here(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    wf_arena *arena = p->pool->arena;
    wf_c_expression in[3] = {{0}};
    if (node->kind == WF_S_LINEAR)
        return print_sum(p, scope, node);
    if (node->kind == WF_S_LOAD)
        return (wf_c_expression){print_access(p, scope, node), WF_BINDS_AS_NAME};
    if (node->kind == WF_S_HELPER)
        return (wf_c_expression){print_helper(p, scope, node, false), WF_BINDS_AS_NAME};
    if (is_clamp(node)) {
        const wf_scalar *parts[] = {node->operands[0]->operands[0], node->operands[0]->operands[1],
                                    node->operands[1]};
        for (size_t i = 0; i < WF_COUNT_OF(parts); i++)
            in[i] = print(p, scope, parts[i]);
        return (wf_c_expression){
            wf_format(arena, "weft_clamp(%s, %s, %s)", in[0].text, in[1].text, in[2].text),
            WF_BINDS_AS_NAME};
    }
    bool is_ternary = (node->kind == WF_S_MIN || node->kind == WF_S_MAX) && node->type != WF_F32;
    for (size_t i = 0; i < node->count; i++)
        in[i] = (is_ternary ? print_named : print)(p, scope, node->operands[i]);
    if (node->kind == WF_S_OFFSET)
        return (wf_c_expression){wf_format(arena, "%s + %s",
                                           wf_parenthesize(arena, in[0], WF_BINDS_AS_SUM),
                                           wf_parenthesize(arena, in[1], WF_BINDS_AS_PRODUCT)),
                                 WF_BINDS_AS_SUM};
    return wf_print_operation(arena, node, in);
}

static wf_c_expression print_leaf(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    const char *text;
    if (node->kind == WF_S_SYMBOL && p->used_symbols)
        *wf_map_slot(p->used_symbols, wf_str_of(node->name)) = (void *)node;
    if (node->kind == WF_S_CONSTANT)
        text = node->type == WF_INDEX && node->low >= 0
                   ? index_number(p, scope, node->low)
                   : wf_print_number(p, node->type, node->value);
    else if (node->kind == WF_S_LOOP)
        text = scope_of(scope, node->loops)->index;
    else if (node->kind == WF_S_CARRIED)
        text = sum_text(p, variable_of(p, scope, node)->name, node);
    else if (node->kind == WF_S_RESULT)
        text =
            sum_text(p, reduction_variable(p, scope, node->operands[0])->sums[node->value.integer],
                     wf_reduced(node->operands[0]).carried[0]);
    else
        text = node->kind == WF_S_ARRAY ? p->name_array(p->user, node->array) : node->name;
    return (wf_c_expression){text, text[0] == '-' ? WF_BINDS_AS_CAST : WF_BINDS_AS_NAME};
}

/* As an argument it might be computed after the loads of the next term. */
static bool is_vector_sum(const wf_scalar *node)
{
    return node->type == WF_LANES && node->carries && node->count;
}

static wf_c_expression print(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    if (!node->count || node->kind == WF_S_RESULT)
        return print_leaf(p, scope, node);
    /* An address that is not chosen may be out of bounds, so it is computed only where it is. */
    if (node->is_address)
        return print_here(p, scope, node);
    const variable *known = variable_of(p, scope, node);
    if (known)
        return (wf_c_expression){known->name, WF_BINDS_AS_NAME};
    wf_c_scope *outermost = scope_of(scope, node->loops);
    wf_c_expression value = print_here(p, outermost, node);
    bool is_word = wf_str_is_identifier(wf_str_of(value.text));
    if (!is_word && (outermost != scope || uses_of(p, node) > 1 || is_vector_sum(node) ||
                     strlen(value.text) > LONGEST_INLINE))
        return declare(p, outermost, node, value.text, false);
    return value;
}

const char *wf_print_scalar(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *node)
{
    return print(p, scope, node).text;
}

void wf_print_early_return(wf_c_printer *p, wf_c_scope *scope, const wf_scalar *call)
{
    wf_start_printing(p, &call, 1);
    put_line(scope, "if (%s)", print_helper(p, scope, call, true));
    put_line(scope, "    return;");
}

/* ---- Nests ---- */

static void print_stores(wf_c_printer *p, wf_c_scope *scope, const wf_store_nest *nest,
                         bool is_in_place)
{
    for (size_t i = 0; is_in_place && nest->count > 1 && i < nest->count; i++)
        print_named(p, scope,
                    nest->stores[i]->operands[nest->stores[i]->kind == WF_S_STORE ? 2 : 1]);
    for (size_t i = 0; i < nest->count; i++) {
        const wf_scalar *store = nest->stores[i];
        if (store->kind == WF_S_HELPER) {
            put_line(scope, "%s;", print_helper(p, scope, store, true));
            continue;
        }
        const char *value = print(p, scope, store->operands[2]).text;
        put_line(scope, "%s = %s;", print_access(p, scope, store), value);
    }
}

void wf_print_nest(wf_c_printer *p, wf_c_scope *scope, const wf_store_nest *nest, wf_loop_aims aims)
{
    wf_arena *arena = p->pool->arena;
    wf_start_printing(p, nest->stores, nest->count);
    p->lane = nest->lane;
    size_t depth = nest->depth + (nest->lane != NULL), opened = 0;
    wf_c_scope *scopes = WF_NEW_ARRAY(arena, wf_c_scope, depth);
    for (size_t level = 0; level < depth; level++) {
        const wf_scalar *loop = level < nest->depth ? nest->loops[level] : nest->lane;
        if (wf_is_constant(loop))
            continue;
        bool is_hot = loop == nest->lane ||
                      (level + 1 == depth &&
                       !wf_has_reduction_in(arena, nest->stores, nest->count, loop->loops));
        scopes[opened] = open_scope(p, scope, loop, 'i', is_hot);
        scope = &scopes[opened++];
    }
    print_stores(p, scope, nest, aims.is_in_place);
    while (opened--)
        close_scope(p, &scopes[opened], scopes[opened].is_hot && aims.has_vectors);
}
