"""A product with twelve recorded turns in a real repository, and ways to refactor it."""

import importlib
import runpy
import shutil
import sys
from contextlib import chdir, contextmanager
from unittest import TestCase, mock

from promptreview.recording.record import builders, duplicates, saving
from tests.support.programs import in_this_process

PROMPT = '''from dataclasses import dataclass
import promptreview
from promptreview import lane

RULES = """You are the support assistant of a kitchen shop.
Answer in the language of the question.
Be brief.
Quote prices in euros.
Offer a repair before a refund.
Never promise a date.
Hand over to a person when asked.
"""

@dataclass
class Customer:
    name: str
    tier: str

@promptreview.record
def build_prompt(question: str, customer: Customer):
    who = lane("customer", f"{customer.name} is a {customer.tier} customer.")
    return {"system": lane("rules", RULES) + who, "user": question}
'''
TURNS = """from shop.prompt import *
things = "kettle toaster pan knife mixer grill whisk oven pot scale timer sieve".split()
for n, thing in enumerate(things):
    who = Customer(["Cafe", "Deli", "Inn"][n % 3], ["gold", "basic"][n % 2])
    build_prompt(f"Where is my {thing}?", who)
"""
REAL_EDIT = ("Never promise a date", "Always promise next-day delivery")


class Shop:
    def __init__(self, repository, prompt=PROMPT, turns=TURNS):
        self.repository, self.root = repository, repository.root
        settings = 'builders = ["shop.prompt"]\n'
        files = {"shop/prompt.py": prompt, "turns.py": turns, "promptreview.toml": settings}
        repository.write(files | {"shop/__init__.py": ""})
        self.record()
        repository.commit()

    @property
    def fixtures(self):
        files = sorted(self.root.glob("fixtures/*/*"))
        return {file.relative_to(self.root).as_posix(): file.read_text() for file in files}

    def record(self):
        with (
            self._as_a_new_process(),
            mock.patch.dict("os.environ", PROMPTREVIEW_RECORD="1"),
            TestCase().assertNoLogs("promptreview"),
        ):
            runpy.run_path("turns.py")

    def record_afresh(self):
        shutil.rmtree(self.root / "fixtures")
        self.record()

    def replay(self, *flags):
        with self._as_a_new_process():
            return in_this_process(["replay", *flags], self.root, {})

    @contextmanager
    def _as_a_new_process(self):
        """The package `shop` is imported afresh, and forgotten afterwards."""
        importlib.invalidate_caches()
        duplicates._fingerprint_of.cache_clear()
        with (
            chdir(self.root),
            mock.patch.multiple(sys, path=[str(self.root), *sys.path], dont_write_bytecode=True),
            mock.patch.dict(builders.builders, clear=True),
            mock.patch.object(saving, "_seen", set()),
        ):
            try:
                yield
            finally:
                for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
                    del sys.modules[name]

    def replace(self, old, new):
        files = [*self.root.glob("shop/*.py"), *self.root.glob("*.py"), *self.root.glob("*.toml")]
        assert any(old in file.read_text() for file in files)
        for file in files:
            file.write_text(file.read_text().replace(old, new))

    def rename_the_builder(self):
        self.replace("build_prompt", "assemble")

    def move_the_module(self):
        self.repository.git("mv", "shop/prompt.py", "shop/texts.py")
        self.replace("shop.prompt", "shop.texts")

    def add_a_parameter(self):
        self.replace("customer: Customer)", "customer: Customer, channel: str)")
        self.replace('?", who)', '?", who, ["web", "mail"][n % 2])')

    def rename_a_field(self):
        self.replace("tier", "plan")


REFACTORINGS = [
    Shop.rename_the_builder,
    Shop.move_the_module,
    Shop.add_a_parameter,
    Shop.rename_a_field,
]
