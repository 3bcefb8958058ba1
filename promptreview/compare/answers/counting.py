"""The tokens of a comparison."""

from promptreview.compare.answers.tokens import Spent, Tokens, estimate, recorded
from promptreview.compare.http.addresses import model_asked
from promptreview.compare.result import PARAMETERS, Comparison, Section
from promptreview.formats.documents import Prompt


def tokens_of(result: Comparison) -> Tokens:
    """Zero for an added or deleted fixture, which would drown the change in all the others."""
    if not (result.old and result.new) or result.old.kind != result.new.kind:
        return Tokens()
    if isinstance(result.new, Prompt) and result.new.is_code:
        return Tokens()
    prompts = [each for each in result.sections if each.kind == "prompt"]
    if result.kind == "cassette":
        return sum((_of_request(each) for each in prompts), Tokens())
    return _estimated(prompts) if result.kind in ("prompt", "text", "requests") else Tokens()


def _of_request(section: Section) -> Tokens:
    if not any(section.replies.answers):
        return Tokens()
    spent: list[Spent | None] = []
    for reply, request in zip(section.replies, section.requests, strict=True):
        answer = reply.answer if reply else None
        if request is None:
            spent.append(None)
        elif answer and answer.usage:
            spent.append(Spent(answer.usage, answer.model or model_asked(request), request.url))
        else:
            return _estimated([section])
    return recorded(*spent)


def _estimated(sections: list[Section]) -> Tokens:
    blocks = [block for each in sections for block in each.blocks if block.part != PARAMETERS]
    return Tokens(
        old_estimate=estimate(block.old or "" for block in blocks),
        new_estimate=estimate(block.new or "" for block in blocks),
    )
