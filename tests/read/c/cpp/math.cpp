#include <cmath>
#include <complex>
#include <cstdio>

template <class F> double apply(F f) { return f(2); }

int main() {
  volatile float unknown = 2.7f;
  float x = unknown;
  // Without std::, these are C's.
  printf("%a %a %a %a\n", exp(x), 1 / sqrt(x), fabs(x) / 7, apply(sqrt));
  printf("%a %a %a\n", std::exp(x), 1 / std::sqrt(x), std::fabs(x) / 7);
  printf("%zu %zu %d\n", sizeof pow(x, x), sizeof std::pow(x, 2), std::isnan(x));
  printf("%g %g %ld\n", double(abs(-x)), std::abs(-x), std::abs(-5000000000));
  {
    using namespace std;
    printf("%a %d\n", 1 / sqrt(x), fpclassify(x) == FP_NORMAL);
  }
  std::complex<float> z(x, -0.3f), square = std::pow(z, 2), fifth = std::pow(z, 5);
  printf("%a %a %a %a\n", square.real(), square.imag(), fifth.real(), fifth.imag());
  printf("%g %g\n", std::pow(z, 0).real(), std::pow(z, -3).imag());
}
