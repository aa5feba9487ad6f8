"""A PDF's page as a picture."""

import io

from accessio.shared.pdf.reading import Pdf, opened

WIDTH, TALLEST = 1240, 4000


def page_as_jpeg(pdf: Pdf, number: int) -> bytes:
    with opened(pdf) as document:
        page = document[number - 1]
        width, height = page.get_size()
        picture = page.render(scale=min(WIDTH / width, TALLEST / height)).to_pil()
        picture.convert("RGB").save(saved := io.BytesIO(), "JPEG", quality=85)
    return saved.getvalue()
