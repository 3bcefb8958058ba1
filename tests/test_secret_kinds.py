"""Each kind of secret, in each kind of place, beside what only looks like it."""

import json
import time
from urllib.parse import quote

import pytest

from promptreview.credentials import Secret
from promptreview.recording.record.scrubbing import Scrubber
from tests.support.builders import SECRET, answering, asking, chat
from tests.test_credentials import OPAQUE, PLACES, all_that_is_shown, secrets_in

PASSWORD = "Vq7!mz#Lw2&k9^Tp"
LINK = f"https://files.test/a?id=7&access_token={OPAQUE}&lang=de"


def nested(link):
    return f"https://login.test/start?next={quote(link, safe='')}"


NAMES = [
    *("SHOP_API_KEY_PROD", "AWS_BEARER_TOKEN_BEDROCK", "HF_TOKEN_2", "SECRET_KEY_BASE"),
    *("apiKeyStaging", "client_secret_v2", "authorization_token", "slack_token", "PGPASSWORD"),
]
PASSWORDS = [
    {"out": f"USER=shop\nDB_PASSWORD={PASSWORD}\nPORT=1"},
    {"out": f"export SMTP_PASS_PROD='{PASSWORD}'"},
    {"out": f"Sign in with password: {PASSWORD}, then wait."},
    {"out": f"Server=db;Pwd={PASSWORD};Database=shop"},
    {"out": f'connect(user="shop", password="{PASSWORD}")'},
    {"out": f"<password>{PASSWORD}</password>"},
    {"out": f"mysql --password {PASSWORD} shop"},
    {"out": f"postgres://shop:{PASSWORD}@db.test/shop"},
    {"dbPassword": PASSWORD},
    {"env": [{"name": "DB_PASSWORD", "value": PASSWORD}]},
]
COOKIES = [
    {"out": f"GET / HTTP/1.1\r\nCookie: theme=dark; sid={OPAQUE}\r\nAccept: */*"},
    {"out": f"< set-cookie: sid={OPAQUE}; Path=/; Expires=Wed, 21 Oct 2026 07:28:00 GMT"},
    {"out": f"curl --cookie 'sid={OPAQUE}' https://shop.test"},
    {"out": f"curl -b 'sid={OPAQUE}' https://shop.test"},
    {"out": f'document.cookie = "sid={OPAQUE}"'},
    {"out": f"get(url, cookies={{'sessionid': '{OPAQUE}'}})"},
    {"out": f"SESSION_COOKIE={OPAQUE}"},
    {"out": f"shop.test\tFALSE\t/\tTRUE\t0\tsid\t{OPAQUE}\n"},
    {"headers": {"Cookie": f"a=1; sid={OPAQUE}"}},
    {"headers": {"Set-Cookie": ["a=1; Path=/", f"sid={OPAQUE}; Path=/"]}},
    {"headers": [{"name": "Cookie", "value": f"a=1; sid={OPAQUE}"}]},
    {"headers": [["Cookie", f"a=1; sid={OPAQUE}"]]},
    {"cookies": {"theme": "dark", "sessionid": OPAQUE}},
    {"cookies": [{"name": "sid", "value": OPAQUE, "domain": "shop.test"}]},
]
LINKS = [nested(LINK), nested(nested(LINK)), nested(json.dumps({"api_key": OPAQUE}))]
REFRESH_TOKEN = f"1//09{OPAQUE}{OPAQUE[::-1]}"
HELD = [
    *(({name: OPAQUE}, OPAQUE) for name in NAMES),
    *(({"out": f"A=1\n{name}={OPAQUE}\nB=2"}, OPAQUE) for name in NAMES),
    *((holder, PASSWORD) for holder in PASSWORDS),
    *((holder, OPAQUE) for holder in COOKIES),
    *(({"link": link}, OPAQUE) for link in LINKS),
    ({"link": nested(f"https://a.test/?q={SECRET}")}, SECRET),
    ({"out": f"stored: {REFRESH_TOKEN}"}, REFRESH_TOKEN),
]


@pytest.mark.parametrize(("holder", "value"), HELD)
def test_a_secret_is_found_once_and_neither_end_of_it_is_shown(holder, value):
    for name, place in PLACES.items():
        assert len(secrets_in(place(holder))) == 1, name
        shown = all_that_is_shown(place({"a": 1}), place(holder))
        assert value[:8] not in shown, name
        assert value[-5:] not in shown, name


