from django.urls import include, path
from django.views.decorators.csrf import csrf_exempt

from arena_server.api import urls as api
from arena_server.health import healthz
from arena_server.website.pages import errors

# These take a token or a signature and never a cookie, so no other site can forge a request to them.
for route in api.urlpatterns:
    route.callback = csrf_exempt(route.callback)

urlpatterns = [
    path("healthz", healthz),
    path("", include(api)),
    path("api/v1/", include("arena_server.read_api.urls")),
    path("", include("arena_server.watching.urls")),
    path("", include("arena_server.live.urls")),
    path("", include("arena_server.rooms.urls")),
    path("", include("arena_server.communities.urls")),
    path("", include("arena_server.payments.urls")),
    path("", include("arena_server.website.urls")),
    path("wiki/", include("arena_server.wiki.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
