"""Django's settings. They name no folder: `startup.open_arena` fills in those of the first block."""

from pathlib import Path
from typing import Any

from csp.constants import NONE, SELF

from arena_server.options import Options
from arena_server.quota import Quota

DATABASES: dict[str, dict[str, Any]] = {
    "default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
}
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "arena_server.files.disk.DiskStorage"},
    "staticfiles": {"BACKEND": "arena_server.website.assets.VersionedStorage"},
}
MEDIA_ROOT = ""
SECRET_KEY = ""
MATCH_TIMEOUT_SECONDS = 0.0
QUOTA = Quota()
OPTIONS = Options.model_construct()
BOT_REGISTRIES = OPTIONS.registries
CSRF_TRUSTED_ORIGINS: list[str] = []
CSRF_COOKIE_SECURE = SESSION_COOKIE_SECURE = False

INSTALLED_APPS = [
    # Its modules load with the URLs, which no `arenactl server` command needs.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    # Not `allauth` itself, which only has its pages, nor its providers, which `accounts.handshake` loads.
    "allauth.account",
    "allauth.socialaccount",
    "arena_server",
    "arena_server.accounts",
    "arena_server.communities",
    "arena_server.credits",
    "arena_server.hosting",
    "arena_server.live",
    "arena_server.payments",
    "arena_server.rooms",
    "arena_server.watching",
    "arena_server.website",
    "arena_server.wiki",
]
AUTH_USER_MODEL = "arena_server.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
# Even a small zip must be on disk to be checked.
FILE_UPLOAD_HANDLERS = ["django.core.files.uploadhandler.TemporaryFileUploadHandler"]

ROOT_URLCONF = "arena_server.urls"
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "arena_server.website.assets.AssetMiddleware",
    "arena_server.read_api.preflight.answering_preflights",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "arena_server.website.ended_sessions.leading_back_to_the_form",
    "arena_server.hosting.rate_limits.RateLimitMiddleware",
]
# The host only shapes links in the reply to the same request, and a Service goes by many names.
ALLOWED_HOSTS = ["*"]

AUTHENTICATION_BACKENDS = ["arena_server.website.backend.PeopleBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword")
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "my-bots"
LOGOUT_REDIRECT_URL = "home"
CSRF_FAILURE_VIEW = "arena_server.website.pages.errors.stale_form"

# A user has one address, and perhaps a new one that waits to be confirmed.
ACCOUNT_CHANGE_EMAIL = True
# To refuse an address as taken would tell who has an account. An address signs nobody in.
ACCOUNT_UNIQUE_EMAIL = False
ACCOUNT_EMAIL_VERIFICATION = "none"  # An account needs no address.
SOCIALACCOUNT_ADAPTER = "arena_server.accounts.handshake.Adapter"
SOCIALACCOUNT_AUTO_SIGNUP = False
SOCIALACCOUNT_QUERY_EMAIL = False
SOCIALACCOUNT_PROVIDERS = {"patreon": {"VERSION": "v2"}}

# Even if a user's text became markup, it could run no script and load nothing from elsewhere.
# A game's viewer brings a policy of its own.
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [SELF],
    }
}

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 3600
WHITENOISE_ALLOW_ALL_ORIGINS = False
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [
            Path(__file__).parent / "website/templates"
        ],  # Ahead of the admin's, one of which it extends.
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING_CONFIG = None
