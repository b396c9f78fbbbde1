#include <atomic>
#include <fstream>
#include <iomanip>
#include <iostream>

struct Farewell {
  ~Farewell() { std::cout << "bye\n"; }
} farewell;

int next() {
  static int count = std::cout.good() + 4;
  return count++;
}

int main() {
  std::atomic<int> total(next());
  total += next();
  unsigned __int128 product = (unsigned __int128)0x9e3779b97f4a7c15 * total;
  std::ofstream table("/dev/null");
  table << "dropped" << std::endl;
  std::cout << total << ' ' << uint64_t(product >> 64) << ' ' << table.good() << ' ';
  std::cout << std::quoted("a\"b") << '\n';
}
