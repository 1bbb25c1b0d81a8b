"""Short ways to act on a table over HTTP."""

import json
import uuid
from contextlib import contextmanager

ANN_AND_VACANT = [{"name": "Ann"}, {"vacant": True}]
# A wins by playing its only card.
ONE_MOVE_GAME = {"hands": {"A": ["Red 1"], "B": ["Blue 2"]}, "discard": ["Red 5"], "supply": ["Green 9"]}


def new_key():
    return str(uuid.uuid4())


def accepted(response, status=200):
    assert response.status_code == status, response.text
    return response.json()


def refused(response, status, code):
    assert (response.status_code, response.json().get("code")) == (status, code), response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()


def ids(place):
    return [card["id"] for card in place["cards"]]


def read_events(response):
    """Each snapshot of a server-sent stream, checked against its event's id."""
    version = None
    for line in response.iter_lines():
        if line.startswith("id: "):
            version = int(line[4:])
        elif line == "event: revoked":
            yield "revoked"
            return
        elif line.startswith("data: "):
            snapshot = json.loads(line[6:])
            assert snapshot["version"] == version
            yield snapshot


class HttpTable:
    """`who` is a seat, "host", "invite", any other token, or None for no token."""

    def __init__(self, http, created):
        self.http = http
        self.created = created
        self.id = created["id"]
        self.url = f"/v1/tables/{self.id}"
        given = created.get("tokens") or {"seats": {}}
        self.tokens = {role: token for role, token in given.items() if role != "seats"} | given["seats"]

    @classmethod
    def create(cls, http, preset="inspector", **body):
        return cls(http, accepted(http.post("/v1/tables", json={"preset": preset, **body}), 201))

    def through(self, http):
        """The same table, by way of another client or node."""
        other = HttpTable(http, self.created)
        other.tokens = self.tokens
        return other

    def headers(self, who=None, key=None, headers=None):
        token = {"Authorization": f"Bearer {self.tokens.get(who, who)}"} if who else {}
        return token | ({"Idempotency-Key": key} if key else {}) | (headers or {})

    def get(self, path="", who=None, headers=None, **query):
        return self.http.get(self.url + path, params=query, headers=self.headers(who, headers=headers))

    def post(self, path, body=None, who=None, key=None, headers=None):
        return self.http.post(self.url + path, json=body, headers=self.headers(who, key, headers))

    def patch(self, seat, body, who=None):
        return self.http.patch(f"{self.url}/seats/{seat}", json=body, headers=self.headers(who))

    def remove(self, seat, who=None):
        return self.http.delete(f"{self.url}/seats/{seat}", headers=self.headers(who))

    def see(self, who=None, **query):
        return accepted(self.get(who=who, **query))

    def play(self, card, who=None, **fields):
        return accepted(self.post("/moves", {"type": "play", "card": card, **fields}, who))

    def join(self, **body):
        joined = accepted(self.post("/join", body, "invite"))
        self.tokens[joined["you"]] = joined["token"]
        return joined

    def entries(self, who=None):
        page = {"next": -1}
        entries = []
        while page["next"] is not None:
            page = accepted(self.get("/events", who, after=page["next"], limit=1000))
            entries += page["entries"]
        return entries

    def play_first_moves(self, most=50_000):
        """Posts back the first of `legal_moves`, for whichever seat must decide."""
        snapshot = self.see()
        for _ in range(most):
            if snapshot["status"] == "finished":
                break
            seat = snapshot["active"] or snapshot["seats"][0]["id"]
            who = seat if self.tokens else None
            if snapshot["you"] != who:
                snapshot = self.see(who)
            snapshot = accepted(self.post("/moves", snapshot["legal_moves"][0], who))
        return snapshot

    @contextmanager
    def stream(self, who=None, headers=None, **query):
        url, headers = f"{self.url}/stream", self.headers(who, headers=headers)
        with self.http.stream("GET", url, params=query, headers=headers) as response:
            assert response.status_code == 200, response.read()
            yield read_events(response)
