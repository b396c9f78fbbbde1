// Function pointers, the heap, and the barriers of a benchmark.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

struct item { int key; char name; };
static int by_key(const void *a, const void *b) {
  return ((const struct item *)a)->key - ((const struct item *)b)->key;
}
static double twice(double x) { return 2 * x; }
static const struct { const char *name; double (*f)(double); } table[] = {
    {"twice", twice}, {"sqrt", sqrt}, {"cos", cos}};

int main(void) {
  for (int i = 0; i < 3; i++) printf("%s %g\n", table[i].name, table[i].f(2));
  struct item *items = calloc(2, sizeof *items), wanted = {3};
  items = realloc(items, 6 * sizeof *items);
  printf("%d\n", items[1].key);
  for (int i = 0; i < 6; i++) items[i] = (struct item){i * 7 % 4, 'a' + i};
  qsort(items, 6, sizeof *items, by_key);
  for (int i = 0; i < 6; i++) putchar(items[i].name);
  int key = ((struct item *)bsearch(&wanted, items, 6, sizeof *items, by_key))->key;
  __asm__ volatile("" : "+r"(key) : : "memory");
  __asm__ volatile("" : "+m"(wanted) : "g"(items));
  void (*volatile release)(void *) = free;
  release(items);
  release(NULL);
  void *block;
  printf(" %d %d\n", key, posix_memalign(&block, 24, 8));
}
