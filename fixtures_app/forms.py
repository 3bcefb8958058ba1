import re
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from django import forms
from django.utils.text import slugify

from fixtures_app.audit_log import ACTIONS
from fixtures_app.integrations import outbound, vault
from fixtures_app.models import Integration, Invitation, Membership, Project

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
else:
    ModelForm = forms.ModelForm

Kind = Integration.Kind
_PUBLIC_APIS = {Kind.GITHUB: "https://api.github.com", Kind.GITLAB: "https://gitlab.com/api/v4"}


class NewProjectForm(ModelForm):
    class Meta:
        model = Project
        fields = ["name"]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        self.instance.slug = slugify(name.replace("/", " "), allow_unicode=True)[:100]
        if not self.instance.slug:
            raise forms.ValidationError("The name needs a letter or a digit.")
        if Project.objects.filter(slug=self.instance.slug).exists():
            raise forms.ValidationError(f"A project called {self.instance.slug} exists already.")
        return name


class ProjectForm(ModelForm):
    class Meta:
        model = Project
        fields = ["name", "default_branch", "forbid_self_approval"]


class InvitationForm(ModelForm):
    class Meta:
        model = Invitation
        fields = ["note", "role"]


class MembershipForm(ModelForm):
    class Meta:
        model = Membership
        fields = ["role", "ci_name"]


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100)
    kind = forms.ChoiceField()
    days = forms.IntegerField(
        label="Expires after days",
        required=False,
        min_value=1,
        max_value=3650,
        help_text="Leave it empty for never.",
    )

    def __init__(self, data: Any = None, *, may_upload: bool) -> None:
        super().__init__(data)
        kinds = [
            ("upload", "Upload: for CI"),
            ("personal", "Personal: read-only, for status and pull"),
        ]
        self.fields["kind"] = forms.ChoiceField(choices=kinds if may_upload else kinds[1:])


class IntegrationForm(forms.Form):
    kind = forms.ChoiceField(choices=Kind.choices)
    repository = forms.CharField(
        max_length=200, required=False, help_text="GitHub and GitLab: owner/name."
    )
    url = forms.CharField(
        label="Address",
        max_length=1000,
        required=False,
        help_text=(
            "The webhook's URL. For GitHub Enterprise or your own GitLab, the API's: "
            "https://HOST/api/v3 or /api/v4."
        ),
    )
    secret = forms.RegexField(
        r"^[!-~]+$",
        label="Token or signing secret",
        max_length=1000,
        required=False,
        strip=True,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text=(
            "Stored encrypted and never shown again. "
            "To replace it, add the same repository again. Slack needs none."
        ),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        kind = Kind(data["kind"])
        data["url"] = data["url"] or _PUBLIC_APIS.get(kind, "")
        if kind in _PUBLIC_APIS:
            data["url"] = data["url"].rstrip("/")
            if not re.fullmatch(r"[\w-][\w.-]*(/\.?[\w-][\w.-]*)+", data["repository"], re.ASCII):
                self.add_error("repository", "Give it as owner/name.")
        if kind != Kind.SLACK and not data["secret"]:
            self.add_error("secret", "This kind needs a token or a secret.")
        try:
            outbound.check_spelling(data["url"])
        except outbound.DeliveryError as error:
            self.add_error("url", str(error))
        return data

    def save(self, project: Project, site: str) -> Integration:
        data = self.cleaned_data
        is_forge = data["kind"] in _PUBLIC_APIS
        label = data["repository"] if is_forge else urlsplit(data["url"]).hostname
        facts = {"sealed": vault.seal(data["url"], data["secret"]), "site_url": site}
        if is_forge:
            # The same row, so that its comments and issues are edited rather than doubled.
            return project.integrations.update_or_create(
                kind=data["kind"], label=label, defaults=facts
            )[0]
        return project.integrations.create(kind=data["kind"], label=label, **facts)


class EraseForm(forms.Form):
    reason = forms.CharField(
        max_length=500, help_text="For the audit log. Do not paste the secret."
    )


class AuditFilterForm(forms.Form):
    q = forms.CharField(label="Path or text", required=False)
    user = forms.CharField(required=False)
    action = forms.ChoiceField(
        choices=[("", "any"), *((each, each) for each in ACTIONS)], required=False
    )
    since = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}))
