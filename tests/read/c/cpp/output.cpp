#include <bitset>
#include <iomanip>
#include <iostream>
using namespace std;

struct Point {
  float x, y;
};
ostream &operator<<(ostream &out, const Point &p) {
  return out << '(' << p.x << ", " << p.y << ')';
}
ostream &tab(ostream &out) { return out << '\t'; }
enum Colour { red, green };

int main() {
  ios_base::sync_with_stdio(false);
  cin.tie(nullptr);
  cout << 42 << ' ' << -7L << ' ' << 18446744073709551615ull << ' ' << (short)-3 << endl;
  cout << uint8_t(65) << int8_t(66) << +uint8_t(67) << green << true << " é\n";
  cout << 1.0f / 3 << ' ' << 1e6 << ' ' << 123456.0 << ' ' << 1e-5 << ' ' << -0.0 << ' '
       << 1e308 * 10 << '\n';
  cout << Point{1.5f, -2} << tab << string("text") << flush << (void *)0 << '\n';
  ios saved(nullptr);
  saved.copyfmt(cout);
  cout << fixed << setprecision(2) << 3.14159 << ' ' << 2.5f << ' ' << 1e20 << ' ' << 7 << '\n';
  cout << scientific << 12345.678 << uppercase << ' ' << 0.00012 << ' ' << hexfloat << 0.75 << '\n';
  cout << defaultfloat << nouppercase << setprecision(0) << 25.5 << setprecision(10) << ' ' << 0.1f
       << '\n';
  cout.copyfmt(saved);
  cout << showpos << 1 << 1u << 1.5 << noshowpos << showpoint << ' ' << 2.0 << noshowpoint << '\n';
  cout << hex << 255 << ' ' << -1 << ' ' << (short)-1 << ' ' << -1L << showbase << ' ' << 255 << ' '
       << 0;
  cout << uppercase << ' ' << 255 << oct << ' ' << 8 << dec << noshowbase << ' ' << 255 << '\n';
  cout << setw(6) << 42 << '|' << 42 << '|' << left << setw(6) << "ab" << '|' << setw(1) << 1234
       << '|';
  cout << right << setfill('0') << setw(4) << 'x' << '|' << internal << setw(6) << -42 << '|';
  cout << hex << showbase << setw(8) << 171 << dec << '|' << setfill('.') << setw(7) << string("s")
       << '\n';
  cout << boolalpha << (1 < 2) << ' ' << setw(7) << false << ' ' << bitset<12>(0xa5) << '\n';
  cout.precision(3);
  cout.setf(ios::fixed, ios::floatfield);
  cout << 2.0 / 3 << setiosflags(ios::showpos) << 1 << resetiosflags(ios::showpos) << 1;
  cout.put('!').write("abc", 2) << endl;
}
