"""Puzzles as they were first released. Students have these names, so this file never changes."""

import hashlib

import vectutor as vt

TARGETS = "neon", "sse4", "avx2", "avx512"
DIGESTS = {
    "neon": "deabe57f95fb6a63",
    "sse4": "69aedb33ea63fae0",
    "avx2": "8add1b3fb9888ee1",
    "avx512": "441941e8b1983b01",
}


def digests():
    """For each target, a checksum of some goals of every length."""
    found = {}
    for target in TARGETS:
        seeds = {1: range(6), 2: ["ada", "Zoë O'Neil", -5, 2**70], 3: range(4), 4: ["s1234567"]}
        puzzles = [vt.practice(target, n, seed) for n, own in seeds.items() for seed in own]
        runs = [(x.name, x.allowed, x.goals[0].run().results[0].numpy().tolist()) for x in puzzles]
        found[target] = hashlib.sha256(repr(runs).encode()).hexdigest()[:16]
    return found
