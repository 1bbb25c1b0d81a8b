"""Reading `--database`. Settings import this, so it loads no database library."""

import re
from urllib.parse import unquote, urlencode

_NOT_A_PATH = re.compile(r"^postgres(ql)?(\+\w+)?(:|//)|\b(password|dbname)\s*=", re.IGNORECASE)
_HOST = r"(\[[^\]]*\]|[^:/?@,\[\]]*)(?::([0-9]*))?"
# The user is tried last, so that an @ in the query does not end one.
_URL = re.compile(
    rf"(?P<start>postgres[\w+]*://(?:[^:/?]*(?::[^@]*)?@)??)(?P<hosts>{_HOST}(?:,{_HOST})*)"
    r"(?P<path>/[^?@]*)?(?:\?(?P<query>\w+=.*))?"
)


def check_database(value: str) -> str:
    """A URL that is misread would become a file's or a host's name, password and all."""
    _, is_url, address = for_sqlalchemy(value).partition("://")
    if not is_url and _NOT_A_PATH.search(value):
        raise ValueError("Write a PostgreSQL database as postgresql://user@host/name")
    if is_url and not value.startswith("sqlite") and address.partition(":")[2].count("@") > 1:
        raise ValueError("Write an @ in a password as %40")
    return value


def for_sqlalchemy(url: str) -> str:
    """Rewrites what libpq's URLs allow and SQLAlchemy's do not: several hosts, and an @ in the query."""
    parts = _URL.fullmatch(url)
    if parts is None:
        return url
    hosts, query = parts["hosts"], (parts["query"] or "").replace("@", "%40")
    if "," in hosts:
        pairs = [re.findall(_HOST, host)[0] for host in hosts.split(",")]
        names = ",".join(unquote(name.strip("[]")) for name, _ in pairs)
        ports = ",".join(port or "5432" for _, port in pairs)
        hosts, query = "", f"{urlencode({'host': names, 'port': ports})}&{query}"
    return f"{parts['start']}{hosts}{parts['path'] or '/'}?{query}"
