"""`upload` and `diff` as whole processes, on the corpus at one and at ten times its size."""

import random
import re
import shutil
import statistics
import sys
import time
import zlib
from collections.abc import Generator, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks import corpus
from benchmarks.measuring import COMMAND, Finished, Row, process
from benchmarks.site import Site, serving

_LOAD_YAML = (
    "import pathlib, yaml\nfor file in pathlib.Path('cassettes').rglob('*.yaml'): "
    "yaml.load(file.read_bytes(), yaml.CSafeLoader)"
)
_REPEATS = 7
# The check of prompt text does not read vendored code.
_UNCHECKED = "vendor/app.py"


def run(folder: Path, scales: list[int]) -> Iterator[Row]:
    smallest: dict[str, float] = {}
    for scale in scales:
        _write_corpus(folder / "repository", scale)
        repository = _Repository(folder / "repository")
        with serving(folder / "data") as repository.site:
            times = yield from _at_scale(repository, scale)
        smallest = smallest or times
        for work, seconds in times.items() if scale != scales[0] else ():
            yield Row(
                f"{work}, {scale} times the corpus",
                seconds,
                "the smaller corpus",
                smallest[work],
                1.1 * scale / scales[0],
            )
        for each in folder.iterdir():
            shutil.rmtree(each)


def first_uploads(folder: Path, cassettes: Path | None) -> Iterator[Row]:
    """Of the corpus, or of the cassettes in a folder. Each goes to a new server."""
    root, uploads, loads = folder / "repository", [], []
    if cassettes:
        shutil.copytree(cassettes, root / "cassettes")
    else:
        _write_corpus(root, 1)
    repository = _Repository(root)
    for repeat in range(5):
        with serving(folder / f"data{repeat}") as repository.site:
            uploads.append(repository.push().seconds)
        loads.append(_loading(root))
    work = f"first upload of {len(repository.files):,} cassettes"
    yield Row(work, statistics.median(uploads), "the C loader", statistics.median(loads))


