import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.sharing import redaction
from closeout.sharing.redaction import redact, redact_secrets

KEY = "a1B2c3D4e5F6g7H8i9J0k1L2"

SECRETS = [
    ("API_KEY=hunter2 pytest", "API_KEY=[secret] pytest"),
    ("apikey: hunter2", "apikey: [secret]"),
    ("Access-Token = hunter2", "Access-Token = [secret]"),
    ("DB_PASSWORD='two words' make", "DB_PASSWORD=[secret] make"),
    ('PASSWD="a \\" b" make', "PASSWD=[secret] make"),
    ("AWS_SECRET_ACCESS_KEY=x/y+z aws", "AWS_SECRET_ACCESS_KEY=[secret] aws"),
    ("STRIPE_KEY=abc SECRET_BASE=def t", "STRIPE_KEY=[secret] SECRET_BASE=[secret] t"),
    ('{"token": "hunter2"} sent', '{"token": [secret] sent'),
    ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: Bearer [secret]' x"),
    ('curl -H "Cookie: a=1; b=2" x', 'curl -H "Cookie: [secret]" x'),
    ('say "token: ab\'cd" x', 'say "token: [secret] x'),
    ("deploy --token hunter2 --fast", "deploy --token [secret] --fast"),
    ("deploy --db-password=hunter2", "deploy --db-password=[secret]"),
    ("curl -u ann:hunter2 x", "curl -u [secret] x"),
    ("mysql -uroot -phunter2 app", "mysql -uroot -p[secret] app"),
    ("psql postgres://ann:p@ss@db/app", "psql postgres://[secret]@db/app"),
    (f"send bearer {KEY}", "send bearer [secret]"),
    (f"use ghp_{KEY}.", "use [secret]."),
    (f"密钥是sk-{KEY}", "密钥是[secret]"),
    ("密码：hunter2", "密码：[secret]"),
    ("id AKIA" + KEY.upper()[:16], "id [secret]"),
    (f"eyJ{KEY}.{KEY}.{KEY} works", "[secret] works"),
    ("a -----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY----- b", "a [secret] b"),
    ("cut -----BEGIN PRIVATE KEY-----\nAAAA", "cut [secret]"),
]
OTHERS = [
    ("mail ann.lee+x@example.co.uk now", "mail [personal-data] now"),
    ("联系ann@example.com或13812345678。", "联系[personal-data]或[personal-data]。"),
    ("id 11010519491231002X", "id [personal-data]"),
    ("/usr/bin/python3 -m pytest", "[path] -m pytest"),
    ("pytest --rootdir=/srv/x >/tmp/log", "pytest --rootdir=[path] >[path]"),
    ("PATH=/opt/a:/opt/b cc -I/usr/include", "PATH=[path]:[path] cc -I[path]"),
    ("cd /tmp && ls ~/notes ~ann/x", "cd [path] && ls [path] [path]"),
    ("cat '/home/Ann Lee/my notes.txt' now", "cat '[path]' now"),
    ("see /Users/Ann Lee/app now", "see [path] now"),
    (r"run C:\Users\Ann Lee\app\t.bat now", "run [path] now"),
    (r"on D:/work or \\nas\share", "on [path] or [path]"),
    ("open file:///C:/Users/ann/a.html", "open [path]"),
    ("文件在/home/ann/x，请看", "文件在[path]，请看"),
    ("/home/dev/app2/x", "[path]"),
    ("python3 -u -c 'import a; a.b()' && ls", "python3 -u -c [code] && ls"),
    ("has ```def f(): pass``` in it", "has [code] in it"),
    ("python - <<'EOF'\nprint(1)\nEOF", "python - <<'EOF'\n[code]"),
]
HARMLESS = [
    "tests pass",
    "pytest tests/test_token.py::test_secret -k 'a or b' 2>/dev/null",
    "1 failed (tests::token::expires), 3 passed",
    "the password field is masked, and/or the token == 1",
    "task-1234567890abcdefgh is on disk-usage-report-page",
    "./gradlew test ../lib/x/y src/**/a/b $HOME/a/b ${D}/a/b",
    "https://example.com/a/b and /login load in 1798881944596 ms",
    "npx eslint@9.1.0 @scope/pkg/x logo@2x.png",
    "docker run -u 1000:1000 x --no-password --fast",
    "session-df854653-58ec-4a95-9a1b-138123456789",
    "修复登录页按钮溢出 🚀",
]


@pytest.mark.parametrize(("text", "clean"), SECRETS)
def test_secrets_are_neither_shared_nor_stored(text, clean):
    assert redact(text).text == redact_secrets(text).text == clean
    assert set(redact(text).findings) == {"secret"}


@pytest.mark.parametrize(("text", "clean"), OTHERS)
def test_people_paths_and_code_may_be_stored_but_not_shared(text, clean):
    assert redact(text, "/home/dev/app").text == clean
    assert len(redact(text, "/home/dev/app").findings) == clean.count("[")
    assert redact_secrets(text) == (text, ())


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_left_alone(text):
    assert redact(text, "/home/dev/app") == (text, ())


def test_a_path_in_the_workspace_only_becomes_relative():
    text = "cd /home/dev/app && pytest /home/dev/app/tests/unit"
    assert redact(text, "/home/dev/app/") == ("cd . && pytest ./tests/unit", ())


def test_a_secret_that_was_replaced_earlier_is_not_found_again():
    assert redact("API_KEY=[secret] psql pg://[secret]@db").findings == ()


@given(
    st.text("ab \n'\"=:/-中", max_size=20),
    st.sampled_from(["token={}", "ghp_{}", "https://ann:{}@host", "/home/{}/x", "{}@example.com"]),
    st.text("ab \n'\"=:/-中", max_size=20),
)
def test_no_surroundings_let_it_through(before, form, after):
    assert KEY not in redact(f"{before} {form.format(KEY)} {after}").text


@pytest.mark.parametrize("rule", redaction._EVERYTHING, ids=lambda rule: rule.finding)
def test_a_rule_is_never_skipped_for_a_text_that_it_matches(rule):
    examples = [text for text, _ in SECRETS + OTHERS if rule.pattern.search(text)]
    assert examples
    for text in examples:
        assert not rule.pattern.search("".join(x for x in text if x not in rule.cues))
