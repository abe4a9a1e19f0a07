/* Arm's DSP and Helium instructions, for an emitted file, which gets each paragraph that it needs.
 * Each has a plain form too, so a file gives the same bytes on any machine. */

#if defined(__ARM_FEATURE_MVE) && defined(__GNUC__) && !defined(__ARM_BIG_ENDIAN)
#define WEFT_HELIUM
#include <arm_mve.h>
#endif

/* Four integers of 32 bits. */
#ifdef WEFT_HELIUM
typedef int32x4_t weft_lanes;
#else
typedef struct weft_lanes {
    int32_t at[4];
} weft_lanes;
#define WEFT_RETURN_LANES(each) \
    weft_lanes lanes;           \
    for (int i = 0; i < 4; i++) \
        lanes.at[i] = (each);   \
    return lanes
#endif

static inline weft_lanes weft_splat(int32_t value)
{
#ifdef WEFT_HELIUM
    return vdupq_n_s32(value);
#else
    WEFT_RETURN_LANES(value);
#endif
}

static inline weft_lanes weft_join(int32_t a, int32_t b, int32_t c, int32_t d)
{
    weft_lanes lanes;
#ifdef WEFT_HELIUM
    __asm__("vmov %q0[2], %q0[0], %1, %3\n\tvmov %q0[3], %q0[1], %2, %4"
            : "=w"(lanes)
            : "r"(a), "r"(b), "r"(c), "r"(d));
#else
    lanes = (weft_lanes){{a, b, c, d}};
#endif
    return lanes;
}

/* GCC spends more on the address of a vector than on its arithmetic, and runs out of registers by
 * loading early. So each access has a constant offset of its own, and keeps its place. */
#define WEFT_LOAD(instruction, from, offset)                         \
    __extension__({                                                  \
        weft_lanes loaded;                                           \
        __asm__ volatile(instruction " %q0, [%1, #%c2]"              \
                         : "=w"(loaded)                              \
                         : "l"(from), "n"((offset) * sizeof *(from)) \
                         : "memory");                                \
        loaded;                                                      \
    })

/* Of integers of any size up to 32 bits. */
#ifdef WEFT_HELIUM
#define weft_load(from, offset)                               \
    _Generic(*(from), int8_t                                  \
             : WEFT_LOAD("vldrb.s32", from, offset), uint8_t  \
             : WEFT_LOAD("vldrb.u32", from, offset), int16_t  \
             : WEFT_LOAD("vldrh.s32", from, offset), uint16_t \
             : WEFT_LOAD("vldrh.u32", from, offset), default  \
             : WEFT_LOAD("vldrw.u32", from, offset))
#else
#define weft_load(from, offset) \
    ((weft_lanes){              \
        {(from)[offset], (from)[(offset) + 1], (from)[(offset) + 2], (from)[(offset) + 3]}})
#endif

#define WEFT_STORE(instruction, to, offset, value)                       \
    __asm__ volatile(instruction " %q0, [%1, #%c2]"                      \
                     :                                                   \
                     : "w"(value), "l"(to), "n"((offset) * sizeof *(to)) \
                     : "memory")

/* Keeps the low bits of each lane. */
#ifdef WEFT_HELIUM
#define weft_store(to, offset, value)                   \
    do {                                                \
        const weft_lanes stored = (value);              \
        if (sizeof *(to) == 1)                          \
            WEFT_STORE("vstrb.32", to, offset, stored); \
        else if (sizeof *(to) == 2)                     \
            WEFT_STORE("vstrh.32", to, offset, stored); \
        else                                            \
            WEFT_STORE("vstrw.32", to, offset, stored); \
    } while (0)
#else
#define weft_store(to, offset, value)                \
    do {                                             \
        const weft_lanes stored = (value);           \
        for (int lane = 0; lane < 4; lane++)         \
            (to)[(offset) + lane] = stored.at[lane]; \
    } while (0)
#endif

static inline weft_lanes weft_look_up(const int8_t *table, int offset, weft_lanes index)
{
#ifdef WEFT_HELIUM
    return vldrbq_gather_offset_s32(table + offset, (uint32x4_t)index);
#else
    WEFT_RETURN_LANES(table[offset + index.at[i]]);
#endif
}

