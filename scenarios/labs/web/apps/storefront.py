"""The pages. Carts live in Redis; everything else comes from catalog and orders."""

import os
from typing import Any

import requests
from flask import render_template, request

from .common import cache, create_app

app = create_app(__name__)
carts = cache()
CATALOG, ORDERS = os.environ["CATALOG_URL"], os.environ["ORDERS_URL"]


def call(method: str, url: str, **options: Any) -> Any:
    answer = requests.request(method, url, timeout=3, **options)
    answer.raise_for_status()
    return answer.json()


@app.errorhandler(requests.RequestException)
def backend_failed(error: requests.RequestException) -> tuple[str, int]:
    app.logger.error("%s %s failed: %s", request.method, request.path, error)
    return "Sorry, something went wrong.", 502


@app.get("/")
def home() -> str:
    return render_template("page.html", title="Welcome", rows=[])


@app.get("/products/<int:number>")
def product(number: int) -> str:
    return render_template("page.html", title="Product", rows=[call("GET", f"{CATALOG}/v1/products/{number}")])


@app.get("/search")
def search() -> str:
    return render_template("page.html", title="Results", rows=call("GET", f"{CATALOG}/v1/search", params=request.args))


@app.post("/cart")
def add_to_cart() -> str:
    carts.set(f"cart:{request.form['customer']}", request.form["product"], ex=120)
    return render_template("page.html", title="Your cart", rows=[request.form])


@app.post("/checkout")
def checkout() -> str:
    item = call("GET", f"{CATALOG}/v1/products/{request.form['product']}")
    order = {"email": request.form["customer"], "product": item["id"], "cents": item["cents"]}
    placed = call("POST", f"{ORDERS}/v1/orders", json=order)
    carts.delete(f"cart:{request.form['customer']}")
    return render_template("page.html", title="Thank you", rows=[placed])


@app.get("/account")
def account() -> str:
    rows = call("GET", f"{ORDERS}/v1/orders", params={"email": request.args["customer"]})
    return render_template("page.html", title="Your purchases", rows=rows)
