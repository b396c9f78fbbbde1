// string.h, ctype.h, and numbers from text.
#define _GNU_SOURCE
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int sign(int n) { return (n > 0) - (n < 0); }
const char *volatile lanes = "lanes, Masks;;and more";

int main(void) {
  char text[40], padded[8];
  const char *s = lanes;
  strncat(strcat(strcpy(text, s + 7), "!"), s, 3);
  strncpy(padded, s + 18, sizeof padded);
  printf("%s %zu %zu %s %d\n", text, strlen(text), strnlen(s, 4), padded, padded[7]);
  printf("%d %d %d %d\n", sign(strcmp(s, "lane")), strncmp(s, "lanky", 3),
         sign(memcmp(s, text, 2)), strncasecmp(text, "mASKS", 5));
  printf("%s|%s|%s|%s|%d\n", strchr(s, 'M'), strrchr(s, 'a'), strstr(s, "and"), strpbrk(s, ";,"),
         !memchr(s, 'z', 9));
  printf("%zu %zu\n", strspn(s, "anl"), strcspn(s, ";"));
  char *copy = strdup(s);
  memmove(copy + 1, copy, 4);
  for (char *word = strtok(copy, " ,;"); word; word = strtok(NULL, " ,;")) printf("<%s>", word);
  free(copy);
  for (const char *c = "aZ5 ~\t\xe9"; *c; c++)
    printf(" %d%d%d%d%d:%x", !!isalpha(*c), !!isdigit(*c), !!(isspace)(*c), !!ispunct(*c),
           !!isxdigit(*c), toupper((unsigned char)*c));
  const char *numbers[] = {" -42x", "0x1F", "017", "0x", "99999999999999999999", "+"};
  for (int i = 0; i < 6; i++) {
    char *end;
    errno = 0;
    long n = strtol(numbers[i], &end, 0);
    printf("\n%ld '%s' %d", n, end, errno == ERANGE);
  }
  const char *reals[] = {"1.5e3x", "-.5e", "0x1.8p1", "inf", "1e999", "1.00000005960464477539063", "e"};
  for (int i = 0; i < 7; i++) {
    char *end;
    errno = 0;
    double x = strtod(reals[i], &end);
    int is_out_of_range = errno == ERANGE;
    printf("\n%a %a '%s' %d", x, strtof(reals[i], NULL), end, is_out_of_range);
  }
  printf("\n%d %lu %d %d\n", atoi(" 12ab"), strtoul("-1", NULL, 2), div(-7, 2).rem, abs(s[0] - 200));
}
