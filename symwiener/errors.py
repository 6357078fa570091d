"""The errors that symwiener raises on purpose."""


class SymwienerError(ValueError):
    """Bad input. The message names the cause and says what to change."""


class FitError(SymwienerError):
    """The data and the model are well formed, but no estimate could be found."""


class FitWarning(UserWarning):
    """A fit came back, but some of it cannot be trusted. Its standard errors say so too."""


class MissingExtra(SymwienerError, ImportError):
    """An optional library is not installed. The message has the command that installs it."""
