"""What one test sent, and where its fixture is."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from promptreview.hashing import sha256
from promptreview.recording.record.marks import Mark

if TYPE_CHECKING:
    from promptreview.formats.documents import Request

_LONGEST_NAME = 80


@dataclass
class Collected:
    # Such as "tests/test_a.py::test_b[1]".
    owner: str
    # False for a pytest fixture that several tests share.
    is_test: bool = True
    # What is sent in a teardown has a file of its own, since the test is checked before that.
    is_teardown: bool = False
    requests: list["Request"] = field(default_factory=list)
    lanes: list[Mark] = field(default_factory=list)
    # The cassettes that refused a request.
    refused_by: list[str] = field(default_factory=list)

    def path_in(self, folder: str) -> str:
        return fixture_path(folder, self.owner + "::teardown" * self.is_teardown)


def fixture_folder(folder: str, file: str) -> PurePosixPath:
    steps = (step for step in PurePosixPath(file.removesuffix(".py")).parts if step.strip("/."))
    return PurePosixPath(folder, *steps)


def fixture_path(folder: str, owner: str) -> str:
    """For "tests/test_a.py::TestB::test_c", FOLDER/tests/test_a/TestB.test_c.json."""
    file, _, name = owner.partition("::")
    name = name.replace("::", ".")
    plain = re.sub(r"[^A-Za-z0-9_.]+", "-", name)[:_LONGEST_NAME].strip("-.")
    # The hash also keeps test[A] and test[a] apart where file names ignore case.
    ending = "" if plain == name else f"-{sha256(name.encode(errors='replace'))[:8]}"
    return (fixture_folder(folder, file) / f"{plain}{ending}.json").as_posix()
