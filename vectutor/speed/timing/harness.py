"""The C that calls a kernel over and over, and the memory that it takes each argument from."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from vectutor.core.value import Vec
from vectutor.ir.program import Program
from vectutor.support.c_layout import padded, row_lanes
from vectutor.write.c import c_file

from .job import BufferOffset, Job

# A loop that works in place would decay into subnormals, which some CPUs take far longer over.
# That would be the harness's doing, so they are flushed to zero.
_HARNESS = """
#ifdef _WIN32
int DllMainCRTStartup(void *module, unsigned reason, void *reserved) {{ return 1; }}
__declspec(dllexport)
#else
__attribute__((visibility("default")))
#endif
__attribute__((flatten)) void vectutor_repeat(
    char *const *vectutor_places, long long vectutor_calls, long long vectutor_times) {{
#ifdef __x86_64__
    unsigned vectutor_mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(vectutor_mode | 0x8040);
#else
    unsigned long long vectutor_mode = __builtin_arm_rsr64("fpcr");
    __builtin_arm_wsr64("fpcr", vectutor_mode | 1 << 24);
#endif
    {places}
    while (vectutor_times--) {{
        for (long long vectutor_k = 0; vectutor_k < vectutor_calls; vectutor_k++) {{
            {call}
        }}
        __asm__ volatile("" ::: "memory");
    }}
#ifdef __x86_64__
    __builtin_ia32_ldmxcsr(vectutor_mode);
#else
    __builtin_arm_wsr64("fpcr", vectutor_mode);
#endif
}}
"""
# The optimiser's vectors are plain ones, which would be built for any CPU, as other code.
_NEEDS = {"avx2": "avx2", "avx512": "avx512f"}


class Memory(NamedTuple):
    patterns: list[bytes]  # each repeats to fill a region
    sizes: list[int]
    places: list[tuple[int, int]]  # a region and an offset for each argument, and for the results


class Harness:
    def __init__(self, program: Program) -> None:
        self._program, self._kernel = program, c_file(program)

    def source(self, job: Job) -> str:
        """It serves for any job with the same blocks. A scalar is the same in every call."""
        kernel, lines, arguments = self._kernel, [], []
        for i, (each, ctype) in enumerate(self._typed(job)):
            name, place = f"vectutor_{i}", f"vectutor_at{i} + vectutor_k * "
            if isinstance(each, BufferOffset):
                arguments.append(f"(void *)({place}{job.regions[each.region].size})")
            else:
                place += str(len(_bytes_in_c(each, ctype)) if each.shape else 0)
                lines.append(f"{ctype} {name}; __builtin_memcpy(&{name}, {place}, sizeof {name});")
                arguments.append(name)
        call = f"{kernel.name}({', '.join(arguments)});"
        if kernel.result == "void":
            lines.append(call)
        else:
            place = f"vectutor_at{len(arguments)} + vectutor_k * sizeof vectutor_result"
            lines.append(f"{kernel.result} vectutor_result = {call}")
            lines.append(f"__builtin_memcpy({place}, &vectutor_result, sizeof vectutor_result);")
        places = [
            f"char *vectutor_at{i} = vectutor_places[{i}];" for i in range(len(arguments) + 1)
        ]
        text = kernel.text + _HARNESS.format(places=" ".join(places), call="\n".join(lines))
        if self._program.is_optimised and (feature := _NEEDS.get(str(self._program.target))):
            text += (
                f"#ifndef __{feature.upper()}__\n#error needs target feature {feature}\n#endif\n"
            )
        return text

    def memory(self, job: Job) -> Memory:
        patterns = [region.pattern.tobytes() for region in job.regions.values()]
        sizes = [job.calls * region.size for region in job.regions.values()]
        places = []
        for each, ctype in self._typed(job):
            if isinstance(each, BufferOffset):
                places.append(([*job.regions].index(each.region), each.offset))
            else:
                places.append((len(sizes), 0))
                patterns.append(_bytes_in_c(each, ctype))
                sizes.append(len(patterns[-1]) * (job.calls if each.shape else 1))
        # Padding at most doubles a row, and a struct aligns each member to at most the largest.
        types = self._program.result_types
        largest = max((2 * each.lanes * each.element.size for each in types), default=0)
        results = job.calls * len(types) * padded(largest)
        return Memory([*patterns, b""], [*sizes, results], [*places, (len(sizes), 0)])

    def _typed(self, job: Job) -> Iterable[tuple[Vec | BufferOffset, str]]:
        return zip(job.arguments.values(), self._kernel.parameters, strict=True)


def _bytes_in_c(value: Vec, ctype: str) -> bytes:
    """Each row is padded to a power of two, and a mask register has a bit for each lane."""
    if ctype.startswith("__mmask"):
        return np.packbits(value.data.bits, bitorder="little").tobytes()
    rows = value.data.bits.reshape(-1, lanes := row_lanes(value.type))
    return np.pad(rows, [(0, 0), (0, padded(lanes) - lanes)]).tobytes()
