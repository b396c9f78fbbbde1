"""Every NEON and x86 intrinsic, by its C name."""

from .family import Intrinsic
from .neon import NEON
from .x86 import X86

INTRINSICS: dict[str, Intrinsic] = NEON.intrinsics | X86.intrinsics
