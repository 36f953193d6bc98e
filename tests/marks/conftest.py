from tests.exchange.conftest import media_root  # noqa: F401
