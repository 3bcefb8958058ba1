import re
from argparse import ArgumentParser
from importlib import import_module

import pytest

from promptreview.cli import COMMANDS
from tests.support.repository import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"manage"}))
def test_the_public_surface_has_exactly_the_flags_of_each_command(command):
    parser = ArgumentParser(add_help=False)
    import_module(f"promptreview.cli.{command}").configure(parser)
    surface = (ROOT / "docs/api.md").read_text().partition("| command | flags |")[2]
    (row,) = (line for line in surface.splitlines() if f"`{command}`" in line)
    flags = re.compile(r"--[a-z-]+")
    assert set(flags.findall(row)) == set(flags.findall(parser.format_usage()))
