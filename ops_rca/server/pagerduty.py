"""PagerDuty: its signed v3 webhooks come in as alerts, and the answer goes back as a note on the incident."""

import hmac
from typing import Any

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from ops_rca.render.chat_formats import plain_text
from ops_rca.server.alerts import Alert, Notification
from ops_rca.server.chat.hooks import exchange
from ops_rca.server.options import PagerDutyOptions, secret
from ops_rca.server.outbox import Post
from ops_rca_connectors.errors import InputError

_STATUSES = {"incident.triggered": "firing", "incident.reopened": "firing", "incident.resolved": "resolved"}


class _Reference(BaseModel):
    summary: str | None = None


class _Incident(BaseModel):
    id: str = Field(pattern=r"^[A-Za-z0-9]{1,64}$")  # it becomes part of an address
    title: str
    created_at: AwareDatetime | None = None
    html_url: str | None = None
    urgency: str | None = None
    service: _Reference | None = None


class _Event(BaseModel):
    event_type: str
    occurred_at: AwareDatetime
    data: Any = None


class _Webhook(BaseModel):
    event: _Event


class PagerDutyAlert(Alert):
    incident_id: str

    @property
    def pagerduty_id(self) -> str:
        return self.incident_id


class PagerDuty:
    rate = (1, 1.0)

    def __init__(self, options: PagerDutyOptions) -> None:
        self._api_url = options.api_url
        # Each subscription has a secret of its own.
        listed = secret(options.secret_env, "the signing secret of the PagerDuty webhook subscription").split(",")
        self._secrets = [one.strip().encode() for one in listed if one.strip()]
        self._headers = {
            "Authorization": f"Token token={secret(options.api_key_env, 'a PagerDuty REST API key')}",
            "Accept": "application/vnd.pagerduty+json;version=2",
            "From": options.from_email,
        }

    def is_signed(self, body: bytes, header: str) -> bool:
        """While a secret is rotated, the header holds several signatures. None is dated, but a repeat does nothing."""
        given = [one.strip().encode() for one in header.split(",")]
        expected = [f"v1={hmac.digest(key, body, 'sha256').hex()}".encode() for key in self._secrets]
        return any(hmac.compare_digest(one, other) for one in given for other in expected)

    def send(self, post: Post) -> None:
        """A note has no idempotency key, so after an attempt without an answer, look for its text."""
        url, content = f"{self._api_url}/incidents/{post.channel}/notes", plain_text(post.message)
        if post.may_have_arrived:
            notes = exchange("GET", url, headers=self._headers).json()["notes"]
            if any(note["content"].split() == content.split() for note in notes):
                return
        exchange("POST", url, headers=self._headers, json={"note": {"content": content}})


def notification_in(body: bytes) -> Notification:
    """Other events are empty and not refused: after three refusals PagerDuty switches the subscription off."""
    try:
        event = _Webhook.model_validate_json(body).event
        if event.event_type not in _STATUSES:
            return Notification(alerts=[])
        incident = _Incident.model_validate(event.data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the body"
        raise InputError(f"this is not a PagerDuty v3 webhook: {place}: {first['msg']}") from None
    labels = {"alertname": incident.title, "severity": "critical" if incident.urgency == "high" else "warning"}
    if incident.service and incident.service.summary:
        labels["service"] = incident.service.summary
    is_reopened = event.event_type == "incident.reopened"
    alert = {
        "status": _STATUSES[event.event_type],
        "labels": labels,
        "startsAt": event.occurred_at if is_reopened else incident.created_at or event.occurred_at,
        "endsAt": event.occurred_at,
        "generatorURL": incident.html_url,
        "incident_id": incident.id,
    }
    return Notification(alerts=[PagerDutyAlert.model_validate(alert)])
