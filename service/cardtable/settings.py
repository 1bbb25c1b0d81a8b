"""The server's settings. Each is also a `CARDTABLE_*` environment variable."""

import json
import os
import re
from collections.abc import Iterator
from datetime import timedelta
from difflib import get_close_matches
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from cardtable.input.ages import seconds_in
from cardtable.store.address import check_database

ENV_PREFIX = "CARDTABLE_"
_DEFAULT_PORT = 8000
_LONGEST_AGE = timedelta(days=36_500)
_ORIGIN = re.compile(r"\*|null|[a-z][a-z0-9+.-]*://[^\s/?#@*]+")
_PREFIX = re.compile(r"(/(?!\.+(/|$))[A-Za-z0-9._~-]+)*")


def expand_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:  # '~draft' names no user, so it is a file's name.
        return path


def _read_list(value: object) -> object:
    """A JSON list, or words with commas or spaces between them."""
    if not isinstance(value, str):
        return value
    if not value.lstrip().startswith("["):
        return value.replace(",", " ").split()
    try:
        return json.loads(value)
    except ValueError:
        raise ValueError("Give a JSON list, or values with commas between them") from None


def _read_origin(value: str) -> str:
    origin = value.rstrip("/").lower()
    if not _ORIGIN.fullmatch(origin):
        raise ValueError("Each must be * or an origin with no path, such as https://example.com")
    return re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", origin)  # As a browser sends it.


def _read_prefix(value: str) -> str:
    prefix = f"/{value.strip('/')}".rstrip("/")
    if not _PREFIX.fullmatch(prefix):
        raise ValueError("It must be a path such as /cards, made of letters, digits and . _ ~ -")
    return prefix


def _read_proxy(value: str) -> str:
    """uvicorn would take a host's name too, and then never match it."""
    try:
        return value if value == "*" else str(ip_network(value, strict=False))
    except ValueError:
        raise ValueError("Each must be an IP address, a network such as 10.0.0.0/8, or *") from None


def _read_api_key(value: SecretStr) -> SecretStr:
    key = value.get_secret_value().strip()
    if not key or not key.isprintable():
        raise ValueError("It must be one line of text, and not blank")
    return SecretStr(key)


def _read_port(value: object) -> object:
    """Kubernetes and Docker links set CARDTABLE_PORT=tcp://… wherever a service has that name."""
    return _DEFAULT_PORT if isinstance(value, str) and re.match("(tcp|udp|sctp)://", value) else value


def _read_age(value: object) -> timedelta:
    seconds = value.total_seconds() if isinstance(value, timedelta) else seconds_in(str(value))
    if seconds <= 0:  # Whoever writes 0 for "off" must not lose every table.
        raise ValueError("It must be more than 0. To keep tables for ever, leave it out")
    return timedelta(seconds=min(seconds, _LONGEST_AGE.total_seconds()))


_Origin = Annotated[str, AfterValidator(_read_origin)]
_Proxy = Annotated[str, AfterValidator(_read_proxy)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX,
        env_ignore_empty=True,
        frozen=True,
        str_strip_whitespace=True,
        hide_input_in_errors=True,
    )

    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535), BeforeValidator(_read_port)] = _DEFAULT_PORT
    database: Annotated[str, Field(min_length=1), AfterValidator(check_database)] = "cardtable.db"
    api_key: Annotated[SecretStr, AfterValidator(_read_api_key)] | None = None
    cors_origins: Annotated[tuple[_Origin, ...], NoDecode, BeforeValidator(_read_list)] = ("*",)
    create_rate: Annotated[int, Field(ge=0)] = 6000
    presets: Annotated[Path, AfterValidator(expand_home)] | None = None
    keep_for: Annotated[timedelta, BeforeValidator(_read_age)] | None = None
    cache_mb: Annotated[int, Field(ge=1)] = 512
    access_log: bool = False
    root_path: Annotated[str, AfterValidator(_read_prefix)] = ""
    trusted_proxies: Annotated[tuple[_Proxy, ...], NoDecode, BeforeValidator(_read_list)] = ()

    @field_validator("*", mode="before")
    @classmethod
    def _trim(cls, value: object) -> object:
        """An environment file that was saved on Windows ends each value with a carriage return."""
        return str(value).strip() if isinstance(value, str | Path) else value


def misspelt_variables() -> Iterator[str]:
    """Warnings: CARDTABLE_APIKEY would leave the server open. Not errors: Kubernetes sets such names."""
    known = [name.upper() for name in Settings.model_fields]
    for variable in os.environ:
        name = variable.upper().removeprefix(ENV_PREFIX)
        if variable.upper().startswith(ENV_PREFIX) and name not in known:
            near = get_close_matches(name, known, n=1)
            advice = f" Did you mean {ENV_PREFIX}{near[0]}?" if near else ""
            yield f"{variable} is not a setting, and is ignored.{advice}"
