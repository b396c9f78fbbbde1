"""Reads a picture as a person would: by where its cells, wires and words are."""

import base64
import io

from PIL import Image

from vectutor.drawing.layout.scene import Cell, Text, Wire


def marks(figure, kind):
    return [(x, y, mark) for x, y, mark in figure.scene.walk() if isinstance(mark, kind)]


def words(figure):
    return [text.text for _, _, text in marks(figure, Text)]


def cells(figure, name):
    """The cells of the diagram's row with this name, by lane."""
    found = [cell for _, _, cell in marks(figure, Cell) if cell.lane.tip.startswith(f"{name}[")]
    in_diagram = [cell for cell in found if cell.lane.id]
    return {cell.lane.index: cell for cell in in_diagram or found}


def labels(figure, name):
    return [cell.texts[0].text for cell in cells(figure, name).values()]


def lanes_that_look(look, figure, name):
    return [index for index, cell in cells(figure, name).items() if cell.lane.look == look]


def wired(figure, source, target, dashed=False):
    """The (source lane, target lane) under the two ends of each wire between two rows."""

    def under(x, row, dy):
        """Among the cells of the wire's own piece of the diagram."""
        here = [cell for _, y, cell in marks(figure, Cell) if y == dy and cell in row.values()]
        return next((cell.lane.index for cell in here if cell.x <= x <= cell.x + cell.width), None)

    sources, targets = cells(figure, source), cells(figure, target)
    ids = [{cell.lane.id for cell in row.values()} for row in (sources, targets)]
    pairs = {
        (under(wire.x0, sources, dy), under(wire.x1, targets, dy))
        for _, dy, wire in marks(figure, Wire)
        if ids[0] & set(wire.sources) and wire.target in ids[1] and wire.dashed == dashed
        if abs(wire.y1 - wire.y0) > 18 or len(wire.sources) == 1  # not the stub under a junction
    }
    return sorted(pairs)


def png_of(thing):
    data, metadata = thing._repr_mimebundle_()
    return Image.open(io.BytesIO(base64.b64decode(data["image/png"]))), data, metadata["image/png"]
