"""The address that people reach the site at, and making requests look as if they came there."""

from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Self
from urllib.parse import unquote, urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

LOOPBACK_HOSTS = ["localhost", "127.0.0.1", "[::1]"]


@dataclass(frozen=True)
class PublicUrl:
    scheme: str
    host: str
    #: The port, as in ":8443". It is empty for the scheme's own, which an origin leaves out.
    port: str
    #: The path, as in "/crowd". It is empty for a site at the root.
    prefix: str

    @classmethod
    def parse(cls, text: str) -> Self:
        refusal = ImproperlyConfigured(
            f"CROWDPLATFORM_URL is {text!r}. Give the address that people type, such as "
            "https://example.org or https://example.org/crowd/."
        )
        try:
            url = urlsplit(text.strip())
            port, host = url.port, (url.hostname or "").encode("idna").decode()
        except ValueError:
            raise refusal from None
        own_port = {"http": 80, "https": 443}.get(url.scheme)
        if not own_port or not host or url.query or url.fragment or url.username:
            raise refusal
        return cls(
            scheme=url.scheme,
            host=f"[{host}]" if ":" in host else host,
            port="" if port in (None, own_port) else f":{port}",
            prefix=unquote(url.path).rstrip("/"),
        )

    @property
    def origins(self) -> list[str]:
        hosts = LOOPBACK_HOSTS if self.host in LOOPBACK_HOSTS else [self.host]
        return [f"{self.scheme}://{host}{self.port}" for host in hosts]

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.port}{self.prefix}"


def reached_at(url: PublicUrl, proxies: int, application: WSGIApplication) -> WSGIApplication:
    """Undo what proxies do to a request, so that no proxy needs more than to pass it on."""

    def restore(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.url_scheme"] = url.scheme
        host, _ = split_domain_port(environ.get("HTTP_HOST", "localhost"))
        if host == url.host or _is_internal(host):
            environ["HTTP_HOST"] = url.host + url.port

        # Some proxies strip the prefix and some keep it. WSGI spells paths in Latin-1.
        prefix, path = url.prefix.encode().decode("latin-1"), environ["PATH_INFO"]
        if f"{path}/".startswith(f"{prefix}/"):
            environ["PATH_INFO"] = path.removeprefix(prefix)

        # Each proxy appends its peer. Anything further left is the client's own claim.
        if proxies and (forwarded := environ.get("HTTP_X_FORWARDED_FOR")):
            environ["REMOTE_ADDR"] = forwarded.split(",")[-proxies:][0].strip()
        return application(environ, start_response)

    return restore


def _is_internal(host: str) -> bool:
    """Whether this is how a proxy or a probe names its upstream: `web`, or an address."""
    try:
        ip_address(host.strip("[]"))
    except ValueError:
        return bool(host) and "." not in host
    return True
