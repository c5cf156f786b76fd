"""The project's own checks, as criteria."""

from closeout.domain.contract import CommandExit, NewCriterion, TestReport
from closeout.service.project import Project


def own_criteria(project: Project) -> list[NewCriterion]:
    from closeout.checks.detect import project_checks

    return [
        NewCriterion(TestReport(command=command) if kind == "test" else CommandExit(command))
        for kind, command in project_checks(project.files)
    ]
