"""Where a backend is, how to log in, and how hard it may be pressed."""

import base64
from pathlib import Path
from typing import Self
from urllib.parse import unquote, urlsplit, urlunsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, model_validator

from ops_rca_connectors.errors import InputError


class Endpoint(BaseModel):
    """An HTTP backend. `connectors.http.Http` talks to one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, hide_input_in_errors=True)

    url: str
    username: str | None = None
    password: SecretStr | None = None
    password_file: Path | None = None
    token: SecretStr | None = None
    token_file: Path | None = None
    api_key: SecretStr | None = None
    api_key_file: Path | None = None
    tenant: str | None = None
    headers: dict[str, SecretStr] = {}
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    verify_tls: bool = True
    timeout: float = Field(10.0, gt=0, description="Seconds for one request, body included.")
    retries: int = Field(1, ge=0, le=5)
    concurrency: int = Field(4, ge=1, le=32)
    max_requests: int = Field(3_000, ge=1, description="Requests in one diagnosis.")

    @model_validator(mode="before")
    @classmethod
    def _split_url(cls, given: object) -> object:
        """Move a login out of the URL, which is shown in reports."""
        if not isinstance(given, dict) or not isinstance(url := given.get("url"), str):
            return given
        try:
            parts = urlsplit(url.strip() if "://" in url else f"http://{url.strip()}")
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable or any(char.isspace() for char in parts.netloc):
            raise ValueError("the URL must look like http://host:port or https://host/path")
        if parts.query or parts.fragment:
            raise ValueError("the URL must end with its path; give parameters as headers or a tenant")
        login = (
            {"username": unquote(parts.username), "password": unquote(parts.password or "")} if parts.username else {}
        )
        bare = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path.rstrip("/"), "", ""))
        return {**given, **login, "url": bare}

    @model_validator(mode="after")
    def _check_login(self) -> Self:
        ways = [self.username, self.token or self.token_file, self.api_key or self.api_key_file]
        if sum(bool(way) for way in ways) > 1:
            raise ValueError("give only one of username, token and api_key")
        if (self.password or self.password_file) and not self.username:
            raise ValueError("a password needs a username")
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs cert_file")
        return self

    def request_headers(self) -> dict[str, str]:
        """Secret files are read on every call, so that a rotated token is picked up."""
        headers = {"X-Scope-OrgID": self.tenant, "THANOS-TENANT": self.tenant} if self.tenant else {}
        if self.username:
            login = f"{self.username}:{_secret(self.password, self.password_file)}"
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        elif token := _secret(self.token, self.token_file):
            headers["Authorization"] = f"Bearer {token}"
        elif key := _secret(self.api_key, self.api_key_file):
            headers["Authorization"] = f"ApiKey {key}"
        headers |= {name: value.get_secret_value().strip() for name, value in self.headers.items()}
        for name, value in headers.items():
            # HTTP libraries quote a bad value in their error, and the value may be a secret.
            if not (name + value).isascii() or not (name + value).isprintable():
                raise InputError(f"The {name!r} header for {self.url} holds a line break or a non-ASCII character.")
        return headers

    def check_files(self) -> None:
        for setting in ("ca_file", "cert_file", "key_file"):
            if (path := getattr(self, setting)) and not path.exists():
                raise InputError(f"The {setting} for {self.url} does not exist: {path}")
        self.request_headers()


def _secret(value: SecretStr | None, file: Path | None) -> str:
    if value:
        return value.get_secret_value().strip()
    try:
        return file.read_text(encoding="utf-8-sig").strip() if file else ""
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not text"
        raise InputError(f"Cannot read the secret in {file}: {reason}.") from None
