"""Plays CI against the webhook, in process."""

import itertools

from django.forms import model_to_dict
from django.test import Client
from django.urls import reverse

from fixtures_app.background import new_files
from fixtures_app.ingest.schema import Upload
from fixtures_app.ingest.uploads import receive
from fixtures_app.models import Blob, Change, Integration, OwnerRule, Project, Run, Token
from fixtures_app.review import decisions
from fixtures_app.summaries import obligations
from tests.support.copied_rows import CopiedRows

_baselines = {}


class CI:
    """A `tree` maps paths to text. Commits are named by the tests, such as "m1"."""

    def __init__(self, project, reviewer):
        self.project, self.reviewer = project, reviewer
        self.token = Token.issue(project, "CI")
        self.client = Client(headers={"Authorization": f"Bearer {self.token}"})
        self.main = []
        self._numbers = itertools.count(1)

    def post(self, payload, route="runs"):
        return self.client.post(f"/api/v1/{route}", payload, content_type="application/json")

    def upload(self, tree, **facts):
        response = self.post(self._payload(tree, **facts))
        assert response.status_code == 200, response.content
        return response.json()

    def _payload(self, tree, *, candidates=None, verdicts=None, **facts):
        fixtures = {
            path: {"path": path, "committed": {"text": text}} for path, text in tree.items()
        }
        for path, text in (candidates or {}).items():
            fixtures.setdefault(path, {"path": path})["candidate"] = (
                {"deleted": True} if text is None else {"text": text}
            )
        for path, verdict in (verdicts or {}).items():
            fixtures[path]["replay"] = (
                verdict if isinstance(verdict, dict) else {"verdict": verdict}
            )
        return {"commit": f"c{next(self._numbers)}", "fixtures": list(fixtures.values())} | facts

    def land(self, tree, **facts):
        """A push to main."""
        return self.upload(tree, **self._next_on_main(), **facts)

    def _next_on_main(self):
        commit, ancestors = f"m{len(self.main) + 1}", self.main[::-1]
        self.main.append(commit)
        return {"commit": commit, "branch": "main", "ancestors": ancestors}

    def propose(self, tree, *, branch="topic", fork=None, **facts):
        """A push to a branch that left main at `fork`, by default its newest commit."""
        ancestors = self.main[: self.main.index(fork) + 1 if fork else None][::-1]
        return self.upload(tree, **{"branch": branch, "ancestors": ancestors} | facts)

    def nightly(self, tree, recorded, **facts):
        facts = {
            "commit": self.main[-1],
            "branch": "main",
            "event": "schedule",
            "ancestors": self.main[::-1],
        } | facts
        return self.upload(tree, candidates=recorded, **facts)

    def baseline(self, tree, **facts):
        """Many tests start from the same one. In a plain, empty project they get a copy."""
        payload = self._payload(tree, **self._next_on_main(), **facts)
        project = Project.objects.get(pk=self.project.pk)
        name = repr((payload, model_to_dict(project, exclude=["id", "created_at"])))
        if any(model.objects.exists() for model in (Blob, Integration, OwnerRule)):
            self._accept(project, payload)
        elif name in _baselines:
            _baselines[name].put_back(self.project, self.reviewer)
        else:
            _baselines[name] = CopiedRows(project, lambda: self._accept(project, payload))
        number = self.project.baseline_id
        return {
            "id": number,
            "url": "http://testserver" + reverse("run", args=[project.slug, number]),
        }

    def _accept(self, project, payload):
        """Not through the webhook: its answer takes time, and nobody would read it."""
        run = receive(project, Upload.model_validate(payload))
        while new_files.read_some(project.pk):
            pass
        decisions.accept_baseline(self.project, self.reviewer, run.pk, run.manifest)

    def again(self, run):
        return self.client.get(f"/api/v1/runs/{run['id']}").json()

    def gate(self, run):
        return Run.objects.with_gate().get(pk=run["id"]).gate.value

    def status(self, run):
        """What the forge would show."""
        return obligations.status_of(self.row(run))

    def row(self, run):
        return Run.objects.get(pk=run["id"])

    def changes(self, run):
        sets = Run.objects.values_list("own", "inherited").get(pk=run["id"])
        return list(Change.objects.filter(sets__in=sets).order_by("path", "candidate"))

    def change(self, run):
        (only,) = self.changes(run)
        return only

    def approve(self, run, user=None, note="handled"):
        return [
            decisions.approve(self.project, user or self.reviewer, each.pk, note)
            for each in self.changes(run)
        ]

    def reject(self, run, user=None, reason="wrong"):
        return decisions.reject(self.project, user or self.reviewer, self.change(run).pk, reason)

    def merge_approved(self, tree):
        self.approve(self.propose(tree))
        return self.land(tree)
