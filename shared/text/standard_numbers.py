"""ISSNs and ISBNs, told from other numbers by their check digits."""

import re


def is_issn(number: str) -> bool:
    return bool(re.fullmatch(r"[0-9]{4}-[0-9]{3}[0-9Xx]", number)) and _divides_by_11(number)


def is_isbn(number: str) -> bool:
    bare = number.replace("-", "")
    if re.fullmatch(r"97[89][0-9]{10}", bare):
        return (sum(map(int, bare[::2])) + 3 * sum(map(int, bare[1::2]))) % 10 == 0
    return bool(re.fullmatch(r"[0-9]{9}[0-9Xx]", bare)) and _divides_by_11(bare)


def _divides_by_11(number: str) -> bool:
    digits = [10 if sign in "xX" else int(sign) for sign in number if sign != "-"]
    return sum(weight * digit for weight, digit in enumerate(reversed(digits), 1)) % 11 == 0
