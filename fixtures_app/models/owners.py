from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from fixtures_app.models.people import User
from fixtures_app.models.projects import Project


class OwnerRule(models.Model):
    """Who must approve the edits of some lanes or files."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="owner_rules")
    name = models.CharField(max_length=100, help_text="Such as Legal.")
    lanes = models.TextField(
        blank=True,
        max_length=5000,
        help_text="One a line: a section, a declared lane, a tool, or a parameter such as model. "
        "* stands for any letters.",
    )
    paths = models.TextField(
        blank=True,
        max_length=5000,
        help_text="One glob a line. They narrow the lanes, or alone they own whole fixtures and "
        "the prompt text of source files.",
    )
    members = models.ManyToManyField(User, related_name="owner_rules")
    approvals = models.PositiveSmallIntegerField(
        default=1,
        validators=[MinValueValidator(1), MaxValueValidator(20)],
        help_text="How many of the members must approve.",
    )

    def __str__(self) -> str:
        return self.name
