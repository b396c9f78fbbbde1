// Arguments and standard input.
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  for (int letter; (letter = getopt(argc, argv, ":vn:")) != -1;)
    printf("%c %s, ", letter, optarg ? optarg : "-");
  printf("%s %d\n", argv[optind], argv[argc] == NULL);
  int n, day, used;
  short small;
  float x;
  double y;
  char word[8], rest[16], c;
  printf("%d", scanf("%d %f,%lf %7s%*d %c", &n, &x, &y, word, &c));
  printf(": %d %g %g %s %c\n", n, x, y, word, c);
  while (fgets(rest, 6, stdin)) printf("[%s]", rest);
  printf("%d ", scanf("%d", &n));
  printf("%d", getchar());
  printf(" %d\n", sscanf("0412ff a-b;", "%2hd%2d%x %[^;]%n", &small, &day, &n, word, &used));
  printf("%d %d %d %s %d %d\n", small, day, n, word, used, sscanf("x", "%d", &n));
}
