"""Whether a project's source tells VCR.py to match requests on their body."""

import ast
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from promptreview.files import walk
from promptreview.recording.source_files import parsed

_OPTIONS = ("match_on", "additional_matchers")
_WORTH_PARSING = re.compile("|".join(_OPTIONS).encode())
_TEST_MODULE = re.compile(r"test_.*|.*_test")


def includes_body(matchers: Iterable[str]) -> bool:
    """VCR.py has `body` and `raw_body`. A project's own tend to be called `json_body` or so."""
    return any("body" in name for name in matchers)


class _Setting(NamedTuple):
    # A higher one overrides a lower one, as a mark does a module's `vcr_config`.
    rank: tuple[int, int]
    cassettes: re.Pattern[str]
    matches_body: bool


class BodyMatching:
    def __init__(self, root: Path) -> None:
        self._settings = [
            setting
            for path, tree, _ in parsed(root, walk(root), _WORTH_PARSING)
            for setting in _settings_in(PurePosixPath(path), tree)
        ]

    def covers(self, cassette: str) -> bool:
        reaching = (each for each in self._settings if each.cassettes.match(cassette))
        nearest = max(reaching, key=lambda each: (each.rank, each.matches_body), default=None)
        return bool(nearest and nearest.matches_body)


def _settings_in(file: PurePosixPath, tree: ast.Module) -> Iterator[_Setting]:
    constants = {name: value for statement in tree.body for name, value in _named_values(statement)}
    for node, test in _nodes(tree, ""):
        for option, value in _named_values(node):
            if option not in _OPTIONS:
                continue
            matches_body = includes_body(_strings(value, constants))
            if matches_body or option == "match_on":
                yield _Setting(*_reach(file, test), matches_body)


def _reach(file: PurePosixPath, test: str) -> tuple[tuple[int, int], re.Pattern[str]]:
    """A setting's rank, and a pattern for the cassettes that it applies to.

    pytest-recording keeps a test's cassette at `cassettes/MODULE/[CLASS.]TEST[PARAMS].yaml`.
    """
    folder = re.escape("".join(f"{name}/" for name in file.parent.parts))
    if file.name == "conftest.py":
        return (1, len(file.parts)), re.compile(folder)
    if not _TEST_MODULE.fullmatch(file.stem):
        return (0, 0), re.compile("")  # A helper, which any test may import.
    module = rf"(.*/)?{re.escape(file.stem)}\b"
    if test:
        return (3, 0), re.compile(rf"{folder}{module}.*\b{re.escape(test)}\b")
    return (2, 0), re.compile(folder + module)


def _nodes(parent: ast.AST, test: str) -> Iterator[tuple[ast.AST, str]]:
    """Every node, with the name of the test or test class that it is in or decorates."""
    pending = [(parent, test)]
    while pending:
        node, test = pending.pop()
        is_definition = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        if is_definition and (name := _name_of(node)).lower().startswith("test"):
            test = name
        yield node, test
        pending += ((child, test) for child in ast.iter_child_nodes(node))


def _named_values(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    match node:
        case ast.keyword(arg=str(name), value=value):
            yield name, value
        case ast.Dict(keys=keys, values=values):
            yield from zip(map(_name_of, keys), values, strict=True)
        case ast.Assign(targets=targets, value=value):
            yield from ((_name_of(target), value) for target in targets)
        case ast.AugAssign() | ast.AnnAssign() if node.value:
            yield _name_of(node.target), node.value


def _name_of(node: ast.AST | None) -> str:
    match node:
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
            return name
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Subscript(slice=key):
            return _name_of(key)
    return ""


def _strings(value: ast.AST, constants: dict[str, ast.AST]) -> Iterator[str]:
    """The string literals in `value`, and in the module's constants that it refers to."""
    named = [constants.get(each.id, each) for each in ast.walk(value) if isinstance(each, ast.Name)]
    for node in (node for each in (value, *named) for node in ast.walk(each)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
