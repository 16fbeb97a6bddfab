"""Comparing today's answers with those that a release gave."""

from pathlib import Path

V1 = Path(__file__).parents[1] / "stored" / "v1"


def holds(answer, stored):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(key in answer and holds(answer[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(answer) == len(stored) and all(map(holds, answer, stored))
    return answer == stored
