"""The one error that users are meant to see."""


class MeiError(Exception):
    """A problem that the user can fix. The message names the cause and what to do."""
