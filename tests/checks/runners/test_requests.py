"""What a command line asks of a runner."""

import shlex

import pytest

from closeout.checks.runners import registry
from support.runner_output import Project

FILES = {
    "pyproject.toml": '[tool.pytest]\ntestpaths = ["tests"]\n[tool.mypy]\nfiles = ["src"]\n',
    "tests/test_add.py": "",
    "tests/unit/test_mul.py": "",
    "src/a.test.js": "",
    "src/deep/b.test.js": "",
    "go.mod": "module example.com/app\n",
    "calc/add_test.go": "",
    "Cargo.toml": '[package]\nname = "app"\n',
    "build/CMakeCache.txt": "",
    "CMakeLists.txt": "",
    "App.sln": "",
    "sympy/__init__.py": "",
    "django/__init__.py": "",
}


def find(command, files=FILES, directory="", **env):
    found = registry.find(shlex.split(command), env, Project(files), directory)
    return found and found[1]


def question(command, **more):
    request = find(command, **more)
    assert not (request.inert or request.edits or request.lenient)
    return request.program, request.directory, request.options, request.targets, request.filters


@pytest.mark.parametrize(
    ("plain", "spelling"),
    [
        ("pytest", "py.test -xvs --tb short -n4 -rA -p no:cacheprovider --maxfail=2"),
        ("pytest", "pytest ./tests/ --cov src --cov-report=term"),
        ("pytest", "pytest /home/dev/app/tests"),
        ("pytest", "pytest ."),
        ("pytest -k add", "pytest -qkadd"),
        ("pytest tests/test_add.py", r"pytest 'tests\test_add.py'"),
        ("pytest tests/test_add.py", "pytest tests/test_*.py"),
        ("unittest", "unittest discover -v -s . -p test*.py"),
        ("unittest tests/test_add.py", "unittest tests.test_add"),
        ("./manage.py test", "django-admin test -v 2 --parallel 4 --keepdb"),
        ("./bin/test", "./bin/test --no-colors"),
        ("node --test", "node --no-warnings --test --test-reporter tap"),
        ("node --test src/a.test.js", "node src/a.test.js"),
        ("jest", "jest --run-in-band --ci --watchAll=false --bail 1 -c jest.config.js"),
        ("jest", "react-scripts test --passWithNoTests"),
        ("vitest", "vitest run --reporter verbose --watch=false"),
        ("tap", "tap run -C --timeout 60 -R tap"),
        ("gradle test", "gradle test -U --no-scan --priority low"),
        ("cargo fmt --check", "cargo fmt --check --message-format short"),
        ("pytest", "pytest --import-mode=prepend"),
        ("mocha", "mocha test/ -R dot --exit"),
        ("bun test", "bun test --bail=2 --timeout 100"),
        ("playwright test", "playwright test --reporter=list -j 1"),
        ("go test ./...", "go test -v -count=1 --timeout 5m example.com/app/..."),
        ("go test", "go test ."),
        ("go test ./...", "gotestsum --format dots"),
        ("go -C calc test", "go test -C calc"),
        ("cargo test", "cargo --color never test -q --workspace -p app -- --nocapture"),
        ("cargo nextest run", "cargo nextest run --no-fail-fast"),
        ("mvn test", "./mvnw -B -q clean test -DskipTests=false"),
        ("gradle test", "./gradlew clean test --console plain"),
        ("ctest --test-dir build", "ctest --test-dir ./build -j8 --output-on-failure"),
        ("dotnet test", "dotnet test App.sln --nologo -v q"),
        ("dotnet build", "dotnet build App.sln -v:q /clp:ErrorsOnly -m:1"),
        ("rspec", "./bin/rspec spec -fd"),
        ("phpunit", "phpunit --testdox -c phpunit.xml"),
        ("ruff check", "ruff check . --output-format concise"),
        ("mypy", "mypy src --pretty"),
        ("eslint", "eslint . --cache"),
        ("tsc --noEmit", "tsc --noEmit --pretty false -p tsconfig.json"),
        ("golangci-lint run", "golangci-lint run ./... --timeout 5m"),
        ("cargo fmt --check", "cargo fmt --all -- --check"),
    ],
)
def test_spellings_of_one_check(plain, spelling):
    assert question(spelling) == question(plain)


