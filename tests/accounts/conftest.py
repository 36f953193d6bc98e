import pytest

from tests.accounts.signing_on import start


@pytest.fixture
def sign_on(client, provider):
    def to_the_end(subject="lead", client=client, **claims):
        reply = provider.reply_to(start(client), subject, **claims)
        return client.get(reply, follow=True)

    return to_the_end
