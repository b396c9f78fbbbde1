"""No mutant that an independent run tells apart is proved."""

import itertools
from collections import Counter

import pytest

import vectutor as vt
from tests.marks import slow_except
from tests.verify.mutants import mutants, told_apart
from vectutor.verify.budget import Work
from vectutor.verify.rules import Rules
from vectutor.verify.signature import Signature
from vectutor.verify.symbolic import proof
from vectutor.verify.symbolic.reassociate import Reassociation
from vectutor.verify.symbolic.runs import SymbolicRuns


@pytest.mark.parametrize("seed", slow_except([0], range(3)))
def test_mutants(seed):
    kinds = Counter()
    for original, mutant in itertools.islice(mutants(seed), 100):
        verdict = vt.compare(original, mutant, seconds=60)
        kinds[verdict.kind] += 1
        if verdict.kind in ("proved", "tested"):
            assert not told_apart(original, mutant), mutant
    assert kinds["different"] > 80 and kinds["proved"] > 0 and kinds["tested"] == 0


def test_the_prover_alone_proves_no_wrong_mutant():
    """`compare` runs inputs too, and those could cover up for a faulty proof."""
    wrong = (pair for pair in mutants(3) if told_apart(*pair, runs=5))
    for original, mutant in itertools.islice(wrong, 60):
        work = Work.of(60)
        runs = SymbolicRuns.of(Signature(original, mutant, {}), Rules(), work)
        query = proof.query(runs, Reassociation(False, work.formulas)).term_by_term()
        assert query.solve(False, work.solving) is not None, mutant
