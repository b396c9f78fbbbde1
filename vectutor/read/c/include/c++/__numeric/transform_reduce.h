// In place of libc++'s.
#pragma once
#pragma GCC system_header

#include <__numeric/reduce.h>
