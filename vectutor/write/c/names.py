"""The user's names, as identifiers that C, its headers and our own declarations leave free."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container

from vectutor.isa import c_maths
from vectutor.isa.catalogue import INTRINSICS

_KEYWORDS = """
    alignas alignof asm auto bool break case char const constexpr continue default do double else
    enum extern false float for goto if inline int long nullptr register restrict return short
    signed sizeof static static_assert struct switch thread_local true typedef typeof
    typeof_unqual union unsigned void volatile while
    linux unix i386 NULL WIN32 WIN64 WINNT offsetof errno aligned_alloc
"""
# Our typedefs and helpers, and the types and macros of the headers.
_RESERVED = re.compile(
    r"((select|fm(a|in|ax)|sqrt|floor|ceil|trunc|roundeven|masked_(load|store)|bits_of"
    r"|(add|sub)_sat|popcount|c[lt]zg|bitreverse|reduce_(add|mul|and|x?or|min|max))_)?"
    r"[iuf]\d+(x\d+)+(_u)?|([iuf]\d+|pointer)_u|(b?f|[iu])\d+_as_\w+|sqrt_f\d+"
    r"|(u?int|b?float|poly|mfloat|size|wchar|ptrdiff|l*div)\w*_t|[A-Z][A-Z\d_]*_(MIN|MAX|C|WIDTH)"
    r"|EXIT_\w+|\w+_ENDIAN|BYTE_ORDER|FD_\w+|W(NOHANG|UNTRACED|STOPPED|EXITED|CONTINUED|NOWAIT)"
)
# A function or a global must also miss the compilers' built-in functions, and <stdlib.h>, which
# <immintrin.h> includes.
_MATHS = """
    ceil floor trunc round roundeven rint nearbyint l?l(round|rint) sqrt fabs fma fmax fmin fdim
    copysign frexp ldexp modf scalbl?n i?logb l?gamma nan next(after|toward) remquo sincos pow10
    significand drem scalb finite isnan isinf signbit [jy][01n] conj c(abs|arg|imag|real|proj)
"""
_LIBRARY = """
    main abort _?exit atexit l*abs imaxabs l*div s?rand(om)? [a-z]rand48 ato(f|i|ll?) [cm]alloc
    realloc valloc alloca free qsort bsearch system [gsp][eu]tenv select pselect r?index ffsl*
    b(cmp|copy|zero) mem(p?cpy|move|set|cmp|chr) st[rp]n?(cpy|cat|len|cmp|dup|casecmp)
    str(r?chr|str|c?spn|pbrk|to[dflu]+|ftime) v?(f|s|sn)?(printf|scanf) f?put(s|c|char) fwrite
    is(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)
    to(lower|upper|ascii) fork exec[lv][ep]? u(int|long|short) [efg]cvt posix_memalign
"""
_OF_MATHS = "|".join([*_MATHS.split(), *c_maths.PRIMITIVES])
_OF_THE_LIBRARY = re.compile("|".join([f"c?({_OF_MATHS})[fl]?", *_LIBRARY.split()]))
_TAKEN = frozenset(_KEYWORDS.split())


def identifier(wish: str | None) -> str | None:
    """None for what is no name: LLVM's `%5`, or the `a[i]` by which a load is shown."""
    if not wish or re.search(r"\[[^]]*[^]\d]|->", wish):
        return None
    ascii = unicodedata.normalize("NFKD", wish).encode("ascii", "ignore").decode()
    name = re.sub(r"\W+", "_", ascii.strip("%@]")).strip("_")
    if not name or name.isdigit():
        return None
    return f"v{name}" if name[0].isdigit() else name


def free_name(wish: str, *taken: Container[str], is_global: bool = False) -> str:
    is_reserved = wish in _TAKEN or wish in INTRINSICS or _RESERVED.fullmatch(wish)
    stem = f"{wish}_" if is_reserved or (is_global and _OF_THE_LIBRARY.fullmatch(wish)) else wish
    name, count = stem, 1
    while any(name in each for each in taken):
        count += 1
        name = f"{stem.rstrip('_')}_{count}"
    return name
