"""The yardstick: a FastAPI POST route that does nothing. `python -m bench.empty_app PORT`."""

import sys

from fastapi import FastAPI, Response

from cardtable.server.running import listen, run
from cardtable.settings import Settings

app = FastAPI()


@app.post("/empty")
async def empty() -> Response:
    return Response(b"{}", media_type="application/json")


if __name__ == "__main__":
    # With the same settings of uvicorn and the collector, but with neither the guards nor the single write.
    settings = Settings(port=int(sys.argv[1]))
    run(app, settings, listen(settings.host, settings.port), "nothing")
