from types import SimpleNamespace as Row

from accessio.shared.records.editions import editions, public_numbers


def test_an_upgrade_does_not_publish_what_staff_had_replaced():
    held = [Row(number=n, status="approved", created_at=0) for n in (1, 2, 3)]
    old, new = {"status": "pending"}, {"status": "pending", "filename": "a.pdf"}
    approvals = [
        Row(action="approved", version=n, at=n, undo=undo)
        for n, undo in enumerate((old, old, new), 1)
    ]
    assert public_numbers(editions(held, approvals, 3)) == [2, 3]