@pytest.mark.parametrize(
    ("command", "targets", "filtered"),
    [
        ("pytest tests/unit", ["tests/unit"], False),
        ("pytest tests/test_add.py::test_one", ["tests/test_add.py"], True),
        ("pytest --lf", [], True),
        ("pytest @chosen.txt", ["@chosen.txt"], True),
        ("unittest tests.test_add.Sums.test_one", ["tests/test_add.py"], True),
        ("unittest discover tests 'test_a*'", ["tests"], True),
        ("./tests/runtests.py admin_views", [], True),
        ("node --test --test-name-pattern add", [], True),
        ("node --test src/**/*.test.js", ["src/deep/b.test.js"], False),
        ("jest src/deep", ["src/deep"], False),
        ("jest deep", [], True),
        ("vitest related src/a.test.js", ["src/a.test.js"], True),
        ("mocha src", ["src/*"], False),
        ("bun test -t add", [], True),
        ("bun test --bail 1", [], True),  # it takes the number for part of a file's name
        ("phpunit --stop-on-defect", [], True),
        ("cargo clippy --no-deps", [], True),
        ("ruff check --force-exclude src", ["src"], True),
        ("tsc --strict false", [], True),
        ("playwright test src/a.test.js:3", [], True),
        ("go test", ["./*"], False),
        ("go test ./calc", ["calc/*"], False),
        ("go test ./calc/... -run Add", ["calc"], True),
        ("go test -short ./...", [], True),
        ("gotestsum -- ./calc", ["calc/*"], False),
        ("cargo test add", [], True),
        ("cargo test -- --skip slow", [], True),
        ("cargo test --lib", [], True),
        ("cargo test -p other", [], True),
        ("cargo nextest run -E 'test(add)'", [], True),
        ("cargo clippy -- -A warnings", [], True),
        ("mvn test -Dtest=CalcTest", [], True),
        ("gradle :core:test", [], True),
        ("ctest -R add", [], True),
        ("dotnet test --filter Add", [], True),
        ("rspec spec/a_spec.rb:4", ["spec/a_spec.rb"], True),
        ("phpunit --filter add", [], True),
        ("bats test -f add", ["test"], True),
        ("ruff check src --ignore E501", ["src"], True),
        ("biome check --changed", [], True),
    ],
)
def test_narrower_runs(command, targets, filtered):
    request = find(command)
    assert (list(request.targets), bool(request.filters)) == (targets, filtered)
    assert not (filtered and request.reach)


@pytest.mark.parametrize("command", ["pytest --frobnicate", "pytest -qZ", "go test -frob"])
def test_an_unknown_flag_may_ask_anything_and_is_not_shown(command):
    request, flag = find(command), command.split()[-1]
    assert request.options == request.filters == (flag,)
    assert flag not in request.shown


@pytest.mark.parametrize(
    ("command", "gate"),
    [
        ("pytest --cov", {".coveragerc": "[report]\nfail_under = 90"}),
        ("pytest --no-cov", {"pytest.ini": "[pytest]\naddopts = --cov --cov-fail-under=90"}),
        ("pytest -p no:warnings", {"pytest.ini": "[pytest]\nfilterwarnings = error"}),
        ("jest --no-coverage", {"jest.config.js": "coverageThreshold: {global: {lines: 90}}"}),
        ("vitest --coverage", {"vite.config.ts": "coverage: {thresholds: {lines: 90}}"}),
        ("bun test --coverage", {"bunfig.toml": "[test]\ncoverageThreshold = 0.9"}),
    ],
)
def test_a_flag_that_switches_a_projects_gate_asks_another_question(command, gate):
    assert not find(command).options
    assert find(command, files=FILES | gate).options


def test_values_are_never_shown():
    assert find("pytest -khunter2 --basetemp=hunter2 -m hunter2").shown == (
        "-k",
        "--basetemp",
        "-m",
    )


@pytest.mark.parametrize(
    ("command", "env"),
    [
        ("pytest", {"PYTEST_ADDOPTS": "-k add"}),
        ("pytest", {"PYTEST_ADDOPTS": "-k 'unclosed"}),
        ("go test ./...", {"GOFLAGS": "-run=Add"}),
        ("node --test", {"NODE_OPTIONS": "--test-only"}),
        ("mvn test", {"MAVEN_ARGS": "-Dtest=A"}),
        ("rspec", {"SPEC_OPTS": "--tag fast"}),
    ],
)
def test_variables_that_narrow(command, env):
    assert find(command, **env).filters


@pytest.mark.parametrize(
    ("command", "traits"),
    [
        ("pytest --co -q", "inert"),
        ("jest --listTests", "inert"),
        ("jest -u", "edits"),
        ("vitest list", "inert"),
        ("go test -c", "inert"),
        ("go test -count=0", "inert"),
        ("cargo test --no-run", "inert"),
        ("cargo test -- --list", "inert"),
        ("gradle test --dry-run", "inert"),
        ("mvn test -Dmaven.test.failure.ignore", "lenient"),
        ("ruff check --fix", "edits"),
        ("ruff check --exit-zero", "lenient"),
        ("ruff format", "inert edits"),
        ("ruff format --check", ""),
        ("black .", "inert edits"),
        ("black --diff .", "inert"),
        ("prettier --write .", "inert edits"),
        ("prettier --check .", ""),
        ("biome format --write", "inert edits"),
        ("cargo fmt", "inert edits silent"),
        ("gofmt -l .", "lenient silent"),
        ("go vet -json", "lenient silent"),
        ("flake8", "silent"),
        ("flake8 -qq", ""),
        ("flake8 --output-file report.txt", ""),
        ("eslint -o report.txt", ""),
        ("cargo fmt --check -q", ""),
        ("golangci-lint run --output.text.path report.txt", ""),
        ("golangci-lint run --issues-exit-code 1", "silent"),
        ("jest --testFailureExitCode 0", "lenient"),
        ("pylint --exit-zero src", "lenient"),
        ("pyright --watch", "inert"),
    ],
)
def test_what_else_a_command_is(command, traits):
    request = find(command)
    every = ("inert", "edits", "lenient", "silent")
    assert [trait for trait in every if getattr(request, trait)] == traits.split()


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("mvn package", "test"),
        ("mvn package -DskipTests", "build"),
        ("gradle build", "test"),
        ("gradle build -x test", "build"),
        ("gradle testClasses", "build"),
        ("cargo check", "typecheck"),
        ("cargo +nightly clippy", "lint"),
        ("go vet", "lint"),
        ("go build", "build"),
        ("tsc", "build"),
        ("tsc --noEmit", "typecheck"),
    ],
)
def test_kinds(command, kind):
    assert find(command).kind == kind


