"""What a source file's folder and name say about the text in it."""

import re

from promptreview.sources.reading import CODE, WHOLE

_ASIDE = re.compile(
    r"(^|/)(tests?|specs?|__tests__|e2e|docs?|locales?|\.[^/]+)/"
    r"|(^|/)(test_|conftest|changelog|readme|contributing|release[_-]?notes)[^/]*$"
    # Elsewhere, these may well be about a chat's history or a news prompt.
    r"|^(changes|history|news|releases?|notes|todo)\.(md|txt)$"
    r"|(^|/)(?-i:CHANGES|HISTORY|NEWS|RELEASE|NOTES|TODO)[^/]*$"
    r"|[._](test|spec|stories)\.\w+$",
    re.IGNORECASE,
)
_PROMPT_PATH = re.compile(
    r"(^|[/_.-])(prompt[sy]?|system_?prompts?|instructions)[/.]|(^|/)(skill|system)\.(md|txt)$"
)
_UP_TO_THE_PROMPTS = re.compile(r"(.*?/)??(prompts|skills)/")
# At the top of a repository, `tools` is for building it.
_AGENT_FOLDER = re.compile(r"/tools?/|(^|/)((sub_?)?agents?|skills?)/")
_OF_A_SITE = re.compile(r"(^|/)(templates|pages|content)/")
# Such as NOTES.md and requirements.txt.
_FOR_DEVELOPERS = re.compile(r"(^|/)((?!SKILL)[A-Z_]+|readme|requirements[^/]*|CMakeLists)\.\w+$")
_OUTPUT = re.compile(r"(^|/)(reports?|results?|out|outputs?|logs?)/|(report|summary|results?)\.md$")


def is_aside(path: str) -> bool:
    """Tests, docs and changelogs often repeat a prompt's words, and are not its source."""
    # prompts/changelog.md is the prompt that writes one.
    folder = _UP_TO_THE_PROMPTS.match(path) if is_document(path) else None
    return bool(_ASIDE.search(folder[0] if folder else path))


def is_document(path: str) -> bool:
    return path.endswith(WHOLE) and not _FOR_DEVELOPERS.search(path)


def is_prompt_file(path: str) -> bool:
    # A module called prompt.py often asks people in a terminal.
    is_terminal = path.endswith(tuple(f"prompt{end}" for end in CODE))
    return bool(_PROMPT_PATH.search(path.lower())) and not is_terminal


def is_of_an_agent(path: str) -> bool:
    return bool(_AGENT_FOLDER.search(path)) and not _OF_A_SITE.search(path)


def is_new_source(path: str, endings: tuple[str, ...] = CODE) -> bool:
    """For an untracked file, which may as well be a test's report or somebody's notes."""
    return (path.endswith(endings) or is_prompt_file(path)) and not _OUTPUT.search(path)
