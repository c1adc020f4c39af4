"""Products from PostgreSQL, cached in Redis."""

import json
from typing import Any

import redis
from flask import abort, request

from .common import cache, create_app, database

app = create_app(__name__)
products = cache()


@app.get("/v1/products/<int:number>")
def product(number: int) -> Any:
    if cached := products.get(f"product:{number}"):
        return json.loads(cached)
    with database() as db:
        row = db.execute("SELECT id, name, cents FROM products WHERE id = %s", [number]).fetchone() or abort(404)
    try:
        products.set(f"product:{number}", json.dumps(row), ex=20)
    except redis.RedisError as error:
        app.logger.warning("Could not cache product %s: %s", number, error)
    return row


@app.get("/v1/search")
def search() -> Any:
    pattern = f"%{request.args['q']}%"
    with database() as db:
        return db.execute("SELECT id, name, cents FROM products WHERE name ILIKE %s LIMIT 20", [pattern]).fetchall()
