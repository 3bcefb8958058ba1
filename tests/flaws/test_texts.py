"""Each check of one text, with what only looks like its flaw."""

import pytest

from promptreview import formats
from promptreview.flaws.finding import flaws_in, flaws_of_change
from tests.support.builders import asking, chat, compared

INTRO = "You book kennels for a dog hotel.\n"
RULE = (
    "Ask for the dog's vaccination card before you confirm a stay, and tell the owner "
    "that we cannot take a dog whose card has run out."
)
FOOD = "## Food\nDogs eat at seven and at five.\n\n"
WALKS = "## Walks\nTwo walks a day.\n\n"


def raised(old, new, path="prompt.txt"):
    flaws = flaws_of_change(path, compared(old, new, path))
    return [(each.kind, each.text) for each in flaws if not each.is_mended]


def standing(text, path="prompt.txt"):
    return [(it.kind, it.text) for it in flaws_in(path, formats.read(text.encode(), path))]


@pytest.mark.parametrize(
    ("text", "kind", "marked"),
    [
        ("Greet {{ owner.name | title }} warmly.", "placeholder_left", "{{ owner.name | title }}"),
        ("{% if vip %}\nOffer the suite.", "placeholder_left", "{% if vip %}"),
        ("The branch is ${branch.town}.", "placeholder_left", "${branch.town}"),
        ("The dog is {dog_name}.", "placeholder_left", "{dog_name}"),
        ("The dog is <%= dog %>.", "placeholder_left", "<%= dog %>"),
        ("The dog is %(dog)s.", "placeholder_left", "%(dog)s"),
        ("Dogs: [object Object]", "value_missing", "[object Object]"),
        ("Dog: <app.Dog object at 0x7f01ab>", "value_missing", "<app.Dog object at 0x7f01ab>"),
        ("You are talking to None.", "value_missing", "None"),
        ("Kennel: undefined", "value_missing", "undefined"),
        ("A night costs £NaN.", "value_missing", "NaN"),
        ("The owner is O&#39;Neill.", "escaped_text", "&#39;"),
        ("The dog is Ren\\u00e9.", "escaped_text", "\\u00e9"),
        ("The dog is RenÃ©.", "escaped_text", "Ã©"),
        (f"\n{RULE}\n\nBe kind.\n\n{RULE}", "said_twice", RULE),
        (FOOD + WALKS + FOOD + "Be kind.", "said_twice", FOOD + "Be kind."),
        (f"# A\n## Cards\n{RULE}\n# B\n## Cards\n{RULE}", "said_twice", f"## Cards\n{RULE}"),
        (f"# Hotel\n\n## A\n\n{RULE}\n\n## B\n\n{RULE}", "said_twice", RULE),
        ("\n## Guests\n\n" + WALKS, "empty_section", "## Guests"),
        ("<guests>\n</guests>\nBe kind.", "empty_section", "<guests>\n</guests>"),
        ("<guests>\nRex\n</guest>\nBe kind.", "tag_unclosed", "</guest>"),
        ("<guests>Rex</dogs>", "tag_unclosed", "</dogs>"),
        ("<a>\nRex\n</a>\n<rules>\nBe kind.", "tag_unclosed", "<rules>"),
        (RULE[:-1] + " and", "cut_short", "whose card has run out and"),
    ],
)
def test_a_plain_flaw_needs_no_other_version(text, kind, marked):
    assert standing(INTRO + text) == [(kind, marked)]
    assert raised(INTRO, INTRO + text) == [(kind, marked)]


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        ("Allergies: chicken\nBe kind.", "Allergies: None\nBe kind.", "value_missing"),
        ("Rex stays 3 nights here.", "Rex stays undefined nights here.", "value_missing"),
        ("Owner: Ida\nDog: Rex\n", "Owner: None\nDog: None\n", "value_missing"),
        ("The dog is Rex today.", "The dog is {dog} today.", "placeholder_left"),
        ("The dog is Rex today.", "The dog is $dog today.", "placeholder_left"),
        ("Greet Ida Berg now.", "Greet {first} {last} now.", "placeholder_left"),
        ("Files are in `/srv/dogs` now.", "Files are in `{{ROOT}}` now.", "placeholder_left"),
        ("Dogs:\nRex\nBo", "Dogs:\\nRex\\nBo", "escaped_text"),
        (WALKS + "## Guests\nRex\n", WALKS + "## Guests\n", "empty_section"),
        ("Dogs: <dogs>Rex</dogs>.", "Dogs: <dogs></dogs>.", "empty_section"),
        ("<dogs>\nRex\n</dogs>\nBe kind.", "<dogs>\nRex\nBe kind.", "tag_unclosed"),
        ("Read <dogs>Rex</dogs> first.", "Read <dogs>Rex</dog> first.", "tag_unclosed"),
        (RULE, RULE[:50], "cut_short"),
        (RULE, RULE[:40] + "...", "cut_short"),
        (RULE, RULE.partition(" has run")[0], "cut_short"),
    ],
)
def test_the_old_side_shows_what_belonged_there(old, new, kind):
    assert {found for found, _ in raised(INTRO + old, INTRO + new)} == {kind}


