"""Holds the manual to `--help`, and its terminal sessions to what the commands print."""

import re
import shlex
from pathlib import Path

import pytest
from typer.main import get_command

from evorisk.cli.commands import app

ROOT = Path(__file__).resolve().parents[1]
PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EVORISK = get_command(app)
SHARED = "Options of several commands"
# A line of code, or a span of it, that runs some other program.
FOREIGN = re.compile(r"(^|`)(\$ )?(dask|pip|python|make|git) [^`\n]*", re.M)


def flags_of(command):
    names = (name for option in command.params for name in (*option.opts, *option.secondary_opts))
    return {name for name in names if name.startswith("--")}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", FOREIGN.sub("", text)))


def sections():
    _, *parts = re.split(r"^## (.*)\n", PAGES["commands.md"], flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def session(page):
    """Return each `$` line of a page's console blocks, with the lines shown below it."""
    text = "".join(re.findall(r"```console\n(.*?)```", page, re.S)).replace("\\\n", " ")
    steps = (step.partition("\n") for step in re.split(r"^\$ ", text, flags=re.M)[1:])
    return [(shlex.split(command), shown) for command, _, shown in steps]


@pytest.mark.parametrize("name", EVORISK.commands)
def test_a_commands_options_are_in_its_section_or_among_the_shared_ones(name):
    found = sections()
    assert flags_of(EVORISK.commands[name]) - flags_in(found[name] + found[SHARED]) == set()


@pytest.mark.parametrize("name", EVORISK.commands)
def test_a_commands_section_names_only_its_own_options(name):
    assert flags_in(sections()[name]) - flags_of(EVORISK.commands[name]) == set()


@pytest.mark.parametrize("page", PAGES)
def test_a_page_names_only_options_that_exist(page):
    known = {"--help"}.union(*map(flags_of, [EVORISK, *EVORISK.commands.values()]))
    assert flags_in(PAGES[page]) - known == set()


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if session(text)])
def test_a_session_prints_the_lines_that_its_page_shows(cli, page):
    """`cat` writes a file that is not there yet, and `...` stands for any text."""
    for (program, *arguments), shown in session(PAGES[page]):
        if program == "cat":
            path = Path(*arguments)
            if not path.exists():
                path.write_text(shown, encoding="utf-8")
            printed = path.read_text(encoding="utf-8-sig")
        else:
            run = cli(*arguments)
            assert run.code == 0, run.err
            printed = run.out + run.err
        for line in shown.splitlines():
            pattern = ".*".join(map(re.escape, line.split("...")))
            assert re.search(f"^{pattern}\\s*$", printed, re.M), (line, printed)
