import pytest

from accessio.shared.html.soft_404 import soft_404

SHORT = "Please contact your hosting provider for more information about this. " * 4
LONG = SHORT * 20


@pytest.mark.parametrize(
    ("heading", "is_gone"),
    [
        ("This account has been suspended", True),
        ("Account Suspended", True),
        ("404", True),
        ("Error 404: Not Found", True),
        ("Oops! We can’t find that page", True),
        ("Page not found | Water Board", True),
        ("example.org - This domain is for sale", True),
        ("Pagina niet gevonden", True),
        ("Just a moment...", False),
        ("Making sure you’re not a bot!", False),
        ("503 Service Temporarily Unavailable", False),
        ("Error establishing a database connection", False),
        ("We’ll be back soon", False),
    ],
)
def test_an_error_page_is_known_by_its_heading(heading, is_gone):
    assert soft_404([heading], SHORT).is_gone is is_gone


@pytest.mark.parametrize(
    "heading",
    ["Access denied to inspectors", "Report 410", "Removed", "503", "Suspended sentences"],
)
def test_a_headline_is_no_error(heading):
    assert soft_404([heading], SHORT) is None


def test_only_a_missing_page_counts_on_a_long_one():
    assert soft_404(["Access denied"], LONG) is None
    assert soft_404(["Page not found"], LONG).is_gone
