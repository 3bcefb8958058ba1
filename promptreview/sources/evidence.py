"""Whether a text's name, keyword or folder says that it is written for a model."""

import re

from promptreview.compare.matching.words import words_in
from promptreview.config import Settings
from promptreview.sources.reading import CODE, WHOLE
from promptreview.sources.texts import GAP, Text

FEWEST_WORDS = 4
_ASIDE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e|docs?|\.[^/]+)/"
    r"|(^|/)(test_|conftest|changelog|readme|contributing|release[_-]?notes)[^/]*$"
    # Elsewhere, these may well be about a chat's history or a news prompt.
    r"|^(changes|history|news|releases?)\.(md|txt)$|(^|/)(?-i:CHANGES|HISTORY|NEWS|RELEASE)[^/]*$"
    r"|[._](test|spec|stories)\.\w+$",
    re.IGNORECASE,
)
_PROMPT_PATH = re.compile(
    r"(^|[/_.-])(prompt[sy]?|system_?prompts?|instructions)[/.]"
    r"|(^|/)(skill|system)\.(md|txt)$"
)
_AGENT_FOLDER = re.compile(r"(^|/)(tools?|(sub_?)?agents?|skills?)(/|\.\w+$)")
# Such as NOTES.md and requirements.txt.
_FOR_DEVELOPERS = re.compile(r"(^|/)([A-Z_]+|requirements[^/]*|CMakeLists)\.\w+$")
_WORD_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# Each pattern is searched in a name's words, such as "default system prompt".
_PROMPT = re.compile(
    r"\b(prompts?|instructions?|persona|backstory|preamble|guidelines|guidance|rubric)\b"
    r"|\b(nudge|grader|judge)\b"
    r"|\b(system|developer|human|tool) (message|msg|text|content|template|reminder)|^system$"
)
_ABOUT_A_PROMPT = re.compile(
    r"\b(prompt|instruction)s? (\w+ )?"
    r"(path|file|dir|id|name|url|key|regex|re|pattern|label|style|title)s?$"
    r"|\b(install\w*|setup|auth|login|shell|password|confirm\w*|input) (prompt|instruction)"
    r"|\bprompt cach"
)
# Text for people, or for another program.
_NOT_FOR_A_MODEL = re.compile(
    r"^(raise|assert|expect|print|input|help|label|placeholder|title|metavar|run|cast)$"
    r"|^(self )?(log|logger|logging|console|warnings|click|typer|inquirer|questionary|re|vscode)\b"
    r"|\b(error|exception|warning|warn|print|echo|notify|ask|add argument|deprecated)$"
    r"|\b(css|sql|script|regex|re|parser)$|\binterrupt"
)
# Calls such as prompt("Your name?") and prompt_choice(…).
_ASKS_A_PERSON = re.compile(r"(window\.)?_?prompt((?![_A-Z]?[tT]emplate)[_A-Z]\w*)?\(\)")
_DESCRIPTION = re.compile(r"\b(desc|description|descriptions|describe|docstring|annotated)\b")
_TEMPLATE = re.compile(r"\btemplates?$")
_LINE_OF_CODE = re.compile(
    r"^ *(import \S+$|from \S+ import |(async )?(def|function) \w+\(|\[[\w.-]+\]$|<html)",
    re.MULTILINE,
)
_AGENT = re.compile(r"\b(tools?|(sub ?)?agents?)\b")
# A type in quotes, or a question or coloured text in a terminal.
_NO_PROSE = re.compile(
    r"[\w.]+\[[\w.,|\[\] ]+\]( \| \w+)*|(?is:.*[\[(]y/n[\])]\W*)"
    r"|(?s:.*\[/(bold|dim|red|green|yellow|cyan)[ \]].*)"
)
_ADDRESSES_A_MODEL = re.compile(
    r"(#.*\n)?\W*(You are ((an?|the|{…}) \w|[A-Z])|Your (task|job|goal|role) is to )"
)


def is_aside(path: str) -> bool:
    """Tests, docs and changelogs often repeat a prompt's words, and are not its source."""
    return bool(_ASIDE.search(path))


def is_prompt_file(path: str) -> bool:
    return bool(_PROMPT_PATH.search(path.lower()))


def is_long_enough(text: Text) -> bool:
    return len(words_in(text.text[:400].replace(GAP, ""))) >= FEWEST_WORDS


def is_expectation(text: Text) -> bool:
    return any(
        re.search(r"\b(assert|expect|to (contain|be|equal|match))", _words(it))
        for it in text.around
    )


def is_named_a_prompt(text: Text, settings: Settings) -> bool:
    around, function = [*map(_words, text.around)], _words(text.function)
    if (
        any(map(_NOT_FOR_A_MODEL.search, around))
        or any(map(_ASKS_A_PERSON.fullmatch, text.around))
        or (text.path.endswith(CODE) and _NO_PROSE.fullmatch(text.text))
    ):
        return False
    if "docstring" in around:
        return any(name.endswith("tool") or "tool plain" in name for name in around)
    if settings.is_prompt_path(text.path):
        return True
    if is_aside(text.path):
        return False
    is_described = any(map(_DESCRIPTION.search, around))
    # Most descriptions, templates and text files are for people, but not those of an agent.
    is_document = text.path.endswith(WHOLE) and not _FOR_DEVELOPERS.search(text.path)
    is_template = any(map(_TEMPLATE.search, around)) and not _LINE_OF_CODE.search(text.text)
    if (is_described or is_document or is_template) and (
        text.is_beside_a_model
        or _AGENT_FOLDER.search(text.path)
        or any(map(_AGENT.search, [*around, function]))
    ):
        return True
    # The description of a setting called "prompt" is for people.
    # In a function such as prompt_for_name, the word is a verb.
    names = [] if is_described else [*around, "" if function.startswith("prompt ") else function]
    if any(_PROMPT.search(name) and not _ABOUT_A_PROMPT.search(name) for name in names):
        return True
    # A module called prompt.py often asks people in a terminal.
    is_terminal = text.path.endswith(tuple(f"prompt{end}" for end in CODE))
    is_in_folder = is_prompt_file(text.path) and not is_terminal
    return bool(is_in_folder or _ADDRESSES_A_MODEL.match(text.text))


def _words(name: str) -> str:
    return " ".join(_WORD_OF_A_NAME.findall(name)).lower()
