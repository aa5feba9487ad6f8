import pytest

from accessio.shared import logs


@pytest.mark.parametrize(
    ("text", "logged"),
    [
        (
            "GET https://a.example/x?page=2&api_token=abc",
            "GET https://a.example/x?page=2&api_token=***",
        ),
        ("amqp://user:p%40ss@broker/ is out", "amqp://user:***@broker/ is out"),
        ("{'authorization': 'Bearer abcdefghijklmnop'}", "{'authorization': 'Bearer ***'}"),
        ("the password pass/word was refused", "the password *** was refused"),
        ("signed with shared-with-a-scraper", "signed with ***"),
        ("https://a.example:8000/@office?key=1", "https://a.example:8000/@office?key=1"),
    ],
)
def test_secrets_are_hidden(monkeypatch, text, logged):
    monkeypatch.setenv("ACCESSIO_DATABASE_URL", "postgresql://user:pass%2Fword@db/accessio")
    monkeypatch.setenv("ACCESSIO_WEBHOOK_SECRET", "shared-with-a-scraper")
    logs._configured_secrets.cache_clear()
    assert logs.redact(text) == logged
