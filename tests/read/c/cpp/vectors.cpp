#include <cstdio>
#include <string>
#include <vector>

template <class V> void show(const V &v) {
  for (auto x : v) printf("%g ", double(x));
  printf("(%zu of %zu)\n", v.size(), v.capacity());
}

struct Noisy {
  int id;
  Noisy(int id) : id(id) {}
  Noisy(const Noisy &other) : id(other.id) { printf("copy%d ", id); }
  ~Noisy() { printf("end%d ", id); }
};

std::vector<short> table = {3, 1, 2};

int main() {
  std::vector<float> a(3), b(2, 1.5f), none;
  a.push_back(7);
  show(a);
  a.resize(7, a[3]);
  show(a);
  a.insert(a.begin() + 1, b.begin(), b.end());
  a.erase(a.end() - 2);
  a.insert(a.begin(), a.back());
  show(a);
  b = a;
  b.pop_back();
  b.shrink_to_fit();
  show(b);
  a.assign(2, 9);
  a.swap(none);
  show(a), show(none), show(table);
  show(std::vector<int>(b.rbegin(), b.rend()));
  printf("%d %d %g\n", a == none, a < none, b.at(2));

  std::vector<std::vector<int>> rows(2, std::vector<int>(3, 4));
  rows.emplace_back(1);
  rows[1][2] = 5;
  for (const auto &row : rows) show(row);

  std::vector<bool> flags(70);
  flags[65] = true;
  printf("%d%d\n", bool(flags[64]), bool(flags[65]));
  std::vector<Noisy> noisy;
  noisy.emplace_back(1);
  noisy.emplace_back(2);
}
