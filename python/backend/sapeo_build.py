"""Builds the wheel: the package with the program inside. It needs only Python and Go.

pip calls the hooks of PEP 517. `make dist` has built the program already, and runs

    sapeo_build.py PROGRAM OS/ARCH VERSION FOLDER
"""

from __future__ import annotations

import base64
import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

METADATA = """\
Metadata-Version: 2.4
Name: sapeo
Version: {version}
Summary: Optimise expensive functions with few evaluations
Project-URL: Source, https://github.com/sapeo-go/sapeo
License-Expression: BSD-3-Clause
License-File: LICENSE
Requires-Python: >=3.9
Provides-Extra: optuna
Requires-Dist: optuna>=4; extra == "optuna"
Description-Content-Type: text/markdown

{manual}"""

# The program is linked statically, so any Linux will do. Go sets the oldest macOS.
PLATFORM_TAGS = {
    "linux/amd64": "manylinux2014_x86_64.manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux2014_aarch64.manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    go = shutil.which("go")
    if go is None or not (ROOT / "go.mod").exists():
        sys.exit(
            "Building sapeo needs Go on the PATH and the whole repository. A wheel from `make dist` needs neither."
        )
    with tempfile.TemporaryDirectory() as folder:
        command = [go, "build", "-trimpath", "-ldflags", "-s -w", "-o", folder + os.sep, "./cmd/sapeo"]
        subprocess.run(command, cwd=ROOT, env={**os.environ, "CGO_ENABLED": "0", "GOOS": "", "GOARCH": ""}, check=True)
        tags = re.sub(r"[-.]", "_", sysconfig.get_platform())
        if sys.platform == "darwin":  # Python may be built for both processors, but the program is not.
            tags = PLATFORM_TAGS["darwin/arm64" if os.uname().machine == "arm64" else "darwin/amd64"]
        return write_wheel(next(Path(folder).iterdir()), tags, own_version(), Path(wheel_directory))


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    version = own_version()
    path = Path(sdist_directory, f"sapeo-{version}.tar.gz")
    names = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, encoding="utf-8").split("\0")[:-1]
    with tarfile.open(path, "w:gz") as archive:
        for name in names:
            archive.add(ROOT / name, f"sapeo-{version}/{name}")
        text, entry = metadata(version), tarfile.TarInfo(f"sapeo-{version}/PKG-INFO")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    return path.name


def own_version() -> str:
    if (ROOT / "PKG-INFO").exists():
        return str(re.findall(r"^Version: (.*)", (ROOT / "PKG-INFO").read_text("utf-8"), re.MULTILINE)[0])
    try:
        command = ["git", "describe", "--tags", "--always", "--dirty"]
        return python_version(subprocess.check_output(command, cwd=ROOT, text=True, stderr=subprocess.DEVNULL).strip())
    except (OSError, subprocess.CalledProcessError):
        return python_version("")


def python_version(described: str) -> str:
    """Return what `git describe` says in the form of PEP 440: v1.2.0-3-gabc is 1.2.0+3.gabc."""
    release = re.match(r"v?(\d+(?:\.\d+)+)(?:-?(rc)\.?(\d+))?", described)
    local = ".".join(re.findall(r"[a-z0-9]+", described[release.end() if release else 0 :].lower()))
    local = re.sub(r"\b0+(?=\d+\b)", "", local)
    return ("".join(release.groups("")) if release else "0.0.0") + (f"+{local}" if local else "")


def metadata(version: str) -> bytes:
    return METADATA.format(version=version, manual=(ROOT / "docs/python.md").read_text("utf-8")).encode()


def write_wheel(program: Path, platform_tags: str, version: str, folder: Path) -> str:
    """Write a wheel as the packaging specification describes it, and return its name."""
    package, info, inside = ROOT / "python/sapeo", f"sapeo-{version}.dist-info", f"sapeo/bin/{program.name}"
    files = {f"sapeo/{path.name}": path.read_bytes() for path in [*sorted(package.glob("*.py")), package / "py.typed"]}
    files["sapeo/__init__.py"] = re.sub(rb"(?<=__version__ = ).*", f'"{version}"'.encode(), files["sapeo/__init__.py"])
    files[inside] = program.read_bytes()
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform_tags.split("."))
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nGenerator: sapeo_build\nRoot-Is-Purelib: false\n{tags}".encode()
    files[f"{info}/METADATA"] = metadata(version)
    files[f"{info}/licenses/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\nsapeo = sapeo.__main__:main\n"
    record = "".join(f"{name},sha256={digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    path = folder / f"sapeo-{version}-py3-none-{platform_tags}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100755 if name == inside else 0o100644) << 16  # Unix
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return path.name


def digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


if __name__ == "__main__":
    built, platform, described, destination = sys.argv[1:]
    if platform in PLATFORM_TAGS:
        write_wheel(Path(built), PLATFORM_TAGS[platform], python_version(described), Path(destination))
    else:
        print(f"There is no wheel for {platform}.", file=sys.stderr)
