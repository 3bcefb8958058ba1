from django.db import models
from django.utils import timezone

from fixtures_app.models.projects import Project


class JobFailure(models.Model):
    """A background job that fails for one project. The row goes once the job succeeds."""

    project = models.ForeignKey(
        Project, models.CASCADE, related_name="job_failures", db_index=False
    )
    job = models.CharField(max_length=100)
    error = models.CharField(max_length=200, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "job"], name="one_job_failure")]

    def __str__(self) -> str:
        return f"{self.job} failed with {self.error}"
