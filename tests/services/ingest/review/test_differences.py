from accessio.services.ingest.review.differences import text_changes

PARTS = ("leading", "removed", "added", "trailing")


def changes(folder, before, after, media_type):
    (folder / "a").write_text(before), (folder / "b").write_text(after)
    found = text_changes(folder / "a", folder / "b", media_type, media_type)
    return [tuple(passage[part] for part in PARTS) for passage in found]


def test_a_passage_quotes_nothing_that_was_never_printed(tmp_path):
    assert changes(
        tmp_path, "It voted 5 against 0", "It voted 3 against 2 today", "text/plain"
    ) == [
        ("It voted", "5", "3", "against"),
        ("against", "0", "2 today", ""),
    ]


def test_a_table_is_told_by_its_cells(tmp_path):
    before, after = (f"Port,Calls\nNorth,{calls}\nSouth,7\n" for calls in (4, 5))
    assert changes(tmp_path, before, after, "text/csv") == [("B2 (North, Calls):", "4", "5", "")]
