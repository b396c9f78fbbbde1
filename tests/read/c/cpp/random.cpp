#include <algorithm>
#include <cstdio>
#include <random>

template <class Engine> void draw(Engine engine) {
  std::uniform_int_distribution<> die(1, 6), any;
  std::uniform_int_distribution<long> wide(-5000000000, 5000000000);
  std::uniform_real_distribution<float> real(-1, 1);
  std::normal_distribution<double> normal(10, 2);
  for (int i = 0; i < 3; i++) {
    printf("%d ", die(engine));
    printf("%d ", any(engine));
    printf("%ld ", wide(engine));
    printf("%.9g ", real(engine));
    printf("%.17g ", std::uniform_real_distribution<>()(engine));
    printf("%.12g ", normal(engine));
    printf("%.6g ", std::exponential_distribution<float>(2)(engine));
    printf("%d\n", std::bernoulli_distribution(0.4)(engine));
  }
  for (int n : {6, 7}) {
    char letters[] = "abcdefg";
    std::shuffle(letters, letters + n, engine);
    puts(letters);
  }
}

int main() {
  draw(std::default_random_engine());
  draw(std::mt19937(42));
  draw(std::mt19937_64(7));
  char letters[] = "abcdefg";
  std::random_shuffle(letters, letters + 7);
  puts(letters);
}
