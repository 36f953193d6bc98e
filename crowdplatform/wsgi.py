import os
import resource
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from crowdplatform.ops.configuration.public_url import reached_at

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdplatform.settings")

# Django holds every file of an upload open, and the usual limit is 1,024 or fewer.
_soft, _hard = resource.getrlimit(resource.RLIMIT_NOFILE)
_wanted = 2 * settings.DATA_UPLOAD_MAX_NUMBER_FILES
if 0 <= _soft < _wanted:
    _granted = _wanted if _hard == resource.RLIM_INFINITY else min(_wanted, _hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_granted, _hard))

application: WSGIApplication = get_wsgi_application()
if settings.PUBLIC_URL:
    application = reached_at(settings.PUBLIC_URL, settings.PROXIES, application)
