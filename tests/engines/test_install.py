"""A wheel, an sdist and a git URL each install into a clean environment and run the README."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

# Unoptimized, the C compiles in a fraction of the time.
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
CLEAN["CFLAGS"] = "-O0"


def call(*command, cwd):
    done = subprocess.run(command, cwd=cwd, env=CLEAN, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def clean_environment(folder, packages):
    """A venv with copies of just these packages, so that the tests need no package index."""
    call(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    site = next(folder.glob("lib/python3.*/site-packages"))
    for package in packages:
        for file in importlib.metadata.files(package):
            if ".." not in file.parts and file.locate().exists():
                (site / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file.locate(), site / file)
    return folder / "bin/python"


@pytest.fixture
def checkout(root, tmp_path):
    """A repository of the working tree's files, with nothing built."""
    copy = tmp_path / "checkout"
    names = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=root)
    for name in names.split("\0"):
        if (root / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(root / name, copy / name)
    identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for command in ["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Test"]:
        call("git", *command, cwd=copy)
    return copy


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_the_readme_s_example_runs(root, checkout, tmp_path, kind):
    source, needs = f"git+{checkout.as_uri()}", ["cffi", "pycparser", "setuptools"]
    if kind != "git":
        out = tmp_path / "dist"
        call(sys.executable, "-m", "build", "--no-isolation", f"--{kind}", "-o", out, cwd=checkout)
        (source,) = out.iterdir()
    if kind == "wheel":
        needs.remove("setuptools")
        with zipfile.ZipFile(source) as wheel:
            assert "prefixplan/py.typed" in wheel.namelist()
            assert sys.prefix.encode() + b"/lib" not in wheel.read("prefixplan/_native.abi3.so")
    python = clean_environment(tmp_path / "venv", needs)
    pip = sys.executable, "-m", "pip", "--python", python
    call(
        *pip,
        "install",
        "--no-index",
        "--no-build-isolation",
        "--no-cache-dir",
        source,
        cwd=tmp_path,
    )
    shutil.rmtree(checkout)

    example = re.search(r"```python\n(.*?)```", (root / "README.md").read_text(), re.DOTALL)[1]
    shutil.copytree(root / "examples", tmp_path / "examples")
    output = call(python, "-c", example, cwd=tmp_path)
    assert output.startswith("s3://")
    assert output == subprocess.check_output([sys.executable, "-c", example], cwd=root, text=True)
