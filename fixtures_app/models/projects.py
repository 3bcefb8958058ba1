from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase

from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from fixtures_app.models.fields import hash_field


class Project(models.Model):
    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    default_branch = models.CharField(
        max_length=255,
        blank=True,
        help_text=(
            "Content lands when CI uploads a push to this branch. "
            "If empty, the next upload from CI sets it."
        ),
    )
    long_lived_branches = models.CharField(
        max_length=500,
        blank=True,
        default="develop release/*",
        help_text=(
            "Names with spaces between them; * stands for anything. A push to one of these is "
            "compared with the push before it, as on the default branch."
        ),
    )
    forbid_self_approval = models.BooleanField(
        "nobody approves their own change",
        default=False,
        help_text="Its authors are those of the pull request and of its commits.",
    )
    urgent_needs_two = models.BooleanField("anything urgent needs two approvals", default=False)
    # The newest run on the default branch, by ancestry.
    head = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    baseline = models.ForeignKey("Run", models.SET_NULL, null=True, blank=True, related_name="+")
    has_baseline = models.BooleanField(default=False)
    # The version of the comparison that its open reviews were last brought up to.
    comparison_version = hash_field(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    # Tells an upload under way that content which it saw a moment ago may be gone.
    pruned_at = models.DateTimeField(null=True, blank=True)

    is_locked = False

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    def is_long_lived(self, branch: str) -> bool:
        patterns = self.long_lived_branches.replace(",", " ").split()
        return branch != self.default_branch and any(fnmatchcase(branch, each) for each in patterns)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One transaction at a time. Every write to a project's review state takes this."""
        if self.is_locked:
            yield
            return
        with transaction.atomic():
            # Without the key, so that storing a blob, which only refers to this row, need not wait.
            self.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))
            self.is_locked = True
            try:
                yield
            finally:
                self.is_locked = False
