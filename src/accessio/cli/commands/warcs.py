"""Transfer, pack or load a finished crawl, or report on another crawler's files."""

import argparse
import asyncio
import re
from pathlib import Path

from accessio.cli.terminal import report
from accessio.services.crawler.delivery.bags import Transfer, bucket_at
from accessio.services.crawler.delivery.files import in_folder
from accessio.services.crawler.delivery.wacz import count_revisits, write_wacz
from accessio.services.crawler.reports.foreign import foreign_evidence
from accessio.services.crawler.reports.writing import write_reports
from accessio.services.crawler.scope.plans import LARGEST_SEED_LIST
from accessio.shared.errors import BadInput
from accessio.shared.settings import Settings
from accessio.shared.text.decoding import read_bytes

_WARC = re.compile(r"\.warc(\.gz)?(\.open|\.invalid)?$").search
# At each checkpoint Heritrix sets the log aside, as crawl.log.cp00001-TIME or crawl.log.000001.
_LOG = re.compile(r"crawl\.log(\.(?:cp)?\d[\d-]*)?(?:\.gz)?").fullmatch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)

    def on_folder(name: str, meaning: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=meaning, description=meaning)
        action.add_argument("folder", type=Path, metavar="DIR", help="made by `accessio crawl`")
        action.add_argument("--latest", action="store_true", help="leave earlier crawls out")
        return action

    transfer = on_folder("transfer", "send each crawl to S3 as a verified bag; repeat to resume")
    transfer.add_argument("destination", metavar="s3://BUCKET/FOLDER")
    load = on_folder("outbackcdx", "load the indexes into OutbackCDX")
    load.add_argument("collection", metavar="URL", help="such as http://localhost:8080/collection")
    on_folder("wacz", "pack the crawls as one WACZ").add_argument(
        "--out", type=Path, required=True, metavar="FILE"
    )
    reports = actions.add_parser("report", help="write the reports for another crawler's files")
    reports.add_argument(
        "files", nargs="+", type=Path, metavar="PATH", help="WARCs, a crawl.log, or their folders"
    )
    reports.add_argument("--seeds", type=Path, metavar="FILE", help="the crawl's seed list")
    reports.add_argument("--name", default="crawl", help="the crawl's name")
    reports.add_argument("--out", type=Path, required=True, metavar="DIR")


def run(args: argparse.Namespace) -> int:
    if args.action == "report":
        return _report(args)
    asyncio.run({"transfer": _transfer, "outbackcdx": _load, "wacz": _pack}[args.action](args))
    return 0


async def _transfer(args: argparse.Namespace) -> None:
    bucket = bucket_at(args.destination)
    for crawl_files in in_folder(args.folder, latest=args.latest):
        transfer = Transfer(crawl_files, bucket)
        await transfer.run()
        files, size = len(transfer.verified), sum(size for _, size in transfer.verified.values())
        result = {"bag": crawl_files.name, "files": files, "bytes": size, "sent": transfer.sent}
        report(args, result, f"{crawl_files.name}: {files} files verified, {transfer.sent} uploads")


async def _load(args: argparse.Namespace) -> None:
    from accessio.services.crawler.delivery.outbackcdx import load
    from accessio.shared.fetching import AddressPolicy

    policy = AddressPolicy(Settings.load().allow_networks)
    for crawl_files in in_folder(args.folder, latest=args.latest):
        count = await load(crawl_files, args.collection, policy)
        report(
            args,
            {"crawl": crawl_files.name, "loaded": count},
            f"{crawl_files.name}: {count:,} loaded",
        )


async def _pack(args: argparse.Namespace) -> None:
    if args.out.suffix != ".wacz":
        raise BadInput(f"{args.out}: the name of a WACZ file ends in .wacz")
    crawls, partial = in_folder(args.folder, latest=args.latest), args.out.with_suffix(".wacz.part")
    try:
        await write_wacz(crawls, partial)
        partial.replace(args.out)
    finally:
        partial.unlink(missing_ok=True)
    names = [crawl.name for crawl in crawls]
    text, missing = f"{args.out}: {', '.join(names)}", await count_revisits(crawls[0])
    if missing:
        text += f"\n  {missing:,} unchanged documents will not replay without the earlier crawls."
    report(args, {"file": str(args.out), "crawls": names, "missing_content": missing}, text)


def _report(args: argparse.Namespace) -> int:
    warcs, logs, seeds = [], [], args.seeds
    for given in args.files:
        if given.is_dir():
            warcs += sorted(path for path in given.rglob("*.warc*") if _WARC(path.name))
            logs += sorted(path for path in given.rglob("crawl.log*") if _LOG(path.name))
            seeds = seeds or next(given.rglob("seeds.txt"), None)
        else:
            (logs if ".log" in given.name and not _WARC(given.name) else warcs).append(given)
    warcs, logs = _each_once(warcs), _parts_in_order(_each_once(logs))
    if (args.out / "crawl-report.txt").exists() or (args.out / "crawl.log").exists():
        raise BadInput(f"{args.out} holds reports already. Name another folder.")
    seed_list = read_bytes(seeds, LARGEST_SEED_LIST) if seeds else None
    evidence = foreign_evidence(args.name, warcs, logs, seed_list)
    args.out.mkdir(parents=True, exist_ok=True)
    summary = write_reports(args.out, evidence)
    lines = [f"{summary['documents']:,} documents, {summary['bytes']:,} bytes. Reports: {args.out}"]
    lines += [f"  not known: {name} ({why})" for name, why in evidence.unknown.items()]
    lines += [f"  estimated: {name} ({why})" for name, why in evidence.estimated.items()]
    report(args, summary, "\n".join(lines))
    return 1 if "documents" in evidence.estimated else 0


def _each_once(paths: list[Path]) -> list[Path]:
    return list({path.resolve(): path for path in paths}.values())


def _parts_in_order(logs: list[Path]) -> list[Path]:
    parts: dict[str | None, Path] = {}
    for log in logs:
        checkpoint = named[1] if (named := _LOG(log.name)) else None
        if checkpoint in parts or log.parent.resolve() != logs[0].parent.resolve():
            other = parts.get(checkpoint, logs[0])
            raise BadInput(f"Give the files of one crawl. There are logs at {other} and {log}.")
        parts[checkpoint] = log
    return [parts[name] for name in sorted(parts, key=lambda name: (name is None, name))]
