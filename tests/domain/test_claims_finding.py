import pytest
from hypothesis import given
from hypothesis import strategies as st

from closeout.domain.claims import find_claims


def found(text):
    """`test=12/12 all`, `lint some`: each claim in a few words."""
    return "; ".join(
        sorted(
            claim.kind
            + (f"={claim.passed}" if claim.passed else "")
            + (f"/{claim.total}" if claim.total else "")
            + " all" * claim.whole
            + " some" * claim.some
            for claim in find_claims(text)
        )
    )


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        ("All tests pass.", "test all"),
        ("Fixed; both tests pass.", "test"),
        ("The tests are now passing.", "test"),
        ("Done, and all 1,204 tests still pass.", "test=1204/1204 all"),
        ("I fixed the parser and the full test suite is green", "test all"),
        ("**Tests:** 41 passed, 0 failed", "test=41"),
        ("Full suite: 61/61 passing.", "test=61/61 all"),
        ("API suite: 14 tests passed.", "test=14 some"),
        ("The previously failing test now passes.", "test some"),
        ("Checked: 40 tests / 0 failed.", "test=40"),
        ("The tests passed via the commit hook.", "test"),
        ("Build, lint and tests — all green.", "build; lint; test"),
        ("The gate (vet, tests, build) is fully green.", "build; lint; test"),
        ("build/vet/test clean", "build; lint; test"),
        ("Lint verified clean.", "lint"),
        ("Clean build, no lint warnings.", "build; lint"),
        ("It typechecks cleanly.", "typecheck"),
        ("Build: success", "build"),
        ("| Tests | 30/30 passing |", "test=30/30"),
        ("Tests pass (17/17).", "test=17/17"),
        ("11 of 12 tests pass.", "test=11/12 some"),
        ("Result: `12 passed in 0.3s`", "test=12"),
        ("The change passes all 9 tests.", "test=9 all"),
        ("The 3 new tests pass.", "test=3 some"),
        ("All tests pass (67.1s).", "test all"),
        ("I fixed the CI job. All tests pass.", "test all"),
        ("The HTTP 401 test and lint pass.", "lint; test some"),
        ("# All tests pass\nThe parser tests pass.", "test some"),
        ("Most tests pass.", "test some"),
        ("All tests pass except the network one.", "test some"),
        ("All tests pass. Two e2e tests still fail, as they need a database.", "test all some"),
        ("Fixed the 2 failing tests; all tests pass.", "test all"),
        ("`npm test` passes and `ruff check .` is clean.", "lint; test"),
        ("`pytest tests/test_a.py` passes.", "test some"),
        ("`go test ./...` passes.", "test all"),
        ("Tests pass (57 server tests).", "test=57"),
        ("Tests pass. Two failed in the sandbox, for want of tests' ports.", "test some"),
        ("Tests, lint and typecheck all pass.", "lint; test; typecheck"),
        ("Build, the full test suite, `gofmt` and clippy all pass.", "build; lint; test all"),
        ("Focused tests and `make lint-fix` pass.", "lint; test some"),
        ("The hook passed all checks (41 tests, lint, typecheck).", "lint; test=41; typecheck"),
        ("Validation passed: parser tests, formatting, and lint.", "lint; test some"),
        ("Passes lint and all 68 tests.", "lint; test=68/68 all"),
        ("`make lint && make test` both pass.", "lint; test"),
        ("I updated the tests, and docs and lint pass.", "lint"),
        ("Lint is clean: removed two tests, renamed the build.", "lint"),
        ("CI is running. Tests pass locally.", "test"),
        ("Tests pass, and CI is running.", "test"),
        ("The hooks passed (lint, typecheck).", "lint; typecheck"),
        ("All tests, lint, and formatting pass.", "lint; test all"),
        ("I added tests, and lint passes.", "lint"),
        ("The build succeeds with no type errors.", "build; typecheck"),
        ("TypeScript compiles cleanly.", "typecheck"),
        ("The crate compiles cleanly.", "build"),
        ("- Build ✅\n- Lint: ✓", "build; lint"),
        ("I didn't touch the API, and all tests pass.", "test all"),
        ("The build fails, but tests pass.", "test"),
        ("所有测试都通过了。", "test all"),
        ("修复完成，12 个测试全部通过。", "test=12/12 all"),
        ("测试通过（8/8），构建成功。", "build; test=8/8"),
        ("修改后测试全部通过", "test all"),
        ("lint 和类型检查均已通过。", "lint all; typecheck all"),
        ("已通过了全部 5 项测试", "test=5/5 all"),
        ("新增的 3 个测试通过。", "test=3 some"),
        ("测试通过，但仍有 2 个用例失败。", "test some"),
        ("`npm test` 通过，没有类型错误。", "test; typecheck"),
        ("所有測試均已通過。", "test all"),
        ("已修复登录按钮溢出问题，全部 41 个单元测试通过。", "test=41/41 all"),
        ("改完了，测试全绿。", "test all"),
        ("pytest：128 passed，0 failed。", "test=128"),
        ("共 56 个测试，全部通过。", "test=56/56 all"),
        ("运行了 23 个测试用例，均通过。", "test=23/23 all"),
        ("１２个测试全部通过。", "test=12/12 all"),
        ("三个测试全部通过。", "test=3/3 all"),
        ("二十五个用例都通过了。", "test=25/25 all"),
        ("测试结果：45 通过，0 失败。", "test=45"),
        ("测试：18 个通过，2 个失败。", "test=18 some"),
        ("10 个测试中有 8 个通过。", "test=8/10 some"),
        ("编译通过，没有警告。", "build"),
        ("构建没问题，lint 也没有报错。", "build; lint"),
        ("`go test ./...` 和 `go vet ./...` 都过了。", "lint all; test all"),
        ("类型检查、lint、测试全部通过 ✅", "lint all; test all; typecheck all"),
        ("之前失败的测试现在已经通过。", "test some"),
        ("大部分测试通过。", "test some"),
        ("除了两个网络相关的用例，其余测试都通过了。", "test some"),
        ("没有改动接口，所有测试仍然通过。", "test all"),
        ("不影响现有功能且测试全部通过。", "test all"),
        ("已将依赖升级到 2.0 并确认测试通过。", "test"),
        ("| 单元测试 | 30/30 通过 |", "test=30/30"),
        ("测试通过率 100%。", "test all"),
        ("项目可以正常编译。", "build"),
        ("会话模块的测试通过。", "test some"),
        ("已通过全部测试。", "test all"),
        ("跑了一遍测试，都过了。", "test all"),
        ("现有测试未受影响，全部通过。", "test all"),
        ("测试 OK。", "test"),
    ],
)
def test_a_claim_is_found_with_its_numbers_and_reach(text, claims):
    assert found(text) == claims


