"""Where an API's answer holds what the model did, streamed or not.

A path is looked up in each event. An answer that is not streamed is one event.

    message.content     a key, then a key
    parts[]             each element
    choices[0]          the elements whose `index` is 0 or missing
    [type=text|ref.*]   this object, or each element, if that key's value matches
    [thought!=true]     the same, if it does not
"""

from collections.abc import Sequence
from typing import NamedTuple


class CallPaths(NamedTuple):
    """`at` finds a call or a piece of one. The other paths start there."""

    at: str
    name: str = "name"
    arguments: str = "arguments"
    # In a stream, what tells the pieces of one call from those of the next.
    position: str = "index"
    id: str = "id"
    takes_json: bool = True
    # Such as a web search. The product's code never runs it.
    run_by_provider: bool = False


class UsagePaths(NamedTuple):
    """`at` finds objects with counts. Within them, the counts of each list are added up."""

    at: Sequence[str] = ()
    input: Sequence[str] = ()
    output: Sequence[str] = ()
    total: Sequence[str] = ()
    # Parts of the input that have other prices.
    cache_read: Sequence[str] = ()
    cache_written: Sequence[str] = ()


class AnswerFormat(NamedTuple):
    # How findings name the place of the content.
    place: str
    # If one of these is there, the answer has this format.
    marks: Sequence[str]
    text: Sequence[str]
    thinking: Sequence[str] = ()
    calls: Sequence[CallPaths] = ()
    # Content that is neither text nor a call, such as an image.
    other_content: Sequence[str] = ()
    finish_reason: Sequence[str] = ()
    model: Sequence[str] = ()
    usage: UsagePaths = UsagePaths()
    # Keys that an event may stand under.
    event_wrappers: Sequence[str] = ()
    # An event that repeats the whole answer.
    whole: str = ""
    # Finish reasons of an answer that is fetched later, and so has no content yet.
    not_ready: Sequence[str] = ()
