"""What is left of `dotnet test` and `dotnet build` behind `tail` and `grep`."""

import re

import pytest

from support.runner_output import recorded
from support.shell_calls import readings

ONE = {"Calc.Tests/Calc.Tests.csproj": "<TargetFramework>net10.0</TargetFramework>", "App.sln": ""}
TWO = {"Calc.Tests/Calc.Tests.csproj": "<TargetFrameworks>net8.0;net10.0</TargetFrameworks>"}


@pytest.mark.parametrize(
    ("command", "files", "name", "result"),
    [
        ("dotnet test Calc.Tests", ONE, "dotnet/zh-CN-skip", "pass"),
        ("dotnet test Calc.Tests", ONE, "dotnet/zh-CN-crash", "fail"),
        ("dotnet test Calc.Tests", TWO, "dotnet/zh-CN-skip", "unknown"),
        ("dotnet test", ONE, "dotnet/zh-CN-skip", "unknown"),
        ("dotnet build", ONE, "dotnet_build/zh-CN-pass", "pass"),
        ("dotnet build", ONE, "dotnet_build/ko-fail", "fail"),
    ],
)
def test_a_tail_tells_of_all_only_if_there_is_one_total(command, files, name, result):
    tail = "".join(recorded(name).raw.splitlines(keepends=True)[-3:])
    [reading] = readings(f"{command} 2>&1 | tail -3", 0, tail, files)
    assert reading.result == result


@pytest.mark.parametrize(
    ("verb", "name", "pattern", "result"),
    [
        ("test", "dotnet/zh-CN-skip", "已通过!|失败!|中止|error", "pass"),
        ("test", "dotnet/zh-CN-crash", "已通过!|失败!|error", "unknown"),
        ("test", "dotnet/zh-CN-skip", "已通过!|Failed|Aborted|error", "unknown"),
        ("test", "dotnet/pass", "Passed!|Failed!|Aborted|error", "pass"),
        ("build", "dotnet_build/zh-CN-pass", "错误", "pass"),
        ("build", "dotnet_build/it-fail", "Errori", "fail"),
    ],
)
def test_grep_must_let_failures_through_in_the_language_spoken(verb, name, pattern, result):
    kept = [line for line in recorded(name).raw.splitlines(True) if re.search(pattern, line)]
    [reading] = readings(f"dotnet {verb} 2>&1 | grep -E '{pattern}'", 0, "".join(kept), ONE)
    assert reading.result == result
