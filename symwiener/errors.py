"""The errors that symwiener raises on purpose."""


class SymwienerError(ValueError):
    """Bad input. The message names the cause and says what to change."""


class FitError(SymwienerError):
    """The data and the model are well formed, but no estimate could be found."""
