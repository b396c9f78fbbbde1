// std::vector, growing as libstdc++'s does. Unoptimised, libc++'s takes many steps an element, even
// to destroy floats. vector<bool> and the comparisons are still libc++'s.
#pragma once
#pragma GCC system_header

#include <__algorithm/copy.h>
#include <__algorithm/fill_n.h>
#include <__algorithm/max.h>
#include <__algorithm/min.h>
#include <__algorithm/move.h>
#include <__algorithm/rotate.h>
#include <__fwd/vector.h>
#include <__iterator/distance.h>
#include <__iterator/reverse_iterator.h>
#include <__iterator/wrap_iter.h>
#include <__memory/allocator.h>
#include <__memory/allocator_traits.h>
#include <__memory/swap_allocator.h>
#include <__new/placement_new_delete.h>
#include <__utility/swap.h>
#include <initializer_list>
#include <limits>
#include <stdexcept>

_LIBCPP_BEGIN_NAMESPACE_STD

template <class _Tp, class _Alloc> class vector {
  using _Traits = allocator_traits<_Alloc>;
  template <class _It> using _IfIterator = __enable_if_t<__has_input_iterator_category<_It>::value>;
  // Any other allocator may have a `construct` of its own.
  static constexpr bool __is_usual = __is_same(_Alloc, allocator<_Tp>);
  static constexpr bool __is_bytes() { return __is_usual && __is_trivial(_Tp); }

  _Tp *__first = nullptr;
  size_t __size = 0, __capacity = 0;
  [[no_unique_address]] _Alloc __allocator;

public:
  using value_type = _Tp;
  using allocator_type = _Alloc;
  using size_type = size_t;
  using difference_type = ptrdiff_t;
  using reference = _Tp &;
  using const_reference = const _Tp &;
  using pointer = _Tp *;
  using const_pointer = const _Tp *;
  using iterator = __wrap_iter<_Tp *>;
  using const_iterator = __wrap_iter<const _Tp *>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;

  constexpr vector() noexcept : __allocator() {}
  explicit vector(const _Alloc &__a) noexcept : __allocator(__a) {}
  explicit vector(size_t __n, const _Alloc &__a = _Alloc()) : __allocator(__a) {
    __allocate(__n);
    __append(__n);
  }
  vector(size_t __n, const _Tp &__value, const _Alloc &__a = _Alloc()) : __allocator(__a) {
    __allocate(__n);
    __append(__n, __value);
  }
  template <class _It, class = _IfIterator<_It>>
  vector(_It __from, _It __to, const _Alloc &__a = _Alloc()) : __allocator(__a) {
    __allocate(__known_length(__from, __to));
    __append_range(__from, __to);
  }
  vector(initializer_list<_Tp> __list, const _Alloc &__a = _Alloc())
      : vector(__list.begin(), __list.end(), __a) {}
  vector(const vector &__other)
      : vector(__other.data(), __other.data() + __other.__size,
               _Traits::select_on_container_copy_construction(__other.__allocator)) {}
  vector(const vector &__other, const _Alloc &__a) : vector(__other.begin(), __other.end(), __a) {}
  vector(vector &&__other) noexcept : __allocator(__other.__allocator) { __take(__other); }
  ~vector() { __free(); }

  vector &operator=(const vector &__other) {
    if (this != &__other) assign(__other.data(), __other.data() + __other.__size);
    return *this;
  }
  vector &operator=(vector &&__other) noexcept {
    vector __taken(std::move(__other)); // it may be an element of this one
    swap(__taken);
    return *this;
  }
  vector &operator=(initializer_list<_Tp> __list) { return assign(__list), *this; }
  void assign(initializer_list<_Tp> __list) { assign(__list.begin(), __list.end()); }
  void assign(size_t __n, const _Tp &__value) {
    _Tp __copy(__value);
    clear();
    reserve(__n);
    __append(__n, __copy);
  }
  template <class _It, class = _IfIterator<_It>> void assign(_It __from, _It __to) {
    size_t __n = __known_length(__from, __to);
    if (__n && __n <= __size) return __truncate(std::copy(__from, __to, __first) - __first);
    clear();
    reserve(__n);
    __append_range(__from, __to);
  }

  _Alloc get_allocator() const noexcept { return __allocator; }
  size_t size() const noexcept { return __size; }
  size_t capacity() const noexcept { return __capacity; }
  size_t max_size() const noexcept { return __PTRDIFF_MAX__ / sizeof(_Tp); }
  bool empty() const noexcept { return !__size; }

  _Tp *data() noexcept { return __first; }
  const _Tp *data() const noexcept { return __first; }
  _Tp &operator[](size_t __i) noexcept { return __first[__i]; }
  const _Tp &operator[](size_t __i) const noexcept { return __first[__i]; }
  _Tp &at(size_t __i) { return __first[__checked(__i)]; }
  const _Tp &at(size_t __i) const { return __first[__checked(__i)]; }
  _Tp &front() noexcept { return *__first; }
  const _Tp &front() const noexcept { return *__first; }
  _Tp &back() noexcept { return __first[__size - 1]; }
  const _Tp &back() const noexcept { return __first[__size - 1]; }

  iterator begin() noexcept { return iterator(__first); }
  iterator end() noexcept { return iterator(__first + __size); }
  const_iterator begin() const noexcept { return const_iterator(__first); }
  const_iterator end() const noexcept { return const_iterator(__first + __size); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator rbegin() const noexcept { return const_reverse_iterator(end()); }
  const_reverse_iterator rend() const noexcept { return const_reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return rbegin(); }
  const_reverse_iterator crend() const noexcept { return rend(); }

  void reserve(size_t __n) {
    if (__n > __capacity) __move_to(__block(__n), __n);
  }
  void shrink_to_fit() {
    if (__size < __capacity) __move_to(__block(__size), __size);
  }
  void resize(size_t __n) { __resize(__n); }
  void resize(size_t __n, const _Tp &__value) { __resize(__n, _Tp(__value)); }
  void clear() noexcept { __truncate(0); }
  void pop_back() noexcept { __truncate(__size - 1); }
  void push_back(const _Tp &__value) { emplace_back(__value); }
  void push_back(_Tp &&__value) { emplace_back(std::move(__value)); }

  template <class... _Args> _Tp &emplace_back(_Args &&...__args) {
    // The arguments may be in the old block, so that goes last.
    size_t __room = __size < __capacity ? 0 : __grown(1);
    _Tp *__into = __room ? __block(__room) : __first;
    __construct(__into + __size, std::forward<_Args>(__args)...);
    if (__room) __move_to(__into, __room);
    return __into[__size++];
  }

  template <class... _Args> iterator emplace(const_iterator __at, _Args &&...__args) {
    size_t __index = __at - cbegin();
    emplace_back(std::forward<_Args>(__args)...);
    return __bring_forward(__size - 1, __index);
  }
  iterator insert(const_iterator __at, const _Tp &__value) { return emplace(__at, __value); }
  iterator insert(const_iterator __at, _Tp &&__value) { return emplace(__at, std::move(__value)); }
  iterator insert(const_iterator __at, size_t __n, const _Tp &__value) {
    size_t __index = __at - cbegin();
    resize(__size + __n, __value);
    return __bring_forward(__size - __n, __index);
  }
  iterator insert(const_iterator __at, initializer_list<_Tp> __list) {
    return insert(__at, __list.begin(), __list.end());
  }
  template <class _It, class = _IfIterator<_It>>
  iterator insert(const_iterator __at, _It __from, _It __to) {
    size_t __index = __at - cbegin(), __old = __size;
    vector __added(__from, __to, __allocator); // programs do insert a vector into itself
    if (__size + __added.__size > __capacity) reserve(__grown(__added.__size));
    for (_Tp &__each : __added) emplace_back(std::move(__each));
    return __bring_forward(__old, __index);
  }
  iterator erase(const_iterator __at) { return erase(__at, __at + 1); }
  iterator erase(const_iterator __from, const_iterator __to) {
    iterator __gap = begin() + (__from - cbegin());
    if (__from != __to) __truncate(std::move(__gap + (__to - __from), end(), __gap) - begin());
    return __gap;
  }

  void swap(vector &__other) noexcept {
    vector __mine(std::move(*this));
    __take(__other);
    __other.__take(__mine);
    std::__swap_allocator(__allocator, __other.__allocator);
  }

private:
  size_t __checked(size_t __i) const {
    if (__i >= __size)
      __vectutor_throw("out_of_range: there is no element %ld in a vector of %zu", __i, __size);
    return __i;
  }
  size_t __grown(size_t __more) const { return __size + (__more > __size ? __more : __size); }
  template <class _It> static size_t __known_length(_It __from, _It __to) {
    return __has_forward_iterator_category<_It>::value ? std::distance(__from, __to) : 0;
  }

  // It is inlined into the user's code, where the block gets the name of the vector.
  _Tp *__block(size_t __n) { return __n ? __allocator.allocate(__n) : nullptr; }
  void __allocate(size_t __n) { __first = __block(__n), __capacity = __n; }
  void __free() {
    __truncate(0);
    if (__first) __allocator.deallocate(__first, __capacity);
  }
  void __take(vector &__other) {
    __first = __other.__first, __size = __other.__size, __capacity = __other.__capacity;
    __other.__first = nullptr, __other.__size = __other.__capacity = 0;
  }
  void __move_to(_Tp *__into, size_t __room) {
    size_t __n = __size;
    if constexpr (__is_bytes()) {
      if (__n) __builtin_memcpy(__into, __first, __n * sizeof(_Tp));
    } else {
      for (size_t __i = 0; __i < __n; __i++)
        __construct(__into + __i, std::move_if_noexcept(__first[__i]));
    }
    __free();
    __first = __into, __size = __n, __capacity = __room;
  }

  template <class... _Args> void __construct(_Tp *__at, _Args &&...__args) {
    if constexpr (__is_usual) ::new (static_cast<void *>(__at)) _Tp(std::forward<_Args>(__args)...);
    else _Traits::construct(__allocator, __at, std::forward<_Args>(__args)...);
  }
  // These two have room for what they add.
  template <class... _Value> void __append(size_t __n, const _Value &...__value) {
    _Tp *__next = __first + __size, *__end = __next + __n;
    if constexpr (__is_bytes() && !sizeof...(_Value)) {
      if (__n) __builtin_memset(__next, 0, __n * sizeof(_Tp));
    } else {
      for (; __next != __end; __next++) __construct(__next, __value...);
    }
    __size += __n;
  }
  template <class _It> void __append_range(_It __from, _It __to) {
    if constexpr (!__has_forward_iterator_category<_It>::value) {
      for (; __from != __to; ++__from) emplace_back(*__from);
    } else if constexpr (__is_bytes() && __is_assignable(_Tp &, decltype(*__from))) {
      __size = std::copy(__from, __to, __first + __size) - __first;
    } else {
      for (; __from != __to; ++__from) __construct(__first + __size++, *__from);
    }
  }

  void __truncate(size_t __n) {
    if constexpr (!__is_trivially_destructible(_Tp))
      for (size_t __i = __n; __i < __size; __i++) {
        if constexpr (__is_usual) __first[__i].~_Tp();
        else _Traits::destroy(__allocator, __first + __i);
      }
    __size = __n;
  }
  template <class... _Value> void __resize(size_t __n, const _Value &...__value) {
    if (__n <= __size) return __truncate(__n);
    if (__n > __capacity) reserve(__grown(__n - __size));
    __append(__n - __size, __value...);
  }
  _VECTUTOR_APART iterator __bring_forward(size_t __tail, size_t __index) {
    std::rotate(__first + __index, __first + __tail, __first + __size);
    return begin() + __index;
  }
};

#if _LIBCPP_STD_VER >= 17
template <class _It, class = __enable_if_t<__has_input_iterator_category<_It>::value>>
vector(_It, _It) -> vector<typename iterator_traits<_It>::value_type>;
#endif

_LIBCPP_END_NAMESPACE_STD
