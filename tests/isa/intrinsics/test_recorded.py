"""Every name against what a CPU or QEMU gave. This needs none of the tools."""

import re

import pytest

import vectutor as vt
from tests.differential import model, recorded
from tests.differential.cases import make_cases
from tests.isa.intrinsics.families import FAMILIES, RECORDS
from vectutor.core.value import Vec
from vectutor.isa.catalogue import INTRINSICS


def test_no_name_goes_unchecked():
    assert set(INTRINSICS) == set(RECORDS), "run `python -m tests.differential.record`"
    assert len(RECORDS) > 4000


@pytest.mark.slow
@pytest.mark.parametrize("family", FAMILIES)
def test_results_are_bit_exact(family):
    for intrinsic in FAMILIES[family]:
        mismatch = model.first_mismatch(RECORDS[intrinsic.name])
        assert mismatch is None, f"{mismatch}\n`make differential` shows the right lanes."


@pytest.mark.parametrize("family", FAMILIES)
def test_a_sample_of_the_results_is_bit_exact(family):
    """Every case of the family's first name, and one case of each other name."""
    for place, intrinsic in enumerate(FAMILIES[family]):
        record = RECORDS[intrinsic.name]
        mismatch = model.first_mismatch(record, [place % len(record.checksums)] if place else None)
        assert mismatch is None, f"{mismatch}\n`make differential` shows the right lanes."


def test_prototypes_and_immediate_ranges_are_the_compilers():
    def plain(ctype):
        ctype = re.sub(r"(.*) unsigned int", r"unsigned \1", ctype)
        return ctype.replace("_u", "").replace("long int", "long").replace("short int", "short")

    for name, record in RECORDS.items():
        ours, theirs = INTRINSICS[name].prototype, record.prototype
        ctypes = [ctype for ctype, _ in ours.parameters]
        assert ours.result.spelling == plain(theirs.result), name
        assert [c.spelling for c in ctypes if not c.allowed] == [*map(plain, theirs.parameters)], (
            name
        )
        allowed = tuple(value for c in ctypes for value in c.allowed)
        assert allowed == (*range(theirs.targets), *theirs.immediates), name


def test_the_cases_cover_every_immediate():
    for record in RECORDS.values():
        if record.prototype.immediates:
            used = {case.immediate for case in make_cases(record.prototype, recorded.SEED)}
            wanted = set(record.prototype.choices)
            if "_mask" in record.prototype.name:  # which shares its body with the plain form
                assert used <= wanted and len(used) == min(len(wanted), 32)
            else:
                assert used == wanted


@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_a_traced_program_gives_the_recorded_result_on_other_inputs(isa):
    traced = 0
    for members in FAMILIES.values():
        record = RECORDS[members[-1].name]
        prototype = record.prototype
        if prototype.isa != isa or prototype.pointer or not prototype.parameters:
            continue
        cases = make_cases(prototype, recorded.SEED)
        example, given = (model.call(prototype, case)[2] for case in (cases[0], cases[-1]))
        places = [i for i, each in enumerate(given) if isinstance(each, Vec)]

        def kernel(*inputs, function=members[-1].function, given=given, places=places):
            passed = dict(zip(places, inputs, strict=True))
            return function(*(passed.get(i, each) for i, each in enumerate(given)))

        program = vt.program(kernel, *(example[i] for i in places))
        results = program.run(*(given[i] for i in places)).results
        data = b"".join(map(model.result_bytes, results))[: prototype.defined_size]
        assert recorded.checksum(data) == record.checksums[-1], prototype
        traced += len(places)
    assert traced > 100


@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_no_record_would_pass_a_model_that_ignores_its_operands(isa):
    records = [each for each in recorded.read(isa).values() if each.prototype.parameters]
    assert [each.prototype.name for each in records if len(set(each.checksums)) == 1] == []
