// Portable C with GCC's vector extensions. tour.txt is what gcc's build of it prints.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef int32_t four __attribute__((vector_size(16)));
typedef struct { float re, im; } pair;
struct record { char tag; double weight; short parts[9]; unsigned low : 3, high : 7; };
union pun { float number; uint32_t bits; uint8_t bytes[4]; };

static const char *const names[] = {"zero", "one", "many"};
static const uint8_t squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};
static int calls;

static pair times(pair a, pair b) { return (pair){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}; }
static int fibonacci(int n) { calls++; return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__attribute__((noinline)) static int spoil(struct record copy) { return copy.parts[8] += copy.high; }

__attribute__((noinline)) void brighten(uint8_t *to, const uint8_t *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] > 155 ? 255 : from[i] + 100;
}

__attribute__((noinline)) int gathered(const int *table, const uint8_t *at, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += table[at[i] & 7];
  return sum;
}

int main(void) {
  four v = {1, -2, 3, -4}, mask = v < 0;
  v = ((v * v) & mask) | ((v << 4) & ~mask);
  for (int i = 0; i < 4; i++) printf("%d%c", v[i], i < 3 ? ' ' : '\n');

  pair z = times((pair){0.1f, 2}, (pair){-3, 0.7f});
  union pun p = {sqrtf(fabsf(z.re))};
  printf("%.9g %.9g %08x %u\n", z.re, z.im, p.bits, p.bytes[3]);

  struct record r = {'r', 0.25, {[8] = 5}, 7, 99};
  int spoilt = spoil(r);
  r.low += 3;
  printf("%d %d %u %zu\n", spoilt, r.parts[8], r.low, sizeof r);

  uint8_t row[171];
  int table[8];
  for (int i = 0; i < 171; i++) row[i] = i * 37;
  for (int i = 0; i < 8; i++) table[i] = squares[i] - 20;
  brighten(row + 1, row, 70);  // these overlap, so the vector body must not run
  brighten(row + 80, row, 0);
  memmove(row + 3, row + 60, gathered(table, squares, 1) + 70);
  uint8_t out[171];
  brighten(out, row, 171);
  unsigned hash = 0;
  for (int i = 0; i < 171; i++) hash = hash * 31 + out[i];
  printf("%u %d\n", hash, gathered(table, row, 171));

  int number = fibonacci(6);
  for (int i = 0; i < 3; i++) switch (i) {
    case 0: puts(names[number % 3]); break;
    case 2: printf("%s after %d calls\n", names[i - 1], calls); break;
  }
  return 3;
}
