"""Adds the compiled modules to a wheel that is built with HATCH_BUILD_HOOK_ENABLE_CUSTOM=1."""

import runpy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompilationHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # A compiled module would hide every edit to its source.
            return
        # Hatch loads this file by its path, outside any package.
        compilation = runpy.run_path(str(Path(__file__).with_name("compilation.py")))
        self._scratch = TemporaryDirectory()
        folder = Path(self._scratch.name)
        for module in compilation["compile_package"](folder):
            build_data["force_include"][str(module)] = str(module.relative_to(folder))
        build_data.update(pure_python=False, infer_tag=True)
