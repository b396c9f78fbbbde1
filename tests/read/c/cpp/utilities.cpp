#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <new>
#include <sstream>
#include <vector>

int main() {
  using namespace std::chrono;
  std::cout << 5ns << ' ' << duration_cast<microseconds>(2500ns) << std::setw(7) << 12ms << ' '
            << std::fixed << duration<double>(1500ms) << ' ' << 2min << 3h << '\n';

  std::vector<int> v = {3, -1, 2, -1}, copy(v, v.get_allocator());
  std::cout << std::find(v.begin(), v.end(), 2) - v.begin()
            << (std::find(v.begin(), v.end(), 9) == v.end()) << std::erase(v, -1) << '\n';
  std::stable_sort(copy.begin(), copy.end(), [](int a, int b) { return a > b; });
  int *zeros = new (std::nothrow) int[2]();
  std::cout << copy[1] << zeros[1] << std::to_string(1.5L) << '\n';
  delete[] zeros;

  std::string word;
  int n;
  std::istringstream("lanes 8") >> word >> n;
  std::stringstream text;
  text << word << n;
  std::cout << text.rdbuf()->str() << '\n';
}
