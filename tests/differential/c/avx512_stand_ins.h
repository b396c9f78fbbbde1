/* Scalar loops for the AVX-512 intrinsics that clang does not turn into generic IR, after Intel's
   definitions. They stand in for a CPU that lacks them. `r` is the caller's result variable.
   Each macro's first arguments are the C types of the lanes that the intrinsic's name mentions. */
#include <math.h>
#include <stdint.h>
#include <string.h>

#define ON(k, i) ((k) >> (i) & 1)
#define LANE(T, v, i) ((T *)&(v))[i]
#define COUNT(T, v) (int)(sizeof(v) / sizeof(T))
#define BITS(T) (int)(8 * sizeof(T))
#define FOR_LANES(count) for (int i = 0; i < (count); i++)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define ZEROED(v) (*(__typeof__(v) *)memset(&(v), 0, sizeof(v)))
/* The first `count` lanes of r, and zeros after them. */
#define FILL(T, count, lane) ({ ZEROED(r); FOR_LANES(count) LANE(T, r, i) = (lane); r; })
#define EACH_LANE(T, lane) FILL(T, COUNT(T, r), lane)

#define MERGE(size, lanes, k, fallback) ({ __typeof__(r) kept = fallback;                 \
  FOR_LANES(lanes) if (!ON(k, i)) memcpy((char *)&r + i * size, (char *)&kept + i * size, size); \
  r; })

/* Memory */

#define ADDRESS(I, base, index, scale) ((char *)base + (int64_t)LANE(I, index, i) * scale)
#define GATHER(I, T, src, k, index, base, scale) ({ __typeof__(r) kept = src;             \
  FILL(T, MIN(COUNT(I, index), COUNT(T, r)),                                              \
       ON(k, i) ? *(T *)ADDRESS(I, base, index, scale) : LANE(T, kept, i)); })
#define SCATTER(I, T, base, k, index, v, scale) ({                                        \
  FOR_LANES(MIN(COUNT(I, index), COUNT(T, v))) if (ON(k, i))                              \
    memcpy(ADDRESS(I, base, index, scale), &LANE(T, v, i), sizeof(T)); })
#define COMPRESS_STORE(T, base, k, a) ({ int next = 0;                                    \
  FOR_LANES(COUNT(T, a)) if (ON(k, i)) memcpy((T *)base + next++, &LANE(T, a, i), sizeof(T)); })

/* Moving lanes */

#define COMPRESS(T, src, k, a) (r = src, COMPRESS_STORE(T, &r, k, a), r)
#define EXPAND(T, src, k, a) ({ int next = 0; r = src;                                    \
  FOR_LANES(COUNT(T, a)) if (ON(k, i)) LANE(T, r, i) = LANE(T, a, next++);                \
  r; })
#define PERMUTE_TWO(T, a, index, b) EACH_LANE(T, ({                                       \
  int from = LANE(uint8_t, index, i * sizeof(T)), lanes = COUNT(T, a);                    \
  from & lanes ? LANE(T, b, from % lanes) : LANE(T, a, from % lanes); }))
#define PERMUTE(T, index, a) PERMUTE_TWO(T, a, index, a)
#define SHUFFLE(T, a, b) \
  EACH_LANE(T, LANE(T, b, i) < 0 ? 0 : LANE(T, a, (i & 48) + (LANE(T, b, i) & 15)))

/* Bits */

#define BIT(v, n) ON(LANE(uint8_t, v, (n) / 8), (n) % 8)
#define EACH_BIT(bit) ({ ZEROED(r);                                                       \
  FOR_LANES(8 * sizeof r) LANE(uint8_t, r, i / 8) |= (bit) << i % 8;                      \
  r; })
#define TERNARY_LOGIC(T, a, b, c, imm) EACH_BIT(ON(imm, 4 * BIT(a, i) + 2 * BIT(b, i) + BIT(c, i)))
#define MULTISHIFT(Q, T, control, data) \
  EACH_BIT(BIT(data, i / 64 * 64 + (LANE(uint8_t, control, i / 8) + i % 8) % 64))
