from allauth.account import views as account
from allauth.socialaccount import views as social
from django.conf import settings as django_settings
from django.urls import URLPattern, URLResolver, include, path, re_path

from fixtures_app.api.routes import api
from fixtures_app.views import (
    audit,
    changes,
    checks,
    decide,
    erase,
    fixtures,
    flaws,
    integrations,
    owners,
    people,
    projects,
    prompts,
    runs,
    settings,
)

run_urls = [
    path("", runs.run, name="run"),
    path("baseline/", decide.baseline, name="baseline"),
    path("coverage/", checks.coverage, name="coverage"),
    path("recording/", checks.recording, name="recording"),
    path("untested/", decide.untested, name="untested"),
    path("changes/<int:change_id>/", changes.change, name="change"),
    path("changes/<int:change_id>/decide/", decide.change, name="decide"),
    path("changes/<int:change_id>/comment/", decide.comment, name="comment"),
    path("edits/<int:card_id>/", runs.card, name="card"),
    path("edits/<int:card_id>/decide/", decide.card, name="decide_card"),
    path("edits/<int:card_id>/comment/", decide.comment_on_card, name="comment_on_card"),
]

settings_urls = [
    path("", settings.general, name="settings"),
    path("erase/", erase.erase, name="erase"),
    path("owners/", owners.owners, name="owners"),
    path("owners/<int:rule_id>/", owners.owners, name="edit_owners"),
    path("members/", people.members, name="members"),
    path("members/<int:membership_id>/", people.edit_member, name="edit_member"),
    path(
        "invitations/<int:invitation_id>/revoke/",
        people.revoke_invitation,
        name="revoke_invitation",
    ),
    path("tokens/", people.tokens, name="tokens"),
    path("tokens/<int:token_id>/revoke/", people.revoke_token, name="revoke_token"),
    path("integrations/", integrations.integrations, name="integrations"),
    path(
        "integrations/<int:integration_id>/", integrations.edit_integration, name="edit_integration"
    ),
]

project_urls: list[URLPattern | URLResolver] = [
    path("", projects.home, name="project"),
    path("runs/", projects.runs, name="runs"),
    path("runs/<int:run_id>/", include(run_urls)),
    path("changes/<int:change_id>/", changes.item, name="item"),
    path("decisions/<uuid:batch>/withdraw/", decide.withdraw, name="withdraw"),
    path("comments/<int:comment_id>/dismiss/", decide.dismiss, name="dismiss"),
    path("content/<slug:content>/", changes.download, name="download"),
    path("content/<slug:content>/files/<slug:file_hash>/", changes.attachment, name="attachment"),
    path("prompts/", prompts.prompts, name="prompts"),
    path("prompts/changed/", prompts.changed, name="changed"),
    re_path(r"^prompts/changed\.(?P<suffix>csv|md)$", prompts.export, name="changed_export"),
    path("fixtures/", fixtures.browse, name="fixtures"),
    path("fixture/", fixtures.fixture, name="fixture"),
    path("drift/", projects.drift, name="drift"),
    path("hygiene/", projects.hygiene, name="hygiene"),
    path("flaws/<slug:flaw_id>/meant/", flaws.meant, name="meant"),
    path("audit/", audit.log, name="audit"),
    re_path(r"^audit\.(?P<suffix>csv|json)$", audit.export, name="audit_export"),
    path("settings/", include(settings_urls)),
]

# Only the part of allauth that works without a mail server.
account_urls: list[URLPattern | URLResolver] = [
    path("login/", account.login, name="account_login"),
    path("logout/", account.logout, name="account_logout"),
    path("signup/", account.signup, name="account_signup"),
    path("inactive/", account.account_inactive, name="account_inactive"),
    path("password/change/", account.password_change, name="account_change_password"),
    path("password/set/", account.password_set, name="account_set_password"),
    path("providers/", social.connections, name="socialaccount_connections"),
    path("providers/signup/", social.signup, name="socialaccount_signup"),
    path("providers/cancelled/", social.login_cancelled, name="socialaccount_login_cancelled"),
    path("providers/error/", social.login_error, name="socialaccount_login_error"),
    *(
        path("", include(f"allauth.socialaccount.providers.{provider}.urls"))
        for provider in django_settings.SOCIALACCOUNT_PROVIDERS
    ),
]

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("p/<str:slug>/", include(project_urls)),
    path("join/<str:secret>/", people.join, name="join"),
    path("accounts/", include(account_urls)),
    path("api/v1/", api.urls),
]
