"""The generic patterns that have figures. `speed/cost/selection.py` says how they are spelt.

A pattern of several ops is listed where some CPU has one instruction for them all.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

INTEGERS, FLOATS = ("i8", "i16", "i32", "i64"), ("f16", "f32", "f64")
WIDENINGS = list(itertools.combinations(INTEGERS, 2))

# T is a lane type and M its mask. N is a narrower type than T, and E extends to T, in either way.
_ON_ANY = """
    load.T(p) store(p,T) eq(T,T) select(M,T,T) select(eq(T,T),T,T)
"""
_ON_ANY_VECTOR = """
    splat(T) splat(load.T(p)) first(T) extract(T) insert(T,T) insert(T,load.T(p)) move_in(T)
    maskedload(p,M,T) maskedstore(p,M,T) lookup(T,I)
    gather.T(p,i32) gather.T(p,i64) maskedgather(p,i32,M,T) maskedgather(p,i64,M,T)
    scatter(p,i32,T) scatter(p,i64,T) maskedscatter(p,i32,M,T) maskedscatter(p,i64,M,T)
    load2.T(p) load3.T(p) load4.T(p) store2(p,T,T) store3(p,T,T,T) store4(p,T,T,T,T)
"""
_ON_INTEGERS = """
    add(T,T) sub(T,T) mul(T,T) and(T,T) or(T,T) xor(T,T) not(T) and(not(T),T) add(load.T(p),T)
    shl(T,T) lshr(T,T) ashr(T,T) shl_k(T) lshr_k(T) ashr_k(T) fshl(T,T,T) fshl_k(T,T) rotate_k(T)
    sdiv(T,T) udiv(T,T) srem(T,T) urem(T,T) sdiv_k(T) udiv_k(T) srem_k(T) urem_k(T)
    sdiv_2k(T) srem_2k(T) smin(T,T) smax(T,T) umin(T,T) umax(T,T) abs(T)
    ctpop(T) ctlz(T) cttz(T) bitreverse(T) sadd_sat(T,T) uadd_sat(T,T) ssub_sat(T,T) usub_sat(T,T)
    slt(T,T) ult(T,T) select(slt(T,T),T,T) select(ult(T,T),T,T)
    add(mul(T,T),T) sub(T,mul(T,T)) add(shl_k(T),T) add(lshr_k(T),T) or(shl_k(T),T)
    xor(shl_k(T),T) xor(lshr_k(T),T)
"""
_ON_INTEGER_VECTORS = """
    reduce_add(T) reduce_mul(T) reduce_and(T) reduce_or(T) reduce_xor(T) reduce_smin(T)
    reduce_smax(T) reduce_umin(T) reduce_umax(T) to_bits(M) any(M) from_bits.M(i64)
    add(ones.T(M),T) add(ones.T(eq(T,T)),T) add(ones.T(slt(T,T)),T) ones.T(M)
"""
_ON_SCALAR_INTEGERS = """
    branch(M) branch(eq(T,T)) branch(slt(T,T)) branch(ult(T,T)) ones.T(M)
    add(ones.T(eq(T,T)),T) add(ones.T(slt(T,T)),T)
"""
_ON_FLOATS = """
    fadd(T,T) fsub(T,T) fmul(T,T) fdiv(T,T) fma(T,T,T) fma(fneg(T),T,T) fma(T,T,fneg(T))
    fadd(load.T(p),T) add(ones.I(flt(T,T)),I)
    sqrt(T) fneg(T) fabs(T) fabs(fsub(T,T)) copysign(T,T) floor(T) round(T)
    minnum(T,T) minnum_nnan(T,T) minimum(T,T) lesser(T,T) flt(T,T) select(flt(T,T),T,T)
