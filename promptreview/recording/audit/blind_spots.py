"""Advice on model-visible text that no recorded builder writes."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from promptreview.compare.chat.parts import parts_of
from promptreview.compare.findings import Finding
from promptreview.compare.kinds import Kind
from promptreview.files import walk
from promptreview.formats.documents import Cassette, Prompt, spans_of
from promptreview.formats.jsontext import compact, strings
from promptreview.formats.shapes import is_chat
from promptreview.providers import KNOWN
from promptreview.recording.source_files import is_recorded, parsed
from promptreview.wording import count, shorten

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_MARK = re.compile(r"#\s*promptreview:\s*blind[- ]spot\b[\s:,-]*(\S.*)")
_WORTH_PARSING = re.compile(rb"role|[mM]essage|history|conversation|promptreview")
_MESSAGE_LIST = re.compile(r"(?i)(^|_)(messages|msgs|history|conversation|contents)$")
_MESSAGE_CLASSES = {"SystemMessage", "HumanMessage", "SystemPromptPart", "UserPromptPart"}
_TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|conftest\.py$)|_test\.py$")
_SHORTEST_LINE = 20
_MOST_LINES = 50


def in_code(root: Path, builders: set[str]) -> Iterator[Finding]:
    """Code that writes messages outside the functions in `builders` and those that they call."""
    modules = dict(_parsed(root))
    callees: dict[str, set[str]] = defaultdict(set)
    for tree, _ in modules.values():
        for node in ast.walk(tree):
            if isinstance(node, _Function):
                callees[node.name] |= {
                    _own_callee(call) for call in ast.walk(node) if isinstance(call, ast.Call)
                }
    helpers, queue = set(), [name for builder in builders for name in callees[builder]]
    while queue:
        if (name := queue.pop()) not in helpers:
            helpers.add(name)
            queue += callees[name]
    for path, (tree, lines) in modules.items():
        for line, what in dict(_writes(tree, helpers - builders)).items():
            marks = (
                _MARK.search(text)
                for text in (
                    lines[line - 1],
                    lines[line - 2]
                    if line > 1 and lines[line - 2].lstrip().startswith("#")
                    else "",
                )
            )
            if mark := next(filter(None, marks), None):
                yield Finding.of(
                    Kind.KNOWN_BLIND_SPOT, f"{path}:{line}", f"{what}: {mark[1].strip()}"
                )
            else:
                remedy = "Move it into one, or mark it with `# promptreview: blind-spot REASON`"
                yield Finding.of(
                    Kind.BLIND_SPOT,
                    f"{path}:{line}",
                    f"{what} outside any recorded builder. {remedy}",
                )


def _parsed(root: Path) -> Iterator[tuple[str, tuple[ast.Module, list[str]]]]:
    product = (path for path in walk(root) if not _TEST_FILE.search(path))
    for path, tree, source in parsed(root, product, _WORTH_PARSING):
        yield path, (tree, [line.decode(errors="replace") for line in source.splitlines()])


def _last_name(node: ast.AST) -> str:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant):
        return str(node.slice.value)
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""


def _own_callee(call: ast.Call) -> str:
    """The name in `f()` or `self.f()`. Empty for `other.f()`, which could be any `f`."""
    is_foreign = isinstance(call.func, ast.Attribute) and _last_name(call.func.value) not in (
        "self",
        "cls",
    )
    return "" if is_foreign else _last_name(call.func)


def _writes(node: ast.AST, helpers: set[str]) -> Iterator[tuple[int, str]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _Function) and (is_recorded(child) or child.name in helpers):
            continue
        if what := _what_it_writes(child):
            yield getattr(child, "lineno", 1), what
        else:
            yield from _writes(child, helpers)


def _what_it_writes(node: ast.AST) -> str | None:
    names: set[object] = set()
    match node:
        case (
            ast.Call(func=ast.Attribute(attr="append" | "extend" | "insert", value=target))
            | ast.AugAssign(target=target)
        ) if _MESSAGE_LIST.search(_last_name(target)):
            return f"adds to {_last_name(target)}"
        case ast.Call(func=function) if _last_name(function) in _MESSAGE_CLASSES:
            return f"makes a {_last_name(function)}"
        case ast.Call(keywords=keywords):
            names = {keyword.arg for keyword in keywords}
        case ast.Dict(keys=keys):
            names = {key.value for key in keys if isinstance(key, ast.Constant)}
    return "writes a message" if "role" in names and names & {"content", "parts"} else None


def identical_shapes(recordings: dict[str, Prompt]) -> Iterator[Finding]:
    by_output: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for path, prompt in recordings.items():
        if prompt.shape:
            by_output[prompt.builder, compact(prompt.outputs)].setdefault(prompt.shape, path)
    for shapes, paths in {
        tuple(sorted(each)): each for each in by_output.values() if len(each) > 1
    }.items():
        message = (
            f"turns of the shapes {' and '.join(shapes)} have byte-identical outputs, so what "
            "tells them apart is written where the recorder does not look"
        )
        yield Finding.of(Kind.IDENTICAL_SHAPES, ", ".join(paths.values()), message)


def unaccounted_text(
    recordings: dict[str, Prompt], cassettes: dict[str, Cassette]
) -> Iterator[Finding]:
    """Lines that were really sent, and that no recorded output holds."""
    spans = [
        span
        for prompt in recordings.values()
        for _, text in strings(prompt.outputs)
        for span in spans_of(text)
    ]
    recorded = "\n".join(
        dict.fromkeys(text for prompt in recordings.values() for _, text in strings(prompt.outputs))
    )
    # A machine lane "Today is 2026-01-05" also accounts for "Today is 2026-03-09".
    machine = {
        _without_digits(line.strip())
        for span in spans
        if span.machine
        for line in span.text.splitlines()
    }
    sent: dict[tuple[bool, str], dict[str, str]] = defaultdict(dict)
    for path, cassette in cassettes.items():
        for body in (each.request.body.value for each in cassette.interactions):
            for part in parts_of(body) if is_chat(body) else ():
                if part.family in (*KNOWN.instruction_roles, "user"):
                    for line in map(str.strip, part.text.splitlines()):
                        sent[part.family == "user", line].setdefault(path, part.name)
    ranked = sorted(sent.items(), key=lambda each: (each[0][0], -len(each[1])))
    unknown = (
        (line, paths)
        for (_, line), paths in ranked
        if len(line) >= _SHORTEST_LINE
        and line not in recorded
        and _without_digits(line) not in machine
    )
    for line, paths in islice(unknown, _MOST_LINES):
        path, place = next(iter(paths.items()))
        message = (
            f"sent in {count(len(paths), 'cassette')}, and in no recorded lane: "
            f'"{shorten(line, 120)}"'
        )
        yield Finding.of(Kind.UNACCOUNTED_TEXT, f"{path}, {place}", message)


def _without_digits(text: str) -> str:
    return re.sub(r"\d+", "0", text)
