"""How a low package asks a higher one to run, show or print something, without importing it.

`vectutor/__init__.py` names the function that provides each service.
"""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from matplotlib.figure import Figure

T = TypeVar("T")
MimeBundle = tuple[dict[str, Any], dict[str, Any]]  # Jupyter's data and metadata, by MIME type


class Service(Generic[T]):
    """A function that gives a T. Its module is imported at the first call."""

    provider: str  # "package.module:function"

    def __call__(self, *given: object, **named: object) -> T:
        result: T = pkgutil.resolve_name(self.provider)(*given, **named)
        return result


mimebundle: Service[MimeBundle] = Service()
try_run: Service[Any] = Service()
op_text: Service[str] = Service()
to_mlir: Service[str] = Service()
c_file: Service[Any] = Service()
draw_verdict: Service[Figure] = Service()
draw_lowerings: Service[Figure] = Service()
draw_costs: Service[Figure] = Service()
estimate: Service[str] = Service()
draw_found: Service[Figure] = Service()
stepper: Service[object] = Service()
verdict_stepper: Service[object] = Service()
lowering_stepper: Service[object] = Service()
compiler_stepper: Service[object] = Service()
notebook_progress: Service[AbstractContextManager[Callable[[str], None]]] = Service()
show_exercise: Service[None] = Service()
show_result: Service[None] = Service()
show_solution: Service[None] = Service()


class Displayed:
    """Whatever has this base shows in a notebook as a picture."""

    __slots__ = ()

    def _repr_mimebundle_(self, **_: object) -> MimeBundle:
        return mimebundle(self)
