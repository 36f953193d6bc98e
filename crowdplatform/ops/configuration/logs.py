import logging
import re

_SECRET_PATH = re.compile(r"(/join/|/reset/)\S+")


def hide_secrets(record: logging.LogRecord) -> bool:
    """Blank out the secrets in the paths that Django logs for refused requests.

    Anyone who read such a path could use it to get in.
    """
    if record.name.startswith("django."):
        record.msg, record.args = _SECRET_PATH.sub(r"\1…", record.getMessage()), ()
    return True


def explain_refused_host(record: logging.LogRecord) -> bool:
    """Reword the log's line about a refused host, so that it says what to do.

    Django's own line has a traceback, and advises a setting that is not the operator's.
    """
    host = re.search("'.*?'", record.getMessage())
    record.msg = "Refused a request for the host %s. If it is ours, put it in CROWDPLATFORM_URL."
    record.args, record.exc_info = (host[0] if host else "",), None
    return True
