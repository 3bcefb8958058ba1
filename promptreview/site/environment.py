"""The operator's `PROMPTREVIEW_*` variables, as the settings need them."""

import os
import secrets
from pathlib import Path
from typing import Any

import dj_database_url

SQLITE_FILE = "db.sqlite3"


def variable(name: str, default: str = "") -> str:
    return os.environ.get(f"PROMPTREVIEW_{name}", "").strip() or default


def listed(name: str) -> list[str]:
    return variable(name).replace(",", " ").split()


def flag(name: str) -> bool:
    return variable(name).lower() in ("1", "true", "yes")


def data_folder() -> Path:
    shared = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Path(variable("DATA") or shared / "promptreview").expanduser().resolve()


def secret_key(folder: Path) -> str:
    if given := variable("SECRET_KEY"):
        return given
    file = folder / "secret-key"
    if not file.exists():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = folder / f"secret-key.{os.getpid()}"
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(64))
        try:
            # Unlike a rename, a link fails if another process was first.
            os.link(draft, file)
        except OSError:
            if not file.exists():
                draft.replace(file)
        draft.unlink(missing_ok=True)
    return file.read_text().strip()


def database(folder: Path) -> dict[str, Any]:
    config: dict[str, Any]
    if url := os.environ.get("DATABASE_URL"):
        config = dict(dj_database_url.parse(url))
    else:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not (file := folder / SQLITE_FILE).exists():
            file.touch(mode=0o600)  # The folder may have been there, and be open to everyone.
        config = {"ENGINE": "django.db.backends.sqlite3", "NAME": file}
    if config["ENGINE"].endswith("sqlite3"):
        config["OPTIONS"] = {
            # A writer that takes its lock late cannot wait for it, and fails as "locked".
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            # A cached statement keeps the blobs that were last bound to it.
            "cached_statements": 0,
            "init_command": (
                # Blobs are written faster in large pages. It holds for a new database only.
                "PRAGMA page_size=16384;"
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON;"
                "PRAGMA wal_autocheckpoint=256; PRAGMA journal_size_limit=4194304"
            ),
        }
    return config | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


def sign_in_providers() -> dict[str, Any]:
    def app(name: str, **settings: Any) -> dict[str, Any]:
        credentials = {
            "client_id": variable(f"{name}_CLIENT_ID"),
            "secret": variable(f"{name}_CLIENT_SECRET"),
        }
        return credentials | {"settings": settings}

    oidc = {"provider_id": "oidc", "name": variable("OIDC_NAME", "OpenID Connect")}
    apps = {
        "github": app("GITHUB"),
        "gitlab": app("GITLAB", gitlab_url=variable("GITLAB_URL", "https://gitlab.com")),
        "gitea": app("GITEA"),
        "openid_connect": app("OIDC", server_url=variable("OIDC_URL")) | oidc,
    }
    providers: dict[str, Any] = {
        name: {"APPS": [each]} for name, each in apps.items() if each["client_id"]
    }
    for name, address in (("github", "GITHUB_URL"), ("gitea", "GITEA_URL")):
        if name in providers and variable(address):
            providers[name][address] = variable(address)
    return providers
