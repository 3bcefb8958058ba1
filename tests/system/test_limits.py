"""Past a stated limit comes a quick, clear refusal. Memory and processor time are capped."""

import gzip
import json
import resource
import subprocess
import sys

import brotli
import pytest
import requests

from promptreview import limits
from promptreview.formats.compression import zstd
from tests.support.builders import answering, cassette, interaction

MEMORY = 400 * limits.MEGABYTE
BOMB = 1024 * limits.MEGABYTE


def zeros(pack, size=BOMB):
    """gzip and zstd allow frames to be joined."""
    return pack(b"0" * limits.MEGABYTE) * (size // limits.MEGABYTE)


def brotli_bomb():
    packer = brotli.Compressor(quality=1)
    return (
        b"".join(packer.process(b"0" * 16 * limits.MEGABYTE) for _ in range(32)) + packer.finish()
    )


def laughs():
    rows = [
        "a0: &a0 [ha, ha]",
        *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)),
    ]
    return "\n".join(rows)


HOSTILE = {
    "large file": ("f.txt", lambda: b"x" * (limits.FILE_BYTES + 1), "the limit is 32 MB"),
    "gzipped file": ("f.yaml.gz", lambda: zeros(gzip.compress), "unpacks to more than 64 MB"),
    "zstd body": ("f.yaml", lambda: answering(zeros(zstd.compress)), "unpack to more than 64 MB"),
    "brotli body": ("f.yaml", lambda: answering(brotli_bomb()), "unpack to more than 64 MB"),
    "many bodies": (
        "f.yaml",
        lambda: cassette(
            *(
                interaction(response=gzip.compress(b"a b" * 3_000_000 + bytes([65 + n])))
                for n in range(20)
            )
        ),
        "unpack to more than 64 MB",
    ),
    "deep JSON": ("f.json", lambda: "[" * 1_000_000, "128 levels deep"),
    "deep YAML": ("f.yaml", lambda: "a: " + "[" * 1_000_000, "128 levels deep"),
    "deep body": ("f.yaml", lambda: answering("[" * 200 + "]" * 200), "128 levels deep"),
    "wide JSON": ("f.json", lambda: "[" + "{}," * 5_000_000 + "{}]", "more than 2,000,000 values"),
    "wide YAML": ("f.yaml", lambda: "- {}\n" * 5_000_000, "more than 2,000,000 values"),
    "many parts": (
        "f.yaml",
        lambda: answering("--b\nContent-Type: a/b\n\n\n" * 20_000),
        "more than 10,000 parts",
    ),
    "aliases": ("f.yaml", laughs, "aliases expand to more than"),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("case", HOSTILE)
def test_a_hostile_file_is_refused_with_the_limit_that_it_passed(tmp_path, case):
    name, make, cause = HOSTILE[case]
    content = make()
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    (tmp_path / "old").write_text("")
    command = [sys.executable, "-m", "promptreview", "diff", "old", name]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=capped)
    assert cause in done.stdout + done.stderr
    assert done.returncode in (1, 2)
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_the_webhook_refuses_large_packed_deep_crowded_and_frequent_requests(new_server):
    server = new_server(PROMPTREVIEW_API_REQUESTS_PER_MINUTE="10").start()
    headers = {"Authorization": f"Bearer {server.create_project('p')['PROMPTREVIEW_TOKEN']}"}
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (2 * MEMORY, 2 * MEMORY))
    crowded = {
        "commit": "c",
        "branch": "b",
        "fixtures": [{"path": str(n), "committed": {"text": ""}} for n in range(100_001)],
    }
    for body, status, cause in (
        (b" " * (limits.REQUEST_BYTES + 1), 413, "larger than 64 MB"),
        (zeros(gzip.compress), 413, "unpacks to more than 64 MB"),
        (b"[" * 100_000, 413, "128 levels deep"),
        (json.dumps(crowded), 422, "at most 100000 items"),
    ):
        response = requests.post(f"{server.url}/api/v1/runs", body, headers=headers, timeout=60)
        assert response.status_code == status, response.text
        assert cause in response.json()["detail"], response.text
    answers = [requests.get(f"{server.url}/api/v1/candidates", headers=headers) for _ in range(22)]
    assert any(each.status_code == 429 and "Retry-After" in each.headers for each in answers)
