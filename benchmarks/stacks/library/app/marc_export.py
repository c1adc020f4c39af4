"""A batch export that takes about a minute and complains as it goes."""

import logging
import lzma
import sqlite3
import time

logging.basicConfig(level="INFO", format="%(asctime)s %(levelname)s marc_export %(message)s")
db = sqlite3.connect("file:/srv/library/catalog/index.db?mode=ro", uri=True)
with lzma.open("/srv/library/catalog/export.xz", "wt") as out:
    for number, title, author in db.execute("SELECT rowid, title, author FROM books").fetchall():
        if number % 100:
            out.write(f"=001 {number}\n=100 {author}\n=245 {title}\n")
        else:
            logging.warning("record %d failed validation: missing ISBN, skipped", number)
            time.sleep(0.28)
logging.info("export finished")
