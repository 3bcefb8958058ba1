"""One module for each kind of flaw. Rare and right matters more than complete."""

from promptreview.flaws.checks import (
    cache_broken,
    cut_short,
    empty_section,
    escaped_text,
    placeholder_left,
    said_twice,
    tag_unclosed,
    tool_empty,
    tool_result_unpaired,
    tool_unknown,
    value_missing,
)

OF_A_TEXT = (
    placeholder_left.in_text,
    value_missing.in_text,
    escaped_text.in_text,
    said_twice.in_text,
    empty_section.in_text,
    tag_unclosed.in_text,
    cut_short.in_text,
)
OF_REQUESTS = (
    said_twice.in_requests,
    tool_empty.in_requests,
    tool_unknown.in_requests,
    tool_result_unpaired.in_requests,
    cache_broken.in_requests,
)
