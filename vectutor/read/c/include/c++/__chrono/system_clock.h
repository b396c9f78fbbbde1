// The clocks, over C's. As in libstdc++, all count nanoseconds, and high_resolution_clock is
// system_clock.
#pragma once
#pragma GCC system_header

#include <__chrono/duration.h>
#include <__chrono/time_point.h>
#include <cstdint>
#include <ctime>

_LIBCPP_BEGIN_NAMESPACE_STD
namespace chrono {

template <class _Clock, clockid_t _Id> struct __clock {
  using duration = nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = chrono::time_point<_Clock, duration>;
  static inline constexpr bool is_steady = _Id == CLOCK_MONOTONIC;

  _VECTUTOR_APART static time_point now() noexcept {
    timespec __now;
    clock_gettime(_Id, &__now);
    return time_point(duration(__now.tv_sec * 1000000000 + __now.tv_nsec));
  }
};

struct steady_clock : __clock<steady_clock, CLOCK_MONOTONIC> {};

struct system_clock : __clock<system_clock, CLOCK_REALTIME> {
  static time_t to_time_t(const time_point &__point) noexcept {
    return duration_cast<seconds>(__point.time_since_epoch()).count();
  }
  static time_point from_time_t(time_t __time) noexcept { return time_point(seconds(__time)); }
};

using high_resolution_clock = system_clock;

#if _LIBCPP_STD_VER >= 20
template <class _Duration> using sys_time = time_point<system_clock, _Duration>;
using sys_seconds = sys_time<seconds>;
using sys_days = sys_time<days>;
#endif

} // namespace chrono
_LIBCPP_END_NAMESPACE_STD
