"""Record how each intrinsic can move bytes, so that `vt.find` need not work it out when it starts.

Run `python -m tools.moves` after adding or changing an intrinsic.
"""

import gzip
import json

from vectutor.isa.family import Intrinsic
from vectutor.search.shuffles.probing import derive
from vectutor.search.shuffles.targets import RECORD, TARGETS, candidates


def searched() -> dict[str, Intrinsic]:
    """Every intrinsic that some target would probe."""
    pairs = ((target, each) for target in TARGETS.values() for each in candidates(target))
    return {each.name: each for target, each in pairs if target.has(each)}


def main() -> None:
    numbers: dict[str, int] = {}
    names = {
        name: [numbers.setdefault(json.dumps(move), len(numbers)) for move in derive(intrinsic)]
        for name, intrinsic in searched().items()
    }
    text = json.dumps({"names": names, "moves": [*map(json.loads, numbers)]}, separators=(",", ":"))
    RECORD.write_bytes(gzip.compress(text.encode(), mtime=0))
    print(f"{sum(map(bool, names.values()))} intrinsics make {len(numbers)} moves.")


if __name__ == "__main__":
    main()
