"""`/.well-known/arena`: what this arena offers beyond aiarena.net, which has no such page."""

from django.conf import settings
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from arena_server.authors.games import default_game, open_games
from arena_server.ladder.claims import MAX_WAIT_SECONDS


@require_safe
def extras(request: HttpRequest) -> JsonResponse:
    uploads = {
        "games": open_games(),
        "defaultGame": default_game(),
        "maxBotZipBytes": settings.QUOTA.file_bytes,
    }
    client = {
        "slots": True,
        "manySlots": True,
        "maxWaitSeconds": MAX_WAIT_SECONDS,
        "games": True,
        "verdict": True,
        "frames": True,
        "channel": True,
        "modelTokens": True,
        "leases": True,
        "backlog": True,
        "seats": True,
    }
    return JsonResponse({"uploads": uploads, "client": client})
