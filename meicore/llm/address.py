"""A server's address: whether it is on this machine, and which key may be sent to it."""

import ipaddress
import os
import re
from urllib.parse import urlsplit

from meicore.errors import MeiError

OPENAI_KEY = "OPENAI_API_KEY"
_OPENAI = ("api.openai.com", 443)


def checked_url(url: str) -> str:
    """The address in one form, with the usual `/v1` if it has no path."""
    try:
        parts = urlsplit(url.strip())
        has_host = bool(re.fullmatch(r"[a-z0-9_.:-]+", parts.hostname or "")) and parts.port != 0
        is_valid = parts.scheme in ("http", "https") and has_host and not re.search(r"[\s\\]", url.strip())
    except ValueError:
        is_valid = False
    # The address is stored and shown, and may be a mistyped key, so no message repeats it.
    if not is_valid:
        raise MeiError("That is not a server's address. Give one such as http://localhost:11434/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise MeiError(
            f"A server's address cannot hold a password or a query. Put the key in {key_variable(url)} instead."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def outside_host(url: str | None) -> str | None:
    """Where a story would go, or None if it stays on this machine."""
    host = urlsplit(url or "").hostname
    try:
        return None if host in (None, "localhost") or ipaddress.ip_address(host or "").is_loopback else host
    except ValueError:
        return host


def key_variable(url: str) -> str:
    """Each host and port has a variable of its own, so that no key goes where it was not meant for."""
    parts = urlsplit(url.strip())
    is_secure = parts.scheme == "https"
    host, port = parts.hostname or "", parts.port or (443 if is_secure else 80)
    if is_secure and (host, port) == _OPENAI:
        return OPENAI_KEY
    name = re.sub(r"[.:]", "_", host.replace("_", "___").replace("-", "__")).upper()
    return f"MEI_KEY_{name}" + ("" if is_secure and port == 443 else f"_{port}")


def key_for(url: str) -> str:
    key = os.environ.get(key_variable(url), "").strip()
    if not re.fullmatch(r"[!-~]*", key):
        raise MeiError(f"The key in {key_variable(url)} has spaces or unusual characters. Copy it again.")
    return key
