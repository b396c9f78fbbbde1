#include <iomanip>
#include <iostream>
#include <sstream>

int main() {
  std::ostringstream out;
  out << std::setw(5) << 12 << ',' << std::fixed << std::setprecision(1) << 2.25;
  std::cout << out.str() << ' ' << out.tellp() << '\n';

  std::istringstream in(" -12 3.5e1 word x ff 99999999999");
  int n, mask, large;
  double x;
  std::string word;
  char c;
  in >> n >> x >> word >> c >> std::hex >> mask >> std::dec;
  std::cout << n << ' ' << x << ' ' << word << c << mask << in.good();
  in >> large;
  std::cout << ' ' << large << ' ' << in.fail() << in.eof() << '\n';

  std::stringstream both;
  both << "a,b,,c";
  for (std::string field; getline(both, field, ',');) std::cout << '[' << field << ']';
  both.clear();
  both.str("1 2 z");
  while (both >> n) std::cout << n;
  std::cout << ' ' << n << both.eof() << '\n';
}
