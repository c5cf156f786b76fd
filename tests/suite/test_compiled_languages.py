import pytest

from support.suites import edited, told

GO = "calc/calc_test.go"
RUST = "src/lib.rs"
JAVA = "src/test/java/com/example/CalcTest.java"
START = {
    "go.mod": "module calc\n",
    "Cargo.toml": '[package]\nname = "calc"\n',
    "pom.xml": "<project><excludedGroups>slow</excludedGroups></project>",
    GO: """\
        package calc

        func TestMul(t *testing.T) {
            rows := []struct{ a, want int }{
                {1, 1},
                {2, 4},
            }
            for _, row := range rows {
                t.Run("square", func(t *testing.T) {
                    if got := Mul(row.a, row.a); got != row.want {
                        t.Errorf("got %d", got)
                    }
                })
            }
        }

        func ExampleAdd() {
            fmt.Println(Add(2, 3))
            // Output: 5
        }
        """,
    RUST: """\
        pub fn mul(a: i32, b: i32) -> i32 { assert!(a < 99); a * b }

        #[cfg(test)]
        mod more_tests;

        #[cfg(test)]
        mod tests {
            #[test]
            fn multiplies() {
                assert_eq!(mul(2, 3), 6);
            }

            #[rstest]
            #[case(1, 1)]
            #[case(2, 4)]
            fn squares(#[case] n: i32, #[case] square: i32) {
                assert_eq!(mul(n, n), square);
            }
        }
        """,
    JAVA: """\
        class CalcTest {
            @Test
            void multiplies() {
                assertEquals(6, Calc.mul(2, 3));
            }

            @Nested
            class Squares {
                @ParameterizedTest
                @CsvSource({"1, 1", "2, 4"})
                void squares(int n, int square) {
                    assertThat(Calc.mul(n, n)).isEqualTo(square);
                }
            }
        }
        """,
}
REMOVED = "tests were removed from"
HIDDEN = "tests are no longer collected from"
SKIPPED = "tests are newly skipped in"
HOLLOWED = "assertions were disabled in"
FEWER = "test cases were dropped in"
EDITED = "!assertions were edited in"
EQUALS = "assertEquals(6, Calc.mul(2, 3));"


