// string.h and strings.h.

void *memcpy(void *to, const void *from, size_t n) { return COPY(to, from, n); }
void *mempcpy(void *to, const void *from, size_t n) { return (char *)COPY(to, from, n) + n; }
void *memmove(void *to, const void *from, size_t n) { return __builtin_memmove(to, from, n); }
void *memset(void *to, int c, size_t n) { return FILL(to, c, n); }
void bzero(void *to, size_t n) { FILL(to, 0, n); }

int memcmp(const void *left, const void *right, size_t n) {
  const unsigned char *a = left, *b = right;
  for (size_t i = 0; i < n; i++)
    if (a[i] != b[i]) return a[i] - b[i];
  return 0;
}
int bcmp(const void *a, const void *b, size_t n) { return memcmp(a, b, n); }

void *memchr(const void *s, int c, size_t n) {
  for (const unsigned char *p = s; n--; p++)
    if (*p == (unsigned char)c) return (void *)p;
  return NULL;
}

// C++'s std::find and std::remove look for any integer of 32 bits with it.
int *wmemchr(const int *s, int c, size_t n) {
  for (; n--; s++)
    if (*s == c) return (int *)s;
  return NULL;
}

void *memrchr(const void *s, int c, size_t n) {
  while (n--)
    if (((const unsigned char *)s)[n] == (unsigned char)c) return (char *)s + n;
  return NULL;
}

void *memmem(const void *s, size_t n, const void *sought, size_t length) {
  for (size_t i = 0; i + length <= n; i++)
    if (!memcmp((const char *)s + i, sought, length)) return (char *)s + i;
  return NULL;
}

size_t strlen(const char *s) { return length_of(s); }
size_t strnlen(const char *s, size_t n) { return __string_length(s, n); }

char *stpcpy(char *to, const char *from) {
  size_t n = length_of(from);
  return (char *)COPY(to, from, n + 1) + n;
}
char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
char *strcat(char *to, const char *from) { return stpcpy(to + length_of(to), from), to; }

char *strncpy(char *to, const char *from, size_t most) {
  size_t n = __string_length(from, most);
  FILL((char *)COPY(to, from, n) + n, 0, most - n);
  return to;
}

char *strncat(char *to, const char *from, size_t most) {
  size_t n = __string_length(from, most);
  ((char *)COPY(to + length_of(to), from, n))[n] = 0;
  return to;
}

char *strndup(const char *s, size_t most) {
  size_t n = __string_length(s, most);
  char *copy = COPY(malloc(n + 1), s, n);
  copy[n] = 0;
  return copy;
}
char *strdup(const char *s) { return strndup(s, SIZE_MAX); }

HELPER int compare_strings(const char *a, const char *b, size_t most, int folds_case) {
  for (size_t i = 0; i < most; i++) {
    int x = (unsigned char)a[i], y = (unsigned char)b[i];
    int difference = folds_case ? lower(x) - lower(y) : x - y;
    if (difference || !x) return difference;
  }
  return 0;
}
int strcmp(const char *a, const char *b) { return compare_strings(a, b, SIZE_MAX, 0); }
int strcoll(const char *a, const char *b) { return compare_strings(a, b, SIZE_MAX, 0); }
int strncmp(const char *a, const char *b, size_t n) { return compare_strings(a, b, n, 0); }
int strcasecmp(const char *a, const char *b) { return compare_strings(a, b, SIZE_MAX, 1); }
int strncasecmp(const char *a, const char *b, size_t n) { return compare_strings(a, b, n, 1); }

char *strchr(const char *s, int c) {
  for (; *s != (char)c; s++)
    if (!*s) return NULL;
  return (char *)s;
}
char *strrchr(const char *s, int c) { return memrchr(s, c, length_of(s) + 1); }
char *strstr(const char *s, const char *t) { return memmem(s, length_of(s), t, length_of(t)); }

HELPER size_t span(const char *s, const char *set, int is_inside) {
  size_t n = 0;
  while (s[n] && (strchr(set, s[n]) != NULL) == is_inside) n++;
  return n;
}
size_t strspn(const char *s, const char *set) { return span(s, set, 1); }
size_t strcspn(const char *s, const char *set) { return span(s, set, 0); }

char *strpbrk(const char *s, const char *set) {
  s += span(s, set, 0);
  return *s ? (char *)s : NULL;
}

char *strtok_r(char *s, const char *separators, char **rest) {
  if (!s) s = *rest;
  s += span(s, separators, 1);
  char *end = s + span(s, separators, 0);
  *rest = *end ? end + 1 : end;
  if (*end) *end = 0;
  return s == end ? NULL : s;
}

char *strtok(char *s, const char *separators) {
  static char *rest;
  return strtok_r(s, separators, &rest);
}

int ffs(int bits) { return bits ? __builtin_ctz(bits) + 1 : 0; }

char *strerror(int number) {
  switch (number) {
    case 0: return "Success";
    case EPERM: return "Operation not permitted";
    case ENOENT: return "No such file or directory";
    case EIO: return "Input/output error";
    case ENOMEM: return "Cannot allocate memory";
    case EACCES: return "Permission denied";
    case EINVAL: return "Invalid argument";
    case EDOM: return "Numerical argument out of domain";
    case ERANGE: return "Numerical result out of range";
  }
  __refuse(THIS_ARGUMENT);
}
