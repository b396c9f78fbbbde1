#include <bits/stdc++.h>
using namespace std;

int main() {
  map<string, int> counts;
  for (const char *word : {"b", "a", "b"}) counts[word]++;
  for (auto [word, count] : counts) cout << word << count << ' ';
  unordered_map<int, int> squares;
  for (int i = 0; i < 5; i++) squares[i] = i * i;
  priority_queue<int> heap;
  for (int x : {2, 9, 4}) heap.push(x);
  set<int> sorted = {3, 1, 3};
  optional<pair<int, char>> maybe = make_pair(1, 'x');
  cout << squares.at(4) << ' ' << heap.top() << sorted.size() << maybe->second << __gcd(12, 18)
       << '\n';
  cout << complex<float>(1, 2) * complex<float>(0, 1) << ' ' << sqrt(2.0f) << ' ' << abs(-2.5)
       << '\n';
  copy(sorted.begin(), sorted.end(), ostream_iterator<int>(cout, ","));

  chrono::system_clock::time_point start = chrono::high_resolution_clock::now();
  chrono::duration<double, milli> taken = chrono::high_resolution_clock::now() - start;
  cout << (taken.count() >= 0) << chrono::duration_cast<chrono::microseconds>(1500ms).count()
       << '\n';
}
