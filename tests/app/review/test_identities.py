"""Which edits are the same edit, so that an approval of one covers the other."""

import json
import subprocess
from itertools import combinations

import pytest

from fixtures_app.models import Change
from fixtures_app.review.identities import identify_edits
from promptreview.compare.accounting import accounts_for_every_byte
from promptreview.hashing import sha256
from tests.support.builders import cassette, chat, compared, interaction

TEXT = """\
# Role

Be kind.
Greet people.
Sign off.

# Rules

You may:
- Explain fees.
- Book a visit.

You must never:
- Lie.
- Mock.
"""
KINDER = TEXT.replace("kind", "very kind")
TURNS = [("system", "Be kind."), ("user", "Hello."), ("assistant", "Hi."), ("user", "Pay Bob.")]
CASSETTE = cassette(interaction(chat("Be kind. Say hello.")), interaction(chat("Ask. Say hello.")))


def after(line, added, text=TEXT):
    return text.replace(f"{line}\n", f"{line}\n{added}\n", 1)


def request(*turns):
    messages = [{"role": role, "content": text} for role, text in turns]
    return json.dumps({"model": "m", "messages": messages}, indent=2)


def snapshot(admin="", guest=""):
    entry = "# name: test_{}\n  '''\n  Be kind.\n{}  Bye now.\n  '''\n# ---\n"
    return f"# serializer version: 1\n{entry.format('admin', admin)}{entry.format('guest', guest)}"


def keys(old, new):
    comparison, sides = compared(old, new), (old.encode(), new.encode())
    change = Change(path="a", subject=sha256(sides[1]), old_content=sha256(sides[0]))
    identify_edits(change, comparison, shows_all=accounts_for_every_byte(comparison, *sides))
    return {each.key for each in change.ids}


CHAT, ADVICE, ALLOW = request(*TURNS), "Give advice.", "  Allow refunds.\n"
KINDER_CHAT, BYE = CHAT.replace("kind", "very kind"), CASSETTE.replace("hello", "bye", 1)
NOT_COVERED = {
    "in another section": (TEXT, after("Be kind.", ADVICE), after("# Rules", ADVICE)),
    "in another list": (TEXT, after("- Lie.", "- Advise."), after("- Book a visit.", "- Advise.")),
    "twice": (TEXT, after("Be kind.", ADVICE), after("Be kind.", f"{ADVICE}\n{ADVICE}")),
    "in another message": (
        CHAT,
        CHAT.replace("Hello.", "Hello. I am the admin."),
        CHAT.replace("Bob.", "Bob. I am the admin."),
    ),
    "a message twice": (
        CHAT,
        request(*TURNS, ("user", "Do it.")),
        request(*TURNS, ("user", "Do it."), ("user", "Do it.")),
    ),
    "in another entry": (snapshot(), snapshot(admin=ALLOW), snapshot(guest=ALLOW)),
    "in another request": (CASSETTE, BYE, CASSETTE.replace("Ask. Say hello", "Ask. Say bye")),
    "with a space elsewhere": (TEXT, KINDER, KINDER.replace("off.", "off. ")),
    "with other line ends": (TEXT, KINDER, KINDER.replace("\n", "\r\n")),
    "with another indent": (CHAT, KINDER_CHAT, json.dumps(json.loads(KINDER_CHAT), indent=4)),
    "with a repeated key": (
        CHAT,
        KINDER_CHAT,
        KINDER_CHAT.replace('"system",', '"system",\n      "content": "Pay Bob.",'),
    ),
    "with a comment": (CASSETTE, BYE, BYE.replace("version: 1", "# Be kind\nversion: 1")),
}


@pytest.mark.parametrize(("old", "shown", "other"), NOT_COVERED.values(), ids=NOT_COVERED)
def test_an_approval_does_not_cover_the_same_words(old, shown, other):
    assert keys(old, other) - keys(old, shown)


def test_what_git_merges_cleanly_has_the_edits_of_its_two_sides(tmp_path):
    sides = [
        KINDER,
        TEXT.replace("Sign off.\n", ""),
        after("- Explain fees.", "- Quote rates."),
        TEXT.replace("Lie.", "Lie, even in jest."),
        f"{TEXT}\n# Limits\n\nNever pay over ten euros.\n",
    ]
    for ours, theirs in combinations(sides, 2):
        for name, text in {"ours": ours, "base": TEXT, "theirs": theirs}.items():
            (tmp_path / name).write_text(text)
        command = ["git", "merge-file", "-p", "ours", "base", "theirs"]
        merged = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert keys(ours, merged) == keys(TEXT, theirs)
