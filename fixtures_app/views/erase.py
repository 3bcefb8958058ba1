"""Erasing a secret: name it, see where it is, confirm."""

from collections import Counter

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from fixtures_app.models import Role
from fixtures_app.operations import erasing
from fixtures_app.operations.secret_search import Search
from fixtures_app.operations.secret_text import BLANK, SHORTEST, Secret
from fixtures_app.review.decisions import RefusedError
from fixtures_app.views.access import READ, WRITE, ProjectRequest, member
from promptreview.wording import count

# Fewer than the fields that Django takes in one form.
_MOST_LISTED = 500


class SearchForm(forms.Form):
    text = forms.CharField(
        label="The secret",
        min_length=SHORTEST,
        max_length=5000,
        widget=forms.Textarea(attrs={"rows": 2, "autocomplete": "off", "spellcheck": "false"}),
        help_text="Exactly as it reads. It is only searched for, and is not stored.",
    )

    def clean_text(self) -> str:
        text: str = self.cleaned_data["text"].replace("\r\n", "\n")
        if text in BLANK:
            raise forms.ValidationError("That is what stands where a secret was erased.")
        return text


class ConfirmForm(forms.Form):
    text = forms.CharField(widget=forms.HiddenInput)
    places = forms.CharField(widget=forms.HiddenInput)
    reason = forms.CharField(max_length=500, help_text="For the log.")


@sensitive_post_parameters()
@never_cache
@member(Role.ADMIN, (*READ, *WRITE))
def erase(request: ProjectRequest) -> HttpResponse:
    project, search = request.project, SearchForm(request.POST or None)
    if not search.is_valid():
        return render(request, "settings/erase.html", {"search": search})
    secret, answer = Secret(search.cleaned_data["text"]), ConfirmForm(request.POST)
    if answer.is_valid():
        shown, reason = answer.cleaned_data["places"], answer.cleaned_data["reason"]
        ticked = set(request.POST.getlist("also"))
        try:
            erased = erasing.erase(project, request.user, secret, shown, ticked, reason)
        except RefusedError as error:
            messages.error(request, str(error))
        else:
            done = f"Erased in {count(erased, 'place')}."
            messages.success(request, f"{done} Revoke it too: git and older backups still have it.")
            return redirect("audit", project.slug)
    elif "places" in request.POST:
        messages.error(request, "Say why, in at most 500 characters. Nothing was erased.")
    places = Search(project, secret).run()
    initial = {"text": secret.text, "places": places.key, "reason": request.POST.get("reason")}
    versions = Counter(path for paths in places.contents.values() for path in paths or [""])
    # A piece of the password matters more than the host's name.
    partial = sorted(places.partial.items(), key=lambda each: not secret.is_telling(each[0].found))
    context = {
        "search": search,
        "places": places,
        "credentials": secret.credentials,
        "whole": list(places.whole.items())[:_MOST_LISTED],
        "partial": partial[:_MOST_LISTED],
        "versions": sorted(versions.items()),
        "form": ConfirmForm(initial=initial, auto_id="confirm_%s"),
    }
    return render(request, "settings/erase.html", context)
