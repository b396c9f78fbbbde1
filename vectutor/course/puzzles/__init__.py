"""Shuffle puzzles, each made from its name alone.

Names are in saved notebooks and in grade books, so a name has to give the same puzzle for good.
That depends only on SHA-256, on the toolboxes, and on what their instructions do on a CPU.
"""
