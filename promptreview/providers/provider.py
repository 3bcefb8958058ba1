"""The facts that a provider's module can state. Each is optional."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from promptreview.providers.answer_format import AnswerFormat


class KeyFormat(NamedTuple):
    """How an API key looks: a fixed prefix, and a regular expression for the rest."""

    description: str
    prefix: str
    rest: str


class VersionRule(NamedTuple):
    """Requests to these hosts must name an API version, in a header or in the query."""

    host_suffix: str
    header: str = ""
    parameter: str = ""
    # A path that holds this names the version itself.
    unless_path_has: str = ""


class ModelRoute(NamedTuple):
    """An endpoint that takes a prompt, or part of one. `path` is a regular expression for its end.

    Any body counts at a provider's host. Elsewhere, as at a gateway or a stand-in, the body must
    have a value at one of the `marks`.
    """

    path: str
    marks: tuple[str, ...] = ()


class RequiredEvent(NamedTuple):
    """An event that every stream of its kind has, unless one of the `alternatives` came."""

    event: str
    alternatives: tuple[str, ...] = ()


@dataclass(frozen=True)
class Provider:
    # Requests: the keys that hold the system text and the list of messages.
    system_keys: Sequence[str] = ()
    message_list_keys: Sequence[str] = ()
    # A key that holds the user's message as a string or as blocks, beside instructions or tools.
    single_message_keys: Sequence[str] = ()
    block_types: Sequence[str] = ()
    # The prompt of a request that is no chat, such as an embedding's input.
    prompt_keys: Sequence[str] = ()
    # Beside a model's name, these show a request that is no chat to be for a model too.
    model_input_keys: Sequence[str] = ()
    # Regular expressions for the provider's hosts, with their subdomains.
    model_hosts: Sequence[str] = ()
    model_routes: Sequence[ModelRoute] = ()
    # Keys under which a whole request, or a batch of them, is sent.
    inner_request_keys: Sequence[str] = ()
    # Top-level keys of an object that may hold the tools or the system text.
    config_keys: Sequence[str] = ()
    # Top-level keys that show an object to be a whole request, not just named outputs.
    request_keys: Sequence[str] = ()
    # Keys that name a start of the conversation which the provider has stored.
    stored_context_keys: Sequence[str] = ()
    # Keys that mark the end of what is to be cached.
    cache_marker_keys: Sequence[str] = ()
    # Path segments that a model's name follows, as in /models/NAME.
    model_segments: Sequence[str] = ()
    # Headers that hold no credential, so they are shown in full even if they look like a token.
    behaviour_headers: Sequence[str] = ()
    # Regular expressions, in lower case, for the headers that choose nothing and for the query
    # parameters of a signature. Only these and credentials are hidden.
    incidental_headers: Sequence[str] = ()
    signing_parameters: Sequence[str] = ()
    # Regular expressions for the addresses at which `?key=` is always the API key.
    key_in_query: Sequence[str] = ()

    # Messages: keys that show an object to be one, and roles that hold instructions.
    message_keys: Sequence[str] = ()
    instruction_roles: Sequence[str] = ()
    # Types that show an object with no role to be a message, and those that are the user's.
    message_types: Sequence[str] = ()
    user_types: Sequence[str] = ()
    # Roles and kinds of item that stand for "assistant" and for "tool" in another API.
    answer_roles: Sequence[str] = ()
    result_roles: Sequence[str] = ()
    # Keys of a message that hold text, and those that hold a tool's result as JSON.
    text_keys: Sequence[str] = ()
    json_result_keys: Sequence[str] = ()
    # Attachments: keys that always hold a file as base64, keys that do so beside a media type,
    # and the keys of that type.
    file_data_keys: Sequence[str] = ()
    typed_data_keys: Sequence[str] = ()
    media_type_keys: Sequence[str] = ()

    # Tools: the keys of their list, of an object around that list, and of a list inside it.
    tool_list_keys: Sequence[str] = ()
    tool_group_keys: Sequence[str] = ()
    # A key that wraps one tool's definition, and those that hold a schema that the user wrote.
    tool_wrapper_keys: Sequence[str] = ()
    schema_keys: Sequence[str] = ()
    # Keys of a schema that hold its properties, by name.
    property_keys: Sequence[str] = ()
    # Keys that hold a call's arguments, and the id that links a result to its call.
    argument_keys: Sequence[str] = ()
    call_id_keys: Sequence[str] = ()
    # Besides "name", a key that shows an object in an answer to be a call.
    call_marker_keys: Sequence[str] = ()

    # Answers: how to read them, and keys whose value should not turn null.
    answer_formats: Sequence[AnswerFormat] = ()
    usage_keys: Sequence[str] = ()
    # Where a successful answer, or one of its events, may hold an error.
    error_paths: Sequence[str] = ()
    # Regular expressions for errors that mean a bad key, no credit or a busy provider.
    failure_patterns: Sequence[str] = ()
    # Keys that the provider's SDK marks optional, and that depend on what the model did.
    # "holder.key" is optional only there.
    optional_keys: Sequence[str] = ()
    # A key, and another that may stand in its place.
    replaceable_keys: Sequence[tuple[str, str]] = ()
    # Paths whose values code tends to branch on. A path matches at its end.
    enum_paths: Sequence[str] = ()
    # Regular expressions for kinds of content that are common, and so never reported as new.
    common_content: Sequence[str] = ()
    # Keys whose value says what kind of thing an element is.
    element_type_keys: Sequence[str] = ()
    # Lists whose elements have no type, and are told apart by which of the `block_keys` they have.
    block_list_keys: Sequence[str] = ()
    block_keys: Sequence[str] = ()
    # Lists of objects whose keys are tokens of the answer.
    token_map_keys: Sequence[str] = ()

    # Streams: the key that holds an event's type, and the events that every stream has.
    event_type_keys: Sequence[str] = ()
    required_events: Sequence[RequiredEvent] = ()
    # Regular expressions for the names and types of events that report an error.
    error_events: Sequence[str] = ()
    # Pairs of a pattern and its replacement, which turn a path in an event into that of a whole
    # answer.
    answer_paths: Sequence[tuple[str, str]] = ()
    # Keys of an event, such as `delta`, whose fields depend on their `type`.
    event_block_keys: Sequence[str] = ()
    # Keys of a delta that are there only while the model writes that kind of text.
    delta_text_keys: Sequence[str] = ()
    # Keys that say which block of the answer an event belongs to.
    block_index_keys: Sequence[str] = ()
    # Keys that mark a block as the model's thinking.
    thinking_flag_keys: Sequence[str] = ()
    # Keys that pad an AWS event to hide the length of its tokens.
    padding_keys: Sequence[str] = ()

    # How to recognise a file that holds only an answer or its events. Each entry lists paths that
    # must all be there. Stricter than a format's `marks`, because no request shows it to be an
    # answer.
    answer_marks: Sequence[str] = ()
    # The same for a frame that a client sends over a socket.
    sent_frame_marks: Sequence[str] = ()
    # The start of the name of a span's attribute, and its place in the request or the answer.
    span_attributes: Sequence[tuple[str, str]] = ()
    key_formats: Sequence[KeyFormat] = ()
    version_rules: Sequence[VersionRule] = ()


def combine(providers: Sequence[Provider]) -> Provider:
    """Each fact of each provider, once."""

    def all_values(name: str) -> tuple[object, ...]:
        values = [value for each in providers for value in getattr(each, name)]
        return tuple(value for at, value in enumerate(values) if value not in values[:at])

    return Provider(**{field.name: all_values(field.name) for field in fields(Provider)})  # type: ignore[arg-type]