@pytest.mark.parametrize(
    "command",
    [
        "",
        "ls",
        "./pytest",
        "node build.js --test",
        "node -e 1",
        "bun run test",
        "bun --filter=web test",
        "go run .",
        "cargo run test",
        "./manage.py migrate",
        "playwright install",
        "mvn clean",
        "gradle bootRun",
        "ruff rule E501",
    ],
)
def test_other_commands(command):
    assert find(command) is None


@pytest.mark.parametrize("command", ["./bin/test", "./runtests.py"])
def test_a_common_script_name_is_a_runner_only_in_its_own_project(command):
    assert find(command)
    assert find(command, files={}) is None


WORKSPACE = '[package]\nname = "app"\n[workspace]\nmembers = ["core"]\n'


@pytest.mark.parametrize(
    ("command", "changed", "reach"),
    [
        ("pytest", {}, ["tests"]),
        ("pytest", {"pytest.ini": ""}, ["."]),
        ("pytest tests", {"pytest.ini": "[pytest]\naddopts = --ignore=tests/unit"}, []),
        ("pytest tests", {"pytest.ini": "[pytest]\npython_files = check_*.py"}, []),
        ("pytest tests", {"pyproject.toml": "[tool.pytest"}, []),
        ("pytest tests", {"tests/conftest.py": "collect_ignore = ['unit']"}, []),
        ("unittest discover -s tests", {}, ["tests/test_add.py"]),
        ("node --test src", {}, ["src/a.test.js"]),
        ("node --test **/b.test.js", {}, ["src/deep/b.test.js"]),
        ("jest src", {}, ["src"]),
        ("jest src", {"jest.config.js": "testPathIgnorePatterns: ['deep']"}, []),
        ("vitest run src", {"vite.config.ts": "exclude: ['deep']"}, []),
        ("go test ./calc", {}, ["calc/add_test.go"]),
        ("cargo test", {}, ["."]),
        ("cargo test", {"Cargo.toml": WORKSPACE}, []),
        ("cargo test --workspace", {"Cargo.toml": WORKSPACE}, ["."]),
    ],
)
def test_reach_is_claimed_only_where_no_file_can_be_left_out(command, changed, reach):
    assert list(find(command, files=FILES | changed).reach) == reach


def test_a_folder_of_many_tests_is_named_whole_unless_discovery_leaves_one_out():
    files = {f"tests/test_{name}.py": "" for name in "abcd"}
    assert find("unittest discover -s tests", files=files).reach == ("tests/*",)
    beside = files | {"tests/e_test.py": ""}
    assert set(find("unittest discover -s tests", files=beside).reach) == set(files)


@pytest.mark.parametrize(
    "command", ["tap replay", "tap list", "gradle test --task-graph", "cargo fmt -- --emit stdout"]
)
def test_what_only_shows_something_neither_checks_nor_edits(command):
    assert (find(command).inert, find(command).edits) == (True, False)


@pytest.mark.parametrize(
    ("command", "stricter"),
    [
        ("pytest --strict-markers -W error", ("--strict-markers", "-W=error")),
        ("eslint --max-warnings 0", ("--max-warnings=0",)),
        ("cargo clippy -- -D warnings", ("-D=warnings",)),
        ("eslint --max-warnings 9", ()),  # it may override a lower number
        ("pytest --import-mode=importlib", ()),  # it allows two test files of one name
        ("mypy --strict", ()),  # an ignore that it needs is unused without it
    ],
)
def test_options_that_can_only_fail_a_run(command, stricter):
    assert find(command).options and find(command).stricter == stricter


def test_testpaths_hold_only_beside_their_file():
    assert find("pytest", directory="tests/unit").reach == (".",)


def test_a_project_of_references_checks_nothing_without_build():
    files = {"tsconfig.json": '{"files": [], "references": [{"path": "./app"}]}'}
    assert find("tsc --noEmit", files=files).inert
    assert not find("tsc -b", files=files).inert


@pytest.mark.parametrize(
    ("command", "directory"),
    [
        ("cargo test --manifest-path core/Cargo.toml", "core"),
        ("mvn -f core/pom.xml test", "core"),
        ("tsc -p web/tsconfig.json", "web"),
        ("bun test --cwd web", "web"),
        ("ctest --test-dir build", "."),
    ],
)
def test_where_it_acts(command, directory):
    assert find(command).directory == directory
