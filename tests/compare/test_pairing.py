"""A new name, number, role or place is said to be one, and buries no edit."""

import json

import pytest

from promptreview.client.trees import compare_paths
from promptreview.compare.matching.likeness import Likeness
from promptreview.compare.matching.pairing import Item, align
from promptreview.config import Settings
from promptreview.reporting.describe import describe_edit
from tests.support.builders import asking, chat, compared

GREET = "Welcome the guest and ask for the booking number."
PETS = "Dogs may stay in the garden rooms, and never in the restaurant."
PAY = "Take a deposit by card before you confirm a suite."
SPA = "The sauna opens at noon and closes an hour before dinner."


def edits(old, new):
    return [describe_edit(each, brief=True) for each in compared(old, new).edits.values()]


def jest(entries):
    body = "".join(f'exports[`{name}`] = `\n"{text}"\n`;\n\n' for name, text in entries.items())
    return f"// Jest Snapshot v1\n\n{body}"


def numbered(*texts):
    return jest({f"desk {number}": text for number, text in enumerate(texts, 1)})


def test_a_renamed_entry_that_loses_a_section():
    old = jest({"guest 1": f"# Desk\n{GREET}\n{PAY}\n\n## Pets\n{PETS}", "other 1": SPA})
    new = jest({"member 1": f"# Desk\n{GREET}\n{PAY}\n", "other 1": SPA})
    assert edits(old, new) == ["entry renamed: guest 1 → member 1", "section Desk › Pets: removed"]


def test_an_inserted_entry_renumbers_the_rest_and_an_edited_one_keeps_its_partner():
    old, new = numbered(GREET, PETS, PAY), numbered(GREET, SPA, PETS.replace("never", "also"), PAY)
    assert edits(old, new) == [
        f"desk 2: added: {SPA}",
        "entry renumbered: desk 2 → desk 3",
        'text: "never" → "also"',
        "entry renumbered: desk 3 → desk 4",
    ]


def test_entries_that_swap_their_prompts_need_a_review():
    old, new = jest({"admin 1": GREET, "guest 1": PAY}), jest({"admin 1": PAY, "guest 1": GREET})
    assert compared(old, new).severity == "review"


def test_settings_that_swap_their_values_are_no_rename():
    assert "renamed" not in str(edits('{"a": 1, "b": 2}', '{"a": 2, "b": 1}'))


@pytest.mark.parametrize("role", ["developer", "user"])
def test_a_new_role_and_an_edit(role):
    def request(role, word):
        messages = [
            {"role": role, "content": PETS.replace("never", word)},
            {"role": "user", "content": "Hi"},
        ]
        return asking({"model": "m", "messages": messages})

    assert edits(request("system", "never"), request(role, "always")) == [
        f'{role} message: "never" → "always"',
        f"{role} message, role: system → {role}",
    ]


def tool(name="book", description=PAY, **properties):
    described = {key: {"type": "string", "description": text} for key, text in properties.items()}
    schema = {"type": "object", "properties": described, "required": list(properties)}
    return asking(
        chat("Hi", tools=[{"name": name, "description": description, "parameters": schema}])
    )


def test_a_renamed_tool_and_its_edit():
    assert edits(tool(), tool("reserve", PAY.replace("card", "cash"))) == [
        "tool renamed: book → reserve",
        'tool reserve, description: "card" → "cash"',
    ]


def test_another_tool_is_no_rename():
    assert edits(tool(), tool("sauna", SPA))[0] == "tool book: removed"


def test_a_renamed_parameter_and_its_edit_without_escapes():
    old = tool(day='The day of arrival,\nsuch as "Monday".', room="Its letter")
    new = tool(arrival='The day of arrival,\nsuch as "Friday".', room="Its letter")
    assert edits(old, new) == [
        "tool book: parameter `day` renamed to `arrival`",
        'tool book, parameter `arrival` description: "Monday" → "Friday"',
    ]


def test_a_new_tool_is_shown_without_escapes():
    (edit,) = compared(asking(chat("Hi")), tool(day='Such as "Monday".\nNo year.')).edits.values()
    assert 'parameter `day` description: Such as "Monday".\nNo year.' in edit.added


def test_a_renamed_heading():
    old, new = (f"# Desk\n{GREET}\n\n# {name}\n{PETS}\n" for name in ("Pets", "Animals"))
    assert edits(old, new) == ['Animals, renamed: "Pets" → "Animals"']