static inline weft_lanes weft_add(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vaddq_s32(a, b);
#else
    WEFT_RETURN_LANES((int32_t)((uint32_t)a.at[i] + (uint32_t)b.at[i]));
#endif
}

static inline weft_lanes weft_subtract(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vsubq_s32(a, b);
#else
    WEFT_RETURN_LANES((int32_t)((uint32_t)a.at[i] - (uint32_t)b.at[i]));
#endif
}

static inline weft_lanes weft_multiply(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vmulq_s32(a, b);
#else
    WEFT_RETURN_LANES((int32_t)((uint32_t)a.at[i] * (uint32_t)b.at[i]));
#endif
}

static inline weft_lanes weft_add_multiple(weft_lanes sum, weft_lanes a, int32_t factor)
{
#ifdef WEFT_HELIUM
    return vmlaq_n_s32(sum, a, factor);
#else
    WEFT_RETURN_LANES((int32_t)((uint32_t)sum.at[i] + (uint32_t)a.at[i] * (uint32_t)factor));
#endif
}

static inline weft_lanes weft_lower(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vminq_s32(a, b);
#else
    WEFT_RETURN_LANES(a.at[i] < b.at[i] ? a.at[i] : b.at[i]);
#endif
}

static inline weft_lanes weft_higher(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vmaxq_s32(a, b);
#else
    WEFT_RETURN_LANES(a.at[i] > b.at[i] ? a.at[i] : b.at[i]);
#endif
}

static inline weft_lanes weft_if_less(weft_lanes a, weft_lanes b, weft_lanes yes, weft_lanes no)
{
#ifdef WEFT_HELIUM
    return vpselq_s32(yes, no, vcmpltq_s32(a, b));
#else
    WEFT_RETURN_LANES(a.at[i] < b.at[i] ? yes.at[i] : no.at[i]);
#endif
}

/* -1 where both are below 0, and else 0. */
static inline weft_lanes weft_both_negative(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vshrq_n_s32(vandq_s32(a, b), 31);
#else
    WEFT_RETURN_LANES((a.at[i] & b.at[i]) >> 31);
#endif
}

/* -1 where it is below 0, and else 0. */
static inline weft_lanes weft_sign(weft_lanes a)
{
#ifdef WEFT_HELIUM
    return vshrq_n_s32(a, 31);
#else
    WEFT_RETURN_LANES(a.at[i] >> 31);
#endif
}

/* a * b / 2^32, rounded down. */
static inline weft_lanes weft_high_half(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vmulhq_s32(a, b);
#else
    WEFT_RETURN_LANES((int32_t)((int64_t)a.at[i] * b.at[i] >> 32));
#endif
}

/* a * b / 2^31, where b is not below 0. A half goes up. */
static inline weft_lanes weft_fraction(weft_lanes a, weft_lanes b)
{
#ifdef WEFT_HELIUM
    return vqrdmulhq_s32(a, b);
#else
    WEFT_RETURN_LANES((int32_t)(((int64_t)a.at[i] * b.at[i] + 0x40000000) >> 31));
#endif
}

/* a * 2^power, for a power from -31 to 31. A half goes up. */
static inline weft_lanes weft_shift(weft_lanes a, weft_lanes power)
{
#ifdef WEFT_HELIUM
    return vrshlq_s32(a, power);
#else
    WEFT_RETURN_LANES(power.at[i] < 0
                          ? (int32_t)((((int64_t)a.at[i] >> (-power.at[i] - 1)) + 1) >> 1)
                          : (int32_t)((uint32_t)a.at[i] << power.at[i]));
#endif
}

#if defined(__ARM_FEATURE_DSP) && defined(__ARM_FEATURE_UNALIGNED) && defined(__GNUC__) && \
    !defined(__ARM_BIG_ENDIAN)
#define WEFT_DSP
#endif

/* A compiler must see the constant arguments of these. */
#ifdef __GNUC__
#define WEFT_INLINE static inline __attribute__((always_inline))
#else
#define WEFT_INLINE static inline
#endif

typedef struct weft_sums {
    int32_t at[4];
} weft_sums;

#define weft_sum(sums, index) (sums).at[index]

/* Four bytes, as two pairs of int16. */
typedef struct weft_word {
    int32_t evens, odds;
} weft_word;

