"""Mirror a ResourceSync or OAI-PMH source in a folder."""

import argparse
import re
import sys
from pathlib import Path

from accessio.cli.terminal import note, report
from accessio.shared.errors import BadInput
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings
from accessio.shared.text.w3c_time import window


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="URL", help="any address of the source")
    add("--out", metavar="DIR", type=Path, required=True, help="the mirror; run again to update it")
    add("--audit", action="store_true", help="check every file and the whole list, and mend")
    add("--allow-mass-deletion", action="store_true", help="delete even most of the mirror")
    add("--protocol", choices=["resourcesync", "oai"], help="where a source offers both")
    add(
        "--header",
        action="append",
        default=[],
        type=_header,
        metavar="'NAME: VALUE'",
        help="send this to the source's own host; may be repeated",
    )
    add = parser.add_argument_group("ResourceSync").add_argument
    add("--accept", metavar="TYPE", help="ask for each resource as this type, such as text/turtle")
    add("--no-dumps", action="store_true", help="use lists even where dumps are offered")
    add = parser.add_argument_group("OAI-PMH").add_argument
    add("--format", "--metadata-prefix", metavar="PREFIX", help="oai_dc by default")
    add("--set", action="append", default=[], help="only this set; may be repeated")
    add("--from", dest="since", metavar="DATE", help="only records changed on or after this")
    add("--until", metavar="DATE", help="only records changed on or before this")


def _header(line: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in line.partition(":"))
    if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value and value.isprintable()):
        raise argparse.ArgumentTypeError("write a header on one line, as 'X-Api-Key: VALUE'")
    return name, value


def run(args: argparse.Namespace) -> int:
    settings = Settings.load()
    window(args.since, args.until)
    # Started first, so that it loads while this process does.
    writer = ProcessPool.of(settings, 1)
    writer.start("accessio.services.harvester.repositories.mirror")

    import uvloop

    from accessio.services.harvester.repositories.folder import Meter, Report, mirror
    from accessio.services.harvester.repositories.progress import Target
    from accessio.shared.fetching.urls import redacted, resolve

    if resolve(args.url.strip()) is None:
        raise BadInput(f"'{redacted(args.url)}' should begin with https:// or http://")
    target = Target(
        url=args.url.strip(),
        protocol=args.protocol,
        accept=args.accept,
        dumps=not args.no_dumps,
        format=args.format,
        sets=tuple(sorted(set(args.set))),
        since=args.since,
        until=args.until,
    )

    class Bar(Meter):
        def __init__(self) -> None:
            from tqdm import tqdm

            self.bar = tqdm(unit=" resources", leave=False)

        def expect(self, count: int) -> None:
            self.bar.total = self.bar.n + count

        def advance(self, count: int) -> None:
            self.bar.update(count)

    async def harvest() -> Report:
        async with writer:
            return await mirror(
                target,
                args.out.expanduser().absolute(),
                settings,
                writer,
                audit=args.audit,
                allow_mass_deletion=args.allow_mass_deletion,
                headers=dict(args.header),
                meter=Bar() if sys.stderr.isatty() else None,
            )

    done = uvloop.run(harvest())
    for line in (*done.notes, *done.problems):
        note(line)
    names = ("created", "updated", "deleted", "failed", *["damaged"] * args.audit)
    report(args, done, ", ".join(f"{getattr(done, name):,} {name}" for name in names))
    return 1 if done.failed else 0
