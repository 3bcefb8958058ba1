"""Negates each condition in fixtures_app/rule/ in turn, and lists those that no test here notices.

Run it with `python -m tests.app.rule.negate`.
"""

import ast
import importlib
import os
import resource
import signal
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RULE = HERE.parents[2] / "fixtures_app" / "rule"


def conditions(tree):
    found = {}
    for node in ast.walk(tree):
        match node:
            case ast.If() | ast.IfExp() | ast.While():
                parts = [node.test]
            case ast.comprehension():
                parts = node.ifs
            case ast.BoolOp():
                parts = [each for each in node.values if not isinstance(each, ast.Constant)]
            case ast.Compare() | ast.UnaryOp(op=ast.Not()):
                parts = [node]
            case _:
                parts = []
        found |= dict.fromkeys(parts)
    return list(found)


def negated(file, number):
    tree = ast.parse(file.read_text())
    chosen = conditions(tree)[number]

    class Negate(ast.NodeTransformer):
        def visit(self, node):
            return ast.UnaryOp(ast.Not(), node) if node is chosen else self.generic_visit(node)

    return compile(ast.fix_missing_locations(Negate().visit(tree)), file, "exec")


def passes(module=None, code=None):
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    # A negated loop may never end.
    signal.alarm(10)
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if module:
        exec(code, vars(importlib.import_module(f"fixtures_app.rule.{module}")))
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = ["-x", "--noconftest", "-c", os.devnull, "-p", "no:cacheprovider"]
    os._exit(pytest.main([str(HERE), *options]))


if __name__ == "__main__":
    assert passes(), "the tests fail as it is"
    tried, missed = 0, 0
    for file in sorted(RULE.glob("*.py")):
        for number, node in enumerate(conditions(ast.parse(file.read_text()))):
            tried += 1
            if passes(file.stem, negated(file, number)):
                missed += 1
                print(f"{file.name}:{node.lineno}: {ast.unparse(node)}", flush=True)
    print(f"{tried - missed} of {tried} negations fail a test")
    sys.exit(bool(missed))
