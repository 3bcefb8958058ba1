"""A builder's `return` statements, and which of them a call took."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from promptreview.recording.record.builders import Builder


class Exit(NamedTuple):
    line: int
    last_line: int
    source: str
    # Inside `with` or `try`, so other lines may still run after it.
    guarded: bool = False
    implicit: bool = False


def code_of(builder: Builder) -> CodeType:
    code: CodeType = inspect.unwrap(builder.function).__code__
    return code


@cache
def exits_of(builder: Builder) -> list[Exit]:
    try:
        lines, first = inspect.getsourcelines(builder.function)
    except OSError:
        return []
    # A method's source is indented, and `dedent` fails on unindented multi-line strings.
    indented = lines[0][:1].isspace()
    tree: Any = ast.parse("if True:\n" * indented + "".join(lines))
    ast.increment_lineno(tree, first - 1 - indented)
    function = tree.body[0].body[0] if indented else tree.body[0]
    exits = [
        Exit(
            node.lineno, node.end_lineno or node.lineno, lines[node.lineno - first].strip(), guarded
        )
        for node, guarded in _returns(function, guarded=False)
    ]
    if _can_fall_through(function.body):
        exits.append(Exit(function.end_lineno + 1, 0, "(the end of the function)", implicit=True))
    return exits


def _returns(node: ast.AST, *, guarded: bool) -> Iterator[tuple[ast.Return, bool]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return):
            yield child, guarded
        elif not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            cleans_up = isinstance(child, ast.With | ast.AsyncWith) or bool(
                getattr(child, "finalbody", None)
            )
            yield from _returns(child, guarded=guarded or cleans_up)


def _can_fall_through(body: list[ast.stmt]) -> bool:
    match body[-1] if body else None:
        case (
            ast.Return() | ast.Raise() | ast.Expr(value=ast.Call(func=ast.Name(id="assert_never")))
        ):
            return False
        case ast.If(body=then, orelse=otherwise):
            return _can_fall_through(then) or _can_fall_through(otherwise)
        case ast.With(body=inner) | ast.AsyncWith(body=inner):
            return _can_fall_through(inner)
        case ast.Try() as attempt:
            branches = [
                attempt.orelse or attempt.body,
                *(handler.body for handler in attempt.handlers),
            ]
            return _can_fall_through(attempt.finalbody) and any(map(_can_fall_through, branches))
        case ast.Match(cases=cases):
            last = cases[-1]
            exhaustive = (
                isinstance(last.pattern, ast.MatchAs)
                and not last.pattern.pattern
                and not last.guard
            )
            return not exhaustive or any(_can_fall_through(each.body) for each in cases)
        case ast.While(test=ast.Constant(value=True)) as loop:
            return any(isinstance(node, ast.Break) for node in ast.walk(loop))
    return True


@contextmanager
def traced(builder: Builder) -> Iterator[list[int]]:
    """The lines that the builder's outermost call runs."""
    code, lines = code_of(builder), list[int]()
    frames: list[FrameType] = []

    def on_line(frame: FrameType, event: str, _: object) -> Any:
        if event == "line":
            lines.append(frame.f_lineno)
        return on_line

    def on_call(frame: FrameType, *_: object) -> Any:
        if frame.f_code is code and not frames:
            frames.append(frame)
        return on_line if frames and frame is frames[0] else None

    previous = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield lines
    finally:
        sys.settrace(previous)


def exit_taken(builder: Builder, lines: list[int]) -> int | None:
    exits = exits_of(builder)
    implicit = next((each.line for each in exits if each.implicit and lines), None)
    for distance, line in enumerate(reversed(lines)):
        for each in exits:
            if each.line <= line <= each.last_line:
                return each.line if distance == 0 or each.guarded or implicit is None else implicit
    return implicit
