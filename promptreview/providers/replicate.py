"""Replicate's streams, whose events are plain text."""

from promptreview.providers.answer_format import AnswerFormat
from promptreview.providers.provider import Provider, RequiredEvent

PROVIDER = Provider(
    answer_formats=[AnswerFormat("output", marks=["[event=output]"], text=["[event=output].data"])],
    required_events=[RequiredEvent("done")],
)
