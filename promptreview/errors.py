"""Errors whose message is written for the person at the keyboard."""


class PromptReviewError(Exception):
    """The job could not be done. The command prints the message and exits with 2."""


class FormatError(PromptReviewError):
    """Bytes are not what they claim to be."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause if line is None else f"line {line}: {cause}")
        self.cause = cause
        self.line = line


class LimitError(FormatError):
    """Input is past one of the stated limits."""


class CostlyPatternError(PromptReviewError):
    """A mask pattern takes too much time or memory."""

    # The default lets a worker process hand it over.
    def __init__(self, message: str, pattern: str = "") -> None:
        super().__init__(message)
        self.pattern = pattern
