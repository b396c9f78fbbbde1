// math.h, at its edges too.
#include <math.h>
#include <stdio.h>

volatile double inputs[] = {0.3, -2.5, 0, INFINITY, 1e-310};

int main(void) {
  for (int i = 0; i < 5; i++) {
    double x = inputs[i], whole, part = modf(x, &whole);
    int exponent;
    double fraction = frexp(x, &exponent);
    printf("%g %g %g %d %g %g %a %a %g\n", part, whole, fraction, exponent, ldexp(x, 1030), logb(x),
           nextafter(x, 1), nextafterf(x, -1), fdim(x, 0.1));
    printf("%g %g %g %g %g %g %g %g\n", tanh(x), erf(x), cbrt(x), hypot(x, 3), atan2(x, -1),
           expm1(x), asinh(x), tgamma(x));
    printf("%g %g %g %g %g %g\n", coshf(x), atanf(x), powf(2, x), log(fabs(x)), erfcf(x),
           fmod(7, x + 1));
  }
}
