import logging
from urllib.parse import quote_plus

import pytest

from stdm.common.errors import UsageError
from stdm.home.settings import Org
from stdm.sources.data360.client import OrgError, SignInError, connect
from stdm.sources.data360.transport import safe_origin
from tests.standin import Reply, refusal

DISPLAY = "org display --target-org acme --json"
SHOW_TOKEN = "org auth show-access-token --target-org acme --json"


def reach(**settings):
    """Sign in, run a query, and give the org's id."""
    with connect(Org(**settings)) as client:
        assert client.query("SELECT 7").rows == [[7]]
        return client.org_id


def everything_in(error):
    """The text of an error and of all behind it, even what a traceback would leave out."""
    return repr(error) + everything_in(error.__cause__ or error.__context__) if error else ""


@pytest.fixture
def by_jwt(org, key_pair, monkeypatch):
    path, org.login.public_key = key_pair
    monkeypatch.delenv("STDM_CLIENT_SECRET")
    monkeypatch.setenv("STDM_USERNAME", org.login.username)
    monkeypatch.setenv("STDM_PRIVATE_KEY_FILE", str(path))


@pytest.fixture
def secure_org(start_org, company_tls, monkeypatch):
    authority, context = company_tls
    org = start_org(tls=context)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority))
    return org


def test_client_credentials_give_the_short_org_id(org):
    assert reach() == "00DXk000001demo"


def test_wrong_secret_is_tried_once_and_named(org, monkeypatch):
    monkeypatch.setenv("STDM_CLIENT_SECRET", "mistyped")
    with pytest.raises(SignInError, match=r"invalid client credentials.*STDM_CLIENT_SECRET"):
        reach()
    assert len(org.requests) == 1


def test_busy_login_is_retried(org):
    org.script("/token", Reply(b"", 503), Reply(b"", 429))
    assert reach()


@pytest.mark.parametrize(
    ("unset", "words"),
    [
        (["STDM_ORG_URL", "STDM_CLIENT_ID"], "set STDM_ORG_URL, STDM_CLIENT_ID"),
        (["STDM_USERNAME"], "set STDM_USERNAME"),
        (["STDM_USERNAME", "STDM_PRIVATE_KEY_FILE"], "set STDM_CLIENT_SECRET"),
    ],
)
def test_missing_variables_are_named(by_jwt, monkeypatch, unset, words):
    for name in unset:
        monkeypatch.delenv(name)
    with pytest.raises(UsageError, match=words):
        reach()


def test_jwt_signs_in_only_for_the_audience_in_the_settings(org, by_jwt):
    org.login.audience = "https://test.salesforce.com"
    with pytest.raises(SignInError, match="jwt_audience"):
        reach()
    assert reach(jwt_audience="https://test.salesforce.com") == "00DXk000001demo"


def test_file_that_is_no_private_key_is_a_usage_error(by_jwt, company_tls, monkeypatch):
    monkeypatch.setenv("STDM_PRIVATE_KEY_FILE", str(company_tls[0]))
    with pytest.raises(UsageError, match="RSA private key"):
        reach()


def test_key_given_in_place_of_its_path_is_not_repeated(by_jwt, key_pair, monkeypatch):
    monkeypatch.setenv("STDM_PRIVATE_KEY_FILE", key_pair[0].read_text())
    with pytest.raises(UsageError, match="must be the path") as raised:
        reach()
    assert "BEGIN" not in everything_in(raised.value)


@pytest.mark.parametrize("is_new", [True, False], ids=["new", "old"])
def test_sf_login_is_borrowed(org, fake_sf, is_new):
    token = org.login.issue(org.org_id)
    shown = {"id": "00DXk000001demoMAA", "instanceUrl": org.url, "accessToken": token}
    answers = {DISPLAY: {"status": 0, "result": shown}}
    if is_new:
        shown["accessToken"] = "[REDACTED] Ask for it by name"
        answers[SHOW_TOKEN] = {"status": 0, "result": {"accessToken": token}}
    fake_sf(answers)
    assert reach(sf_alias="acme") == "00DXk000001demo"
    assert org.login.tokens == [token]


def test_failing_sf_says_how_to_log_in_and_hides_its_token(org, fake_sf):
    token = org.login.issue(org.org_id)
    fake_sf({DISPLAY: {"status": 1, "message": f"Session {token} ended"}})
    with pytest.raises(SignInError, match=r"Session \[hidden\] ended.*login web --alias acme"):
        reach(sf_alias="acme")


