"""The two ways in which a source gives no figure. Each reason completes a sentence that starts with its name."""


class NotPublished(Exception):
    """The source answered, and has no such figure."""


class NotOutYet(NotPublished):
    """The source has no such figure, but is expected to publish it."""


class SourceFailure(Exception):
    """The source may have the figure, but did not give it."""

    fix: str = ""
    """What the user must do, where trying again would not help."""


class TransientError(SourceFailure):
    """A fault that a second try may not meet."""


class WrongTier(TransientError):
    """The source says that the key belongs to another of its tiers. Finding the right one takes a few more tries."""


class Outdated(SourceFailure):
    """The source's live price is old, and answers only if no other source has a newer one."""


class NotInPlan(SourceFailure):
    """The user's plan lacks this route, which says nothing of the source's health."""

    def __init__(self, variable: str | None) -> None:
        super().__init__("does not serve this on the key's plan")
        self.fix = f"Put a key whose plan has it in {variable}, or use another source."


class Unreachable(SourceFailure):
    """No connection to the source could be made."""


class TimedOut(SourceFailure):
    """The source sent nothing for as long as the timeout allows."""


class Blocked(SourceFailure):
    """The source will go on refusing, so it is left alone for `cooldown` seconds."""

    def __init__(self, reason: str, *, cooldown: float, fix: str) -> None:
        super().__init__(reason)
        self.cooldown = cooldown
        self.fix = fix


class Throttled(Blocked):
    """The source asked for a pause. Ignoring that earns a ban."""

    def __init__(self, reason: str, *, cooldown: float) -> None:
        super().__init__(reason, cooldown=cooldown, fix="Wait, or ask less often.")


class KeyRejected(Blocked):
    """The source refused the user's key."""

    def __init__(self, variable: str | None, detail: str) -> None:
        super().__init__(
            f"rejected the key in {variable} ({detail})", cooldown=300, fix=f"Correct or unset {variable}."
        )


class Oversize(SourceFailure):
    """The reply is past the size limit."""


class NotAsked(SourceFailure):
    """No request was made, so nothing was learnt of the source's health."""


class KeyMissing(NotAsked):
    """The source gives this only with a key, and the user has set none."""

    def __init__(self, variable: str | None) -> None:
        super().__init__(f"needs a key in {variable}")
        self.fix = f"Set {variable}, or use another source."


class CoolingDown(NotAsked):
    """No request was made, because the source failed or refused a moment ago."""

    def __init__(self, reason: str, *, fix: str) -> None:
        super().__init__(reason)
        self.fix = fix


class Offline(NotAsked):
    """No request was made, because the settings forbid it."""

    def __init__(self) -> None:
        super().__init__("was not asked, as CAMBIST_OFFLINE is set")
