"""What the model answered, on the change page and on cards."""

import re

from tests.support.answers import chat_whole
from tests.support.builders import cassette, chat, interaction


def conversation(rule, *said):
    system = {"role": "system", "content": rule}
    requests = (chat(f"Question {n}?") for n in range(len(said)))
    return cassette(
        *(
            interaction(
                request | {"messages": [system, *request["messages"]]}, chat_whole(text=text)
            )
            for request, text in zip(requests, said, strict=True)
        )
    )


def open_answers(page):
    return len(re.findall(r'<details class="answers" open', page))


def test_each_changed_request_has_its_answer_open_though_the_edit_is_shown_once(ci, browsing):
    ci.baseline({"a.yaml": conversation("Be kind.", "Yes.", "I will refund you.")})
    run = ci.propose({"a.yaml": conversation("Be firm.", "Yes.", "<b>No</b> refunds.")})
    page = browsing.get(run["changes"][0]["url"]).text
    assert page.count("<ins>firm</ins>") == 1
    assert open_answers(page) == 2
    assert "I will refund you." in page
    assert "&lt;b&gt;No&lt;/b&gt; refunds." in page


def test_with_no_edit_the_answers_that_differ_are_open(ci, browsing):
    ci.baseline({"a.yaml": conversation("Be kind.", "Yes.", "I will refund you.")})
    run = ci.propose({"a.yaml": conversation("Be kind.", "Yes.", "No refunds.")})
    assert open_answers(browsing.get(run["changes"][0]["url"]).text) == 1
    assert "The model answers in other words" in browsing.get(run["url"]).text


def test_a_card_gives_the_answers_of_its_fixtures_a_few_at_a_time(ci, browsing):
    def tree(rule):
        return {f"{n}.yaml": conversation(rule, f"{rule} answer {n}") for n in range(4)}

    ci.baseline(tree("Kind."))
    run = ci.propose(tree("Firm."))
    link = re.search(r'class="show-answers" href="([^"]+)"', browsing.get(run["url"]).text)[1]
    first = browsing.get(link).text
    assert re.findall(r"Firm. answer (\d)", first) == ["0", "1", "2"]
    more = re.search(r'class="fold" href="([^"]+answers=2)"', first)[1]
    assert re.findall(r"Firm. answer (\d)", browsing.get(more + "&alone=1").text) == ["3"]


def test_a_run_sums_tokens_once_for_each_path(ci):
    def tree(rule):
        return {name: conversation(rule, "Yes.") for name in ("a.yaml", "b.yaml")}

    ci.baseline(tree("Kind."))
    run = ci.propose(tree("Firm."), candidates={"a.yaml": conversation("Rude.", "No.")})
    assert run["overview"][-1][1].startswith("Tokens in 2 changed fixtures: input 40 as before")
