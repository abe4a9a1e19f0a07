/* weft-opt: the library's opt tool, which also loads plugins. The library leaves that to this file,
 * so that it needs no dynamic loader. A plugin finds the library's functions in this program. */
#include "weft.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The plugin stays loaded, since the context holds its functions. */
static weft_plugin_fn *load_plugin(void *user, const char *path, const char **why)
{
    (void)user;
    /* For a name with no slash, dlopen searches the system's folders but not the present one. */
    char here[FILENAME_MAX];
    if (!strchr(path, '/') && access(path, F_OK) == 0 &&
        snprintf(here, sizeof here, "./%s", path) < (int)sizeof here)
        path = here;
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "weft_plugin_register") : NULL;
    *why = library ? "it defines no function 'weft_plugin_register'" : dlerror();
    weft_plugin_fn *function; /* ISO C has no cast from an object to a function */
    memcpy((void *)&function, (const void *)&symbol, sizeof function);
    return function;
}

int main(int argc, char **argv)
{
    weft_context *context = weft_context_create();
    weft_context_set_plugin_loader(context, load_plugin, NULL);
    int status = weft_opt_main(context, argc, argv);
    weft_context_destroy(context);
    return status;
}
