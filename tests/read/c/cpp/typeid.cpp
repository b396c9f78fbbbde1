#include <cstdint>
#include <cstdio>
#include <typeinfo>

struct Pixel {};

template <class T> void describe() {
  printf("%s %d\n", typeid(T).name(), typeid(T) == typeid(float));
}

int main() {
  describe<Pixel>();
  describe<float>();
  describe<double>();
  describe<int8_t>();
  describe<uint16_t>();
  describe<int64_t>();
}