def test_absent_sf_is_a_usage_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match="not on the PATH"):
        reach(sf_alias="acme")


def test_alias_that_a_shell_would_interpret_is_refused(fake_sf):
    with pytest.raises(UsageError, match="not an alias"):
        reach(sf_alias="sales&service")


def test_second_401_ends_the_attempt(org):
    org.script("/query-sql", *[refusal(401, "INVALID_SESSION_ID", "No")] * 5)
    with pytest.raises(SignInError, match="cdp_query_api"):
        reach()
    assert len(org.login.tokens) == 2


def test_login_that_moves_to_another_org_is_refused(org):
    with connect(Org()) as client:
        org.org_id = "00DXk000002else"
        org.login.expire_sessions()
        with pytest.raises(SignInError, match="to 00DXk000002else"):
            client.query("SELECT 7")


@pytest.mark.parametrize(
    ("address", "origin"),
    [
        ("acme.example", "https://acme.example"),
        ("https://acme.example/lightning/page?x=1", "https://acme.example"),
        ("http://localhost:8080/", "http://localhost:8080"),
        ("http://[::1]:8080", "http://[::1]:8080"),
        ("http://acme.example", None),
        ("http://127.0.0.1.example", None),
        ("https://me:password@acme.example", None),
        ("https://", None),
    ],
)
def test_plain_http_is_only_for_loopback(address, origin):
    assert safe_origin(address) == origin


def test_unsafe_org_address_gets_no_request(org, monkeypatch):
    monkeypatch.setenv("STDM_ORG_URL", org.url.replace("http", "ftp"))
    with pytest.raises(UsageError, match="must be an https address"):
        reach()
    assert org.requests == []


def test_unsafe_instance_address_gets_no_token(org):
    org.instance_url = org.url.replace("http", "ftp")
    with pytest.raises(SignInError, match="not an https address"):
        reach()


@pytest.mark.parametrize("path", ["/token", "/query-sql"])
def test_redirect_is_not_followed(org, path):
    org.script(path, Reply(b"", 307, {"Location": f"{org.url}/elsewhere"}))
    with pytest.raises(OrgError, match="redirect"):
        reach()
    assert org.requests[-1].path.endswith(path)


def test_unknown_authority_is_refused(secure_org, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(OrgError, match=r"not trusted.*SSL_CERT_FILE"):
        reach()
    assert secure_org.requests == []


def test_own_authority_is_trusted(secure_org):
    assert reach()


def test_certificate_for_another_name_is_refused(secure_org, monkeypatch):
    monkeypatch.setenv("STDM_ORG_URL", secure_org.url.replace("127.0.0.1", "localhost"))
    with pytest.raises(OrgError, match="not trusted"):
        reach()


def test_absent_certificate_file_is_a_usage_error(org, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(UsageError, match=r"absent\.pem"):
        reach()


def test_https_goes_through_the_proxy(secure_org, proxy):
    proxy.allowed.append(target := secure_org.url.removeprefix("https://"))
    assert reach()
    assert proxy.asked == [f"CONNECT {target}"]


def test_plain_http_never_goes_through_the_proxy(org, proxy):
    assert reach()
    assert proxy.asked == []


def test_refusing_proxy_is_asked_once_and_its_password_is_not_shown(secure_org, proxy):
    with pytest.raises(OrgError, match=r"407.*HTTPS_PROXY") as raised:
        reach()
    assert len(proxy.asked) == 1
    assert "proxy-password" not in everything_in(raised.value)


@pytest.mark.parametrize("path", ["/token", "/query-sql"])
@pytest.mark.parametrize("status", [200, 400, 401, 403, 500])
@pytest.mark.parametrize("headers_are_broken", [False, True])
def test_echoed_secrets_reach_no_error_or_log(org, caplog, path, status, headers_are_broken):
    def echo(request):
        sent = f"{request.headers['Authorization']} {request.body.decode()} {org.secrets[0]}"
        return refusal(status, "ECHO", sent, {sent: "x"} if headers_are_broken else {"Echo": sent})

    caplog.set_level(logging.DEBUG)
    org.script(path, *[echo] * 20)
    with pytest.raises(OrgError) as raised:
        reach()
    shown = everything_in(raised.value) + caplog.text
    assert [each for each in org.secrets if each in shown or quote_plus(each) in shown] == []


def test_echoed_assertion_is_hidden(org, by_jwt):
    org.script("/token", lambda request: Reply({"error": request.body.decode()}, 400))
    with pytest.raises(SignInError, match=r"assertion=\[hidden\]\. "):
        reach()
