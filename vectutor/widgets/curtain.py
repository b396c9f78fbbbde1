"""A button in place of a cell's outputs. They wait in the kernel, so no saved file shows them."""

import base64
import io
import sys
from contextlib import ExitStack, redirect_stdout
from typing import Any

import ipywidgets as widgets
from IPython.core.getipython import get_ipython
from IPython.display import display

from vectutor.support.markup import GREY, panel, paragraphs

from .live_widget import LiveWidget, replace_children

Message = dict[str, Any]


class Curtain(LiveWidget):
    """`outputs` are in a notebook's format. Widgets among them are live once it is open."""

    def __init__(self, advice: str) -> None:
        self._advice, self.outputs = advice, list[Message]()
        button = widgets.Button(description="Show the answer")
        button.on_click(lambda _: self._open())
        self.front = widgets.VBox([widgets.HTML(panel(GREY, paragraphs(advice))), button])
        super().__init__([self.front])

    def _open(self) -> None:
        replace_children(self.front, [widgets.Output(outputs=self.outputs)])

    def __repr__(self) -> str:
        return f"The answer is hidden. {self._advice}".replace("`", "")


class _Backstage(io.StringIO):
    """Stands for stdout and the display publisher, to keep what both get in the order it came."""

    def __init__(self) -> None:
        super().__init__()
        self._outputs: dict[object, Message] = {}  # by display id, which an update names

    def publish(
        self,
        data: Message,
        metadata: Message | None = None,
        *,
        transient: Message | None = None,
        **_: object,
    ) -> None:
        self._end_text()
        # A widget would send bytes apart from its JSON, where no renderer looks for them.
        data = {
            kind: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for kind, value in data.items()
        }
        output = {"output_type": "display_data", "data": data, "metadata": metadata or {}}
        self._outputs[(transient or {}).get("display_id", object())] = output

    def clear_output(self, wait: bool = False) -> None:
        self._end_text()
        self._outputs.clear()

    def outputs(self) -> list[Message]:
        self._end_text()
        return list(self._outputs.values())

    def _end_text(self) -> None:
        if text := self.getvalue():
            self._outputs[object()] = {"output_type": "stream", "name": "stdout", "text": text}
            self.truncate(self.seek(0))


def hide_rest_of_cell(advice: str) -> None:
    """Until the running cell ends, gather what it shows for a curtain. Errors show as ever."""
    shell: Any = get_ipython()
    if not hasattr(shell, "kernel"):  # only there could a button be pressed
        return
    if isinstance(sys.stdout, _Backstage):  # the cell has a curtain already
        return
    # The curtain is made while the cell runs, so that it closes when the cell runs again.
    curtain, backstage, undo = Curtain(advice), _Backstage(), ExitStack()

    def finish(_: object) -> None:
        undo.close()
        curtain.outputs = backstage.outputs()
        if curtain.outputs:
            display(curtain)

    shell.events.register("post_run_cell", finish)
    undo.callback(shell.events.unregister, "post_run_cell", finish)
    for method in "publish", "clear_output":  # JupyterLite's publisher has no hooks
        setattr(shell.display_pub, method, getattr(backstage, method))
        undo.callback(delattr, shell.display_pub, method)
    undo.enter_context(redirect_stdout(backstage))
    # The value of the last line becomes a display too. IPython sets this anew for each cell.
    sys.displayhook = lambda value: value is None or display(value)
