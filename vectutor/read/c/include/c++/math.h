// <cmath>, with its overloads in the global namespace too. Read from there, it is without them.
#pragma GCC system_header

#ifdef _VECTUTOR_IN_CMATH
#define __math __tags
#include_next <math.h>
#undef __math
#else
extern "C++" {
#include <cmath>
#include <stdlib.h>
_VECTUTOR_EACH_OVERLOADED(_VECTUTOR_OVERLOADS)
}
#endif
