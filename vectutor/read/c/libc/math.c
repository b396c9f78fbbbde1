// The part of math.h that is exact. isa/llvm/maths.py has the functions that round.

// clang makes instructions of most calls. These are for the rest, as through a pointer.
#define OF_ONE(name)                                         \
  double name(double x) { return __builtin_##name(x); }      \
  float name##f(float x) { return __builtin_##name##f(x); }
#define OF_TWO(name)                                                   \
  double name(double x, double y) { return __builtin_##name(x, y); }   \
  float name##f(float x, float y) { return __builtin_##name##f(x, y); }

// The names are spelt out for library.py, which looks for them in this text.
OF_ONE(sqrt) OF_ONE(fabs) OF_ONE(floor) OF_ONE(ceil)        // sqrtf fabsf floorf ceilf
OF_ONE(trunc) OF_ONE(round) OF_ONE(rint) OF_ONE(nearbyint)  // truncf roundf rintf nearbyintf
OF_TWO(fmin) OF_TWO(fmax) OF_TWO(copysign)                  // fminf fmaxf copysignf

double ldexp(double x, int n) { return __builtin_elementwise_ldexp(x, n); }
float ldexpf(float x, int n) { return __builtin_elementwise_ldexp(x, n); }
double scalbn(double x, int n) { return ldexp(x, n); }
float scalbnf(float x, int n) { return ldexpf(x, n); }
double frexp(double x, int *exponent) { return __builtin_frexp(x, exponent); }
float frexpf(float x, int *exponent) { return __builtin_frexpf(x, exponent); }
double modf(double x, double *whole) { return __builtin_modf(x, whole); }
float modff(float x, float *whole) { return __builtin_modff(x, whole); }
double fdim(double x, double y) { return x <= y ? 0 : x - y; }
float fdimf(float x, float y) { return x <= y ? 0 : x - y; }

double logb(double x) {
  int exponent;
  if (!x || !__builtin_isfinite(x)) return x ? x * x : -__builtin_inf();
  return frexp(x, &exponent), exponent - 1;
}
float logbf(float x) { return logb(x); }

int ilogb(double x) {
  if (__builtin_isnan(x)) return FP_ILOGBNAN;
  return !x ? FP_ILOGB0 : __builtin_isinf(x) ? INT_MAX : (int)logb(x);
}
int ilogbf(float x) { return ilogb(x); }

double nan(const char *payload) {
  if (*payload) __refuse(THIS_ARGUMENT);
  return NAN;
}
float nanf(const char *payload) { return nan(payload); }

// The floats of one sign are in the order of their bits.
#define NEXT_AFTER(real, integer, smallest)          \
  if (x != x || y != y) return x + y;                \
  if (x == y) return y;                              \
  if (!x) return y < 0 ? -smallest : smallest;       \
  union { real number; integer bits; } next = {x};   \
  next.bits += (x < y) == (x > 0) ? 1 : -1;          \
  return next.number
double nextafter(double x, double y) { NEXT_AFTER(double, int64_t, __DBL_DENORM_MIN__); }
float nextafterf(float x, float y) { NEXT_AFTER(float, int32_t, __FLT_DENORM_MIN__); }

void sincos(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
void sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }
