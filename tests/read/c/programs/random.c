// The generators of stdlib.h.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  for (int i = 0; i < 3; i++) printf("%d ", rand());
  srand(4000000000u);
  for (int i = 0; i < 3; i++) printf("%ld ", random());
  unsigned seed = 7;
  for (int i = 0; i < 3; i++) printf("%d ", rand_r(&seed));
  printf("%.17g ", drand48());
  srand48(-5);
  printf("%.17g ", drand48());
  printf("%ld ", lrand48());
  printf("%ld\n", mrand48());
}
