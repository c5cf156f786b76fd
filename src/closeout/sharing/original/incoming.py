"""What is given to us in the original plugin's shapes. Unknown keys are dropped, as it does."""

from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from closeout.domain import contract as c
from closeout.domain.errors import CloseoutError
from closeout.domain.record import Record
from closeout.domain.text import say
from closeout.domain.wording import described
from closeout.sharing.original.outgoing import present

T = TypeVar("T")


class Camel(Record, frozen=True, rename="camel"):
    pass


class Position(Camel, frozen=True):
    session_id: str
    seq: c.Count

    def ours(self) -> c.LogPosition:
        return c.LogPosition(self.session_id, self.seq)


class Freshness(Camel, frozen=True):
    """`invalidateOnWorkspaceChange` is not read: a change to the content outdates every run."""

    max_age_ms: c.Positive | None = None
    depends_on: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()


class NewCriterion(Camel, frozen=True):
    """The kind is the specification's. A blank description is made from it."""

    specification: c.Spec
    description: str = ""
    required: bool = True
    severity: c.Severity = "blocking"
    freshness: Freshness = Freshness()

    def ours(self) -> c.NewCriterion:
        criterion = c.NewCriterion(
            self.specification,
            required=self.required,
            severity=self.severity,
            max_age_ms=self.freshness.max_age_ms,
            depends_on=self.freshness.depends_on,
            ignores=self.freshness.ignores,
        )
        # Our own wording stays ours, so that it can still be translated.
        if self.description.strip() in ("", str(described(criterion))):
            return criterion
        return replace(criterion, description=self.description)


class Scope(Camel, frozen=True):
    workspace_root: str | None = None
    allow_active_verification: bool | None = None


class VerificationPolicy(Camel, frozen=True):
    auto_run: bool | None = None
    command_timeout_ms: c.Positive | None = None
    max_command_output_bytes: c.Positive | None = None
    allowed_verifier_ids: tuple[str, ...] | None = None


class PrivacyPolicy(Camel, frozen=True):
    data_eligibility: c.Eligibility | None = None
    export_allowed: bool | None = None


class Policies(Camel, frozen=True, kw_only=True):
    """The three places that hold a contract's policy. Each may be partial."""

    scope: Scope = Scope()
    verification_policy: VerificationPolicy = VerificationPolicy()
    privacy_policy: PrivacyPolicy = PrivacyPolicy()

    def over(self, base: c.Policy) -> c.Policy:
        checking, privacy = self.verification_policy, self.privacy_policy
        given = {
            "auto_run": checking.auto_run,
            "allow_active": self.scope.allow_active_verification,
            "allowed_verifiers": checking.allowed_verifier_ids,
            "timeout_ms": checking.command_timeout_ms,
            "max_output_bytes": checking.max_command_output_bytes,
            "eligibility": privacy.data_eligibility,
            "export_allowed": privacy.export_allowed,
        }
        return replace(base, **present(given))


def parse(given: Any, kind: type[T]) -> T:
    """Decoded JSON as a record. The refusal says where the fault is."""
    try:
        return msgspec.convert(given, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        text = say("The content is not valid: {cause}", cause=str(error))
        raise CloseoutError("invalid-input", text) from error
