"""Fresh inputs against the real tools. VECTUTOR_SEED picks them; VECTUTOR_EFFORT makes more."""

import os
import re
from collections import defaultdict

import pytest

from tests.differential import c_source, model, recorded, references
from tests.differential.compilers import listing_of, run
from tests.differential.record import real_outcomes
from vectutor.isa.x86 import features

pytestmark = pytest.mark.differential

SEED = int(os.environ.get("VECTUTOR_SEED") or 1)
EFFORT = int(os.environ.get("VECTUTOR_EFFORT") or 1)


def check(isa, folder, choose):
    """Compare the model with the chosen references, and give the names that were compared."""
    names, count, mismatches = set(), 0, []
    for prototype, reference, cases, outcomes in real_outcomes(isa, SEED, folder, EFFORT, choose):
        names.add(prototype.name)
        count += len(cases)
        assert prototype == recorded.read(isa)[prototype.name].prototype
        for number, (case, real) in enumerate(zip(cases, outcomes, strict=True)):
            if (ours := model.outcome(prototype, case, number)) != real:
                mismatches.append(
                    f"{model.describe(prototype, case, number)}\n"
                    f"  model: {ours.hex(' ', -4)}\n  {reference}: {real.hex(' ', -4)}"
                )
                break
    print(f"{isa}: {len(names)} names, {count} cases, {len(mismatches)} names with a mismatch")
    assert not mismatches, f"with VECTUTOR_SEED={SEED}:\n" + "\n".join(mismatches[:5])
    return names


@pytest.mark.parametrize("isa", ["neon", "x86"])
def test_every_name_matches_the_best_reference_here(isa, tmp_path):
    assert check(isa, tmp_path, references.best_reference) == set(recorded.read(isa))


def test_the_stand_ins_give_the_recorded_results(tmp_path):
    """Where a CPU made the record, this checks the stand-in, and on any x86 machine."""
    records = recorded.read("x86")

    def choose(name):
        return features.needed(name) and references.stand_in(name)

    checked = {
        prototype.name: tuple(map(recorded.checksum, outcomes))
        for prototype, _, _, outcomes in real_outcomes("x86", recorded.SEED, tmp_path, 1, choose)
    }
    assert set(checked) == set(filter(features.needed, records))
    assert sum(records[name].reference == references.CPU for name in checked) > 3000
    assert [name for name in checked if checked[name] != records[name].checksums] == []


def test_gcc_compiles_each_name_with_just_the_features_listed_for_it(tmp_path):
    """So a CPU that has only some of the extensions is given no name that it cannot run."""
    groups = defaultdict(list)
    for name, record in recorded.read("x86").items():
        prototype = record.prototype
        groups[features.needed(name)].append(c_source.wrapper(prototype, prototype.immediates[:1]))
    source = tmp_path / "calls.c"
    for needed, wrappers in groups.items():
        source.write_text("".join(['#include <immintrin.h>\n#include "nan_order.h"\n', *wrappers]))
        run(["gcc", *references.gcc_options(needed), *references.OPTIONS, "-S", "-o", "-", source])


def test_just_the_names_in_avx512s_headers_are_said_to_need_it(tmp_path):
    found = re.findall(r"/(\w+)\.h:.*?(\w+) \(", listing_of("x86", tmp_path))
    headers = {name: header for header, name in found if name in recorded.read("x86")}
    wrong = [
        name
        for name, header in headers.items()
        if features.needs_avx512(name) != ("512" in header or name.startswith("_mm512"))
    ]
    assert len(headers) > 3800 and wrong == []
