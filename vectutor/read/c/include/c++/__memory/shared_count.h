// libc++'s, and the functions that it leaves to its compiled library. Each count is one short.
#pragma once
#pragma GCC system_header

#include_next <__memory/shared_count.h>

_LIBCPP_BEGIN_NAMESPACE_STD

inline __shared_count::~__shared_count() {}
inline __shared_weak_count::~__shared_weak_count() {}
inline const void *__shared_weak_count::__get_deleter(const type_info &) const noexcept {
  return nullptr;
}
inline void __shared_weak_count::__release_weak() noexcept {
  if (--__shared_weak_owners_ < 0) __on_zero_shared_weak();
}
inline __shared_weak_count *__shared_weak_count::lock() noexcept {
  return __shared_owners_ < 0 ? nullptr : (++__shared_owners_, this);
}

_LIBCPP_END_NAMESPACE_STD
