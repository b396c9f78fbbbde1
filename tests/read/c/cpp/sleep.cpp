#include <chrono>
#include <cstdio>
#include <thread>

int main() {
  using namespace std::chrono;
  auto start = steady_clock::now();
  std::this_thread::sleep_for(2ms);
  std::this_thread::sleep_for(duration<double>(-1));
  std::this_thread::yield();
  printf("%d", steady_clock::now() - start >= 2ms);
  std::this_thread::sleep_until(start + 9ms);
  printf("%d\n", steady_clock::now() - start >= 9ms);
}
