import pytest

from promptreview import formats
from promptreview.compare.text.sentences import split_sentences
from promptreview.instructions import instructions_in, plain
from tests.support.builders import asking, cassette, chat, interaction, prompt


def told(text):
    return [(each.section, each.text) for each in instructions_in(formats.read(text.encode(), "f"))]


def test_a_system_text_is_read_once_by_section_and_without_the_conversation():
    system = "You sell tea.\n\n# Rules\nBe brief.\n\n## Refunds\nNever refund."
    requests = (interaction(chat(asked, "Hello", system=system)) for asked in ("Hi", "Help"))
    assert told(cassette(*requests)) == [
        ("System text", "You sell tea."),
        ("Rules", "# Rules\nBe brief."),
        ("Rules › Refunds", "## Refunds\nNever refund."),
    ]


def test_declared_lanes_are_sections():
    assert told(prompt({"base": "Be dry.", "memory": "Likes tea."})) == [
        ("base", "Be dry."),
        ("memory", "Likes tea."),
    ]


def test_a_tool_is_its_description_and_a_line_for_each_parameter():
    order = {"type": "object", "properties": {"id": {"type": "string", "description": "Its id."}}}
    schema = {"properties": {"order": order, "how": {"enum": ["cash"]}}, "required": ["order"]}
    tool = {"name": "refund", "description": "Pays back.", "input_schema": schema}
    ((name, text),) = told(asking(chat("Hi", tools=[tool])))
    assert name == "refund"
    assert text.splitlines() == [
        "Pays back.",
        "",
        "- order (object, required)",
        "- order.id (string): Its id.",
        '- how (enum ["cash"])',
    ]


@pytest.mark.parametrize(
    "sentences",
    [["One. ", "Two,\nand more.\n\n", "1. Three. ", "Four"], ["# Head\n", "- a\n", "- b"], []],
)
def test_splitting_into_sentences_loses_nothing(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_a_sentence_is_the_same_when_it_is_wrapped_or_numbered_anew():
    assert plain("3. Never\n   refund. ") == plain("- Never refund.") == "Never refund."
