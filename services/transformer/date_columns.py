"""A column of dates, whose rows settle how each other are read."""

from accessio.shared.text.dates import Date, Habits, column_habits, parse_date

_SPANS = {"spans": True, "months": False}


class DateColumn:
    """One place in a template where dates are read."""

    def __init__(self, given_order: str | None, given_language: str | None = None) -> None:
        self._given_order, self._given_language = given_order, given_language
        self._shown = Habits()
        self._seen: set[str] = set()

    @property
    def order(self) -> str | None:
        """What the rows have shown, as a waiting draft stores it: "dmy", or "dmy,spans,hr"."""
        order, spans, language = self._shown
        word = next((word for word, meaning in _SPANS.items() if meaning is spans), "")
        return ",".join([order or "", word, language or ""]).rstrip(",") or None

    @order.setter
    def order(self, stored: str | None) -> None:
        order, spans, language, *_ = f"{stored or ''},,".split(",")
        self._shown = Habits(order or None, _SPANS.get(spans), language or None)

    def read(self, text: str) -> Date | None:
        self._seen.add(text)
        order, spans, language = self._shown
        return parse_date(text, self._given_order or order, spans, self._given_language or language)

    def decide_order(self) -> None:
        self._shown = column_habits(self._seen)

    def forget(self) -> None:
        self._shown = Habits()
        self._seen.clear()
