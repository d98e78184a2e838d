"""The results file: one line for each finished measurement, so that a run can resume."""

import json
from pathlib import Path
from typing import Any

type Record = dict[str, Any]


class ResultsError(Exception):
    """The results file cannot be resumed."""


class Results:
    """Records by key, such as ("accuracy", configuration, method, task), saved on every update."""

    def __init__(self, path: Path, protocol: str) -> None:
        self._path = path
        self._records: dict[str, Any] = {"protocol": protocol}
        if not path.exists():
            return
        try:
            self._records = json.loads(path.read_text(encoding="utf-8"))
            stored_protocol = self._records["protocol"]
        except (ValueError, KeyError, TypeError) as error:
            raise ResultsError(f"{path} is corrupt; delete it to start a new run") from error
        if stored_protocol != protocol:
            raise ResultsError(f"{path} has protocol {stored_protocol!r}, expected {protocol!r}")

    def get(self, key: tuple[str, ...]) -> Record | None:
        return self._records.get("/".join(key))

    def set(self, key: tuple[str, ...], record: Record) -> None:
        self._records["/".join(key)] = record
        self._save()

    def discard(self, keys: list[tuple[str, ...]]) -> None:
        for key in keys:
            self._records.pop("/".join(key), None)
        self._save()

    def _save(self) -> None:
        lines = (
            json.dumps({key: record}, ensure_ascii=False, separators=(",", ":"))[1:-1]
            for key, record in sorted(self._records.items())
        )
        self._path.parent.mkdir(parents=True, exist_ok=True)
        # Renaming is atomic, so an interruption never leaves a partial file.
        temporary_path = self._path.with_suffix(".tmp")
        temporary_path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        temporary_path.replace(self._path)
