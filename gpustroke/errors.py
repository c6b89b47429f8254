"""The errors whose messages are written for users."""


class GpustrokeError(Exception):
    """Something that the user can mend; the message says what."""


class UsageError(GpustrokeError, ValueError):
    """A wrong argument, setting or input file."""


class ImageError(GpustrokeError):
    """An image that cannot be read."""


class StoreError(GpustrokeError):
    """A store that is missing, damaged or of a newer format."""


class FetchError(GpustrokeError):
    """A download that failed. A refusal is an answer that trying again would not change."""

    def __init__(self, message: str, is_refusal: bool = False) -> None:
        super().__init__(message)
        self.is_refusal = is_refusal
