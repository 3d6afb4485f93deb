"""What a source was trained from. Adapting it to a language needs that."""

from dataclasses import asdict, dataclass
from pathlib import Path

from xlal.storage import read_versioned, write_json

FORMAT = 1
FILE = "origin.json"


@dataclass(frozen=True)
class Origin:
    base: str
    english: bool  # whether its labels were just the default English ones

    @classmethod
    def read(cls, folder: str | Path) -> "Origin | None":
        if not (path := Path(folder, FILE)).is_file():
            return None
        return read_versioned(path, FORMAT, lambda found: cls(str(found["base"]), bool(found["english"])))

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": FORMAT} | asdict(self))
