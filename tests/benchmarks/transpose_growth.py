"""How the stepper of `transpose-eltwise` grows, at ten and a hundred times the lanes."""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import vectutor as vt
from tests.lowering import programs

SIDES = 18, 56, 177
PEAK_UNIT = 1 if sys.platform == "darwin" else 1024


def used():
    """The peak memory in MB, and the CPU time."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * PEAK_UNIT / 1e6, time.process_time()


def stepper(side):
    opened = vt.steps(vt.lower(programs.transpose((side, side), (1, 0)), "transpose-eltwise"))
    for share in 0.5, 1:
        opened.pages.page(int(share * opened.slider.max))
    return opened


def cost(side):
    """What one stepper adds to a process that has already made a small one."""
    stepper(2)
    before, opened = used(), stepper(side)
    if error := opened.run.timeline.error:
        raise error
    return *(new - old for new, old in zip(used(), before, strict=True)), opened.checked.judgement[
        0
    ]


def main():
    last = None
    for side in SIDES:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:  # a peak never comes down
            try:
                size, took, verdict = fresh.submit(cost, side).result()
            except vt.VectutorError as error:
                print(f"{side} × {side}: refused. {error}")
                continue
        growth = (
            f"; {size / last[0]:.1f}× the memory, {took / last[1]:.1f}× the time" if last else ""
        )
        print(f"{side} × {side}: {size:.0f} MB, {took:.1f} s, {verdict}{growth}")
        last = size, took


if __name__ == "__main__":
    main()
