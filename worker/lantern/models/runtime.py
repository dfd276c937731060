"""ONNX Runtime sessions, on the GPU if there is one. The library is imported on first use."""

import os
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from functools import cache
from io import StringIO
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lantern.models.bundle import ModelError, damaged

if TYPE_CHECKING:
    from numpy.typing import NDArray

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"


@dataclass
class Device:
    """One for the process: the worker is restarted when lantern.device changes."""

    wanted: str = "auto"  # Or cpu, or cuda.
    provider: str | None = None  # What the latest session really has.

    @property
    def in_use(self) -> str:
        return "cuda" if self.provider == CUDA else "cpu"

    @property
    def unmet(self) -> bool:
        return self.wanted == "cuda" and self.provider == CPU


DEVICE = Device()


class Graph:
    """A graph that is ready to run, from any number of threads at once."""

    def __init__(self, onnx: bytes, threads: int = 1) -> None:
        self._session = _open(onnx, threads)
        # The library lists CUDA as available even with no GPU; only a session knows.
        DEVICE.provider = self.provider = self._session.get_providers()[0]

    def run(self, **inputs: "NDArray[Any]") -> "list[NDArray[Any]]":
        try:
            outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        except Exception as error:  # The library's exceptions have no narrower common base.
            raise ModelError("the model failed to run", detail=str(error)) from error
        return outputs


@cache
def has_gpu() -> bool:
    import ctypes

    try:
        return bool(ctypes.CDLL("libcuda.so.1").cuInit(0) == 0)
    except OSError:
        return False


def _open(onnx: bytes, threads: int) -> Any:
    _library()  # A library that is missing is not the model's fault.
    if DEVICE.wanted != "cpu" and has_gpu():
        with suppress(Exception):
            _load_cuda_libraries()
            # TF32 would round differently from the CPU.
            return _session(onnx, threads, [(CUDA, {"use_tf32": 0}), CPU])
    try:
        return _session(onnx, threads, [CPU])
    except Exception as error:
        raise damaged("ONNX Runtime cannot load it") from error


def _session(onnx: bytes, threads: int, providers: list[object]) -> Any:
    options = _library().SessionOptions()
    options.intra_op_num_threads = threads
    # Idle threads must not spin on a database server.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Or a graph could name any file under the working directory, which for the worker is /.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    return _library().InferenceSession(onnx, options, providers, enable_fallback=0)


@cache
def _library() -> ModuleType:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    try:
        import onnxruntime
    except ImportError as error:
        raise ModelError(f"could not load ONNX Runtime: {error}") from error
    library: ModuleType = onnxruntime
    library.set_default_logger_severity(4)
    return library


@cache
def _load_cuda_libraries() -> None:
    """Those of the `cuda` extra lie where the system's loader does not look."""
    with redirect_stdout(StringIO()):
        _library().preload_dlls()
