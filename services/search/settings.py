"""The settings that search reads."""

from accessio.shared.settings import FromEnvironment


class SearchSettings(FromEnvironment, frozen=True, kw_only=True):
    search_ocr: bool = True
    soffice: str = "soffice"
