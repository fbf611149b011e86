"""The use cases that the app and the commands share: keep stories, tag them, correct them, save and score gold."""

from meicore.workspace.desk import Desk
from meicore.workspace.jobs import Job
from meicore.workspace.page import Page
from meicore.workspace.sheet import Sheet
from meicore.workspace.workspace import Workspace

__all__ = ["Desk", "Job", "Page", "Sheet", "Workspace"]
