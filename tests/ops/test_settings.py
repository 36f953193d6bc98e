import os
import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.core.exceptions import ImproperlyConfigured

from benchmarks.servers import ROOT, SITE_VARIABLES
from crowdplatform.ops.configuration import data_folder
from crowdplatform.ops.configuration.public_url import PublicUrl, reached_at


@pytest.fixture
def read(monkeypatch, tmp_path):
    for name in filter(SITE_VARIABLES.match, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)

    def read(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return runpy.run_path(ROOT / "crowdplatform/settings.py")

    return read


def test_the_defaults_are_safe_and_reading_them_writes_nothing(read, tmp_path):
    settings = read(DATABASE_URL="", CROWDPLATFORM_URL="", PORT="")
    assert settings["DEBUG"] is False
    assert settings["ALLOWED_HOSTS"] == ["localhost", "127.0.0.1", "[::1]"]
    assert settings["PROXIES"] == 0
    assert Path(settings["DATABASES"]["default"]["NAME"]) == tmp_path / "data/db.sqlite3"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("PORT", "http", "whole number"),
        ("CROWDPLATFORM_THREADS", "0", "from 1 up"),
        ("CROWDPLATFORM_DEBUG", "maybe", "one of 1, true"),
        ("CROWDPLATFORM_LOG_LEVEL", "loud", "one of debug"),
        ("CROWDPLATFORM_TIME_ZONE", "London", "Europe/London"),
        ("CROWDPLATFORM_URL", "example.org", "https://example.org"),
        ("CROWDPLATFORM_URL", "https://example.org/?a=1", "https://example.org"),
        ("DATABASE_URL", "mysql://me:hunter2@db/site", "postgres://"),
        ("DATABASE_URL", "postgres://me:hunter2/x@db/site", "percent-encoded"),
        ("REDIS_URL", "redis:6379", "redis://"),
        ("EMAIL_URL", "mail.example.org", "smtp"),
        ("CROWDPLATFORM_OIDC_ISSUER", "id.example.org", "https://"),
        ("CROWDPLATFORM_OIDC_ISSUER", "http://id.example.org", "not HTTPS"),
        ("CROWDPLATFORM_PASSWORDS", "0", "CROWDPLATFORM_OIDC_ADMINISTRATORS"),
    ],
)
def test_a_wrong_variable_is_named_with_advice_and_no_password(read, name, value, advice):
    with pytest.raises(ImproperlyConfigured, match=f"^{name} .*{advice}") as refusal:
        read(**{name: value})
    assert "hunter2" not in str(refusal.value)


def test_values_are_taken_as_written(read):
    settings = read(
        CROWDPLATFORM_SECRET_KEY="$dollar",
        CROWDPLATFORM_DEBUG="True",
        DATABASE_URL="postgresql://me:a%2Fb@db/site?sslmode=require",
        EMAIL_URL="smtp+tls://me:pass@mail:587",
    )
    assert (settings["SECRET_KEY"], settings["DEBUG"]) == ("$dollar", True)
    database = settings["DATABASES"]["default"]
    assert (database["PASSWORD"], database["OPTIONS"]["sslmode"]) == ("a/b", "require")
    assert (settings["EMAIL_HOST"], settings["EMAIL_USE_TLS"]) == ("mail", True)


def test_single_sign_on_is_set_from_the_environment(read):
    with pytest.raises(ImproperlyConfigured, match="CLIENT_ID is missing"):
        read(CROWDPLATFORM_OIDC_ISSUER="https://id.example.org/")
    with pytest.raises(ImproperlyConfigured, match=r"ADMINISTRATORS .* groups=leads"):
        read(CROWDPLATFORM_OIDC_CLIENT_ID="site", CROWDPLATFORM_OIDC_ADMINISTRATORS="operators")
    settings = read(
        CROWDPLATFORM_OIDC_ADMINISTRATORS="groups=operators",
        CROWDPLATFORM_OIDC_CLIENT_SECRET="hunter2",
        CROWDPLATFORM_PASSWORDS="off",
    )
    provider = settings["SIGN_ON"]
    assert provider.metadata_url == "https://id.example.org/.well-known/openid-configuration"
    assert (settings["PASSWORDS"], list(provider.role_rules)) == (False, ["is_superuser"])
    assert provider.client_secret == "hunter2"
    assert "hunter2" not in repr(provider)


def test_every_variable_is_documented():
    source = (ROOT / "crowdplatform/settings.py").read_text()
    documented = re.findall(
        r"^\| `([A-Z0-9_]+)`", (ROOT / "docs/settings.md").read_text(), re.MULTILINE
    )
    read = set(re.findall(r'environment\.\w+\(\s*"(\w+)"', source))
    read.remove("CROWDPLATFORM_LLM")  # It is the prefix of each endpoint's variables.
    read |= {f"CROWDPLATFORM_LLM_{part}" for part in ("URL", "KEY", "MODELS")}
    assert read == {name for name in documented if not name.startswith("AWS_")}


def test_processes_that_start_together_agree_on_one_private_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(data_folder.secret_key, [tmp_path / "site"] * 8))
    assert (tmp_path / "site/secret-key").stat().st_mode & 0o077 == 0
    assert key != data_folder.secret_key(tmp_path / "other")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("HTTPS://Example.org:443/crowd/", "https://example.org/crowd"),
        ("http://[::1]:8000", "http://[::1]:8000"),
        ("https://bücher.example/", "https://xn--bcher-kva.example"),
    ],
)
def test_the_public_url_is_read_as_a_browser_reads_it(typed, meant):
    assert str(PublicUrl.parse(typed)) == meant


def passed_on(proxies=1, **environ):
    url = PublicUrl.parse("https://example.org/crowd/")
    application = reached_at(url, proxies, lambda environ, _: environ)
    return application({"PATH_INFO": "/", "REMOTE_ADDR": "proxy"} | environ, None)


@pytest.mark.parametrize(
    ("sent", "seen"), [("/crowd/a/", "/a/"), ("/a/", "/a/"), ("/crowded/", "/crowded/")]
)
def test_a_proxy_may_keep_or_strip_the_prefix(sent, seen):
    assert passed_on(PATH_INFO=sent)["PATH_INFO"] == seen


@pytest.mark.parametrize(("proxies", "address"), [(0, "proxy"), (1, "inner"), (2, "outer")])
def test_only_our_own_proxies_are_believed(proxies, address):
    assert passed_on(proxies, HTTP_X_FORWARDED_FOR="claim, outer, inner")["REMOTE_ADDR"] == address


def test_an_upstream_name_becomes_the_public_host_and_a_foreign_one_does_not():
    assert passed_on(HTTP_HOST="web:8000")["HTTP_HOST"] == "example.org"
    assert passed_on(HTTP_HOST="other.example")["HTTP_HOST"] == "other.example"
