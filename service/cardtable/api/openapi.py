"""`python -m cardtable.api.openapi` prints the OpenAPI document."""

import json
from typing import Any

from cardtable.api.app import build_app
from cardtable.settings import Settings


def openapi_document() -> dict[str, Any]:
    return build_app(Settings.model_construct()).openapi()


if __name__ == "__main__":
    print(json.dumps(openapi_document(), indent=2))
