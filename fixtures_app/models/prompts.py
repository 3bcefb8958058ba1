"""Caches for the Prompts page. No row names a person, and any can be deleted and made again."""

from django.db import models

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project


class Wording(models.Model):
    """One text of a section or tool under its hash, however many readings name it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="wordings", db_index=False)
    key = hash_field()
    is_tool = models.BooleanField()
    section = JsonTextField()
    text = JsonTextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_wording")]

    def __str__(self) -> str:
        return self.key


class PromptIndex(models.Model):
    """It is used only while `key`, a hash of all that it was made from, is the project's."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    key = hash_field()
    pages = models.PositiveIntegerField()
    # Fixtures whose content was erased or withheld.
    unavailable = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.key


class Placement(models.Model):
    """Where a wording stands in the document."""

    index = models.ForeignKey(
        PromptIndex, models.CASCADE, related_name="placements", db_index=False
    )
    position = models.PositiveIntegerField()
    page = models.PositiveIntegerField()
    wording = hash_field()
    # A hash of its section's name, the name as it is searched, and the section's totals.
    section = hash_field()
    folded = models.TextField()
    section_fixtures = models.PositiveIntegerField()
    section_wordings = models.PositiveIntegerField()
    # Among its section's wordings. The usual one is 0.
    rank = models.PositiveIntegerField()
    # How many fixtures have it as accepted, and on the default branch; and one of them.
    accepted = models.PositiveIntegerField()
    landed = models.PositiveIntegerField()
    path = models.TextField()

    class Meta:
        indexes = [
            models.Index(fields=["index", "rank", "page"], name="placements_by_rank"),
            models.Index(fields=["index", "section", "rank"], name="placements_of_section"),
        ]

    def __str__(self) -> str:
        return self.wording


class Sentence(models.Model):
    """One sentence of one section, of today or of the past."""

    index = models.ForeignKey(PromptIndex, models.CASCADE, related_name="sentences", db_index=False)
    key = hash_field()
    position = models.PositiveIntegerField()
    # The most usual wording that has it, or the last that had it.
    wording = hash_field()
    folded = models.TextField()
    # The accepted fixtures that have it, and the ids of the rules that own it.
    fixtures = models.PositiveIntegerField()
    owners = JsonTextField(default=list)
    # As `prompts.timeline.Life`.
    life = JsonTextField(default=list)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["index", "key"], name="one_sentence")]
        indexes = [models.Index(fields=["index", "position"], name="sentences_in_order")]

    def __str__(self) -> str:
        return self.key
