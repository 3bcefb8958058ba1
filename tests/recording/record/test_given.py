import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import promptreview
from tests.support.builders import SECRET, compared

HEADER = """
import asyncio, contextvars, threading, time
from concurrent.futures import ThreadPoolExecutor
from promptreview import agiven, given
"""
ORDERS = """
WORLD, TEXT = ["kettle"], "Orders: "
@record
def build(user):
    return TEXT + str(given("orders", lambda: WORLD))
"""


@pytest.fixture
def load(product):
    return lambda source: product.load(HEADER + source)


def state(file):
    return json.loads(file.read_text()).get("state")


def test_outside_a_recording_it_only_calls_the_function():
    async def fetch():
        return "awaited"

    assert promptreview.given("a", lambda: "called") == "called"
    assert asyncio.run(promptreview.agiven("a", fetch)) == "awaited"


def test_replay_returns_the_kept_result_without_calling_the_function(product, load):
    module = load(ORDERS)
    assert module.build(1) == "Orders: ['kettle']"
    del module.WORLD
    assert product.verdicts() == ["matched"]


def test_an_update_keeps_the_given_values(product, load):
    module = load(ORDERS)
    module.build(1)
    module.TEXT, module.WORLD = "Bought: ", ["toaster"]
    assert product.verdicts() == ["differed"]
    product.replay(update=True)
    assert product.verdicts() == ["matched"]
    assert state(product.files[0]) == {"given(orders)": [["kettle"]]}


def test_another_result_is_another_turn_and_a_finding(product, load):
    module = load(ORDERS)
    for module.WORLD in (["kettle"], ["toaster"], ["kettle"]):
        module.build(1)
    old, new = (file.read_bytes() for file in product.files)
    assert compared(old, new).findings[0].where == "state.given(orders)[0][0]"


def test_one_name_gives_its_results_in_order_and_as_they_were_returned(product, load):
    load("""
ROWS = [[1], [2]]
@record
def build():
    first, second = given("row", ROWS.pop), given("row", ROWS.pop)
    first.append("changed")
    return str([first, second])
""").build()
    assert state(product.files[0]) == {"given(row)": [[2], [1]]}
    assert product.verdicts() == ["matched"]


def test_a_nested_builder_s_values_are_kept_in_both_recordings(product, load):
    module = load(ORDERS + "@record\ndef outer():\n    return build(1) + given('tone', str)")
    module.outer()
    del module.WORLD
    assert product.verdicts() == ["matched", "matched"]


def test_marks_inside_the_function_do_not_count_for_the_builder(product, load):
    load(
        ORDERS + "@record\ndef outer():\n    return given('all', lambda: lane('x', build(1)))"
    ).outer()
    assert state(product.files[1]) == {"given(all)": ["Orders: ['kettle']"]}
    assert product.verdicts() == ["matched", "matched"]


def test_a_generator_s_values_are_kept(product, load):
    list(load("@record\ndef build():\n    yield 'a'\n    yield str(given('n', time.time))").build())
    assert product.verdicts() == ["matched"]


GATHERED = """
async def fetch(n):
    await asyncio.sleep((3 - n) / 200)
    return n
async def twice(n, name):
    return [await agiven(name, lambda: fetch(n)), await agiven(name, lambda: fetch(-n))]
@record
async def once_each():
    return str(await asyncio.gather(*(agiven("doc", lambda n=n: fetch(n)) for n in range(3))))
@record
async def twice_each(name):
    return str(await asyncio.gather(*(twice(n, name.format(n)) for n in range(3))))
@record
async def impatient():
    try:
        return await asyncio.wait_for(agiven("slow", asyncio.Event().wait), 0.01)
    except TimeoutError:
        return "no answer"
"""


def test_gathered_coroutines_each_get_their_own_result(product, load):
    module = load(GATHERED)
    asyncio.run(module.once_each())
    asyncio.run(module.twice_each("doc {}"))
    del module.fetch
    assert product.verdicts() == ["matched", "matched"]


def test_a_name_that_tasks_race_for_is_refused(product, load, caplog):
    asyncio.run(load(GATHERED).twice_each("doc"))
    assert product.files == []
    assert "Give each its own name" in caplog.text


