// <cstdlib>, with its overloads in the global namespace too. Read from there, it is without them.
#pragma GCC system_header

#ifdef _VECTUTOR_IN_CSTDLIB
#define __math __tags
#include_next <stdlib.h>
#undef __math
#else
extern "C++" {
#include <cstdlib>
using std::__math::abs;
}
#endif
