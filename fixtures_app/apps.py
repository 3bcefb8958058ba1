from django.apps import AppConfig


class FixturesAppConfig(AppConfig):
    name = "fixtures_app"

    def ready(self) -> None:
        from allauth.account.signals import user_signed_up

        from fixtures_app.views.people import redeem_on_signup

        user_signed_up.connect(redeem_on_signup)
