"""ONNX Runtime sessions, on the GPU if there is one. The library is imported on first use."""

import os
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from io import StringIO
from threading import Lock, Thread
from types import ModuleType
from typing import TYPE_CHECKING, Any

from lantern.extras.bundle import ModelError, damaged

if TYPE_CHECKING:
    from ctypes import CDLL

    from numpy.typing import NDArray

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"

_OLDEST_DRIVERS = {12: 525, 13: 580}  # By the major version of CUDA.


@dataclass
class Device:
    """One for the process: the worker is restarted when lantern.device changes."""

    wanted: str = "auto"  # Or cpu, or cuda.
    starts_aside: bool = False  # The CPU answers while CUDA starts, which takes seconds.
    provider: str | None = None  # What the latest graph really has.
    fallback_reason: str | None = None  # Why a graph that could have had a GPU has not.

    @property
    def in_use(self) -> str:
        return "cuda" if self.provider == CUDA else "cpu"


DEVICE = Device()
_starting = Lock()


class Graph:
    """A graph that is ready to run, from any number of threads at once.

    It moves to the GPU once it has run there, because a card for which the library has no kernels
    opens every graph and fails only then.
    """

    def __init__(self, onnx: bytes, threads: int = 1) -> None:
        _library()  # A library that is missing is not the model's fault.
        try:
            self._cpu = _session(onnx, threads, [CPU])
        except Exception as error:  # The library's exceptions have no narrower common base.
            raise damaged("ONNX Runtime cannot load it") from error
        self._gpu: Any = None
        self._untried = onnx if DEVICE.wanted != "cpu" and _driver() else None
        DEVICE.provider = CPU
        if DEVICE.wanted != "cpu" and not _driver():
            DEVICE.fallback_reason = "there is no NVIDIA driver"

    @property
    def provider(self) -> str:
        return CUDA if self._gpu else CPU

    def run(self, **inputs: "NDArray[Any]") -> "list[NDArray[Any]]":
        failure = None
        if gpu := self._gpu:
            try:
                return list(gpu.run(None, inputs))
            except Exception as error:
                failure = error
        try:
            outputs = list(self._cpu.run(None, inputs))
        except Exception as error:
            raise ModelError("the model failed to run", detail=str(error)) from error
        if failure:  # The inputs were good, so the fault is the GPU's.
            self._fall_back(failure)
        onnx, self._untried = self._untried, None
        if onnx and DEVICE.starts_aside:
            copies = {name: array.copy() for name, array in inputs.items()}
            Thread(target=self._try_gpu, args=(onnx, copies), daemon=True).start()
        elif onnx:
            self._try_gpu(onnx, inputs)
        return outputs

    def _try_gpu(self, onnx: bytes, inputs: "dict[str, NDArray[Any]]") -> None:
        try:
            with _starting:
                _start_cuda()
                # TF32 would round differently from the CPU.
                session = _session(onnx, 1, [(CUDA, {"use_tf32": 0}), CPU])
            # The library lists CUDA as available even with no GPU; only a session knows.
            if session.get_providers()[0] != CUDA:
                raise RuntimeError("the CUDA libraries of the extra pg-lantern[cuda] are missing")
            session.run(None, inputs)
        except Exception as error:
            self._fall_back(error)
        else:
            self._gpu, DEVICE.provider = session, CUDA

    def _fall_back(self, error: Exception) -> None:
        self._gpu, DEVICE.provider = None, CPU
        DEVICE.fallback_reason = " ".join(str(error).split())[:500]


@cache
def _driver() -> "CDLL | None":
    import ctypes

    try:
        return ctypes.CDLL("libcuda.so.1")
    except OSError:
        return None


@cache
def _start_cuda() -> None:
    import ctypes

    driver, supported = _driver(), ctypes.c_int()
    if driver is None or driver.cuInit(0) or driver.cuDriverGetVersion(ctypes.byref(supported)):
        raise RuntimeError("the NVIDIA driver finds no GPU")
    needed = int(_library().cuda_version.partition(".")[0] or 0)
    if supported.value < 1000 * needed:
        oldest = f"{_OLDEST_DRIVERS[needed]} or later" if needed in _OLDEST_DRIVERS else "for it"
        raise RuntimeError(f"ONNX Runtime uses CUDA {needed}, and needs an NVIDIA driver {oldest}")
    # The libraries of the `cuda` extra lie where the system's loader does not look.
    with redirect_stdout(StringIO()):
        _library().preload_dlls()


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
