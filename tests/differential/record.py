"""Record what the real tools give: `python -m tests.differential.record [--new] [neon|x86]`."""

import argparse
import tempfile
from pathlib import Path

from tests.differential import recorded, references
from tests.differential.cases import make_cases
from tests.differential.compilers import read_prototypes
from vectutor.isa.catalogue import INTRINSICS

INSTRUCTION_SETS = ("neon", "x86")


def names_in(isa):
    return sorted(name for name, each in INTRINSICS.items() if each.isa.name == isa)


def real_outcomes(isa, seed, folder, effort=1, choose=references.best_reference):
    """Yield (prototype, reference, cases, outcomes) for each name given a reference."""
    prototypes = read_prototypes(isa, list(filter(choose, names_in(isa))), folder)
    for reference in references.BUILDERS:
        chosen = [each for each in prototypes if choose(each.name) == reference]
        if chosen:
            cases = {each: make_cases(each, seed, effort) for each in chosen}
            for prototype, outcomes in references.run_cases(reference, cases, folder).items():
                yield prototype, reference, cases[prototype], outcomes


def records_to_keep(records, only_new):
    """A stand-in never replaces what a CPU gave, since that is what checks the stand-in."""
    return {
        name: record
        for name, record in records.items()
        if name in INTRINSICS
        and (only_new or record.reference == references.CPU != references.best_reference(name))
    }


def record(isa, only_new=False):
    records = records_to_keep(recorded.read(isa), only_new)
    kept = len(records)
    tools = [*(recorded.tools(isa) if kept else ()), *references.tool_versions(isa)]

    def choose(name):
        return name not in records and references.best_reference(name)

    with tempfile.TemporaryDirectory() as folder:
        made = real_outcomes(isa, recorded.SEED, Path(folder), choose=choose)
        for prototype, reference, _, outcomes in list(made):
            checksums = tuple(map(recorded.checksum, outcomes))
            records[prototype.name] = recorded.Record(prototype, reference, checksums)
    recorded.write(isa, [records[name] for name in sorted(records)], dict.fromkeys(tools))
    cases = sum(len(each.checksums) for each in records.values())
    print(f"{isa}: {len(records)} names, {cases} cases; {kept} names keep their records")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("isa", nargs="?", choices=INSTRUCTION_SETS, help="by default, both")
    parser.add_argument("--new", action="store_true", help="only the names that have no record")
    options = parser.parse_args()
    for isa in [options.isa] if options.isa else INSTRUCTION_SETS:
        record(isa, options.new)


if __name__ == "__main__":
    main()