"""
_ON_FLOAT_VECTORS = "reduce_fadd(T) reduce_fmul(T) reduce_fmin(T) reduce_fminimum(T)"
_ON_SCALAR_FLOATS = "branch(flt(T,T)) branch(eq(T,T)) bitcast.I(T) bitcast.T(I)"
_WIDENING = """
    E(N) E(load.N(p)) add(E(N),T) add(E(load.N(p)),T) add(E(N),E(N)) sub(E(N),E(N)) mul(E(N),E(N))
    add(mul(E(N),E(N)),T) abs(sub(E(N),E(N)))
"""
_NARROWING = "trunc.N(T) trunc.N(lshr_k(T)) store(p,trunc.N(T))"


def _filled(templates: str, **types: str) -> Iterator[str]:
    bits = types["T"][1:]
    types |= {"M": f"m{bits}", "I": f"i{bits}"}
    return (re.sub("[A-Z]", lambda m: types[m[0]], each) for each in templates.split())


def _for_any_lanes() -> Iterator[str]:
    for lane in INTEGERS:
        yield from _filled(f"{_ON_ANY} {_ON_INTEGERS} {'bswap(T)' * (lane != 'i8')}", T=lane)
    for lane in FLOATS:
        yield from _filled(_ON_ANY + _ON_FLOATS, T=lane)
    for narrow, wide in WIDENINGS:
        yield from _filled(_NARROWING, T=wide, N=narrow)
        for extend in ("sext", "zext"):
            yield from _filled(_WIDENING, T=wide, N=narrow, E=f"{extend}.{wide}")
    for narrow, wide in itertools.combinations(FLOATS, 2):
        yield from (f"fpext.{wide}({narrow})", f"fptrunc.{narrow}({wide})")
    for whole, real, sign in itertools.product(INTEGERS, FLOATS, "su"):
        yield from (f"{sign}itofp.{real}({whole})", f"fpto{sign}i.{whole}({real})")


def _by_lane(on_integers: str, on_floats: str) -> list[str]:
    lanes = [(lane, on_integers) for lane in INTEGERS] + [(lane, on_floats) for lane in FLOATS]
    return [pattern for lane, templates in lanes for pattern in _filled(templates, T=lane)]


def keys(register_bits: int) -> list[str]:
    """Each pattern for one lane, and for more until its narrowest type fills a register.

    A load or a store goes on to two registers, which Arm takes as a pair.
    """
    shared = list(_for_any_lanes())
    found = [f"{each}x1" for each in shared + _by_lane(_ON_SCALAR_INTEGERS, _ON_SCALAR_FLOATS)]
    vectors = _by_lane(_ON_ANY_VECTOR + _ON_INTEGER_VECTORS, _ON_ANY_VECTOR + _ON_FLOAT_VECTORS)
    # llc 22 crashes on a compress of eight bytes.
    vectors += [f"compress(m{lane[1:]},{lane})" for lane in ("i32", "i64", "f32", "f64")]
    for pattern in shared + vectors:
        narrowest = min(map(int, re.findall(r"\b[ifm](\d+)", pattern)))
        room = register_bits * (2 if re.fullmatch(r"(load\.\w+|store)\([\w,]+\)", pattern) else 1)
        most = min(room // narrowest, 16 if "gather" in pattern or "scat" in pattern else 64)
        found += [f"{pattern}x{lanes}" for lanes in (2, 4, 8, 16, 32, 64) if lanes <= most]
    return list(dict.fromkeys([*found, *_partial_sums(register_bits)]))


def _partial_sums(register_bits: int) -> Iterator[str]:
    """Each lane of a sum takes 2, 4 or 8 lanes of something, as in a dot product."""
    for narrow, wide in WIDENINGS:
        ratio = int(wide[1:]) // int(narrow[1:])
        extended = [f"{extend}.{wide}({narrow})" for extend in ("sext", "zext")]
        added = [wide, *extended, *(f"mul({each},{each})" for each in extended)]
        for what, bits in itertools.product(added, (128, 256, 512)):
            if bits <= register_bits:
                yield f"partial{ratio}({what},{wide})x{bits // int(narrow[1:])}"
