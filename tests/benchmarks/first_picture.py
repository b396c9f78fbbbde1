"""What a long trace costs: to record it, to show its first picture, and to step through it."""

import gc
import time

import psutil

import vectutor as vt
from vectutor import x86


def record(count):
    a, b = vt.vec(range(8), "f32"), vt.vec(range(8, 16), "f32")
    for _ in range(count // 2):
        a = x86._mm256_unpacklo_ps(a, b)
        b = x86._mm256_add_ps(b, a)
    return a, b


def best(action, repeats=7):
    times = []
    for _ in range(repeats):
        gc.collect()
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return 1000 * min(times)


def first_picture(values):
    """All that a cell does: the widgets, the first frame, and the still picture."""
    return best(lambda: vt.steps(values)._repr_mimebundle_())


def held(stepper, numbers):
    """The megabytes that the process holds after viewing these steps."""
    for number in numbers:
        stepper.pages.page(number)
    gc.collect()
    return psutil.Process().memory_info().rss / 1e6


def main():
    short, long = best(lambda: record(1_000), 3), best(lambda: record(10_000), 3)
    print(
        f"Recording: 1,000 steps {short:.0f} ms, 10,000 steps {long:.0f} ms ({long / short:.1f}×)"
    )
    short, long = first_picture(record(10)), first_picture(record(10_000))
    print(
        f"First picture: 10 steps {short:.0f} ms, 10,000 steps {long:.0f} ms ({long / short:.2f}×)"
    )
    stepper = vt.steps(record(10_000))
    early, late = held(stepper, range(1, 501)), held(stepper, range(501, 1_501))
    print(f"Memory: {early:.0f} MB after viewing 500 steps, {late:.0f} MB after 1,500")


if __name__ == "__main__":
    main()
