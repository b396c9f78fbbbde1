// Visual C++'s name for the header of every intrinsic, with the keywords that come with such code.
#pragma once
#pragma GCC system_header
#include <x86intrin.h>

#ifndef __forceinline
#define __forceinline __inline__
#endif
#define __popcnt __builtin_popcount
#define __popcnt64 __builtin_popcountll
