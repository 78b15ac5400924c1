"""Superset's settings. Superset reads this file by its path, in its own environment."""

import hashlib
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

_folder = Path(os.environ["SUPERSET_HOME"])

SECRET_KEY = (_folder / "secret-key").read_text(encoding="utf-8").strip()
# Browsers share cookies between ports, so two homes would sign each other out.
SESSION_COOKIE_NAME = f"stdm-{hashlib.sha256(bytes(_folder)).hexdigest()[:8]}"
FEATURE_FLAGS = {"ESCAPE_MARKDOWN_HTML": True}
LOG_LEVEL = "WARNING"

if _password := os.environ.get("STDM_TRINO_PASSWORD"):
    _trino = ("trino", urlsplit(os.environ["STDM_TRINO_URL"]).hostname)

    # Superset then stores no password, and sends this one to no other server.
    def SQLALCHEMY_CUSTOM_PASSWORD_STORE(url: Any) -> str | None:  # noqa: N802
        return _password if (url.drivername, url.host) == _trino else None


# The browser may talk to this server alone. Nothing else stops the tracking pixel.
TALISMAN_CONFIG = {
    "content_security_policy": {
        "default-src": ["'self'"],
        "base-uri": ["'self'"],
        "img-src": ["'self'", "blob:", "data:"],
        "worker-src": ["'self'", "blob:"],
        "style-src": ["'self'", "'unsafe-inline'"],
        "script-src": ["'self'", "'strict-dynamic'"],
        "object-src": ["'none'"],
    },
    "content_security_policy_nonce_in": ["script-src"],
    "force_https": False,
    "session_cookie_secure": False,
}