def test_a_cancelled_function_is_refused(product, load, caplog):
    assert asyncio.run(load(GATHERED).impatient()) == "no answer"
    assert product.files == []
    assert "given('slow') was cancelled" in caplog.text


THREADED = """
WORLD, wait = "ab", lambda: None
def read(n):
    return given(f"row {n}", lambda: WORLD[n])
@record
def build(n, copied=False):
    run = contextvars.copy_context().run if copied else lambda function, n: function(n)
    wait()
    with ThreadPoolExecutor() as pool:
        text = pool.submit(run, read, n).result()
    wait()
    return text
"""


def test_a_thread_that_the_builder_starts_is_recorded_and_replayed(product, load):
    module = load(THREADED)
    module.build(1)
    del module.WORLD
    assert product.verdicts() == ["matched"]


@pytest.mark.parametrize(("copied", "verdicts"), [(True, ["matched"] * 2), (False, [])])
def test_beside_another_call_a_thread_needs_the_context(product, load, caplog, copied, verdicts):
    module = load(THREADED)
    module.wait = threading.Barrier(2, timeout=30).wait
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(module.build, (0, 1), [copied] * 2)) == ["a", "b"]
    module.wait = lambda: None
    assert product.verdicts() == verdicts
    assert ("copy_context()" in caplog.text) is not copied


@pytest.mark.parametrize(
    "failing", ["{}['key']", "open('absent.txt')", "throw(Busy(threading.Lock(), 3))"]
)
def test_an_error_that_the_builder_handles_is_raised_again_on_replay(product, load, failing):
    module = load(f"""
class Busy(Exception):
    def __init__(self, lock, seconds):
        super().__init__("busy", lock)
        self.lock, self.seconds = lock, seconds
def throw(error):
    raise error
def read():
    return {failing}
@record
def build():
    try:
        return given("row", read)
    except (KeyError, FileNotFoundError, Busy) as error:
        return f"{{error}}, {{getattr(error, 'seconds', None)}}"
""")
    module.build()
    module.read = str
    assert product.verdicts() == ["matched"]


def test_an_error_that_the_builder_does_not_handle_reaches_the_caller(product, load):
    with pytest.raises(ZeroDivisionError):
        load("@record\ndef build():\n    return given('n', lambda: 1 / 0)").build()
    assert product.files == []


def test_a_lazy_result_is_refused_and_left_unread(product, load, caplog):
    module = load(
        "@record\ndef build():\n    return ''.join(given('rows', lambda: (c for c in 'ab')))"
    )
    assert module.build() == "ab"
    assert product.files == []
    assert "given(rows) is a generator, which cannot be recorded" in caplog.text
    assert "list(…) of a generator" in caplog.text


CHANGING = """
NAMES = ["a"]
@record
def build():
    for name in NAMES:
        try:
            given(name, lambda: name)
        except BaseException:
            pass
    return "text"
"""


@pytest.mark.parametrize(
    ("names", "lack"), [("ab", "no result for given('b')"), ("aa", "only 1 result for given('a')")]
)
def test_a_result_that_the_recording_lacks_is_an_error_whatever_is_caught(
    product, load, names, lack
):
    module = load(CHANGING)
    module.build()
    module.NAMES = names
    (outcome,) = product.replay()
    assert outcome.verdict == "error"
    assert lack in outcome.reason


def test_recording_the_turn_again_mends_its_fixture_in_place(product, load, new_process):
    module = load(CHANGING)
    module.build()
    module.NAMES = "ab"
    new_process()
    module.build()
    assert product.verdicts() == ["matched"]


def test_a_given_that_is_no_longer_used_neither_fails_nor_duplicates(product, load):
    module = load(CHANGING)
    module.build()
    module.NAMES = []
    module.build()
    assert product.verdicts() == ["matched"]


def test_a_secret_in_a_result_never_reaches_the_disk(product, load):
    password = "9f3Kx7Qm2Lp8Zr4Tn6Vb1Wd5"
    load(f"""
@record
def build(note):
    early = given("early", lambda: "use {password}")
    row = given("row", lambda: {{"password": "{password}", "text": "{SECRET}"}})
    return note + early + str(row)
""").build(f"is {password} ")
    stored = product.files[0].read_text()
    assert password not in stored
    assert SECRET not in stored
    assert product.verdicts() == ["matched"]
