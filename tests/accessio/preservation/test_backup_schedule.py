"""An update reads the copies that were written to, and all of them on a schedule."""

import time

import pytest

from accessio.preservation import backups
from accessio.shared.text.w3c_time import DAY
from tests.accessio.preservation.holdings import collect, flip, quietly

pytestmark = pytest.mark.anyio


def relabel(folder, **values):
    label = backups.read_label(folder)
    for name, value in values.items():
        setattr(label, name, value)
    backups._write_label(folder, label)


async def test_silent_rot_is_mended_within_the_days_of_an_audit(library, office, tmp_path):
    async def update():
        return (await backups.back_up(library.context, folder, quietly))[1]

    def rot():
        flip(copy)
        relabel(folder, sound_at=time.time() + 1)  # real rot changes no file's dates

    await collect(library, office)
    folder = tmp_path / "backup"
    first = await update()
    audited_at = backups.read_label(folder).audited_at
    copy = next(folder.glob("store/documents/*/*"))
    key = copy.relative_to(folder / "store").as_posix()

    rot()
    spared = await update()
    assert not spared.repaired and backups.read_label(folder).audited_at == audited_at
    assert (spared.end.files, spared.end.bytes) == (first.end.files, first.end.bytes)

    # The second is as after a clock that ran ahead.
    for last_audit in (time.time() - 6.5 * DAY, time.time() + DAY):
        relabel(folder, audited_at=last_audit)
        assert [found.file.key for found in (await update()).repaired] == [key]
        assert audited_at < backups.read_label(folder).audited_at < time.time()
        rot()

    # What is sound in neither place is named each time.
    flip(library.context.store.root / key)
    relabel(folder, audited_at=None)
    for _ in range(2):
        assert [found.file.key for found in (await update()).faults] == [key]
