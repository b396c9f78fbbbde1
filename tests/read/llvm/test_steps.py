"""What a reader of the stepper sees: lines, names, loop trips, and no bookkeeping."""

import vectutor as vt

LOOP = """\
define void @double(ptr %out, ptr %in, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i16, ptr %in, i64 %i
  %v = load <4 x i16>, ptr %from, align 2
  %twice = add <4 x i16> %v, %v
  %to = getelementptr i16, ptr %out, i64 %i
  store <4 x i16> %twice, ptr %to, align 2
  %next = add i64 %i, 4
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""


def test_steps_have_the_source_s_lines_and_names_and_no_counters():
    trace = vt.read_llvm(LOOP, n=8).run()
    seen = [(s.iteration, s.site.line, s.name, [r.name for r in s.results]) for s in trace.shown]
    body = [(7, "load", ["%v"]), (8, "add", ["%twice"]), (10, "store", [])]
    assert seen == [((trip,), *step) for trip in (0, 1) for step in body]


def test_pointers_get_buffers_of_the_type_that_is_loaded():
    trace = vt.read_llvm(LOOP, n=8).run()
    source, target = trace.inputs["in"].numpy(), trace.inputs["out"].numpy()
    assert source.dtype == "int16"
    assert target[:8].tolist() == [2 * number for number in source[:8]]


def test_scalar_work_on_memory_is_not_bookkeeping():
    trace = vt.read_llvm(LOOP.replace("<4 x i16>", "i16"), n=4).run()
    assert [step.name for step in trace.shown] == ["load", "add", "store"]


def test_decoration_changes_nothing():
    checks = "\ufeff; RUN: llc < %s | FileCheck %s\n" + LOOP.replace(
        "loop:\n", "loop: ; preds\n\n; CHECK: define { %x = @y }\n"
    )
    decorated = checks.replace("  ", "\t").replace("\n", "\r\n")
    assert repr(vt.read_llvm(decorated).run()) == repr(vt.read_llvm(LOOP).run())


def test_poison_lanes_are_undefined_until_frozen():
    text = """define { <4 x i8>, <4 x i8> } @f(<2 x i8> %v) {
      %a = shufflevector <2 x i8> %v, <2 x i8> poison, <4 x i32> <i32 1, i32 undef, i32 2, i32 0>
      %b = shl <4 x i8> %a, <i8 1, i8 1, i8 1, i8 8>
      %c = freeze <4 x i8> %b
      %1 = insertvalue { <4 x i8>, <4 x i8> } poison, <4 x i8> %b, 0
      %2 = insertvalue { <4 x i8>, <4 x i8> } %1, <4 x i8> %c, 1
      ret { <4 x i8>, <4 x i8> } %2
    }"""
    shifted, frozen = vt.read_llvm(text).run().results
    assert shifted.data.undefined.tolist() == [False, True, True, True]
    assert not frozen.data.undefined.any()


def test_one_bad_function_spoils_no_other():
    text = "define void @broken() {\n  ??? \n}\n" + LOOP
    assert vt.read_llvm(text).name == "double"
