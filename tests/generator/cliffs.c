/* Shapes of input on which a careless reader or pass takes quadratic time. */
#include "generator.h"

#include <stdio.h>

static void print_repeated(const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%s", i ? ", " : "", text);
}

void print_wide_ops(generator *g, size_t ops)
{
    enum {
        OPERANDS = 9
    };
    (void)g;
    puts("func.func @wide(%x: f32) {");
    for (size_t i = 0; i < ops; i++) {
        printf("  %%%zu = \"t.join\"(", i);
        print_repeated("%x", OPERANDS);
        printf(") : (");
        print_repeated("f32", OPERANDS);
        puts(") -> f32");
    }
    puts("  return\n}");
}

void print_shared_dictionary(generator *g, size_t count)
{
    (void)g;
    printf("#shared = {weft.resident");
    for (size_t i = 0; i < count; i++)
        printf(", t.key%zu = %zu", i, i);
    printf("}\n\"func.func\"() <{arg_attrs = [");
    print_repeated("#shared", count);
    printf("], function_type = (");
    print_repeated("memref<4xf32, \"l1\">", count);
    puts(") -> (), sym_name = \"declared\", sym_visibility = \"private\"}> ({\n}) : () -> ()");
    puts("func.func @shared() {");
    for (size_t i = 0; i < count; i++)
        puts("  \"t.use\"() <#shared> : () -> ()");
    puts("  return\n}");
}

void print_many_arguments(generator *g, size_t count)
{
    static const char dram[] = "memref<32x32xbf16, \"dram\">", l1[] = "memref<32x32xbf16, \"l1\">";
    printf("func.func @arguments(");
    for (size_t i = 0; i < count; i++)
        printf("%s%%w%zu: %s", i ? ", " : "", i, dram);
    puts(") {");
    for (size_t i = 0; i < count; i++) {
        printf("  %%b%zu = memref.alloc() : %s\n", i, l1);
        printf("  \"weft.copy\"(%%w%zu, %%b%zu) : (%s, %s) -> ()\n", i, i, dram, l1);
        printf("  \"weft.compute\"(%%b%zu) {kernel = \"k\", outs = 1, cycles = %zu} : (%s) -> ()\n",
               i, 1 + random_below(g, 1000), l1);
        printf("  memref.dealloc %%b%zu : %s\n", i, l1);
    }
    puts("  return\n}");
}
