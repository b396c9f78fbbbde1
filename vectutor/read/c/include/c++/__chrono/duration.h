// libc++'s, but counting in long, as libstdc++ does. Programs pass a count to std::min beside one.
#pragma once
#pragma GCC system_header

#define nanoseconds __libcpp_nanoseconds
#define microseconds __libcpp_microseconds
#define milliseconds __libcpp_milliseconds
#define seconds __libcpp_seconds
#include_next <__chrono/duration.h>
#undef nanoseconds
#undef microseconds
#undef milliseconds
#undef seconds

_LIBCPP_BEGIN_NAMESPACE_STD
namespace chrono {

using nanoseconds = duration<long, nano>;
using microseconds = duration<long, micro>;
using milliseconds = duration<long, milli>;
using seconds = duration<long>;

} // namespace chrono
_LIBCPP_END_NAMESPACE_STD
