import structlog
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from arena_core.errors import OutageError
from arena_server.payments import providers
from arena_server.payments.models import CreditPack
from arena_server.payments.webhooks import ForgedError, UnreadableError
from arena_server.website.visitors import SignedIn, leaving_for

log = structlog.get_logger()


@csrf_exempt
@require_POST
def webhook(request: HttpRequest, name: str) -> HttpResponse:
    if name not in providers.names():
        raise Http404
    try:
        providers.provider(name).receive(request.body, request.headers)
    except ForgedError:
        return _answer(403, "The signature is missing, wrong or too old. Check the webhook's secret.")
    except UnreadableError:
        return _answer(400, "This is not a body that we know. Check the webhook's format and version.")
    except OutageError as error:
        log.warning("webhook put off", provider=name, cause=str(error))
        return _answer(503, "Send it again later.")
    return _answer(202, "")


@require_POST
@login_required
def buy(request: SignedIn, pk: int) -> HttpResponse:
    if "polar" not in providers.names():
        raise Http404
    from arena_server.payments import polar

    try:
        return leaving_for(
            request, "Polar", polar.begin_checkout(request.user, get_object_or_404(CreditPack, pk=pk))
        )
    except OutageError as error:
        log.warning("checkout failed", cause=str(error))
        messages.error(request, "Polar did not begin the checkout, and you paid nothing. Try again later.")
        return redirect("my-credits")


@require_safe
@login_required
def bought(request: SignedIn) -> HttpResponse:
    messages.success(request, "Your credits appear here once Polar has told us of the payment.")
    return redirect("my-credits")


def _answer(status: int, text: str) -> HttpResponse:
    return HttpResponse(text, "text/plain", status)
