#include <stddef.h>
#include <stdint.h>

int first_above(const float *x, int n, float limit) {
    for (int i = 0; i < n; i++)
        if (x[i] > limit) return i;
    return -1;
}

void scale(int32_t *restrict out, const uint8_t *in, int n) {
    for (int i = 0; i < n; i++) out[i] = in[i] * 3 + 1;
}

void axpy(float *restrict y, const float *restrict x, float a, size_t n) {
    for (size_t i = 0; i < n; i++) {
        float product = a * x[i];
        y[i] += product;
    }
}

void keep_positive(float *restrict out, const float *restrict in, int n) {
    for (int i = 0; i < n; i++)
        if (in[i] > 0) out[i] = in[i];
}

unsigned skip_and_stop(const uint8_t *text, int n) {
    unsigned total = 0;
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < n && text[i] != 99; i++) {
            if (text[i] & 1) continue;
            if (total > 500) goto done;
            switch (text[i] % 3) {
            case 0: total += row; break;
            case 1: total ^= 5;  // fall through
            default: total += text[i];
            }
        }
    }
done:
    return total;
}

long zeros_left(const int16_t *p, int n) {
    const int16_t *end = p + n;
    while (p < end && *p) p++;
    return end - p;
}

uint32_t punned(float *x) {
    uint32_t before, after;
    __builtin_memcpy(&before, x, 4);
    x[0] = -2.5f;
    __builtin_memcpy(&after, x, 4);
    return before ^ after;
}

void copy_and_clear(uint8_t *restrict out, uint8_t *restrict in, size_t n) {
    __builtin_memcpy(out, in, n);
    __builtin_memset(in, 0, n);
}

void move_up(uint8_t *p, size_t n) {
    if (n) __builtin_memmove(p + 1, p, n - 1);
}

int through_a_table(const uint8_t *in, int n) {
    static const int8_t table[4] = {3, -1, 4, -5};
    int counts[4] = {0};
    for (int i = 0; i < n; i++) counts[in[i] & 3] += table[in[i] >> 6];
    return counts[0] - counts[3];
}
