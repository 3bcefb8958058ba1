"""The `setup` setting: what has to run before the builders can be imported."""

from collections.abc import Sequence
from pkgutil import resolve_name

from promptreview.errors import PromptReviewError


def run_setup(names: Sequence[str]) -> None:
    for name in names:
        try:
            function = resolve_name(name.removesuffix("()"))
            if not callable(function):
                raise TypeError('it is no function. Write "package.module:function"')
            function()
        except (Exception, SystemExit) as error:
            raise PromptReviewError(f"cannot run {name}, named in `setup`: {error!r}") from error
