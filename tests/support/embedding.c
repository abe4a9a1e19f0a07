#include "support/embedding.h"

const char embedding_graph[] =
    "!t = tensor<64x128xbf16>\n"
    "func.func @layer(%x: !t, %w: tensor<128x128xbf16>, %v: tensor<128x128xbf16>)\n"
    "    -> tensor<2x32x128xbf16> {\n"
    "  %0 = \"ttir.matmul\"(%x, %w) : (!t, tensor<128x128xbf16>) -> !t loc(\"net.py\":1:1)\n"
    "  %1 = \"ttir.relu\"(%0) : (!t) -> !t\n"
    "  %2 = \"ttir.matmul\"(%1, %v) : (!t, tensor<128x128xbf16>) -> !t\n"
    "  %3 = \"ttir.add\"(%2, %x) : (!t, !t) -> !t\n"
    "  %4 = \"ttir.reshape\"(%3) <{shape = [2 : i32, 32 : i32, 128 : i32]}>\n"
    "      : (!t) -> tensor<2x32x128xbf16>\n"
    "  return %4 : tensor<2x32x128xbf16>\n"
    "}\n";

/* FNV-1a. */
bool embedding_digest(void *digest, const char *data, size_t length)
{
    uint64_t *sum = digest;
    for (size_t i = 0; i < length; i++)
        *sum = (*sum ^ (unsigned char)data[i]) * UINT64_C(0x100000001b3);
    return true;
}

const char *embedding_print(weft_module *module, unsigned flags)
{
    wf_text text = {.arena = fixture_arena()};
    bool printed = weft_module_print(module, flags, fixture_append, &text) == WEFT_OK;
    return printed ? wf_text_c(&text) : NULL;
}

void embedding_digest_module(weft_module *module, uint64_t *digest)
{
    weft_module_print(module, 0, embedding_digest, digest);
    weft_report *report = weft_report_create(module);
    for (weft_report_format format = WEFT_REPORT_TEXT; format <= WEFT_REPORT_SWEEP_PLOT; format++)
        weft_report_print(report, format, embedding_digest, digest);
    weft_report_destroy(report);
}
