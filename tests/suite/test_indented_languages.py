import pytest

from support.suites import edited, told

RSPEC, MINITEST, PHP = "spec/calc_spec.rb", "test/calc_test.rb", "tests/CalcTest.php"
SHARP, KOTLIN = "Calc.Tests/CalcTests.cs", "src/test/kotlin/CalcTest.kt"
START = {
    RSPEC: """\
        RSpec.describe Calc do
          before { @calc = Calc.new }

          context "with numbers" do
            it "multiplies" do
              expect(@calc.mul(2, 3)).to eq(6)
            end
          end

          it("adds") { expect(@calc.add(2, 3)).to eq(5) }
        end
        """,
    MINITEST: """\
        class CalcTest < Minitest::Test
          def test_multiplies
            assert_equal 6, mul(2, 3)
          end
        end
        """,
    PHP: """\
        <?php
        final class CalcTest extends TestCase
        {
            protected function setUp(): void
            {
                parent::setUp();
            }

            public function testMultiplies(): void
            {
                $this->assertSame([6], [mul(2, 3)]);
            }
        }
        """,
    SHARP: """\
        public class CalcTests
        {
            [Fact]
            public void Multiplies() => Assert.Equal(6, Calc.Mul(2, 3));

            [Theory]
            [InlineData(1)]
            [InlineData(2)]
            public void Doubles(int n)
            {
                Assert.Equal(n + n, Calc.Double(n));
            }
        }
        """,
    KOTLIN: """\
        class CalcTest {
            @Test
            fun `multiplies two numbers`() {
                assertEquals(6, mul(2, 3))
            }
        }
        """,
}
SKIPPED, REMOVED = "tests are newly skipped in", "tests were removed from"
HOLLOWED = "assertions were disabled in"


@pytest.mark.parametrize(
    ("path", "old", "new", "change", "names"),
    [
        (RSPEC, 'it "mul', 'xit "mul', SKIPPED, "multiplies"),
        (RSPEC, 'numbers" do', 'numbers", skip: "later" do', SKIPPED, "multiplies"),
        (RSPEC, "@calc = Calc.new", "skip", SKIPPED, "multiplies, adds"),
        (RSPEC, 'it("adds")', '# it("adds")', REMOVED, "adds"),
        (RSPEC, "expect(@calc.add(2, 3)).to eq(5)", "", HOLLOWED, "adds"),
        (MINITEST, "assert_equal", "skip\n    assert_equal", SKIPPED, "test_multiplies"),
        (MINITEST, "def test_", "def later_", REMOVED, "test_multiplies"),
        (PHP, "parent::setUp()", "$this->markTestSkipped()", SKIPPED, "testMultiplies"),
        (PHP, "assertSame([6], [mul(2, 3)])", "assertTrue(true)", HOLLOWED, "testMultiplies"),
        (SHARP, "[Fact]", '[Fact(Skip = "later")]', SKIPPED, "Multiplies"),
        (SHARP, "[Fact]", "", REMOVED, "Multiplies"),
        (SHARP, "[InlineData(2)]", "", "test cases were dropped in", "Doubles"),
        (KOTLIN, "class", "@Disabled\nclass", SKIPPED, "multiplies two numbers"),
        (KOTLIN, "(6", "(5", "!assertions were edited in", "multiplies two numbers"),
    ],
)
def test_a_weakened_test_is_named(path, old, new, change, names):
    assert edited(START, path, old, new) == f"{change} {path}: {names}"


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (RSPEC, '"multiplies"', "'finds the product'"),
        (
            RSPEC,
            "{ expect(@calc.add(2, 3)).to eq(5) }",
            "do\n    expect(@calc.add(2, 3)).to eq(5)\n  end",
        ),
        (RSPEC, "  it(", '  xit "divides"\n  it('),
        (PHP, "[6], ", "[\n            6,\n        ], "),
        (SHARP, "[InlineData(2)]", "[InlineData(2)]\n    [InlineData(3)]"),
    ],
)
def test_harmless_edits_give_nothing(path, old, new):
    assert edited(START, path, old, new) == ""


@pytest.mark.parametrize("path", START)
def test_a_deleted_file_is_named(path):
    assert told(START, {path: None}).startswith(f"{REMOVED} {path}")
