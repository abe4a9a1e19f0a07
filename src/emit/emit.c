/* Walks the entry function twice (see emitter.h), and puts together the text of the two files. */
#include "emit/emit.h"

#include "dialect/func_edit.h"
#include "dialect/weft/weft.h"
#include "emit/header.h"
#include "emit/helpers.h"
#include "emit/names.h"
#include "ir/module.h"
#include "target/device_lookup.h"

const char *wf_why_no_c_stem(wf_str stem)
{
    if (!stem.length || !wf_is_letter(stem.data[0]))
        return "must start with a letter, since it is the prefix of the names in C";
    for (size_t i = 0; i < stem.length; i++)
        if (!wf_is_letter(stem.data[i]) && !wf_is_digit(stem.data[i]) &&
            !strchr("_-.+ ", stem.data[i]))
            return "may have only ASCII letters, digits, spaces and _-.+, since it is the prefix "
                   "of the names in C";
    return NULL;
}

weft_op *wf_find_c_entry(wf_arena *arena, weft_module *module, const char *name)
{
    wf_op_vec candidates = {0};
    WF_WALK (op, module->root) {
        if (wf_code(op) != WF_OP_FUNC || !wf_body(op))
            continue;
        if (wf_str_is(wf_symbol_of(op), name ? name : "main"))
            return op;
        if (!name && !wf_is_private(op))
            WF_PUSH(arena, candidates, op);
    }
    if (candidates.count == 1)
        return candidates.items[0];
    if (candidates.count)
        wf_op_error(candidates.items[1],
                    "cannot emit C for several public functions; name one with --entry");
    else
        wf_error_at(module, 0, "cannot emit C: there is no %s",
                    name ? wf_format(arena, "function @%s", name) : "public function");
    return NULL;
}

static void put_function(wf_text *out, const wf_c_emitter *e, const char *name,
                         const wf_c_statements *statements)
{
    wf_putf(out, "void %s_%s(void *l1_block, void *dram_block)\n{\n", e->prefix, name);
    static const char *const blocks[] = {"l1", "dram"};
    for (size_t i = 0; i < WF_COUNT_OF(blocks); i++)
        if (wf_map_get(&statements->used, wf_str_of(blocks[i])))
            wf_putf(out, "    char *const %s = %s_block;\n", blocks[i], blocks[i]);
        else
            wf_putf(out, "    (void)%s_block;\n", blocks[i]);
    if (statements->has_copies)
        wf_put(out, "    weft_queue queue = {{0}};\n");
    wf_put_statements(out, statements);
    wf_put(out, "}\n\n");
}

static void put_program(wf_text *out, wf_c_emitter *e)
{
    wf_text code = {.arena = e->arena};
    wf_put_kernels(&code, &e->setup);
    wf_put_kernels(&code, &e->run);
    put_function(&code, e, "setup", &e->setup);
    put_function(&code, e, "run", &e->run);
    if (e->setup.has_copies || e->run.has_copies)
        wf_putf(out, "#define WEFT_DMA_DEPTH %lld\n\n", (long long)e->device->dma_depth);
    wf_put_helpers(out, wf_text_str(&code));
    wf_put_str(out, wf_text_str(&code));
}

static void put_source(wf_text *out, wf_c_emitter *e, const char *stem)
{
    wf_text accessors = {.arena = e->arena};
    /* That an accessor uses a block does not mean that the program does. */
    wf_c_statements own = {.used = {.arena = e->arena}};
    e->into = &own;
    wf_put_c_accessors(&accessors, e);
    e->into = &e->run;
    wf_putf(out, "#include \"%s.h\"\n\n#include <math.h>\n#include <string.h>\n\n", stem);
    if (wf_has_packed_constant(&e->constants, false))
        wf_put(
            out,
            "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n#endif\n\n");
    if (wf_has_packed_constant(&e->constants, true))
        wf_put(out,
               "#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__\n#error "
               "\"the constants below are little-endian\"\n#endif\n\n");
    wf_put_constants(out, &e->printer, &e->constants);
    put_program(out, e);
    wf_put_str(out, wf_str_slice(wf_text_str(&accessors), 0, accessors.length - 1));
}

static void start(wf_c_emitter *e, const weft_op *entry, const char *stem)
{
    wf_arena *arena = e->arena;
    weft_module *module = wf_module_of(entry);
    e->pool = wf_pool_in(arena);
    e->literals = (wf_literals){&e->pool, {.arena = arena}};
    e->names = e->user_functions = e->warned = (wf_map){.arena = arena};
    e->declarations.arena = arena;
    e->kernels =
        (wf_c_kernels){module, &e->literals, e->device, {.arena = arena}, {.arena = arena}};
    e->printer = (wf_c_printer){&e->pool, .module = module};
    e->alignment = e->device->l1_align / wf_gcd(e->device->l1_align, sizeof(int64_t)) *
                   (int64_t)sizeof(int64_t);
    e->prefix = wf_c_name(&e->names, "", wf_str_of(stem));
    static const char *const exported[] = {"input", "output", "setup", "run"};
    for (size_t i = 0; i < WF_COUNT_OF(exported); i++)
        wf_c_name(&e->names, wf_format(arena, "%s_", e->prefix), wf_str_of(exported[i]));
    wf_start_constants(&e->constants, &e->names);
    wf_symbols_init(&e->symbols, arena, module);
}

bool wf_emit_c(wf_arena *arena, const weft_op *entry, const char *stem, wf_c_files *files)
{
    wf_c_emitter e = {arena, .device = wf_device_of(&(wf_devices){.arena = arena}, entry),
                      .buffers = wf_kept_buffers(wf_module_of(entry)), .is_dry = true};
    if (!e.device || !e.buffers)
        return false;
    if (!wf_has_flat_l1(e.device))
        return wf_op_error(entry,
                           "cannot emit C for a device with tiles or several cores, as %s has; "
                           "plan with --device=scratchpad",
                           e.device->preset);
    start(&e, entry, stem);
    if (!wf_walk_entry(&e, entry))
        return false;
    if (!wf_place_slots(arena, &e.dram, e.alignment,
                        wf_holds_activations(entry) || !e.device->dram_writable, e.computes))
        return wf_op_error(entry, "cannot emit C: the buffers outside L1 are too large");
    e.is_dry = false;
    if (!wf_walk_entry(&e, entry))
        return false;
    wf_text source = {.arena = arena}, header = {.arena = arena}, device = {.arena = arena};
    wf_put_device(&device, e.device);
    const char *about =
        wf_format(arena, "@%.*s, planned for \"%s\". Written by weft %s.",
                  WF_STR_ARG(wf_symbol_of(entry)), wf_text_c(&device), WEFT_VERSION);
    wf_putf(&source, "/* %s */\n", wf_comment_text(arena, about));
    wf_put_str(&header, wf_text_str(&source));
    put_source(&source, &e, stem);
    wf_put_c_header(&header, &e, entry);
    *files = (wf_c_files){wf_text_str(&source), wf_text_str(&header)};
    return true;
}
