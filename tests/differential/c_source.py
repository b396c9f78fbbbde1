"""C that calls an intrinsic on bytes, generated from its prototype."""

import re

from tests.differential.prototypes import layout

# Compilers swap the operands of a float add or multiply at will, and that changes which NaN wins.
# So in a lane that comes out NaN, the payload is taken from the scalar instruction with its
# operands in the order written (nan_order.h). Everything else comes from the intrinsic itself.
IN_WRITTEN_ORDER = {
    r"_mm\d*_(maskz?_)?add_p[sd]|vaddq?_f\d+": "ADD(X[i], Y[i])",
    r"_mm\d*_(maskz?_)?mul_p[sd]|vmulq?_f\d+": "MUL(X[i], Y[i])",
    r"_mm\d*_(mask[z3]?_)?fn?m(add|sub)+_p[sd]": "FMA(W[i], X[i], Y[i])",
    r"_mm_add_s[sd]": "i ? r[i] : ADD(a0[0], a1[0])",
    r"_mm_mul_s[sd]": "i ? r[i] : MUL(a0[0], a1[0])",
    r"_mm\d*_addsub_p[sd]": "ADD(a0[i], a1[i])",
    r"_mm512_reduce_add_p[sd]": "SUM_BY_HALVES(a0)",
    r"vmulq?_(n|laneq?)_f\d+": "MUL(a0[i], LAST)",
    r"vfmaq?_(n_|laneq?_)?f\d+": "FMA(a1[i], LAST, a0[i])",
    r"vfmsq?_(n_|laneq?_)?f\d+": "FMA(NEG(a1[i]), LAST, a0[i])",
    r"vaddh_f16": "ADD(a0, a1)",
    r"vmul[hsd]_(laneq?_)?f\d+": "MUL(a0, LAST)",
    r"vfma[hsd]_(laneq?_)?f\d+": "FMA(a1, LAST, a0)",
    r"vfms[hsd]_(laneq?_)?f\d+": "FMA(NEG(a1), LAST, a0)",
    r"vmlaq?_(n_|laneq?_)?f\d+": "ADD(a0[i], MUL(a1[i], LAST))",
    r"vmlsq?_(n_|laneq?_)?f\d+": "SUB(a0[i], MUL(a1[i], LAST))",
}
# Where gcc 12's header departs from Arm's definition, the reference is the same instruction by
# another name. gcc does not fuse the first two, and makes fmaxnm and fminnm of the others.
GCC_MENDS = """
#define vfma_n_f64(a, b, c) vfma_f64(a, b, vdup_n_f64(c))
#define vfms_n_f64(a, b, c) vfms_f64(a, b, vdup_n_f64(c))
#define vmaxh_f16(a, b) vmax_f16(vdup_n_f16(a), vdup_n_f16(b))[0]
#define vminh_f16(a, b) vmin_f16(vdup_n_f16(a), vdup_n_f16(b))[0]
"""


def argument_offsets(prototype):
    """Where each argument starts when they are laid end to end. A pointer takes no room."""
    offsets, offset = [], 0
    for ctype in prototype.parameters:
        offsets.append(offset)
        offset += 0 if ctype.endswith("*") else layout(ctype).size
    return offsets


def wrapper(prototype, immediates=None, *, pin_nans=True):
    """`void call_NAME(const char *in, char *pointer, char *out, int immediate)`.

    It reads the arguments end to end from `in`, and writes the defined bytes of the result to
    `out`. `immediates` narrows the values that it is compiled for.
    """
    lines = []
    for i, (ctype, at) in enumerate(
        zip(prototype.parameters, argument_offsets(prototype), strict=True)
    ):
        if ctype.endswith("*"):
            lines.append(f"{ctype}a{i} = ({ctype})pointer;")
        else:
            lines.append(f"{ctype} a{i}; __builtin_memcpy(&a{i}, in + {at}, sizeof a{i});")

    passed = [f"a{i}" for i in range(len(prototype.parameters))]
    call = prototype.name
    if prototype.result_size:
        lines.append(f"{prototype.result} r;")
        call = f"r = {call}"
    if prototype.immediates:
        lines.append("switch (immediate) {")
        for value in immediates or prototype.choices:
            arguments = ", ".join(map(str, prototype.arguments(passed, value)))
            lines.append(f"case {value}: {call}({arguments}); break;")
        lines.append("default: __builtin_trap(); }")
    else:
        lines.append(f"{call}({', '.join(passed)});")

    if pin_nans:
        lines += _pin_nans(prototype)
    if prototype.result_size:
        lines.append(f"__builtin_memcpy(out, &r, {prototype.defined_size});")
    head = f"void call_{prototype.name}(const char *in, char *pointer, char *out, int immediate)"
    return f"{head} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def _pin_nans(prototype):
    name, last = prototype.name, len(prototype.parameters) - 1
    lane = next((c for names, c in IN_WRITTEN_ORDER.items() if re.fullmatch(names, name)), None)
    if lane is None:
        return []
    factor = (
        "[immediate]"
        if "_lane" in name
        else ""
        if layout(prototype.parameters[-1]).scalar
        else "[i]"
    )
    lane = lane.replace("LAST", f"a{last}{factor}")
    masks = [i for i, ctype in enumerate(prototype.parameters) if ctype.startswith("__mmask")]
    operands = [i for i in range(last + 1) if i not in masks]
    for letter, i in zip("YXW", reversed(operands), strict=False):
        lane = lane.replace(f"{letter}[", f"a{i}[")
    if layout(prototype.result).scalar:
        return [f"TAKE_NAN(r, {lane});"]
    lane_is_on = f"a{masks[0]} >> i & 1" if masks else "1"
    return [f"EACH(r) if ({lane_is_on}) TAKE_NAN(r[i], {lane});"]


def program(cases, headers):
    """A whole program: driver.h reads cases from standard input and numbers them as listed."""
    table = "".join(f"  call_{each.name},\n" for each in cases)
    return "".join(
        [
            *(f'#include "{header}"\n' for header in [*headers, "nan_order.h"]),
            GCC_MENDS,
            *(
                wrapper(each, dict.fromkeys(case.immediate for case in cases[each]))
                for each in cases
            ),
            f"void (*calls[])(const char *, char *, char *, int) = {{\n{table}}};\n",
            '#include "driver.h"\n',
        ]
    )
