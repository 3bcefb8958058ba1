"""Which files are read for prompt text, and the texts in one."""

import re
from collections.abc import Iterator

from promptreview.charsets import to_text
from promptreview.sources.texts import Text
from promptreview.wording import shorten

CODE = (".py", ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_LONGEST_NAME = 160
_YAML = (".yaml", ".yml")
_PLAIN = (".md", ".mdx", ".txt")
WHOLE = (
    *(*_PLAIN, ".prompt", ".prompty", ".j2", ".jinja", ".jinja2"),
    *(".hbs", ".handlebars", ".mustache", ".liquid", ".njk", ".tmpl", ".tpl"),
)
_TEMPLATE_COMMENT = re.compile(r"\{#(?:(?!\{#).)*?#\}", re.DOTALL)
_SETS_UP_A_MODEL = re.compile(
    r"^[ -]*(system_?(prompt|template|message)|llm|backstory|expected_output):", re.MULTILINE
)


def is_read(path: str) -> bool:
    name = path.lower()
    return name.endswith((*CODE, *_YAML, *WHOLE)) and not name.endswith((".min.js", "-lock.yaml"))


def texts_in(path: str, data: bytes) -> list[Text]:
    return differing_texts(path, None, data)[1]


def differing_texts(
    path: str, old: bytes | None, new: bytes | None
) -> tuple[list[Text], list[Text]]:
    """Of two versions of a file. In code, strings that are written the same are left out."""
    was, now = (to_text(it or b"", errors="replace").replace("\r\n", "\n") for it in (old, new))
    if path.lower().endswith(CODE):
        from promptreview.sources.code import differing_strings  # Its parsers are slow to load.

        return differing_strings(path, was, now)
    return _in_text(path, was), _in_text(path, now)


def _in_text(path: str, source: str) -> list[Text]:
    if path.lower().endswith(_YAML) and (found := _in_yaml(path, source)) is not None:
        return found
    text = source if path.lower().endswith(_PLAIN) else _TEMPLATE_COMMENT.sub("", source)
    return [Text(path, 1, text, written=source)] if text.strip() else []


def _in_yaml(path: str, source: str) -> list[Text] | None:
    """None for a template that only becomes YAML when it is filled in."""
    import yaml

    def texts() -> Iterator[Text]:
        # For each open mapping, its current key and whether a key comes next. None for a list.
        keys: list[tuple[str, bool] | None] = []
        for event in yaml.parse(source, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            innermost = keys[-1] if keys else None
            if isinstance(event, yaml.NodeEvent) and innermost:
                key, is_key = innermost
                keys[-1] = str(getattr(event, "value", "")) if is_key else key, not is_key
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(("", True) if isinstance(event, yaml.MappingStartEvent) else None)
            elif isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif isinstance(event, yaml.ScalarEvent) and not (innermost and innermost[1]):
                names = tuple(each[0] for each in reversed(keys) if each)
                first, last = (
                    mark.line if mark else 0 for mark in (event.start_mark, event.end_mark)
                )
                written = "\n".join(lines[first : last + 1])
                name = shorten(" ".join(".".join(names[1::-1]).split()), _LONGEST_NAME)
                yield Text(path, first + 1, event.value, name, names, "", written, has_model)

    lines, has_model = source.split("\n"), bool(_SETS_UP_A_MODEL.search(source))
    try:
        return list(texts())
    except yaml.YAMLError:
        return None
