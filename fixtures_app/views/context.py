from django.http import HttpRequest


def project_slug(request: HttpRequest) -> dict[str, str]:
    """Nearly every link on a project's pages needs it."""
    project = getattr(request, "project", None)
    return {"slug": project.slug} if project else {}
