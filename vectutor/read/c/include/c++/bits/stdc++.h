// libstdc++'s header of everything.
#pragma once
#pragma GCC system_header

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <bitset>
#include <cassert>
#include <cctype>
#include <cfloat>
#include <chrono>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdarg>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <forward_list>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numbers>
#include <numeric>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <stack>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <valarray>
#include <variant>
#include <vector>

_LIBCPP_BEGIN_NAMESPACE_STD

// Programs that include this header often call two of libstdc++'s own helpers.
template <class _Int> constexpr _Int __gcd(_Int __a, _Int __b) {
  return __b ? std::__gcd(__b, _Int(__a % __b)) : __a;
}
template <class _Int> constexpr _Int __lg(_Int __n) { return 63 - __builtin_clzll(__n); }

_LIBCPP_END_NAMESPACE_STD
