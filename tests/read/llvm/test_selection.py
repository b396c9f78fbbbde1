"""Splices, compression and their kin: against scalar loops, LLVM, mlir-runner and the prover."""

import itertools
import subprocess

import numpy as np
import pytest

import vectutor as vt
from tests.read.mlir.tools import mlir_runner

V, MASK = "<4 x i32>", "<4 x i1>"
A, B = [5, -7, 6, 9], [9, 20, -7, 40]
MASKS = [list(bits) for bits in itertools.product([0, 1], repeat=4)]


def function(body):
    parameters = f"{V} %a, {V} %b, {MASK} %on, i32 %n"
    return f"define {V} @f({parameters}) {{\n{body}\nret {V} %r\n}}\n"


def call(name, *operands, result=V, to="%r"):
    return f"{to} = call {result} @llvm.{name}({', '.join(operands)})\n"


def splice(name, offset):
    return call(f"vector.splice{name}.v4i32", f"{V} %a", f"{V} %b", f"i32 {offset}")


def compress(mask="%on", pass_thru="%b"):
    operands = f"{V} %a", f"{MASK} {mask}", f"{V} {pass_thru}"
    return call("experimental.vector.compress.v4i32", *operands)


def histogram(update):
    """The buckets start as b, and the lowest two bits of a choose among them."""
    return f"""%p = alloca {V}
    store {V} %b, ptr %p
    %low = and {V} %a, splat (i32 3)
    %at = getelementptr i32, ptr %p, {V} %low
    call void @llvm.experimental.vector.histogram.{update}.v4p0.i32(<4 x ptr> %at, i32 %n, {MASK} %on)
    %r = load {V}, ptr %p"""  # noqa: E501


def counted(update, on, n=30):
    buckets = [x % 2**32 for x in B]
    for x in itertools.compress(A, on):
        buckets[x & 3] = update(buckets[x & 3], n) % 2**32
    return np.array(buckets, np.uint32).view(np.int32).tolist()


def packed(on):
    kept = list(itertools.compress(A, on))
    return kept + B[len(kept) :]


LAST = "experimental.vector.extract.last.active.v4i32", f"{V} %a", f"{MASK} %on", "i32 %n"
MATCH = "experimental.vector.match", f"{V} %a", f"{V} %b", f"{MASK} %on"
PRODUCT = "matrix.multiply.v4i32.v4i32.v4i32", f"{V} %a", f"{V} %b"
# A body, and its result for each mask when n is 30.
CASES = {
    **{f"left {k}": (splice(".left", k), lambda _, k=k: (A + B)[k : k + 4]) for k in range(4)},
    **{f"right {k}": (splice(".right", k), lambda _, k=k: (A + B)[4 - k :][:4]) for k in range(5)},
    **{f"old {k}": (splice("", k), lambda _, k=k: (A + B)[k % 4 :][:4]) for k in (-4, -1, 0, 3)},
    "compress": (compress(), packed),
    "last active": (
        call(*LAST, result="i32", to="%x") + f"%r = insertelement {V} %b, i32 %x, i32 0",
        lambda on: [[30, *itertools.compress(A, on)][-1], *B[1:]],
    ),
    "match": (
        call(*MATCH, result=MASK, to="%x") + f"%r = zext {MASK} %x to {V}",
        lambda on: [int(bit and x in B) for x, bit in zip(A, on, strict=True)],
    ),
    "histogram add": (histogram("add"), lambda on: counted(int.__add__, on)),
    "histogram umax": (histogram("umax"), lambda on: counted(max, on)),
    "histogram umin": (histogram("umin"), lambda on: counted(min, on)),
    "histogram uadd.sat": (
        histogram("uadd.sat"),
        lambda on: counted(lambda x, n: min(x + n, 2**32 - 1), on),
    ),
    "matrix product": (
        call(*PRODUCT, "i32 2", "i32 2", "i32 2"),
        lambda _: (np.reshape(A, (2, 2)).T @ np.reshape(B, (2, 2)).T).T.ravel().tolist(),
    ),
}
each_case = pytest.mark.parametrize("name", CASES)


def lanes(program, on=MASKS[5], n=30):
    return program.run(A, B, on, n).results[0]


@each_case
def test_it_gives_what_a_scalar_loop_gives_and_so_does_its_mlir(name):
    body, expected = CASES[name]
    program = vt.read_llvm(function(body))
    for each in (program, vt.read_mlir(program.to_mlir())):
        assert [lanes(each, on).numpy().tolist() for on in MASKS] == list(map(expected, MASKS))


def literal(numbers, lane):
    return f"<{', '.join(f'{lane} {number}' for number in numbers)}>"


