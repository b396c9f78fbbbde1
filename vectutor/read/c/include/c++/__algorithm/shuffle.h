// Fisher and Yates's shuffle, from the front, drawing the numbers that libstdc++ draws.
#pragma once
#pragma GCC system_header

#include <__algorithm/iterator_operations.h>
#include <__random/uniform_int_distribution.h>
#include <cstdlib>

_LIBCPP_BEGIN_NAMESPACE_STD

template <class _Policy, class _It, class _Engine>
_VECTUTOR_APART _It __shuffle(_It __first, _It __last, _Engine &&__engine) {
  uint64_t __n = __last - __first, __i = 1;
  auto __place = [&](uint64_t __at) {
    _IterOps<_Policy>::iter_swap(__first + __i++, __first + __at);
  };
  bool __in_pairs = __n && uint64_t(__engine.max() - __engine.min()) / __n >= __n;
  while (__i < __n) {
    if (__in_pairs && (__n - __i) % 2 == 0) { // one draw gives two places
      uint64_t __second = __i + 2, __both = std::__draw_up_to((__i + 1) * __second - 1, __engine);
      __place(__both / __second);
      __place(__both % __second);
    } else {
      __place(std::__draw_up_to(__i, __engine));
    }
  }
  return __last;
}

template <class _It, class _Engine> void shuffle(_It __first, _It __last, _Engine &&__engine) {
  std::__shuffle<_ClassicAlgPolicy>(__first, __last, __engine);
}

template <class _It, class _Below> void random_shuffle(_It __first, _It __last, _Below &&__below) {
  for (ptrdiff_t __i = 1; __i < __last - __first; __i++)
    std::iter_swap(__first + __i, __first + __below(__i + 1));
}

template <class _It> void random_shuffle(_It __first, _It __last) {
  std::random_shuffle(__first, __last, [](ptrdiff_t __n) { return std::rand() % __n; });
}

_LIBCPP_END_NAMESPACE_STD