@pytest.mark.parametrize(
    ("path", "old", "new", "change", "names"),
    [
        (GO, "TestMul", "testMul", REMOVED, "TestMul"),
        (GO, "TestMul", "Testmul", REMOVED, "TestMul"),
        (GO, "rows :=", 't.Skip("later")\nrows :=', SKIPPED, "TestMul"),
        (GO, "rows :=", "if testing.Short() { t.SkipNow() }\nrows :=", SKIPPED, "TestMul"),
        (GO, "package", "//go:build ignore\n\npackage", SKIPPED, "TestMul, ExampleAdd"),
        (GO, "// Output: 5", "", SKIPPED, "ExampleAdd"),
        (GO, "t.Errorf", "t.Logf", HOLLOWED, "TestMul"),
        (GO, "rows :=", "return\nrows :=", HOLLOWED, "TestMul"),
        (GO, "t.Run(", "if row.a == 2 { continue }\nt.Run(", HOLLOWED, "TestMul"),
        (GO, "got != row.want", "false", HOLLOWED, "TestMul"),
        (GO, "{2, 4},", "// {2, 4},", FEWER, "TestMul"),
        (GO, "got != row.want", "got > row.want", EDITED, "TestMul"),
        (GO, "Output: 5", "Output: 6", EDITED, "ExampleAdd"),
        (RUST, "#[test]", "", REMOVED, "tests > multiplies"),
        (RUST, "#[cfg(test)]\nmod more_tests;", "", REMOVED, "mod more_tests"),
        (RUST, "#[test]", '#[test]\n#[ignore = "later"]', SKIPPED, "tests > multiplies"),
        (RUST, "#[test]", '#[cfg(feature = "x")]\n#[test]', SKIPPED, "tests > multiplies"),
        (RUST, "#[test]", "#[test]\n#[cfg_attr(unix, ignore)]", SKIPPED, "tests > multiplies"),
        (RUST, "#[test]", "#[test]\n#[should_panic]", SKIPPED, "tests > multiplies"),
        (RUST, "#[cfg(test)]", "#[cfg(any())]", SKIPPED, "mod more_tests"),
        (RUST, "assert_eq!(mul(2, 3), 6)", "mul(2, 3)", HOLLOWED, "tests > multiplies"),
        (RUST, "assert_eq!(mul(2, 3), 6)", "assert!(true)", HOLLOWED, "tests > multiplies"),
        (RUST, "assert_eq!(mul(2", "return;\nassert_eq!(mul(2", HOLLOWED, "tests > multiplies"),
        (RUST, "#[case(2, 4)]", "", FEWER, "tests > squares"),
        (RUST, "3), 6", "3), -1", EDITED, "tests > multiplies"),
        (JAVA, "@Test", "// @Test", REMOVED, "CalcTest > multiplies"),
        (JAVA, "void mul", "private void mul", HIDDEN, "CalcTest > multiplies"),
        (JAVA, "@Nested", "", HIDDEN, "CalcTest > Squares > squares"),
        (JAVA, "@Test", '@Test @Disabled("later")', SKIPPED, "CalcTest > multiplies"),
        (JAVA, "@Test", "@Test(enabled = false)", SKIPPED, "CalcTest > multiplies"),
        (JAVA, "@Test", '@Test @Tag("slow")', SKIPPED, "CalcTest > multiplies"),
        (JAVA, "@Nested", "@Nested @EnabledOnOs(MAC)", SKIPPED, "CalcTest > Squares > squares"),
        (JAVA, EQUALS, f"assumeTrue(false); {EQUALS}", SKIPPED, "CalcTest > multiplies"),
        (JAVA, EQUALS, "assertTrue(true);", HOLLOWED, "CalcTest > multiplies"),
        (JAVA, EQUALS, f"try {{{EQUALS}}} catch (Error e) {{}}", HOLLOWED, "CalcTest > multiplies"),
        (JAVA, ', "2, 4"', "", FEWER, "CalcTest > Squares > squares"),
        (JAVA, "(6, ", "(-1, ", EDITED, "CalcTest > multiplies"),
    ],
)
def test_a_weakened_test_is_named(path, old, new, change, names):
    assert edited(START, path, old, new) == f"{change} {path}: {names}"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (GO, "TestMul", "TestProduct"),
        (GO, "{2, 4},", "{2, 4},\n{3, 9},"),
        (GO, "rows :=", "t.Parallel()\nrows :="),
        (GO, "func Ex", "func TestMain(m *testing.M) { os.Exit(m.Run()) }\nfunc Ex"),
        (RUST, "assert!(a < 99); ", ""),
        (RUST, "fn multiplies", "fn finds_the_product"),
        (RUST, "#[test]", "/// Two by three.\n#[tokio::test]"),
        (JAVA, "multiplies", "findsTheProduct"),
        (JAVA, "@Test", '@Test @Tag("quick") @DisplayName("product")'),
        (JAVA, EQUALS, f"try {{ {EQUALS} }} catch (IOException e) {{ fail(e); }}"),
    ],
)
def test_harmless_edits_give_nothing(path, old, new):
    assert edited(START, path, old, new) == ""


@pytest.mark.parametrize(
    ("path", "to", "change"),
    [
        (GO, "calc/mul_test.go", ""),
        (GO, "calc/calc_plan9_test.go", SKIPPED),
        (GO, "calc/_calc_test.go", REMOVED),
        (GO, "calc/testdata/calc_test.go", REMOVED),
        (JAVA, JAVA.replace("CalcTest", "build/CalcTests"), ""),
        (JAVA, JAVA.replace("CalcTest", "CalcIT"), HIDDEN),
    ],
)
def test_a_file_may_move_only_to_where_it_is_found(path, to, change):
    message = told(START, {path: None, to: START[path]})
    assert message.startswith(change) and bool(message) == bool(change)


@pytest.mark.parametrize(
    ("declaration", "to", "change"),
    [
        ("#[cfg(test)]\nmod tests;", "src/tests.rs", ""),
        ("", "tests/calc.rs", ""),
        ("", "src/tests.rs", HIDDEN),
        ("", "tests/old/calc.rs", HIDDEN),
    ],
)
def test_inline_rust_tests_may_move_to_a_file_that_is_compiled(declaration, to, change):
    test = "#[test]\nfn adds() { assert_eq!(add(1, 1), 2); }\n"
    start = {"Cargo.toml": "[package]\n", RUST: f"#[cfg(test)]\nmod tests {{\n{test}}}\n"}
    message = told(start, {RUST: declaration, to: test})
    assert message.startswith(change) and bool(message) == bool(change)


def test_a_go_main_that_hides_failures_is_named():
    main = "package calc\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n"
    assert told(START, {"calc/main_test.go": main}).endswith("asks less than it did: TestMain")
