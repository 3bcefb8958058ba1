import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from promptreview import formats
from promptreview.compare.fixtures import lanes_of
from promptreview.recording.record.scrubbing import Scrubber
from tests.support.builders import SECRET

ECHO = "@record\ndef build(value):\n    return repr(value)\n"


def documents(product):
    return [formats.read(file.read_bytes()) for file in product.files]


def test_nothing_is_recorded_unless_it_is_switched_on(product, monkeypatch):
    monkeypatch.delenv("PROMPTREVIEW_RECORD")
    assert product.load(ECHO).build(1) == "1"
    assert product.files == []


def test_functions_methods_coroutines_and_generators_are_recorded_and_replayed(product):
    module = product.load("""
        class Bot:
            def __init__(self, tone): self.tone, self.client = tone, object()
            @record(ignore=["self.client"])
            def method(self, x): return lane("tone", self.tone) + x
            @classmethod
            @record
            def on_class(cls, x): return cls.__name__ + x
            @record
            @staticmethod
            def static(x): return x
        @record
        async def coroutine(x, *more, **named): return lane("x", x) + str((more, named))
        @record
        def generator(x):
            yield lane("x", x)
            yield "!"
        @record
        async def async_generator(x):
            yield {"role": "user", "content": lane("x", x)}
    """)

    async def use():
        return [
            await module.coroutine("c", 1, k=2),
            *[item["content"] async for item in module.async_generator("e")],
        ]

    results = [
        module.Bot("dry ").method("a"),
        module.Bot.on_class("b"),
        module.Bot.static("s"),
        *asyncio.run(use()),
        *module.generator("d"),
    ]
    assert results == ["dry a", "Botb", "s", "c((1,), {'k': 2})", "e", "d", "!"]
    assert product.verdicts() == ["matched"] * 6
    assert sorted(name for each in documents(product) for name in lanes_of(each)) == [
        "tone",
        "x",
        "x",
        "x",
    ]


def test_a_generator_still_takes_send_throw_and_close(product):
    module = product.load("""
        log = []
        @record
        def build():
            try:
                log.append((yield "a"))
                yield "b"
            except KeyError:
                yield "caught"
            finally:
                log.append("closed")
    """)
    generator = module.build()
    assert [next(generator), generator.send("sent"), generator.throw(KeyError())] == [
        "a",
        "b",
        "caught",
    ]
    generator.close()
    assert module.log == ["sent", "closed"]
    assert product.files == []


VALUES = """
    import collections, dataclasses, datetime, decimal, enum, pathlib
    import typing, uuid, zoneinfo, pydantic
    class Colour(enum.Enum):
        RED = 1
    @dataclasses.dataclass(frozen=True, slots=True)
    class Point:
        colour: Colour
    class User(pydantic.BaseModel):
        name: str = pydantic.Field(alias="n")
        age: int = 3
    class Pair(typing.NamedTuple):
        left: int
    VALUES = [
        Point(Colour.RED), User(n="x"), Pair(1), datetime.date(2026, 1, 2),
        datetime.timedelta(1, 2), b"text", 1.0, float("inf"),
        datetime.datetime(2026, 1, 2, tzinfo=datetime.UTC), pathlib.Path("a/b"), b"\\xff\\0",
        {1, 2}, frozenset("a"), (1, (2,)), {(1, 2): "k"}, {"$text": ["x"]}, {"b": 1, "a": 2},
        decimal.Decimal("1.10"), uuid.UUID(int=1), collections.OrderedDict(a=1),
        collections.defaultdict(list, a=[1]), collections.deque([1], 3),
        "lone \\ud83d", "a\\r\\nb\\n",
    ]
    received = []
    @record
    def build(value):
        received.append(value)
        return repr(value)
"""


def test_values_come_back_as_what_they_were(product):
    module = product.load(VALUES)
    module.build(module.VALUES)
    assert product.verdicts() == ["matched"]
    replayed = module.received[-1]
    assert replayed is not module.VALUES
    assert replayed == module.VALUES
    assert list(map(type, replayed)) == list(map(type, module.VALUES))


def test_what_cannot_come_back_is_refused_with_its_name_and_the_call_goes_on(product, caplog):
    lock = threading.Lock()
    assert product.load(ECHO).build({"deep": lock}) == repr({"deep": lock})
    assert product.files == []
    assert "value['deep'] is a lock, which cannot be recorded" in caplog.text
    assert 'ignore=["value"]' in caplog.text
    assert "promptreview.given(name, function)" in caplog.text
    assert "`capture = true`" in caplog.text


def test_a_folder_that_cannot_be_written_does_not_break_the_call(product, caplog):
    (product.root / "fixtures").write_text("a file is in the way")
    assert product.load(ECHO).build(1) == "1"
    assert "was not recorded" in caplog.text


