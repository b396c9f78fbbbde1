"""The catalogue grouped for tests: each family's names, and each name's record."""

from collections import defaultdict

from tests.differential import recorded
from vectutor.isa.catalogue import INTRINSICS

RECORDS = recorded.read("neon") | recorded.read("x86")

FAMILIES = defaultdict(list)
for _each in INTRINSICS.values():
    FAMILIES[f"{_each.isa.name}-{_each.family.name.replace(' ', '_')}"].append(_each)
