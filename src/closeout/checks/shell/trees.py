"""From any shell text to `syntax`, by way of tree-sitter."""

import re
import time
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter_bash
from msgspec.structs import replace
from tree_sitter import Language, Parser
from tree_sitter import Node as Tree

from closeout.checks.shell import limits
from closeout.checks.shell import syntax as s
from closeout.checks.shell.grouping import Token, group
from closeout.checks.shell.limits import Unfollowable
from closeout.checks.shell.quoting import WordReader, text_of
from closeout.domain.patterns import regex

_BASH = Language(tree_sitter_bash.language())
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_JOINED = ("list", "pipeline", "redirected_statement", "negated_command")
_ONE_LINE = (
    *("command", "declaration_command", "unset_command", "variable_assignments"),
    *("redirected_statement", "file_redirect", "herestring_redirect"),
)
_RESERVED = (b"{", b"}", b"then", b"else", b"elif", b"fi", b"do", b"done", b"esac")
_MOST_REPAIRS = 4
_CHUNK = 512
_EXPRESSIONS = ("binary_expression", "unary_expression", "parenthesized_expression")
_TIMED_COMPOUND = regex(rb"time +(?=(?:\{|for|while|until|if)\s)")
_LINE_BREAK = regex(rb"(?<!\\)(?<!\\\r)\n")


def parse(text: str) -> s.Node:
    source = text.encode("utf-8", "replace") + b"\n"
    for _ in range(_MOST_REPAIRS):
        root = _tree(source)
        if root.has_error:
            break
        reader = _Reader(source)
        try:
            node = reader.block(root.children)
        except Unfollowable:
            if not reader.repairs:
                raise
        if not reader.repairs:
            return node
        for (start, end), new in sorted(reader.repairs.items(), reverse=True):
            source = source[:start] + new + source[end:]
    raise limits.invalid()


def _tree(source: bytes) -> Tree:
    parser = Parser(_BASH)
    if len(source) > 4 * _CHUNK:  # a trial, whose input runs dry when its time is up
        deadline = time.thread_time() + limits.PARSE_SECONDS
        parser.parse(lambda at, _: source[at : at + _CHUNK * (time.thread_time() < deadline)])
        if time.thread_time() >= deadline:
            raise limits.too_long()
    root = parser.parse(source).root_node
    if root.descendant_count > limits.SYNTAX_NODES:
        raise limits.too_long()
    return root


def _arithmetic(expression: str) -> s.Command:
    return s.Command((("((",), (s.Arithmetic(expression),)))


