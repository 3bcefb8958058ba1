"""A project's Python files, parsed and never run."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path


def parsed(
    root: Path, paths: Iterable[str], worth_parsing: re.Pattern[bytes]
) -> Iterator[tuple[str, ast.Module, bytes]]:
    """Path, tree and source of each valid Python file in which `worth_parsing` matches."""
    for path in paths:
        if not path.endswith(".py") or not (root / path).is_file():
            continue
        source = (root / path).read_bytes()
        if not worth_parsing.search(source):
            continue
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source)
        except (SyntaxError, ValueError):
            continue
        yield path, tree, source


def is_recorded(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """True for `@record`, `@promptreview.record(…)`, `@pr.record` and the like."""
    decorators = (ast.unparse(each).partition("(")[0] for each in function.decorator_list)
    return any(each.rpartition(".")[2] == "record" for each in decorators)
