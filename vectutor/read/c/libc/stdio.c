// Output. printf, fprintf, puts and putchar are primitives. Nothing is buffered.

// On x86-64 a va_list is an array, so a parameter of that type is a pointer already.
#ifdef __x86_64__
#define FORMAT_LIST(format, list) __format_list(format, list)
#else
#define FORMAT_LIST(format, list) __format_list(format, &list)
#endif

HELPER int send(FILE *stream, const char *text) {
  size_t length = __bytes_left(text) - 1;
  __write_bytes(stream, text, length);
  return length;
}

HELPER int keep(char *to, size_t room, const char *text) {
  size_t length = __bytes_left(text) - 1, kept = length < room ? length : room - 1;
  if (room) ((char *)COPY(to, text, kept))[kept] = 0;
  return length;
}

int sprintf(char *to, const char *format, ...) { return keep(to, SIZE_MAX, __format(format)); }

// glibc empties the target first, which shows if that is an argument too.
int snprintf(char *to, size_t room, const char *format, ...) {
  if (room) *to = 0;
  return keep(to, room, __format(format));
}

int vprintf(const char *format, va_list list) { return send(stdout, FORMAT_LIST(format, list)); }

int vfprintf(FILE *stream, const char *format, va_list list) {
  return send(stream, FORMAT_LIST(format, list));
}

int vsnprintf(char *to, size_t room, const char *format, va_list list) {
  if (room) *to = 0;
  return keep(to, room, FORMAT_LIST(format, list));
}

int vsprintf(char *to, const char *format, va_list list) {
  return keep(to, SIZE_MAX, FORMAT_LIST(format, list));
}

int fputs(const char *s, FILE *stream) { return fprintf(stream, "%s", s), 1; }
int fputc(int c, FILE *stream) { return fprintf(stream, "%c", c), (unsigned char)c; }
int putc(int c, FILE *stream) { return fputc(c, stream); }

size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
  if (!size || !count) return 0;
  __write_bytes(stream, items, size * count);
  return count;
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) __refuse(THIS_ARGUMENT);
  return fwrite(bytes, 1, count, descriptor == STDOUT_FILENO ? stdout : stderr);
}

void perror(const char *s) {
  fprintf(stderr, "%s%s%s\n", s ? s : "", s && *s ? ": " : "", strerror(error_number));
}

int fflush(FILE *stream) { return 0; }
int ferror(FILE *stream) { return 0; }
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) { return 0; }
void setbuf(FILE *stream, char *buffer) {}
int isatty(int descriptor) { return 0; }

APART void __note_that(const char *format, ...) { __note(__format(format)); }

FILE *fopen(const char *path, const char *mode) {
  if (*mode == 'r' || strchr(mode, '+')) __refuse(READING_A_FILE);
  __note_that("%s is not written: a program here never touches the machine's files.", path);
  return __allocate(1, USUAL_ALIGNMENT, BY_FOPEN, 1);
}

int fclose(FILE *stream) {
  if (stream == stdin || stream == stdout || stream == stderr) return 0;
  require_a_buffer(stream);
  __release(stream, BY_FOPEN);
  return 0;
}
