"""Stand-ins for Polar and Patreon, on one loopback server. Polar's answers follow its SDK's types."""

import dataclasses
import hashlib
import hmac
import json
import threading
import typing
from base64 import b64encode
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from polar.v2026_10.outputs import Checkout, Dispute, Order
from standardwebhooks import Webhook

POLAR_TOKEN, POLAR_SECRET = "polar-token", f"whsec_{b64encode(b'the secret of polar').decode()}"
CAMPAIGN, PATREON_SECRET = "77", "the secret of patreon"
PAGE = 2
VARIABLES = {
    f"ARENA_SERVER_{name}": value
    for name, value in {
        "URL": "http://arena.test",
        "POLAR_TOKEN": POLAR_TOKEN,
        "POLAR_WEBHOOK_SECRET": POLAR_SECRET,
        "PATREON_CLIENT_ID": "id",
        "PATREON_CLIENT_SECRET": "secret",
        "PATREON_CAMPAIGN": CAMPAIGN,
        "PATREON_REFRESH_TOKEN": "refresh-0",
        "PATREON_WEBHOOK_SECRET": PATREON_SECRET,
    }.items()
}


@cache
def blank(kind):
    """The least that the SDK takes for one of its types."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if dataclasses.is_dataclass(kind):
        return {name: blank(hint) for name, hint in typing.get_type_hints(kind).items()}
    if origin is typing.Literal:
        return arguments[0]
    if origin in (list, dict):
        return origin()
    if arguments:
        return None if type(None) in arguments else blank(arguments[0])
    return kind()


def polar_webhook(order, kind="order.updated", secret=POLAR_SECRET, at=None):
    body = json.dumps({"type": kind, "timestamp": "", "api_version": "2026-10", "data": order})
    name, at = uuid4().hex, at or datetime.now(UTC)
    headers = {"webhook-id": name, "webhook-timestamp": str(int(at.timestamp()))}
    headers["webhook-signature"] = Webhook(secret).sign(name, at, body)
    return {"url": "/webhooks/polar/", "content": body, "headers": headers}


def patreon_webhook(who, secret=PATREON_SECRET, campaign=CAMPAIGN, event="members:pledge:update"):
    related = {"campaign": {"data": {"id": campaign}}, "user": {"data": {"id": who}}}
    body = json.dumps({"data": {"id": f"member-{who}", "type": "member", "relationships": related}}).encode()
    signature = hmac.new(secret.encode(), body, hashlib.md5).hexdigest()
    headers = {"X-Patreon-Event": event, "X-Patreon-Signature": signature}
    return {"url": "/webhooks/patreon/", "content": body, "headers": headers}


class Providers(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.reset()

    def reset(self):
        self.checkouts, self.orders, self.charged_back = [], {}, []
        self.members = {}
        """By Patreon's id of a user, the title of their tier."""
        self.refreshes, self.has_expired, self.is_down, self.visitor = 0, False, False, None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def pay(self, cents=500):
        """For the latest checkout."""
        checkout, name = self.checkouts[-1], str(uuid4())
        facts = {"id": name, "status": "paid", "paid": True, "net_amount": cents}
        self.orders[name] = blank(Order) | facts | {"product_id": checkout["products"][0]}
        self.orders[name]["metadata"] = checkout["metadata"]
        return self.orders[name]

    def refund(self, name, cents):
        order = self.orders[name]
        total = min(order["refunded_amount"] + cents, order["net_amount"])
        status = "refunded" if total == order["net_amount"] else "partially_refunded"
        self.orders[name] = order | {"refunded_amount": total, "status": status}
        return self.orders[name]

    def polar(self, path, query, body):
        if path == "/v1/checkouts/":
            self.checkouts.append(json.loads(body))
            return 201, blank(Checkout) | {"url": f"{self.url}/pay"}
        disputes = [blank(Dispute) | {"order_id": name, "status": "lost"} for name in self.charged_back]
        items, page = list(self.orders.values()) if "orders" in path else disputes, int(query["page"])
        pagination = {"total_count": len(items), "max_page": -(-len(items) // PAGE)}
        return 200, {"items": items[PAGE * (page - 1) :][:PAGE], "pagination": pagination}

    def token(self, form):
        if form["grant_type"] == "authorization_code":
            return 200, {"access_token": "visitor"}
        if form["refresh_token"] != f"refresh-{self.refreshes}":
            return 401, {}
        self.refreshes, self.has_expired = self.refreshes + 1, False
        return 200, {kind + "_token": f"{kind}-{self.refreshes}" for kind in ("access", "refresh")}

    def patreon(self, path, query):
        if not path.endswith("/members"):
            who = path.rpartition("member-")[2]
            return (200, self._document([who], self._member(who))) if who in self.members else (404, {})
        first = int(query.get("page[cursor]", 0))
        some = list(self.members)[first:][:PAGE]
        cursors = {"next": str(first + PAGE) if first + PAGE < len(self.members) else None}
        return 200, self._document(some, list(map(self._member, some))) | {
            "meta": {"pagination": {"cursors": cursors}}
        }

    def _member(self, who):
        tiers = [{"id": self.members[who], "type": "tier"}] if self.members[who] else []
        related = {"user": {"data": {"id": who}}, "currently_entitled_tiers": {"data": tiers}}
        return {"id": f"member-{who}", "attributes": {"last_charge_status": "Paid"}, "relationships": related}

    def _document(self, some, data):
        titles = filter(None, map(self.members.get, some))
        tiers = [{"id": title, "type": "tier", "attributes": {"title": title}} for title in titles]
        return {"data": data, "included": [*tiers, *({"id": who, "type": "user"} for who in some)]}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, answer = self._answer(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def do_GET(self):
        self.do_POST()

    def _answer(self, body):
        server, url = self.server, urlsplit(self.path)
        token, query = (
            self.headers.get("Authorization", "").removeprefix("Bearer "),
            dict(parse_qsl(url.query)),
        )
        if server.is_down:
            return 503, {}
        if url.path.startswith("/v1/"):
            return server.polar(url.path, query, body) if token == POLAR_TOKEN else (401, {})
        if url.path == "/token":
            return server.token(dict(parse_qsl(body)))
        if url.path == "/v2/identity":
            return 200, {"data": {"id": server.visitor, "attributes": {"full_name": "A patron"}}}
        is_valid = token == f"access-{server.refreshes}" and not server.has_expired
        return server.patreon(url.path, query) if is_valid else (401, {})

    def log_message(self, *_):
        """The default writes to standard error."""