def test_each_distinct_turn_is_one_stable_file_up_to_the_cap(product):
    module = product.load(ECHO, "max_recordings = 3")
    module.build(1)
    first = product.files[0].read_bytes()
    module.build(value=1)
    assert [file.read_bytes() for file in product.files] == [first]
    for value in range(10):
        module.build(value)
    assert len(product.files) == 3


def test_threads_and_tasks_keep_their_lanes_apart(product):
    module = product.load("""
        import asyncio, time
        @record
        def threaded(n):
            text = lane(f"lane {n}", f"text {n}")
            time.sleep(0.002)
            return text
        @record
        async def tasked(n):
            text = lane(f"lane {n}", f"text {n}")
            await asyncio.sleep(0)
            return text
    """)

    async def together():
        await asyncio.gather(*map(module.tasked, range(10)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(module.threaded, [*range(10)] * 3))
    asyncio.run(together())
    assert [list(lanes_of(each)) for each in documents(product)] == [
        [f"lane {each.input['n']}"] for each in documents(product)
    ]
    assert len(product.files) == 20


def test_processes_share_one_folder_and_one_cap(repository):
    script = (
        "import multiprocessing, app\nif __name__ == '__main__':\n"
        "    multiprocessing.Pool(4).map(app.build, [*range(40)] * 2, 1)"
    )
    repository.write(
        {
            "app.py": "from promptreview import record\n" + ECHO,
            "go.py": script,
            "promptreview.toml": 'builders = ["app"]\nmax_recordings = 25',
        }
    )
    assert repository.python("go.py", PROMPTREVIEW_RECORD="1").returncode == 0
    assert "25 of 25 matched" in repository.promptreview("replay").stdout


def test_lanes_are_found_when_nested_repeated_stripped_or_lost(product):
    module = product.load("""
        @record
        def build():
            lane("dropped", "over budget")
            inner = lane("inner", "is")
            parts = [lane("outer", f"This {inner} it"), lane("one", "same"), lane("two", "same")]
            return " | ".join([*parts, lane("padded", " x ").strip()])
    """)
    module.build()
    (document,) = documents(product)
    assert [(span.lane, span.text) for span in document.outputs["output"].spans if span.lane] == [
        ("outer", "This "),
        ("inner", "is"),
        ("outer", " it"),
        ("one", "same"),
        ("two", "same"),
        ("padded", "x"),
    ]
    assert lanes_of(document)["dropped"] == 11


def test_a_secret_never_reaches_the_disk(product):
    module = product.load(
        "@record\ndef build(note, blob, api_key):\n"
        "    return lane('a', note[:20]) + note[20:] + api_key"
    )
    module.build(f"use this {SECRET}", SECRET.encode(), "9f3Kx7Qm2Lp8Zr4Tn6Vb1Wd5")
    stored = product.files[0].read_text()
    assert SECRET[8:20] not in stored
    assert "9f3Kx7" not in stored
    assert json.loads(stored)["input"]["note"] == "use this <SECRET>"


@pytest.mark.parametrize(
    ("root", "home", "text", "expected"),
    [
        (
            "/home/me/app",
            "/home/me",
            "/home/me/app/a.md, /home/me/.rc",
            "<PROJECT_ROOT>/a.md, <HOME>/.rc",
        ),
        (
            "/app",
            "/root",
            "/apple https://x.test/app /usr/app /app.",
            "/apple https://x.test/app /usr/app <PROJECT_ROOT>.",
        ),
        ("/srv/my app", "/", "file:///srv/my%20app/a", "file://<PROJECT_ROOT>/a"),
        (
            r"C:\Users\Me\app",
            r"C:\Users\Me",
            r"c:\users\me\app\x\a.md C:/Users/Me/b",
            "<PROJECT_ROOT>/x/a.md <HOME>/b",
        ),
        (r"C:\Users\Me\app", "", r'"C:\\Users\\Me\\app\\a.md" a\b', r'"<PROJECT_ROOT>/a.md" a\b'),
    ],
)
def test_the_root_and_the_home_are_scrubbed_and_no_other_byte(root, home, text, expected):
    assert Scrubber(root, home).clean(text) == expected


def test_the_recorder_works_where_a_test_has_replaced_the_environment(repository):
    program = """
from unittest import mock
with mock.patch("os.environ", {}):
    import promptreview
    print(promptreview.record(lambda: "built")())
"""
    assert repository.python("-c", program).stdout == "built\n"


def test_the_switch_is_read_from_a_replaced_environment(product, monkeypatch):
    module = product.load(ECHO)
    monkeypatch.setattr("os.environ", {})
    module.build(1)
    assert product.files == []
