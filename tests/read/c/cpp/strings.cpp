#include <cstring>
#include <iostream>
#include <string>

int main() {
  std::string s = "lanes";
  s += " of a register that is long";
  std::string t = "<" + s.substr(0, 5) + ">" + std::string(3, '-') + std::to_string(-42);
  std::cout << t << ' ' << s.size() << ' ' << s.find("reg") << ' ' << (t < s) << (s == "x") << '\n';
  s.insert(0, "8 ").erase(7);
  for (char &c : s) c = std::toupper(c);
  std::cout << s << std::strlen(s.c_str()) << ' ' << std::to_string(1.5f) << '\n';
  std::cout << std::stoi("  12px") + 1 << ' ' << std::stod("2.5") * 2 << ' '
            << std::stoul("ff", nullptr, 16) << '\n';
}
