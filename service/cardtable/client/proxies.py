"""The way to one server, by the environment's proxy variables.

httpx would read them itself, but it fails on any entry that it cannot use, even one for another host.
"""

from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address, ip_network
from typing import TypeVar
from urllib.request import getproxies

import httpx

from cardtable.client.errors import invalid_request

T = TypeVar("T")

# Each stream holds a connection, so a cap would let streams keep moves out.
_POOL = httpx.Limits(max_connections=None, max_keepalive_connections=20)


def proxy_for(url: httpx.URL) -> tuple[str, str] | None:
    """The variable that applies, and its value."""
    proxies = getproxies()
    if any(_exempts(entry.strip(), url) for entry in proxies.get("no", "").split(",")):
        return None
    scheme = next((scheme for scheme in (url.scheme, "all") if proxies.get(scheme, "").strip()), None)
    return (f"{scheme.upper()}_PROXY", proxies[scheme].strip()) if scheme else None


def _exempts(entry: str, url: httpx.URL) -> bool:
    with suppress(ValueError):
        return ip_address(url.host) in ip_network(entry.strip("[]"), strict=False)
    try:
        pattern = httpx.URL(entry if "://" in entry else f"all://{entry}")
        host = pattern.host
    except (httpx.InvalidURL, UnicodeError):
        return False
    is_covered = host in ("*", url.host) or bool(host and url.host.endswith("." + host.lstrip("*.")))
    return is_covered and pattern.scheme in ("all", url.scheme) and pattern.port in (None, url.port)


def transport(kind: Callable[..., T], proxy: tuple[str, str] | None) -> T:
    """No error repeats the variable's value, which may hold a password."""
    variable, address = proxy or ("", "")
    try:
        return kind(limits=_POOL, proxy=proxy and (address if "://" in address else f"http://{address}"))
    except ImportError:
        cause = "It names a SOCKS proxy, which needs `pip install 'httpx[socks]'`"
    except (httpx.InvalidURL, ValueError):
        cause = "It must be the address of an http, https, socks5 or socks5h proxy"
    except OSError as error:
        raise invalid_request(f"The certificates cannot be read: {error}. Check SSL_CERT_FILE.") from None
    raise invalid_request(f"{variable}: {cause}. To do without it, put the server in NO_PROXY.")
