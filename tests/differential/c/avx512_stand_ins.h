/* Scalar loops for the AVX-512 intrinsics that clang does not turn into generic IR, after Intel's
   definitions. They stand in for a CPU that lacks them. `r` is the caller's result variable. */
#include <string.h>

#define ON(k, i) ((k) >> (i) & 1)
#define AT(v, size, i) ((char *)&(v) + (i) * (size))
#define FOR_LANES(count) for (int i = 0; i < (count); i++)
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static long long lane_of(const void *vector, int size, int i) {
  long long bits = 0;
  memcpy(&bits, (const char *)vector + i * size, size);
  return size == 4 ? (int)bits : bits;
}

/* Each macro's first arguments are sizes in bytes: of a lane, then of an index. */
#define MASK_GATHER(size, isize, src, k, index, base, scale) ({                           \
  FOR_LANES(64 / MAX(size, isize)) if (ON(k, i))                                          \
    memcpy(AT(src, size, i), (const char *)base + lane_of(&index, isize, i) * scale, size); \
  src; })
#define GATHER(size, isize, index, base, scale) MASK_GATHER(size, isize, r, -1, index, base, scale)

#define MASK_SCATTER(size, isize, base, k, index, v, scale) ({                    \
  FOR_LANES(64 / MAX(size, isize)) if (ON(k, i))                                  \
    memcpy((char *)base + lane_of(&index, isize, i) * scale, AT(v, size, i), size); })
#define SCATTER(size, isize, base, index, v, scale) \
  MASK_SCATTER(size, isize, base, -1, index, v, scale)

#define MASK_COMPRESS(size, src, k, a) ({ int next = 0;                                \
  FOR_LANES(64 / size) if (ON(k, i)) memcpy(AT(src, size, next++), AT(a, size, i), size); \
  src; })
#define MASKZ_COMPRESS(size, k, a) (memset(&r, 0, 64), MASK_COMPRESS(size, r, k, a))

#define MASK_COMPRESSSTOREU(size, base, k, a) ({ int next = 0; \
  FOR_LANES(64 / size) if (ON(k, i)) memcpy((char *)base + size * next++, AT(a, size, i), size); })

#define MASK_EXPAND(size, src, k, a) ({ int next = 0;                                  \
  FOR_LANES(64 / size) if (ON(k, i)) memcpy(AT(src, size, i), AT(a, size, next++), size); \
  src; })
#define MASKZ_EXPAND(size, k, a) (memset(&r, 0, 64), MASK_EXPAND(size, r, k, a))

#define PERMUTEX2VAR(size, a, index, b) ({                                       \
  FOR_LANES(64 / size) {                                                         \
    int from = lane_of(&index, size, i) & (128 / size - 1), lanes = 64 / size;   \
    memcpy(AT(r, size, i), from < lanes ? AT(a, size, from) : AT(b, size, from - lanes), size); \
  }                                                                              \
  r; })
#define PERMUTEXVAR(size, index, a) PERMUTEX2VAR(size, a, index, a)

#define SHUFFLE(size, a, b) ({                                                    \
  FOR_LANES(64) *AT(r, 1, i) = *AT(b, 1, i) & 0x80 ? 0 : *AT(a, 1, (i & 48) + (*AT(b, 1, i) & 15)); \
  r; })

#define ROUNDSCALE(size, a, imm) ({ FOR_LANES(64 / size) {                                \
  double scale = 1 << (imm >> 4), x = a[i];                                               \
  r[i] = __builtin_fabs(x) > 1e300 ? x : _mm_round_pd(_mm_set1_pd(x * scale), imm & 15)[0] / scale; \
  } r; })

static unsigned short to_bf16(unsigned bits) {
  if ((bits & 0x7F800000) == 0) return bits >> 16 & 0x8000;
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return bits >> 16 | 0x40;
  return (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}
#define CVTNEPS(size, a) ({ memset(&r, 0, sizeof r);                              \
  FOR_LANES(sizeof a / 4) { short lane = to_bf16(lane_of(&a, 4, i)); memcpy(AT(r, 2, i), &lane, 2); } \
  r; })

/* Other intrinsics are just their AVX2 namesakes, once for each 256-bit half. */
#define HALF_TYPE(v) __typeof__(_Generic(v,                               \
  __m512: (__m256){0}, __m512d: (__m256d){0}, __m512i: (__m256i){0},      \
  __m256: (__m128){0}, __m256i: (__m128i){0}))
#define HALF(v) ((HALF_TYPE(v) *)&(v))[i]
#define IN_EACH_HALF(call) ({ FOR_LANES(2) HALF(r) = call; r; })
