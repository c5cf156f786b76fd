"""Criteria that only the user can settle."""

from closeout.domain.contract import Criterion, Disposition
from closeout.domain.text import say
from closeout.domain.verification import Judgement


def judge_manual(criterion: Criterion, number: int, disposition: Disposition) -> Judgement:
    status = disposition.status if criterion.id in disposition.covers else "none"
    if criterion.confirmed or status == "accepted":
        return Judgement("pass", say("you confirmed it"), strength="medium")
    if status in ("rejected", "revised"):
        return Judgement("fail", say("you did not accept it"), strength="medium")
    if status == "abandoned":
        return Judgement("not-applicable", say("it no longer applies"))
    step = say("closeout criterion confirm {number}", number=number)
    return Judgement("unknown", say("only you can judge this"), user_step=step)
