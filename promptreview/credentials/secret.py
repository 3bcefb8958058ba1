"""A credential that was found."""

from dataclasses import dataclass, field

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
        return sha256(self.value.encode("utf-8", "surrogatepass"))[:12]

    @property
    def remedy(self) -> str:
        return (
            f"holds {self.what}. Revoke it and record again with it filtered out, or, if it is "
            f'no secret, add "{self.fingerprint}" to allow_secrets in the settings'
        )
