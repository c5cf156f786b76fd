"""The one exception that front ends show to people, and its codes."""

from typing import Literal

from closeout.domain.text import Text

ErrorCode = Literal[
    "invalid-input",
    "contract-not-found",
    "contract-revision-conflict",
    "criterion-not-found",
    "policy-denied",
    "permission-denied",
    "export-approval-invalid",
    "plugin-disposed",
    "storage-error",
    "schema-version-unsupported",
    "workspace-unreadable",
    "host-error",
    "internal-error",
]


class CloseoutError(Exception):
    """A refusal or an operating fault. `text` names the cause and, if there is one, the way out."""

    def __init__(self, code: ErrorCode, text: Text) -> None:
        super().__init__(str(text))
        self.code: ErrorCode = code
        self.text = text
