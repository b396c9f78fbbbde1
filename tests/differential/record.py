"""Record what the real tools give for every name: `python -m tests.differential.record`."""

import tempfile
from pathlib import Path

from tests.differential import recorded, references
from tests.differential.cases import make_cases
from tests.differential.compilers import read_prototypes
from vectutor.isa.catalogue import INTRINSICS


def real_outcomes(isa, seed, folder, effort=1, choose=references.best_reference):
    """Yield (prototype, reference, cases, outcomes) for each name given a reference."""
    names = sorted(name for name, each in INTRINSICS.items() if each.isa.name == isa)
    prototypes = read_prototypes(isa, names, folder)
    for reference in references.BUILDERS:
        chosen = [each for each in prototypes if choose(each.name) == reference]
        if chosen:
            cases = {each: make_cases(each, seed, effort) for each in chosen}
            for prototype, outcomes in references.run_cases(reference, cases, folder).items():
                yield prototype, reference, cases[prototype], outcomes


def main():
    if not references.cpu_has_avx512():
        raise SystemExit("Record on a CPU with AVX-512 and bf16: the stand-ins are checked by it.")
    for isa in ("neon", "x86"):
        with tempfile.TemporaryDirectory() as folder:
            records = [
                recorded.Record(prototype, reference, tuple(map(recorded.checksum, outcomes)))
                for prototype, reference, _, outcomes in real_outcomes(
                    isa, recorded.SEED, Path(folder)
                )
            ]
        records.sort(key=lambda record: record.prototype.name)
        recorded.write(isa, records, references.tool_versions(isa))
        print(f"{isa}: {len(records)} names, {sum(len(r.checksums) for r in records)} cases")


if __name__ == "__main__":
    main()