#define CONFLICT(T, a) EACH_LANE(T, ({ T bits = 0;                                        \
  for (int j = 0; j < i; j++) bits |= (LANE(T, a, j) == LANE(T, a, i)) << j;              \
  bits; }))
#define CARRYLESS(T, a, b, imm) EACH_BIT(({ int block = i / 128 * 128, n = i % 128, bit = 0; \
  for (int j = 0; j < 64; j++) if (n - j >= 0 && n - j < 64)                              \
    bit ^= BIT(a, block + 64 * ON(imm, 0) + j) & BIT(b, block + 64 * ON(imm, 4) + n - j); \
  bit; }))

#define IS_PAST(T, count) ((uint64_t)(count) >= BITS(T))
#define LOGICAL(T, a, op, count) \
  EACH_LANE(T, IS_PAST(T, LANE(T, count, i)) ? 0 : LANE(u##T, a, i) op LANE(T, count, i))
#define SHIFT_EACH_LEFT(T, a, count) LOGICAL(T, a, <<, count)
#define SHIFT_EACH_RIGHT(T, a, count) LOGICAL(T, a, >>, count)
#define SHIFT_SIGNED_BY(T, a, count) \
  EACH_LANE(T, LANE(T, a, i) >> (IS_PAST(T, count) ? BITS(T) - 1 : count))
#define SHIFT_SIGNED(T, a, count) SHIFT_SIGNED_BY(T, a, LANE(uint64_t, count, 0))
#define SHIFT_EACH_SIGNED(T, a, count) SHIFT_SIGNED_BY(T, a, LANE(T, count, i))

/* Conversions, from lanes of type F */

static int64_t clamp(int64_t number, int bits) {
  int64_t highest = (1LL << (bits - 1)) - 1;
  return number > highest ? highest : number < ~highest ? ~highest : number;
}
#define CONVERT(F, T, a, lane) FILL(T, MIN(COUNT(F, a), COUNT(T, r)), lane)
#define CAST(F, T, a) CONVERT(F, T, a, LANE(F, a, i))
#define SATURATE(F, T, a) CONVERT(F, T, a, clamp(LANE(F, a, i), BITS(T)))
#define SATURATE_UNSIGNED(F, T, a) CONVERT(F, T, a, MIN(LANE(u##F, a, i), (u##T)-1))

#define STORE(narrow, F, T, base, k, a) ({ __m512i r; narrow(F, T, a);                    \
  FOR_LANES(COUNT(F, a)) if (ON(k, i)) memcpy((T *)base + i, &LANE(T, r, i), sizeof(T)); })
#define CAST_STORE(...) STORE(CAST, __VA_ARGS__)
#define SATURATE_STORE(...) STORE(SATURATE, __VA_ARGS__)
#define SATURATE_UNSIGNED_STORE(...) STORE(SATURATE_UNSIGNED, __VA_ARGS__)

/* What does not fit gives the lowest signed number, or the highest unsigned one. */
#define TO_INTEGER(F, T, a, mode) CONVERT(F, T, a, ({                                     \
  double whole = _mm_round_pd(_mm_set1_pd(LANE(F, a, i)), mode)[0], half = 1ULL << (BITS(T) - 1); \
  (T)-1 < 0 ? (whole >= -half && whole < half ? (T)whole : (T)-half)                      \
            : (whole >= 0 && whole < 2 * half ? (T)whole : (T)-1); }))
#define ROUND_TO_INTEGER(F, T, a) TO_INTEGER(F, T, a, _MM_FROUND_TO_NEAREST_INT)
#define TRUNCATE_TO_INTEGER(F, T, a) TO_INTEGER(F, T, a, _MM_FROUND_TO_ZERO)

#define ROUND_SCALE(T, a, imm) EACH_LANE(T, ({ double scale = 1 << (imm >> 4), x = a[i];  \
  __builtin_fabs(x) > 1e300 ? x : _mm_round_pd(_mm_set1_pd(x * scale), imm & 15)[0] / scale; }))

