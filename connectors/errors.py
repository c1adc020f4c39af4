"""The one error that a user must act on."""


class InputError(ValueError):
    """Bad input or configuration. The message names the cause and is shown without a traceback."""
