import json
import re
import shlex

import pytest

from promptreview.recording.record.fixture_files import load_fixture, with_checksum
from tests.support.shop import PROMPT, REAL_EDIT, TURNS, Shop


def suggested_flags(done):
    return shlex.split(re.search(r"`promptreview replay (--carry-over.*?)`", done.stdout)[1])


def assert_carried(shop, *flags):
    """The files are those that recording from scratch gives, so no recording adds to them."""
    done = shop.replay("--carry-over", *flags)
    assert done.returncode == 0, done.stdout + done.stderr
    carried = shop.fixtures
    shop.record_afresh()
    assert carried == shop.fixtures
    return done.stdout


def assert_left_alone(shop):
    before = shop.fixtures
    done = shop.replay("--carry-over")
    assert done.returncode == 1
    assert shop.fixtures == before
    return done


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize(
    ("refactor", "named"),
    [
        (Shop.rename_the_builder, "shop.prompt:build_prompt is now shop.prompt:assemble"),
        (Shop.move_the_module, "shop.prompt:build_prompt is now shop.texts:build_prompt"),
        (Shop.rename_a_field, "Customer.tier is now plan"),
    ],
)
def test_replay_names_the_successor_once_and_its_command_carries_all_over(
    shop, refactor, named, edited
):
    refactor(shop)
    if edited:
        shop.replace(*REAL_EDIT)
    failed = shop.replay()
    assert failed.stdout.count(named) == 1
    assert suggested_flags(failed) == ["--carry-over"]
    said = assert_carried(shop)
    assert ("the prompts differ in 12" if edited else "the prompts are unchanged") in said


def test_a_builder_a_class_a_parameter_and_a_field_can_be_renamed_at_once(shop):
    shop.rename_the_builder()
    shop.move_the_module()
    shop.rename_a_field()
    shop.replace("question: str", "asked: str")
    shop.replace(": question}", ": asked}")
    shop.replace(*REAL_EDIT)
    assert_carried(shop)


def test_a_renamed_class_is_found_by_its_fields(shop):
    shop.replace("Customer", "Buyer")
    assert "shop.prompt:Customer is now shop.prompt:Buyer" in assert_carried(shop)


def test_a_new_field_is_filled_in_with_its_default(shop):
    shop.replace("    tier: str\n", "    tier: str\n    country: str = 'DE'\n")
    assert_carried(shop)


def test_a_renamed_field_with_a_default_is_not_updated_to_that_default(shop):
    shop.rename_a_field()
    shop.replace("plan: str", "plan: str = 'basic'")
    before = shop.fixtures
    assert "Customer.tier is now plan" in shop.replay("--update").stdout
    assert shop.fixtures == before
    assert_carried(shop)


def test_a_pydantic_model_keeps_which_fields_were_set(repository):
    source = PROMPT.replace("@dataclass\nclass Customer:", "class Customer(BaseModel):")
    turns = TURNS.replace('Customer(["Cafe"', 'Customer(name=["Cafe"').replace(
        '["gold', 'tier=["gold'
    )
    shop = Shop(repository, f"from pydantic import BaseModel\n{source}", turns)
    shop.replace("tier", "level")
    assert_carried(shop)


def test_a_method_follows_its_renamed_class_and_its_renamed_state(repository):
    source = (
        "import promptreview\nTONE = 'calm'\nclass Bot:\n"
        "    def __init__(self): self.name = 'Shopbot'\n"
        "    @promptreview.record(state=['TONE'])\n"
        "    def build(self, question): return f'{self.name} is {TONE}. {question}'\n"
    )
    shop = Shop(repository, source, "from shop.prompt import *\nBot().build('Why?')")
    shop.replace("Bot", "Agent")
    shop.replace("TONE", "MOOD")
    assert_carried(shop)


def test_the_value_of_a_new_parameter_is_asked_for(shop):
    shop.replace("customer: Customer)", "customer: Customer, channel: str)")
    shop.replace('?", who)', '?", who, "web")')
    flags = suggested_flags(assert_left_alone(shop))
    assert flags == ["--carry-over", "--set", "build_prompt.channel=VALUE"]
    assert "in the place of VALUE" in shop.replay(*flags).stderr
    assert_carried(shop, "--set", "channel=web")


@pytest.mark.parametrize("refactor", [Shop.add_a_parameter, Shop.rename_the_builder])
def test_turns_that_were_recorded_again_lose_their_old_fixtures(shop, refactor):
    refactor(shop)
    shop.record()
    assert len(shop.fixtures) == 24
    assert "Removed 12 old fixtures" in assert_carried(shop)


def test_a_field_that_was_replaced_is_not_taken_for_renamed(shop):
    shop.replace("{customer.name} is a {customer.tier} customer.", "Ships to {customer.country}.")
    shop.replace("tier: str", "country: str")
    failed = assert_left_alone(shop)
    assert "Customer.tier may now be country" in failed.stdout
    assert_carried(shop, *suggested_flags(failed))


def test_a_parameter_that_is_gone_is_dropped(shop):
    shop.replace("question: str, ", "")
    shop.replace(', "user": question', "")
    shop.replace('f"Where is my {thing}?", ', "")
    assert "Removed 6 old fixtures" in assert_carried(shop)


SIBLING = """
@promptreview.record
def speak(question: str, customer: Customer):
    return {"system": RULES + "Speak slowly.", "user": question}
"""


