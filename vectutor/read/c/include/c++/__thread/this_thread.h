// In place of libc++'s, whose sleep_for computes in long double.
#pragma once
#pragma GCC system_header

#include <__chrono/system_clock.h>

_LIBCPP_BEGIN_NAMESPACE_STD
namespace this_thread {

template <class _Count, class _Period>
void sleep_for(const chrono::duration<_Count, _Period> &__time) {
  long __nanoseconds = chrono::duration_cast<chrono::nanoseconds>(__time).count();
  timespec __span = {__nanoseconds / 1000000000, __nanoseconds % 1000000000};
  if (__nanoseconds > 0) nanosleep(&__span, nullptr);
}
template <class _Clock, class _Duration>
void sleep_until(const chrono::time_point<_Clock, _Duration> &__then) {
  this_thread::sleep_for(__then - _Clock::now());
}
inline void yield() noexcept {}

} // namespace this_thread
_LIBCPP_END_NAMESPACE_STD
