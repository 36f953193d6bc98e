"""Every panel link gets the codes that it lacks, for failing the quiz and for declining consent."""

import secrets

from django.db import migrations


def add_codes(apps, schema_editor):
    links = apps.get_model("projects", "Invitation").objects.using(schema_editor.connection.alias)
    for name in ("screened_out_code", "no_consent_code"):
        for link in links.filter(for_panel=True, **{name: ""}):
            setattr(link, name, secrets.token_hex(4).upper())
            link.save(update_fields=[name])


class Migration(migrations.Migration):
    dependencies = [("projects", "0020_payouts_by_study")]

    operations = [migrations.RunPython(add_codes, migrations.RunPython.noop)]
