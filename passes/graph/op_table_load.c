#include "grammar/parse.h"
#include "target/op_table.h"

bool wf_op_table_load(wf_op_table *table, weft_module *module)
{
    const wf_source *given = module->context->op_table;
    if (!given)
        return true;
    /* The scanner writes to its text, and running out of memory would leave that changed. */
    wf_source *source =
        wf_source_copy(table->arena, given->name, (wf_str){given->text, given->length});
    const wf_term *rows = wf_parse_term(module, source);
    return rows && wf_op_table_read(table, rows, source);
}
