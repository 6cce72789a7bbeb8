"""Declares the values that a long job makes by the hundred thousand."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def value_class(cls: type[T]) -> type[T]:
    """Make a hashable dataclass that the type checker keeps frozen.

    One that is frozen at run time takes three times as long to create.
    """
    return dataclass(slots=True, unsafe_hash=True)(cls)
