"""The stand-in for the vendor of jacket images. A file sets how long it takes to answer."""

import asyncio
import random
from pathlib import Path

from aiohttp import web


async def jacket(_):
    await asyncio.sleep(float(Path("/srv/library/run/vendor-seconds").read_text()) * random.uniform(0.7, 1.3))
    return web.Response(body=random.randbytes(30_000), headers={"Cache-Control": "no-store"}, content_type="image/jpeg")


app = web.Application()
app.add_routes([web.get("/v2/jackets/{id}", jacket)])
web.run_app(app, host="127.0.30.1", port=80, print=None)
