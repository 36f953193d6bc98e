"""Settings come from the environment; docs/settings.md lists them.

Reading them writes nothing, so commands that need no database leave no trace.
"""

import os
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from django.utils.functional import SimpleLazyObject

from crowdplatform.accounts.sign_on.provider import Provider
from crowdplatform.learning import encoders
from crowdplatform.ops.configuration import data_folder, environment, logs
from crowdplatform.ops.configuration.public_url import LOOPBACK_HOSTS, PublicUrl

# Threads and worker processes already share out the cores. NumPy reads these when it loads.
for library in ("OPENBLAS", "OMP", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

PACKAGE = Path(__file__).resolve().parent
DATA = Path(environment.text("CROWDPLATFORM_DATA", "data")).expanduser().resolve()
REDIS_URL = environment.redis("REDIS_URL")
PORT = environment.number("PORT", 8000, least=0)
CORES = environment.cores()
WEB_PROCESSES = environment.number("CROWDPLATFORM_PROCESSES", min(CORES, 4), least=1)
WEB_THREADS = environment.number("CROWDPLATFORM_THREADS", 4, least=1)
METRICS_TOKEN = environment.text("CROWDPLATFORM_METRICS_TOKEN")
DEBUG = environment.switch("CROWDPLATFORM_DEBUG")
SECRET_KEY = environment.text("CROWDPLATFORM_SECRET_KEY") or SimpleLazyObject(
    lambda: data_folder.secret_key(DATA)
)
_models = environment.text("CROWDPLATFORM_MODELS", ",".join(encoders.MODELS)).split(",")
ENCODERS = [
    encoders.BUILT_IN,
    *(name for name in map(str.strip, _models) if name not in ("", "none")),
    encoders.OWN_VECTORS,
]
WEBHOOK_HOSTS = environment.hosts("CROWDPLATFORM_WEBHOOK_HOSTS")
LLM_ENDPOINTS = environment.endpoints("CROWDPLATFORM_LLM")

_url = environment.text("CROWDPLATFORM_URL")
PUBLIC_URL = PublicUrl.parse(_url) if _url else None
_https = PUBLIC_URL is not None and PUBLIC_URL.scheme == "https"
_prefix = PUBLIC_URL.prefix if PUBLIC_URL else ""
# `serve` speaks no TLS, so HTTPS means a proxy, and a prefix is only of use behind one.
PROXIES = environment.number("CROWDPLATFORM_PROXIES", 1 if _https or _prefix else 0, least=0)
ALLOWED_HOSTS = [*LOOPBACK_HOSTS, *([PUBLIC_URL.host] if PUBLIC_URL else [])]
CSRF_TRUSTED_ORIGINS = PUBLIC_URL.origins if PUBLIC_URL else []
FORCE_SCRIPT_NAME = _prefix or None
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = _prefix or "/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = _https
# The scheme comes from the URL. `X-Forwarded-Proto` says `http` if TLS ends a proxy further out.
SECURE_PROXY_SSL_HEADER = None
SECURE_HSTS_SECONDS = 365 * 86_400 if _https else 0
# HSTS for subdomains, and preloading, would bind other people's sites on the same domain.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "crowdplatform.console.apps.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "mptt",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "taxonomy",
    "crowdplatform.background",
    "crowdplatform.accounts",
    "crowdplatform.projects",
    "crowdplatform.learning",
    "crowdplatform.search",
    "crowdplatform.results",
    "crowdplatform.work",
    "crowdplatform.exchange",
    "crowdplatform.webhooks",
    "crowdplatform.classifier",
    "crowdplatform.llm",
    "crowdplatform.console",
    "crowdplatform.api",
    "crowdplatform.ops",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "crowdplatform.accounts.pages.languages.LanguageMiddleware",
    "crowdplatform.bodies.BodyLimitMiddleware",
    "crowdplatform.accounts.pages.submissions.ActOnceMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "crowdplatform.projects.access.middleware.AccessMiddleware",
]
ROOT_URLCONF = "crowdplatform.urls"
WSGI_APPLICATION = "crowdplatform.wsgi.application"
# Each kind of field keeps its templates and its static files in its own package.
KIND_PACKAGES = PACKAGE.parent / "assignment" / "kinds"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel carries the checkout's root `templates/` inside the package.
        "DIRS": [PACKAGE / "templates", PACKAGE.parent / "templates", KIND_PACKAGES],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "crowdplatform.accounts.views.ways_in",
            ]
        },
    }
]

