// Pairs of kernels with one signature, for timing.py. n is a multiple of 32.
#include <immintrin.h>

float dot(float *a, const float *b, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

static inline float across(__m256 v) {
    __m128 half = _mm_add_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    half = _mm_hadd_ps(half, half);
    return _mm_cvtss_f32(_mm_hadd_ps(half, half));
}

float dot_one_sum(float *a, const float *b, int n) {
    __m256 sum = _mm256_setzero_ps();
    for (int i = 0; i < n; i += 8)
        sum = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), sum);
    return across(sum);
}

float dot_four_sums(float *a, const float *b, int n) {
    __m256 s0 = _mm256_setzero_ps(), s1 = s0, s2 = s0, s3 = s0;
    for (int i = 0; i < n; i += 32) {
        s0 = _mm256_fmadd_ps(_mm256_loadu_ps(a + i), _mm256_loadu_ps(b + i), s0);
        s1 = _mm256_fmadd_ps(_mm256_loadu_ps(a + i + 8), _mm256_loadu_ps(b + i + 8), s1);
        s2 = _mm256_fmadd_ps(_mm256_loadu_ps(a + i + 16), _mm256_loadu_ps(b + i + 16), s2);
        s3 = _mm256_fmadd_ps(_mm256_loadu_ps(a + i + 24), _mm256_loadu_ps(b + i + 24), s3);
    }
    return across(_mm256_add_ps(_mm256_add_ps(s0, s1), _mm256_add_ps(s2, s3)));
}

float axpy(float *a, const float *b, int n) {
    for (int i = 0; i < n; i++) a[i] += 3 * b[i];
    return 0;
}

float axpy_avx(float *a, const float *b, int n) {
    for (int i = 0; i < n; i += 8) {
        __m256 product = _mm256_mul_ps(_mm256_set1_ps(3), _mm256_loadu_ps(b + i));
        _mm256_storeu_ps(a + i, _mm256_add_ps(_mm256_loadu_ps(a + i), product));
    }
    return 0;
}

float count_above(float *a, const float *b, int n) {
    int count = 0;
    for (int i = 0; i < n; i++) count += a[i] > 12;
    return count;
}

float count_above_avx(float *a, const float *b, int n) {
    int count = 0;
    for (int i = 0; i < n; i += 8) {
        __m256 is_above = _mm256_cmp_ps(_mm256_loadu_ps(a + i), _mm256_set1_ps(12), _CMP_GT_OQ);
        count += __builtin_popcount(_mm256_movemask_ps(is_above));
    }
    return count;
}

float largest(float *a, const float *b, int n) {
    float most = 0;
    for (int i = 0; i < n; i++) most = a[i] > most ? a[i] : most;
    return most;
}

float largest_avx(float *a, const float *b, int n) {
    __m256 most = _mm256_setzero_ps();
    for (int i = 0; i < n; i += 8) most = _mm256_max_ps(_mm256_loadu_ps(a + i), most);
    __m128 half = _mm_max_ps(_mm256_castps256_ps128(most), _mm256_extractf128_ps(most, 1));
    half = _mm_max_ps(half, _mm_movehl_ps(half, half));
    return _mm_cvtss_f32(_mm_max_ss(half, _mm_movehdup_ps(half)));
}

float running_sum(float *a, const float *b, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++) a[i] = sum += b[i];
    return sum;
}

float running_sum_sse(float *a, const float *b, int n) {
    __m128 carry = _mm_setzero_ps();
    for (int i = 0; i < n; i += 4) {
        __m128 v = _mm_loadu_ps(b + i);
        v = _mm_add_ps(v, _mm_castsi128_ps(_mm_slli_si128(_mm_castps_si128(v), 4)));
        v = _mm_add_ps(v, _mm_castsi128_ps(_mm_slli_si128(_mm_castps_si128(v), 8)));
        _mm_storeu_ps(a + i, _mm_add_ps(v, carry));
        carry = _mm_add_ps(carry, _mm_shuffle_ps(v, v, 0xFF));
    }
    return _mm_cvtss_f32(carry);
}
