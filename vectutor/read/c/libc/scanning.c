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

ssize_t getdelim(char **line, size_t *room, int last, FILE *stream) {
  const char *next = unread_input(stream);
  size_t left = __bytes_left(next) - 1;
  const char *found = memchr(next, last, left);
  size_t n = found ? found + 1 - next : left;
  met_the_end |= !found;
  if (!*line || !*room) *line = malloc(*room = 120);  // glibc's first size
  if (!n) return EOF;
  if (n >= *room) *line = realloc(*line, *room = n < 2 * *room ? 2 * *room : n + 1);
  ((char *)COPY(*line, next, n))[n] = 0;
  input_position += n;
  return n;
}
ssize_t getline(char **line, size_t *room, FILE *stream) {
  return getdelim(line, room, '\n', stream);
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

HELPER int is_sign(char c) { return c == '+' || c == '-'; }

// Each of these two reads one field into `to`, if that is not null, and gives its length.
static size_t scan_text(const char *s, size_t width, const char *set, const char *end, char *to) {
  size_t n = 0;
  if (!width) width = SIZE_MAX;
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
    // scanf cannot step back, so an exponent with no digits is taken too.
    if (end != s && end == s + strspn(s, "+-.0123456789") && lower(*end) == 'e')
      end += 1 + is_sign(end[1]);
  } else {
    int base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'i' ? 0 : 10;
    int is_signed = letter == 'd' || letter == 'i';
    number.integer = is_signed ? strtol(s, &end, base) : strtoul(s, &end, base);
  }
  if (to && end != s) COPY(to, &number, size);
  return end - s;
}

// `has_peeked` tells whether it has looked at the first character that it leaves.
static int scan(const char **input, int *has_peeked, const char *format, va_list list) {
  const char *start = *input;
  int stored = 0;
  for (; *format; format++) {
    if (is_space(*format) || (*format == '%' && format[1] == '%'))
      for (*has_peeked = 1; is_space(**input);) ++*input;
    if (is_space(*format)) continue;
    if (*format != '%' || *++format == '%') {
      if ((*has_peeked = **input != *format)) break;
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
    int is_text = strchr("sc[", letter) != NULL;
    if (is_text && size != sizeof(int)) __refuse(THIS_ARGUMENT);  // of wide characters
    void *to = NULL;
    if (!is_skipped) require_a_buffer(to = va_arg(list, void *));
    if (letter == 'n') {
      size_t so_far = *input - start;
      if (to) COPY(to, &so_far, size);
      continue;
    }
    const char *set = letter == '[' ? format + 1 : NULL;
    if (set) format = strchr(set + 1 + (*set == '^'), ']');
    while (!set && letter != 'c' && is_space(**input)) ++*input;
    if (letter == 'c' && !width) width = 1;
    size_t length = is_text ? scan_text(*input, width, set, format, to)
                            : scan_number(*input, width, letter, size, to);
    *has_peeked = !width || length < width;
    if (!length && !is_text && is_sign(**input)) return ++*input, stored;
    if (!length) break;
    *input += length;
    stored += !is_skipped;
  }
  return !stored && *format && !**input ? EOF : stored;
}

int vsscanf(const char *s, const char *format, va_list list) {
  return scan(&s, &(int){0}, format, list);
}

int vfscanf(FILE *stream, const char *format, va_list list) {
  const char *next = unread_input(stream);
  int has_peeked = 0, stored = scan(&next, &has_peeked, format, list);
  input_position = next - __standard_input;
  met_the_end |= has_peeked && !*next;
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
