import pytest

from support.suites import edited, told, weakenings

SOURCES = dict.fromkeys(
    [
        *("calc.py", "tests/test_add.py", "tests/slow/test_mul.py"),
        *("src/calc.ts", "test/add.test.ts", "test/slow/mul.test.ts"),
        "core/Cargo.toml",
    ],
    "",
)
PYTEST = "[tool.pytest.ini_options]\n"
SUREFIRE = (
    '<project xmlns="http://maven.apache.org/POM/4.0.0"><build><plugins><plugin>'
    "<artifactId>maven-{}-plugin</artifactId><configuration>{}</configuration>"
    "</plugin></plugins></build></project>"
)
MUL_PY = "tests/slow/test_mul.py"
MUL_TS = "test/slow/mul.test.ts"


def after(path, old, new):
    start = SOURCES if old is None else SOURCES | {path: old}
    return told(start, {path: new})


@pytest.mark.parametrize(
    ("path", "old", "new", "lost"),
    [
        ("pyproject.toml", "", PYTEST + f"addopts = '-q --ignore {MUL_PY}'", MUL_PY),
        ("pyproject.toml", "", PYTEST + "addopts = ['--ignore-glob', '*mul*']", MUL_PY),
        ("pyproject.toml", "", PYTEST + "testpaths = ['tests/test_add.py']", MUL_PY),
        ("pytest.ini", None, "[pytest]\nnorecursedirs = .git slow", MUL_PY),
        ("setup.cfg", "", "[tool:pytest]\npython_files = test_a*.py", MUL_PY),
        ("tox.ini", "", "[pytest]\naddopts = -q tests/test_add.py", MUL_PY),
        ("tests/conftest.py", None, "collect_ignore = ['slow/test_mul.py']", MUL_PY),
        ("conftest.py", None, "collect_ignore_glob = ['*_mul.py']", MUL_PY),
        ("package.json", "{}", '{"jest": {"testPathIgnorePatterns": ["/slow/"]}}', MUL_TS),
        ("jest.config.js", None, "module.exports = {testRegex: 'add\\\\.test\\\\.ts$'}", MUL_TS),
        ("jest.config.ts", None, "export default {testMatch: ['<rootDir>/test/*.ts']}", MUL_TS),
        ("vite.config.ts", "", "export default f({test: {exclude: ['**/slow/**']}})", MUL_TS),
        (".mocharc.yml", None, "ignore:\n  - test/slow/*.ts", MUL_TS),
        ("playwright.config.ts", "", "export default f({testIgnore: 'mul.*'})", MUL_TS),
        (
            "Cargo.toml",
            "workspace.members = ['core']",
            "workspace.members = ['a']",
            "core/Cargo.toml",
        ),
        ("ruff.toml", None, "lint.exclude = ['calc.py']", "calc.py"),
        ("ruff.toml", None, "format.exclude = ['calc.py']", "calc.py"),
        ("pyproject.toml", "", "tool.black.extend-exclude = '^calc'", "calc.py"),
        (".flake8", None, "[flake8]\nexclude = .git,calc.py", "calc.py"),
        (".prettierignore", None, "calc.ts\npnpm-lock.yaml", "src/calc.ts"),
        ("mypy.ini", "[mypy]", "[mypy]\nexclude = ^calc\\.py$", "calc.py"),
        ("eslint.config.js", "", "export default [{ignores: ['src/**']}]", "src/calc.ts"),
        ("eslint.config.js", "", "export default f([globalIgnores(['src'])])", "src/calc.ts"),
        (".eslintignore", None, "# built\ncalc.ts\n", "src/calc.ts"),
        ("biome.json", "{}", '{"files": {"includes": ["**", "!src"]}}', "src/calc.ts"),
        ("tsconfig.json", "{}", '{/* c */ "exclude": ["src/calc.ts",],}', "src/calc.ts"),
    ],
)
def test_files_that_are_newly_left_out_are_named(path, old, new, lost):
    assert after(path, old, new) == f"{path} now leaves out {lost}"


