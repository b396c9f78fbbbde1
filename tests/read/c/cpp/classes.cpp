#include <cassert>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>

struct Shape {
  virtual ~Shape() { puts("gone"); }
  virtual float area() const = 0;
};

template <int Sides> struct Tile : Shape {
  static int made;
  float side;
  explicit Tile(float side) : side(side) {
    if (side < 0) throw std::invalid_argument("a side is negative");
    made++;
  }
  float area() const override { return Sides * side; }
};
template <int Sides> int Tile<Sides>::made = 0;

int twice(int x) { return 2 * x; }

int main() try {
  std::unique_ptr<Shape> one = std::make_unique<Tile<3>>(2);
  std::shared_ptr<Shape> two = std::make_shared<Tile<4>>(2), same = two;
  std::weak_ptr<Shape> weak = two;
  printf("%g %g %ld %d\n", one->area(), weak.lock()->area(), same.use_count() > 1 ? 2L : 1L,
         Tile<3>::made);
  two.reset(), same.reset();
  assert(weak.expired());

  auto block = std::make_unique<int[]>(4);
  int calls = 0;
  std::function<int(int)> f = twice, g = [&](int x) { return x + ++calls + block[3]; };
  printf("%d\n", f(g(g(1))));
  printf("%d\n", std::bind(std::minus<int>(), 10, std::placeholders::_1)(3));
} catch (const std::exception &error) {
  puts(error.what());
}
