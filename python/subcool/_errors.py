class SubcoolError(RuntimeError):
    """The work could not be done, as when a gateway or a store cannot be reached."""


class InputError(SubcoolError, ValueError):
    """The data or an option is wrong. The message says how."""


class SubcoolWarning(UserWarning):
    """Something was assumed or left out, which may change the result."""
