// Input. Standard input is a string that the user gives, and is the only stream that can be read.

static size_t input_position;
static int met_the_end;

HELPER const char *unread_input(FILE *stream) {
  if (stream != stdin) __refuse(READING_A_FILE);
  if (__bytes_left(__standard_input) == 1)
    __note("The program reads standard input, which is empty. Give it as the input stdin.");
  return __standard_input + input_position;
}

int fgetc(FILE *stream) {
  const char *next = unread_input(stream);
  if (__bytes_left(next) == 1) return met_the_end = 1, EOF;
  input_position++;
  return (unsigned char)*next;
}
int getc(FILE *stream) { return fgetc(stream); }
int getchar(void) { return fgetc(stdin); }
int feof(FILE *stream) { return stream == stdin && met_the_end; }

int ungetc(int c, FILE *stream) {
  if (c == EOF) return EOF;
  if (!input_position || unread_input(stream)[-1] != (char)c) __refuse(THIS_ARGUMENT);
  input_position--, met_the_end = 0;
  return (unsigned char)c;
}

char *fgets(char *line, int room, FILE *stream) {
  int n = 0;
  for (int c = 0; n < room - 1 && c != '\n' && (c = fgetc(stream)) != EOF;) line[n++] = c;
  if (!n && room != 1) return NULL;
  line[n] = 0;
  return line;
}

size_t fread(void *items, size_t size, size_t count, FILE *stream) {
  const char *next = unread_input(stream);
  size_t n = size * count, left = __bytes_left(next) - 1;
  if (n > left) n = left, met_the_end = 1;
  COPY(items, next, n);
  input_position += n;
  return size ? n / size : 0;
}

// Whether a character is in the set that follows a %[, whose ] is at `end`.
static int is_in_set(const char *set, const char *end, char c) {
  int is_negated = *set == '^';
  for (set += is_negated; set < end; set++) {
    int is_range = set[1] == '-' && set + 2 < end;
    if (is_range ? is_in(c, set[0], set[2]) : c == *set) return !is_negated;
    set += 2 * is_range;
  }
  return is_negated;
}

// Each of these two reads one field into `to`, if that is not null, and gives its length.
static size_t scan_text(const char *s, size_t width, const char *set, const char *end, char *to) {
  size_t n = 0;
  if (!width) width = *end == 'c' ? 1 : SIZE_MAX;
  while (n < width && s[n] && (set ? is_in_set(set, end, s[n]) : *end == 'c' || !is_space(s[n])))
    n++;
  if (to && n) COPY(to, s, n);
  if (to && n && *end != 'c') to[n] = 0;
  return n;
}

static size_t scan_number(const char *s, size_t width, char letter, size_t size, void *to) {
  size_t length = width ? __string_length(s, width) : 0;
  char cut[length + 1], *end;
  if (width) s = COPY(cut, s, length), cut[length] = 0;
  union { unsigned long integer; float single; double real; } number;
  if (strchr("aefg", letter)) {
    if (size == sizeof(float)) number.single = strtof(s, &end);
    else number.real = strtod(s, &end);
  } else {
    int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'i' ? 0 : 10;
    int is_signed = letter == 'd' || letter == 'i';
    number.integer = is_signed ? strtol(s, &end, base) : strtoul(s, &end, base);
  }
  if (to && end != s) COPY(to, &number, size);
  return end - s;
}

static int scan(const char **input, const char *format, va_list list) {
  const char *start = *input;
  int stored = 0;
  for (; *format; format++) {
    if (is_space(*format) || (*format == '%' && format[1] == '%'))
      while (is_space(**input)) ++*input;
    if (is_space(*format)) continue;
    if (*format != '%' || *++format == '%') {
      if (**input != *format) break;
      ++*input;
      continue;
    }
    int is_skipped = *format == '*';
    size_t width = 0, size = sizeof(int);
    for (format += is_skipped; is_in(*format, '0', '9'); format++)
      width = 10 * width + *format - '0';
    for (; *format && strchr("hlzjt", *format); format++) size = *format == 'h' ? size / 2 : 8;
    char letter = lower(*format);
    if (!letter || !strchr("diuoxaefgsc[n", letter)) __refuse(THIS_ARGUMENT);
    void *to = is_skipped ? NULL : va_arg(list, void *);
    if (letter == 'n') {
      size_t so_far = *input - start;
      if (to) COPY(to, &so_far, size);
      continue;
    }
    const char *set = letter == '[' ? format + 1 : NULL;
    if (set) format = strchr(set + 1 + (*set == '^'), ']');
    while (!set && letter != 'c' && is_space(**input)) ++*input;
    size_t length = strchr("sc[", letter) ? scan_text(*input, width, set, format, to)
                                          : scan_number(*input, width, letter, size, to);
    if (!length) break;
    *input += length;
    stored += !is_skipped;
  }
  return !stored && *format && !**input ? EOF : stored;
}

int vsscanf(const char *s, const char *format, va_list list) { return scan(&s, format, list); }

int vfscanf(FILE *stream, const char *format, va_list list) {
  const char *next = unread_input(stream);
  int stored = scan(&next, format, list);
  input_position = next - __standard_input;
  met_the_end |= !*next;
  return stored;
}

// glibc's headers rename these: __isoc99_scanf, __isoc99_fscanf, __isoc99_sscanf,
// __isoc99_vfscanf and __isoc99_vsscanf.
#define WITH_LIST(call) \
  va_list list;         \
  va_start(list, format); \
  return call
int scanf(const char *format, ...) { WITH_LIST(vfscanf(stdin, format, list)); }
int fscanf(FILE *stream, const char *format, ...) { WITH_LIST(vfscanf(stream, format, list)); }
int sscanf(const char *s, const char *format, ...) { WITH_LIST(vsscanf(s, format, list)); }
