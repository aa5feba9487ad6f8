import pytest

from accessio.services.dashboard.plain_words import plain


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ("body.name: String should have at most 9 characters",
         "Name: it takes at most 9 characters."),
        ("body.records.0.id: Field required", "Id: fill it in."),
        ("recheck: Input should be a valid string", "recheck: it should be text"),
        ("The body of the page: empty", "The body of the page: empty"),
    ],
)  # fmt: skip
def test_a_validators_words_become_plain(said, shown):
    assert plain(said) == shown
