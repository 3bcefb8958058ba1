"""A credential that was found."""

import re
from dataclasses import dataclass, field

from promptreview.credentials import looks
from promptreview.hashing import sha256


@dataclass(frozen=True)
class Secret:
    where: str
    what: str
    value: str = field(repr=False)
    # Whether it was put together from a stream's events.
    is_split: bool = False
    # The hash of its file, if that file's text has it in pieces, escaped or encoded.
    scattered_in: str = ""

    @property
    def fingerprint(self) -> str:
        return fingerprint_of(self.value)

    def is_waived(self, allowed: tuple[str, ...]) -> bool:
        """Where a value ends in a text is a guess, so a waiver of it up to a sign counts too."""
        bare = looks.without_scheme(self.value)
        heads = (bare[: sign.start()] for sign in re.finditer(r"[^\w.+/%-]", bare[:1000]))
        return any(
            fingerprint_of(each) in allowed for each in (self.value, bare.lstrip("-"), *heads)
        )

    @property
    def remedy(self) -> str:
        return (
            f"holds {self.what}. Revoke it and record again with it filtered out, or, if it is "
            f'no secret, add "{self.fingerprint}" to allow_secrets in the settings'
        )


def fingerprint_of(value: str) -> str:
    return sha256(value.encode("utf-8", "surrogatepass"))[:12]
