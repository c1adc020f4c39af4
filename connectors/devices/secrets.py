"""Keep secrets out of the model. Readers take only the lines that they know, and each of those passes `masked`."""

from collections.abc import Sequence

# What follows one of these is a secret, or free text in which somebody may have noted one.
_HIDING = frozenset(
    {"password", "secret", "key", "key-string", "authentication-key", "md5", "community", "cipher", "simple", "plain"}
    | {"authentication-mode", "message", "description", "name", "remark", "comment"}
)
# The word after one of these is a name, even if it is `secret`.
_NAMING = frozenset({"route-map", "route-policy", "prefix-list", "ip-prefix", "access-group", "acl"})
_MODES = frozenset({"null", "simple", "md5", "hmac-md5", "hmac-sha256", "keychain"})


def masked(words: Sequence[str]) -> str:
    for at, word in enumerate(words[:-1]):
        # In `neighbor acl password ...`, `acl` is itself a name.
        is_name = at and words[at - 1] in _NAMING and not (at == 2 and words[0] in ("neighbor", "peer"))
        if word.lower() in _HIDING and not is_name:
            shown = at + 1 + (word == "authentication-mode" and words[at + 1] in _MODES)
            return " ".join([*words[:shown], *["..."] * (shown < len(words))])
    return " ".join(words)


class Keyring:
    """Numbers the secrets of one folder, so that two ends can be compared. A hash would let a guess be checked."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], str] = {}

    def number(self, secret: str | None, key_id: str = "", length: int | None = None) -> str:
        """Empty for a secret that is enciphered (None) or struck out. The protocol uses only `length` characters."""
        if not secret or secret.startswith("<") or not secret.strip("*xX.") or "redacted" in secret.lower():
            return ""
        return self._numbers.setdefault((key_id, secret[:length]), str(len(self._numbers) + 1))


def cisco_secret(words: Sequence[str]) -> str | None:
    """The clear text of `[TYPE] SECRET`. Type 7 is salted, so that equal secrets look different until it is undone."""
    match words:
        case ["7", scrambled]:
            from netutils.password import decrypt_cisco_type7

            try:
                return decrypt_cisco_type7(scrambled)
            except (ValueError, IndexError):
                return None
        case ["0", _, *_]:
            return " ".join(words[1:])
        case [kind, _, *_] if len(kind) == 1 and kind.isdigit():
            return None
    return " ".join(words)


def vrp_secret(words: Sequence[str]) -> str | None:
    """The clear text of `plain SECRET` or `simple SECRET`. Each device enciphers with a key of its own."""
    return " ".join(words[1:]) if words and words[0] in ("plain", "simple") else None
