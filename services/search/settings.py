"""The settings that search reads."""

from typing import Annotated

import msgspec

from accessio.shared.settings import FromEnvironment


class SearchSettings(FromEnvironment, frozen=True, kw_only=True):
    search_ocr: bool = True
    # The link finder and the publisher read these too.
    tesseract: str = "tesseract"
    ocr_languages: Annotated[str, msgspec.Meta(pattern=r"^\w[\w+/]*$")] = "eng"
    repository_name: str | None = None
