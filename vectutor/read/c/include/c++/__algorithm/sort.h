// std::sort, leaving equal keys in the order that libstdc++ does: Musser's introsort.
#pragma once
#pragma GCC system_header

#include <__algorithm/partial_sort.h>

// libc++'s other algorithms use the rest of its file.
#define sort __libcpp_sort
#define __sort_impl __libcpp_sort_impl
#include_next <__algorithm/sort.h>
#undef sort
#undef __sort_impl

_LIBCPP_BEGIN_NAMESPACE_STD

template <class _It, class _Less>
_LIBCPP_CONSTEXPR_SINCE_CXX20 _It __median(_It __a, _It __b, _It __c, _Less &__before) {
  if (__before(*__a, *__b)) return __before(*__b, *__c) ? __b : __before(*__a, *__c) ? __c : __a;
  return __before(*__a, *__c) ? __a : __before(*__b, *__c) ? __c : __b;
}

// Quicksort, down to runs of 16. Past its depth it is heapsort.
template <class _Policy, class _It, class _Less>
_LIBCPP_CONSTEXPR_SINCE_CXX20 void __sort_roughly(_It __first, _It __last, int __depth,
                                                  _Less &__before) {
  while (__last - __first > 16) {
    if (!__depth--) return (void)std::__partial_sort<_Policy>(__first, __last, __last, __before);
    _It __low = __first + 1, __high = __last, __middle = __first + (__last - __first) / 2;
    _IterOps<_Policy>::iter_swap(__first, std::__median(__low, __middle, __last - 1, __before));
    for (;; ++__low) {
      while (__before(*__low, *__first)) ++__low;
      while (__before(*__first, *--__high)) {}
      if (__low >= __high) break;
      _IterOps<_Policy>::iter_swap(__low, __high);
    }
    std::__sort_roughly<_Policy>(__low, __last, __depth, __before);
    __last = __low;
  }
}

template <class _Policy, class _It, class _Less>
_VECTUTOR_APART _LIBCPP_CONSTEXPR_SINCE_CXX20 void __sort_impl(_It __first, _It __last,
                                                               _Less &__before) {
  if (__first == __last) return;
  std::__sort_roughly<_Policy>(__first, __last, 2 * (63 - __builtin_clzl(__last - __first)),
                               __before);
  std::__insertion_sort<_Policy, _Less &>(__first, __last, __before);
}

template <class _It, class _Less = __less<>>
_LIBCPP_CONSTEXPR_SINCE_CXX20 void sort(_It __first, _It __last, _Less __before = _Less()) {
  std::__sort_impl<_ClassicAlgPolicy>(__first, __last, __before);
}

_LIBCPP_END_NAMESPACE_STD
