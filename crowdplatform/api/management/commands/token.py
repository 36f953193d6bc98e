from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User


class Command(BaseCommand):
    help = "Print a new API token. Only its hash is kept, so it cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument(
            "--revoke", action="store_true", help="revoke all of the user's tokens instead"
        )

    def handle(self, username: str, revoke: bool, **options: Any) -> str:
        user = User.objects.filter(username=username).first()
        if user is None:
            raise CommandError(f"There is no user “{username}”.")
        if revoke:
            return f"Tokens revoked: {tokens.revoke_all(user)}"
        if not user.is_active:
            raise CommandError(f"The account “{username}” is switched off.")
        if user.has_lapsed:
            raise CommandError(f"“{username}” must first sign in by single sign-on again.")
        return tokens.issue(user, "Command line")
