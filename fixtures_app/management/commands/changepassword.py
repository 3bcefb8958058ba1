from typing import Any

from django.contrib.auth.management.commands import changepassword

from fixtures_app.models import User


class Command(changepassword.Command):
    help = "Sets a person's password, and ends their lockout."

    def handle(self, *arguments: Any, **options: Any) -> Any:
        # Sign-in ignores letter case too.
        names = User.objects.filter(username__iexact=options["username"] or "")
        if names.count() == 1:
            options["username"] = names.get().username
        return super().handle(*arguments, **options)
