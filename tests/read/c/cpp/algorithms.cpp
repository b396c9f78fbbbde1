#include <algorithm>
#include <array>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
  std::array<int, 40> order;
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [](int a, int b) { return a * 7 % 5 < b * 7 % 5; });
  for (int i : order) printf("%d ", i);

  std::vector<float> v = {1e8f, 1, -1e8f, 3, 0.25f, 5, 1e8f, 7, -1e8f}, squares(v.size());
  printf("\n%g %g\n", std::accumulate(v.begin(), v.end(), 0.f), std::reduce(v.begin(), v.end()));
  std::fill(squares.begin(), squares.end(), 1);
  printf("%g ", std::inner_product(v.begin(), v.end(), squares.begin(), 0.f));
  printf("%g\n", std::transform_reduce(v.begin(), v.end(), squares.begin(), 0.f));
  std::transform(v.begin(), v.end(), squares.begin(), [](float x) { return x * x; });
  std::sort(v.begin(), v.end());
  std::reverse(v.begin(), v.end());
  printf("%g %g %ld ", v[2], *std::min_element(squares.begin(), squares.end()),
         std::count(v.begin(), v.end(), 1e8f));
  v.erase(std::unique(v.begin(), v.end()), v.end());
  printf("%zu %d %d\n", v.size(), std::clamp(9, 0, 5), std::max({1, 4, 2}));
}
