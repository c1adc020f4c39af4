"""Charge the card, store the order and write its invoice."""

import os
from pathlib import Path
from typing import Any

import requests
from flask import request

from .common import create_app, database

app = create_app(__name__)
INVOICES = Path(os.environ["INVOICE_DIR"])


@app.post("/v1/orders")
def place() -> Any:
    order = request.get_json()
    try:
        answer = requests.post(f"{os.environ['PAYMENTS_URL']}/v1/charges", json={"amount": order["cents"]}, timeout=2)
        answer.raise_for_status()
    except requests.RequestException as error:
        app.logger.error("Charge failed: %s", error)
        return {"error": "payment unavailable"}, 503
    charge = answer.json()
    if not charge["paid"]:
        app.logger.warning("Card declined for charge %s", charge["id"])
        return {"status": "declined"}
    with database() as db:
        db.execute("INSERT INTO purchases (email, product, cents) VALUES (%(email)s, %(product)s, %(cents)s)", order)
        (INVOICES / f"{charge['id']}.txt").write_text(f"{order['email']} paid {order['cents'] / 100:.2f}\n")
    app.logger.info("Order placed, charge %s", charge["id"])
    return {"status": "placed"}, 201


@app.get("/v1/orders")
def history() -> Any:
    query = "SELECT id, product, cents FROM purchases WHERE lower(trim(email)) = lower(%s)"
    with database() as db:
        return db.execute(query, [request.args["email"]]).fetchall()