def test_a_deleted_builders_fixtures_do_not_go_to_its_sibling(repository):
    shop = Shop(repository, PROMPT + SIBLING, TURNS + "speak('Hello?', who)\n")
    shop.replace("@promptreview.record\ndef build_prompt", "def build_prompt")
    assert "may now be shop.prompt:speak" in assert_left_alone(shop).stdout


def test_of_two_new_builders_the_one_with_the_same_outputs_is_the_successor(shop):
    shop.repository.write({"shop/prompt.py": PROMPT + SIBLING})
    shop.rename_the_builder()
    assert_carried(shop)


@pytest.mark.parametrize("stays", [False, True])
def test_a_module_that_the_settings_do_not_name_yet_is_named_and_not_imported(shop, stays):
    shop.repository.git("mv", "shop/prompt.py", "shop/texts.py")
    shop.repository.write({"shop/texts.py": f"{PROMPT}\nopen('imported', 'w')"})
    if stays:
        shop.repository.write({"shop/prompt.py": ""})
    failed = shop.replay()
    assert "If it has moved to shop.texts" in failed.stdout + failed.stderr
    assert not (shop.root / "imported").exists()


def test_a_moved_builder_is_found_under_any_name_for_the_package(shop):
    aliased = PROMPT.replace("import promptreview\n", "import promptreview as pr\n")
    shop.repository.git("rm", "shop/prompt.py")
    shop.repository.write({"shop/texts.py": aliased.replace("@promptreview.", "@pr.")})
    assert "If it has moved to shop.texts" in shop.replay().stderr


def test_a_key_from_a_later_version_is_carried_along(shop):
    file = shop.root / min(shop.fixtures)
    file.write_bytes(with_checksum(load_fixture(file.read_bytes()) | {"later": ["one"]}))
    shop.rename_the_builder()
    shop.replace(*REAL_EDIT)
    shop.replay("--carry-over")
    assert [json.loads(text).get("later") for text in shop.fixtures.values()].count(["one"]) == 1


def test_results_that_are_kept_as_state_are_carried_along(shop):
    file, state = shop.root / min(shop.fixtures), {"given(orders)": [[1, 2]]}
    file.write_bytes(with_checksum(load_fixture(file.read_bytes()) | {"state": state}))
    shop.rename_the_builder()
    assert shop.replay("--carry-over").returncode == 0
    assert state in [json.loads(text).get("state") for text in shop.fixtures.values()]


def test_a_successor_that_does_not_exist_is_refused(shop):
    done = shop.replay("--carry-over", "--rename", "shop.prompt:build_prompt=shop.prompt:typo")
    assert done.returncode == 2
    assert "shop.prompt:typo is no builder" in done.stderr


def test_pytest_names_the_successor_too(shop):
    shop.rename_the_builder()
    assert "is now shop.prompt:assemble" in shop.repository.pytest("-x").stdout


def test_a_field_that_is_renamed_and_moved_is_found_by_its_sentence(shop):
    shop.replace("    name: str\n    tier: str\n", "    tier: str\n    name: str\n")
    shop.replace('Customer(["Cafe"', 'Customer(name=["Cafe"')
    shop.replace('["gold', 'tier=["gold')
    shop.rename_a_field()
    assert "Customer.tier is now plan" in assert_carried(shop)


def test_a_renamed_enum_is_asked_for(repository):
    source = (
        "import enum, promptreview\nclass Tier(enum.Enum):\n    GOLD = 1\n"
        "@promptreview.record\ndef build(tier): return tier.name\n"
    )
    shop = Shop(repository, source, "from shop.prompt import *\nbuild(Tier.GOLD)")
    shop.replace("Tier", "Plan")
    assert "--rename shop.prompt:Tier=MODULE:CLASS" in assert_left_alone(shop).stdout
    assert_carried(shop, "--rename", "shop.prompt:Tier=shop.prompt:Plan")


def test_a_renamed_builder_that_cannot_be_called_is_asked_for(shop):
    shop.rename_the_builder()
    shop.add_a_parameter()
    assert "--rename shop.prompt:build_prompt=MODULE:FUNCTION" in assert_left_alone(shop).stdout
    shop.record()
    assert_carried(shop, "--rename", "shop.prompt:build_prompt=shop.prompt:assemble")


@pytest.mark.parametrize(
    ("signature", "text", "call"),
    [
        ("who, what", "{who} wants {what}.", "who='Ann', what='tea'"),
        ("what, who", "{who} wants {what}.", "who='Ann', what='tea'"),
        ("tone='calm', who='', item=''", "{who} wants {item}.", "who='Ann', item='tea'"),
        ("name, item, flag", "{name} wants {item}.", "name='Ann', item='tea', flag=True"),
        ("name, item, tone: str = 'calm'", "{name} wants {item}. {tone}", "'Ann', 'tea'"),
    ],
    ids=["two", "swapped", "behind a new one", "unused", "no new one can hold it"],
)
def test_parameters_are_told_apart_by_the_outputs(repository, signature, text, call):
    source = "import promptreview\n@promptreview.record\ndef build({}): return f'{}'"
    turns = "from shop.prompt import build\nbuild({})"
    old = source.format("name, item, urgent", "{name} wants {item}.")
    shop = Shop(repository, old, turns.format("'Ann', 'tea', True"))
    repository.write(
        {"shop/prompt.py": source.format(signature, text), "turns.py": turns.format(call)}
    )
    assert_carried(shop)
