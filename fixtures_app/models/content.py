from django.db import models
from django.db.models import Q
from django.utils import timezone

from fixtures_app.models.fields import JsonTextField, hash_field
from fixtures_app.models.projects import Project


class Blob(models.Model):
    """Bytes under their hash. Projects share none, so a hash tells an outsider nothing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="blobs", db_index=False)
    sha256 = hash_field()
    git_oid = models.CharField(max_length=40)
    size = models.PositiveIntegerField()
    # An erased blob keeps its row, so the server never asks for the content again.
    erased = models.BooleanField(default=False)
    # Written by promptreview's recorder or by capture, so a run owes a verdict on it.
    is_recording = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    # Last, so that the database need not read it to reach the other columns. Compressed with zstd.
    packed = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "sha256"], name="one_blob")]
        indexes = [
            models.Index(fields=["project", "git_oid", "sha256"], name="blob_by_git_oid"),
            models.Index(
                fields=["project", "sha256"], name="recordings", condition=Q(is_recording=True)
            ),
        ]

    def __str__(self) -> str:
        return self.sha256


class Reading(models.Model):
    """What one parse of a content found, so that none is parsed twice. It can be rebuilt."""

    UNAVAILABLE = "unavailable"

    project = models.ForeignKey(Project, models.CASCADE, related_name="readings", db_index=False)
    content = hash_field()
    # A hash of the comparison's version and of the enum paths that it was given.
    version = hash_field()
    kind = models.CharField(max_length=20)
    lanes = JsonTextField(default=dict)
    # By each lane's name, a hash of each wording that it has.
    wordings = JsonTextField(default=dict)
    # By the key of each `Wording` in it, in reading order: the lanes that it stands in.
    instructions = JsonTextField(default=dict)
    enums = JsonTextField(default=list)
    advice = JsonTextField(default=list)
    recorded_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "version", "content"], name="one_reading")
        ]

    def __str__(self) -> str:
        return f"reading of {self.content}"

    @property
    def is_available(self) -> bool:
        return self.kind != self.UNAVAILABLE


class CassetteCheck(models.Model):
    """When the live API last answered in the shape of a committed cassette."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checks", db_index=False)
    content = hash_field()
    checked_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "content"], name="one_check")]

    def __str__(self) -> str:
        return f"check of {self.content}"
