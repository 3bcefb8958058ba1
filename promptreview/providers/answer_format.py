"""Where an API's answer holds what the model did, streamed or not.

A path is looked up in each event. An answer that is not streamed is one event.

    message.content     a key, then a key
    parts[]             each element
    choices[0]          the elements whose `index` is 0 or missing
    [type=text|ref.*]   this object, or each element, if that key's value matches
    [thought!=true]     the same, if it does not

The empty path is the object itself.
"""

from collections.abc import Sequence
from typing import NamedTuple


class CallPaths(NamedTuple):
    """`at` finds a call or a piece of one. The other paths start there.

    If several find the same object, the first one reads it.
    """

    at: str
    # Several paths, with spaces between them, give a name of several words.
    name: str = "name"
    arguments: str = "arguments"
    # Keys to leave out, where a whole item stands for its arguments.
    without: Sequence[str] = ()
    # In a stream, what tells the pieces of one call from those of the next.
    position: str = "index"
    id: str = "id"
    takes_json: bool = True
    # The provider's own tool, such as a web search, which touches nothing of the product's.
    run_by_provider: bool = False
    # False for a kind of item that we do not know. It is shown and compared like a call.
    is_call: bool = True


class UsagePaths(NamedTuple):
    """`at` finds objects with counts. Within them, the counts of each list are added up."""

    at: Sequence[str] = ()
    input: Sequence[str] = ()
    output: Sequence[str] = ()
    total: Sequence[str] = ()
    # genai-prices reads the parts that have other prices, such as cache writes. It takes its
    # name for the provider and the API, and the key that it expects the counts under.
    read_as: tuple[str, str, str] | None = None
    # For an API that it cannot read.
    cache_read: Sequence[str] = ()


class AnswerFormat(NamedTuple):
    # How findings name the place of the content.
    place: str
    # If one of these is there, the answer has this format.
    marks: Sequence[str]
    text: Sequence[str]
    thinking: Sequence[str] = ()
    # The part of the text in which the model declines to answer.
    refusal: Sequence[str] = ()
    # Where the paths of `calls` start. A list of items keeps calls of different kinds in order.
    items: Sequence[str] = ("",)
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
    # Finish reasons that mean an error, and a refusal.
    failed: Sequence[str] = ()
    refused: Sequence[str] = ()
