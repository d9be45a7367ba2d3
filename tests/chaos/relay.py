"""Stands before the arena. It passes every request on, and drops some of the replies."""

import json
import random
import re
from base64 import b64decode

from aiohttp import ClientError, ClientSession, web

ARENA = "http://arena-server:8000"
CHANCE = random.Random(1)


async def relay(request):
    body = await request.read()
    try:
        async with (
            ClientSession(auto_decompress=False) as session,
            session.request(
                request.method, ARENA + request.raw_path, headers=request.headers, data=body
            ) as reply,
        ):
            content = await reply.read()
    except ClientError:
        return web.Response(status=502)
    is_submission = b"submitResult" in body and request.path == "/graphql/"
    if is_submission and re.search(rb'"result": *{', content):
        number = b64decode(json.loads(body)["variables"]["input"]["match"]).partition(b":")[2]
        print(json.dumps({"accepted": int(number)}), flush=True)
    if request.path.endswith("/submit-result/") and reply.status == 201:
        print(json.dumps({"accepted": int(re.search(rb'"match"\D+(\d+)', body)[1])}), flush=True)
    # A result's reply is the one that it hurts most to lose.
    if CHANCE.random() < (0.3 if is_submission else 0.03):
        print(json.dumps({"dropped": request.path}), flush=True)
        request.transport.abort()
    headers = {name: value for name, value in reply.headers.items() if name.lower() != "transfer-encoding"}
    return web.Response(status=reply.status, headers=headers, body=content)


if __name__ == "__main__":
    app = web.Application(client_max_size=2**26)
    app.router.add_route("*", "/{path:.*}", relay)
    web.run_app(app, port=8000, print=None)
