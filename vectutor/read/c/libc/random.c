// The generators give glibc's very numbers.

// random(): each word is the sum of those 3 and 31 before it.
enum { WORDS = 31, LAG = 3, DISCARDED = 310 };
static uint32_t words[WORDS];
static int oldest = -1;

// Unrolled, the words stay in registers, and this takes a tenth of the steps.
APART static void seed_words(unsigned seed) {
  uint32_t w[WORDS] = {seed ? seed : 1};
  w[1] = (16807l * (int32_t)w[0] % INT32_MAX + INT32_MAX) % INT32_MAX;
#pragma unroll
  for (int i = 2; i < WORDS; i++) w[i] = 16807ul * w[i - 1] % INT32_MAX;
  for (int round = 0; round < DISCARDED / WORDS; round++)
#pragma unroll
    for (int i = 0; i < WORDS; i++) w[(i + LAG) % WORDS] += w[i];
#pragma unroll
  for (int i = 0; i < WORDS; i++) words[i] = w[i];
  oldest = 0;
}

void srandom(unsigned seed) { seed_words(seed); }

long random(void) {
  if (oldest < 0) seed_words(1);
  unsigned at = oldest;
  oldest = (at + 1) % WORDS;
  return (words[(at + LAG) % WORDS] += words[at]) >> 1;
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
