"""Splitting a sweep between `make test` and `make test-slow`."""

import pytest


def slow_except(quick, parameters):
    """The parameters, with all but those in `quick` marked slow."""
    assert set(quick) <= set(parameters)
    return [
        each if each in quick else pytest.param(each, marks=pytest.mark.slow) for each in parameters
    ]
