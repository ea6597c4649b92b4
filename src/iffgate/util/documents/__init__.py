"""YAML that people write (the policy, a task's block, a job), read into dataclasses."""

from typing import Any, ClassVar


class Section:
    """Base of a dataclass that `documents.load` can fill: keys are hyphenated, and unknown ones are errors."""

    __pydantic_config__: ClassVar[dict[str, Any]] = {
        "extra": "forbid",
        "alias_generator": lambda name: name.replace("_", "-"),
        "use_attribute_docstrings": True,
        "coerce_numbers_to_str": True,
        "allow_inf_nan": False,
    }
