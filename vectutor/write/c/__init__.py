"""Programs as C text.

`function` turns blocks of ops into blocks of expressions, `variables` decides which of those get a
name, `structure` finds the loops and ifs, and `printing` spells them. `file` joins it all.
"""

from .file import CFile, c_file

__all__ = ["CFile", "c_file"]
