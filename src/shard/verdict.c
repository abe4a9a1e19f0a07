#include "shard/verdict.h"

enum {
    LARGEST_DIVISOR_TRIED = 1 << 12 /* more than any chip's cores, or a block that fits in L1 */
};

void wf_record_breach(wf_shard_verdict *verdict, wf_breach breach, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    verdict->message = wf_vformat(verdict->arena, format, arguments);
    va_end(arguments);
    verdict->breach = breach;
}

int64_t wf_divisor_up_to(int64_t number, int64_t most)
{
    int64_t divisor = wf_min(wf_min(number, most), LARGEST_DIVISOR_TRIED);
    while (divisor > 1 && number % divisor != 0)
        divisor--;
    return wf_max(divisor, 1);
}
