from django.core.management import CommandError


class NotDoneError(CommandError):
    """Exits with 2, as any command that could not do its job. Django's 1 would mean findings."""

    def __init__(self, cause: object) -> None:
        super().__init__(cause, returncode=2)
