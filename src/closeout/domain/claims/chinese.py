"""Claims in a lower-cased Chinese sentence, which may name its tools in English."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from closeout.domain.claims.english.words import NOUNS, ClaimKind
from closeout.domain.evidence import Claim
from closeout.domain.patterns import regex

PLAN = regex(
    r"^[# ]*(?:下一步|后续|後續|待办|验收标准|驗收標準|目标|预期|请|請|建议)[^。\n]{0,30}$"
)

_NOUNS: dict[ClaimKind, str] = {
    "typecheck": "(?:类型|類型|型別)(?:检查|檢查|校验)",
    "lint": "(?:代码|代碼|静态|靜態|风格|规范)(?:检查|檢查)",
    "test": "(?:测试|測試)(?:用例|套件|案例)?|单测|用例",
    "build": "构建|構建|建置|编译|編譯|打包",
}
_KINDS = {
    kind: regex(rf"{noun}|(?<![a-z])(?:{NOUNS[kind]})(?![a-z])") for kind, noun in _NOUNS.items()
}
_NOUN = "(?:" + "|".join(kind.pattern for kind in _KINDS.values()) + ")(?: ?(?:检查|檢查))?"
_AMOUNT = r"\d{1,7}(?:/\d{1,7})? ?[个個项項条條]?"
_EVERY = "all |全部|所有|全量|全都|整个|完整|全数|全"
_ASSERTING = (
    rf"{_EVERY}|均|都|皆|也|已经|已經|已|现在|現在|现|仍然|依然|仍"
    r"|顺利|运行|执行|结果|一次|共|中有?|[未不]受影响"
)
# 通过 also means "by way of", so it has to end its clause.
_GOOD = (
    r"(?:通[过過]率[ :：为]{0,2}100%|通过|通過|跑通|成功|[绿綠]|过(?=了)|(?<=[全都])过"
    r"|pass(?:ed)?|ok|(?<=运行)正常"
    r"|(?:无|無|没有?|沒有?|零)(?:任何)?(?:错误|錯誤|报错|问题|失败))"
    r"(?=[了啦]? ?(?:[，。！；、,.!;:：（()）|✅✓✔—]|且|并|並|\d|$))|[✅✓✔]"
)
_STATED = regex(
    rf"(?P<subjects>{_NOUN}(?: ?(?:[、/和与與及]|以及) ?(?:{_EVERY})?{_NOUN}){{0,4}})"
    rf"(?P<between>(?: ?(?:{_ASSERTING}|{_AMOUNT}|[:：|]"
    r"|[（(][^()（）]{0,40}[)）]|，(?=全部|均|都))){0,6})"
    rf" ?(?:{_GOOD})"
)
_REVERSED = regex(
    rf"(?:通过|通過|跑通)(?:了|(?<=已..)(?=全部|所有)) ?"
    rf"(?P<between>(?:(?:{_EVERY}|的|{_AMOUNT}) ?){{0,3}})"
    rf"(?P<subjects>{_NOUN})"
    r"|(?:无|没有)(?P<faultless>类型|编译| ?lint ?)(?:错误|报错)"
    r"|正常(?P<working>编译|构建)(?=[，。！；]|$)"
)
_CLAUSE = regex(r"[，,：:（(|]|但是?|不过|并且|且|并(?![非不没未])")
_THOUGHT = regex(r"但是?|不过|现在|現在")
_LEADS_ON = regex(
    r"如果|假如|若|一旦|只要|只有|除非|请|請|你可以|待(?!办)|预计|預計|理论上|看起来|看上去|似乎|好像"
    r"|(?:确保|為了|为了|需要)[^，,]*并[^，,]*$|(?:写着|写道|声称|说)[：:]"
)
_TAKEN_BACK = regex(
    r"了? ?[，,（(](?:但|不过)?(?:应该|應該|大概|理论上|我猜|[还尚]?[未没]经?[验驗][证證])"
)
_LOOK_UNASSERTED = regex(r"(?:之前|此前|原本|先前)[^，]{0,6}?失败的|会话|等待|等级|使用|说明")
_NUMERAL = regex(r"(?<![每这那另任第几数多百千])[一二两三四五六七八九十]{1,3}(?=[个個项項条條])")
_DIGITS = {"两": 2, **{digit: value for value, digit in enumerate("一二三四五六七八九", 1)}}
_UNASSERTED = regex(
    r"不|未|没|沒|无法|無法|并非|並非|是否|能否|应该|應該|应当|可能|或许|也许"
    r"|大概|估计|相信|认为|希望|预期|期望"
    r"|确保|確保|保证|需要|必须|要求|为了|以便|才能|直到|等|让|使|将|会"
    r"|(?:修改|改动|重构|合并)前|声称|据说|说|之前|此前|原本|先前|目标|手动|人工|(?<![a-z])ci(?![a-z])"
)
_PLAIN = regex(
    rf"[现現原既已]有|{_ASSERTING}|{_AMOUNT}|[的 ✅✓✔#-]|跑|一遍|我"
    r"|了|项目|本地|目前|当前|确认|验证|单元|單元|重新|最终"
)
_RATIO = regex(r"(\d{1,7})/(\d{1,7})")
_COUNT = regex(r"(?<![\w.])(\d{1,7})(?![\d.%])", re.ASCII)
_COUNT_AFTER = regex(r"了? ?[（(：:，] ?共? ?(\d{1,7}(?:/\d{1,7})?) ?(?:[个项条]|passed)?[)）。]")
_STANDING = regex(
    r"(?:仍|还有|除了?|已有|原有|既有|无关|但|[1-9]\d* ?[个项条])[^。]{0,30}"
    r"(?:失败|失敗|未通过|没通过|不通过)"
)
_MENDED = regex(r"(?:修复|解决|之前|原先|此前)[^，。]{0,20}失败|(?:0 ?[个项条]?|无|没有)失败")


def claims(sentence: str) -> Iterator[Claim]:
    sentence = _NUMERAL.sub(_in_figures, sentence)
    for found in (*_STATED.finditer(sentence), *_REVERSED.finditer(sentence)):
        thought = _THOUGHT.split(sentence[: found.start()])[-1]
        clause = _CLAUSE.split(thought)[-1]
        hedged = _UNASSERTED.search(_LOOK_UNASSERTED.sub("", clause.rpartition("后")[2]))
        if hedged or _LEADS_ON.search(thought) or _TAKEN_BACK.match(sentence, found.end()):
            continue
        if found["subjects"] is None:
            noun = (found["faultless"] or found["working"]).strip().replace("类型", "类型检查")
            yield from map(Claim, kinds(noun))
            continue
        lead = "" if "faultless" in found.groupdict() else clause
        for kind in kinds(found["subjects"]):
            claim = _described(kind, lead, found["between"], sentence[found.end() :])
            if claim.passed != 0:
                yield replace(claim, whole=not claim.some) if "100%" in found[0] else claim


def admissions(sentence: str) -> list[ClaimKind]:
    """The kinds of check of which the sentence says that something still fails."""
    if not _STANDING.search(_MENDED.sub("", sentence)):
        return []
    return kinds(sentence) or list(_NOUNS)


def kinds(text: str) -> list[ClaimKind]:
    return [kind for kind, pattern in _KINDS.items() if pattern.search(text)]


def _in_figures(numeral: re.Match[str]) -> str:
    tens, ten, units = numeral[0].rpartition("十")
    if len(tens) > 1 or len(units) > 1:  # 两三个: "two or three"
        return numeral[0]
    return str(10 * _DIGITS.get(tens, 1) * bool(ten) + _DIGITS.get(units, 0))


def _described(kind: ClaimKind, lead: str, between: str, after: str) -> Claim:
    some = bool(_PLAIN.sub("", lead.rpartition("后")[2]))
    whole = not some and bool(re.search(f"{_EVERY}|均|都", lead + between))
    if kind != "test":
        return Claim(kind, whole=whole, some=some)
    later = _COUNT_AFTER.match(after)
    figures = f"{lead} {between} {later[1] if later else ''}"
    if ratio := _RATIO.search(figures):
        passed, total = int(ratio[1]), int(ratio[2])
        return Claim(kind, passed, total, whole and passed == total, some or passed < total)
    counts = [int(count) for count in _COUNT.findall(figures)]
    if len(counts) > 1 and counts[1] < counts[0]:  # 12 个测试 11 个通过
        return Claim(kind, counts[1], counts[0], some=True)
    count = counts[0] if counts else None
    return Claim(kind, count, count if whole else None, whole, some)
