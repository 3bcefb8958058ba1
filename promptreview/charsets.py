"""Bytes to text, for everything that promptreview reads."""

import webencodings


def to_text(data: bytes, charset: str = "utf-8", errors: str = "strict") -> str:
    """As a browser does it: a byte-order mark wins over `charset`, and is taken off."""
    text: str = webencodings.decode(data, webencodings.lookup(charset) or "utf-8", errors)[0]
    return text
