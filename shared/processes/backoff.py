"""How long to wait before trying again."""

from collections.abc import Sequence


def backoff(waits: Sequence[float], failures: int, error: object = None) -> float | None:
    """Seconds after so many failures, or None to give up. A longer `Retry-After` is obeyed."""
    if failures > len(waits):
        return None
    return max(waits[failures - 1], getattr(error, "retry_after", None) or 0)
