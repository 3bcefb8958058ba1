import re
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from django import forms
from django.utils.text import slugify

from fixtures_app.integrations import connecting, outbound
from fixtures_app.integrations.encryption import Credentials
from fixtures_app.integrations.forges import FORGES
from fixtures_app.integrations.kinds import TITLES
from fixtures_app.integrations.notices import NOTIFIERS
from fixtures_app.models import Integration, Invitation, Membership, Project
from fixtures_app.summaries.audit_log import ACTIONS

if TYPE_CHECKING:
    ModelForm = forms.ModelForm[Any]
else:
    ModelForm = forms.ModelForm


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


class EditForm(ModelForm):
    """Its `changed_data` is what its user changed, though the page may be older than the row."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for name, field in self.fields.items():
            was_shown = self.add_initial_prefix(name) in self.data
            field.show_hidden_initial = was_shown or not self.is_bound


class ProjectForm(EditForm):
    class Meta:
        model = Project
        fields = [
            "name",
            "default_branch",
            "long_lived_branches",
            "forbid_self_approval",
            "urgent_needs_two",
        ]


def _form_key() -> forms.UUIDField:
    """Tells a form that is sent twice from two forms."""
    widget = forms.HiddenInput(attrs={"autocomplete": "off"})
    return forms.UUIDField(required=False, initial=uuid4, widget=widget)


class InvitationForm(ModelForm):
    form_key = _form_key()

    class Meta:
        model = Invitation
        fields = ["note", "role"]


class MembershipForm(EditForm):
    class Meta:
        model = Membership
        fields = ["role", "ci_name"]


class TokenForm(forms.Form):
    form_key = _form_key()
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
    kind = forms.ChoiceField(choices=TITLES)
    repository = forms.CharField(
        max_length=200, required=False, help_text="For a forge: owner/name."
    )
    name = forms.CharField(
        max_length=100, required=False, help_text="For Slack or a webhook: what to call it here."
    )
    url = forms.CharField(
        label="Address",
        max_length=1000,
        required=False,
        help_text=(
            "The webhook's URL. For a forge of your own, the API's: https://HOST/api/v3 for "
            "GitHub Enterprise, /api/v4 for GitLab, /api/v1 for Gitea and Forgejo."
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
            "To replace it, add the same repository again; it keeps its address. Slack needs none."
        ),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        forge = FORGES.get(data["kind"])
        if forge:
            data["url"] = data["url"].rstrip("/")
            if not re.fullmatch(r"[\w-][\w.-]*(/\.?[\w-][\w.-]*)+", data["repository"], re.ASCII):
                self.add_error("repository", "Give it as owner/name.")
        if (forge or NOTIFIERS[data["kind"]].needs_secret) and not data["secret"]:
            self.add_error("secret", "This kind needs a token or a secret.")
        try:
            if data["url"] or not forge:
                outbound.parse_address(data["url"])
        except outbound.DeliveryError as error:
            self.add_error("url", str(error))
        return data

    def try_out(self, project: Project) -> list[str]:
        """As `connecting.try_out`, after filling in the address that was left out."""
        data = self.cleaned_data
        kind, repository = data["kind"], data["repository"]
        data["url"] = data["url"] or connecting.usual_address(project, kind, repository)
        return connecting.try_out(kind, repository, Credentials(data["url"], data["secret"]))

    def save(self, project: Project, site: str) -> Integration:
        kind, repository, name, url, secret = (
            self.cleaned_data[each] for each in ("kind", "repository", "name", "url", "secret")
        )
        if kind in FORGES:
            return connecting.connect(project, kind, repository, url, secret, site)
        return connecting.add_notifier(project, kind, name, Credentials(url, secret), site)


class AuditFilterForm(forms.Form):
    q = forms.CharField(label="Path or text", required=False)
    user = forms.CharField(required=False)
    action = forms.ChoiceField(
        choices=[("", "any"), *((each, each) for each in ACTIONS)], required=False
    )
    since = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}))
    until = forms.DateField(required=False, widget=forms.DateInput(attrs={"type": "date"}))
