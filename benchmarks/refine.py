"""OpenRefine histories: file in, CSV out, against a warm OpenRefine's round trip."""

import json
import subprocess
import time

from benchmarks.harness import Ratio, in_turns, timed
from tests.services.transformer.refine import samples
from tests.services.transformer.refine.histories import (
    addition,
    choices,
    csv_of,
    join_cells,
    lines_of,
    search,
    sort,
    split_cells,
    step,
    transform,
)
from tests.services.transformer.refine.openrefine import OpenRefine
from tests.support.installation import ACCESSIO, Installation

TARGETS = {1000: 2, 100_000: 1}
WARM_UP_TRIPS = 10

NO_ID = choices("Record ID", True, expression="isBlank(value)")
CLEAN_UP = [
    step("row-removal", NO_ID),
    sort({"column": "Record ID", "valueType": "number"}),
    step("blank-down", columnName="Record ID"),
    step("row-removal", NO_ID),
    transform("Object Title", "value.trim().toTitlecase()"),
    transform("Description", r"value.replace(/\s+/, ' ').replace('report', 'Report')"),
    addition("Number", "Object Title", r"value.match(/.* (\d+)/)[0]"),
    transform("Categories", "value.split('|').uniques().join('|')", search("Categories", "|")),
    split_cells("Categories", "Record ID", "|"),
    step(
        "mass-edit",
        columnName="Categories",
        expression="value",
        edits=[{"from": ["Costume", "Costumes"], "to": "Costumes"}],
    ),
    join_cells("Categories", "Record ID", "; "),
]
KEYED = choices("id", False, expression="isBlank(value)")
RECORDS = [
    step("column-removal", columnName="Record - metadata"),
    step("column-rename", oldColumnName="dc:creator", newColumnName="creator"),
    addition(
        "url", "dc:identifier", "if(value.startsWith('urn'), 'https://r.example/' + value, value)"
    ),
    addition("titles", "id", "row.record.cells['dc:title'].value.join(' / ')", KEYED),
    addition(
        "by", "id", "cells.creator.value + forNonBlank(cells['dc:date'].value, v, ', ' + v, '')"
    ),
    transform("dc:contributor", "forEach(value.split(';'), v, v.trim()).join('|')"),
    transform("dc:date", "null", search("dc:date", r"^\d{3}$", mode="regex")),
    step("fill-down", columnName="dc:language", records=True),
    step("row-removal", choices("dc:type", "Misc"), records=True),
    join_cells("dc:identifier", "id", " "),
]
JOBS = {"clean-up": (CLEAN_UP, samples.museum), "records": (RECORDS, samples.dublin_core)}


def measure(scratch, rounds):
    installation = Installation(scratch)
    with OpenRefine("1400M", quick_start=False) as openrefine, installation.serve() as client:
        for size, target in TARGETS.items():
            for name, (steps, sample) in JOBS.items():
                data = csv_of(sample(size))
                contenders = _contenders(scratch, openrefine, client, steps, data)
                is_small = size == min(TARGETS)
                if is_small:
                    in_turns(contenders, WARM_UP_TRIPS)
                seconds = in_turns(contenders, rounds * (5 if is_small else 1))
                peer = seconds.pop("OpenRefine")
                for way, ours in seconds.items():
                    detail = f"{ours:.3f} s against OpenRefine's {peer:.3f} s"
                    yield Ratio(
                        f"{name} history, {size:,} rows, {way}",
                        peer / ours,
                        None if is_small and "command" in way else target,
                        detail,
                    )


def _contenders(scratch, openrefine, client, steps, data):
    history, rows, result = (scratch / name for name in ("history.json", "rows.csv", "out.csv"))
    history.write_text(json.dumps(steps))
    rows.write_bytes(data)
    expected = []

    def peer():
        began = time.perf_counter()
        exported, applied = openrefine.round_trip(steps, data)
        seconds = time.perf_counter() - began
        assert applied == len(steps)
        expected[:] = lines_of(exported)
        return seconds

    def by_api():
        began = time.perf_counter()
        files = {"history": history.read_bytes(), "rows": data}
        answer = client.post("/api/v1/refine", files=files, timeout=600)
        seconds = time.perf_counter() - began
        assert lines_of(answer.text) == expected
        return seconds

    def by_command():
        with result.open("wb") as out:
            seconds = timed(
                [ACCESSIO, "refine", history, rows], stdout=out, stdin=subprocess.DEVNULL
            )
        assert lines_of(result.read_bytes().decode()) == expected
        return seconds

    return {"OpenRefine": peer, "by the API": by_api, "by the command": by_command}