static uint16_t to_bf16(uint32_t bits) {
  if ((bits & 0x7F800000) == 0) return bits >> 16 & 0x8000;
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return bits >> 16 | 0x40;
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
#define TO_BF16(F, T, a) CONVERT(F, T, a, to_bf16(LANE(uint32_t, a, i)))
#define TWO_TO_BF16(F, T, a, b) EACH_LANE(T, to_bf16(                                     \
  i < COUNT(F, b) ? LANE(uint32_t, b, i) : LANE(uint32_t, a, i - COUNT(F, b))))

/* Exponents, by the rows of Intel's tables of special cases */

#define QUIET_BIT(T) (sizeof(T) == 4 ? 22 : 51)
#define QUIETENED(T, x) ({ T nan = x; LANE(uint8_t, nan, QUIET_BIT(T) / 8) |= 1 << QUIET_BIT(T) % 8; nan; })
#define SCALE(T, a, b) EACH_LANE(T, ({ T x = a[i], n = b[i], indefinite = -NAN;           \
  isnan(x) ? (BIT(x, QUIET_BIT(T)) && isinf(n) ? (T)(n > 0 ? INFINITY : 0) : QUIETENED(T, x)) \
  : isnan(n) ? QUIETENED(T, n)                                                            \
  : isinf(x) ? (n == -INFINITY ? indefinite : x)                                          \
  : x == 0 ? (n == INFINITY ? indefinite : x)                                             \
  : (T)ldexp(x, n > 9999 ? 9999 : n < -9999 ? -9999 : (int)floor(n)); }))
#define EXPONENT(T, a) EACH_LANE(T, isnan(a[i]) ? QUIETENED(T, a[i]) : (T)logb(a[i]))

/* Dot products */

#define DOT(A, B, bits, src, a, b) EACH_LANE(int32_t, ({                                  \
  int64_t sum = LANE(int32_t, src, i), group = 4 / sizeof(A);                             \
  for (int j = i * group; j < (i + 1) * group; j++) sum += LANE(A, a, j) * LANE(B, b, j); \
  clamp(sum, bits); }))
#define BYTE_DOT(T, ...) DOT(uint8_t, int8_t, 63, __VA_ARGS__)
#define BYTE_DOT_SATURATING(T, ...) DOT(uint8_t, int8_t, 32, __VA_ARGS__)
#define WORD_DOT(T, ...) DOT(int16_t, int16_t, 63, __VA_ARGS__)
#define WORD_DOT_SATURATING(T, ...) DOT(int16_t, int16_t, 32, __VA_ARGS__)

/* Intel's "FMA with daz in, ftz out": the CPU's own, whose NaN is that of a, b, then the sum. */
static float flushing_fma(uint16_t a, uint16_t b, float sum) {
  uint32_t x = (uint32_t)a << 16, y = (uint32_t)b << 16, usual = _mm_getcsr();
  uint32_t flushing = usual | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON;
  __asm__("ldmxcsr %3; vfmadd231ss %2, %1, %0; ldmxcsr %4"
          : "+x"(sum) : "x"(x), "x"(y), "m"(flushing), "m"(usual));
  return sum;
}
#define BF16_STEP(a, b, j, sum) flushing_fma(LANE(uint16_t, a, j), LANE(uint16_t, b, j), sum)
#define BF16_DOT(T, src, a, b) EACH_LANE(T, BF16_STEP(a, b, 2 * i, BF16_STEP(a, b, 2 * i + 1, src[i])))

/* Other intrinsics are just their AVX2 namesakes, once for each 256-bit half. */
#define HALF_TYPE(v) __typeof__(_Generic(v,                               \
  __m512: (__m256){0}, __m512d: (__m256d){0}, __m512i: (__m256i){0},      \
  __m256: (__m128){0}, __m256i: (__m128i){0}))
#define HALF(v) ((HALF_TYPE(v) *)&(v))[i]
#define IN_EACH_HALF(call) ({ FOR_LANES(2) HALF(r) = call; r; })
