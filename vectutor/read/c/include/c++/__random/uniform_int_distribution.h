// Uniform integers, the same from an engine as libstdc++'s are.
#pragma once
#pragma GCC system_header

#include <cstdint>
#include <limits>

_LIBCPP_BEGIN_NAMESPACE_STD

// A number from 0 to `__most`.
template <class _Engine> _VECTUTOR_APART uint64_t __draw_up_to(uint64_t __most, _Engine &__engine) {
  constexpr uint64_t __least = _Engine::min(), __span = _Engine::max() - __least;
  if (__most == __span) return __engine() - __least;
  if (__most > __span) { // the high digits first, and then the last
    for (;;) {
      uint64_t __high = std::__draw_up_to(__most / (__span + 1), __engine) * (__span + 1);
      uint64_t __low = __engine() - __least;
      if (__low <= __most - __high) return __high + __low;
    }
  }
  uint64_t __count = __most + 1;
  if constexpr (__span == UINT32_MAX || __span == UINT64_MAX) {
    // Lemire, "Fast Random Integer Generation in an Interval": the high half of a product.
    using _Product = __conditional_t<__span == UINT32_MAX, uint64_t, unsigned __int128>;
    for (uint64_t __biased = (__span - __most) % __count;;) {
      _Product __product = _Product(__engine() - __least) * __count;
      if ((uint64_t(__product) & __span) >= __biased) return __product >> 4 * sizeof(_Product);
    }
  } else {
    for (uint64_t __share = __span / __count;;)
      if (uint64_t __drawn = (__engine() - __least) / __share; __drawn < __count) return __drawn;
  }
}

// What the distributions with two parameters share. Each is its own param_type.
template <class _Self, class _Result, class _Parameter = _Result> struct __distribution {
  using result_type = _Result;
  using param_type = _Self;
  _Parameter __a, __b;

  void reset() {}
  _Self param() const { return static_cast<const _Self &>(*this); }
  void param(const _Self &__other) { __a = __other.__a, __b = __other.__b; }
  template <class _Engine> _Result operator()(_Engine &__engine) {
    return (*this)(__engine, *this);
  }
  template <class _Engine> _Result operator()(_Engine &__engine, const __distribution &__with) {
    return static_cast<_Self *>(this)->__draw(__engine, __with.__a, __with.__b);
  }
  __distribution(_Parameter __first, _Parameter __second) : __a(__first), __b(__second) {}
};

template <class _Int = int>
struct uniform_int_distribution : __distribution<uniform_int_distribution<_Int>, _Int> {
  uniform_int_distribution(_Int __a = 0, _Int __b = numeric_limits<_Int>::max())
      : uniform_int_distribution::__distribution(__a, __b) {}
  _Int a() const { return this->__a; }
  _Int b() const { return this->__b; }
  _Int min() const { return a(); }
  _Int max() const { return b(); }
  template <class _Engine> _Int __draw(_Engine &__engine, uint64_t __a, uint64_t __b) {
    return _Int(__a + std::__draw_up_to(__b - __a, __engine));
  }
};

_LIBCPP_END_NAMESPACE_STD