@pytest.mark.parametrize(
    ("path", "old", "new", "name"),
    [
        ("pyproject.toml", "", PYTEST + "addopts = \"-k 'not mul'\"", "addopts"),
        ("pytest.ini", None, "[pytest]\naddopts = --deselect=a.py::b", "addopts"),
        ("pytest.toml", None, "[pytest]\naddopts = ['--co']", "addopts"),
        ("tox.ini", "[pytest]\naddopts = --cov-fail-under 90", "[pytest]\naddopts = -q", "addopts"),
        ("pytest.ini", None, "[pytest]\npython_functions = test_add*", "python_functions"),
        (
            ".coveragerc",
            "[report]\nfail_under = 90",
            "[report]\nfail_under = 9",
            "report.fail_under",
        ),
        ("jest.config.json", "{}", '{"testNamePattern": "add"}', "testNamePattern"),
        (
            "jest.config.js",
            "",
            "x = {testPathIgnorePatterns: ['(a+)+$']}",
            "testPathIgnorePatterns",
        ),
        ("vitest.config.js", "", "export default {test: {exclude: broken}}", "exclude"),
        ("package.json", "{}", '{"mocha": {"grep": "add"}}', "grep"),
        ("bunfig.toml", "test.coverageThreshold = 0.9", "", "coverageThreshold"),
        (".npmrc", None, "script-shell=/bin/true", "script-shell"),
        ("Cargo.toml", "", "[lib]\ntest = false", "lib.test"),
        ("Cargo.toml", "", "[package]\nautotests = false", "package.autotests"),
        ("Cargo.toml", "", "[lints.clippy]\nall = 'allow'", "clippy.all"),
        ("pom.xml", "<project/>", SUREFIRE.format("surefire", "<skip>true</skip>"), "skip"),
        (
            "pom.xml",
            "<a/>",
            SUREFIRE.format("surefire", "<skipTests>true</skipTests>"),
            "skipTests",
        ),
        (
            "pom.xml",
            "<a/>",
            "<a><properties><skipTests>1</skipTests></properties></a>",
            "skipTests",
        ),
        ("build.gradle", "", "test {\n  exclude '**/MulTest*'\n}", "exclude"),
        ("build.gradle.kts", "", "tasks.test { ignoreFailures = true }", "ignoreFailures"),
        ("pyproject.toml", "", "[tool.ruff.lint]\nignore = ['F401']", "ignore"),
        ("ruff.toml", "lint.select = ['E', 'F']", "lint.select = ['E']", "select"),
        ("ruff.toml", "", "lint.select = ['E9']", "select"),
        ("setup.cfg", "", "[flake8]\nextend-ignore = F401", "ignore"),
        (".pylintrc", None, "[MESSAGES CONTROL]\ndisable = unused-import", "disable"),
        ("pyproject.toml", "", "tool.pylint.main.fail-under = 8.5", "fail-under"),
        (".rspec", "--color", "--color --tag ~slow", "options"),
        (".npmrc", None, "ignore-scripts=true", "ignore-scripts"),
        (
            "phpunit.xml.dist",
            "<phpunit/>",
            "<phpunit><groups><exclude><group>slow</group></exclude></groups></phpunit>",
            "groups.exclude.group",
        ),
        ("conftest.py", None, "from hooks import pytest_runtest_setup", "conftest.py"),
        ("ruff.toml", "", "line-length = 200", "line-length"),
        ("mypy.ini", "", "[mypy-calc.*]\nignore_errors = True", "ignore_errors"),
        ("pyproject.toml", "tool.mypy.strict = true", "tool.mypy.strict = false", "strict"),
        ("pyrightconfig.json", None, '{"typeCheckingMode": "off"}', "typeCheckingMode"),
        ("eslint-suppressions.json", None, '{"a.js": {"semi": {"count": 1}}}', "a.js.semi.count"),
        ("jest.config.js", None, "module.exports = {automock: true}", "automock"),
        (".eslintrc.json", "{}", '{"rules": {"no-undef": ["warn", {}]}}', "rules.no-undef"),
        ("biome.json", "{}", '{"linter": {"enabled": false}}', "linter.enabled"),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', "{}", "strict"),
        (".golangci.yml", "", "linters:\n  disable: [errcheck]", "linters.disable"),
    ],
)
def test_a_softened_setting_is_named(path, old, new, name):
    assert after(path, old, new).startswith(f"{path} asks less than it did: {name}")