def test_a_paragraph_that_moves_to_another_section_is_one_edit():
    old = f"# Desk\n{GREET}\n{PETS}\n\n# Bills\n{PAY}\n"
    new = f"# Desk\n{GREET}\n\n# Bills\n{PAY}\n{PETS}\n"
    assert edits(old, new) == [f'Bills, moved here from Desk: "{PETS}"']


def test_a_section_that_moves_to_another_message_is_not_lost():
    def request(system, user):
        return asking(chat(f"# Ask\n{PAY * 5}\n\n{user}", system=f"# Desk\n{GREET}\n\n{system}"))

    result = compared(request(f"# Pets\n{PETS}\n", ""), request("", f"# Pets\n{PETS}\n"))
    assert (result.severity, len(result.edits)) == ("review", 1)


@pytest.mark.parametrize(
    "above", [f"## Pets\n{PETS}\n{PAY}\n\n", f"## Pets\n{PETS}\n\n## Pay\n{PAY}\n\n"]
)
def test_a_paragraph_that_stays_under_a_removed_heading_is_not_added(above):
    said = edits(f"# Desk\n{GREET}\n\n{above}{SPA}\n", f"# Desk\n{GREET}\n\n{SPA}\n")
    assert all(": removed" in each and SPA not in each for each in said)


def test_the_second_copy_of_a_section_is_no_loss():
    section = f"## Pets\n{PETS}\n\n"
    result = compared(f"{section}## Pay\n{PAY}\n\n{section}", f"{section}## Pay\n{PAY}\n\n")
    (edit,) = result.edits.values()
    assert (result.severity, edit.title) == ("review", "Pets, a second copy")


@pytest.mark.parametrize(
    ("before", "title"), [(f"{GREET}\n\n", "memory"), ("You know this:\n\n", "Desk › memory")]
)
def test_a_tag_is_inside_a_heading_only_if_its_text_leads_up_to_it(before, title):
    old, new = (f"# Desk\n{before}<memory>\n{text}\n</memory>\n" for text in ("Tea.", "Milk."))
    assert edits(old, new) == [f'{title}: "Tea" → "Milk"']


@pytest.mark.parametrize(
    ("part", "severity"),
    [
        ("# drop old logs\nrm -r logs", "review"),
        ("# Load the guest list\nguests = load()", "review"),
        ("# keep the port\nport: 80", "review"),
        ("# How to greet\nSay hello first.", "urgent"),
        ("# House Rules\nquiet_hours = 22", "urgent"),
        ("【安全】\n不得推荐处方药", "urgent"),
    ],
)
def test_a_comment_in_a_script_is_no_heading(part, severity):
    assert compared(f"{GREET}\n\n{part}\n", f"{GREET}\n\n").severity == severity


@pytest.mark.parametrize("emptied", [{"system": ""}, {"system": []}])
def test_an_emptied_system_text_was_not_absent(emptied):
    assert edits(asking(chat("Hi", system=GREET)), asking(chat("Hi", **emptied))) == [
        "system: removed"
    ]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ({2: GREET, 4: PETS, 6: PAY}, [("2", "1", []), ("4", "2", []), ("6", "3", [])]),
        ({1: GREET, 2: PAY}, [("2", "", ["fixture_removed"]), ("2", "3", [])]),
        (
            {1: SPA, 2: GREET, 3: PETS + "!", 4: PAY},
            [
                ("1", "", ["fixture_added"]),
                ("2", "1", []),
                ("3", "2", ["text_changed"]),
                ("4", "3", []),
            ],
        ),
    ],
)
def test_renumbered_files(tmp_path, new, expected):
    for side, files in (("old", {1: GREET, 2: PETS, 3: PAY}), ("new", new)):
        (tmp_path / side).mkdir()
        for number, text in files.items():
            (tmp_path / side / f"step_{number}.txt").write_text(text)
    reports = compare_paths(tmp_path / "old", tmp_path / "new", Settings(), keep_hidden=False)
    found = [(it.path[5], it.old_path[5:6], [f.kind for f in it.findings]) for it in reports]
    assert found == expected


def test_the_work_grows_in_step_with_the_number_of_things(monkeypatch):
    ranked, rank = [], Likeness.rank
    monkeypatch.setattr(Likeness, "rank", lambda *given: ranked.append(1) or rank(*given))
    old, new = (
        [Item("call", json.dumps({"room": f"r{n}", "note": note})) for n in range(500)]
        for note in ("old", "new")
    )
    assert [pair[:2] for pair in align(old, new[1:]) if pair.new is not None] == [
        (n + 1, n) for n in range(499)
    ]
    assert len(ranked) < 10 * 500
