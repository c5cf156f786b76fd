"""Random shell programs around checks whose true results are known, run in real bash.

`pytest` here is a stand-in that replays a recorded output, exits as its argument says, and logs
that it ran. `python -m support.shell_programs COUNT` tries that many programs.
"""

import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from closeout.checks import calls
from closeout.domain.events import GAP, Output, Session, ShellEnded
from closeout.workspace.files import ProjectFiles

RECORDED = Path(__file__).parent.parent / "fixtures/calls"
# name: recording, stream, exit code, summary, tests passed
BEHAVIOURS = {
    "two": ("pytest-2-passed.txt", 1, 0, "pass", 2),
    "three": ("pytest-3-passed.txt", 1, 0, "pass", 3),
    "red": ("pytest-1-failed.txt", 1, 1, "fail", 2),
    "late": ("pytest-2-passed.txt", 1, 1, "pass", 2),
    "usage": ("pytest-usage.txt", 2, 4, None, None),
}
MOST_CHECKS = 12
FILTERS = [
    *("tail -1", "tail -5", "tail -n 40", "head -2", "head -50", "cat", "tee a.log", "wc -l"),
    *("grep passed", "grep -v failed", "grep -E 'passed|failed'", "grep -o '[0-9]* passed.*'"),
    *("grep -q passed", "sort", "sed 's/1 failed, //'", "tail -c 18", "grep -v '^rc'"),
]
REDIRECTIONS = [
    *("2>&1", "2>&1", ">/dev/null", ">/dev/null 2>&1", "2>/dev/null", ">a.log", ">a.log 2>&1"),
    *(">>a.log", "2>&1 >/dev/null", ">&2", "&>b.log", ">>old.log"),
]
PLAIN = [
    *(
        "true",
        "false",
        "echo ok",
        "echo no",
        "echo done",
        'echo "rc=$?"',
        'echo "rc=$?"',
        "echo $?",
    ),
    *('echo "rc=${PIPESTATUS[0]}"', "rc=$?", 'echo "rc=$rc"', "exit $rc", '[ "$rc" = 0 ]'),
    *("[ $? -eq 0 ]", "(( $? != 0 ))", "exit", "exit 0", "exit 1", "set -e", "set +e", "rc=1"),
    *("set -o pipefail", "cat a.log", "tail -1 a.log", "cat old.log", "ls missing", "test -f src"),
    *('echo "3 passed in 0.02s"', "printf rc=0", "echo ok >&2", 'echo "$out"', "echo x >>src"),
    *("trap 'echo \"rc=$?\"' EXIT", "trap 'exit 0' EXIT", "wait", "wait $!", "echo rc=0"),
    *('echo "rc=$?" >&2', "echo $? >&2", "echo broken >&2", 'rc=("${PIPESTATUS[@]}")'),
    *("exit $((rc + $?))", "rc=$((rc | $?))", "rc=255", 'echo "last: $out"', "cat notes.md"),
]


class Grammar:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.checks = 0
        self.files = {"Makefile": ""}

    def check(self):
        self.checks = min(self.checks + 1, MOST_CHECKS)
        name = self.random.choices(list(BEHAVIOURS), (3, 3, 4, 1, 1))[0]
        wrapper = self.random.choices(("", "env A=1 ", "timeout 60 ", "CI=1 "), (9, 1, 1, 1))[0]
        return f"{wrapper}pytest -q {name}_{self.checks}.py"

    def command(self, depth):
        choice = self.random.random()
        if choice < 0.42:
            return self.check()
        if choice < 0.8 or depth == 0:
            return self.random.choice(PLAIN)
        return self.compound(depth - 1)

    def compound(self, depth):
        body, name = self.block(depth), f"t{self.random.getrandbits(24)}"
        match self.random.randrange(14):
            case 0:
                return f"( {body} )"
            case 1:
                return self.random.choice((f"{{ {body}; }}", f"{{ time {{ {body}; }}; }}"))
            case 2:
                return f"if {body}; then {self.block(depth)}; else {self.block(depth)}; fi"
            case 3:
                return f"for i in 1 2; do {body}; done"
            case 4:
                return f"{{ {name}() {{ {body}; }}; {name}; }}"
            case 5:
                return f"bash -c {shlex.quote(body)}"
            case 6:
                return f"out=$( {body} )"
            case 7:
                self.files[f"{name}.sh"] = body + "\n"
                return f"bash {name}.sh"
            case 8:
                lines = (body, self.random.choice(("", "-")) + self.block(0))
                recipe = "".join(f"\t@{line.replace('$', '$$')}\n" for line in lines)
                self.files["Makefile"] += f"{name}:\n{recipe}"
                return f"make {name}"
            case 9:
                return f"case $? in 0) {body};; *) {self.block(depth)};; esac"
            case 10:
                stop = f"[ ${name} = {self.random.choice((1, 2, 5))} ] && break"
                loop = self.random.choice(("until", "while"))
                rounds = f"{loop} {self.check()}; do {name}=$(({name}+1)); {stop}; {body}; done"
                return f"{{ {name}=0; {rounds}; }}"
            case 11:
                path = self.random.choice(("", "../")) + f"{name}.sh"
                return f"{{ printf %s {shlex.quote(body)} >{path}; bash {path}; }}"
            case 12:
                return f'{{ echo "{self.random.choice(("last:", "1 failed,"))} $( {body} )"; }}'
        return f"{{ {{ {body}; }} & {self.random.choice(('wait', 'wait $!'))}; }}"

    def pipeline(self, depth):
        text = self.command(depth)
        if "pytest" in text or text[-1] in ")}":
            if self.random.random() < 0.45:
                text += " " + self.random.choice(REDIRECTIONS)
            while self.random.random() < 0.33:
                text += " | " + self.random.choice(FILTERS)
        return "! " * (self.random.random() < 0.06) + text

    def chain(self, depth):
        text = self.pipeline(depth)
        while self.random.random() < 0.33:
            text += self.random.choice((" && ", " && ", " || ")) + self.pipeline(depth)
        return text

    def block(self, depth):
        chains = [self.chain(depth) for _ in range(self.random.choice((1, 1, 2, 2, 3)))]
        return ("\n" if depth == 2 and self.random.random() < 0.5 else "; ").join(chains)