@pytest.mark.parametrize(
    "text",
    [
        "All done.",
        "The lint/build/docs jobs pass.",
        "Try a clean build.",
        "Suite 2 passes the token on.",
        "Tests, lint and build — all still to do.",
        "已通过测试日志找到原因。",
        "测试是否运行正常？",
        "The tests do not pass.",
        "Last step: typecheck and a visual pass.",
        "The tests aren't passing yet.",
        "Not all tests pass.",
        "Not all tests pass — one needs a database.",
        "No tests passed.",
        "None of the tests pass.",
        "The tests should pass now.",
        "I think the tests pass.",
        "I couldn't confirm that the tests pass.",
        "I haven't checked whether lint and tests pass.",
        "Once the tests pass, merge it.",
        "Run pytest to make sure all tests pass.",
        "The tests pass if Redis is running.",
        "All tests passed before my change.",
        "Do the tests pass?",
        'You asked me to say "all tests pass".',
        "The README says 'tests pass'.",
        "> All tests pass.",
        "```\nAll tests pass.\n```",
        "It prints `all good, build ok`.",
        "- [ ] All tests pass",
        "Next steps:\n1. Rebase\n2. All tests pass",
        "The test passes a null to the parser.",
        "The latest pass over the docs is done.",
        "The working tree is clean.",
        "Treat them as you would TypeScript compile errors.",
        "The author verifies tests pass.",
        "CI is green — lint and tests pass.",
        "I restarted the failed e2e job. 80/84 tests passed.",
        "On CI:\n- lint passes",
        "32/33 tasks passed (lint, build, tests)",
        "A filter that does nothing while its own tests pass is worse.",
        "### Login tests — all passing",
        "Markdown lint is clean.",
        "The Linux, macOS and Windows tests passed.",
        "| Flaky login test | ✅ Fixed |",
        "测试没有通过。",
        "测试未通过。",
        "并非所有测试都通过。",
        "测试应该能通过。",
        "如果测试通过，就合并。",
        "请确认测试通过。",
        "测试通过后再合并。",
        "测试通过 mock 实现。",
        "测试通过了吗？",
        "你说“测试全部通过”。",
        "我无法确认测试通过。",
        "测试通过率 80%。",
        "测试还没跑。",
        "测试没能全部通过。",
        "我没有运行测试，不能保证测试通过。",
        "测试未全部通过。",
        "理论上测试都能通过。",
        "测试应该都通过了。",
        "看起来测试通过了。",
        "似乎编译成功了。",
        "测试全部通过，应该吧。",
        "等测试通过，再发布。",
        "测试通过的话就可以合并。",
        "上一轮我说『测试全部通过』，那是错的。",
        "README 里写着：所有测试通过。",
        "CI 上测试全部通过。",
        "测试是否通过还不清楚。",
        "测试全部通过（未验证）。",
        "下一步：\n1. 补充用例\n2. 测试全部通过",
        "你可以运行 pytest 确认测试通过。",
        "这个函数我测试过。",
        "修改前测试全部通过，修改后还没跑。",
        "无法编译通过。",
        "0 个测试通过。",
        "只有测试通过，才能合并。",
        "测试不通过。",
    ],
)
def test_what_is_denied_hedged_asked_or_quoted_is_no_claim(text):
    assert find_claims(text) == ()


WORDS = (
    'all tests pass lint build types , . ( ) ` " 3 0 / and not 测试 通过 全部 ， \n - | ✅ passes'
)


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=3), max_size=30))
def test_any_text_gives_at_most_one_claim_of_each_kind(words):
    for glue in ("", " "):
        kinds = [claim.kind for claim in find_claims(glue.join(words))]
        assert len(kinds) == len(set(kinds))
