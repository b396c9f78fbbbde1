// The generators give glibc's very numbers.

// random(): each word is the sum of those 3 and 31 before it.
enum { WORDS = 31, LAG = 3, DISCARDED = 310 };
static uint32_t words[WORDS];
static int oldest = -1;

HELPER uint32_t next_word(void) {
  int at = oldest;
  oldest = (at + 1) % WORDS;
  return words[(at + LAG) % WORDS] += words[at];
}

void srandom(unsigned seed) {
  int32_t word = words[0] = seed ? seed : 1;
  for (int i = 1; i < WORDS; i++) {
    word = 16807l * word % INT32_MAX;
    words[i] = word += word < 0 ? INT32_MAX : 0;
  }
  oldest = 0;
  for (int i = 0; i < DISCARDED; i++) next_word();
}

long random(void) {
  if (oldest < 0) srandom(1);
  return next_word() >> 1;
}

void srand(unsigned seed) { srandom(seed); }
int rand(void) { return random(); }

// Three steps of the C standard's example generator, which give 11, 10 and 10 bits.
int rand_r(unsigned *seed) {
  int bits = 0;
  for (int i = 0; i < 3; i++) {
    *seed = *seed * 1103515245 + 12345;
    bits = bits << 10 | (*seed >> 16) % (i ? 1024 : 2048);
  }
  return bits;
}

// POSIX's generator of 48 bits.
static uint64_t state48;
HELPER uint64_t next48(void) { return state48 = (state48 * 0x5DEECE66D + 0xB) % (1ul << 48); }
void srand48(long seed) { state48 = (uint64_t)(uint32_t)seed << 16 | 0x330E; }
double drand48(void) { return next48() * 0x1p-48; }
long lrand48(void) { return next48() >> 17; }
long mrand48(void) { return (int32_t)(next48() >> 16); }
