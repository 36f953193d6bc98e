from django.urls import reverse


def start(client, **query):
    """The address at the provider to which the site sends this client."""
    return client.get(reverse("accounts:sign-on"), query).url