@pytest.mark.parametrize(
    "text",
    [
        "```\nDear {{name}} &amp; [object Object]\n<a>\n## A\n\n## B\n```",
        "Leave placeholders such as {{name}} as they are.",
        "Write `{{name}}` for the owner.",
        'Answer as {"dog": {"name": "Rex"}}.',
        "Fetch /dogs/{dog_id} first. It costs $20, 5% more. Read ${HOME}.",
        "Parameters: None\nAllergies: None\nNone of the dogs bite.",
        "If the name is None, ask. The date: undefined behaviour is bad.",
        "Never write [object Object].",
        "Write &amp; to escape an ampersand. São Paulo, Ärger, âge.",
        "## Care\n\n### Food\nTwice a day.",
        "Use these headings:\n\n## Dog\n\n## Stay\n\n## Price\nIn pounds.",
        "## Answer\n",
        "# Big dogs\n\n" + FOOD + "# Small dogs\n\n" + FOOD,
        f"<example>\n{RULE}\n</example>\n\n<example>\n{RULE}\n</example>",
        "Think in <notes></notes> tags, then in <plan> tags.\n<answer>",
        "Reply with:\n<name>\nand nothing else.<br>",
        "The owner said",
    ],
)
def test_what_only_looks_like_a_flaw_is_left_alone(text):
    assert standing(INTRO + text) == []
    assert raised(INTRO, INTRO + text) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("If it is full, reply with FULL.", "If it is full, reply with None."),
        ("Parameters: dog\n", "Parameters: None\n"),
        ("Always be kind to the owners.", "Always be kind to the owners"),
        ("Always be kind. Never shout.", "Always be kind."),
        ("The next guest is called Rexford", "The next guest is called Rex"),
        ("## Care\nBe kind.\n### Food\nTwice.", "## Care\n### Food\nTwice."),
        ("Greet {{name}}. Be kind.", "Greet {{name}}. Be brief."),
        (FOOD + WALKS + FOOD, FOOD + "## Baths\nOne a week.\n\n" + FOOD),
    ],
)
def test_an_edit_that_brings_in_no_flaw_raises_none(old, new):
    assert raised(INTRO + old, INTRO + new) == []


def test_a_users_message_is_data_until_a_value_in_it_is_lost():
    odd = asking(chat("Why is {{name}} &amp; [object Object]?\n<a>\nb\n</c>"))
    assert standing(odd, "a.yaml") == raised(asking(chat("Hello")), odd, "a.yaml") == []
    old, new = (asking(chat(f"Book a stay for {dog} in May.")) for dog in ("Rex", "None"))
    assert raised(old, new, "a.yaml") == [("value_missing", "None")]


def test_a_template_or_a_page_is_no_prompt():
    assert standing("Greet {{name}}.", "mail.j2") == standing("<html>A &amp; B</html>") == []


def test_a_flaw_that_goes_is_mended_and_keeps_its_id():
    good, bad = "Greet Ida warmly.", "Greet {{name}} warmly."
    (brought,) = flaws_of_change("a", compared(good, bad))
    (mended,) = flaws_of_change("b", compared(bad, good))
    assert (mended.id, mended.is_mended) == (brought.id, True)
    # Settings and decisions name it.
    assert brought.id == "03dc028aaf02"


@pytest.mark.parametrize("meant", ["placeholder_left", "mail/**", "03dc028aaf02"])
def test_the_settings_name_what_is_meant_by_kind_path_or_id(meant):
    result = compared("Greet Ida.", "Greet {{name}}.", meant_flaws=[meant])
    assert flaws_of_change("mail/a.txt", result) == []
