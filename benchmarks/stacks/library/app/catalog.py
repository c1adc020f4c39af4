"""Search and title records, from an SQLite full-text index."""

import asyncio
import difflib
import logging
import os
import sqlite3
from contextlib import closing

from prometheus_client import Counter, Histogram, generate_latest
from tornado.web import Application, RequestHandler

VERSION = os.environ["VERSION"]
REQUESTS = Counter("tornado_http_requests", "Requests", ["handler", "code"])
SECONDS = Histogram("tornado_http_request_duration_seconds", "Duration", ["handler"], buckets=[0.01, 0.1, 0.5, 2])
SELECT = f"SELECT rowid AS id, title, author AS {'creator' if VERSION == '3.0.0' else 'author'} FROM books"


def query(clause, *values):
    with closing(sqlite3.connect("file:/srv/library/catalog/index.db?mode=ro", uri=True)) as db:
        db.row_factory = sqlite3.Row
        return [dict(row) for row in db.execute(f"{SELECT} {clause}", values)]


class Measured(RequestHandler):
    def on_finish(self):
        name = type(self).__name__.lower()
        REQUESTS.labels(name, self.get_status()).inc()
        SECONDS.labels(name).observe(self.request.request_time())


class Search(Measured):
    def get(self):
        text = self.get_argument("q")
        if VERSION == "2.4.0":
            books = sorted(query(""), key=lambda book: -difflib.SequenceMatcher(None, text, book["title"]).ratio())
        else:
            books = query("WHERE books MATCH ? LIMIT 20", text)
        self.write({"books": books[:20]})


class Book(Measured):
    def get(self, number):
        self.write(query("WHERE rowid = ?", int(number))[0])


class Metrics(RequestHandler):
    def get(self):
        self.set_header("Content-Type", "text/plain")
        self.write(generate_latest())


async def main():
    logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s %(name)s %(message)s")
    app = Application([("/search", Search), (r"/books/(\d+)", Book), ("/metrics", Metrics)])
    app.listen(8000, "127.0.20.20", reuse_port=True)
    logging.info("catalog %s listening", VERSION)
    await asyncio.Event().wait()


asyncio.run(main())
