"""Puts our parts in the places of nbgrader's own. `nbgrader_config.py` calls `configure`."""

from nbgrader import preprocessors
from nbgrader.apps import api, autogradeapp, generateassignmentapp, generatefeedbackapp
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from traitlets.config import Config

from vectutor.classroom.execution import ExecuteAroundCrashes
from vectutor.classroom.export import ExportMarks
from vectutor.classroom.feedback import Feedback, FeedbackPage, GetMarks
from vectutor.classroom.judging import SaveMarks
from vectutor.classroom.marker import Marker
from vectutor.classroom.release import ClearAnswers, Release
from vectutor.classroom.safe_html import InertOutputs, markdown_to_html
from vectutor.support.type_checks import type_checked

_STEPS = {
    preprocessors.ClearSolutions: ClearAnswers,
    preprocessors.Execute: ExecuteAroundCrashes,
    preprocessors.SaveAutoGrades: SaveMarks,
    preprocessors.GetGrades: GetMarks,
}


@type_checked
def configure(config: Config) -> None:
    """Have nbgrader's commands, and Formgrader's buttons, release and mark vectutor's exercises."""
    for converter, trait in (
        (GenerateAssignment, "preprocessors"),
        (Autograde, "autograde_preprocessors"),
        (GenerateFeedback, "preprocessors"),
    ):
        steps = converter.class_traits()[trait].default()
        config[converter.__name__][trait] = [_STEPS.get(step, step) for step in steps]
    config.ExportApp.plugin_class = ExportMarks
    config.GenerateFeedback.exporter_class = FeedbackPage
    config.HTMLExporter.preprocessors = [InertOutputs]  # for Formgrader's pages too
    config.HTMLExporter.filters = {"markdown2html": markdown_to_html}
    # nbgrader has no setting for a converter's class. Its settings for these apply to ours.
    autogradeapp.Autograde = api.Autograde = Marker
    generateassignmentapp.GenerateAssignment = api.GenerateAssignment = Release
    generatefeedbackapp.GenerateFeedback = api.GenerateFeedback = Feedback
