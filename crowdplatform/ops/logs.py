import logging
import re


def explain_refused_host(record: logging.LogRecord) -> bool:
    """Django's own line has a traceback, and advises a setting that is not the operator's."""
    host = re.search("'.*?'", record.getMessage())
    record.msg = "Refused a request for the host %s. If it is ours, put it in CROWDPLATFORM_URL."
    record.args, record.exc_info = (host[0] if host else "",), None
    return True
