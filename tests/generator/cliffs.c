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

static void print_pointwise_function(generator *g, size_t number, size_t ops)
{
    static const char *const names[] = {"add", "sub", "minimum", "maximum"};
    static const char type[] = "tensor<1x48x48x8xf32>";
    printf("func.func @f%zu(%%0: %s) -> %s {\n", number, type, type);
    for (size_t i = 0; i < ops; i++) {
        const char *name = names[random_below(g, WF_COUNT_OF(names))];
        printf("  %%%zu = tosa.%s %%%zu, %%%zu : (%s, %s) -> %s\n", i + 1, name, i,
               i - random_below(g, i < 4 ? i + 1 : 4), type, type, type);
    }
    printf("  return %%%zu : %s\n}\n", ops, type);
}

void print_pointwise(generator *g, size_t ops)
{
    print_pointwise_function(g, 0, ops);
}

void print_many_functions(generator *g, size_t count)
{
    for (size_t i = 0; i < count; i++)
        print_pointwise_function(g, i, 8);
}

void print_weights(generator *g, size_t count)
{
    enum {
        WORDS = 512 * 512
    };
    static const char type[] = "tensor<1x512x512xi32>";
    printf("func.func @weights(%%0: %s) -> %s {\n", type, type);
    for (size_t i = 0; i < count; i++) {
        printf("  %%w%zu = \"tosa.const\"() <{values = dense<\"0x", i);
        for (size_t word = 0; word < WORDS; word++)
            printf("%08zX", random_below(g, UINT32_MAX));
        printf("\"> : %s}> : () -> %s\n", type, type);
        printf("  %%%zu = tosa.bitwise_xor %%%zu, %%w%zu : (%s, %s) -> %s\n", i + 1, i, i, type,
               type, type);
    }
    printf("  return %%%zu : %s\n}\n", count, type);
}