def driver(body):
    """Prints the result for each mask. The masks come from comparisons, as they do in real code."""
    lines = []
    for k, on in enumerate(MASKS):
        given = ", ".join(f"{V} {literal(numbers, 'i32')}" for numbers in (A, B, on))
        lines.append(f"%r{k} = call {V} @f({given}, i32 30)")
        for i in range(4):
            lines.append(f"%e{k}.{i} = extractelement {V} %r{k}, i32 {i}")
            lines.append(f"call i32 (ptr, ...) @printf(ptr @format, i32 %e{k}.{i})")
    text = function(f"%on = icmp ne {V} %bits, zeroinitializer\n{body}")
    text = text.replace(f"{MASK} %on", f"{V} %bits", 1)
    text += '@format = constant [4 x i8] c"%d \\00"\ndeclare i32 @printf(ptr, ...)\n'
    return text + "define i32 @main() {\n" + "\n".join(lines) + "\nret i32 0\n}\n"


@each_case
@pytest.mark.differential
def test_llvm_agrees(name, tmp_path):
    body, expected = CASES[name]
    commands = ["opt-22 -passes=lower-matrix-intrinsics", "lli-22"]
    if name == "last active":  # which LLVM 22 never finishes compiling for x86
        link = "aarch64-linux-gnu-gcc -static -x assembler -"
        commands = ["llc-22 -mtriple=aarch64-linux-gnu", link, "qemu-aarch64 ./a.out"]
    piped = driver(body).encode()
    for command in commands:
        piped = subprocess.check_output(command.split(), input=piped, cwd=tmp_path, timeout=120)
    assert list(map(int, piped.split())) == [x for on in MASKS for x in expected(on)]


@pytest.mark.differential
@pytest.mark.parametrize("name", ["compress", "last active", "match", "histogram add"])
def test_mlir_runner_runs_the_mlir(name):
    body, expected = CASES[name]
    main = f"""func.func @main() {{
    %a = arith.constant dense<{A}> : vector<4xi32>
    %b = arith.constant dense<{B}> : vector<4xi32>
    %on = arith.constant dense<[true, false, true, true]> : vector<4xi1>
    %n = arith.constant 30 : i32
    %r = call @f(%a, %b, %on, %n) : (vector<4xi32>, vector<4xi32>, vector<4xi1>, i32) -> vector<4xi32>
    vector.print %r : vector<4xi32>
    return
    }}"""  # noqa: E501
    printed = mlir_runner(vt.read_llvm(function(body)).to_mlir() + main)
    assert printed == f"( {', '.join(map(str, expected([1, 0, 1, 1])))} )\n"


@pytest.mark.parametrize("direction", ["left", "right"])
def test_an_offset_may_come_at_run_time_and_past_the_last_lane_gives_poison(direction):
    program = vt.read_llvm(function(splice(f".{direction}", "%n")))
    for each in (program, vt.read_mlir(program.to_mlir())):
        for n in range(5):
            first = n if direction == "left" else 4 - n
            assert lanes(each, n=n).numpy().tolist() == (A + B)[first : first + 4]
        assert all(lanes(each, n=n).data.undefined.all() for n in (5, -1))
    assert lanes(vt.read_llvm(function(splice(f".{direction}", 5)))).data.undefined.all()
    assert not program.run().results[0].data.undefined.any()  # the default offset fits


def verdict(first, second):
    return vt.compare(vt.read_llvm(function(first)), vt.read_llvm(function(second))).kind


def test_a_splice_to_the_right_is_proved_to_be_one_to_the_left():
    right, left = splice(".right", "%n"), splice(".left", "%rest")
    assert verdict(right, "%rest = sub i32 4, %n\n" + left) == "proved"
    assert verdict(right, "%rest = sub i32 3, %n\n" + left) == "different"


def test_compress_is_proved_to_be_a_compressing_store_over_the_fallback():
    by_memory = f"""%p = alloca {V}
    store {V} FALLBACK, ptr %p
    call void @llvm.masked.compressstore.v4i32({V} %a, ptr %p, {MASK} %on)
    %r = load {V}, ptr %p"""
    assert verdict(by_memory.replace("FALLBACK", "%b"), compress()) == "proved"
    assert verdict(by_memory.replace("FALLBACK", "%a"), compress()) == "different"


def test_an_undefined_fallback_spoils_the_lanes_above_and_an_undefined_mask_spoils_all():
    result = lanes(vt.read_llvm(function(compress(pass_thru="undef"))), [0, 1, 0, 1])
    assert result.data.undefined.tolist() == [False, False, True, True]
    for word in ("undef", "poison"):
        mask = f"<i1 1, i1 0, i1 0, i1 {word}>"
        assert lanes(vt.read_llvm(function(compress(mask)))).data.undefined.all()


def test_a_partial_sum_of_floats_keeps_the_total():
    text = """define <2 x float> @f(<2 x float> %acc, <4 x float> %v) {
      %r = call <2 x float> @llvm.vector.partial.reduce.fadd(<2 x float> %acc, <4 x float> %v)
      ret <2 x float> %r
    }"""
    trace = vt.read_llvm(text).run([0.5, 100], [1, 2, 4, 8])
    assert trace.results[0].numpy().sum() == 115.5
    assert "one legal choice" in trace.steps[-1].note
