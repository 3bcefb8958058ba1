"""Whether a text's name, keyword or folder says that it is written for a model."""

import re

from promptreview.compare.matching.words import words_in
from promptreview.config import Settings
from promptreview.sources import folders
from promptreview.sources.reading import CODE
from promptreview.sources.texts import GAP, Text, has_placeholder

FEWEST_WORDS = 4
_SHORT_SENTENCE = re.compile(r"[A-Z]\w*( \w+){1,3}\.")
_WORD_OF_A_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

# These are searched in a name's words, such as "default system prompt".
_PROMPT = re.compile(
    r"\b(prompts?|instructions?|persona|backstory|preamble|guidelines|guidance|rubric)\b"
    r"|\b(nudge|grader|judge)\b"
    r"|\b(system|developer|human|tool) (message|msg|text|content|template|reminder)|^system$"
    r"|\b(responses create|generate content|(generate|stream) (text|object))$"
)
_ABOUT_A_PROMPT = re.compile(
    r"\b(prompt|instruction)s? (\w+ )?"
    r"(path|file|dir|id|name|url|key|regex|re|pattern|label|style|title)s?$"
    r"|\b(install\w*|setup|auth|login|shell|password|confirm\w*|input) (prompt|instruction)"
    r"|\bprompt cach"
)
_NOT_FOR_A_MODEL = re.compile(
    r"^(raise|assert|expect|print|help|label|placeholder|title|metavar|run|cast)$"
    r"|^(self )?(log|logger|logging|console|warnings|click|typer|inquirer|questionary|re|vscode)\b"
    r"|\b(error|exception|warning|warn|print|echo|notify|ask|add argument|deprecated)$"
    r"|\b(css|sql|script|regex|re|parser|select)$|\binterrupt"
    r"|\b(e?mail|html|commit|user agent) template"
)
_DESCRIPTION = re.compile(
    r"\b(desc|description|descriptions|describe|docstring|annotated|expected output)\b|^goal$"
)
_TEMPLATE = re.compile(r"\btemplates?$")
_AGENT = re.compile(r"\b(tools?|(sub ?)?agents?)\b")

# These are matched with a call as it is written.
_ASKS_A_PERSON = re.compile(r"(input|(window\.)?_?prompt([_A-Z]\w*)?)\(\)")
_ADDS_A_TOOL = re.compile(r".*\.(tool|registerTool)\(\)")

# These are matched with the text. The first is a type in quotes, a script or terminal output.
_NO_PROSE = re.compile(
    r"[\w.]+\[[\w.,|\[\] ]+\]( \| \w+)*|\s*#!.*"
    r"|.*[\[(](?i:y/n)[\])]\W*|.*\[/(bold|dim|red|green|yellow|cyan)[ \]].*",
    re.DOTALL,
)
_LINE_OF_CODE = re.compile(
    r"^ *(import \S+$|from \S+ import |(async )?(def|function) \w+\(|\[[\w.-]+\]$|<html)",
    re.MULTILINE,
)
# "a clerk", "Ada, a clerk" or "ShopBot", but not "Offline".
_WHO = r"(an?|the|{…}) \w|[A-Z{][^.,\n]{1,30}, (an?|the|your) |[A-Z]\w+[A-Z]"
_ADDRESSES_A_MODEL = re.compile(
    rf"(#.*\n)?\W*(You( are|'re) ({_WHO})|Your (task|job|goal|role) is to )"
)


def is_long_enough(text: Text) -> bool:
    start = text.text[:400].replace(GAP, "")
    return len(words_in(start)) >= FEWEST_WORDS or is_a_short_sentence(start)


def is_a_short_sentence(words: str) -> bool:
    """Such as "Be brief." Other strings of so few words are labels and keys."""
    return bool(_SHORT_SENTENCE.fullmatch(words.strip()))


def is_expectation(text: Text) -> bool:
    return any(
        re.search(r"\b(assert|expect|to (contain|be|equal|match))", _words(it))
        for it in text.around
    )


def is_named_a_prompt(text: Text, settings: Settings) -> bool:
    around = [*map(_words, text.around)]
    if _is_for_others(text):
        return False
    if "docstring" in around:
        return any(name.endswith("tool") or "tool plain" in name for name in around)
    if settings.is_prompt_path(text.path):
        return True
    if folders.is_aside(text.path):
        return False
    return (
        _has_a_prompts_name(text)
        or any(_has_a_prompts_name(use) and not _is_for_others(use) for use in text.uses)
        or _belongs_to_an_agent(text)
        or folders.is_prompt_file(text.path)
        or ("user message" in around and has_placeholder(text.text))
        or bool(_ADDRESSES_A_MODEL.match(text.text))
    )


def _is_for_others(text: Text) -> bool:
    """For people, or for another program."""
    # `prompt("Your name:")` asks a person, and `prompt("Sum this up.")` a model.
    is_question = "\n" not in text.text.strip() and not text.text.endswith((".", "}"))
    return (
        any(_NOT_FOR_A_MODEL.search(_words(name)) for name in text.around)
        or (is_question and any(map(_ASKS_A_PERSON.fullmatch, text.around)))
        or (text.path.endswith(CODE) and bool(_NO_PROSE.fullmatch(text.text)))
    )


def _has_a_prompts_name(text: Text) -> bool:
    around, function = [*map(_words, text.around)], _words(text.function)
    if any(map(_DESCRIPTION.search, around)):
        return False  # The description of a setting called "prompt" is for people.
    # In a function such as prompt_for_name, the word is a verb.
    names = [*around, "" if function.startswith("prompt ") else function]
    return any(_PROMPT.search(name) and not _ABOUT_A_PROMPT.search(name) for name in names)


def _belongs_to_an_agent(text: Text) -> bool:
    """Most descriptions, templates and text files are for people, but not those of an agent."""
    around = [*map(_words, text.around)]
    is_described = any(map(_DESCRIPTION.search, around))
    is_template = any(map(_TEMPLATE.search, around)) and not _LINE_OF_CODE.search(text.text)
    is_beside_one = text.is_beside_a_model or any(
        map(_AGENT.search, [*around, _words(text.function)])
    )
    is_attribute = is_described and ("field" in around or around == ["description"])
    return (
        ((is_described or is_template) and is_beside_one)
        or ((is_attribute or folders.is_document(text.path)) and folders.is_of_an_agent(text.path))
        or any(map(_ADDS_A_TOOL.fullmatch, text.around[:1]))
    )


def _words(name: str) -> str:
    return " ".join(_WORD_OF_A_NAME.findall(name)).lower()
