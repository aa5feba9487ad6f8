"""Guesses from the shape of its lines which way up a page of print is."""

from collections.abc import Iterator
from itertools import groupby

from PIL import Image, ImageOps

RESOLUTION = 150
STRIPS = 12  # narrow enough that the lines of a skewed page stay apart
# A page is taken as it is unless the signs against that are this much stronger.
SIDEWAYS, UPSIDE_DOWN = 1.3, 1.15


def likely_turn(picture: Image.Image, resolution: int) -> int:
    """Degrees clockwise. In Latin print more letters rise above a line than hang below it."""
    width, height = (side * RESOLUTION // max(resolution, RESOLUTION) + 1 for side in picture.size)
    ink = ImageOps.invert(picture.resize((width, height), Image.Resampling.BOX))
    turned = ink.rotate(-90, expand=True)
    is_sideways = _striping(turned) > SIDEWAYS * _striping(ink)
    above = below = 0
    for line in _lines(_profiles(turned if is_sideways else ink)):
        body = [at for at, shade in enumerate(line) if 2 * shade > max(line)]
        above, below = above + sum(line[: body[0]]), below + sum(line[body[-1] + 1 :])
    if is_sideways:
        return 90 if above > below else 270
    return 180 if below > UPSIDE_DOWN * above else 0


def _profiles(ink: Image.Image) -> list[bytes]:
    """For each upright strip, the ink in each row from the top."""
    rows = ink.resize((STRIPS, ink.height), Image.Resampling.BOX).tobytes()
    return [rows[strip::STRIPS] for strip in range(STRIPS)]


def _striping(ink: Image.Image) -> float:
    """How much the ink rises and falls at the pitch of lines, which is coarser than letters'."""
    steps = [
        min(abs(2 * middle - above - below), 60) ** 2  # a rule counts no more than a line
        for rows in _profiles(ink.reduce((1, 6)))
        for above, middle, below in zip(rows, rows[2:], rows[4:], strict=False)
    ]
    return sum(steps) / max(len(steps), 1)


def _lines(profiles: list[bytes]) -> Iterator[list[int]]:
    for profile in profiles:
        paper = sorted(profile)[len(profile) // 5]
        shades = (shade - paper for shade in profile)
        for is_inked, rows in groupby(shades, lambda shade: shade > 2):
            if is_inked and 7 <= len(line := list(rows)) <= 40:
                yield line
