/* Runs the suites of suites.h. CK_RUN_SUITE=name picks one, and CK_FORK=no suits a debugger. */
#include <stdlib.h>

#include "suites.h"

int main(void)
{
    /* The limit is there to end a hang. Check's own 4 s would fail tests on a busy machine. */
    if (setenv("CK_DEFAULT_TIMEOUT", "300", 0) != 0)
        return EXIT_FAILURE;

    SRunner *runner = srunner_create(NULL);
#define X(name) srunner_add_suite(runner, name##_suite());
    SUITES(X)
#undef X
    srunner_run_all(runner, CK_ENV);
    /* A mistyped CK_RUN_SUITE runs nothing, which is no success. */
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
