"""The org's OAuth endpoint, and the sessions that it has opened."""

import secrets
from urllib.parse import parse_qsl

import jwt

from tests.standin.wire import Reply

_JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer"


class Login:
    def __init__(self):
        self.client_id = "3MVG9-stand-in-app"
        self.client_secret = "made-up+secret/with=signs&more"
        self.username = "pipeline@example.com"
        self.audience = "https://login.salesforce.com"
        self.public_key = None
        self.tokens = []
        """Every token ever issued."""
        self._live = set()

    def issue(self, org_id):
        token = f"{org_id[:15]}!AQ.{secrets.token_hex(24)}"
        self.tokens.append(token)
        self._live.add(token)
        return token

    def expire_sessions(self):
        self._live.clear()

    def admits(self, request):
        return request.headers.get("Authorization", "").removeprefix("Bearer ") in self._live

    def answer(self, request, org_id, instance_url):
        if objection := self._objection(dict(parse_qsl(request.body.decode()))):
            return Reply({"error": "invalid_grant", "error_description": objection}, 400)
        return Reply(
            {
                "access_token": self.issue(org_id),
                "instance_url": instance_url,
                "id": f"{instance_url}/id/{org_id}/005Xk000001userAAA",
                "token_type": "Bearer",
            }
        )

    def _objection(self, form):
        if form.get("grant_type") == _JWT_BEARER:
            return self._objection_to_assertion(form.get("assertion"))
        expected = {
            "grant_type": "client_credentials",
            "client_id": self.client_id,
            "client_secret": self.client_secret,
        }
        return None if form == expected else "invalid client credentials"

    def _objection_to_assertion(self, assertion):
        if not self.public_key:
            return "the app has no certificate"
        try:
            jwt.decode(
                assertion,
                self.public_key,
                algorithms=["RS256"],
                audience=self.audience,
                issuer=self.client_id,
                subject=self.username,
                options={"require": ["exp", "sub"]},
            )
        except jwt.PyJWTError as error:
            return str(error)
        return None