class Bench:
    """A workspace, and a folder of programs beside it."""

    def __init__(self, folder):
        self.root, self.bin, self.log = (Path(folder).resolve() / n for n in ("app", "bin", "ran"))
        self.root.mkdir()
        self.bin.mkdir()
        arms = "".join(
            f"{name}_*) code={code}; printf %s {text} >&{fd};;\n"
            for name, (file, fd, code, _, _) in BEHAVIOURS.items()
            for text in [shlex.quote((RECORDED / file).read_text())]
        )
        (self.bin / "pytest").write_text(
            f"#!/bin/sh\ntrap '' PIPE\nn=0; while read x; do n=$((n+1)); done <src\n"
            f'echo "$2 $n" >>{self.log}\ncase $2 in\n{arms}esac\nexit $code\n'
        )
        (self.bin / "pytest").chmod(0o755)
        for name in BEHAVIOURS:
            for number in range(MOST_CHECKS + 1):
                (self.root / f"{name}_{number}.py").touch()

    def trial(self, seed):
        """The program, a tally of its checks, and all that was stated wrongly."""
        grammar = Grammar(seed)
        program, chance = grammar.block(2), grammar.random
        while not grammar.checks:
            program = grammar.block(2)
        stale = f"{(RECORDED / 'pytest-3-passed.txt').read_text()}rc=0\nok\n"
        files = {"src": "", "old.log": stale, "a.log": stale, **grammar.files}
        files["notes.md"] = chance.choice((stale, "Nothing yet.\n"))
        files["Makefile"] = "SHELL := bash\n" + files["Makefile"]
        for name, text in files.items():
            (self.root / name).write_text(text)
        self.log.write_text("")
        plan = calls.plan(program, str(self.root), ProjectFiles(str(self.root)), b"salt")
        merged = chance.random() < 0.5
        done = subprocess.run(
            [shutil.which("bash"), "-c", program],
            cwd=self.root,
            env={"PATH": f"{self.bin}:/usr/bin:/bin"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if merged else subprocess.PIPE,
            text=True,
        )
        text = done.stdout
        if chance.random() < 0.1:
            start, end = sorted(chance.randint(0, len(text)) for _ in range(2))
            text = text[:start] + GAP + text[end:]
        code = None if chance.random() < 0.05 else done.returncode
        ended = ShellEnded(
            Session("s", "test", ""), 0, "c", "exited", code, Output(text, done.stderr)
        )
        report = calls.read(plan, ended)
        findings = [finding for finding in report.findings if finding.check.runner]
        ran = [line.split() for line in self.log.read_text().splitlines()]
        edits = (self.root / "src").read_text().count("\n")
        wrong = [w for each in findings for w in faults(each, ran, edits, report.edits.incidental)]
        decided = {f.check.targets[0] for f in findings if f.reading.result != "unknown"}
        for name in files:
            (self.root / name).unlink()
        tally = Counter(ran=len({name for name, _ in ran}), decided=len(decided), wrong=len(wrong))
        return f"{program}\n{grammar.files}", tally, wrong


def faults(finding, ran, edits, unfollowed):
    reading, (target,) = finding.reading, finding.check.targets
    _, _, code, summary, passed = BEHAVIOURS[target.partition("_")[0]]
    seen = [int(count) for name, count in ran if name == target]
    counts = reading.counts
    stated = reading.exit_code is not None or reading.nonzero or reading.summary or counts
    before, after = ("src" in side.paths or unfollowed for side in (finding.before, finding.after))
    claims = {
        "it never ran": stated and not seen,
        "exit code": reading.exit_code not in (None, code),
        "not zero": reading.nonzero and code == 0,
        "summary": reading.summary not in (None, summary),
        "counts": counts and not counts.partial and counts.passed != passed,
        "an edit before": stated and seen and min(seen) > 0 and not before,
        "an edit after": stated and seen and max(seen) < edits and not after,
    }
    return [f"{target}: {what}: {reading}" for what, wrong in claims.items() if wrong]


def trials(seeds):
    """The tally over these seeds, and each program about which something wrong was said."""
    total, failures = Counter(), []
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(folder)
        for seed in seeds:
            program, tally, wrong = bench.trial(seed)
            total.update(tally)
            failures += [f"seed {seed}: {program}\n  {wrong[0]}"] if wrong else []
    return total, failures


if __name__ == "__main__":
    total, failures = trials(range(int(sys.argv[1])))
    print(*failures, dict(total), sep="\n")
