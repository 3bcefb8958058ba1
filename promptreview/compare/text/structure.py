"""The sections that a text marks by itself: Markdown headings, tags and ruled banners."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from promptreview.wording import shorten

_RULE = r"(?:={3,}|-{3,}|\*{3,}|_{3,}|\#{4,}|[─━═]{3,})"
_END = r"[ \t]*\r?$"
_TITLE = r"[^\W_][^\n]{0,78}?(?<![.,;!?\s])"
_MARK = re.compile(
    rf"""^(?:
        [ \t]*(?:[-*]\ |\d+\.\ )?(?P<fence>`{{3,}}|~{{3,}})[^`\n]*$
      | \ {{0,3}}(?P<hashes>\#{{1,6}})[ \t]+(?P<heading>[^\s\#][^\n]{{0,200}})$
      | [ \t]*<(?P<tag>(?P<name>[^\W\d][\w.:-]*)(?:\ [^<>\n]{{0,200}})?)(?<!/)>{_END}
      | [ \t]*</(?P<closes>[\w.:-]+)>{_END}
      | {_RULE}{_END}\n(?P<boxed>{_TITLE}){_END}\n{_RULE}{_END}
      | {_RULE}[ \t]+(?P<inline>{_TITLE})[ \t]+{_RULE}{_END}
      | (?:(?<=\n\n)|(?<=\n\r\n)|\A|(?<=\A\n))
        (?P<underlined>{_TITLE}){_END}\n(?P<line>={{3,}}|-{{3,}}){_END}
      | [ \t]*【(?P<bracketed>[^【】\n]{{1,40}})】[：:]?{_END}
      | (?P<rule>{_RULE}){_END}(?:\n{_END})?\n(?P<banner>{_TITLE}){_END}
    )""",
    re.MULTILINE | re.VERBOSE,
)
# Far quicker than the above at telling that a text has none.
_MAY_HAVE_MARKS = re.compile(r"\n[ \t]*(?:[#<=─━═【]|---|\*\*\*|___)")
_BLANK_LINES = re.compile(r"(?:[ \t\r]*\n)*")
_BLANK_LINE_AT_END = re.compile(r"\n[ \t\r]*\n\Z")
_CODE = re.compile(
    r"""^\s*(?:(?:[a-z][\w.-]*|\.{0,2}/\S+)\ (?:\S+\ ){0,3}--?[a-zA-Z]  # rm -r
    | \.{0,2}/\w | [\w.\[\]]+\ ?[-+]?=\ ?\S | [a-z][\w.]*\(.*[({);]$
    | (?:import|from|def|class|export|echo|cd|sudo|RUN|COPY|FROM)\ .*[^.!?]$)""",
    re.VERBOSE,
)
_NO_PROSE = re.compile(r"\s*(?:[a-z_$]|\# [a-z]).*[^.!?]")
_BANNER = 0
_MOST_SECTIONS = 2000
_DEEPEST = 20


@dataclass(eq=False)
class TextSection:
    name: str
    parent: "TextSection | None"
    start: int
    # Its own text follows its heading, and ends where any other section starts.
    body_start: int
    end: int = 0
    # A banner is 0 and a heading 1 to 6. A tag has none, since only its closing tag ends it.
    level: int | None = None
    # For a tag: the offset after its closing tag.
    closed_at: int = 0
    # The section whose text goes on after that.
    around: "TextSection | None" = None

    @property
    def ancestors(self) -> list["TextSection"]:
        """Outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    def end_before(self, next_start: int) -> int:
        """Its text runs to `next_start`, unless its own tag or one around it closes first."""
        closings = (each.closed_at for each in (*self.ancestors, self) if each.closed_at)
        return min((next_start, *closings))


class _Tag(NamedTuple):
    opening: re.Match[str]
    end: int


class Structure:
    def __init__(self, text: str) -> None:
        self.text = text
        # A heading may follow a byte-order mark. Offsets stay as they are.
        text = "\n" + text[1:] if text.startswith("\ufeff") else text
        has_marks = _MAY_HAVE_MARKS.search("\n" + text)
        self._marks = list(_outside_code(list(_MARK.finditer(text)))) if has_marks else []
        self._tags = {tag.opening.start(): tag for tag in _closed_tags(text, self._marks)}

    @property
    def repeated_tags(self) -> set[str]:
        """Tags that occur more than once, such as <example>. They start no section."""
        counts = Counter(tag.opening["tag"] for tag in self._tags.values())
        return {name for name, times in counts.items() if times > 1}

    def sections(self, repeated_tags: Collection[str]) -> list[TextSection]:
        found: list[TextSection] = []
        around: list[TextSection] = []
        skip_to = 0
        for mark in self._marks:
            if mark.start() < skip_to:
                continue
            while closed := [each for each in around if 0 < each.closed_at <= mark.start()]:
                del around[around.index(closed[0]) :]
            section = TextSection("", None, mark.start(), mark.end())
            if tag := self._tags.get(mark.start()):
                # <search> under the heading "search" is an example of a tool call, not a section.
                if mark["tag"] in repeated_tags or (around and around[-1].name == mark["name"]):
                    skip_to = tag.end
                    continue
                section.name, section.closed_at = mark["tag"], tag.end
            elif heading := _heading(mark):
                section.name, section.level = heading
                while around and around[-1].level is not None and around[-1].level >= heading[1]:
                    around.pop()
            if section.name and len(around) < _DEEPEST:
                section.around = around[-1] if around else None
                # A tag after a heading's text stands by itself, unless it is part of that text.
                stands_alone = tag and around and not self._holds(around[-1], tag)
                outer = [each for each in around if not stands_alone or each.closed_at]
                section.parent = outer[-1] if outer else None
                found.append(section)
                around.append(section)
        if len(found) > _MOST_SECTIONS:
            return []
        starts = [*(each.start for each in found[1:]), len(self.text)]
        for section, next_start in zip(found, starts, strict=False):
            section.end = section.end_before(next_start)
        return found

    def _holds(self, section: TextSection, tag: _Tag) -> bool:
        """Its text leads up to the tag, runs into it, or goes on after it."""
        before = self.text[section.body_start : tag.opening.start()]
        is_set_off = _BLANK_LINE_AT_END.search(before[-8:]) and tag.opening[0].startswith("<")
        goes_on = self.text[tag.end : tag.end + 80].strip() and not _MARK.match(self.text, tag.end)
        return bool(not is_set_off or before.rstrip()[-1:] in ("", ":", "：") or goes_on)


def _is_comment(heading: re.Match[str]) -> bool:
    """As in a script that has no fence: "# copy the scans", with a command right below."""
    first, *others = str(heading["heading"]).split()
    below = heading.string[heading.end() + 1 : heading.end() + 200].partition("\n")[0].rstrip()
    if (
        not below.strip()
        or not others
        or sum(word[0].isupper() for word in others) * 2 > len(others)
    ):
        return False
    return bool(_CODE.search(below) or (first.islower() and _NO_PROSE.fullmatch(below)))


def _heading(mark: re.Match[str]) -> tuple[str, int] | None:
    if mark["heading"]:
        title, level = mark["heading"].rstrip("# \t\r"), len(mark["hashes"])
        title = "" if level == 1 and _is_comment(mark) else title
    elif mark["bracketed"]:
        title, level = mark["bracketed"], 2
    elif mark["underlined"]:
        title, level = mark["underlined"], 1 if mark["line"][0] == "=" else 2
    elif mark["banner"]:
        # A rule such as ---- often only ends a paragraph, so the next line must look like a title.
        follows = mark.string[mark.end() : mark.end() + 3].replace("\r", "")
        is_title = mark["banner"].isupper() or (mark["rule"][0] == "=" and follows[:2] == "\n\n")
        title, level = mark["banner"] if is_title else "", _BANNER
    else:
        title, level = mark["boxed"] or mark["inline"] or "", _BANNER
    name = title.replace("**", "").replace("`", "").strip(": \t")
    return (shorten(name, 80), level) if name else None


def _outside_code(marks: list[re.Match[str]]) -> Iterator[re.Match[str]]:
    """The marks outside code fences. A fence that is never closed does not count."""
    fence, inside = "", list[re.Match[str]]()
    for mark in marks:
        if not mark["fence"]:
            if fence:
                inside.append(mark)
            else:
                yield mark
        elif not fence:
            fence = mark["fence"]
        elif mark[0].strip().startswith(fence) and not mark[0].strip(fence[0] + " \t\r"):
            fence, inside = "", []
    yield from inside


def _closed_tags(text: str, marks: list[re.Match[str]]) -> Iterator[_Tag]:
    """Each tag that is closed on a line of its own, with the blank lines after that."""
    opened: list[re.Match[str]] = []
    for mark in marks:
        if mark["tag"]:
            opened = [*opened[-_DEEPEST:], mark]
        elif matching := [each for each in opened if each["name"] == mark["closes"]]:
            del opened[opened.index(matching[-1]) :]
            blank = _BLANK_LINES.match(text, mark.end())
            yield _Tag(matching[-1], blank.end() if blank else mark.end())
