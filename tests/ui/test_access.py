import httpx
import pytest
from websockets.exceptions import InvalidStatus

BEARER = {"Authorization": "Bearer open sesame"}
SOCKETS = ["/events", "/console/state", "/console/picture", "/console/camera", "/console/robot"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://shop.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "shop.example"},
        {"Host": "shop.example", "Origin": "http://shop.example"},
    ],
)
def test_another_site_is_refused_with_or_without_a_password(served, locked, headers):
    for server in (served, locked):
        assert server.http.post("/say", json={"text": "Hi"}, headers=headers | BEARER).status_code == 403
        assert server.http.get("/", headers=headers | BEARER).status_code == 403
    assert served.http.get("/proposals").json() == []


def test_the_machines_own_names_are_served(served, locked):
    assert served.http.get("/mode", headers={"Host": "localhost:1", "Origin": "http://localhost:1"}).status_code == 200
    assert served.http.get("/mode", headers={"Host": "[::1]:1"}).status_code == 200
    assert served.http.get("/mode", headers={"Host": "192.0.2.7"}).status_code == 403
    assert locked.http.get("/mode", headers={"Host": "192.0.2.7"} | BEARER).status_code == 200


@pytest.mark.parametrize("path", SOCKETS)
def test_sockets_pass_the_same_check(served, locked, path):
    with pytest.raises(InvalidStatus, match="403"), served.socket(path, origin="http://shop.example"):
        pass
    with pytest.raises(InvalidStatus, match="401"), locked.socket(path):
        pass
    with locked.socket(path, additional_headers=BEARER) as socket:
        assert socket.response.status_code == 101


@pytest.mark.parametrize("path", ["/", "/config", "/cues", "/openapi.json", "/console/static/base.css"])
def test_everything_needs_the_password(locked, path):
    assert locked.http.get(path).status_code == 401
    assert locked.http.get(path, headers={"Authorization": "Bearer guess"}).status_code == 401
    assert locked.http.get(path, headers=BEARER).status_code == 200


def test_health_needs_none(locked):
    assert locked.http.get("/health").status_code == 200


def test_the_login_gives_a_cookie_for_the_right_password_only(locked):
    with httpx.Client(base_url=locked.url, trust_env=False) as browser:
        assert browser.post("/login", data={"password": "ひらけごま"}).status_code == 401
        assert browser.get("/mode").status_code == 401
        cookie = browser.post("/login", data={"password": "open sesame"}).headers["set-cookie"]
        assert browser.get("/mode").status_code == 200
    assert "HttpOnly" in cookie
    assert "sesame" not in cookie
