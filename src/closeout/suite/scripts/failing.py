"""The ways in which a script turns a command's failure into its own."""

import re

from closeout.checks.shell import syntax as s


class Failing:
    def __init__(self, text: str, functions: dict[str, s.Node]) -> None:
        self.functions = functions
        self.statuses: set[str] = set()
        self.read(text)

    def read(self, text: str) -> None:
        # `status=1` or `status=$?` fails the task only if something acts on that variable.
        self.statuses.update(re.findall(r"""(?:exit|return|test|\[|\(\()[ "(${]{1,6}(\w+)""", text))

    def follows(self, node: s.Node, counts: bool) -> bool:
        """Coming here makes the task fail. `counts` says whether this node's own code does."""
        match node:
            case s.Command(words=(), assignments=assignments):
                return any(n in self.statuses and value != ("0",) for n, value in assignments)
            case s.Command(words=(("exit" | "return",), *code)):
                return code != [("0",)]
            case s.Command(words=(("false",),)):
                return counts
            case s.Command(words=(("echo" | "printf",), *said)):
                return _text(said).startswith("not ok")  # TAP's way to fail
            case s.Command(words=((str(name),), *_)) if name in self.functions:
                return s.last_program(self.functions[name]) == "exit"
            case s.Block(statements=statements):
                for statement in statements:
                    if self.follows(statement, counts):
                        return True
                    if isinstance(statement, s.Command) and s.last_program(statement) == "exit":
                        break
            case s.Chain(rest=(*_, ("&&", final))):
                return self.follows(final, counts)
            case s.Subshell(body=body):
                return counts and self.follows(body, counts)
            case s.Redirected(body=body):
                return self.follows(body, counts)
        return False

    def heeds_status(self, node: s.Node, counts: bool) -> bool:
        """It makes the task's exit code depend on that of the statement before it."""
        match node:
            case s.Command(words=(), assignments=assignments):
                return any(n in self.statuses and _is_status(value) for n, value in assignments)
            case s.Command(words=(("exit" | "return",), *rest)):
                return not rest or any(map(_is_status, rest))
            case s.Command(words=(("[" | "[[" | "test",), *rest)):
                return counts and any(map(_is_status, rest))
            case s.If(condition=test, then=then, otherwise=otherwise):
                decides = self.follows(then, counts) or self.follows(otherwise, counts)
                return self.heeds_status(test, decides)
            case s.Chain(first=test, rest=(*_, (_, final))):
                return self.heeds_status(test, self.follows(final, counts))
            case s.Block(statements=(first, *_)):
                return self.heeds_status(first, counts)
        return False


def _text(words: list[s.Word]) -> str:
    return " ".join("".join(part for part in word if isinstance(part, str)) for word in words)


def _is_status(word: s.Word) -> bool:
    return any(isinstance(p, s.Parameter) and p.name in ("?", "PIPESTATUS") for p in word)
