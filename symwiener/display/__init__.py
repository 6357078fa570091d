"""Results as text, Markdown, LaTeX and HTML."""

from symwiener.display.table import Report, Table

__all__ = ["Report", "Table"]
