from django.conf import settings
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from crowdplatform.ops.monitoring.collector import SiteCollector


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    """Serve the site's metrics. Prometheus has no account, so it sends the operator's token."""
    if not settings.METRICS_TOKEN:
        raise Http404
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not constant_time_compare(token, settings.METRICS_TOKEN):
        advice = "Send `Authorization: Bearer` and the value of CROWDPLATFORM_METRICS_TOKEN.\n"
        return HttpResponse(advice, "text/plain", 401, headers={"WWW-Authenticate": "Bearer"})
    try:
        return HttpResponse(generate_latest(SiteCollector()), CONTENT_TYPE_PLAIN_0_0_4)
    except Error:
        return HttpResponse("The database cannot be reached.\n", "text/plain", 503)
