"""The patient portal: the public API, in front of scheduling and records."""

import json
import logging
from typing import Any

import httpx
from common import job_queue, settings
from fastapi import FastAPI, HTTPException
from prometheus_client import Counter
from web import serve

log = logging.getLogger("portal")
app = FastAPI()
client = httpx.Client(trust_env=False)
BOOKED = Counter("portal_appointments_booked_total", "Appointments booked")


def call(method: str, url: str, **options: Any) -> Any:
    try:
        response = client.request(method, url, timeout=float(settings["HTTP_TIMEOUT"]), **options)
        if response.status_code == 404:
            raise HTTPException(404)
        response.raise_for_status()
    except httpx.HTTPError as error:
        log.error("%s %s failed: %r", method, url, error)
        raise HTTPException(504 if isinstance(error, httpx.TimeoutException) else 502) from error
    return response.json()


@app.get("/")
def home() -> dict[str, str]:
    return {"notice": settings["NOTICE"]}


@app.get("/doctors/{doctor}/slots")
def slots(doctor: int, date: str | None = None) -> dict[str, Any]:
    if date:
        log.warning("query parameter 'date' is deprecated, use 'day'")
    url = f"{settings['SCHEDULING_URL']}/slots"
    page = {"slots": call("GET", url, params={"doctor": doctor, "day": 0})}
    if settings["FEATURE_ALTERNATIVE_SLOTS"] == "true":
        page["alternatives"] = [
            call("GET", url, params={"doctor": (doctor + offset) % 40 + 1, "day": day})
            for offset in range(8)
            for day in range(14)
        ]
    return page


@app.get("/patients/{patient}/chart")
def chart(patient: int) -> dict[str, Any]:
    return call("GET", f"{settings['RECORDS_URL']}/patients/{patient}/visits")


@app.get("/patients/{patient}/appointments")
def appointments(patient: int) -> list[int]:
    return call("GET", f"{settings['SCHEDULING_URL']}/appointments", params={"patient": patient})


@app.post("/patients/{patient}/documents", status_code=201)
def upload(patient: int, document: dict[str, str]) -> dict[str, str]:
    return call("POST", f"{settings['RECORDS_URL']}/patients/{patient}/documents", json=document)


@app.post("/appointments", status_code=201)
def book(booking: dict[str, int]) -> dict[str, int]:
    call("GET", f"{settings['RECORDS_URL']}/patients/{booking['patient']}")
    appointment = call("POST", f"{settings['SCHEDULING_URL']}/bookings", params=booking)
    with job_queue("notifications") as queue:
        queue.put(json.dumps({"kind": "confirmation", "appointment": appointment["id"], **booking}))
    BOOKED.inc()
    return appointment


if __name__ == "__main__":
    serve(app)
