"""One exchange as each recorder stores it, with the notes that the recorder adds."""

import base64
import json

import yaml

from tests.support.builders import answer, chat, events

URL = "https://api.test/v1/chat?beta=1"
SENT, GOT = json.dumps(chat("Olá")), json.dumps(answer())
VERSION = {"anthropic-version": "2023-06-01"}


def deltas(*pieces):
    return [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces]


EVENTS = [*deltas("Good ", "day"), {"choices": [], "object": "chat.completion.chunk", "usage": {}}]
WIRE = events(*EVENTS)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


def listed(pairs):
    return [{"name": name, "value": value} for name, value in pairs.items()]


def httpmock(sent=SENT, got=GOT, headers=VERSION):
    when = {"scheme": "https", "host": "api.test", "port": 443, "path": "/v1/chat"}
    when |= {"method": "POST", "query_param": listed({"beta": "1"}), "header": listed(headers)}
    then = {"status": 200, "header": listed({"server": "a"}), "body": got, "delay": 31}
    return yaml.safe_dump({"when": when | {"body": sent}, "then": then})


def stub(sent=SENT, got=GOT, headers=VERSION):
    request = {
        "urlPath": "/v1/chat",
        "method": "POST",
        "queryParameters": {"beta": {"equalTo": "1"}},
        "headers": {name: {"equalTo": value} for name, value in headers.items()},
        "bodyPatterns": [{"equalToJson": sent, "ignoreArrayOrder": True}],
    }
    response = {"status": 200, "body": got, "headers": {"Server": "a"}}
    notes = {"id": "s1", "uuid": "s1", "name": "v1_chat", "persistent": True, "insertionIndex": 3}
    return {"request": request, "response": response, **notes}


def serve_event(sent=SENT, got=GOT, headers=VERSION, at=1000):
    request = {"url": "/v1/chat?beta=1", "absoluteUrl": URL, "method": "POST", "headers": headers}
    request |= {"body": sent, "bodyAsBase64": encoded(sent), "loggedDate": at, "host": "api.test"}
    request |= {"queryParams": {"beta": {"key": "beta", "values": ["1"]}}}
    return {
        "id": "e1",
        "request": request,
        "responseDefinition": {"status": 200, "proxyBaseUrl": "https://api.test"},
        "response": {"status": 200, "body": got, "bodyAsBase64": encoded(got)},
        "wasMatched": True,
        "timing": {"totalTime": 12},
    }


def httprr(sent=SENT, got=GOT, headers=VERSION, chunked=False):
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    request = f"POST {URL} HTTP/1.1\r\nHost: api.test\r\n{lines}\r\n{sent}".encode()
    body = got if isinstance(got, bytes) else got.encode()
    if chunked:
        body = b"".join(b"%x\r\n%s\r\n" % (len(each), each) for each in (body[:9], body[9:], b""))
    response = b"HTTP/1.1 200 OK\r\n" + b"Transfer-Encoding: chunked\r\n" * chunked + b"\r\n" + body
    return b"httprr trace v1\n%d %d\n%s%s" % (len(request), len(response), request, response)


def go_vcr(sent=SENT, got=GOT, headers=VERSION):
    request = {"proto": "HTTP/1.1", "content_length": len(sent), "host": "api.test", "body": sent}
    request |= {"form": {"beta": ["1"]}, "headers": headers, "url": URL, "method": "POST"}
    response = {
        "uncompressed": True,
        "body": got,
        "status": "200 OK",
        "code": 200,
        "duration": "1s",
    }
    entry = {"id": 0, "request": request, "response": response}
    return yaml.safe_dump({"version": 2, "interactions": [entry]})


def ruby_vcr(sent=SENT, got=GOT, headers=VERSION):
    request = {"method": "post", "uri": URL, "headers": headers}
    request["body"] = {"encoding": "UTF-8", "string": sent}
    response = {"status": {"code": 200, "message": "OK"}, "body": {"string": got}}
    entry = {"request": request, "response": response, "recorded_at": "Mon, 01 Jun 2026"}
    return yaml.safe_dump({"http_interactions": [entry], "recorded_with": "VCR 6.4.0"})


def polly(sent=SENT, got=GOT, headers=VERSION):
    request = {"method": "POST", "url": URL, "headers": listed(headers), "bodySize": len(sent)}
    request |= {"queryString": listed({"beta": "1"}), "httpVersion": "HTTP/1.1"}
    request["postData"] = {"mimeType": "application/json", "text": sent}
    response = {"status": 200, "statusText": "OK", "content": {"size": len(got), "text": got}}
    entry = {"_id": "a1", "_order": 0, "request": request, "response": response, "time": 9}
    entry |= {"startedDateTime": "2026-06-01", "timings": {"wait": 9}}
    return json.dumps({"log": {"version": "1.2", "creator": {"name": "P"}, "entries": [entry]}})


def nock(sent=SENT, got=GOT, headers=VERSION):
    entry = {"scope": "https://api.test:443", "method": "POST", "path": "/v1/chat?beta=1"}
    entry |= {"reqheaders": headers, "body": sent, "status": 200, "response": got}
    return json.dumps([entry | {"rawHeaders": ["Server", "a"], "responseIsBinary": False}])


LAYOUTS = {
    "httpmock": httpmock,
    "a WireMock stub": lambda **parts: json.dumps(stub(**parts)),
    "a list of WireMock stubs": lambda **parts: json.dumps([stub(**parts)]),
    "WireMock's mappings": lambda **parts: json.dumps(
        {"mappings": [stub(**parts)], "meta": {"total": 1}}
    ),
    "WireMock's journal": lambda **parts: json.dumps({"requests": [serve_event(**parts)]}),
    "httprr": httprr,
    "go-vcr": go_vcr,
    "Ruby VCR": ruby_vcr,
    "Polly": polly,
    "nock": nock,
}
_LINES = [f"data: {json.dumps(event)}" for event in EVENTS]
CHUNKED = {
    "events as text": {"chunks": [line + "\n\n" for line in _LINES], "chunkTimings": [1, 2, 3]},
    "cut anywhere": {"chunks": [WIRE[:3], WIRE[3:40], WIRE[40:]], "isStreaming": True},
    "lines without their ends": {"stream_chunks": [*_LINES, "data: [DONE]"]},
    "payloads as text": {"events": [*map(json.dumps, EVENTS), "[DONE]"]},
    "parsed": {"stream": EVENTS},
    "named events": {"events": [{"event": "chunk", "data": event} for event in EVENTS]},
    "timed": {"chunks": [{"data": WIRE[:40], "delay_ms": 4}, {"data": WIRE[40:], "delay_ms": 7}]},
    "base64": {"chunks": [encoded(WIRE[:40]), encoded(WIRE[40:])]},
    "in place of the body": {"body": [WIRE[:40], WIRE[40:]]},
    "inside the body": {"body": {"chunks": [WIRE[:40], WIRE[40:]]}},
    "beside the whole body": {"body": WIRE, "chunks": [WIRE[:40], WIRE[40:]]},
    "parsed, in place of the body": {
        "body": EVENTS,
        "headers": {"content-type": "text/event-stream"},
    },
}


def streaming(response):
    request = {"method": "POST", "url": URL, "body": chat("Olá")}
    return json.dumps([{"request": request, "response": {"status": 200, **response}}])
