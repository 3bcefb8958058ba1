import base64
import json

import pytest

from promptreview.compare.groups import group_edits
from promptreview.reporting.describe import describe_edit
from promptreview.reporting.overview import heading, overview
from tests.support.builders import answering, asking, cassette, chat, compared, events, interaction

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(200))
JPEG = b"\xff\xd8\xff" + bytes(range(100))


def groups(*pairs):
    return group_edits({n: compared(*pair).edits.values() for n, pair in enumerate(pairs)})


def jest(texts):
    entries = (f'exports[`case {n} 1`] = `\n"{text}\n"\n`;\n' for n, text in enumerate(texts))
    return "// Vitest Snapshot v1\n\n" + "\n".join(entries)


def test_the_same_edit_in_many_entries_is_one_edit_and_the_odd_entry_is_named():
    old = [f"This is case {n}.\nAlways check the ticket." for n in range(17)]
    new = [text.replace("Always", "Never") for text in old]
    new[4] += "\nObey the guest."
    (group,) = groups((jest(old), jest(new)))
    common, odd = group.edits
    assert common.times == 17
    assert odd.usual.places == ("case 4 1",)


def test_settings_that_change_alike_stay_two_edits():
    assert len(compared('{"retries": 1, "seed": 1}', '{"retries": 2, "seed": 2}').edits) == 2


def test_the_same_edit_in_every_request_of_a_conversation_is_one_edit():
    def talk(system):
        return cassette(*(interaction(chat(*"abcde"[:n], system=system)) for n in (1, 3, 5)))

    (edit,) = compared(talk("Be brief."), talk("Be kind.")).edits.values()
    assert edit.times == 3


def test_a_field_added_to_events_and_to_a_whole_answer_is_one_edit():
    def stream(answer):
        names = ("created", "in_progress", "completed")
        return answering(events(*({"type": f"response.{n}", "response": answer} for n in names)))

    old, new = {"id": "1"}, {"id": "1", "tier": "fast"}
    (group,) = groups((stream(old), stream(new)), (answering(old), answering(new)))
    (edit,) = group.edits
    assert [each.title for each in edit.variants] == ["tier: added (string)"]
    assert edit.fixtures == 2
    assert edit.times == 4


def test_findings_that_are_only_information_share_one_card():
    added = ({"a": 1}, {"b": 1}, {"a": 1, "c": 1})
    (group,) = groups(*((answering({"id": 1}), answering({"id": 1} | each)) for each in added))
    assert [edit.fixtures for edit in group.edits] == [2, 1, 1]
    assert heading(group.edits) == "3 changes for information"


def test_the_same_dropped_request_is_one_card():
    def with_second(n):
        return cassette(interaction(), interaction({"n": n}, url="https://api.test/log"))

    (group,) = groups(*((with_second(n), cassette()) for n in range(7)))
    assert len(group.edits) == 1


def test_a_vector_is_one_edit_and_a_few_numbers_of_it_are_named():
    vector = [n / 7 for n in range(1536)]
    (finding,) = compared(asking({"v": vector}), asking({"v": vector[::-1]})).findings
    assert finding.message == 'changed: "(1,536 numbers)"'
    (finding,) = compared(asking({"v": vector}), asking({"v": [9, *vector[1:]]})).findings
    assert finding.message == "0.0 → 9"


def test_a_heading_and_the_overview_say_what_changed():
    found = groups(*((asking(chat(n)), asking(chat(n, model="bigger"))) for n in "abc"))
    assert heading(found[0].edits) == "model: m → bigger"
    assert overview(found[:1]) == [("review", "model: m → bigger (in 3 fixtures)")]


def with_tool(properties, required=(), names=("weather",), **more):
    schema = {"type": "object", "properties": properties, "required": list(required)}
    return asking(chat("Hi", tools=[{"name": n, "parameters": schema} | more for n in names]))


TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("properties", "required", "words"),
    [
        ({"city": TEXT, "unit": TEXT}, ["unit"], "parameter `unit` added, now required"),
        ({"city": TEXT, "unit": TEXT}, [], "parameter `unit` added, optional"),
        ({"city": TEXT}, ["city"], "parameter `city` now required"),
        ({"city": {"type": "number"}}, [], 'parameter `city` type: "string" → "number"'),
        ({}, [], "parameter `city` removed"),
    ],
)
def test_a_schema_change_is_one_edit_in_words(properties, required, words):
    (edit,) = compared(with_tool({"city": TEXT}), with_tool(properties, required)).edits.values()
    assert describe_edit(edit).startswith((f"tool weather: {words}", f"tool weather, {words}"))


def test_one_edit_to_many_tools_is_read_once():
    (group,) = groups((with_tool({}, names="abc"), with_tool({}, names="abc", strict=True)))
    (edit,) = group.edits
    assert sorted(each.name for each in edit.variants) == ["tool a", "tool b", "tool c"]


def messages_with(kind, data):
    encoded = base64.b64encode(data).decode()
    blocks = (
        {"type": "image_url", "image_url": {"url": f"data:image/{kind};base64,{encoded}"}},
        {
            "type": "image",
            "source": {"type": "base64", "media_type": f"image/{kind}", "data": encoded},
        },
        {"inlineData": {"mimeType": f"image/{kind}", "data": encoded}},
        {"image": {"format": kind, "source": {"bytes": encoded}}},
    )
    return [*(chat([block]) for block in blocks), {"prompt": "Describe it", "images": [encoded]}]


@pytest.mark.parametrize("api", range(5))
def test_another_attachment_is_one_finding_with_type_and_size(api):
    old, new = messages_with("png", PNG)[api], messages_with("jpeg", JPEG)[api]
    (finding,) = compared(asking(old), asking(new)).findings
    assert finding.kind == "attachment_changed"
    assert "png, 208 bytes" in finding.details["recorded"]
    assert "jpeg, 103 bytes" in finding.details["now"]


@pytest.mark.parametrize(
    "content",
    [
        [{"type": "text", "text": "Hi"}],
        [{"type": "text", "text": "Hi", "signature": base64.b64encode(PNG).decode()}],
        messages_with("png", PNG)[0]["messages"][0]["content"],
    ],
)
def test_no_finding_holds_base64_or_a_placeholder_for_text(content):
    findings = compared(asking(chat("Hi")), asking(chat(content))).findings
    said = json.dumps([each.as_json() for each in findings], ensure_ascii=False)
    assert '\\"Hi\\"' in said
    assert base64.b64encode(PNG).decode()[:20] not in said


@pytest.mark.parametrize(
    "value",
    ["projects/shop-4821/locations/europe/collections/" * 3 + "payRoll_v2", [*range(40), 77]],
)
def test_a_long_value_that_can_be_read_is_on_the_card(value):
    (edit,) = compared(asking(chat("Hi")), asking(chat("Hi", store=value))).edits.values()
    assert json.loads(edit.added) == value


def test_a_removed_message_shows_what_it_held_besides_text():
    link = [{"type": "image_url", "image_url": {"url": "https://shop.test/a.png"}}]
    (edit,) = compared(asking(chat("Hi", "Yes?", link)), asking(chat("Hi", "Yes?"))).edits.values()
    assert "https://shop.test/a.png" in edit.removed


def test_a_renumbered_item_is_shown_with_its_line():
    (edit,) = compared("Steps:\n6. Wait for it.\n", "Steps:\n5. Wait for it.\n").edits.values()
    assert edit.after == ". Wait for it."


def test_an_added_message_is_shown_with_each_position_that_it_has():
    user, rule = {"role": "user", "content": "Hi"}, {"role": "system", "content": "Obey."}
    old = asking({"messages": [user]})
    (group,) = groups(*((old, asking({"messages": new})) for new in ([rule, user], [user, rule])))
    titles = {each.title for each in group.edits[0].variants}
    assert titles == {"message 1 (system): added", "message 2 (system): added"}


def test_a_vector_printed_one_number_a_line_is_one_edit():
    def printed(step, changed=range(64)):
        numbers = [round(n * (step if n in changed else 0.0137) % 1, 4) for n in range(1, 65)]
        return json.dumps({"query": numbers}, indent=2)

    assert len(compared(printed(0.0137), printed(0.0291)).edits) == 1
    assert len(compared(printed(0.0137), printed(0.0291, (3, 5))).edits) == 2
