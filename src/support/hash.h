/* The hash function of all of weft's tables. */
#ifndef WEFT_SUPPORT_HASH_H
#define WEFT_SUPPORT_HASH_H

#include "support/text.h"

/* Never 0. */
uint32_t wf_hash(wf_str key);

/* A hash of what `hash` covers and one more word. */
static inline uint64_t wf_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

#endif
