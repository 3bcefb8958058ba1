"""How a client writes the model's arguments when it sends them back."""

import json

from tests.support.builders import cassette, chat, found, interaction


def sending_back(said, sent):
    def turn(arguments):
        call = {"id": "a", "function": {"name": "order", "arguments": arguments}}
        return {"role": "assistant", "tool_calls": [call]}

    again = chat("A pastry, please")
    again["messages"].append(turn(sent))
    answer = {"choices": [{"message": turn(said), "finish_reason": "tool_calls"}]}
    return cassette(interaction(chat("A pastry, please"), answer), interaction(again))


PLAIN, OTHER = '{"item": "éclair"}', '{"item": "crème brûlée"}'
RESPELLED = [("request_changed", "request 2, message 2 (assistant), arguments")]


def escaped(text):
    return json.dumps(json.loads(text))


def test_escapes_that_the_client_adds_are_a_finding():
    assert found(sending_back(PLAIN, PLAIN), sending_back(PLAIN, escaped(PLAIN))) == RESPELLED


def test_they_are_one_when_the_model_chose_other_arguments_too():
    assert found(sending_back(PLAIN, PLAIN), sending_back(OTHER, escaped(OTHER))) == RESPELLED


def test_escapes_that_the_model_wrote_are_none():
    assert found(sending_back(PLAIN, PLAIN), sending_back(escaped(PLAIN), escaped(PLAIN))) == []
