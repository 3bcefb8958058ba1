"""Settings → Owners."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from fixtures_app.models import AuditEvent, OwnerRule, Project, Role
from fixtures_app.people.owners import as_rule, reviewers_of, rules_of
from fixtures_app.review.consequences import apply_owners
from fixtures_app.rule.owners import Rule
from fixtures_app.summaries import overview
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from fixtures_app.views.forms import EditForm
from promptreview.errors import LimitError
from promptreview.paths import expand_braces
from promptreview.wording import count, some_of


class RuleForm(EditForm):
    class Meta:
        model = OwnerRule
        fields = ["name", "lanes", "paths", "members", "approvals"]
        widgets = {
            "lanes": forms.Textarea(attrs={"rows": 3}),
            "paths": forms.Textarea(attrs={"rows": 2}),
            "members": forms.CheckboxSelectMultiple,
        }

    def __init__(self, data: Any, rule: OwnerRule) -> None:
        super().__init__(data, instance=rule)
        self.fields["members"].queryset = reviewers_of(rule.project).order_by("username")  # type: ignore[attr-defined]
        self.fields["approvals"].required = False

    def clean_approvals(self) -> int:
        return 1 if self.cleaned_data["approvals"] is None else int(self.cleaned_data["approvals"])

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not self.errors and not (data["lanes"] or data["paths"]):
            raise forms.ValidationError("Give at least one lane or one path.")
        try:
            expand_braces(data.get("paths", "").splitlines())
        except LimitError as error:
            self.add_error("paths", str(error))
        return data


@member(Role.ADMIN, (*READ, *WRITE))
def owners(request: ProjectRequest, rule_id: int | None = None) -> HttpResponse:
    project = request.project
    rule = (
        get_object_or_404(project.owner_rules, pk=rule_id)
        if rule_id
        else OwnerRule(project=project)
    )
    form, before = RuleForm(request.POST or None, rule), _in_words(rule) if rule_id else ""
    if request.htmx and request.method in WRITE:
        form.is_valid()
        found = matches(project, as_rule(form.instance, set()))
        return render(request, "settings/owner_matches.html", {"matches": found})
    if (is_removed := bool(rule_id) and "remove" in request.POST) or form.is_valid():
        with project.locked():
            if is_removed:
                rule.delete()
            else:
                _save(form)
            after = "" if is_removed else _in_words(project.owner_rules.get(pk=rule.pk))
            AuditEvent.log(
                project, request.user, "owners", f"{before or 'new'} → {after or 'removed'}"
            )
            apply_owners(project)
        messages.success(
            request,
            "Removed the rule." if is_removed else "Saved. It applies to open runs at once.",
        )
        return redirect("owners", project.slug)
    rules = {each.id: each for each in rules_of(project)}
    stored = project.owner_rules.prefetch_related("members").order_by("name", "pk")
    context = {
        "form": form,
        "editing": rule if rule_id else None,
        "rules": [(each, rules[each.pk], matches(project, rules[each.pk])) for each in stored],
        "matches": matches(project, rules[rule_id]) if rule_id else None,
    }
    return render(request, "settings/owners.html", context)


def _save(form: RuleForm) -> None:
    rule, changed = form.instance, form.changed_data
    if rule.pk is None:
        form.save()
        return
    rule.save(update_fields=[name for name in changed if name != "members"])
    if "members" in changed:
        rule.members.set(form.cleaned_data["members"])


def _in_words(rule: OwnerRule) -> str:
    plain = as_rule(rule, set())
    names = ", ".join(rule.members.order_by("username").values_list("username", flat=True))
    owned = f"lanes {', '.join(plain.lanes) or 'any'}; paths {', '.join(plain.paths) or 'any'}"
    return f"{rule.name} ({owned}; {rule.approvals} of {names or 'nobody'})"


def matches(project: Project, rule: Rule) -> list[str] | None:
    """What it owns on the default branch, in words. None if it names nothing yet."""
    if not (rule.lanes or rule.paths):
        return None
    try:
        files = {
            it: content
            for it, content in overview.accepted(project).items()
            if rule.matches_path(it)
        }
    except LimitError:
        return []
    if not rule.lanes:
        head = overview.reference_run(project)
        measured = overview.prompt_coverage(head) if head else None
        source = (
            {it.path for it in measured[1].unpinned if rule.matches_path(it.path)}
            if measured
            else set()
        )
        found = (("fixture", sorted(files)), ("source file", sorted(source)))
        return [f"{count(len(paths), noun)}: {some_of(paths)}" for noun, paths in found if paths]
    readings = overview.readings_of(project, files, also="wordings")
    read = [readings[content] for content in files.values() if content in readings]
    lanes = Counter(name for each in read for name in each.wordings if rule.matches_lane(name))
    said = [f"{name}, in {count(number, 'fixture')}" for name, number in lanes.most_common(10)]
    return said + [f"{count(len(files) - len(read), 'fixture')} not read yet"] * (
        len(read) < len(files)
    )