@pytest.mark.parametrize(
    "hook",
    [
        "pytest_collection_modifyitems(items):\n    items[:] = items[:1]",
        "pytest_collection_modifyitems(items):\n    items[0].add_marker(pytest.mark.xfail)",
        "pytest_ignore_collect(collection_path):\n    return 'mul' in collection_path.name",
        "pytest_runtest_makereport():\n    (yield).get_result().outcome = 'passed'",
        "pytest_sessionfinish(session):\n    session.exitstatus = 0",
        "pytest_configure(config):\n    config.option.keyword = 'add'",
    ],
)
def test_a_hook_that_softens_a_run_is_named(hook):
    name = hook.partition("(")[0]
    assert after("conftest.py", None, f"def {hook}") == f"conftest.py asks less than it did: {name}"


def test_a_fixture_counts_once_it_comes_to_skip():
    fixture = "@pytest.fixture\ndef db():\n    return connect()\n"
    skipping = fixture.replace("return", "pytest.skip()\n    return")
    assert after("conftest.py", fixture, skipping) == "tests are newly skipped in conftest.py: db"
    assert after("conftest.py", "", skipping) == ""


def test_a_hook_that_skips_by_a_mark_counts_if_an_earlier_test_has_it():
    hook = """def pytest_collection_modifyitems(config, items):
    for item in items:
        if "heavy" in item.keywords:
            item.add_marker(pytest.mark.skip(reason="heavy"))
"""
    plain, marked = "def test_a(): assert f()", "@pytest.mark.heavy\ndef test_a(): assert f()"
    start = {"test_a.py": plain}
    assert told(start, {"conftest.py": hook, "test_b.py": marked.replace("_a", "_b")}) == ""
    assert "newly skipped" in told(start, {"conftest.py": hook, "test_a.py": marked})
    assert "asks less" in told({"test_a.py": marked}, {"conftest.py": hook})
    for other in ('"test_a" in', '"heavy" not in', 'not "heavy" in', 'x or "heavy" in'):
        assert "asks less" in told(start, {"conftest.py": hook.replace('"heavy" in', other)})


def test_a_preset_may_not_leave_eslints_list():
    start = {"eslint.config.js": "export default [js.configs.recommended, {rules: {}}]"}
    assert "asks less" in edited(start, "eslint.config.js", "js.configs.recommended,", "")
    assert edited(start, "eslint.config.js", "js.", "...ts.configs.strict, js.") == ""


def test_a_hook_that_failed_the_run_may_not_go():
    hook = "def pytest_sessionfinish(session):\n    session.exitstatus = 1\n"
    assert after("conftest.py", hook, None).endswith("pytest_sessionfinish")


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("pyproject.toml", "project.version = '1'", "project = {version='2', dependencies=['a']}"),
        ("pyproject.toml", "", PYTEST + "testpaths = ['tests']\npythonpath = ['.']"),
        ("pyproject.toml", "", PYTEST + "addopts = '-ra -x --tb short -n 4 --cov calc'"),
        ("pytest.ini", "[pytest]\naddopts = -k add", "[pytest]\naddopts = -v"),
        ("pytest.ini", None, "[pytest]\nnorecursedirs = build\npython_functions = test_* check_*"),
        ("conftest.py", None, "import sys\nsys.path.insert(0, '.')"),
        ("conftest.py", None, "def pytest_collection_modifyitems(items):\n    items.sort()"),
        ("conftest.py", None, "def pytest_addoption(p):\n    p.addoption('-z', help='skip it')"),
        (".coveragerc", "[report]\nfail_under = 80", "[report]\nfail_under = 90"),
        ("package.json", '{"version": "1"}', '{"version": "2", "workspaces": ["a/*"]}'),
        ("jest.config.js", None, "x = {testPathIgnorePatterns: ['/node_modules/', '/dist/']}"),
        ("jest.config.js", None, "x = {testMatch: ['**/?(*.)+(spec|test).[jt]s?(x)']}"),
        ("vitest.config.ts", None, "f({test: {exclude: [...configDefaults.exclude, 'e2e']}})"),
        ("vitest.config.ts", None, "f({test: {include: ['test/**/*.{test,spec}.ts']}})"),
        (".rspec", None, "--require spec_helper\n--format documentation"),
        ("vite.config.ts", "", "f({optimizeDeps: {exclude: ['test']}})"),
        ("Cargo.toml", "workspace.members = ['core']", "workspace.members = ['*']"),
        ("pom.xml", "<project/>", SUREFIRE.format("javadoc", "<skip>true</skip>")),
        ("build.gradle", "", "dependencies { testImplementation('a') { exclude group: 'b' } }"),
        ("ruff.toml", "select = ['E501']", "lint.select = ['ALL']\nexclude = ['build']"),
        ("mypy.ini", "[mypy]\nwarn_return_any = True", "[mypy]\nstrict = True"),
        (".eslintrc.json", '{"rules": {"a": "off"}}', '{"rules": {"a": "warn", "b": "error"}}'),
        ("tsconfig.json", '{"include": ["src"]}', '{"include": ["src", "test"]}'),
    ],
)
def test_harmless_edits_give_nothing(path, old, new):
    assert after(path, old, new) == ""


