"""Patient records: demographics, visits and uploaded documents."""

import logging
import uuid
from pathlib import Path
from typing import Any

from common import database, settings
from fastapi import FastAPI, HTTPException
from web import serve

log = logging.getLogger("records")
app = FastAPI()


def query(sql: str, *values: object) -> tuple[tuple[Any, ...], ...]:
    with database() as connection, connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()


def audit(action: str, patient: int) -> None:
    with Path(settings["AUDIT_FILE"]).open("a") as trail:
        trail.write(f"{action} {patient}\n")


@app.get("/patients/{patient}")
def demographics(patient: int) -> dict[str, Any]:
    rows = query("SELECT name, phone FROM patients WHERE id = %s", patient)
    if not rows:
        log.warning("patient %d not found", patient)
        raise HTTPException(404)
    audit("read", patient)
    return {"name": rows[0][0], "phone": rows[0][1]}


@app.get("/patients/{patient}/visits")
def visits(patient: int) -> dict[str, Any]:
    person = demographics(patient)
    rows = query("SELECT seen_on, note FROM visits WHERE patient_id = %s ORDER BY seen_on DESC", patient)
    return {**person, "visits": rows[: int(settings["PAGE_SIZE"])]}


@app.post("/patients/{patient}/documents", status_code=201)
def store(patient: int, document: dict[str, str]) -> dict[str, str]:
    name = f"{uuid.uuid4().hex[:12]}.txt"
    (Path(settings["DOCUMENT_DIR"]) / name).write_text(document["text"])
    query("INSERT INTO documents (patient_id, name) VALUES (%s, %s)", patient, name)
    log.info("stored document %s for patient %d", name, patient)
    return {"name": name}


if __name__ == "__main__":
    serve(app)