/* This and the next are volatile to keep their order: loads that start early use up registers. */
#ifdef WEFT_DSP
WEFT_INLINE weft_word weft_word_at(const int8_t *from)
{
    weft_word word;
    __asm__ volatile("ldr %1, %2\n\tsxtb16 %0, %1\n\tsxtb16 %1, %1, ror #8"
                     : "=r"(word.evens), "=r"(word.odds)
                     : "m"(*(const int8_t(*)[4])from));
    return word;
}
#endif

#ifdef WEFT_DSP
WEFT_INLINE int32_t weft_add_words(int32_t sum, weft_word a, weft_word b)
{
    __asm__ volatile("smlad %0, %1, %2, %0\n\tsmlad %0, %3, %4, %0"
                     : "+&r"(sum)
                     : "r"(a.evens), "r"(b.evens), "r"(a.odds), "r"(b.odds));
    return sum;
}
#endif

/* Adds to the sums the products of a word at a and of one at b with those at c and at c + step. */
#ifdef WEFT_DSP
WEFT_INLINE weft_sums weft_square_of_words(weft_sums s, const int8_t *a, const int8_t *b,
                                           const int8_t *c, int32_t step)
{
    weft_word first = weft_word_at(a);
    weft_word second = weft_word_at(b);
    weft_word other = weft_word_at(c);
    s.at[0] = weft_add_words(s.at[0], first, other);
    s.at[2] = weft_add_words(s.at[2], second, other);
    other = weft_word_at(c + step);
    s.at[1] = weft_add_words(s.at[1], first, other);
    s.at[3] = weft_add_words(s.at[3], second, other);
    return s;
}
#endif

WEFT_INLINE int32_t weft_add_product(int32_t sum, int8_t a, int8_t b)
{
    return (int32_t)((uint32_t)sum + (uint32_t)(a * b));
}

/* Adds to the sums the dot products of a and c, a and d, b and c, and b and d, where d is c + step.
 * Hiding where a pointer comes from keeps a compiler from making more of them. */
WEFT_INLINE weft_sums weft_square_of_dots(int32_t ac, int32_t ad, int32_t bc, int32_t bd,
                                          const int8_t *a, const int8_t *b, const int8_t *c,
                                          int32_t step, int32_t count)
{
    weft_sums s = {{ac, ad, bc, bd}};
    int32_t k = 0;
#ifdef WEFT_DSP
    for (const int8_t *end = c + count / 16 * 16; count >= 16;) {
        __asm__("" : "+r"(c));
        s = weft_square_of_words(s, a, b, c, step);
        s = weft_square_of_words(s, a + 4, b + 4, c + 4, step);
        s = weft_square_of_words(s, a + 8, b + 8, c + 8, step);
        s = weft_square_of_words(s, a + 12, b + 12, c + 12, step);
        a += 16, b += 16, c += 16;
        if (count < 32 || c == end)
            break;
        __asm__("" : "+r"(a), "+r"(b));
    }
    count %= 16;
#pragma GCC unroll 3
    for (; k < count / 4 * 4; k += 4)
        s = weft_square_of_words(s, a + k, b + k, c + k, step);
#endif
    for (; k < count; k++)
        s = (weft_sums){
            {weft_add_product(s.at[0], a[k], c[k]), weft_add_product(s.at[1], a[k], c[k + step]),
             weft_add_product(s.at[2], b[k], c[k]), weft_add_product(s.at[3], b[k], c[k + step])}};
    return s;
}

