"""The examples in the README and the docs, each page in an empty folder and in the page's order.

A `pycon` block is a doctest. In a `console` block, each `$` line that calls `verify` runs in a shell. Output shown
under it must match, with `...` for anything. It must exit with 0, unless `$ echo $?` follows and shows another code.
A block under `<!-- file: NAME -->` is saved as that file.
"""

import doctest
import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^(?:<!-- file: (?P<file>\S+) -->\n+)?```(?P<language>\w*)\n(?P<body>.*?)^```$", re.M | re.S)
COMMAND = re.compile(
    r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(?P<code>\d+)\n)?", re.M
)
CALLS_VERIFY = re.compile(r"(^|\| )verify\b")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))) if BLOCK.search(page.read_text("utf-8"))
]


def run_console(body):
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    for command in COMMAND.finditer(body):
        if CALLS_VERIFY.search(command["line"]):
            environment = os.environ | {"PATH": path, "COLUMNS": "80"}
            done = subprocess.run(command["line"], shell=True, capture_output=True, text=True, env=environment)
            assert done.returncode == int(command["code"] or 0), f"{command['line']}\n{done.stdout}{done.stderr}"
            printed = done.stdout or done.stderr
            if command["shown"].strip():
                matches = doctest.OutputChecker().check_output(command["shown"], printed, FLAGS)
                assert matches, f"{command['line']} printed\n{printed}"


def run_page(content):
    names = {}
    for block in BLOCK.finditer(content):
        if block["file"]:
            Path(block["file"]).write_text(block["body"], "utf-8")
        elif block["language"] == "console":
            run_console(block["body"])
        elif block["language"] == "pycon":
            example = doctest.DocTestParser().get_doctest(block["body"], names, "example", None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS, verbose=False).run(example, clear_globs=False).failed
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_work_as_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page.read_text("utf-8"))


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for file, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)(.*?)\)", page.read_text("utf-8"))
    ):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in (re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings), anchor


@pytest.mark.parametrize(
    "example", ["pycon\n>>> 1 + 1\n3", "console\n$ verify --version\nother words", "console\n$ verify --no-such-option"]
)
def test_a_wrong_example_is_caught(example):
    with pytest.raises(AssertionError):
        run_page(f"```{example}\n```")
