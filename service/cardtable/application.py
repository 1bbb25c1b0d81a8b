"""The public way to the FastAPI application. Importing it loads no server."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fastapi import FastAPI


def create_app(*, dependencies: Sequence[Any] = (), **settings: Any) -> "FastAPI":
    """The service, to run, mount or extend. Its lifespan opens the database.

    Settings are the `CARDTABLE_*` variables' names in lower case, and win over them.
    `dependencies`, each a `Depends(...)`, run before every `/v1` route.
    """
    from cardtable.api.app import build_app
    from cardtable.input.spelling import quote, suggest
    from cardtable.settings import Settings

    for name in settings:
        if name not in Settings.model_fields:
            raise TypeError(f"{quote(name)} is not a setting. {suggest(name, Settings.model_fields)}")
    return build_app(Settings(**settings), dependencies)
