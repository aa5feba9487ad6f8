"""Propose a description of each document from the file. Uses no network, and stores nothing."""

import argparse
import asyncio
from dataclasses import asdict
from pathlib import Path

from accessio.cli.terminal import note, report
from accessio.shared.describing.proposal import Proposal, describe_file
from accessio.shared.describing.scans import describe_scan
from accessio.shared.errors import AccessioError, BadInput
from accessio.shared.pdf.tesseract import PAGE_SECONDS, Layer, OcrSettings, recognise
from accessio.shared.processes.pool import ProcessPool
from accessio.shared.settings import Settings

FILES_AT_ONCE = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a PDF, Word or Excel file")


def run(args: argparse.Namespace) -> int:
    return asyncio.run(_describe_all(args))


async def _describe_all(args: argparse.Namespace) -> int:
    statuses = []
    async with ProcessPool.of(Settings.load()) as pool:
        for start in range(0, len(args.files), FILES_AT_ONCE):
            names = args.files[start : start + FILES_AT_ONCE]
            found = await asyncio.gather(*(_read(pool, Path(name)) for name in names))
            statuses += [_show(args, *pair) for pair in zip(names, found, strict=True)]
    return 2 if set(statuses) == {2} else min(max(statuses), 1)


async def _read(pool: ProcessPool, path: Path) -> Proposal | AccessioError:
    try:
        if not path.is_file():
            raise BadInput("is a folder" if path.is_dir() else "does not exist")
        found = await pool.call(describe_file, path, path.name)
        if found.has_text or path.suffix.lower() != ".pdf":
            return found
        return await _recognised(pool, path) or found
    except OSError as error:
        return BadInput(f"cannot be read ({error.strerror})")
    except AccessioError as error:
        return error


async def _recognised(pool: ProcessPool, path: Path) -> Proposal | None:
    settings = OcrSettings.load()

    async def layer_of(index: int) -> Layer:
        try:
            return await pool.call(recognise, str(path), index, settings, seconds=PAGE_SECONDS)
        except AccessioError as fault:
            raise AccessioError(f"is a scan, and Tesseract {fault}") from None

    return await describe_scan(pool, path, settings, layer_of)


def _show(args: argparse.Namespace, name: str, found: Proposal | AccessioError) -> int:
    name = name.encode(errors="replace").decode()
    if isinstance(found, AccessioError):
        note(f"accessio: {name} {found}")
        if args.json:
            report(args, {"file": name, "error": f"{name} {found}"}, "")
        return found.exit_status
    fields = [
        ("Title", found.title),
        ("Date", found.date),
        ("Authors", "; ".join(found.names)),
        ("Issued by", found.publisher),
        ("Language", found.language),
        *(("Identifier", f"{each.value} ({each.type})") for each in found.identifiers),
    ]
    lines = (f"  {label:<11}{value or '-'}" for label, value in fields)
    report(args, {"file": name, **asdict(found)}, "\n".join([name, *lines]))
    if not found.has_text and name.lower().endswith(".pdf"):
        note(f"{name} has no text on its first pages. Tesseract reads scans, where installed.")
    return 0
