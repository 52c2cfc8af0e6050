"""Write constraints.txt: the installed version of everything that the project and its dev extra need."""

import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
HEADER = "# The tested versions, written by `make pins`. pyproject.toml decides which of them are installed.\n"


def requirements_of(name: str, extra: str) -> list[Requirement]:
    if name == PROJECT["name"]:  # its installed metadata may be older than pyproject.toml
        lines = PROJECT["optional-dependencies"][extra] if extra else PROJECT["dependencies"]
    else:
        lines = metadata.requires(name) or []
    return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate({"extra": extra})]


def installed_version(requirement: Requirement) -> str:
    """Without a local part, so that the pin of torch fits its CPU and its CUDA build."""
    try:
        version = Version(metadata.version(requirement.name))
    except metadata.PackageNotFoundError:
        sys.exit(f"{requirement} is needed but not installed. Install it, then run `make pins` again.")
    if version not in requirement.specifier:
        sys.exit(f"{requirement} is needed but {version} is installed. Change one, then run `make pins` again.")
    return version.public


def pins() -> dict[str, str]:
    versions: dict[str, str] = {}
    wanted = [(PROJECT["name"], ""), (PROJECT["name"], "dev")]
    for name, extra in wanted:  # grows as we go
        for requirement in requirements_of(name, extra):
            needed = canonicalize_name(requirement.name)
            if needed != PROJECT["name"]:
                versions[needed] = installed_version(requirement)
            wanted += [(needed, each) for each in ("", *requirement.extras) if (needed, each) not in wanted]
    return versions


if __name__ == "__main__":
    lines = [f"{name}=={version}\n" for name, version in sorted(pins().items())]
    (ROOT / "constraints.txt").write_text(HEADER + "".join(lines), "utf-8")
