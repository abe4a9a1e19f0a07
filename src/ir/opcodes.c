#include "ir/opcodes.h"

#include "ir/module.h"

static const struct {
    const char *name;
    unsigned traits;
} opcodes[] = {
#define X(code, name, traits) {name, traits},
    WF_OPCODES(X)
#undef X
};

static const struct {
    const char *spelled;
    wf_opcode code;
    bool abbreviates;
} other_spellings[] = {
    {"module", WF_OP_MODULE, true},
    {"return", WF_OP_RETURN, true},
    {"call", WF_OP_CALL, true},
    {"ttir.empty", WF_OP_EMPTY, false},
    {"tt.device_module", WF_OP_DEVICE_MODULE, false},
    {"tt.cpu_module", WF_OP_CPU_MODULE, false},
    {"tt.device", WF_OP_DEVICE, false},
    {"tt.load_cached", WF_OP_LOAD_CACHED, false},
};

const wf_op_name *wf_op_name_get(weft_module *module, wf_str spelled)
{
    wf_op_name *name = wf_map_get(&module->op_names, spelled);
    if (name)
        return name;
    name = WF_NEW(module->arena, wf_op_name);
    name->full = wf_str_c(module->arena, spelled);
    name->spelled = (wf_str){name->full, spelled.length};
    for (size_t code = WF_OP_MODULE; code < WF_COUNT_OF(opcodes); code++)
        if (wf_str_is(spelled, opcodes[code].name))
            name->code = (wf_opcode)code;
    for (size_t i = 0; i < WF_COUNT_OF(other_spellings); i++) {
        if (wf_str_is(spelled, other_spellings[i].spelled)) {
            name->code = other_spellings[i].code;
            if (other_spellings[i].abbreviates)
                name->full = opcodes[name->code].name;
        }
    }
    name->traits = opcodes[name->code].traits;
    wf_map_add(&module->op_names, name->spelled, name);
    return name;
}

const wf_op_name *wf_op_name_of(weft_module *module, wf_opcode code)
{
    static const wf_op_name file = {WF_OP_FILE, WF_IS_MODULE | WF_IS_ISOLATED, "<file>", {"", 0}};
    if (code == WF_OP_FILE)
        return &file;
    const char *spelled = opcodes[code].name;
    for (size_t i = 0; i < WF_COUNT_OF(other_spellings); i++)
        if (other_spellings[i].code == code && other_spellings[i].abbreviates)
            spelled = other_spellings[i].spelled;
    return wf_op_name_get(module, wf_str_of(spelled));
}

void wf_suggest_op_name(wf_suggestion *suggestion)
{
    for (size_t code = WF_OP_MODULE; code < WF_COUNT_OF(opcodes); code++)
        wf_suggest(suggestion, opcodes[code].name);
    for (size_t i = 0; i < WF_COUNT_OF(other_spellings); i++)
        wf_suggest(suggestion, other_spellings[i].spelled);
}