_database = environment.database("DATABASE_URL") or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": str(DATA / "db.sqlite3"),
}
_sqlite_options = {
    # A transaction that began as a reader cannot wait for the write lock: it fails at once.
    "transaction_mode": "IMMEDIATE",
    "timeout": 30,
    # FULL, because an acknowledged answer is paid work and has to survive a power cut.
    "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
}
_options = _sqlite_options if "sqlite" in _database["ENGINE"] else {"connect_timeout": 5}
DATABASES = {
    "default": {
        "CONN_MAX_AGE": None,
        "CONN_HEALTH_CHECKS": True,
        "DISABLE_SERVER_SIDE_CURSORS": "sqlite" not in _database["ENGINE"],  # See `poolers`.
        **_database,
        "OPTIONS": _options | _database.get("OPTIONS", {}),
    }
}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
SESSION_ENGINE = "crowdplatform.accounts.sessions"
AUTHENTICATION_BACKENDS = ["crowdplatform.accounts.backends.Backend"]
AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
SIGN_ON = None
if _issuer := environment.web_address("CROWDPLATFORM_OIDC_ISSUER"):
    SIGN_ON = Provider(
        issuer=_issuer,
        client_id=environment.text("CROWDPLATFORM_OIDC_CLIENT_ID"),
        client_secret=environment.text("CROWDPLATFORM_OIDC_CLIENT_SECRET"),
        name=environment.text("CROWDPLATFORM_OIDC_NAME"),
        scopes=environment.text("CROWDPLATFORM_OIDC_SCOPES", "openid profile email"),
        allowed=environment.rule("CROWDPLATFORM_OIDC_ALLOWED"),
        requesters=environment.rule("CROWDPLATFORM_OIDC_REQUESTERS"),
        administrators=environment.rule("CROWDPLATFORM_OIDC_ADMINISTRATORS"),
    )
PASSWORDS = environment.switch("CROWDPLATFORM_PASSWORDS", default=True)
if not PASSWORDS and not (SIGN_ON and SIGN_ON.administrators):
    raise ImproperlyConfigured(
        "CROWDPLATFORM_PASSWORDS is off, so nobody could run the site. Set "
        "CROWDPLATFORM_OIDC_ISSUER and CROWDPLATFORM_OIDC_ADMINISTRATORS."
    )
FORM_RENDERER = "crowdplatform.accounts.pages.rendering.FormRenderer"
LOGIN_URL = "accounts:sign-in"
LOGIN_REDIRECT_URL = "work:home"
LANGUAGE_CODE = "en-gb"
# Of the workers' pages, each by its own name.
LANGUAGES = [("en-gb", "English"), ("es", "Español"), ("zh-hans", "简体中文"), ("ar", "العربية")]
LOCALE_PATHS = [PACKAGE / "locale"]
TIME_ZONE = environment.time_zone("CROWDPLATFORM_TIME_ZONE")

STATIC_URL = f"{_prefix}/static/"
STATICFILES_DIRS = [
    PACKAGE / "static",
    *((f"kinds/{path.parent.name}", path) for path in KIND_PACKAGES.glob("*/static")),
]
# Served from where they are installed, so there is no `collectstatic` step.
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = DATA / "media"
S3_BUCKET = environment.bucket("CROWDPLATFORM_S3_BUCKET")
if S3_BUCKET:
    # By default boto3 sends checksums that many stores other than Amazon's refuse.
    for _name in ("AWS_REQUEST_CHECKSUM_CALCULATION", "AWS_RESPONSE_CHECKSUM_VALIDATION"):
        os.environ[_name] = environment.text(_name, "when_required")
STORAGES = {
    "default": (
        # The endpoint, region and keys are boto3's own variables.
        {
            "BACKEND": "storages.backends.s3.S3Storage",
            "OPTIONS": {"bucket_name": S3_BUCKET, "max_memory_size": 4 * 2**20},
        }
        if S3_BUCKET
        else {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    ),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

MAX_REQUEST_BYTES = 5 * 2**30
FILE_UPLOAD_HANDLERS = ["crowdplatform.exchange.files.uploads.SharedFileHandler"]
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 64 * 2**20

API_RATE = environment.number("CROWDPLATFORM_API_RATE", 20_000, least=1)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["crowdplatform.api.access.TokenAuthentication"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "crowdplatform.api.parsing.NoNegotiation",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_PARSER_CLASSES": ["crowdplatform.api.parsing.BodyParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "DEFAULT_THROTTLE_CLASSES": ["crowdplatform.api.access.Throttle"],
    "EXCEPTION_HANDLER": "crowdplatform.api.errors.handle",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Crowdplatform API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Send `Authorization: Token …` with each request. Labels go by name, or by path where a "
        "name is ambiguous. Money is a decimal in a string. A list's `next` is its next page."
    ),
    "COMPONENT_SPLIT_PATCH": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "POSTPROCESSING_HOOKS": [],
    "SORT_OPERATIONS": False,
}

_mail = environment.mail("EMAIL_URL")
SENDS_MAIL = _mail is not None
vars().update(_mail or {"EMAIL_BACKEND": "django.core.mail.backends.console.EmailBackend"})
EMAIL_TIMEOUT = 10
DEFAULT_FROM_EMAIL = environment.text(
    "CROWDPLATFORM_MAIL_FROM", f"crowdplatform@{PUBLIC_URL.host if PUBLIC_URL else 'localhost'}"
)

_log_level = environment.choice(
    "CROWDPLATFORM_LOG_LEVEL", ("debug", "info", "warning", "error"), "info"
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "line",
            "filters": [logs.hide_secrets],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "crowdplatform": {"level": _log_level.upper()},
        "django": {"handlers": [], "level": "WARNING"},
        "django.security.DisallowedHost": {"filters": [logs.explain_refused_host]},
        # It would warn each time that a request waits for a thread, which is the plan.
        "waitress.queue": {"level": "ERROR"},
    },
}

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        # A question's picture, sound or film may be a URL, which the browser loads.
        "img-src": ["'self'", "data:", "https:", "http:"],
        "media-src": ["'self'", "https:", "http:"],
        "object-src": ["'none'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
    }
}
