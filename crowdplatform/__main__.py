"""The `crowdplatform` command."""

import gc
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, load_command_class

from crowdplatform import __version__
from crowdplatform.ops.configuration import data_folder

#: These work on files alone, since setting up the site would take a third of their time.
#: Each has its app.
OFFLINE = {"aggregate": "exchange", "replay": "exchange", "predict": "classifier"}
NEED_NO_DATA = {"help", "-h", "--help"}


def main() -> None:
    # At the default of 700, a quarter of a first start goes on looking for garbage.
    gc.set_threshold(20_000)
    command = sys.argv[1] if len(sys.argv) > 1 else "help"
    # Django also takes `--version` after any command, and would print its own.
    if command == "version" or "--version" in sys.argv:
        print(__version__)
        return
    if command in OFFLINE:
        settings.configure()
        load_command_class(f"crowdplatform.{OFFLINE[command]}", command).run_from_argv(sys.argv)
        return
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdplatform.settings")
    try:
        if command not in NEED_NO_DATA:
            data_folder.create(settings.DATA)
        execute_from_command_line(sys.argv)
    except ImproperlyConfigured as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
