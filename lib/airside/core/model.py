"""What the three public models share."""

from airside.core.errors import InputError


class Model[Fitted]:
    """Settings and, once it has been fitted or loaded, a part's forecaster."""

    _forecaster: Fitted | None = None

    @property
    def forecaster(self) -> Fitted:
        """Everything that `fit` learnt."""
        if self._forecaster is None:
            raise InputError(f"this {type(self).__name__} has not been fitted: call `fit`, or use `airside.load`")
        return self._forecaster

    def __repr__(self) -> str:
        settings = [f"{name}={value!r}" for name, value in vars(self).items() if not name.startswith("_")]
        state = "not fitted" if self._forecaster is None else "fitted"
        return f"{type(self).__name__}({', '.join([*settings, state])})"
