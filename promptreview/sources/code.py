"""The strings of a Python, JavaScript or TypeScript file, each with the names around it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from importlib import import_module
from itertools import islice, takewhile

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from promptreview.sources.texts import GAP, Text

# By the end of a file's name: the grammar's package, its function, and its kinds of string.
_PYTHON = "tree_sitter_python", "language", "(string) @it"
_TYPESCRIPT = "tree_sitter_typescript", "language_typescript", "[(string) (template_string)] @it"
_JAVASCRIPT = "tree_sitter_typescript", "language_tsx", _TYPESCRIPT[2]
_GRAMMARS = {
    "py": _PYTHON,
    **dict.fromkeys(("ts", "mts", "cts"), _TYPESCRIPT),
    **dict.fromkeys(("js", "jsx", "mjs", "cjs", "tsx"), _JAVASCRIPT),
}
_STRINGS = ("string", "template_string")
# For each kind of node that names a value: the field that holds the name.
_NAMING = {
    **dict.fromkeys(("assignment", "augmented_assignment"), "left"),
    **dict.fromkeys(("assignment_expression", "augmented_assignment_expression"), "left"),
    **dict.fromkeys(("variable_declarator", "public_field_definition", "keyword_argument"), "name"),
    **dict.fromkeys(("default_parameter", "typed_default_parameter"), "name"),
    "required_parameter": "pattern",
    "pair": "key",
}
_CALLS = {"call": "function", "call_expression": "function", "new_expression": "constructor"}
_FUNCTIONS = (
    "function_definition",
    "function_declaration",
    "method_definition",
    "class_definition",
)
_STATEMENTS = {
    "raise_statement": "raise",
    "throw_statement": "raise",
    "assert_statement": "assert",
    "jsx_attribute": "label",
}
_MAPPINGS = ("dictionary", "object", "argument_list")
_SCHEMA = re.compile(r"parameters|(input|args)_?schema", re.IGNORECASE)
_ROLE = re.compile(r"""role\W+(system|developer|user)\W*( as const)?""")
_ESCAPE = re.compile(r"\\(?:u\{?([0-9a-fA-F]{4})\}?|x([0-9a-fA-F]{2})|(\r?\n)|(.))")
_ESCAPED = {"n": "\n", "t": "\t", "r": "", **{mark: mark for mark in "\\\"'`$"}}
_SDK = re.compile(
    r"""\b(?:from|import) ["']?(?:@?langchain|langgraph|openai|@?anthropic|pydantic_ai"""
    r"""|llama_index|crewai|smolagents|instructor|dspy|litellm|(?:fast)?mcp\b|@modelcontextprotocol"""
    r"""|@ai-sdk|ai["']|agents\b)"""
)
_MAY_BE_WORDS = re.compile(rb"[ \x80-\xff]")
_LONGEST_NAME = 80
_MOST_USES = 20
_ARGUMENTS = re.compile(r"\([^()]*\)|\s")


def differing_strings(path: str, old: str, new: str) -> tuple[list[Text], list[Text]]:
    parser, query = _reader(*_GRAMMARS[path.rpartition(".")[2].lower()])
    before, after = _parsed(parser, *(each.encode(errors="replace") for each in (old, new)))
    sides = _strings_in(_only_in(before, after), query), _strings_in(_only_in(after, before), query)
    was, now = (Counter(map(_with_its_name, side)) for side in sides)

    def texts(nodes: list[Node], source: str, module: Node) -> Iterator[Text]:
        differing = [node for node in nodes if was[key := _with_its_name(node)] != now[key]]
        has_sdk = bool(differing and _SDK.search(source))
        for it in differing:
            words, line = "".join(_pieces(it)), it.start_point.row + 1
            text = Text(path, line, words, *_names_around(it), _written(it), has_sdk)
            uses = (Text(path, line, words, *_names_around(use)) for use in _uses(text, module))
            yield replace(text, uses=tuple(uses))

    return [*texts(sides[0], old, before)], [*texts(sides[1], new, after)]


def _uses(text: Text, module: Node) -> Iterator[Node]:
    if text.function or not text.name.isidentifier():
        return
    mentions = re.finditer(rb"\b%b\b" % text.name.encode(), module.text or b"")
    for mention in islice(mentions, _MOST_USES):
        node = module.descendant_for_byte_range(*(module.start_byte + at for at in mention.span()))
        if node and node.type == "identifier":
            yield node


def _with_its_name(node: Node) -> tuple[str, bytes | None]:
    """Only the nearest name, which is quick to find."""
    holder = node.parent
    while holder and holder.type not in _NAMING and holder.type not in _FUNCTIONS:
        holder = holder.parent
    return _written(
        holder and holder.child_by_field_name(_NAMING.get(holder.type, "name"))
    ), node.text


def _parsed(parser: Parser, old: bytes, new: bytes) -> tuple[Node, Node]:
    """The parser is told how many lines at each end are the same, and reads those only once."""
    was, now = old.split(b"\n"), new.split(b"\n")
    head = _same_start(was[:-1], now[:-1])
    tail = _same_start(was[: len(head) : -1], now[: len(head) : -1])
    start, rest = (sum(len(line) + 1 for line in lines) for lines in (head, tail))
    ends = [(len(lines) - len(tail) - 1, len(lines[-len(tail) - 1])) for lines in (was, now)]
    tree = parser.parse(old)
    edited = tree.copy()
    edited.edit(start, len(old) - rest, len(new) - rest, (len(head), 0), *ends)
    return tree.root_node, parser.parse(new, edited).root_node


