"""The Python API: all that the command line does, with typed results."""

from functools import cached_property
from pathlib import Path

from closeout.confirm.render import for_model
from closeout.confirm.schema import tool_schema
from closeout.domain import events
from closeout.domain.contract import (
    CommandExit,
    Constraint,
    Contract,
    Criterion,
    Custom,
    DiagnosticCount,
    FileAbsent,
    FileDigest,
    FileExists,
    GitScope,
    JsonSchema,
    Manual,
    NewCriterion,
    Policy,
    TestReport,
)
from closeout.domain.errors import CloseoutError
from closeout.domain.evidence import Run
from closeout.domain.exports import Manifest, Preview
from closeout.domain.notes import (
    CommandFact,
    Decision,
    DiagnosticsFact,
    Note,
    TestsFact,
    VerifierFact,
)
from closeout.domain.verification import Judgement, Outcome, Verification
from closeout.domain.verifiers import Question, Verifier
from closeout.hosts import installing
from closeout.hosts.logs import checking
from closeout.hosts.logs.checking import Checked
from closeout.insights.calibration import Calibration
from closeout.insights.cost import Cost
from closeout.insights.skills import Skills
from closeout.service.audit.sessions import Audit
from closeout.service.confirming import confirmations
from closeout.service.context import Context, connect
from closeout.service.exchange import contributing, exporting, importing
from closeout.service.exchange.importing import ContractImport
from closeout.service.exchange.migrating import StoreImport
from closeout.service.executing import active, running
from closeout.service.judging import verifying
from closeout.service.observing.observe import Observer
from closeout.service.reporting import learning
from closeout.service.tasks import contracts, criteria, notes, verifiers
from closeout.views.report import publishing

__all__ = [
    "Audit",
    "Calibration",
    "Checked",
    "Closeout",
    "CloseoutError",
    "CommandExit",
    "CommandFact",
    "Constraint",
    "Contract",
    "ContractImport",
    "Cost",
    "Criterion",
    "Custom",
    "Decision",
    "DiagnosticCount",
    "DiagnosticsFact",
    "FileAbsent",
    "FileDigest",
    "FileExists",
    "GitScope",
    "JsonSchema",
    "Judgement",
    "Manifest",
    "Manual",
    "NewCriterion",
    "Note",
    "Outcome",
    "Policy",
    "Preview",
    "Question",
    "Run",
    "Skills",
    "StoreImport",
    "TestReport",
    "TestsFact",
    "Verification",
    "Verifier",
    "VerifierFact",
    "events",
    "for_model",
    "tool_schema",
]


class Closeout(Context):
    """The ledger, seen from one directory. Use it from one thread at a time.

    Its methods are the very functions that the command line calls.
    """

    @classmethod
    def open(
        cls,
        cwd: str | Path | None = None,
        *,
        home: str | Path | None = None,
        session: str | None = None,
    ) -> "Closeout":
        ctx = connect(home, cwd, session=session)
        return cls(ctx.shared, ctx.cwd, ctx.session, ctx.actor)

    new = contracts.new
    get = contracts.find
    listed = contracts.listed
    delete = contracts.delete
    add_criterion = criteria.add
    remove_criterion = criteria.remove
    confirm_criterion = criteria.confirm
    waive = criteria.waive
    run = running.run
    check = checking.check
    verify = active.verify
    set_auto_run = active.set_auto_run
    register_verifier = verifiers.register
    record_evidence = notes.record_evidence
    record_decision = notes.record_decision
    notes_of = notes.notes_of
    cost = learning.cost
    costs = learning.costs
    calibration = learning.calibration
    skills = learning.skills
    save_skills = learning.save_skills
    status = verifying.status
    dispose = verifying.dispose
    confirm = confirmations.resolve
    open_items = confirmations.open_items
    items_of = confirmations.items_of
    report = publishing.report
    receipt = publishing.receipt
    import_file = importing.import_file
    new_from = importing.new_from
    export_contract = exporting.export_contract
    preview_export = exporting.preview
    export = exporting.export
    export_text = exporting.export_text
    exports = exporting.manifests
    preview_contribution = contributing.preview
    release = contributing.release
    contribute = contributing.approve
    revoke_contribution = contributing.revoke
    install = installing.install
    uninstall = installing.uninstall
    doctor = installing.doctor

    def observe(self, event: events.Event) -> list[Run]:
        """Report an event of your own agent's. Send `ShellStarted` before the command runs."""
        return self._observer.handle(event)

    @cached_property
    def _observer(self) -> Observer:
        return Observer(self)
