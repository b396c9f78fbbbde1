"""A widget for each argument that steers an instruction."""

from collections.abc import Callable
from dataclasses import replace

import ipywidgets as widgets

from vectutor.search.example import Argument

_PER_ROW = 16
_LABEL = {"width": "64px", "flex": "none", "justify_content": "flex-end", "margin": "2px 8px 2px 0"}


class ArgumentControl(widgets.HBox):  # type: ignore[misc]
    """`inputs` has one widget for a setting, or one for each lane of a mask or of indices."""

    def __init__(self, argument: Argument, changed: Callable[[], None]) -> None:
        self.argument = argument
        self._by_lane = isinstance(argument.value, list) and argument.value not in argument.options
        if argument.kind == "mask":
            self.inputs = [_switch(lane, bool(on)) for lane, on in enumerate(argument.value)]
        elif self._by_lane:
            self.inputs = [_number(*lane, argument) for lane in enumerate(argument.value)]
        else:
            self.inputs = [_setting(argument)]
        for each in self.inputs:
            each.observe(lambda _: changed(), "value")
        columns = f"repeat({min(len(self.inputs), _PER_ROW)}, minmax(0, max-content))"
        grid = widgets.GridBox(self.inputs, layout={"grid_template_columns": columns})
        super().__init__([widgets.Label(argument.name, layout=_LABEL), grid])
        self.add_class("vt-argument")

    @property
    def chosen(self) -> object:
        values = [each.value for each in self.inputs]
        if self.argument.kind == "mask":
            return [self.argument.options[on] for on in values]
        return values if self._by_lane else values[0]

    @property
    def text(self) -> str:
        """What is chosen, as the controls show it."""
        if self.argument.kind == "mask":
            return " ".join(switch.description for switch in self.inputs)
        return replace(self.argument, kind="setting", value=self.chosen).python()


def _switch(lane: int, on: bool) -> widgets.ToggleButton:
    button = widgets.ToggleButton(on, tooltip=f"lane {lane}", layout={"width": "52px"})
    widgets.dlink((button, "value"), (button, "description"), lambda on: "on" if on else "off")
    widgets.dlink((button, "value"), (button, "button_style"), lambda on: "primary" if on else "")
    return button


def _number(lane: int, value: int, argument: Argument) -> widgets.BoundedIntText:
    bounds = {"min": argument.options[0], "max": argument.options[-1]}
    return widgets.BoundedIntText(value, **bounds, tooltip=f"lane {lane}", layout={"width": "56px"})


def _setting(argument: Argument) -> widgets.Widget:
    options = argument.options
    if not isinstance(options, range):
        labelled = [(str(option), option) for option in options]
        return widgets.Dropdown(options=labelled, value=argument.value, layout={"width": "120px"})
    digits = "#04x" if argument.name == "imm8" else "d"
    return widgets.IntSlider(
        argument.value, options[0], options[-1], readout_format=digits, layout={"width": "440px"}
    )
