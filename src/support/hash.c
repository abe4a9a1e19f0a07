#include "support/hash.h"

static uint64_t four_bytes(const char *data)
{
    uint32_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

static uint64_t eight_bytes(const char *data)
{
    uint64_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

static uint64_t mix_pair(uint64_t hash, uint64_t first, uint64_t second)
{
    return wf_mix(hash + wf_mix(0, first), second);
}

/* Sixteen bytes at a time: most keys are spellings of types, some tens of bytes long. The last
 * reads overlap those before them, so that there is no loop over single bytes. */
uint32_t wf_hash(wf_str key)
{
    const char *data = key.data;
    size_t length = key.length;
    uint64_t hash = length, first = 0, second = 0;
    if (length >= 8) {
        for (size_t i = 0; i + 16 < length; i += 16)
            hash = mix_pair(hash, eight_bytes(data + i), eight_bytes(data + i + 8));
        first = eight_bytes(length >= 16 ? data + length - 16 : data);
        second = eight_bytes(data + length - 8);
    } else if (length >= 4) {
        first = four_bytes(data) << 32 | four_bytes(data + length - 4);
    } else if (length) {
        const unsigned char *bytes = (const unsigned char *)data;
        first = bytes[0] | (uint64_t)bytes[length / 2] << 8 | (uint64_t)bytes[length - 1] << 16;
    }
    uint32_t high = (uint32_t)(wf_mix(0, mix_pair(hash, first, second)) >> 32);
    return high ? high : 1;
}
