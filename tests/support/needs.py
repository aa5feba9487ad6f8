import os

import pytest


def unavailable(what):
    """A contributor may lack a server or the corpora. CI may not."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(what)
