"""What an upload says about the prompt text in the source."""

from dataclasses import asdict, replace
from typing import Any

from promptreview.client.ancestry import merge_base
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

    def since_the_likely_base(self, ancestors: list[str]) -> dict[str, Any]:
        """The server says so if it has another base. Coverage is too slow for a pull request."""
        if not self._is_wanted:
            return {}
        context = self._context
        is_on_target = context.event == "push" and context.branch == context.target_branch
        base = ancestors[0] if is_on_target and ancestors else merge_base(self._git, context)
        fields = self.since(context.commit if base == self._git.revision else base)
        if (is_on_target or context.event == "local") and (found := self._checkout.coverage()):
            fields["prompt_coverage"] = asdict(
                replace(found, unpinned=found.unpinned[:MOST_UNPINNED])
            )
        return fields

    def since(self, base: str) -> dict[str, Any]:
        self.check = self._checkout.check(base)
        return {"source": asdict(self.check) | {"base": base}}
