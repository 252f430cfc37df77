"""What can be checked of the manual without following it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from transcript import blocks

ROOT = Path(__file__).resolve().parents[2]


def tracked(*patterns):
    listed = subprocess.check_output(["git", "ls-files", "-z", "--", *patterns], cwd=ROOT, text=True)
    return [ROOT / name for name in listed.split("\0") if name]


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    found = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "code", prose(page)))
    return [link for link in found if not link.startswith("https://")]


def resolves(link, source, directory):
    path, _, anchor = link.partition("#")
    target = directory / path if path else source
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_link_has_its_file_and_heading():
    pages = tracked("*.md")
    assert ROOT / "README.md" in pages
    assert [(str(page), link) for page in pages for link in links(page) if not resolves(link, page, page.parent)] == []


def test_every_page_that_code_names_exists():
    named = [
        (source, link)
        for source in tracked("*.cc", "*.h", "*.go", "*.py", "*.proto", "*.js", "tools")
        for link in re.findall(r"(?<![\w/])docs/[a-z-]+\.md(?:#[\w-]+)?", source.read_text())
    ]
    assert named
    assert [(str(source), link) for source, link in named if not resolves(link, source, ROOT)] == []


@pytest.mark.parametrize("link", ["absent.md", "README.md#absent", "#absent"])
def test_a_broken_link_is_noticed(link):
    assert not resolves(link, ROOT / "README.md", ROOT)


def test_the_contents_list_every_page():
    listed = {link.partition("#")[0] for link in links(ROOT / "docs/README.md")}
    assert {page.name for page in tracked("docs/*.md")} - listed == {"README.md"}


def test_the_table_has_every_variable_that_a_page_names():
    table = set(re.findall(r"^\| `(RECKON_\w+)`", (ROOT / "docs/environment.md").read_text(), re.MULTILINE))
    named = {name for page in tracked("README.md", "docs/*.md") for name in re.findall(r"RECKON_\w+", prose(page))}
    assert named <= table


def test_actionlint_accepts_the_workflow():
    (workflow,) = blocks((ROOT / "docs/ci.md").read_text(), "yaml")
    subprocess.run([os.environ["ACTIONLINT"], "-"], input=workflow, text=True, check=True)
