// The start of the library: every other file of this folder follows it, as one source.
// glibc's own headers give the types, and check each definition against its declaration.
#define _DEFAULT_SOURCE
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

// A helper is inlined, since a primitive needs some of its arguments as constants.
#define HELPER static inline __attribute__((always_inline))
#define APART __attribute__((noinline))
// These check the bounds of a whole copy at once, and are far quicker than a loop over bytes.
#define COPY __builtin_memcpy
#define FILL __builtin_memset

enum allocator { BY_MALLOC, BY_NEW, BY_NEW_ARRAY, BY_FOPEN };
enum refusal { READING_A_FILE, THIS_ARGUMENT, SO_MANY_HANDLERS, A_LATE_OPTION };

// builtins.py defines these.
void *__allocate(size_t size, size_t alignment, enum allocator, int is_zeroed);
void __release(void *block, enum allocator);
size_t __block_size(void *block);
size_t __bytes_left(const void *);
size_t __string_length(const char *, size_t most);
size_t __float_length(const char *);
double __parse_double(const char *);
float __parse_float(const char *);
// This takes the `...` of the function that calls it, which must be neither static nor inlined.
char *__format(const char *format);
char *__format_list(const char *format, void *va_list_address);
void __write_bytes(FILE *, const void *, size_t);
void __note(const char *);
_Noreturn void __refuse(enum refusal);
extern const char __standard_input[];

static int error_number;
int *__errno_location(void) { return &error_number; }

HELPER size_t length_of(const char *s) { return __string_length(s, SIZE_MAX); }
HELPER void require_a_buffer(const void *p) { __bytes_left(p); }
HELPER int is_in(int c, int first, int last) { return c >= first && c <= last; }
HELPER int is_space(int c) { return c == ' ' || is_in(c, '\t', '\r'); }
HELPER int lower(int c) { return is_in(c, 'A', 'Z') ? c + ('a' - 'A') : c; }
