from datetime import timedelta

from django.db import migrations, models
from django.db.models.functions import Coalesce


def date_the_last_word(apps, schema_editor):
    """The provider last spoke of a connected person when they last signed in."""
    users = apps.get_model("accounts", "User").objects.using(schema_editor.connection.alias)
    users.filter(identities__isnull=False).update(
        vouched_until=Coalesce("last_login", "date_joined") + timedelta(days=1)
    )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_reset_language")]

    operations = [
        migrations.AddField(
            "user", "vouched_until", models.DateTimeField(editable=False, null=True)
        ),
        migrations.RunPython(date_the_last_word, migrations.RunPython.noop),
    ]
