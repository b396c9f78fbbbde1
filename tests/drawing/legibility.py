"""What would make a picture hard to read, found from its geometry alone."""

from vectutor.drawing.layout.scene import Cell, Text, ems

SLACK = 0.6  # pixels, for rounding


def box_of(text, x, y):
    """Left, top, right and bottom. Capitals and digits are about 0.8 em high."""
    width = ems(text.text, text.font) * text.size
    left = x + text.x - width * {"start": 0, "middle": 0.5, "end": 1}[text.anchor]
    return left, y + text.y - 0.4 * text.size, left + width, y + text.y + 0.4 * text.size


def is_inside(inner, outer):
    return all(
        outer[i] - SLACK <= inner[i] and inner[i + 2] <= outer[i + 2] + SLACK for i in (0, 1)
    )


def overlaps(boxes):
    """The names of each two boxes that overlap."""
    boxes = sorted(boxes, key=lambda pair: pair[0][1])
    for i, ((left, _, right, bottom), name) in enumerate(boxes):
        for other, other_name in boxes[i + 1 :]:
            if other[1] >= bottom - SLACK:
                break
            if other[0] < right - SLACK and left < other[2] - SLACK:
                yield name, other_name


def faults(scene, width):
    """In words, so that a failing test says what is wrong."""
    if scene.width > width:
        yield f"it is {scene.width} wide"
    boxes = []
    for x, y, mark in scene.walk():
        if isinstance(mark, Cell):
            box = x + mark.x, y + mark.y, x + mark.x + mark.width, y + mark.y + mark.height
            boxes.append((box, mark.lane.tip))
            labels = [(box_of(text, x, y), text.text) for text in mark.texts]
            yield from (f"{name} leaves its cell" for b, name in labels if not is_inside(b, box))
            yield from (f"{a} is over {b}" for a, b in overlaps(labels))
            if mark.texts[0].text.endswith("…") and not mark.lane.text.startswith(
                "".join(text.text for text in mark.texts)
            ):
                yield f"{mark.lane.text} is cut short"
        elif isinstance(mark, Text) and mark.text:
            boxes.append((box_of(mark, x, y), mark.text))
        for text in getattr(mark, "texts", [mark] if isinstance(mark, Text) else []):
            if text.size < 10:
                yield f"{text.text} is {text.size} px"
    whole = 0, 0, scene.width, scene.height
    yield from (f"{name} is off the picture" for box, name in boxes if not is_inside(box, whole))
    yield from (f"{a} is over {b}" for a, b in overlaps(boxes))
