// printf's kin, functions with `...`, and the end of the program.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void report(const char *format, ...) {
  va_list list, again;
  char text[12];
  va_start(list, format);
  va_copy(again, list);
  int length = vsnprintf(text, sizeof text, format, list);
  printf("%s (%d) ", text, length);
  vfprintf(stdout, format, again);
  va_end(again);
  va_end(list);
}

static double total(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double sum = 0;
  while (pairs--) sum += va_arg(list, int), sum += va_arg(list, double);
  va_end(list);
  return sum;
}

static void first(void) { puts("first"); }
static void second(void) { puts("second"); }

int main(void) {
  char text[32];
  atexit(second);
  atexit(first);
  report("%d %s %.2f %c\n", -3, "lanes", 2.5, 'x');
  int length = sprintf(text, "%05.1f|%-3x|%.1a", total(2, 1, 0.5, 2, 0.25), 255, 1.99);
  fwrite(text, 1, length, stdout);
  fputc(0xc3, stdout), putc(0xa9, stdout), fputs("\n", stdout), fflush(stdout);
  printf("%d\n", snprintf(NULL, 0, "%d", 12345));
  fprintf(stderr, "apart\n");
  exit(3);
}
