// std::reduce and std::transform_reduce. Floats show how they associate: in libstdc++, by fours.
#pragma once
#pragma GCC system_header

#include <__functional/operations.h>
#include <__iterator/iterator_traits.h>
#include <__utility/move.h>

#if _LIBCPP_STD_VER >= 17
_LIBCPP_BEGIN_NAMESPACE_STD

// `__term` takes one element of each range.
template <class _Tp, class _Op, class _Term, class _It, class... _Others>
constexpr _Tp __reduce(_Tp __sum, _Op __op, _Term __term, _It __last, _It __first,
                       _Others... __others) {
  if constexpr ((__has_random_access_iterator_category<_It>::value && ... &&
                 __has_random_access_iterator_category<_Others>::value)) {
    for (; __last - __first >= 4; __first += 4, ((__others += 4), ...)) {
      _Tp __low = __op(__term(__first[0], __others[0]...), __term(__first[1], __others[1]...));
      _Tp __high = __op(__term(__first[2], __others[2]...), __term(__first[3], __others[3]...));
      __sum = __op(__sum, _Tp(__op(__low, __high)));
    }
  }
  for (; __first != __last; ++__first, (++__others, ...))
    __sum = __op(__sum, __term(*__first, *__others...));
  return __sum;
}

template <class _It, class _Tp = typename iterator_traits<_It>::value_type, class _Op = plus<>>
constexpr _Tp reduce(_It __first, _It __last, _Tp __init = _Tp(), _Op __op = _Op()) {
  return std::__reduce(std::move(__init), __op, [](auto &&__x) { return __x; }, __last, __first);
}

template <class _It, class _Tp, class _Op, class _Term>
constexpr _Tp transform_reduce(_It __first, _It __last, _Tp __init, _Op __op, _Term __term) {
  return std::__reduce(std::move(__init), __op, __term, __last, __first);
}

template <class _It, class _Other, class _Tp, class _Op, class _Term>
constexpr _Tp transform_reduce(_It __first, _It __last, _Other __other, _Tp __init, _Op __op,
                               _Term __term) {
  return std::__reduce(std::move(__init), __op, __term, __last, __first, __other);
}

template <class _It, class _Other, class _Tp>
constexpr _Tp transform_reduce(_It __first, _It __last, _Other __other, _Tp __init) {
  return std::__reduce(std::move(__init), plus<>(), multiplies<>(), __last, __first, __other);
}

_LIBCPP_END_NAMESPACE_STD
#endif
