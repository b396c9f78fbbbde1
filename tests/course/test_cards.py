"""What a student sees."""

from html.parser import HTMLParser

import pytest
from IPython.display import display

import vectutor as vt
from tests.course.edits import edited
from vectutor import vector, x86
from vectutor.course.goal import goal_picture


def summaries(html):
    """Each fold's title, and how many folds it is inside."""

    class Folds(HTMLParser):
        depth = 0

        def handle_starttag(self, tag, attributes):
            self.depth += tag == "details"

        def handle_endtag(self, tag):
            self.depth -= tag == "details"

        def handle_data(self, data):
            if self.lasttag == "summary":
                found.append((data, self.depth))

    found = []
    Folds().feed(html)
    return found


def test_an_exercise_shows_its_terms_its_goal_and_nested_hints_but_no_solution(shown):
    card, goal, hints = shown(lambda: display(vt.exercises["reverse-4"]))
    assert (
        "Takes v (4 × f32). Returns 4 × f32.\nAllowed: x86 shuffle. Par: 1." in card["text/plain"]
    )
    assert "image/png" in goal and "[4, 3, 2, 1]" in goal["text/plain"]
    expected = [("Hint 1 of 2", 1), ("Hint 2 of 2", 2), ("Still stuck?", 3)]
    assert summaries(hints["text/html"]) == expected
    assert "_MM_SHUFFLE(0, 1, 2, 3)" not in str([card, goal, hints])
    assert not [kind for output in (card, goal, hints) for kind in output if "widget" in kind]


def test_a_prediction_shows_its_code_and_not_its_lanes(shown):
    card, goal, _ = shown(lambda: display(vt.exercises["set-order"]))
    assert "_mm_set_epi32(1, 2, 3, 4)" in card["text/plain"]
    assert "[?, ?, ?, ?]" in goal["text/plain"]


def test_a_goal_in_place_shows_the_buffer_before_and_after():
    before, after = repr(goal_picture(vt.exercises["double-8-numbers"])).split("The goal")
    assert "[1, 2, 3, 4, 5, 6, 7, 8]" in before and "[2, 4, 6, 8, 10, 12, 14, 16]" in after


def test_the_arguments_of_an_exercise_are_apart_in_its_goal_as_in_its_marking(scratch_registry):
    memory = vt.buffer([1, 2, 3], name="memory")

    @vt.exercises.add("smear", memory + 1, memory)
    def smear(to, source):
        """Copy two elements."""
        for i in range(2):
            to[i] = source[i]

    before, after = repr(goal_picture(vt.exercises["smear"])).split("The goal")
    assert "[1, 2, 3]" in before and "[1, 1, 2]" in after
    assert vt.exercises["smear"].check(lambda to, source: vector.store(source[[0, 1]], to))


def test_a_wrong_answer_gets_a_picture(shown):
    panel, picture = shown(lambda: vt.exercise("reverse-4")(lambda v: x86._mm_permute_ps(v, 0x4B)))
    assert panel["text/plain"].startswith("reverse-4: failed. In lane 2")
    assert "image/png" in picture


@pytest.mark.parametrize(
    ("slip", "ending"),
    [(("(0, 4)", "(0, 1)"), "[2, 8, 12, 16, 10, 6, 7, 8]"), (("(0, 4)", "(0, 5)"), "8 elements.")],
)
def test_a_wrong_answer_can_be_stepped_through(slip, ending):
    answer = edited("double-8-numbers", *slip)
    assert repr(vt.exercises["double-8-numbers"].steps(answer)).endswith(ending)


def test_the_solution_comes_with_its_reason(shown):
    exercise = vt.exercises["reverse-4"]
    [solution] = shown(exercise.reveal)
    code = "return x86._mm_shuffle_ps(v, v, x86._MM_SHUFFLE(0, 1, 2, 3))"
    assert solution["text/plain"] == f"{code}\n\n{exercise.reason}"


def test_a_teachers_reference_stays_hidden_unless_it_has_a_reason(shown):
    @vt.exercises.add("secret", vt.vec([1, 2]))
    def secret(v):
        return v + 12345

    outputs = shown(vt.exercises["secret"].reveal)
    outputs += shown(lambda: vt.exercise("secret")(lambda v: v + 12000 + 345))
    assert "passed" in str(outputs) and "12345" not in str(outputs)


def test_users_text_stays_text(shown):
    @vt.exercises.add("tags", vt.vec([1, 2]), hints=["<i>hint</i>"])
    def tags(v):
        """Is a<i>b?"""
        return v

    def raising(v):
        raise ValueError("<i>oops</i>")

    outputs = shown(lambda: display(vt.exercises["tags"]))
    outputs += shown(lambda: vt.exercise("tags")(raising))
    html = "".join(output.get("text/html", "") for output in outputs)
    assert html.count("&lt;i&gt;") == 4 and "<i>" not in html


def test_a_pass_offers_the_students_own_answer_as_c(shown):
    def mirrored(v):
        mine = x86._mm_permute_ps(v, 0x1B)
        return mine

    [card] = shown(lambda: vt.exercise("reverse-4")(mirrored))
    assert ("Your answer in C", 1) in summaries(card["text/html"])
    assert "#include &lt;immintrin.h&gt;" in card["text/html"]
    text = vt.exercises["reverse-4"].check(mirrored).to_c()
    assert "__m128 mirrored(__m128 v)" in text and "mine = _mm_permute_ps(v, " in text


def test_every_solution_has_its_c():
    for name, exercise in vt.exercises.items():
        if exercise.is_kernel:
            assert f" {exercise.solution.__name__}" in exercise.goals[0].to_c(), name


def test_there_is_no_c_of_a_failure_or_of_a_prediction(shown):
    with pytest.raises(vt.VectutorError, match="Only an answer that has passed"):
        vt.exercises["reverse-4"].check(lambda v: v).to_c()
    with pytest.raises(vt.VectutorError, match="is no kernel"):
        vt.exercises["set-order"].check(lambda: [4, 3, 2, 1]).to_c()
    assert "in C" not in str(shown(lambda: vt.exercise("set-order")(lambda: [4, 3, 2, 1])))


def test_a_pass_stands_if_its_c_cannot_be_written_or_is_long(shown, monkeypatch):
    def broken(program):
        raise KeyError("<i>")

    def long(v):
        for _ in range(201):
            v = x86._mm_permute_ps(v, 0x1B)
        return v

    monkeypatch.setattr(vt.Program, "to_c", broken)
    [card] = shown(lambda: vt.exercise("reverse-4")(lambda v: x86._mm_permute_ps(v, 0x1B)))
    assert "passed" in card["text/plain"] and "&lt;i&gt;" in card["text/html"]
    [card] = shown(lambda: vt.exercise("reverse-4")(long))
    assert ".check(long).to_c()" in card["text/html"] and "KeyError" not in card["text/html"]
