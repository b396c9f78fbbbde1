"""Fresh inputs against the real tools. VECTUTOR_SEED picks them; VECTUTOR_EFFORT makes more."""

import os

import pytest

from tests.differential import model, recorded, references
from tests.differential.record import real_outcomes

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


def test_the_stand_ins_for_avx512_give_what_a_cpu_with_it_gave(tmp_path):
    """This runs on any x86 machine, and so checks the references that half of them depend on."""
    records = recorded.read("x86")

    def choose(name):
        return references.needs_avx512(name) and references.stand_in(name)

    checked = {
        prototype.name: tuple(map(recorded.checksum, outcomes))
        for prototype, _, _, outcomes in real_outcomes("x86", recorded.SEED, tmp_path, 1, choose)
    }
    assert set(checked) == set(filter(references.needs_avx512, records))
    assert {records[name].reference for name in checked} == {references.CPU}
    assert [name for name in checked if checked[name] != records[name].checksums] == []