/* Adds to the first `rows` sums the dot products of x and so many runs, `step` apart from a on. */
WEFT_INLINE weft_sums weft_dots(int32_t xa, int32_t xb, int32_t xc, int32_t xd, const int8_t *x,
                                const int8_t *a, int32_t step, int rows, int32_t count)
{
    const int32_t b = rows > 1 ? step : 0, c = rows > 2 ? 2 * step : 0, d = rows > 3 ? 3 * step : 0;
#ifdef WEFT_HELIUM
#define WEFT_DOT(sum, run)                                         \
    (count == 16 ? vmladavaq_s8(sum, vldrbq_s8(x), vldrbq_s8(run)) \
                 : vmladavaq_s16(sum, vldrbq_s16(x), vldrbq_s16(run)))
    if (count == 16 || count == 8)
        return (weft_sums){
            {WEFT_DOT(xa, a), WEFT_DOT(xb, a + b), WEFT_DOT(xc, a + c), WEFT_DOT(xd, a + d)}};
    const int8_t *second = a + b, *third = a + c, *fourth = a + d;
    /* The sums need even registers, which a compiler may not find by itself. */
    register int32_t r4 __asm__("r4") = xa, r6 __asm__("r6") = xb, r8 __asm__("r8") = xc,
                        r10 __asm__("r10") = xd, lr __asm__("lr") = count;
    __asm__("dlstp.8 lr, lr\n"
            "1:\tvldrb.8 q0, [%5], #16\n"
            "\tvldrb.8 q1, [%6], #16\n\tvmladava.s8 r4, q0, q1\n"
            "\tvldrb.8 q1, [%7], #16\n\tvmladava.s8 r6, q0, q1\n"
            "\tvldrb.8 q1, [%8], #16\n\tvmladava.s8 r8, q0, q1\n"
            "\tvldrb.8 q1, [%9], #16\n\tvmladava.s8 r10, q0, q1\n"
            "\tletp lr, 1b"
            : "+r"(r4), "+r"(r6), "+r"(r8), "+r"(r10), "+r"(lr), "+r"(x), "+r"(a), "+r"(second),
              "+r"(third), "+r"(fourth)
            :
            : "q0", "q1", "memory");
    return (weft_sums){{r4, r6, r8, r10}};
#else
#ifdef WEFT_DSP
#pragma GCC unroll 2
    for (const int8_t *end = x + count / 4 * 4; x != end; x += 4, a += 4) {
        weft_word shared = weft_word_at(x);
        xa = weft_add_words(xa, shared, weft_word_at(a));
        xb = rows > 1 ? weft_add_words(xb, shared, weft_word_at(a + b)) : 0;
        xc = rows > 2 ? weft_add_words(xc, shared, weft_word_at(a + c)) : 0;
        xd = rows > 3 ? weft_add_words(xd, shared, weft_word_at(a + d)) : 0;
    }
    count %= 4;
#endif
    for (int32_t k = 0; k < count; k++) {
        xa = weft_add_product(xa, x[k], a[k]);
        xb = weft_add_product(xb, x[k], a[b + k]);
        xc = weft_add_product(xc, x[k], a[c + k]);
        xd = weft_add_product(xd, x[k], a[d + k]);
    }
    return (weft_sums){{xa, xb, xc, xd}};
#endif
}

/* Adds to each sum the product of one of the four bytes at x and of that at y. */
WEFT_INLINE weft_sums weft_products(int32_t a, int32_t b, int32_t c, int32_t d, const int8_t *x,
                                    const int8_t *y)
{
#ifdef WEFT_DSP
    weft_word left = weft_word_at(x);
    weft_word right = weft_word_at(y);
    __asm__ volatile("smlabb %0, %4, %6, %0\n\tsmlabb %1, %5, %7, %1\n\t"
                     "smlatt %2, %4, %6, %2\n\tsmlatt %3, %5, %7, %3"
                     : "+&r"(a), "+&r"(b), "+&r"(c), "+&r"(d)
                     : "r"(left.evens), "r"(left.odds), "r"(right.evens), "r"(right.odds));
    return (weft_sums){{a, b, c, d}};
#else
    weft_sums sums = {{a, b, c, d}};
    for (int i = 0; i < 4; i++)
        sums.at[i] = weft_add_product(sums.at[i], x[i], y[i]);
    return sums;
#endif
}

/* The scaling that rounds twice, for a value of 31 bits and a shift of 32 to 62. */
WEFT_INLINE int32_t weft_scale_twice(int32_t value, int32_t multiplier, int32_t shift, int rounding)
{
    int32_t sign = rounding == 1 ? value >> 31 : 0, product;
#ifdef WEFT_DSP
    __asm__("smmulr %0, %1, %2" : "=r"(product) : "r"(2 * value), "r"(multiplier));
#else
    product = (int32_t)(((int64_t)value * multiplier + 0x40000000) >> 31);
#endif
    return (((product + sign) >> (shift - 32)) + 1) >> 1;
}

WEFT_INLINE int32_t weft_saturate(int32_t value)
{
#ifdef WEFT_DSP
    __asm__("ssat %0, #8, %1" : "=r"(value) : "r"(value));
    return value;
#else
    return weft_clamp(value, INT8_MIN, INT8_MAX);
#endif
}
