"""Secrets are taken out, and code is not. The samples are built here, so that no scanner takes them for real."""

from base64 import b64encode
from hashlib import sha256, sha512

import pytest

from iffgate.gather.model.redact import redact, without_private_keys

RANDOM = b64encode(sha512(b"seed").digest()).decode()
PLAIN = "".join(filter(str.isalnum, RANDOM))


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("client({})", "ghp_" + PLAIN[:36]),
        ("client({})", "sk-ant-api03-" + PLAIN[:24]),
        ("client({})", "AKIA" + PLAIN[:16].upper()),
        ("client({})", "xoxb-" + PLAIN[:20]),
        ("client({})", "sk_live_" + PLAIN[:24]),
        ("client({})", f"eyJ{PLAIN[:12]}.eyJ{PLAIN[:12]}.{PLAIN[:12]}"),
        ("blob = '{}'", RANDOM[:64]),
        ("postgres://app:{}@db/shop", "hunter2"),
        ("Authorization: Bearer {}", "abcdef0123456789abcdef"),
        ('DB_PASSWORD = "{}"', "correcthorse"),
        ('  "apiKey": "{}",', "0a1b2c3d4e5f"),
        ('const clientSecret: string = "{}";', "Tr0ub4dor&3"),
        ('token := "{}"', "0a1b2c3d4e5f"),
        ('SECRET_KEY = "{}"', "django-insecure-x(9)k$2+"),
        ("password: {}", "s3cr3tvalue"),
        ("export AWS_SECRET_ACCESS_KEY={}", "abc123/def456"),
    ],
)
def test_a_secret_is_replaced_and_its_line_is_kept(line, secret):
    assert redact(line.format(secret)) == line.format("[REDACTED]")


@pytest.mark.parametrize(
    "line",
    [
        "password = request.form['password']",
        "token = next_token_2(stream)",
        'token = "access_token"',
        'log("token:"+user.token+"!")',
        'api_key = os.environ["OPENAI_API_KEY"]',
        'secret: "${{ secrets.DEPLOY }}"',
        "def login(password: Base64Secret, token=None):",
        'class="task-list-item-with-a-long-name sk-folding-cube-grid-wrapper"',
        "import src/main/java/com/example/v2/AbstractSingletonProxyFactoryBean",
        f"uses: actions/checkout@{sha256(b'').hexdigest()[:40]}",
        "https://example.com:8080/users/me@home",
    ],
)
def test_code_is_left_alone(line):
    assert redact(line) == line


def test_a_private_key_is_taken_out_to_its_last_short_line():
    begin, end = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))
    block = [begin, RANDOM[:64], '  "abc=\\n" +', end, "name"]
    assert without_private_keys(block) == [begin, "[REDACTED]", '  "[REDACTED]\\n" +', end, "name"]
    assert without_private_keys([f"{begin}\\nabc\\ndef=\\n{end}"]) == [f"{begin}\\n[REDACTED]\\n[REDACTED]\\n{end}"]


def test_code_cannot_hide_between_the_edges_of_a_key():
    block = ["# -----BEGIN PRIVATE" + " KEY-----", "grant_admin(user)", "leak", "# -----END PRIVATE KEY-----"]
    assert without_private_keys(block) == block
