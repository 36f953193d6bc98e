from django.contrib.auth.tokens import default_token_generator
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from crowdplatform.accounts.models import User


def reset_path(user: User) -> str:
    """Return the path at which the user can choose a new password, once."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("accounts:new-password", args=[uid, default_token_generator.make_token(user)])
