"""The local web application: see, label and train."""

from gpustroke.viewer.app.server import Viewer, create_app, view

__all__ = ["Viewer", "create_app", "view"]
