/* Scalar float instructions whose operands the compiler cannot swap. */
#define LANES(v) ((int)(sizeof(v) / sizeof((v)[0])))
#define EACH(v) for (int i = 0; i < LANES(v); i++)
#define TAKE_NAN(lane, ordered) ({ __typeof__(lane) other = (ordered); \
  if (lane != lane && other != other) lane = other; })

#define INSTRUCTION(half, single, twice, kind, a, b, c) ({                                   \
  __typeof__(a) first = (a), second = (b), third = (c);                                      \
  if (sizeof first == 2) __asm__(half : "+" kind(third) : kind(first), kind(second));        \
  else if (sizeof first == 4) __asm__(single : "+" kind(third) : kind(first), kind(second)); \
  else __asm__(twice : "+" kind(third) : kind(first), kind(second));                         \
  third; })

#ifdef __aarch64__
#define BINARY(op, a, b) \
  INSTRUCTION(op " %h0, %h1, %h2", op " %s0, %s1, %s2", op " %d0, %d1, %d2", "w", a, b, 0)
#define ADD(a, b) BINARY("fadd", a, b)
#define SUB(a, b) BINARY("fsub", a, b)
#define MUL(a, b) BINARY("fmul", a, b)
#define NEG(a) INSTRUCTION("fneg %h0, %h1", "fneg %s0, %s1", "fneg %d0, %d1", "w", a, 0, 0)
#define FMA(a, b, c) INSTRUCTION("fmadd %h0, %h1, %h2, %h0", "fmadd %s0, %s1, %s2, %s0", \
                                 "fmadd %d0, %d1, %d2, %d0", "w", a, b, c)
#else
#define ORDERED(op, a, b, c) INSTRUCTION("", op "ss %2, %1, %0", op "sd %2, %1, %0", "x", a, b, c)
#define ADD(a, b) ORDERED("vadd", a, b, 0)
#define MUL(a, b) ORDERED("vmul", a, b, 0)
#define FMA(a, b, c) ORDERED("vfmadd231", a, b, c)
#endif

/* Intel's order for _mm512_reduce_add: add the upper half to the lower, until one lane is left. */
#define SUM_BY_HALVES(v) ({                                              \
  for (int half = LANES(v) / 2; half; half /= 2)                         \
    for (int i = 0; i < half; i++) (v)[i] = ADD((v)[i], (v)[i + half]);  \
  (v)[0]; })
