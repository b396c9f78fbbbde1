"""How large an input may be. Raise one by assignment: `vt.limits.steps = 1_000_000`."""

from dataclasses import dataclass

from .errors import LimitError


@dataclass(slots=True)
class Limits:
    """Sizes past which input is refused, so that a slip cannot take the kernel down."""

    lanes: int = 65_536
    buffer_bytes: int = 64 << 20
    steps: int = 100_000
    recorded_bytes: int = 512 << 20
    call_depth: int = 1_000
    exported_steps: int = 1_000  # in one .html, .gif or .pdf file
    answer_seconds: float = 5  # to run the answer to an exercise, and again to prove it
    source_characters: int = 2_000_000
    nested_brackets: int = 100
    compile_seconds: int = 60

    def check(self, name: str, amount: int, what: str) -> None:
        """Refuse `amount` if it is past the limit `name`; `what` starts the message."""
        limit = getattr(self, name)
        if amount > limit:
            raise LimitError(
                f"{what} is past the limit of {limit:,} {name.replace('_', ' ')}. To raise it, set "
                f"vt.limits.{name}, or give the command --limit {name}=N."
            )


limits = Limits()
