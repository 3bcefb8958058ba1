import sys

import genai_prices
import pytest

from promptreview.compare.answers.counting import tokens_of
from promptreview.compare.answers.tokens import Spent, Tokens, Usage, cost_of
from promptreview.reporting.tokens import token_lines
from tests.support.answers import (
    anthropic_events,
    anthropic_whole,
    chat_whole,
    interaction_whole,
    responses_whole,
)
from tests.support.builders import (
    answer,
    answering,
    cassette,
    chat,
    compared,
    events,
    interaction,
    prompt,
)


def using(sent, written, **more):
    return chat_whole(**more) | {"usage": {"prompt_tokens": sent, "completion_tokens": written}}


def lines(*pairs):
    return token_lines(tokens_of(compared(*pair)) for pair in pairs)


def test_the_cost_is_what_genai_prices_says_with_cached_tokens_at_their_price():
    said = anthropic_whole() | {"model": "claude-sonnet-4-5"}
    tokens = tokens_of(compared(answering(said), answering(said | {"id": "other"})))
    usage = genai_prices.Usage(input_tokens=20, cache_read_tokens=15, output_tokens=7)
    price = genai_prices.calc_price(usage, "claude-sonnet-4-5").total_price
    assert tokens.new_cost == pytest.approx(float(price))


def cost(said):
    return tokens_of(compared(answering(said), answering(said) + "\n")).new_cost


def price(model, **counts):
    usage = genai_prices.Usage(**counts)
    return pytest.approx(float(genai_prices.calc_price(usage, model).total_price))


def test_a_cache_write_for_an_hour_has_its_own_price_whole_and_streamed():
    model = "claude-sonnet-4-5"
    usage = {"input_tokens": 5, "output_tokens": 7, "cache_creation_input_tokens": 900}
    usage["cache_creation"] = {"ephemeral_1h_input_tokens": 900, "ephemeral_5m_input_tokens": 0}
    start, *rest = anthropic_events()
    stream = events(start | {"message": {"model": model, "usage": usage}}, *rest)
    written = {"cache_write_tokens": 900, "cache_write_1h_tokens": 900}
    expected = price(model, input_tokens=905, output_tokens=7, **written)
    assert cost(anthropic_whole() | {"model": model, "usage": usage}) == expected
    assert cost(stream) == expected


def test_a_cache_write_is_priced_in_openais_apis_too():
    model, details = "claude-sonnet-4-5", {"cache_write_tokens": 900}
    expected = price(model, input_tokens=905, output_tokens=7, **details)
    usage = {"prompt_tokens": 905, "completion_tokens": 7, "prompt_tokens_details": details}
    assert cost(chat_whole(model=model) | {"usage": usage}) == expected
    usage = {"input_tokens": 905, "output_tokens": 7, "input_tokens_details": details}
    assert cost(responses_whole() | {"model": model, "usage": usage}) == expected


def test_an_interactions_cached_tokens_are_at_their_price():
    said = interaction_whole() | {"model": "gemini-2.5-flash"}
    said["usage"]["total_cached_tokens"] = 15
    assert cost(said) == price(
        said["model"], input_tokens=20, output_tokens=7, cache_read_tokens=15
    )


@pytest.mark.parametrize("details", ["many", {"cached_tokens": -1}, {"cached_tokens": 10**400}])
def test_details_that_make_no_sense_leave_the_price_of_the_totals(details):
    said = using(20, 7, model="gpt-4o")
    said["usage"]["prompt_tokens_details"] = details
    assert cost(said) == price("gpt-4o", input_tokens=20, output_tokens=7)


def test_reasoning_that_only_the_total_counts_is_priced():
    said = using(20, 7, model="grok-4")
    said["usage"] |= {"total_tokens": 127, "completion_tokens_details": {"reasoning_tokens": 100}}
    assert cost(said) == price("grok-4", input_tokens=20, output_tokens=107)


def test_a_model_that_only_the_address_names_has_a_price():
    url = "https://api.openai.com/v1/engines/gpt-4o/completions"
    asked = {"messages": chat("Hi")["messages"]}
    old, new = (cassette(interaction(asked, using(n, 1, model=None), url=url)) for n in (10, 20))
    assert tokens_of(compared(old, new)).new_cost > 0


def test_an_unknown_model_gets_tokens_and_no_cost():
    old, new = (answering(using(*counts, model="own")) for counts in ((1000, 50), (1200, 50)))
    assert lines((old, new)) == ["Tokens: input 1,000 → 1,200 (+20%), output 50 as before"]


def test_a_sum_says_what_its_cost_leaves_out():
    fixtures = [Tokens(10, 20, 5, 5, 0.001, 0.002), Tokens(10, 10, 5, 5, unpriced=1), Tokens()]
    assert token_lines(fixtures)[0] == (
        "Tokens in 2 changed fixtures: input 20 → 30 (+50%), output 10 as before; "
        "cost $0.00100 → $0.00200 (+100%), without 1 request of no known price"
    )


def test_a_request_that_came_counts_and_a_fixture_that_came_does_not():
    first, second = (interaction(chat(text), using(10, 1)) for text in "ab")
    tokens = tokens_of(compared(cassette(first), cassette(first, second)))
    assert tokens.old_input == 10
    assert tokens.new_input == 20
    assert tokens_of(compared(None, cassette(first))) == Tokens()


@pytest.mark.parametrize(
    "make",
    [
        lambda text: prompt({"base": text}),
        lambda text: cassette(interaction(chat(text), answer())),
        str,
    ],
)
def test_a_prompt_with_no_usage_gets_an_estimate_that_says_so(make):
    assert lines((make("word" * 100), make("word" * 150))) == [
        "Prompt tokens, estimated from length: 100 → 150 (+50%)"
    ]


def test_without_genai_prices_nothing_has_a_price(monkeypatch):
    spent = Spent(Usage(20, 7), "claude-sonnet-4-5", "https://api.anthropic.com/v1/messages")
    assert cost_of(spent)
    monkeypatch.setitem(sys.modules, "genai_prices", None)
    assert cost_of(spent) is None
