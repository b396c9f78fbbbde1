// What a program may ask of its machine. The answers are the target's, and there is one core.

long sysconf(int name) {
  switch (name) {
    case _SC_NPROCESSORS_CONF:
    case _SC_NPROCESSORS_ONLN: return 1;
    case _SC_PAGESIZE: return 4096;
    case _SC_LEVEL1_DCACHE_LINESIZE: return 64;
    case _SC_CLK_TCK: return 100;
  }
  __refuse(THIS_ARGUMENT);
}
int getpagesize(void) { return 4096; }
pid_t getpid(void) { return 1000; }

#ifdef __x86_64__
#include <cpuid.h>

#ifdef __AVX512F__
#define WITH_AVX512(bits) (bits)
#else
#define WITH_AVX512(bits) 0
#endif

// __builtin_cpu_supports tests these bits. They are numbered on from one variable to the next.
#define BIT(n) (1u << (n) % 32)
#define BITS(first, last) (BIT(last) - BIT(first) + BIT(last))
const struct { unsigned vendor, type, subtype, features; } __cpu_model = {
    .vendor = 1,
    .features = BITS(0, 10) /* cmov to avx2 */ | BIT(14) /* fma */ |
                BITS(16, 19) /* bmi to pclmul */ |
                WITH_AVX512(BIT(15) | BITS(20, 23) | BITS(26, 27) | BITS(30, 31)) /* f to vbmi2 */,
};
const unsigned __cpu_features2[] = {
    BIT(40) /* adx */ | BIT(49) /* f16c */ | BITS(57, 58) /* lzcnt, movbe */ |
        WITH_AVX512(BITS(32, 36)) /* gfni to bf16 */,
    BITS(69, 70) /* rdrnd, rdseed */ | BIT(81) /* xsave */ | BIT(95) /* x86-64 */ |
        WITH_AVX512(BIT(74) /* sha */ | BIT(78) /* vaes */ | BITS(93, 94) /* avxvnni, fp16 */),
    BITS(96, 97) /* x86-64-v2, v3 */ | WITH_AVX512(BIT(98)),
};
void __cpu_indicator_init(void) {}

// XCR0: the registers that the operating system saves.
uint64_t __enabled_registers(void) { return 0x7 | WITH_AVX512(0xE0); }
uint64_t __xgetbv(int which) { return __enabled_registers(); }

// eax, ebx, ecx and edx, for each leaf that is not all 0.
static const unsigned vendor[] = {7, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx};
static const unsigned basic[] = {
    0, 0,
    bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_SSE41 | bit_SSE42 | bit_MOVBE | bit_POPCNT |
        bit_AES | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C | bit_RDRND,
    bit_FPU | bit_TSC | bit_CMOV | bit_MMX | bit_FXSR | bit_SSE | bit_SSE2};
static const unsigned later[][4] = {
    {WITH_AVX512(1),
     bit_BMI | bit_AVX2 | bit_BMI2 | bit_RDSEED | bit_ADX |
         WITH_AVX512(bit_AVX512F | bit_AVX512DQ | bit_AVX512IFMA | bit_AVX512CD | bit_SHA |
                     bit_AVX512BW | bit_AVX512VL),
     WITH_AVX512(bit_AVX512VBMI | bit_AVX512VBMI2 | bit_GFNI | bit_VAES | bit_VPCLMULQDQ |
                 bit_AVX512VNNI | bit_AVX512BITALG | bit_AVX512VPOPCNTDQ),
     WITH_AVX512(bit_AVX512FP16)},
    {WITH_AVX512(bit_AVXVNNI | bit_AVX512BF16)}};
static const unsigned extended[][4] = {{0x80000004}, {0, 0, bit_LZCNT, bit_LM}};
static const char brand[48] = "vectutor's model of a CPU";

uint64_t __cpuid_word(uint64_t leaf, uint64_t subleaf, uint64_t word) {
  if (leaf < 2) return (leaf ? basic : vendor)[word];
  if (leaf == 7) return subleaf < 2 ? later[subleaf][word] : 0;
  leaf -= 0x80000000;
  if (leaf < 2) return extended[leaf][word];
  return leaf < 5 ? ((const unsigned *)brand)[4 * (leaf - 2) + word] : 0;
}

struct cycles_and_core { uint64_t cycles; uint32_t core; };
uint64_t __read_cycles(void);
struct cycles_and_core __read_cycles_and_core(void) {
  return (struct cycles_and_core){__read_cycles(), 0};
}
#endif
