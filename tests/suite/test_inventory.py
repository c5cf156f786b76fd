import pytest

from closeout.suite import inventory
from support.suites import Project

MANIFESTS = ["pyproject.toml", "package.json", "go.mod", "pom.xml", "Gemfile", "composer.json"]


def found(*paths, **texts):
    every = dict.fromkeys(paths, "") | texts
    return inventory.test_files(every, Project(every))


@pytest.mark.parametrize(
    ("path", "language"),
    [
        ("tests/test_a.py", "python"),
        ("pkg/a_test.py", "python"),
        ("shop/tests.py", "python"),
        ("tests/test_data/test_loading.py", "python"),
        ("tests/test_data/app/test_a.py", None),
        ("src/a.spec.tsx", "javascript"),
        ("src/__tests__/a.js", "javascript"),
        ("test/a.mjs", "javascript"),
        ("examples/a_test.go", "go"),
        ("app/src/test/java/com/example/ATest.java", "java"),
        ("spec/a_spec.rb", "ruby"),
        ("tests/ATest.php", "php"),
        ("A.Tests/ATests.cs", "dotnet"),
        ("tests/conftest.py", None),
        ("tests/helpers.py", None),
        ("test/helpers.js", None),
        ("test/test_helper.rb", None),
        ("tests/fixtures/app/test_a.py", None),
        ("examples/test_a.py", None),
        ("{{cookiecutter.name}}/tests/test_a.py", None),
        ("node_modules/a/a.test.js", None),
        ("dist/a.test.js", None),
        ("pkg/testdata/a_test.go", None),
        ("src/main/java/Test.java", None),
        ("scripts/smoke-test.js", None),
        ("src/latest.py", None),
    ],
)
def test_names_tell_test_files(path, language):
    assert found(path, "A.Tests/A.csproj", *MANIFESTS).get(path) == language


def test_a_crate_counts_with_its_test_files():
    texts = {"Cargo.toml": "[workspace]", "a/Cargo.toml": "[package]"}
    paths = ["a/tests/it.rs", "a/tests/common/mod.rs", "a/src/tests/unit.rs", "a/src/lib.rs"]
    assert found(*paths, **texts) == {"a/Cargo.toml": "rust", "a/tests/it.rs": "rust"}


def test_testpaths_narrow_the_folder_that_they_govern():
    texts = {"api/pytest.ini": "[pytest]\ntestpaths = tests"}
    paths = ["api/tests/test_a.py", "web/test_b.py"]
    assert list(found(*paths, "api/scripts/test_db.py", **texts)) == paths


@pytest.mark.parametrize("text", ["[pytest]\ntestpaths = absent", "not an ini [\n  ="])
def test_testpaths_that_say_nothing_narrow_nothing(text):
    assert found("test_a.py", **{"pytest.ini": text}) == {"test_a.py": "python"}


def test_a_stray_file_of_another_language_is_left_out():
    assert list(found("package.json", "a.test.js", "tools/test_load.py")) == ["a.test.js"]


def test_a_suite_needs_no_manifest():
    assert len(found("api/test_api.py", "web/test_web.py")) == 2
    assert len(found("package.json", "a.test.js", "tests/test_a.py")) == 2
