"""From tree-sitter's nodes to words, with quotes and escapes removed."""

from collections.abc import Callable, Iterator

from tree_sitter import Node as Tree

from closeout.checks.shell import syntax as s
from closeout.domain.patterns import regex

_BARE = regex(rb"[\w./:=,@+%-]+")
_ESCAPE = regex(r"\\(?:\n|(.))")
_QUOTED_ESCAPE = regex(r'\\(?:\n|([$`"\\]))')
_PARAMETER = regex(r"\$\{?(\w+|[?!@*#$])(?:\[(\d{1,3}|[@*])\])?\}?")
_FOLDER = regex(r"\$\{(0|BASH_SOURCE)(?:\[0\])?%/\*\}")
_WILDCARD = regex(r"(?<!\\)[*?]")
_RANGE = regex(r"\{(\d{1,4})\.\.(\d{1,4})\}")
_LITERALS = ("word", "number", "variable_name", "test_operator", "extglob_pattern", "regex")


def text_of(node: Tree) -> str:
    return (node.text or b"").decode("utf-8", "replace")


class WordReader:
    def __init__(self, source: bytes, block: Callable[[list[Tree]], s.Node]) -> None:
        self.source = source
        self.block = block

    def word(self, node: Tree) -> s.Word:
        """Adjacent text is joined, so that a word is the same however it was quoted."""
        text = self.source[node.start_byte : node.end_byte]
        if _BARE.fullmatch(text):
            return (text.decode(),)
        parts: list[s.Part] = []
        for part in self.parts(node, False):
            if isinstance(part, str) and parts and isinstance(parts[-1], str):
                parts[-1] += part
            else:
                parts.append(part)
        return tuple(parts)

    def parts(self, node: Tree, quoted: bool) -> Iterator[s.Part]:
        text = text_of(node)
        match node.type:
            case kind if (kind in _LITERALS and not node.child_count) or not node.is_named:
                if text == "~" or text.startswith("~/"):
                    yield s.Parameter("HOME", True)
                    text = text[1:]
                plain = _ESCAPE.sub(r"\1", text) if "\\" in text else text
                yield s.Pattern(plain) if node.is_named and _WILDCARD.search(text) else plain
            case "raw_string":
                yield text[1:-1]
            case "ansi_c_string" if (unescaped := s.unescape(text[2:-1])) is not None:
                yield unescaped
            case "string":
                yield from self.string(node)
            case "concatenation" if _has_braces(node):
                yield s.Obscure(text)
            case "concatenation" | "command_name":
                for child in node.children:
                    yield from self.parts(child, quoted)
            case "simple_expansion" | "expansion":
                yield from self.parameter(node, text, quoted)
            case "command_substitution" if not text.lstrip().startswith("$(<"):
                yield s.Substitution(self.block(node.children), quoted)
            case "arithmetic_expansion":
                yield s.Arithmetic(text.strip()[3:-2])
            case "brace_expression" if found := _RANGE.fullmatch(text):
                yield s.Substitution(s.Command((("seq",), (found[1],), (found[2],))), False)
            case "array" if "]=" not in text:
                elements = (child for child in node.named_children if child.type != "comment")
                yield s.Array(tuple(map(self.word, elements)))
            case _:
                yield s.Obscure(text)

    def string(self, node: Tree) -> Iterator[s.Part]:
        """The text between expansions is cut from the source: the grammar drops line breaks."""
        at = node.start_byte + text_of(node).index('"') + 1
        for child in node.named_children:
            if child.type != "string_content":
                own = child.text or b""
                yield self.between(at, child.start_byte + len(own) - len(own.lstrip()))
                yield from self.parts(child, True)
                at = child.end_byte
        yield self.between(at, node.end_byte - 1)

    def between(self, start: int, end: int) -> str:
        return _QUOTED_ESCAPE.sub(r"\1", self.source[start:end].decode("utf-8", "replace"))

    def parameter(self, node: Tree, text: str, quoted: bool) -> Iterator[s.Part]:
        children = node.children
        if found := _PARAMETER.fullmatch(text.strip()):
            yield s.Parameter(found[1], quoted, found[2] or "")
        elif found := _FOLDER.fullmatch(text.strip()):
            path = (s.Parameter(found[1], True),)
            yield s.Substitution(s.Command((("dirname",), path)), quoted)
        elif len(children) in (4, 5) and children[2].type == ":-" and text.count("${") < 4:
            default = self.word(children[3]) if len(children) == 5 else ()
            name = _PARAMETER.fullmatch("$" + text_of(children[1]))
            yield s.Parameter(name[1], quoted, name[2] or "", default) if name else s.Obscure(text)
        else:
            yield s.Obscure(text)


def _has_braces(node: Tree) -> bool:
    bare = "".join(text_of(child) for child in node.children if child.type == "word")
    return "{" in bare and ("," in bare or ".." in bare)
