// What scanf takes when it fails, when it meets the end, and lines of any length.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void say(const char *format, ...) {
  va_list list;
  va_start(list, format);
  vprintf(format, list);
  va_end(list);
}

int main(void) {
  int n = 0, used = 0;
  float x = 0;
  char c = 0, word[8] = "";
  say("%d ", sscanf("2e+z", "%f%7s", &x, word));
  say("[%*s] [%.*f] %d\n", -4, word, 2, x, sscanf("-", "%d", &n));
  scanf("%*d %*f,");
  scanf("%*c%*c%*c%*c%n", &used);
  char *line = NULL;
  size_t room = 0;
  for (int i = 0; i < 2; i++) {
    long length = getline(&line, &room, stdin);
    say("%d %ld %zu %s", used, length, room, line);
  }
  free(line);
  for (n = 0; !feof(stdin); n++) scanf("%c", &c);
  snprintf(word, sizeof word, "%s?", word);
  say("%d %c %s\n", n, c, word);
}
