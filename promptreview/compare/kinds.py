"""Every kind of finding, with its usual severity and how it is treated."""

from enum import Flag, StrEnum, auto
from typing import Literal, Self, TypeAlias

Severity: TypeAlias = Literal["urgent", "review", "info"]
SEVERITIES: tuple[Severity, ...] = ("urgent", "review", "info")


class Trait(Flag):
    NONE = 0
    # Approving it needs a note on how the code handles the change.
    NEEDS_NOTE = auto()
    # A card cannot show it, so the reviewer has to open the fixture.
    MUST_BE_OPENED = auto()
    # It is about the file, so its headline needs no place.
    WHOLE_FILE = auto()
    # The lane table shows it, so lists of findings leave it out.
    IN_LANE_TABLE = auto()
    # Its edits are text, and are printed in quotes.
    TEXT = auto()
    # Its title says what went, so a card may fold the text away.
    FOLDED = auto()
    # `audit` and the hygiene page give it. It never fails a build.
    ADVICE = auto()
    # It stands on cards, and is no finding.
    CARD_ONLY = auto()
    # It is about how a prompt is built or kept, so the prompt itself may be unchanged.
    NOT_SENT = auto()
    # The project's own code wrote it, so a changed source line may hold its words.
    WRITTEN = auto()
    # Its name is the path of a response's field, which the project's code may read.
    FIELD = auto()
    # Its edit holds all that changed there, so its approval can outlive the file's bytes.
    EXACT = auto()


class Kind(StrEnum):
    severity: Severity
    traits: Trait

    def __new__(cls, name: str, severity: Severity = "info", traits: Trait = Trait.NONE) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind.severity, kind.traits = name, severity, traits
        return kind

    TEXT_CHANGED = "text_changed", "review", Trait.TEXT | Trait.WRITTEN | Trait.EXACT
    LANE_REMOVED = "lane_removed", "urgent", Trait.FOLDED | Trait.WRITTEN | Trait.EXACT
    LANE_ADDED = "lane_added", "review", Trait.WRITTEN | Trait.EXACT
    LANE_MOVED = "lane_moved", "review"
    LANE_REDECLARED = "lane_redeclared", "review"
    LANE_RESIZED = "lane_resized", "info", Trait.IN_LANE_TABLE

    RENAMED = "renamed", "review", Trait.EXACT
    OUTPUT_REMOVED = "output_removed", "urgent", Trait.FOLDED | Trait.WRITTEN | Trait.EXACT
    OUTPUT_ADDED = "output_added", "review", Trait.WRITTEN | Trait.EXACT
    VALUE_CHANGED = "value_changed", "review", Trait.WRITTEN | Trait.EXACT
    LABEL_CHANGED = "label_changed", "review", Trait.EXACT
    INPUT_CHANGED = "input_changed", "review", Trait.NOT_SENT | Trait.EXACT
    STATE_CHANGED = "state_changed", "review", Trait.NOT_SENT | Trait.EXACT
    BUILDER_CHANGED = "builder_changed", "review", Trait.NOT_SENT | Trait.EXACT
    TEST_RENAMED = "test_renamed", "info", Trait.NOT_SENT | Trait.EXACT

    REQUEST_CHANGED = "request_changed", "review", Trait.WRITTEN | Trait.EXACT
    ATTACHMENT_CHANGED = "attachment_changed", "review", Trait.MUST_BE_OPENED
    INTERACTION_ADDED = "interaction_added", "review"
    INTERACTION_REMOVED = "interaction_removed", "review", Trait.FOLDED

    PATH_REMOVED = "path_removed", "urgent", Trait.NEEDS_NOTE | Trait.FIELD
    TYPE_CHANGED = "type_changed", "urgent", Trait.NEEDS_NOTE | Trait.FIELD
    STATUS_CHANGED = "status_changed", "urgent", Trait.NEEDS_NOTE
    CONTENT_TYPE_CHANGED = "content_type_changed", "urgent", Trait.NEEDS_NOTE
    ANSWER_BROKEN = "answer_broken", "urgent", Trait.NEEDS_NOTE
    ENUM_NEW = "enum_new", "review"
    PATH_ADDED = "path_added", "info"
    PATH_OPTIONAL = "path_optional", "info"
    NULL_CHANGED = "null_changed", "info"
    MODEL_CHANGED = "model_changed", "info"

    CALL_REMOVED = "call_removed", "urgent", Trait.EXACT
    CALL_ADDED = "call_added", "review", Trait.EXACT
    CALL_MOVED = "call_moved", "review"
    ARGUMENT_CHANGED = "argument_changed", "review", Trait.EXACT
    CALL_FAILED = "call_failed", "review"
    CONTEXT_CHANGED = "context_changed", "review", Trait.EXACT

    FIXTURE_REMOVED = "fixture_removed", "urgent", Trait.WHOLE_FILE
    FIXTURE_ADDED = "fixture_added", "review", Trait.WHOLE_FILE | Trait.MUST_BE_OPENED
    HAND_EDITED = "hand_edited", "urgent"
    SECRET = "secret", "urgent"
    UNREADABLE = "unreadable", "urgent"
    NOT_COMPARED = "not_compared", "review", Trait.WHOLE_FILE | Trait.MUST_BE_OPENED
    FIXTURE_STALE = "fixture_stale", "review"
    MASKS_SKIPPED = "masks_skipped", "info"
    FIXTURE_RENAMED = "fixture_renamed", "info", Trait.CARD_ONLY | Trait.NOT_SENT | Trait.EXACT
    NO_FINDINGS = "no_findings", "info", Trait.CARD_ONLY | Trait.NOT_SENT

    # What `flaws/` finds. They have no edits, so nobody has to approve them.
    PLACEHOLDER_LEFT = "placeholder_left", "urgent"
    VALUE_MISSING = "value_missing", "urgent"
    ESCAPED_TEXT = "escaped_text", "urgent"
    SAID_TWICE = "said_twice", "urgent"
    EMPTY_SECTION = "empty_section", "urgent"
    TOOL_EMPTY = "tool_empty", "urgent"
    TAG_UNCLOSED = "tag_unclosed", "urgent"
    TOOL_UNKNOWN = "tool_unknown", "urgent"
    TOOL_RESULT_UNPAIRED = "tool_result_unpaired", "urgent"
    CACHE_BROKEN = "cache_broken", "urgent"
    CUT_SHORT = "cut_short", "urgent"
    FLAW_MENDED = "flaw_mended", "info"

    BLIND_SPOT = "blind_spot", "info", Trait.ADVICE
    KNOWN_BLIND_SPOT = "known_blind_spot", "info", Trait.ADVICE
    IDENTICAL_SHAPES = "identical_shapes", "info", Trait.ADVICE
    UNACCOUNTED_TEXT = "unaccounted_text", "info", Trait.ADVICE
    BODY_NOT_MATCHED = "body_not_matched", "info", Trait.ADVICE
    VERSION_MISSING = "version_missing", "info", Trait.ADVICE
    NEVER_PLAYED = "never_played", "info", Trait.ADVICE
    TEST_GONE = "test_gone", "info", Trait.ADVICE
    STALE = "stale", "info", Trait.ADVICE
    CHRONIC = "chronic", "info", Trait.ADVICE


def has_trait(kind: str, trait: Trait) -> bool:
    """`kind` is a plain string because a newer server may send one that is not listed here."""
    return kind in _BY_NAME and bool(trait & _BY_NAME[kind].traits)


_BY_NAME = {kind.value: kind for kind in Kind}
