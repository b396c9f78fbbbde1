// The thirty loops of cost.py. The comment before each says how vt.cost reads it: as the optimiser
// leaves it, or as written. A loop that is read as written is compiled with its trips kept as
// they are, so that a trip is the same on both sides.
#include <math.h>
#include <stdint.h>
#define AS_WRITTEN _Pragma("clang loop unroll(disable) vectorize(disable) interleave(disable)")

// -O2
void saxpy(float *restrict y, const float *restrict x, float a, int n) {
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}
// -O2
float dot_in_order(const float *a, const float *b, int n) {
    float s = 0;
    for (int i = 0; i < n; i++) s += a[i] * b[i];
    return s;
}
// -O2 -ffast-math
float dot_fast(const float *a, const float *b, int n) {
    float s = 0;
    for (int i = 0; i < n; i++) s += a[i] * b[i];
    return s;
}
// -O2
int32_t sum_ints(const int32_t *a, int n) {
    int32_t s = 0;
    for (int i = 0; i < n; i++) s += a[i];
    return s;
}
// -O2
int32_t dot_shorts(const int16_t *a, const int16_t *b, int n) {
    int32_t s = 0;
    for (int i = 0; i < n; i++) s += a[i] * b[i];
    return s;
}
// -O2
int32_t largest(const int32_t *a, int n) {
    int32_t m = INT32_MIN;
    for (int i = 0; i < n; i++) m = a[i] > m ? a[i] : m;
    return m;
}
// -O2
void clamp(float *restrict y, const float *restrict x, float low, float high, int n) {
    for (int i = 0; i < n; i++) y[i] = x[i] < low ? low : x[i] > high ? high : x[i];
}
// -O2
void to_float(float *restrict y, const uint8_t *restrict x, int n) {
    for (int i = 0; i < n; i++) y[i] = x[i] * (1.0f / 255);
}
// -O2
void brighten(uint8_t *restrict y, const uint8_t *restrict x, int n) {
    for (int i = 0; i < n; i++) y[i] = x[i] + 40 > 255 ? 255 : x[i] + 40;
}
// -O2
void grey(uint8_t *restrict y, const uint8_t *restrict rgb, int n) {
    for (int i = 0; i < n; i++)
        y[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
// -O2
void divide(double *restrict y, const double *restrict a, const double *restrict b, int n) {
    for (int i = 0; i < n; i++) y[i] = a[i] / b[i];
}
// -O2
void polynomial(float *restrict y, const float *restrict x, int n) {
    for (int i = 0; i < n; i++) y[i] = (((0.1f * x[i] + 0.3f) * x[i] + 0.7f) * x[i] + 1.1f) * x[i] + 1;
}
// -O2
void complex_product(float *restrict y, const float *restrict a, const float *restrict b, int n) {
    for (int i = 0; i < n; i++) {
        y[2 * i] = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
        y[2 * i + 1] = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
    }
}
// -O2
int count_above(const float *x, float limit, int n) {
    int count = 0;
    for (int i = 0; i < n; i++) count += x[i] > limit;
    return count;
}
// -O2
void reverse(int32_t *restrict y, const int32_t *restrict x, int n) {
    for (int i = 0; i < n; i++) y[i] = x[n - 1 - i];
}
// -O2
void look_up(float *restrict y, const float *restrict table, const uint8_t *restrict at, int n) {
    for (int i = 0; i < n; i++) y[i] = table[at[i]];
}
// as written
uint32_t hash(const uint8_t *x, int n) {
    uint32_t h = 2166136261u;
    AS_WRITTEN for (int i = 0; i < n; i++) h = (h ^ x[i]) * 16777619u;
    return h;
}
// as written
void smooth(float *y, const float *x, int n) {
    AS_WRITTEN for (int i = 1; i < n; i++) y[i] = 0.9f * y[i - 1] + x[i];
}
// as written
void sum_into(float *sum, const float *x, int n) {
    AS_WRITTEN for (int i = 0; i < n; i++) *sum += x[i];
}
// as written
float peak(const float *x, int n) {
    float m = 0;
    AS_WRITTEN for (int i = 0; i < n; i++)
        if (fabsf(x[i]) > m) m = fabsf(x[i]);
    return m;
}

#ifdef __aarch64__
#include <arm_neon.h>
// as written
float one_sum(const float *a, const float *b, int n) {
    float32x4_t s = vdupq_n_f32(0);
    AS_WRITTEN for (int i = 0; i + 4 <= n; i += 4) s = vfmaq_f32(s, vld1q_f32(a + i), vld1q_f32(b + i));
    return vaddvq_f32(s);
}
// as written
float four_sums(const float *a, const float *b, int n) {
    float32x4_t s[4];
    for (int k = 0; k < 4; k++) s[k] = vdupq_n_f32(0);
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16)
        for (int k = 0; k < 4; k++)
            s[k] = vfmaq_f32(s[k], vld1q_f32(a + i + 4 * k), vld1q_f32(b + i + 4 * k));
    return vaddvq_f32(vaddq_f32(vaddq_f32(s[0], s[1]), vaddq_f32(s[2], s[3])));
}
// as written
uint32_t differences(const uint8_t *a, const uint8_t *b, int n) {
    uint32x4_t s = vdupq_n_u32(0);
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16)
        s = vpadalq_u16(s, vpaddlq_u8(vabdq_u8(vld1q_u8(a + i), vld1q_u8(b + i))));
    return vaddvq_u32(s);
}
// as written
void to_hex(uint8_t *y, const uint8_t *x, const uint8_t *digits, int n) {
    uint8x16_t table = vld1q_u8(digits);
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16) {
        uint8x16_t v = vld1q_u8(x + i);
        uint8x16x2_t both = {{vqtbl1q_u8(table, vshrq_n_u8(v, 4)), vqtbl1q_u8(table, vandq_u8(v, vdupq_n_u8(15)))}};
        vst2q_u8(y + 2 * i, both);
    }
}
// as written
void running_sum(int32_t *y, const int32_t *x, int n) {
    int32x4_t carry = vdupq_n_s32(0), zero = vdupq_n_s32(0);
    AS_WRITTEN for (int i = 0; i + 4 <= n; i += 4) {
        int32x4_t v = vld1q_s32(x + i);
        v = vaddq_s32(v, vextq_s32(zero, v, 3));
        v = vaddq_s32(vaddq_s32(v, vextq_s32(zero, v, 2)), carry);
        vst1q_s32(y + i, v);
        carry = vdupq_laneq_s32(v, 3);
    }
}
// as written
void transpose_blocks(float *y, const float *x, int n) {
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16) {
        float32x4x2_t ac = vzipq_f32(vld1q_f32(x + i), vld1q_f32(x + i + 8));
        float32x4x2_t bd = vzipq_f32(vld1q_f32(x + i + 4), vld1q_f32(x + i + 12));
        float32x4x2_t low = vzipq_f32(ac.val[0], bd.val[0]), high = vzipq_f32(ac.val[1], bd.val[1]);
        vst1q_f32(y + i, low.val[0]);
        vst1q_f32(y + i + 4, low.val[1]);
        vst1q_f32(y + i + 8, high.val[0]);
        vst1q_f32(y + i + 12, high.val[1]);
    }
}
// as written
void lengths(float *r, const float *x, const float *y, int n) {
    AS_WRITTEN for (int i = 0; i + 4 <= n; i += 4) {
        float32x4_t a = vld1q_f32(x + i), b = vld1q_f32(y + i);
        vst1q_f32(r + i, vsqrtq_f32(vfmaq_f32(vmulq_f32(a, a), b, b)));
    }
}
// as written
int count_spaces(const uint8_t *x, int n) {
    int count = 0;
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16)
        count += vaddvq_u8(vshrq_n_u8(vceqq_u8(vld1q_u8(x + i), vdupq_n_u8(' ')), 7));
    return count;
}
static inline int16x4_t rounded(const float *x) {
    return vqmovn_s32(vcvtnq_s32_f32(vmulq_n_f32(vld1q_f32(x), 32767)));
}
// as written
void quantise(int16_t *y, const float *x, int n) {
    AS_WRITTEN for (int i = 0; i + 8 <= n; i += 8) vst1q_s16(y + i, vcombine_s16(rounded(x + i), rounded(x + i + 4)));
}
// as written
void four_rows(float *c, const float *a, const float *b, int n) {
    float32x4_t s[4][2];
    for (int r = 0; r < 4; r++) s[r][0] = s[r][1] = vdupq_n_f32(0);
    AS_WRITTEN for (int k = 0; k < n; k++)
        for (int r = 0; r < 4; r++)
            for (int j = 0; j < 2; j++)
                s[r][j] = vfmaq_f32(s[r][j], vld1q_f32(b + 8 * k + 4 * j), vdupq_n_f32(a[4 * k + r]));
    for (int r = 0; r < 4; r++)
        for (int j = 0; j < 2; j++) vst1q_f32(c + 8 * r + 4 * j, s[r][j]);
}
#else
#include <immintrin.h>
#define LOAD(p) _mm256_loadu_si256((const __m256i *)(p))
#define STORE(p, v) _mm256_storeu_si256((__m256i *)(p), v)
__m256 one_sum(const float *a, const float *b, int n) {
    __m256 s = _mm256_setzero_ps();
    AS_WRITTEN for (int i = 0; i + 8 <= n; i += 8) s = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), s);
    return s;
}
__m256 four_sums(const float *a, const float *b, int n) {
    __m256 s[4];
    for (int k = 0; k < 4; k++) s[k] = _mm256_setzero_ps();
    AS_WRITTEN for (int i = 0; i + 32 <= n; i += 32)
        for (int k = 0; k < 4; k++)
            s[k] = _mm256_fmadd_ps(_mm256_loadu_ps(a + i + 8 * k), _mm256_loadu_ps(b + i + 8 * k), s[k]);
    return _mm256_add_ps(_mm256_add_ps(s[0], s[1]), _mm256_add_ps(s[2], s[3]));
}
__m256i differences(const uint8_t *a, const uint8_t *b, int n) {
    __m256i s = _mm256_setzero_si256();
    AS_WRITTEN for (int i = 0; i + 32 <= n; i += 32) s = _mm256_add_epi64(s, _mm256_sad_epu8(LOAD(a + i), LOAD(b + i)));
    return s;
}
void to_hex(uint8_t *y, const uint8_t *x, const uint8_t *digits, int n) {
    __m256i table = LOAD(digits), nibble = _mm256_set1_epi8(15);
    AS_WRITTEN for (int i = 0; i + 32 <= n; i += 32) {
        __m256i v = _mm256_permute4x64_epi64(LOAD(x + i), 0xD8);
        __m256i high = _mm256_shuffle_epi8(table, _mm256_and_si256(_mm256_srli_epi16(v, 4), nibble));
        __m256i low = _mm256_shuffle_epi8(table, _mm256_and_si256(v, nibble));
        STORE(y + 2 * i, _mm256_unpacklo_epi8(high, low));
        STORE(y + 2 * i + 32, _mm256_unpackhi_epi8(high, low));
    }
}
void running_sum(int32_t *y, const int32_t *x, int n) {
    __m128i carry = _mm_setzero_si128();
    AS_WRITTEN for (int i = 0; i + 4 <= n; i += 4) {
        __m128i v = _mm_loadu_si128((const __m128i *)(x + i));
        v = _mm_add_epi32(v, _mm_slli_si128(v, 4));
        v = _mm_add_epi32(_mm_add_epi32(v, _mm_slli_si128(v, 8)), carry);
        _mm_storeu_si128((__m128i *)(y + i), v);
        carry = _mm_shuffle_epi32(v, 0xFF);
    }
}
void transpose_blocks(float *y, const float *x, int n) {
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16) {
        __m128 a = _mm_loadu_ps(x + i), b = _mm_loadu_ps(x + i + 4);
        __m128 c = _mm_loadu_ps(x + i + 8), d = _mm_loadu_ps(x + i + 12);
        _MM_TRANSPOSE4_PS(a, b, c, d);
        _mm_storeu_ps(y + i, a);
        _mm_storeu_ps(y + i + 4, b);
        _mm_storeu_ps(y + i + 8, c);
        _mm_storeu_ps(y + i + 12, d);
    }
}
void lengths(float *r, const float *x, const float *y, int n) {
    AS_WRITTEN for (int i = 0; i + 8 <= n; i += 8) {
        __m256 a = _mm256_loadu_ps(x + i), b = _mm256_loadu_ps(y + i);
        _mm256_storeu_ps(r + i, _mm256_sqrt_ps(_mm256_fmadd_ps(b, b, _mm256_mul_ps(a, a))));
    }
}
int count_spaces(const uint8_t *x, int n) {
    int count = 0;
    AS_WRITTEN for (int i = 0; i + 32 <= n; i += 32)
        count += _mm_popcnt_u32(_mm256_movemask_epi8(_mm256_cmpeq_epi8(LOAD(x + i), _mm256_set1_epi8(' '))));
    return count;
}
static inline __m256i rounded(const float *x) {
    return _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(x), _mm256_set1_ps(32767)));
}
void quantise(int16_t *y, const float *x, int n) {
    AS_WRITTEN for (int i = 0; i + 16 <= n; i += 16)
        STORE(y + i, _mm256_permute4x64_epi64(_mm256_packs_epi32(rounded(x + i), rounded(x + i + 8)), 0xD8));
}
void four_rows(float *c, const float *a, const float *b, int n) {
    __m256 s[4][2];
    for (int r = 0; r < 4; r++) s[r][0] = s[r][1] = _mm256_setzero_ps();
    AS_WRITTEN for (int k = 0; k < n; k++)
        for (int r = 0; r < 4; r++)
            for (int j = 0; j < 2; j++)
                s[r][j] = _mm256_fmadd_ps(_mm256_loadu_ps(b + 16 * k + 8 * j), _mm256_set1_ps(a[4 * k + r]), s[r][j]);
    for (int r = 0; r < 4; r++)
        for (int j = 0; j < 2; j++) _mm256_storeu_ps(c + 16 * r + 8 * j, s[r][j]);
}
#endif