class _Reader:
    def __init__(self, source: bytes) -> None:
        self.source = source
        self.depth = 0
        self.repairs: dict[tuple[int, int], bytes] = {}
        """What to put in place of a span of the source, for the grammar to read it rightly."""
        self.word = WordReader(source, self.block).word

    def block(self, children: list[Tree]) -> s.Node:
        self.depth += 1
        if self.depth > limits.SYNTAX_DEPTH:
            raise limits.too_deep()
        statements: list[s.Node] = []
        for child in children:
            if child.type == "&":
                statements[-1] = s.Background(statements[-1])
            elif child.is_named and child.type != "comment":
                statements.append(group(list(self.tokens(child))))
        self.depth -= 1
        return s.block(statements)

    def tokens(self, tree: Tree) -> Iterator[Token]:
        """Flatten a statement. The grammar hangs a redirection on the whole list before it, and
        the rest of a line on a here-document, so its own grouping cannot be used."""
        pending = [tree]
        while pending:
            node = pending.pop()
            kind = node.type
            if kind in _ONE_LINE:
                self.find_seams(node)
            if kind == "command":
                yield from self.command(node)
            elif kind in _JOINED:
                pending.extend(reversed(node.children))
            elif kind == "heredoc_redirect":
                yield self.here_document(node)
                rest = [c for c in node.children if c.type not in ("<<", "<<-", "file_descriptor")]
                pending.extend(c for c in reversed(rest) if c.type[:8] != "heredoc_")
            elif kind in _REDIRECTS:
                yield from self.redirect(node)
            elif not node.is_named:
                yield kind
            elif kind != "comment":
                yield self.statement(node)

    def find_seams(self, node: Tree) -> None:
        """The grammar sometimes runs a command on into the next line, as after a long pipeline.
        A `;` at the end of the first line puts it right."""
        if self.source.find(b"\n", node.start_byte, node.end_byte) >= 0:
            for a, b in pairwise(child for child in node.children if child.type != "comment"):
                end = b.start_byte + 1  # a word may even begin with the line break
                if _LINE_BREAK.search(self.source, a.end_byte, end):
                    self.repairs[a.end_byte, a.end_byte] = b";"

    def command(self, node: Tree) -> Iterator[Token]:
        children = node.children
        if timed := _TIMED_COMPOUND.match(self.source, node.start_byte):
            self.repairs[timed.span()] = b""
        if (name := node.child_by_field_name("name")) and name.text in _RESERVED:
            raise limits.invalid()  # the grammar takes `! { a; }` and `time { a; }` for commands
        words: list[s.Word] = []
        assignments, redirects, end = [], [], -1
        for child in children:
            kind = child.type
            if kind == "variable_assignment":
                assignments.append(self.assignment(child))
            elif kind in _REDIRECTS:
                redirects.append(child)
            elif kind == "subshell":
                if words != [("time",)]:
                    raise limits.invalid()
                yield self.statement(child)
                return
            elif words and self.source[end : child.start_byte] in (b"", b"\\\n"):
                words[-1] += self.word(child)
                end = child.end_byte
            else:
                words.append(self.word(child))
                end = child.end_byte
        yield s.Command(tuple(words), tuple(assignments))
        for redirect in redirects:
            yield from self.tokens(redirect)

    def assignment(self, node: Tree) -> tuple[str, s.Word]:
        target, operator, *value = node.children
        name = text_of(target).partition("[")[0]
        if target.type == "subscript" or operator.type != "=":
            return name, (s.Obscure(text_of(node)),)
        return name, self.word(value[0]) if value else ()

    def redirect(self, node: Tree) -> Iterator[Token]:
        children = node.children
        number = text_of(children.pop(0)) if children[0].is_named else ""
        descriptor = int(number[:3]) if number.isascii() and number.isdigit() else None
        if number and descriptor is None:
            yield (number,)  # the grammar takes the `-j4` of `make -j4>log` for a descriptor
        operator, *targets = children
        before = node.prev_sibling
        if before and self.source[before.end_byte : node.start_byte].strip() == b"-":
            yield ("-",)  # the grammar drops it from `cd - 2>/dev/null`
        if operator.type == "<<<":
            yield s.Redirect("<<", (*self.word(targets.pop(0)), "\n"))
        elif operator.type.endswith("-") or not targets:
            yield s.Redirect(operator.type[0], ("/dev/null",), descriptor)
        elif targets[0].type == "process_substitution" and operator.type != "<":
            yield s.Redirect(operator.type, (), descriptor, self.block(targets.pop(0).children))
        else:
            yield s.Redirect(operator.type, self.word(targets.pop(0)), descriptor)
        yield from map(self.word, targets)

    def here_document(self, node: Tree) -> s.Redirect:
        parts = {child.type: child for child in node.children}
        body = parts.get("heredoc_body")
        text = text_of(body) if body else ""
        literal = re.search(r"""['"\\]""", text_of(parts["heredoc_start"]))
        if "<<-" in parts or not (literal or re.search(r"[$`\\]", text) is None):
            return s.Redirect("<<", (s.Obscure(text),))
        return s.Redirect("<<", (text,))

    def statement(self, node: Tree) -> s.Node | s.Word:
        children = node.children
        match node.type:
            case "variable_assignment":
                return s.Command((), (self.assignment(node),))
            case "variable_assignments":
                return s.Command((), tuple(map(self.assignment, children)))
            case "declaration_command" | "unset_command":
                return s.Command(tuple(map(self.declared, children)))
            case "test_command" | "compound_statement" if children[0].type == "((":
                return _arithmetic(text_of(node)[2:-2])
            case "test_command":
                return s.Command(tuple(self.operands(children)))
            case "compound_statement" | "do_group":
                body = self.block(children)
                return body if isinstance(body, s.Block) else s.Block((body,))
            case "subshell":
                return s.Subshell(self.block(children))
            case "if_statement":
                return self.conditional(children)
            case "for_statement" if children[0].type == "for":
                listed = any(child.type == "in" for child in children)
                values = tuple(map(self.word, node.children_by_field_name("value")))
                every: tuple[s.Word, ...] = ((s.Parameter("@", True),),)
                body = self.block(children[-1:])
                return s.For(text_of(children[1]), values if listed else every, body)
            case "c_style_for_statement":
                header = self.source[children[1].end_byte : children[-1].start_byte].decode()
                return s.Loop(_arithmetic(header), self.block(children[-1:]))
            case "for_statement":
                return s.Loop(s.Block(), self.block(children[-1:]))
            case "while_statement":
                condition, until = self.block(children[:-1]), children[0].type == "until"
                return s.Loop(s.Not(condition) if until else condition, self.block(children[-1:]))
            case "case_statement":
                arms = (self.arm(child) for child in children if child.type == "case_item")
                return s.Case(self.word(children[1]), tuple(arms))
            case "function_definition":
                name, *rest = node.named_children
                if len(rest) != 1:
                    raise limits.invalid()
                return s.Function(text_of(name), self.block(rest))
        return self.word(node)

    def declared(self, node: Tree) -> s.Word:
        if node.type != "variable_assignment":
            return self.word(node)
        name, value = self.assignment(node)
        unsplit = (
            replace(part, quoted=True) if isinstance(part, s.Parameter | s.Substitution) else part
            for part in value
        )
        return (f"{name}=", *unsplit)

    def operands(self, children: list[Tree]) -> Iterator[s.Word]:
        pending = children[::-1]
        while pending:
            node = pending.pop()
            if node.type in _EXPRESSIONS:
                pending.extend(reversed(node.children))
            else:
                yield self.word(node)

    def conditional(self, children: list[Tree]) -> s.Node:
        clauses = [c for c in children if c.type in ("elif_clause", "else_clause")]
        otherwise: s.Node = s.Block()
        if clauses and clauses[-1].type == "else_clause":
            otherwise = self.block(clauses.pop().children)
        if len(clauses) > limits.SYNTAX_DEPTH:
            raise limits.too_deep()
        first = [c for c in children if c.type not in ("elif_clause", "else_clause")]
        for arm in reversed([first, *(clause.children for clause in clauses)]):
            then = [child.type for child in arm].index("then")
            otherwise = s.If(self.block(arm[:then]), self.block(arm[then:]), otherwise)
        return otherwise

    def arm(self, node: Tree) -> tuple[tuple[s.Word, ...], s.Node]:
        children = node.children
        if children[-1].type in (";&", ";;&"):
            raise limits.invalid()
        close = [child.type for child in children].index(")")
        patterns = tuple(self.word(child) for child in children[:close] if child.is_named)
        return patterns, self.block(children[close:])
