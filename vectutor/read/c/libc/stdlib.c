// Numbers from text, sorting, and the end of the program.

int abs(int n) { return n < 0 ? -n : n; }
long labs(long n) { return n < 0 ? -n : n; }
long long llabs(long long n) { return n < 0 ? -n : n; }
div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }

HELPER int digit_value(int c) {
  return is_in(c, '0', '9') ? c - '0' : is_in(lower(c), 'a', 'z') ? lower(c) - 'a' + 10 : INT_MAX;
}

static unsigned long parse_integer(const char *s, char **end, int base, int is_signed) {
  if (base < 0 || base == 1 || base > 36) return error_number = EINVAL, 0;
  __string_length(s, 1);  // for its words about a null pointer, which is mostly argv[1]
  const char *p = s;
  while (is_space(*p)) p++;
  int is_negative = *p == '-', overflows = 0;
  if (*p == '-' || *p == '+') p++;
  if ((!base || base == 16) && *p == '0' && lower(p[1]) == 'x' && digit_value(p[2]) < 16)
    p += 2, base = 16;
  if (!base) base = *p == '0' ? 8 : 10;
  const char *first = p;
  unsigned long n = 0, most = is_signed ? (unsigned long)LONG_MAX + is_negative : ULONG_MAX;
  for (int digit; (digit = digit_value(*p)) < base; p++) {
    overflows |= n > (most - digit) / base;
    n = n * base + digit;
  }
  if (end) *end = (char *)(p == first ? s : p);
  if (overflows) return error_number = ERANGE, most;
  return is_negative ? -n : n;
}

long strtol(const char *s, char **end, int base) { return parse_integer(s, end, base, 1); }
long long strtoll(const char *s, char **end, int base) { return parse_integer(s, end, base, 1); }
unsigned long strtoul(const char *s, char **end, int base) {
  return parse_integer(s, end, base, 0);
}
unsigned long long strtoull(const char *s, char **end, int base) { return strtoul(s, end, base); }
int atoi(const char *s) { return parse_integer(s, NULL, 10, 1); }
long atol(const char *s) { return parse_integer(s, NULL, 10, 1); }
long long atoll(const char *s) { return parse_integer(s, NULL, 10, 1); }

// Digits that give infinity, or that are not all 0 and give less than `smallest`, are out of range.
static void end_float(const char *s, char **end, double number, double smallest) {
  size_t length = __float_length(s);
  if (end) *end = (char *)s + length;
  if (!__builtin_isinf(number) && !(__builtin_fabs(number) < smallest)) return;
  if (strcspn(s, "123456789") < strcspn(s, "eEpP") && strcspn(s, "123456789") < length)
    error_number = ERANGE;
}

double strtod(const char *s, char **end) {
  double number = __parse_double(s);
  return end_float(s, end, number, __DBL_MIN__), number;
}

float strtof(const char *s, char **end) {
  float number = __parse_float(s);
  return end_float(s, end, number, __FLT_MIN__), number;
}

double atof(const char *s) { return __parse_double(s); }

typedef int (*comparison)(const void *, const void *);

// A merge sort, so equal items keep their order, as they do with glibc.
static void sort(char *items, size_t count, size_t size, comparison compare, char *spare) {
  if (count < 2) return;
  char *left = items, *middle = items + count / 2 * size, *right = middle, *to = spare;
  sort(left, count / 2, size, compare, spare);
  sort(right, count - count / 2, size, compare, spare);
  for (; left < middle && right < items + count * size; to += size) {
    int takes_left = compare(left, right) <= 0;
    COPY(to, takes_left ? left : right, size);
    *(takes_left ? &left : &right) += size;
  }
  COPY(to, left, middle - left);
  COPY(items, spare, right - items);
}

void qsort(void *items, size_t count, size_t size, comparison compare) {
  char spare[count * size + 1];
  sort(items, count, size, compare, spare);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, comparison compare) {
  for (size_t low = 0, high = count; low < high;) {
    size_t middle = (low + high) / 2;
    int order = compare(key, (const char *)items + middle * size);
    if (!order) return (char *)items + middle * size;
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return NULL;
}

static struct handler {
  void (*plain)(void), (*with_object)(void *), *object;
} handlers[32];
static int handler_count;
const char __dso_handle = 0;

HELPER int add_handler(struct handler handler) {
  if (handler_count == sizeof handlers / sizeof *handlers) __refuse(SO_MANY_HANDLERS);
  handlers[handler_count++] = handler;
  return 0;
}
int atexit(void (*f)(void)) { return add_handler((struct handler){f}); }
int __cxa_atexit(void (*f)(void *), void *p, void *) {
  return add_handler((struct handler){NULL, f, p});
}

void __run_exit_handlers(void) {
  while (handler_count) {
    struct handler *last = &handlers[--handler_count];
    last->plain ? last->plain() : last->with_object(last->object);
  }
}

void exit(int status) {
  __run_exit_handlers();
  _Exit(status);
}

char *getenv(const char *name) { return NULL; }

// "C" is the only locale, and with no environment it is the user's own too.
char *setlocale(int category, const char *name) {
  return !name || !*name || !strcmp(name, "C") ? "C" : NULL;
}
