"""How much of a page's look and text its replay has kept, each from 0 to 1."""

import io
from collections import Counter

from PIL import Image, ImageChops

# Small enough that a shift of a pixel or two, and JPEG's noise, make no difference.
COMPARED_WIDTH = 320
SHADES_APART = 24
KEPT_WIDTH = 640


def of_texts(seen: str, replayed: str) -> float:
    first, second = Counter(seen.split()), Counter(replayed.split())
    return (first & second).total() / words if (words := (first | second).total()) else 1


def of_pictures(seen: bytes, replayed: bytes) -> float:
    """Among the pixels that are not background in both, or a blank replay would score well."""
    first, second = (_scaled(each, COMPARED_WIDTH).convert("L") for each in (seen, replayed))
    shades = first.histogram()
    background = Image.new("L", first.size, shades.index(max(shades)))
    differing = _apart(first, second)
    drawn = ImageChops.lighter(_apart(first, background), differing).histogram()[255]
    return 1 - differing.histogram()[255] / drawn if drawn else 1


def smaller(picture: bytes) -> bytes:
    _scaled(picture, KEPT_WIDTH).save(file := io.BytesIO(), "JPEG", quality=60)
    return file.getvalue()


def _scaled(picture: bytes, width: int) -> Image.Image:
    image = Image.open(io.BytesIO(picture))
    return image.resize((width, width * image.height // image.width))


def _apart(first: Image.Image, second: Image.Image) -> Image.Image:
    return ImageChops.difference(first, second).point(lambda shade: 255 * (shade > SHADES_APART))