@pytest.mark.parametrize(
    "request_",
    [
        {"url": nested(LINK)},
        {"url": f"https://api.test/?api_key_prod={OPAQUE}"},
        {"sent_headers": {"x-api-key-2": OPAQUE}},
        {"sent_headers": {"x-forwarded-cookie": f"sid={OPAQUE}"}},
        {"sent_headers": {"x-original-uri": nested(LINK).removeprefix("https://login.test")}},
    ],
)
def test_the_same_names_tell_in_an_address_and_in_headers(request_):
    assert [each.value for each in secrets_in(asking(None, **request_))] == [OPAQUE]
    assert OPAQUE[:8] not in all_that_is_shown(asking(None), asking(None, **request_))


@pytest.mark.parametrize(
    "harmless",
    [
        {"API_KEY_ID": OPAQUE, "secret_name": OPAQUE, "tokenAddress": OPAQUE},
        {"sync_token": OPAQUE, "clientRequestToken": OPAQUE, "prompt_cache_key": OPAQUE},
        {"sell_token": "0x" + "9f3a7c2e8b4d6a1e5c0f" * 2, "bypass": OPAQUE},
        {"out": "PWD=/builds/shop/work/shop2x/shop2x\nAPP_CREDENTIALS=keys/shop-9f3a7c2e8b.json"},
        {"out": "password=request.form['password2']\napi_key=load_key(version=2)"},
        {"out": "password = hashlib.sha256(raw).hexdigest()"},
        {"out": "auth = self._client.SigV4AuthHandler\ntoken = b64encode(userpass).decode()"},
        {"out": "arn:aws:secretsmanager:us-west-2:7:secret:ShopDatabaseLogin-a1b2c3"},
        {"out": "DB_PASSWORD=\nNEXT=a1!b2#c3$d4e5\nPASSWORD=$DB_PASSWORD_2"},
        {"out": "password=short&user=somebody42"},
        {"out": "Password: **required**\npassword: ^(?=.*[A-Z]).{8,64}$"},
        {"dbPassword": "Wrong password!", "resetPassword": "https://shop.test/reset?step=2"},
        {"out": f"Cookie: theme=dark-with-contrast; __cf_bm={OPAQUE}\nX-Request-Id: {OPAQUE}"},
        {"cookies": {"flavour": "chocolate chip"}, "batch": OPAQUE},
        {"cookies": [{"name": "AWSALB", "value": OPAQUE}]},
        {"link": nested(f"https://api.test/list?page_token={OPAQUE}")},
    ],
)
def test_what_only_looks_like_one_raises_no_alarm(harmless):
    for name, place in PLACES.items():
        assert secrets_in(place(harmless)) == [], name


@pytest.mark.parametrize(
    ("holder", "waived"),
    [
        ({"out": f"password={OPAQUE}!more#signs"}, OPAQUE),
        ({"out": f"api_key={OPAQUE}."}, f"{OPAQUE}."),
        ({"out": f"https://u:{OPAQUE[:14]}@more@db.test/"}, OPAQUE[:14]),
        ({"authorization_token": f"Bearer {SECRET}"}, SECRET),
        ({"authorization": f"Bearer {OPAQUE}"}, f"Bearer {OPAQUE}"),
        ({"api_key": f"a;token={OPAQUE}"}, f"a;token={OPAQUE}"),
    ],
)
def test_a_waiver_holds_however_much_of_the_value_is_taken_for_the_secret(holder, waived):
    assert secrets_in(answering(holder))
    assert secrets_in(answering(holder), allow_secrets=[Secret("", "", waived).fingerprint]) == []


@pytest.mark.parametrize(
    "password", ["Summer.Rain(2024)!", "p@$$w0rd'n<more>9", "#9x;Lq,2\\Zt=w~", "Grüße!aus#Köln7"]
)
def test_a_password_may_have_any_sign(password):
    found = secrets_in(asking(chat(f"DB_PASSWORD={password}\nPORT=1")))
    assert [each.value for each in found] == [password]


def test_a_token_that_was_found_with_signs_after_it_is_not_shown_without_them():
    new = asking(chat(f"api_key={OPAQUE}|staging and again {OPAQUE}"))
    assert OPAQUE not in all_that_is_shown(asking(chat("Hi")), new)


@pytest.mark.parametrize("piece", ["token=", "cookie=[", "a%2Fpassword%3D"])
def test_a_text_full_of_telling_names_is_read_in_good_time(piece):
    started = time.process_time()
    secrets_in(piece * 4000)
    assert time.process_time() - started < 5


def test_a_recording_loses_a_secret_in_the_forms_that_a_review_hides(tmp_path):
    clean = Scrubber.for_this_machine(tmp_path).clean
    assert clean(f"{PASSWORD} {quote(PASSWORD)}", (PASSWORD,)) == "<SECRET> <SECRET>"