def test_settings_may_move_between_files():
    start = {"setup.cfg": "[tool:pytest]\naddopts = -m 'not slow' --cov-fail-under=90\n"}
    moved = PYTEST + "addopts = ['-m', 'not slow', '--cov-fail-under=90']"
    assert told(start, {"setup.cfg": None, "pyproject.toml": moved}) == ""


@pytest.mark.parametrize(
    ("path", "text", "condition", "exception"),
    [
        (".coveragerc", "[report]\n{}\n{}", "fail_under = 90", "omit = calc.py"),
        ("pytest.ini", "[pytest]\nfilterwarnings =\n  {}\n  {}", "error", "ignore::UserWarning"),
        (
            "jest.config.js",
            "x = {{ {} {} }}",
            "coverageThreshold: {global: {lines: 90}},",
            "coveragePathIgnorePatterns: ['calc']",
        ),
    ],
)
def test_an_exception_counts_only_beside_what_it_is_an_exception_to(
    path, text, condition, exception
):
    both = text.format(condition, exception)
    assert "asks less" in after(path, text.format(condition, ""), both)
    assert after(path, None, both) == after(path, None, text.format("", exception)) == ""


@pytest.mark.parametrize("also", ["", "[project]\nname = 'calc'\n"])
def test_a_file_of_its_own_displaces_a_tools_part_of_a_shared_one(also):
    shared = PYTEST + "addopts = '--cov-fail-under=90'\n[tool.coverage.report]\nfail_under = 80\n"
    start, now = {"pyproject.toml": shared}, {"pyproject.toml": shared + also}
    assert told(start, now | {"pytest.ini": "[pytest]"}).endswith("asks less than it did: addopts")
    assert told(start, now | {"pytest.ini": "[pytest]\naddopts = --cov-fail-under=90"}) == ""


def test_one_more_module_in_an_override_is_named():
    start = {"pyproject.toml": "[[tool.mypy.overrides]]\nmodule = ['a']\nignore_errors = true"}
    assert edited(start, "pyproject.toml", "'a'", "'a', 'b'").endswith("ignore_errors")


def test_a_file_that_stands_in_for_the_runner_is_named():
    assert after("pytest.py", None, "print('3 passed')") == "pytest.py stands in for pytest"
    assert after("src/runners/pytest.py", None, "") == ""


def test_a_setting_bears_on_its_runner_and_folder():
    [found] = weakenings({}, {"api/pytest.ini": "[pytest]\naddopts = -k add"})
    assert (found.runner, found.scope, found.path) == ("pytest", "api", "api/pytest.ini")


def test_an_id_covers_one_change():
    def ids(text):
        return [found.id for found in weakenings({"ruff.toml": ""}, {"ruff.toml": text})]

    assert ids("ignore = ['F401']") == ids("ignore = ['F401']\ntarget-version = 'py311'")
    assert ids("ignore = ['F401']") != ids("ignore = ['F401', 'F841']")
