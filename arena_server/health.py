from django.http import HttpRequest, HttpResponse

from arena_server.models import User


def healthz(request: HttpRequest) -> HttpResponse:
    """For probes: 200 while the database can be read."""
    User.objects.exists()
    return HttpResponse("ok\n", "text/plain")