def _same_start(one: list[bytes], other: list[bytes]) -> list[bytes]:
    pairs = zip(one, other, strict=False)
    return [line for line, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]


def _only_in(module: Node, other: Node) -> list[Node]:
    """The statements that the other version does not have as they are, or as many times."""
    own, theirs = (Counter(each.text for each in it.children) for it in (module, other))
    return [each for each in module.children if own[each.text] != theirs[each.text]]


def _strings_in(statements: list[Node], query: Query) -> list[Node]:
    cursor = QueryCursor(query)
    found = [node for each in statements for node in cursor.captures(each).get("it", [])]
    # Most strings are one word, such as a key.
    wholes = {_whole(node) for node in found if _MAY_BE_WORDS.search(node.text or b"")}
    return sorted(wholes, key=lambda each: each.start_byte)


@cache
def _reader(package: str, function: str, pattern: str) -> tuple[Parser, Query]:
    language = Language(getattr(import_module(package), function)())
    return Parser(language), Query(language, pattern)


def _written(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _joint(node: Node) -> str | None:
    """What stands between the parts of a node that makes one text of several."""
    if node.type in ("concatenated_string", "parenthesized_expression"):
        return ""
    if node.type in ("binary_operator", "binary_expression"):
        return "" if _written(node.child_by_field_name("operator")) == "+" else None
    # "\n".join([…]) and […].join("\n")
    call = node.parent and node.parent.parent if node.type in ("list", "array") else None
    is_joined = call and _written(call.child_by_field_name("function")).endswith(".join")
    return "\n" if is_joined else None


def _whole(node: Node) -> Node:
    while node.parent and _joint(node.parent) is not None:
        node = node.parent
    return node


def _pieces(whole: Node) -> Iterator[str]:
    waiting: list[Node | str] = [whole]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif node.type in _STRINGS:
            yield from _content(node)
        elif (joint := _joint(node)) is not None:
            parts = [each for each in node.named_children if each.type != "comment"]
            waiting += [each for part in reversed(parts) for each in (joint, part)]
        else:
            yield GAP


def _content(string: Node) -> Iterator[str]:
    is_raw = "r" in _written(string.child(0)).lower()
    for part in string.named_children:
        if part.type in ("interpolation", "template_substitution"):
            yield GAP
        elif part.type not in ("string_start", "string_end"):
            yield _written(part) if is_raw else _ESCAPE.sub(_unescaped, _written(part))


def _unescaped(escape: re.Match[str]) -> str:
    if number := escape[1] or escape[2]:
        return chr(int(number, 16)).encode(errors="replace").decode()
    return "" if escape[3] else _ESCAPED.get(escape[4], escape[0])


def _names_around(node: Node) -> tuple[str, tuple[str, ...], str]:
    is_docstring = node.parent is not None and node.parent.type == "expression_statement"
    names: list[str] = []
    around, function = ["docstring"] * is_docstring, ""
    while node.parent and not function:
        node = node.parent
        if node.type in _NAMING:
            names.append(_name(node.child_by_field_name(_NAMING[node.type])))
            around.append(names[-1])
        elif node.type in _CALLS:
            around.append(_name(node.child_by_field_name(_CALLS[node.type]), is_callee=True) + "()")
        elif node.type in _MAPPINGS:
            around += _told_by_neighbours(node)
        elif node.type in _STATEMENTS:
            around.append(_STATEMENTS[node.type])
        elif (
            node.type == "arrow_function"
            and node.parent
            and node.parent.type == "variable_declarator"
        ):
            function = _name(node.parent.child_by_field_name("name"))
        elif node.type in _FUNCTIONS:
            function = _name(node.child_by_field_name("name"))
            siblings = node.parent.named_children if node.parent and is_docstring else ()
            around += [_name(each) for each in siblings if each.type == "decorator"]
    return ".".join(names[1::-1]) or function, tuple(around), function


def _name(node: Node | None, *, is_callee: bool = False) -> str:
    """Only a plain name. A longer expression is code, which must not be sent."""
    # z.string().min(1).describe is z.string.min.describe.
    written = _ARGUMENTS.sub("", _written(node)[:400]) if is_callee else _written(node)[:400]
    written = written.strip("\"'").removeprefix("@").partition("(")[0]
    return "".join(re.findall(r"[\w.-]+$", written.rstrip("\"']")))[-_LONGEST_NAME:]


def _told_by_neighbours(mapping: Node) -> list[str]:
    entries = [each for each in mapping.named_children[:20] if each.type in _NAMING]
    if any(
        _SCHEMA.fullmatch(_name(each.child_by_field_name(_NAMING[each.type]))) for each in entries
    ):
        return ["tool"]
    short = (
        _written(each).strip("\"'") for each in entries if each.end_byte - each.start_byte < 40
    )
    return [f"{role[1]} message" for role in map(_ROLE.fullmatch, short) if role]
