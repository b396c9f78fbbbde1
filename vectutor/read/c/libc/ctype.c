// ctype.h, in the "C" locale. glibc's macros index tables, which run from -128 to 255.

#define IN(c, first, last) ((c) >= (first) && (c) <= (last))
#define ALPHA(c) (IN(c, 'a', 'z') || IN(c, 'A', 'Z'))
#define ALNUM(c) (ALPHA(c) || IN(c, '0', '9'))
#define CLASSES(c)                                                                              \
  (IN(c, 'A', 'Z') * _ISupper | IN(c, 'a', 'z') * _ISlower | ALPHA(c) * _ISalpha |              \
   IN(c, '0', '9') * _ISdigit | ALNUM(c) * _ISalnum | IN(c, ' ', '~') * _ISprint |              \
   (IN(c, '0', '9') || IN(c, 'a', 'f') || IN(c, 'A', 'F')) * _ISxdigit |                        \
   ((c) == ' ' || IN(c, '\t', '\r')) * _ISspace | ((c) == ' ' || (c) == '\t') * _ISblank |      \
   IN(c, '!', '~') * _ISgraph | (IN(c, '!', '~') && !ALNUM(c)) * _ISpunct |                     \
   (IN(c, 0, 31) || (c) == 127) * _IScntrl)
// A negative char stands for the same byte as an unsigned one, but EOF stays as it is.
#define BYTE(c) ((c) < EOF ? (c) + 256 : (c))
#define LOWER(c) (IN(c, 'A', 'Z') ? (c) + ('a' - 'A') : BYTE(c))
#define UPPER(c) (IN(c, 'a', 'z') ? (c) - ('a' - 'A') : BYTE(c))

#define FOUR(f, c) f(c), f(c + 1), f(c + 2), f(c + 3)
#define SIXTEEN(f, c) FOUR(f, c), FOUR(f, c + 4), FOUR(f, c + 8), FOUR(f, c + 12)
#define SIXTY_FOUR(f, c) SIXTEEN(f, c), SIXTEEN(f, c + 16), SIXTEEN(f, c + 32), SIXTEEN(f, c + 48)
#define HALF(f, c) SIXTY_FOUR(f, c), SIXTY_FOUR(f, c + 64)

// The classes are all 0 outside ASCII.
static const unsigned short classes[384] = {[128] = HALF(CLASSES, 0)};
static const int32_t lowers[] = {HALF(LOWER, -128), HALF(LOWER, 0), HALF(LOWER, 128)};
static const int32_t uppers[] = {HALF(UPPER, -128), HALF(UPPER, 0), HALF(UPPER, 128)};

#define LOCATION_OF(table)                \
  static const __typeof(*table) *middle; \
  middle = table + 128;                   \
  return &middle
const unsigned short **__ctype_b_loc(void) { LOCATION_OF(classes); }
const int32_t **__ctype_tolower_loc(void) { LOCATION_OF(lowers); }
const int32_t **__ctype_toupper_loc(void) { LOCATION_OF(uppers); }

int(tolower)(int c) { return is_in(c, -128, 255) ? LOWER(c) : c; }
int(toupper)(int c) { return is_in(c, -128, 255) ? UPPER(c) : c; }
int(isalnum)(int c) { return classes[c + 128] & _ISalnum; }
int(isalpha)(int c) { return classes[c + 128] & _ISalpha; }
int(isblank)(int c) { return classes[c + 128] & _ISblank; }
int(iscntrl)(int c) { return classes[c + 128] & _IScntrl; }
int(isdigit)(int c) { return classes[c + 128] & _ISdigit; }
int(isgraph)(int c) { return classes[c + 128] & _ISgraph; }
int(islower)(int c) { return classes[c + 128] & _ISlower; }
int(isprint)(int c) { return classes[c + 128] & _ISprint; }
int(ispunct)(int c) { return classes[c + 128] & _ISpunct; }
int(isspace)(int c) { return classes[c + 128] & _ISspace; }
int(isupper)(int c) { return classes[c + 128] & _ISupper; }
int(isxdigit)(int c) { return classes[c + 128] & _ISxdigit; }
