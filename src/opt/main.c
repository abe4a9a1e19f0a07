/* weft-opt: the library's opt tool, with the built-in passes alone. */
#include "weft.h"

int main(int argc, char **argv)
{
    weft_context *context = weft_context_create();
    int status = weft_opt_main(context, argc, argv);
    weft_context_destroy(context);
    return status;
}
