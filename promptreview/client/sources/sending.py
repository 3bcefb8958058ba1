"""What an upload says about the prompt text in the source."""

from dataclasses import asdict, replace
from functools import cached_property
from typing import Any

from promptreview.client.ancestry import Ancestry
from promptreview.client.ci import Context
from promptreview.client.manifest import Manifest
from promptreview.client.sources.prompt_text import Checkout
from promptreview.client.tree_files import InGit, InMemory, Tree
from promptreview.sources.outcome import MOST_UNPINNED, SourceCheck


class SourceReport:
    def __init__(self, manifest: Manifest, context: Context) -> None:
        self._git, self._context, settings = manifest.git, context, manifest.workspace.settings
        self._is_wanted = settings.check_source and context.event != "schedule"
        # A candidate comes after the committed content, and stands in for it.
        fixtures: Tree = {
            each.path: InMemory(each.source)
            if isinstance(each.source, bytes)
            else InGit(self._git, each.source)
            for each in manifest.contents
        }
        local = context.event == "local" and self._git.revision == "HEAD"
        self._checkout = Checkout(self._git, settings, fixtures, local=local)
        self.check = SourceCheck()

    def since_the_likely_base(self, ancestry: Ancestry) -> dict[str, Any]:
        """The server says so if it has another base."""
        if not self._is_wanted:
            return {}
        context = self._context
        base = ancestry.commits[0] if context.is_on_target and ancestry.commits else ancestry.start
        return self.since(context.commit if base == self._git.revision else base)

    def since(self, base: str) -> dict[str, Any]:
        self.check = self._checkout.check(base)
        fields = {"source": asdict(self.check) | {"base": base}}
        return fields | (self.coverage if self._checkout.may_cover_otherwise else {})

    @cached_property
    def coverage(self) -> dict[str, Any]:
        """It reads every fixture, which is too slow for a pull request."""
        is_wanted = self._is_wanted and (
            self._context.is_on_target or self._context.event == "local"
        )
        if not (is_wanted and (found := self._checkout.coverage())):
            return {}
        return {"prompt_coverage": asdict(replace(found, unpinned=found.unpinned[:MOST_UNPINNED]))}