def _write_corpus(root: Path, scale: int) -> None:
    """In another process: a child's peak memory starts from its parent's, which must stay small."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        pool.submit(corpus.write, root, scale).result()


def _loading(root: Path) -> float:
    return process([sys.executable, "-c", _LOAD_YAML], root).seconds


class _Repository:
    site: Site

    def __init__(self, root: Path) -> None:
        self.root, self.peak = root, 0.0
        self.files = sorted(root.rglob("*.yaml"), key=lambda file: file.stat().st_size)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "core.compression", "1")
        self.git("config", "gc.auto", "0")
        time.sleep(1)  # Or git distrusts the times of the newest files, and hashes them every time.
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "first")
        self.git("repack", "-adq", "--window=0")  # As in a clone.

    def git(self, *arguments: str) -> None:
        process(["git", *arguments], self.root)

    def push(self) -> Finished:
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", "change")
        done = process([*COMMAND, "upload"], self.root, self.site.variables, allowed=(0, 1))
        self.peak = max(self.peak, done.megabytes)
        return done

    def propose(self, branch: str, sources: dict[str, str]) -> Finished:
        """A branch that changes 20 cassettes, and these source files."""
        self.git("switch", "--quiet", "--create", branch)
        for name, text in sources.items():
            (self.root / name).write_text(text)
        middle = len(self.files) // 2
        for file in self.files[middle - 10 : middle + 10]:
            corpus.edit(file, branch)
        done = self.push()
        self.git("switch", "--quiet", "main")
        return done


def _module(word: str) -> str:
    """1,700 lines of code, a prompt and an error message."""
    return Path(corpus.__file__).read_text() * 12 + (
        f"PROMPT = 'RULE-0 {word} answer in the language of the question.'\n"
        f"ERROR = 'The upstream service {word} did not answer in the time allowed.'\n"
    )


def _link(done: Finished) -> str:
    return str(re.findall(r"Review: (\S+)", done.output)[0])


def _at_scale(repository: _Repository, scale: int) -> Generator[Row, None, dict[str, float]]:
    site, files, root = repository.site, repository.files, repository.root
    size = f"{len(files):,} files, {sum(file.stat().st_size for file in files) / 1e6:,.0f} MB"
    first = repository.push()
    site.accept_baseline(_link(first))
    site.wait_until_read()
    (root / _UNCHECKED).parent.mkdir()
    for name in ("app.py", _UNCHECKED):
        (root / name).write_text(_module("first"))
    site.approve_edits(_link(repository.push()))
    repository.push()  # It stores the report that all unchanged uploads share.
    unchanged, changed, hashing, rows = [], [], [], 0
    for repeat in range(_REPEATS):
        before = site.rows()
        unchanged.append(repository.push().seconds)
        rows, sent = max(rows, site.rows() - before), site.last_request_bytes()
        if scale == 1:
            hashing.append(process(["sha256sum", *files], root).seconds)
        changed.append(repository.propose(f"edit{repeat}", {}).seconds)
    times = {
        "first upload": first.seconds,
        "unchanged upload": statistics.median(unchanged),
        "upload of 20 changes": statistics.median(changed),
    }
    yield Row(f"unchanged upload ({size}): rows stored", rows, "a run and its part", 2, unit="rows")
    if scale == 1:
        yield Row("unchanged upload: bytes sent", sent / 1000, "the limit", 200, unit="KB")
        yield Row(
            "unchanged upload",
            times["unchanged upload"],
            "`sha256sum`",
            statistics.median(hashing),
            0.4,
        )
        yield Row(
            "upload of 20 changes",
            times["upload of 20 changes"],
            "the unchanged upload",
            times["unchanged upload"],
            2,
        )
        yield from _source_check(repository)
        corpus.edit(files[0], "landed")
        landing = repository.push()
        site.approve_edits(_link(landing))
        loading = _loading(root)
        yield Row("a landing that measures coverage", landing.seconds, "the C loader", loading)
    diff = _diff_trees(repository)
    times["`diff` of two trees"] = diff.seconds
    if scale == 1:
        yield Row(
            "`diff` of two trees where all differ",
            diff.seconds,
            "the C loader on both trees",
            loading + _loading(root),
        )
        linting = process([*COMMAND, "lint"], root, allowed=(0, 1)).seconds
        yield Row("`lint`", linting, "that `diff`", diff.seconds)
    yield Row(
        f"client's memory ({size})",
        max(repository.peak, diff.megabytes),
        "the limit",
        300,
        unit="MB",
    )
    yield Row(f"server's memory ({size})", site.peak_megabytes(), "the limit", 300, unit="MB")
    if scale == 1:
        yield _storage(repository)
    return times


def _source_check(repository: _Repository) -> Iterator[Row]:
    edits = {"only code": f"{_module('first')}total = 1\n", "a prompt": _module("next")}
    for number, (name, source) in enumerate(edits.items()):
        times: dict[str, list[float]] = {"app.py": [], _UNCHECKED: []}
        for repeat in range(3 * _REPEATS):
            for path, own in times.items():
                own.append(repository.propose(f"{number}-{repeat}/{path}", {path: source}).seconds)
        checked, unchecked = map(statistics.median, times.values())
        yield Row(f"pull request that changes {name}", checked, "without the check", unchecked, 1.2)


def _diff_trees(repository: _Repository) -> Finished:
    other = repository.root.with_name("other")
    shutil.copytree(repository.root / "cassettes", other)
    for file in other.rglob("*.yaml"):
        corpus.edit(file, "changed")
    done = process([*COMMAND, "diff", "cassettes", other], repository.root, allowed=(1,))
    shutil.rmtree(other)
    return done._replace(output="")


def _storage(repository: _Repository) -> Row:
    chance, files = random.Random(2), repository.files
    (repository.root / "app.py").unlink()  # Or each run would measure coverage.
    with serving(repository.root.with_name("storage")) as site:
        repository.site = site
        site.accept_baseline(_link(repository.push()))
        distinct = sum(len(zlib.compress(file.read_bytes())) for file in files)
        for number in range(100):
            distinct += sum(
                len(zlib.compress(corpus.edit(file, f"run{number}")))
                for file in chance.sample(files, len(files) // 100)
            )
            site.approve_edits(_link(repository.push()))
        site.read_accepted()
        repository.push()  # SQLite cuts its write-ahead log back at the next write.
        return Row(
            "storage after 100 runs that change 1%",
            site.stored_megabytes(),
            "zlib of the distinct contents",
            distinct / 1e6,
            1.2,
            "MB",
        )
