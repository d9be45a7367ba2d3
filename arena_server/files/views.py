"""The two routes that take a signature in place of a token."""

from typing import IO, cast

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.http import quote_etag

from arena_server.files import downloads, uploads
from arena_server.files.sending import send
from arena_server.files.signing import signature_required
from arena_server.models import StoredFile


@signature_required
def download(request: HttpRequest, kind: str, row_id: int, file_name: str) -> HttpResponseBase:
    return send(request, downloads.BY_KIND[kind](row_id), "application/octet-stream")


@signature_required
def upload(request: HttpRequest, upload_id: int) -> HttpResponse:
    if "Content-Length" not in request.headers:
        return JsonResponse({"detail": "You must provide the Content-Length HTTP header."}, status=411)
    with StoredFile.storing(cast(IO[bytes], request)) as file:
        is_filled = uploads.fill({upload_id: file})
    if not is_filled:
        raise Http404
    return HttpResponse(headers={"ETag": quote_etag(file.md5)})
