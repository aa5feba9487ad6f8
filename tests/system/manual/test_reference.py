"""The manual names every setting and command, and none that does not exist."""

import argparse
import re
import shlex
from functools import cache

import pytest

from accessio import assembly
from accessio.cli import main
from accessio.shared.settings import Settings
from tests.support.paths import ROOT
from tests.system.manual.examples import PAGES, blocks, code_spans

COMMANDS = set(main.COMMANDS)
INVOCATION = re.compile(r"(?:^|(?<=\s))(?:accessio|\./run) +(?!(?:test|benchmark)\b)(\S.*)")
parser_for = cache(main._parser)


def settings():
    groups = (Settings, *assembly.settings_groups(assembly.SERVICES))
    return {f"ACCESSIO_{name.upper()}" for group in groups for name in group.__struct_fields__}


def invocations(examples):
    for example in examples:
        for line in example.text.replace("\\\n", " ").splitlines():
            if (found := INVOCATION.search(line)) and not line.startswith("accessio:"):
                own = re.split(r"\s(?:[<>|;#]|&&|2>)", found[1])[0]
                yield pytest.param(shlex.split(own), id=f"{example} {own}")


TYPED = list(invocations(blocks("sh", "bash", "console", "")))
MENTIONED = list(invocations(code_spans()))


def subcommands(parser):
    actions = (a for a in parser._actions if isinstance(a, argparse._SubParsersAction))
    return next((action.choices for action in actions), {})


def test_the_settings_are_those_that_the_manual_names():
    named = {name for page in PAGES for name in re.findall(r"ACCESSIO_\w+", page.read_text())}
    existing = settings()
    assert not existing - named, "undocumented"
    assert not named - existing, "documented, but read nowhere"


def test_every_command_is_listed_and_documented():
    assert {path.stem for path in ROOT.glob("src/accessio/cli/commands/[!_]*.py")} == COMMANDS
    assert not COMMANDS - {example.values[0][0] for example in TYPED + MENTIONED}


@pytest.mark.parametrize("words", TYPED)
def test_an_example_command_parses(words):
    assert parser_for(words[0]).parse_args(words).run


@pytest.mark.parametrize("words", MENTIONED)
def test_a_mentioned_command_and_its_flags_exist(words):
    """In running text, a command may lack its arguments or give several actions as `a|b`."""
    parsers = [parser_for(words[0])]
    for word in (word.strip("[]") for word in words):
        if word.startswith("--"):
            flags = {flag for parser in parsers for flag in parser._option_string_actions}
            assert word.partition("=")[0] in flags
        elif (choices := subcommands(parsers[0])) and word.islower():
            assert set(word.split("|")) <= choices.keys()
            parsers = [choices[name] for name in word.split("|")]
